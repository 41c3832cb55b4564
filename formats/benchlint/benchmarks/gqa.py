"""GQA: compositional questions about scenes. Its ids are text, and some begin with 0."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import Benchmark, Clues, Split, Upload
from benchlint.benchmarks.harnesses import LLAVA, LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics.pairs import ExactMatch, drop_punctuation, lower_case, strip, strip_and_lower_case
from benchlint.rules.answers import SHORT_ANSWER_HABITS
from benchlint.schema.annotations import Category, Image, Question, Scored, SoleReference
from benchlint.schema.fields import Alias, Answer
from benchlint.schema.ids import TextId


class Result(TypedDict):
    """A model's answer to one question about a scene."""

    questionId: TextId
    prediction: Answer


class Annotation(TypedDict):
    questionId: Annotated[TextId, Alias("id", "question_id")]
    answer: SoleReference
    question: NotRequired[Question]
    imageId: NotRequired[Image]
    isBalanced: NotRequired[Scored]
    structural_type: NotRequired[Annotated[Category, Alias("types.structural")]]
    semantic_type: NotRequired[Annotated[Category, Alias("types.semantic")]]


def is_gqa(clues: Clues) -> bool:
    return "imageId" in clues.record


GQA = Benchmark(
    name="gqa",
    title="GQA",
    record=Result,
    truth=Annotation,
    metric=ExactMatch(
        {"standard": (strip, lower_case, drop_punctuation), "official": (), "vlmevalkit": (strip_and_lower_case,)}
    ),
    splits={"gqa-testdev": Split(12_578), "gqa-val": Split(132_062)},
    recognizes=is_gqa,
    harnesses={
        LMMS_EVAL: Usage({"gqa": "gqa-testdev"}, ids=("doc.id",), verdict=Alias("exact_match")),
        VLMEVALKIT: Usage({"GQA_TestDev_Balanced": "gqa-testdev"}),
        LLAVA: Usage(ids=("question_id",)),
    },
    upload=Upload(wants_unscored=True, minds_capitals=True),
    habits=SHORT_ANSWER_HABITS,
)
