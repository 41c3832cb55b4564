"""The type of a model's answer."""

from typing import Annotated

from benchlint.containers.rules import LIMIT
from benchlint.core import limits
from benchlint.core.findings import Rule
from benchlint.fields.base import Constraints, FieldType

ANSWER_TYPE = Rule(
    "answer-type",
    "error",
    finds="An answer that is not a string, or a cell that a spreadsheet has retyped.",
    why="The organisers' scorer crashes on it.",
    example='{"question_id": 1, "answer": 2}',
    remedy='Write the answer as one string; "" stands for no answer.',
    fix='Safe for `2` and `["yes"]`. None for `null`, `true`, `1.50` and two answers.',
    stops_fixes=True,
)


class AnswerType(FieldType):
    role = "prediction"
    rule = ANSWER_TYPE
    wanted = "a string"

    def repaired(self, value: object) -> object:
        inner = value[0] if type(value) is list and len(value) == 1 else value
        return str(inner) if type(inner) is str or (type(inner) is int and inner.bit_length() <= 64) else None

    def rule_for(self, value: object) -> Rule:
        return LIMIT if isinstance(value, str) and len(value) > limits.ANSWER_CHARACTERS else ANSWER_TYPE

    def complaint(self, key: str, value: object, demand: str) -> str:
        if self.rule_for(value) is LIMIT:
            return f"the answer is longer than {limits.ANSWER_CHARACTERS:,} characters"
        return super().complaint(key, value, demand)


Answer = Annotated[str, Constraints(max_length=limits.ANSWER_CHARACTERS), AnswerType()]
