"""The types of ids."""

import re
from contextlib import suppress
from typing import Annotated, Any

import orjson

from benchlint.containers.base import Numeral, RetypedCell
from benchlint.containers.rules import LIMIT
from benchlint.core import limits
from benchlint.core.findings import Rule
from benchlint.schema.fields import Constraints, FieldType, Role

ID_TYPE = Rule(
    "id-type",
    "error",
    finds="An id of the wrong type or form: VQA and DocVQA take integers, and the other benchmarks text.",
    why="It matches no question, and the server's error names no record.",
    example='{"question_id": "12", "answer": "yes"}',
    remedy="Write the id as the questions file has it.",
    fix='Safe for `"12"` and `12.0`, and for `12` where ids are text. None for `true`, `"007"` and `2.62E+08`.',
    stops_fixes=True,
)

# A float holds 15 digits for sure, so a longer number with a point may have been rounded.
_plain_integer = re.compile(r"\s*(?:(0|-?[1-9][0-9]{0,18})|(0|-?[1-9][0-9]{0,14})\.0+)\s*").fullmatch
_CAUSES = {
    r"[0-9.,]+[eE]\+?[0-9]+|[0-9]{16,}\.0+": "and this one may have been rounded, as spreadsheets do",
    r"0[0-9]+": "and leading zeros would be lost",
    r"[0-9]{1,3}([,. '\xa0\u202f][0-9]{3})+": "without thousands separators",
    r"#[A-Z/0]+[?!]?": "and a spreadsheet has put an error in its place",
}


def integer_in(value: object) -> int | None:
    """The id that a text or a decimal number plainly spells."""
    if isinstance(value, str) and ".000" in value and re.fullmatch(r"\s*-?[0-9]{1,3}\.000\s*", value):
        return None  # in German, 262.000 has six digits
    text = value.spelling if isinstance(value, Numeral) else value
    match = _plain_integer(text) if isinstance(text, str) else None
    return int(match[1] or match[2]) if match else None


class IntegerIdType(FieldType):
    role: Role = "id"
    rule = ID_TYPE
    wanted = "an integer"

    def from_cells(self, cells: list[object]) -> list[object]:
        with suppress(TypeError, ValueError):  # parsing them all at once is four times as quick
            joined = ",".join(cells).encode()  # type: ignore[arg-type]
            if joined and joined.translate(None, b"0123456789") == b"," * (len(cells) - 1):
                numbers: list[Any] = orjson.loads(b"[%b]" % joined)
                if isinstance(sum(numbers), int):  # orjson makes floats of those past 64 bits
                    return numbers
        return list(map(self._from_cell, cells))

    def _from_cell(self, cell: object) -> object:
        if isinstance(cell, RetypedCell) and (
            cell.kind not in ("a number", "a formatted number") or len(cell.text) > 15
        ):
            return cell
        text = cell.text if isinstance(cell, RetypedCell) else cell
        number = integer_in(text) if isinstance(text, str) and "." not in text else None
        return text if number is None else number

    def repaired(self, value: object) -> object:
        return integer_in(value)

    def rule_for(self, value: object) -> Rule:
        if isinstance(value, str) and len(value) > 18 and value.isdecimal():
            return LIMIT if len(value) > 19 or int(value) > limits.LARGEST_ID else ID_TYPE
        return LIMIT if type(value) is int and abs(value) > limits.LARGEST_ID else ID_TYPE

    def complaint(self, key: str, value: object, demand: str) -> str:
        if self.rule_for(value) is LIMIT:
            return f"{key} does not fit in 64 bits"
        text = value.spelling if isinstance(value, Numeral) else value
        causes = (
            cause for form, cause in _CAUSES.items() if isinstance(text, str) and re.fullmatch(form, text.strip())
        )
        return ", ".join([super().complaint(key, value, demand), *causes])


class RowNumberType(IntegerIdType):
    """For a benchmark that has no ids. A reference's items are numbered from 0, across its files."""

    def __init__(self, first_file: str) -> None:
        self.first_file = first_file
        """The file whose name holds this comes first."""


class RowType(IntegerIdType):
    """An item's row in the split, beside its id."""

    role = "row"
    is_dispensable = True


class HarnessIdType(IntegerIdType):
    """Whatever a harness uses. It is yet to be found which item it stands for."""

    wanted = "an integer or a string"

    def _from_cell(self, cell: object) -> object:
        if isinstance(cell, RetypedCell):
            return super()._from_cell(cell)
        return int(cell) if isinstance(cell, str) and re.fullmatch(r"0|[1-9][0-9]{0,17}", cell) else cell


class AnyIdType(HarnessIdType):
    """For a benchmark whose ids are whatever its copy has. Tables cannot tell "12" from 12, so they are one id."""

    def meant(self, values: list[object]) -> list[object]:
        return values if set(map(type, values)) == {int} else list(map(self._from_cell, values))


class TextIdType(FieldType):
    role = "id"
    rule = ID_TYPE
    wanted = "a string"

    def repaired(self, value: object) -> object:
        if type(value) is int and 0 <= value <= limits.LARGEST_ID:
            return str(value)
        return value.strip() if isinstance(value, str) else None


class FileNameType(TextIdType):
    wanted = "a file's name without a folder"

    def repaired(self, value: object) -> object:
        return None


class PhotoNameType(FileNameType):
    """For references, whose copies drop the suffix or add a folder."""

    def repaired(self, value: object) -> object:
        if not isinstance(value, str):
            return None
        name = value.rpartition("/")[2]
        return name if "." in name else f"{name}.jpg"


IntegerId = Annotated[int, Constraints(ge=-limits.LARGEST_ID, le=limits.LARGEST_ID), IntegerIdType()]
TextId = Annotated[str, Constraints(pattern=r"^\S(.*\S)?$"), TextIdType()]
FileName = Annotated[str, Constraints(pattern=r"^[^/\\]+$"), FileNameType()]
PhotoName = Annotated[str, Constraints(pattern=r"^[^/\\]+\.\w+$"), PhotoNameType()]
AnyId = Annotated[IntegerId | Annotated[str, Constraints(min_length=1)], AnyIdType()]
HarnessId = Annotated[IntegerId | str, HarnessIdType()]
