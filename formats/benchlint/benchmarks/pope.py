"""POPE: whether an object is in the image, yes or no."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks import choice
from benchlint.benchmarks.declaration import Benchmark, Clues, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics import yes_no
from benchlint.metrics.choice import F1OfYes
from benchlint.rules.answers import FAILURES
from benchlint.schema.annotations import CommaCategoryType, Image, Question, SoleReference, Text
from benchlint.schema.fields import Alias


class Annotation(TypedDict):
    question_id: choice.Key
    label: SoleReference
    text: NotRequired[Question]
    image: NotRequired[Annotated[Image, Alias("image_source", "image_path")]]
    category: NotRequired[Annotated[list[Text], CommaCategoryType()]]


def is_pope(clues: Clues) -> bool:
    return "text" in clues.record and clues.record.get("label") in ("yes", "no")


POPE = Benchmark(
    name="pope",
    title="POPE",
    record=choice.Result,
    truth=Annotation,
    metric=F1OfYes({"standard": yes_no.standard, "official": yes_no.pope_official, "vlmevalkit": yes_no.vlmevalkit}),
    splits={"pope": Split(9_000)},
    recognizes=is_pope,
    harnesses={
        LMMS_EVAL: Usage(
            {"pope": "pope"},
            verdict=Alias("pope_accuracy.score"),
            figures={"f1": ["pope_f1_score"]} | {it: [f"pope_{it}"] for it in ("accuracy", "precision", "recall")},
        ),
        # It has one row for a question that is in several categories.
        VLMEVALKIT: Usage(
            {"POPE": "pope"},
            rows={"POPE": 5_127},
            figures={"accuracy": ["acc"], "precision": ["precision"], "recall": ["recall"]},
        ),
    },
    habits=FAILURES,
)
