"""MMMU: college exams, mostly multiple choice. A run is one object, from ids to answers."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.choice import READERS
from benchlint.benchmarks.declaration import PUBLISHED, Benchmark, Clues, Split, Upload
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics.choice import ChoiceOrOpen
from benchlint.metrics.scorers import mmmu_official
from benchlint.rules.answers import FAILURES
from benchlint.schema.annotations import Category, NotDevType, OpenAnswersType, Question, Text
from benchlint.schema.fields import Alias, Answer, Constraints
from benchlint.schema.ids import TextId
from benchlint.schema.options import OptionTexts


class Result(TypedDict):
    """A model's answer to one question."""

    question_id: TextId
    answer: Answer


class Annotation(TypedDict):
    question_id: Annotated[TextId, Alias("id")]
    ground_truth: Annotated[list[Text], Constraints(min_length=1), OpenAnswersType()]
    question: NotRequired[Question]
    options: NotRequired[OptionTexts]
    question_type: NotRequired[Annotated[Category, Alias("mmmu_acc.question_type")]]
    category: NotRequired[Annotated[Category, Alias("mmmu_acc.subdomain")]]
    split: NotRequired[Annotated[bool, NotDevType()]]


def is_mmmu(clues: Clues) -> bool:
    return clues.record.get("question_type") in ("multiple-choice", "open", "short-answer")


MMMU = Benchmark(
    name="mmmu",
    title="MMMU",
    record=Result,
    truth=Annotation,
    metric=ChoiceOrOpen({**READERS, "official": mmmu_official}),
    splits={"mmmu-val": Split(900), "mmmu-test": Split(10_500, truth=PUBLISHED)},
    recognizes=is_mmmu,
    harnesses={
        LMMS_EVAL: Usage({"mmmu_val": "mmmu-val", "mmmu_test": "mmmu-test"}, ids=("mmmu_acc.id", "doc.id")),
        VLMEVALKIT: Usage(
            {"MMMU_DEV_VAL": "mmmu-val", "MMMU_TEST": "mmmu-test"},
            ids=("id",),
            rows={"MMMU_DEV_VAL": 1_050},
            logs_fractions=True,
        ),
    },
    habits=FAILURES,
    upload=Upload("mapping", id_pattern=r"(dev|validation|test)_[A-Z]\w+_\d+"),
)
