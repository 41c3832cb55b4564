"""DocVQA and InfographicVQA, which share one format and one scorer."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import Benchmark, Clues, Split
from benchlint.metrics.pairs import OFFICIAL, PAPER, Anls
from benchlint.rules import answers
from benchlint.schema.annotations import Category, Image, Question, References
from benchlint.schema.fields import Alias, Answer
from benchlint.schema.ids import IntegerId


class Result(TypedDict):
    """A model's answer to one question about a document."""

    questionId: IntegerId
    answer: Answer


class Annotation(TypedDict):
    questionId: Annotated[IntegerId, Alias("question_id")]
    answers: References
    question: NotRequired[Question]
    docId: NotRequired[Image]
    question_type: NotRequired[Annotated[Category, Alias("question_types", "answer_type")]]


def is_docvqa(clues: Clues) -> bool:
    has_its_ids = "questionId" in clues.record and "imageId" not in clues.record
    return has_its_ids or str(clues.record.get("image")).startswith("documents/")


DOCVQA = Benchmark(
    name="docvqa",
    title="DocVQA",
    record=Result,
    truth=Annotation,
    metric=Anls({"official": OFFICIAL, "paper": PAPER}),
    splits={
        "docvqa-val": Split(5_349),
        "docvqa-test": Split(5_188),
        "infovqa-val": Split(2_801),
        "infovqa-test": Split(3_288),
    },
    recognizes=is_docvqa,
    habits=[*answers.CHAT_HABITS, answers.PADDING, answers.PERIODS, answers.LONG_SENTENCES],
)
