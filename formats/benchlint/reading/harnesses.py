"""The files that evaluation harnesses write. Each is a table of key names over the shared containers."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from benchlint.containers.base import Container
from benchlint.containers.source import without_suffixes
from benchlint.core.reading import IdKind


class Harness(NamedTuple):
    """Where several keys are given, the first that a file has counts."""

    name: str
    marks: tuple[str, ...]
    """A file with all of these keys is this harness's."""
    answer: str
    own_id: str
    id_kind: IdKind
    prompt: tuple[str, ...]
    lists_answers: bool = False
    """Some versions write each answer as a list of one."""
    real_ids: tuple[str, ...] = ()
    own_id_is_real_for: tuple[str, ...] = ()
    least_real_id: int = 0
    """In the splits for which its own id is the real one."""
    references: tuple[str, ...] = ()
    logged: tuple[str, ...] = ()
    """Its own score for the item, from 0 to 1."""
    file_name: str = ""
    """A pattern for the end of the name, around a data set's."""
    splits: Mapping[str, str] = {}
    """The split that each data set is."""


LMMS_EVAL = Harness(
    name="lmms-eval",
    marks=("doc_id", "filtered_resps"),
    answer="filtered_resps",  # not submission.answer, which is normalized already
    own_id="doc_id",
    id_kind=IdKind.ROW,
    prompt=("input", "doc.question"),
    lists_answers=True,
    real_ids=(
        *("submission.question_id", "submission.questionId", "submission.image"),
        *("doc.question_id", "doc.questionId", "doc.id"),
    ),
    references=("doc.answers", "target"),
    logged=("exact_match", "anls", "relaxed_overall"),
    file_name=r"(?:^|_)samples_{}(?P<part>_lite)?",
    splits={
        "vqav2_val": "vqa2-val",
        "vqav2_test": "vqa2-test",
        "ok_vqa_val2014": "okvqa-val",
        "textvqa_val": "textvqa-val",
        "textvqa_test": "textvqa-test",
        "vizwiz_vqa_val": "vizwiz-val",
        "vizwiz_vqa_test": "vizwiz-test",
        "docvqa_val": "docvqa-val",
        "docvqa_test": "docvqa-test",
        "infovqa_val": "infovqa-val",
        "infovqa_test": "infovqa-test",
        "gqa": "gqa-testdev",
        "chartqa": "chartqa-test",
    },
)
VLMEVALKIT = Harness(
    name="VLMEvalKit",
    marks=("index", "question", "prediction"),
    answer="prediction",
    own_id="index",
    id_kind=IdKind.OWN,
    prompt=("question",),
    own_id_is_real_for=("textvqa",),
    least_real_id=34_602,
    references=("answer",),
    file_name=r"(?:^|_){}",
    splits={
        "TextVQA_VAL": "textvqa-val",
        "TextVQA_TEST": "textvqa-test",
        "VizWiz": "vizwiz-val",
        "DocVQA_VAL": "docvqa-val",
        "DocVQA_TEST": "docvqa-test",
        "InfoVQA_VAL": "infovqa-val",
        "InfoVQA_TEST": "infovqa-test",
        "GQA_TestDev_Balanced": "gqa-testdev",
        "ChartQA_TEST": "chartqa-test",
    },
)
LLAVA = Harness(
    name="LLaVA",
    marks=("question_id", "prompt", "text", "model_id"),
    answer="text",
    own_id="question_id",
    id_kind=IdKind.OWN_OR_IMAGE,
    prompt=("prompt",),
    own_id_is_real_for=("vqa", "gqa"),
)
HARNESSES = (LMMS_EVAL, VLMEVALKIT, LLAVA)
NO_REFERENCES = ("answer", "", "None", None)
"""What harnesses write where they have none."""


class DataSet(NamedTuple):
    split: str
    is_whole: bool


def harness_of(container: Container) -> Harness | None:
    for harness in HARNESSES:
        if all(map(container.find, harness.marks)):
            # Any table may have an index; beside a question's id, it is only that of pandas.
            has_other_id = harness is VLMEVALKIT and any(map(container.find, ("question_id", "questionId")))
            return None if has_other_id and data_set_of(harness, container.name) is None else harness
    return None


def data_set_of(harness: Harness, path: str) -> DataSet | None:
    """Names must match exactly, because variants of a data set have other metrics."""
    stem = without_suffixes(os.path.basename(path.rpartition("::")[2]))
    for name, split in harness.splits.items():
        match = re.search(harness.file_name.format(name) + "$", stem)
        if match:
            return DataSet(split, is_whole=not match.groupdict().get("part"))
    return None
