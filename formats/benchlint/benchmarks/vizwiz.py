"""VizWiz: questions that blind people asked about their own photographs."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import Benchmark, Clues, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics import accuracy
from benchlint.rules.answers import SHORT_ANSWER_HABITS
from benchlint.schema.annotations import Category, Image, Panel, Question
from benchlint.schema.fields import Alias, Answer
from benchlint.schema.ids import FileName, PhotoName


class Result(TypedDict):
    """A model's answer to the one question about an image."""

    image: FileName
    answer: Answer
    answerable: NotRequired[float]


class Annotation(TypedDict):
    image: Annotated[PhotoName, Alias("question_id")]
    answers: Panel
    question: NotRequired[Question]
    image_id: NotRequired[Image]
    answer_type: NotRequired[Annotated[Category, Alias("category")]]


def is_vizwiz(clues: Clues) -> bool:
    names = (str(clues.record.get(key)).rpartition("/")[2] for key in ("image", "question_id"))
    return any(name.startswith("VizWiz_") for name in names)


VIZWIZ = Benchmark(
    name="vizwiz",
    title="VizWiz",
    record=Result,
    truth=Annotation,
    metric=accuracy.VqaAccuracy({"official": accuracy.VIZWIZ, "mmf": accuracy.MMF, "vlmevalkit": accuracy.VLMEVALKIT}),
    splits={
        "vizwiz-val": Split(4_319, on_hub=("VizWiz-VQA", "val")),
        "vizwiz-test": Split(8_000, truth="its server has closed, and its answers are said to be public at vizwiz.org"),
    },
    recognizes=is_vizwiz,
    harnesses={
        LMMS_EVAL: Usage(
            {"vizwiz_vqa_val": "vizwiz-val", "vizwiz_vqa_test": "vizwiz-test"},
            ids=("submission.image", "submission.question_id", "doc.question_id"),
            verdict=Alias("exact_match"),
        ),
        VLMEVALKIT: Usage({"VizWiz": "vizwiz-val"}),
    },
    habits=SHORT_ANSWER_HABITS,
)
