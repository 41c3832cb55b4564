"""ChartQA. It has no ids, results format or server, so runs are VQA results whose ids are rows, from 0."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks import vqa
from benchlint.benchmarks.declaration import Benchmark, Clues, Split
from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Usage
from benchlint.metrics.pairs import RelaxedAccuracy, as_it_stands, items_of_a_list
from benchlint.rules import answers
from benchlint.schema.annotations import Category, Image, Label, Question
from benchlint.schema.fields import FILE_NAME, Alias
from benchlint.schema.ids import RowNumberType


class Annotation(TypedDict):
    question_id: Annotated[int, RowNumberType(first_file="human")]
    label: Label
    query: NotRequired[Question]
    imgname: NotRequired[Image]
    split: NotRequired[Annotated[Category, Alias("type", "human_or_machine", FILE_NAME)]]


def is_chartqa(clues: Clues) -> bool:
    keys = clues.record.keys()
    is_hub_copy = {"type", "question", "answer"} <= keys or {"query", "label"} <= keys
    return {"imgname", "label"} <= keys or (is_hub_copy and keys.isdisjoint({"question_id", "questionId", "id"}))


CHARTQA = Benchmark(
    name="chartqa",
    title="ChartQA",
    record=vqa.Result,
    truth=Annotation,
    metric=RelaxedAccuracy({"standard": as_it_stands, "vlmevalkit": items_of_a_list}),
    splits={"chartqa-test": Split(2_500)},
    recognizes=is_chartqa,
    harnesses={
        LMMS_EVAL: Usage({"chartqa": "chartqa-test"}, verdict=Alias("relaxed_overall")),
        VLMEVALKIT: Usage({"ChartQA_TEST": "chartqa-test"}),
    },
    habits=[*answers.CHAT_HABITS, answers.PERIODS._replace(over=0), answers.LONG_SENTENCES],
)
