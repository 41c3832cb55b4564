"""A header with rows below it, from CSV or a workbook, as people really save them."""

import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Literal

from benchlint.containers.rules import INVALID_TABLE
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.wording import counted, quoted

Row = list[str]
Implied = Literal["missing", "misspelt"] | None
"""What is wrong with a header that only the rows below it imply."""
Irregularity = Literal["empty", "header", "wide"]
TITLE_ROWS = 30
SHEET_TITLE = "run"
EXACT_INTEGERS = 10**15
"""Below this, a spreadsheet keeps every digit."""
NUMBER = r"-?\d[\d.,eE+-]*"
BLOCK_CELLS = 2**12


class BrokenRow(list[str]):
    """Stands for a row that cannot be split into cells."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


class Sheet(ABC):
    """Rows of text. Rows and columns count from 0."""

    name: str
    format: str
    title = ""
    text_with_decimal_commas: bytes | None = None
    """The whole text, where commas do not separate the cells and so may stand in numbers."""
    looks_ours = False
    """As benchlint writes one: with every cell of the header in quotes, or under the title that it gives a sheet."""
    plain_tabs = False
    """Nothing sets the text apart from a file of tab-separated lines."""

    @abstractmethod
    def rows(self) -> Iterator[Row]: ...

    def take_header(self, number: int, row: Row) -> Row:
        """From now on, read rows in the style of this one. Returns it, so read."""
        return row

    def place(self, row: int, column: int) -> Place:
        """A cell's place; with column -1, that of the cell which breaks a BrokenRow."""
        return Place(self.name, row + 1, column + 1)

    def retyped(self, cells: list[str], rows: Sequence[int], column: int) -> dict[int, str]:
        """Which of these text cells a spreadsheet has turned into something else, and into what."""
        return {}

    def swallowed(self, cells: list[str], column: int, width: int, id_column: int | None, id_pattern: str) -> list[int]:
        """Which of these cells seem to hold a whole further row."""
        return []

    def lines_after(self, row: int) -> Iterator[tuple[str, str] | None]:
        """Each later row as its first cell and the others joined by commas; None where that is not plain to see."""
        yield None

    def advance(self, row: int) -> None:  # noqa: B027
        """Report progress."""


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", cell).strip(' \t\ufeff\xa0"').lower())


