"""The pydantic schemas of VQA results and of their reference files."""

from typing import Annotated, NotRequired

from pydantic import ConfigDict, Field, StrictStr, with_config
from typing_extensions import TypedDict

from benchlint.core import limits
from benchlint.rules.ids import Split

QuestionId = Annotated[int, Field(strict=True, ge=-limits.LARGEST_ID, le=limits.LARGEST_ID)]
Answer = Annotated[str, Field(strict=True, max_length=limits.ANSWER_CHARACTERS)]

V2_TEST_DEV, V2_TEST, V1_TEST_DEV = 107_394, 447_793, 60_864
SPLITS = {
    "vqa2-train": Split(443_757),
    "vqa2-val": Split(214_354),
    "vqa2-test": Split(V2_TEST),
    "vqa2-test-dev": Split(V2_TEST_DEV),
    "vqa1-train": Split(248_349),
    "vqa1-val": Split(121_512),
    "vqa1-test": Split(244_302),
    "vqa1-test-dev": Split(V1_TEST_DEV),
    "okvqa-val": Split(5_046),
    "textvqa-val": Split(5_000),
    "textvqa-test": Split(5_734),
}


@with_config(ConfigDict(extra="forbid"))
class Result(TypedDict):
    """A model's answer to one question."""

    question_id: QuestionId
    answer: Answer


class Question(TypedDict):
    question_id: QuestionId
    multiple_choices: NotRequired[list[StrictStr] | None]


class HumanAnswer(TypedDict):
    answer: StrictStr


class TypedQuestion(TypedDict):
    question_id: QuestionId
    question_type: NotRequired[StrictStr | None]
    answer_type: NotRequired[StrictStr | None]


class Annotation(TypedQuestion):
    answers: list[HumanAnswer]


class PlainAnnotation(TypedQuestion):
    """TextVQA's shape."""

    answers: list[StrictStr]
