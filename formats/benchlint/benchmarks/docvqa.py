"""DocVQA and InfographicVQA, which share one format and one scorer."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import NOT_PUBLIC, Benchmark, Clues, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics.insights import lone_references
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


SPLITS = {
    "docvqa-val": Split(5_349),
    "docvqa-test": Split(5_188, truth=NOT_PUBLIC),
    "infovqa-val": Split(2_801),
    "infovqa-test": Split(3_288, truth=NOT_PUBLIC),
}
DOCVQA = Benchmark(
    name="docvqa",
    title="DocVQA",
    record=Result,
    truth=Annotation,
    metric=Anls({"official": OFFICIAL, "paper": PAPER}),
    splits=SPLITS,
    recognizes=is_docvqa,
    insights=[lone_references],
    harnesses={
        LMMS_EVAL: Usage(
            {split.replace("-", "_"): split for split in SPLITS},
            ids=("submission.questionId", "doc.questionId"),
            verdict=Alias("anls"),
        ),
        VLMEVALKIT: Usage(dict(zip(["DocVQA_VAL", "DocVQA_TEST", "InfoVQA_VAL", "InfoVQA_TEST"], SPLITS, strict=True))),
    },
    habits=[*answers.CHAT_HABITS, answers.PADDING, answers.PERIODS, answers.LONG_SENTENCES],
)
