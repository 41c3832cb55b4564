""".xlsx workbooks, through openpyxl."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import repeat
from typing import Any

from benchlint.core import progress, rules
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import shortened, unknown
from benchlint.files.guard import has_guard
from benchlint.files.table import Row, Sheet

try:
    import openpyxl
    from openpyxl.utils.escape import unescape
except ImportError:
    raise UsageError(".xlsx files need openpyxl (benchlint's xlsx extra): pip install openpyxl") from None

MAX_ROWS = 1_048_576
EXACT_INTEGERS = 10**15


class Retyped(str):
    """The text of a cell that holds neither text nor a plain integer."""

    kind: str


class Worksheet(Sheet):
    format = "xlsx"

    def __init__(self, name: str, formulas: Any, values: Any) -> None:
        self.name, self._formulas, self._values = name, formulas, values
        self.title = formulas.title
        self._height = formulas.max_row or MAX_ROWS
        formulas.reset_dimensions()  # some programs state wrong ones, which would cut the table short
        values.reset_dimensions()
        self._width = 0

    def take_header(self, number: int, row: Row) -> Row:
        self._width = len(row)
        return row

    def rows(self) -> Iterator[Row]:
        saved = enumerate(self._values.iter_rows())
        try:
            for number, cells in enumerate(self._formulas.iter_rows()):
                results: Iterable[Any] = repeat(None)
                if any(cell.data_type == "f" for cell in cells):
                    results = next(row for saved_number, row in saved if saved_number == number)
                row = list(map(_text, cells, results))
                yield row + [""] * (self._width - len(row))
        except Exception as error:
            raise _damaged(self.name, error) from None

    def place(self, row: int, column: int) -> Place:
        return Place(self.name, row + 1, column + 1)

    def retyped(self, cells: list[str], rows: Sequence[int], column: int) -> dict[int, str]:
        return {index: cell.kind for index, cell in enumerate(cells) if isinstance(cell, Retyped)}

    def advance(self, row: int) -> None:
        progress.advance(self.name, row, self._height)


def worksheets(name: str, content: bytes, title: str | None) -> list[Worksheet]:
    """All sheets, or the one with this title."""
    try:
        with warnings.catch_warnings(action="ignore"):
            formulas, values = (
                openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=saved).worksheets
                for saved in (False, True)
            )
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise _damaged(name, error) from None
    sheets = {pair[0].title: Worksheet(name, *pair) for pair in zip(formulas, values, strict=True)}
    if title is not None and title not in sheets:
        raise UsageError(f"{name}: {unknown('sheet', title, sheets)}")
    return list(sheets.values()) if title is None else [sheets[title]]


def _damaged(name: str, error: Exception) -> UnreadableError:
    message = f"the workbook is damaged ({shortened(str(error), 80)})"
    return UnreadableError(rules.INVALID_TABLE, message, Place(name), "Save it again.")


def _text(cell: Any, result: Any) -> str:
    if cell.data_type == "f":
        if result.value is None and result.data_type == "n":
            return _retyped(cell.value, "a formula with no saved result")
        cell = result
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return _retyped(value, "an error")
    if isinstance(value, str):
        # benchlint formats its text cells as text, so this one came from a CSV, with its guard.
        is_guarded = cell.number_format != "@" and has_guard(value)
        return _retyped(value, "text that keeps a CSV's guarding '") if is_guarded else unescape(value)
    if isinstance(value, bool):
        return _retyped(value, "a truth value")
    if not isinstance(value, int | float):
        return _retyped(value, "a date")
    if isinstance(value, int) and abs(value) < EXACT_INTEGERS and cell.number_format in ("General", "@", "0"):
        return str(value)
    return _retyped(value, "a number")


def _retyped(value: object, kind: str) -> Retyped:
    text = Retyped(value)
    text.kind = kind
    return text
