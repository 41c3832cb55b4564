"""OCRBench: reading the text in an image. Papers print ten times the accuracy."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks import choice
from benchlint.benchmarks.declaration import Benchmark, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics.choice import Containment
from benchlint.rules.answers import CUT_OFF, FAILURES
from benchlint.schema.annotations import Category, Question, References
from benchlint.schema.fields import Alias


class Annotation(TypedDict):
    question_id: choice.Key
    answers: References
    question: NotRequired[Question]
    category: NotRequired[Annotated[Category, Alias("ocrbench_accuracy.question_type", "question_type", "type")]]


OCRBENCH = Benchmark(
    name="ocrbench",
    title="OCRBench",
    record=choice.Result,
    truth=Annotation,
    metric=Containment(),
    splits={"ocrbench": Split(1_000)},
    harnesses={
        LMMS_EVAL: Usage({"ocrbench": "ocrbench"}, verdict=Alias("ocrbench_accuracy.score")),
        VLMEVALKIT: Usage({"OCRBench": "ocrbench"}, leads=("Final Score Norm",)),
    },
    habits=[*FAILURES, CUT_OFF],
)
