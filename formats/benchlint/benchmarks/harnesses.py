"""The files that evaluation harnesses write. Each is a table of key names over the shared containers."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchlint.containers.source import without_suffixes
from benchlint.schema.fields import Alias
from benchlint.schema.items import IdKind


class Harness(NamedTuple):
    """Where several keys are given, the first that a file has counts."""

    name: str
    marks: tuple[str, ...]
    """A file with all of these keys is this harness's."""
    answer: str
    own_id: str
    id_kind: IdKind
    prompt: tuple[str, ...]
    references: tuple[str, ...] = ()
    lists_answers: bool = False
    """Some versions write each answer as a list of one."""
    before_task: str = ""
    """A pattern for what stands before the task in a file's name."""

    def task_names(self, path: str) -> list[str]:
        """What the task may be called, the longest first: a model's name has underscores too."""
        stem = without_suffixes(os.path.basename(path.rpartition("::")[2]))
        return [stem[match.end() :] for match in re.finditer(self.before_task, stem)] if self.before_task else []


LMMS_EVAL = Harness(
    name="lmms-eval",
    marks=("doc_id", "filtered_resps"),
    answer="filtered_resps",  # not submission.answer, which is normalized already
    own_id="doc_id",
    id_kind=IdKind.ROW,
    prompt=("input", "doc.question"),
    references=("doc.answers", "target"),
    lists_answers=True,
    before_task=r"(?:^|_)samples_",
)
VLMEVALKIT = Harness(
    name="VLMEvalKit",
    marks=("index", "question", "prediction"),
    answer="prediction",
    own_id="index",
    id_kind=IdKind.OWN,
    prompt=("question",),
    references=("answer", "answers"),
    before_task=r"^|_",
)
LLAVA = Harness(
    name="LLaVA",
    marks=("question_id", "prompt", "text", "model_id"),
    answer="text",
    own_id="question_id",
    id_kind=IdKind.OWN_OR_IMAGE,
    prompt=("prompt",),
)
HARNESSES = (LMMS_EVAL, VLMEVALKIT, LLAVA)


class Usage(NamedTuple):
    """How one harness writes one benchmark."""

    tasks: Mapping[str, str | None] = {}
    """Its names for it, each with its split. They must match exactly, because variants have other metrics."""
    ids: tuple[str, ...] = ()
    """The keys that may hold the benchmark's own ids."""
    least_id: int = 0
    """An id below this shows that the key only counts rows."""
    verdict: Alias | None = None
    """Where its own score for an item is."""
    rows: Mapping[str, int] = {}
    """For a task whose file has another number of rows than its split."""
    leads: tuple[str, ...] = ()
    """A figure of its side file that stands for the task before the first one does."""
    figures: Mapping[str, Sequence[str]] = {}
    """For a measure, the figures of its side file whose sum it is."""
    logs_fractions: bool = False
    """As lmms-eval does for all."""
