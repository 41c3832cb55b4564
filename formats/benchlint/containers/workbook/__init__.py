"""Reading .xlsx workbooks, with zipfile and the standard library's XML parser.

No library tells us what a cell really holds. openpyxl damages the escapes in shared strings, gives a formula or its
result but not both, finds no sheet in a Strict workbook, and is slow to import. python-calamine is fast, but reads an
error or a formula with no result as an empty cell.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.sheet import SHEET_TITLE, Row, Sheet
from benchlint.containers.workbook.cells import Retyped
from benchlint.containers.workbook.grid import Grid
from benchlint.containers.workbook.package import Package
from benchlint.containers.workbook.parts import Part
from benchlint.core import progress
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import shortened, unknown

__all__ = ["Retyped", "Worksheet", "worksheets"]


class Worksheet(Sheet):
    """Long stretches of empty rows and columns are left out, so only `place` knows where a cell stands."""

    format = "xlsx"

    def __init__(self, name: str, title: str, part: Part, package: Package) -> None:
        self.name = name
        self.title = title
        self.looks_ours = title == SHEET_TITLE
        self._part = part
        self._grid = Grid(part, package)
        self._width = 0

    def take_header(self, number: int, row: Row) -> Row:
        self._width = len(row)
        return row

    def rows(self) -> Iterator[Row]:
        with _reporting_damage(self.name):
            for row in self._grid.rows():
                if len(row) < self._width:
                    row += [""] * (self._width - len(row))
                yield row

    def place(self, row: int, column: int) -> Place:
        return Place(self.name, self._grid.row_number(row) + 1, self._grid.column_number(column) + 1)

    def retyped(self, cells: list[str], rows: Sequence[int], column: int) -> dict[int, str]:
        return {index: cell.kind for index, cell in enumerate(cells) if isinstance(cell, Retyped)}

    def advance(self, row: int) -> None:
        # In bytes, because the height that a sheet states is often wrong.
        progress.advance(self.name, self._part.position, self._part.size)


def worksheets(name: str, content: bytes, title: str | None) -> list[Worksheet]:
    """All sheets, or the one with this title."""
    with _reporting_damage(name):
        package = Package(content)
    sheets = [Worksheet(name, sheet_title, part, package) for sheet_title, part in package.sheets]
    if title is None:
        return sheets
    chosen = [sheet for sheet in sheets if sheet.title == title]
    if not chosen:
        titles = [sheet.title for sheet in sheets]
        raise UsageError(f"{name}: {unknown('sheet', title, titles)}")
    return chosen


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # zipfile passes on whatever its decompressors raise, and expat its codecs' errors
        cause = str(error) or "it is cut off"
        message = f"the workbook is damaged ({shortened(cause, 80)})"
        raise UnreadableError(INVALID_TABLE, message, Place(name), "Save it again.") from None