class Table:
    """The rows below one row of a sheet. Indexes count the rows that `blocks` has given."""

    def __init__(self, sheet: Sheet, header: Row, titles: list[Row], *, implied: Implied = None) -> None:
        self.sheet, self.header, self.titles = sheet, header, titles
        self.implied = implied
        self.header_row = -1 if implied == "missing" else len(titles)
        self.irregular: list[tuple[int, Irregularity]] = []
        """The rows that were passed over or trimmed."""
        self.names = [column_name(cell) for cell in header]
        self.whole = True
        self.size = 0
        self._skipped = [(0, self.header_row + 1)]
        """From which index on, how many rows of the sheet have been passed over."""

    def settled(self) -> "Table":
        """The table to read, once this header has been chosen."""
        if self.implied:
            return self
        place = self.header_place()
        table = Table(self.sheet, self.sheet.take_header(self.header_row, self.header), self.titles)
        if not any(table.names):  # read in its own style, it may no longer be a row
            raise UnreadableError(INVALID_TABLE, "the header cannot be split into cells; check its quotes", place)
        return table

    def restarted(self) -> "Table":
        return Table(self.sheet, self.header, self.titles, implied=self.implied)

    def first_rows(self) -> list[Row]:
        rows = islice(self.sheet.rows(), self.header_row + 1, self.header_row + 1 + TITLE_ROWS)
        return [row for row in rows if "".join(row).strip()]

    def refuse_records_above(self, column: int, pattern: str = NUMBER) -> None:
        """What has such a value in this column is no title, and must not be passed over as one."""
        for number, row in enumerate(self.titles):
            cell = "".join(row[column : column + 1]).strip()
            if sum(map(bool, row)) > 1 and re.fullmatch(f"{pattern}|{NUMBER}", cell):
                message = "this row looks like a record, but stands above the header"
                raise UnreadableError(INVALID_TABLE, message, self.sheet.place(number, 0), "Put the header first.")

    def row_number(self, index: int) -> int:
        return index + self._skipped[bisect_right(self._skipped, index, key=itemgetter(0)) - 1][1]

    def place(self, index: int, column: int) -> Place:
        return self.sheet.place(self.row_number(index), column)

    def header_place(self, column: int = 0) -> Place:
        return self.sheet.place(max(0, self.header_row), column)

    def retyped(self, cells: list[str], first: int, column: int) -> dict[int, str]:
        start, last = self.row_number(first), self.row_number(first + len(cells) - 1)
        indexes = range(first, first + len(cells))
        rows = range(start, last + 1) if last - start < len(cells) else list(map(self.row_number, indexes))
        return self.sheet.retyped(cells, rows, column)

    def blocks(self, id_column: int, findings: Findings) -> Iterator[tuple[int, list[Row]]]:
        """Rows of full width, many at a time, with the index of the first."""
        rows = islice(self.sheet.rows(), self.header_row + 1, None)
        width, get_id = len(self.header), itemgetter(id_column)
        id_word = self.names[id_column].partition("_")[0]
        unnamed = [column for column, name in enumerate(self.names) if not name]
        while block := list(islice(rows, 1 + BLOCK_CELLS // width)):
            ids = list(map(get_id, block)) if set(map(len, block)) == {width} else [""]
            if not all(map(str.strip, ids)) or id_word in "".join(ids).lower():
                block = self._regular(block, id_column, findings)
            for column in [column for column in unnamed if any(row[column].strip() for row in block)]:
                findings.left_out.append(f"unnamed column {column + 1}")
                unnamed.remove(column)
            self.size += len(block)
            if block:
                yield self.size - len(block), block
            self.sheet.advance(self.row_number(self.size))

    def _regular(self, block: list[Row], id_column: int, findings: Findings) -> list[Row]:
        """Pass over empty rows and repeats of the header, and report rows that do not fit it."""
        width = len(self.header)
        needed = max(column for column, name in enumerate(self.names) if name) + 1
        kept: list[Row] = []
        misfits = []
        for number, row in enumerate(block, self.row_number(self.size)):
            has_content = row and "".join(row).strip() and not self._is_header(row, id_column)
            if has_content and len(row) >= needed and not "".join(row[width:]).strip():
                kept.append(row[:width] + [""] * (width - len(row)))
                if len(row) > width:
                    self.irregular.append((number, "wide"))
                continue
            if has_content or isinstance(row, BrokenRow):
                misfits.append((number, row))
            else:
                self.irregular.append((number, "header" if "".join(row).strip() else "empty"))
            index = self.size + len(kept)
            if self._skipped[-1][0] == index:
                self._skipped.pop()
            self._skipped.append((index, number + 1 - index))
        self.whole = self.whole and not misfits
        findings.add_each(INVALID_TABLE, misfits, self._describe_misfit)
        return kept

    def _is_header(self, row: Row, id_column: int) -> bool:
        may_be = len(row) > id_column and row[id_column][-1:].lower() in (self.names[id_column][-1:], '"', " ")
        return may_be and list(map(column_name, row)) == self.names

    def _describe_misfit(self, misfit: tuple[int, Row]) -> tuple[str, Place]:
        (number, row), width = misfit, len(self.header)
        if isinstance(row, BrokenRow):
            return row.cause, self.sheet.place(number, -1)
        message = f"the row has {counted(len(row), 'cell')}, but the header has {width}"
        if len(row) > width:
            message += f"; is the surplus cell {quoted(row[width])} part of a text that lacks its quotes?"
        return message, self.sheet.place(number, min(width, len(row) - 1))


def candidate_tables(sheet: Sheet) -> Iterator[Table]:
    """A table for each row that could be the header: titles may stand above it."""
    above: list[Row] = []
    for row in islice(sheet.rows(), TITLE_ROWS):
        if any(row):
            yield Table(sheet, row, above.copy())
        above.append(row)


_RISKY = r"'*[=+\-@\t\r]"
_is_risky = re.compile(_RISKY).match
_any_risky = re.compile("\0" + _RISKY).search


def has_guard(cell: str) -> bool:
    return cell.startswith("'") and _is_risky(cell) is not None


class Guard:
    """Puts guards on or takes them off, and counts them."""

    def __init__(self, enabled: bool, *, is_foreign: bool = False) -> None:
        self.enabled = enabled
        self._is_foreign = is_foreign
        self.count = 0

    def on(self, cells: list[str]) -> list[str]:
        for index in (indexes := self._risky(cells)):
            cells[index] = "'" + cells[index]
        self.count += len(indexes)
        return cells

    def off(self, cells: list[str]) -> list[str]:
        if "\0'" not in "\0" + "\0".join(cells):
            return cells
        for index in (indexes := [index for index in self._risky(cells) if self._is_guarded(cells[index])]):
            cells[index] = cells[index][1:]
        self.count += len(indexes)
        return cells

    def refuse_risky(self, cells: list[str]) -> None:
        risky = self._risky(cells)
        if risky:
            raise UsageError(
                f"a spreadsheet would run {quoted(cells[risky[0]])} as a formula, and an upload can have no guard "
                "against that; pass --no-guard to write it all the same"
            )

    def notes_of_writing(self) -> list[str]:
        note = f"put ' before {counted(self.count, 'cell')} that a spreadsheet would run as a formula"
        return [f"{note} (--no-guard does not)"] if self.count else []

    def note_removed(self, name: str, findings: Findings) -> None:
        if self.count:
            findings.note(f"{name}: took the guarding ' off {counted(self.count, 'cell')} (--no-guard keeps it)")

    def _is_guarded(self, cell: str) -> bool:
        """In another program's file, '-' is a dash in quotes. Two opening apostrophes are still ours."""
        is_quotation = cell.endswith("'") and not cell.startswith("''")
        return has_guard(cell) and not (self._is_foreign and is_quotation)

    def _risky(self, cells: list[str]) -> list[int]:
        if not self.enabled or not _any_risky("\0" + "\0".join(cells)):
            return []
        risky = set(filter(_is_risky, set(cells)))
        return [index for index, cell in enumerate(cells) if cell in risky]
