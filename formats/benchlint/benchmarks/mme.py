"""MME: two questions about each image, one to be answered with yes and one with no."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks import choice
from benchlint.benchmarks.declaration import Benchmark, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics import yes_no
from benchlint.metrics.choice import PairedSums
from benchlint.rules.answers import FAILURES
from benchlint.schema.annotations import Category, Image, Question, SoleReference
from benchlint.schema.fields import Alias


def _logged(key: str) -> Alias:
    return Alias(f"mme_perception_score.{key}", f"mme_cognition_score.{key}", varies=True)


def _sums(perception: str, cognition: str) -> dict[str, list[str]]:
    return {"total": [perception, cognition], "perception": [perception], "cognition": [cognition]}


class Annotation(TypedDict):
    question_id: choice.Key
    answer: SoleReference
    question: NotRequired[Question]
    image_path: NotRequired[Annotated[Image, _logged("question_id")]]
    category: NotRequired[Annotated[Category, _logged("category")]]


MME = Benchmark(
    name="mme",
    title="MME",
    record=choice.Result,
    truth=Annotation,
    metric=PairedSums({"standard": yes_no.standard, "official": yes_no.mme_official, "vlmevalkit": yes_no.vlmevalkit}),
    splits={"mme": Split(2_374)},
    harnesses={
        LMMS_EVAL: Usage(
            {"mme": "mme"}, verdict=_logged("score"), figures=_sums("mme_perception_score", "mme_cognition_score")
        ),
        VLMEVALKIT: Usage({"MME": "mme"}, figures=_sums("perception", "reasoning")),
    },
    habits=FAILURES,
)
