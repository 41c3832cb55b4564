"""VQA v1, VQA v2 and OK-VQA."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import NOT_PUBLIC, Benchmark, Split
from benchlint.benchmarks.harnesses import LLAVA, LMMS_EVAL, Usage
from benchlint.metrics import accuracy
from benchlint.rules.answers import SHORT_ANSWER_HABITS
from benchlint.rules.upload import whole_test_set
from benchlint.schema.annotations import Category, Choices, Image, Panel, Question, Unstemmed
from benchlint.schema.fields import Alias, Answer
from benchlint.schema.ids import IntegerId


class Result(TypedDict):
    """A model's answer to one question."""

    question_id: IntegerId
    answer: Answer


class Annotation(TypedDict):
    question_id: IntegerId
    answers: Panel
    raw_answers: NotRequired[Annotated[Unstemmed, Alias("answers.raw_answer")]]
    question: NotRequired[Question]
    image_id: NotRequired[Image]
    multiple_choices: NotRequired[Choices]
    answer_type: NotRequired[Category]
    question_type: NotRequired[Category]


PROTOCOLS = {
    "standard": accuracy.STANDARD,
    "documented": accuracy.DOCUMENTED,
    "official-2017": accuracy.OFFICIAL_2017,
    "official-2021": accuracy.OFFICIAL_2021,
    "mmf": accuracy.MMF,
    "vlmevalkit": accuracy.VLMEVALKIT,
}
IN_LMMS_EVAL = Usage(
    {"vqav2_val": "vqa2-val", "vqav2_test": "vqa2-test", "ok_vqa_val2014": "okvqa-val"},
    ids=("submission.question_id", "doc.question_id"),
    verdict=Alias("exact_match"),
)

VQA = Benchmark(
    name="vqa",
    title="VQA",
    record=Result,
    truth=Annotation,
    metric=accuracy.VqaAccuracy(PROTOCOLS),
    splits={
        "vqa2-train": Split(443_757),
        "vqa2-val": Split(214_354, on_hub=("VQAv2", "validation")),
        "vqa2-test": Split(447_793, truth=NOT_PUBLIC),
        "vqa2-test-dev": Split(107_394, truth=NOT_PUBLIC),
        "vqa1-train": Split(248_349),
        "vqa1-val": Split(121_512),
        "vqa1-test": Split(244_302, truth=NOT_PUBLIC),
        "vqa1-test-dev": Split(60_864, truth=NOT_PUBLIC),
        "okvqa-val": Split(5_046, on_hub=("OK-VQA", "val2014")),
    },
    harnesses={LMMS_EVAL: IN_LMMS_EVAL, LLAVA: Usage(ids=("question_id",))},
    habits=SHORT_ANSWER_HABITS,
    checks=[whole_test_set(test_dev=107_394, test=447_793)],
)
