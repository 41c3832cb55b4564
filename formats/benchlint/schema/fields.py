"""What a field type knows beyond what pydantic validates, and the type of an answer."""

import math
from collections.abc import Callable, Mapping
from itertools import filterfalse
from typing import Annotated, Literal

import orjson

from benchlint.containers.base import ABSENT, Gap, Numeral, RetypedCell
from benchlint.containers.rules import LIMIT
from benchlint.core import limits
from benchlint.core.findings import Rule
from benchlint.core.wording import quoted, shortened

Role = Literal[
    "id",
    "prediction",
    "other",
    "references",
    "manual",
    "unstemmed",
    "question",
    "image",
    "category",
    "choices",
    "options",
    "scored",
    "row",
    "logged",
]
"""Those of a run's format; of a reference, which a run may carry too; and of a harness's log."""

FIELD_VALUE = Rule(
    "field-value",
    "error",
    finds="A value that the schema refuses, in a field that is neither the id nor the prediction.",
    why="The organisers' scorer crashes on it, or misreads it.",
    example='{"image": "VizWiz_val_00000000.jpg", "answer": "yes", "answerable": "maybe"}',
    remedy="Correct the value; `benchlint schema NAME` shows what is allowed.",
    stops_fixes=True,
)


class Constraints:
    """As pydantic's `Field`, but without importing pydantic, which a hook should not wait for."""

    def __init__(self, **keywords: object) -> None:
        self.keywords = keywords

    def __get_pydantic_core_schema__(self, source: object, handler: Callable[[object], Mapping[str, object]]) -> object:
        return {**handler(source), **self.keywords}


FILE_NAME = "<file>"
"""As an alias: the name of the file, where a reference is in several."""


class Alias:
    """Other keys under which a reference may hold a field.

    With `varies`, each record has one or another. With `is_exact`, the field's own name is its only key.
    """

    def __init__(self, *keys: str, varies: bool = False, is_exact: bool = False) -> None:
        self.is_exact = is_exact
        self.keys = keys
        self.varies = varies


class FieldType:
    """Stands in an `Annotated` beside the constraints. A field without one has this plain behaviour."""

    role: Role = "other"
    rule = FIELD_VALUE
    wanted = ""
    """What a value must be, in words. Otherwise pydantic's words are used."""
    aliases: tuple[str, ...] = ()
    spread_over: tuple[str, ...] = ()
    """Keys that may each hold a part of it."""
    is_dispensable = False
    """A value that the schema refuses counts as missing, because no figure rests on it."""

    def from_cells(self, cells: list[object]) -> list[object]:
        """The values that a table's cells spell. What spells none stays, for the schema to refuse."""
        return cells

    def meant(self, values: list[object]) -> list[object]:
        """What values stand for, in whatever container they came."""
        return values

    def tolerated(self, values: list[object]) -> list[object]:
        """With a safe fix that a working format needs in every record. Having each refused first is far slower."""
        return values

    def gathered(self, columns: list[list[object]]) -> list[object]:
        """One value from those under several keys."""
        return [next(filterfalse(is_gap, row), ABSENT) for row in zip(*columns, strict=True)]

    def to_cell(self, value: object) -> object:
        return value

    def repaired(self, value: object) -> object:
        """The safe fix of a refused value, or None. The schema judges the result again."""
        return None

    def rule_for(self, value: object) -> Rule:
        return self.rule

    def complaint(self, key: str, value: object, demand: str) -> str:
        """`demand` is the schema's, such as "be an integer"."""
        if isinstance(value, RetypedCell):
            return f"a spreadsheet seems to have turned this cell into {value.kind}: {quoted(value.text)}"
        return f"{key} is {described(value)}; it must {demand}"


def is_gap(value: object) -> bool:
    """As each container spells that a value is not there."""
    return value is None or isinstance(value, Gap) or (type(value) is float and math.isnan(value))


def decimal_in(value: object) -> float | None:
    """A number with a point, however its container holds one."""
    if isinstance(value, Numeral):
        return float(value.spelling)
    if isinstance(value, RetypedCell) and value.kind == "a number":
        return float(value.text)
    return value if type(value) is float and math.isfinite(value) else None


def as_name(value: object) -> object:
    """A number or a truth value that only names something, as text. pandas makes 5.0 of 5 in a column with a gap."""
    number = decimal_in(value)
    if number is not None:
        return str(int(number)) if number.is_integer() else repr(number)
    if isinstance(value, RetypedCell):
        return value.text.lower() if value.kind == "a truth value" else value.text
    return str(value).lower() if isinstance(value, int) else value


class JsonValue(FieldType):
    """A number, a truth value or a list, which a cell spells as JSON does."""

    def from_cells(self, cells: list[object]) -> list[object]:
        return list(map(_json_value, cells))

    def to_cell(self, value: object) -> object:
        return orjson.dumps(value).decode() if isinstance(value, bool | list | dict) else value


def _json_value(cell: object) -> object:
    text = cell.text if isinstance(cell, RetypedCell) else cell
    if not isinstance(text, str):
        return cell
    try:
        return orjson.loads(text.lower() if text.isalpha() else text) if text.strip() else ABSENT
    except ValueError:
        return cell


def described(value: object) -> str:
    if isinstance(value, str):
        return f"the string {quoted(value)}" if value else "empty"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, dict):
        return "an object"
    if value is None or isinstance(value, bool):
        return orjson.dumps(value).decode()
    if isinstance(value, Numeral):
        return "NaN" if value.spelling == str(math.nan) else f"the number {shortened(value.spelling)}"
    if isinstance(value, int | float):
        return f"the number {shortened(str(value))}" if abs(value) < 10**100 else "a huge number"
    if value is ABSENT:
        return "nothing"
    return "a date" if hasattr(value, "year") else f"of the type {type(value).__name__}"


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

    def tolerated(self, values: list[object]) -> list[object]:
        return [
            value[0] if type(value) is list and len(value) == 1 and type(value[0]) is str else value for value in values
        ]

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
