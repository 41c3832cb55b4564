"""CSV as a sheet."""

import importlib.util
import re
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import TYPE_CHECKING, Literal

from benchlint.containers.document import Document
from benchlint.containers.table.sheet import BrokenRow, Row, Sheet
from benchlint.core import limits, progress
from benchlint.core.findings import Place, Span

if TYPE_CHECKING:
    import _csv as csv
    from _csv import Reader
else:
    # The limit on a cell's length belongs to the module. With an instance of our own, the caller's stays as it is.
    _spec = importlib.util.find_spec("_csv")
    csv = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(csv)
    csv.field_size_limit(limits.RECORD_BYTES)

DELIMITERS = ",\t|;"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_RETYPED = (
    r"(?P<an_error>#(?:NAME\?|N/A|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC)!)|Err:\d{3})"
    r"|(?P<a_rounded_number>\d(?:[.,]\d+)?E\+\d+)"
    rf"|(?P<a_date>\d\d?-{_MONTH}|{_MONTH}-\d\d)"
)
_RETYPED_MARKS = ("#", ":", r"\+", r"-[\dA-Z]")
"""Each form has one of these, which are several times as quick to seek."""
_plain_first_cell = re.compile(r'("?)([^",]+)\1,').match
_well_formed = re.compile(rb'(?:"[^"]*")+|[^"].*|').fullmatch


class CsvSheet(Sheet):
    format = "csv"

    def __init__(self, document: Document, delimiter: str) -> None:
        document.require_short_lines()
        self.name, self.document, self.delimiter = document.name, document, delimiter
        self.text_with_decimal_commas = None if delimiter == "," else document.data
        self._spaced, self._header_row = False, 0
        self._stream = BytesIO()
        # A second reader follows as far as places are asked for, and notes the line on which each row starts.
        self._follower: Reader | None = None
        self._first_lines = array("q", [1])

    @cached_property
    def plain_tabs(self) -> bool:  # type: ignore[override]
        data = self.document.data
        return self.delimiter == "\t" and not data.startswith(b'"') and b"\n'" not in data

    def take_header(self, number: int, row: Row) -> Row:
        cells = [self.document.data[start:end] for start, end in self.cell_spans(number)]
        self._spaced = any(cell.startswith(b" ") and cell.strip() for cell in cells[1:])
        self.looks_ours = all(cell.startswith(b'"') for cell in cells)
        self._header_row = number
        self._follower, self._first_lines = None, array("q", [1])
        return next(islice(self.rows(), number, None), [])

    def rows(self) -> Iterator[Row]:
        self._stream = BytesIO(self.document.data)
        return _rows_of(self._reader(self._stream))

    def place(self, row: int, column: int) -> Place:
        spans = self.cell_spans(row)
        if column < 0:
            data = self.document.data
            column = next((n for n, span in enumerate(spans) if not _well_formed(data, *span)), 0)
        return self.document.place(spans[min(column, len(spans) - 1)])

    def retyped(self, cells: list[str], rows: Sequence[int], column: int) -> dict[int, str]:
        joined = "\0".join(["", *cells, ""])
        if not any(re.search(mark, joined) for mark in _RETYPED_MARKS):
            return {}
        matches = re.finditer(rf"\0(?=[#\dA-Z])(?:{_RETYPED})(?=\0)", joined)
        kinds = {match[0][1:]: str(match.lastgroup).replace("_", " ") for match in matches}
        suspects = [index for index, cell in enumerate(cells) if cell in kinds] if kinds else []
        return {index: kinds[cells[index]] for index in suspects if not self._is_quoted(rows[index], column)}

    def swallowed(self, cells: list[str], column: int, width: int, id_column: int | None, id_pattern: str) -> list[int]:
        joined, delimiter = "".join(cells), re.escape(self.delimiter)
        if width < 2 or ("\n" not in joined and "\r" not in joined):
            return []
        # Without ids, only the lack of a space after each comma tells rows from lines of prose.
        plain_cell = ("(?! )" if id_column is None else "") + rf"[^{delimiter}\r\n]*"
        shape = [f" *{id_pattern}" if number == id_column else plain_cell for number in range(width)]
        # The text runs from this column of one row to the same column of a later one.
        closing = "".join(delimiter + cell for cell in shape[column + 1 :])
        opening = "".join(cell + delimiter for cell in shape[:column])
        pattern = rf"{closing}[\r\n]{opening}"
        if id_column is None:  # and then it takes a whole row between them
            pattern = rf"\A{plain_cell}{closing}(?:\r?\n{delimiter.join(shape)})+\r?\n{opening}{plain_cell}\Z"
        suspects = [index for index, text in enumerate(cells) if re.search(pattern, text)]
        return [] if suspects and self._quotes_all_text else suspects

    @cached_property
    def _quotes_all_text(self) -> bool:
        """Then a stray quote is a syntax error, and a cell may hold anything."""
        stream = BytesIO(self.document.data)
        stream.seek(self.cell_spans(max(0, self._header_row))[0][0])
        try:
            deque(self._reader(stream, needs_quotes=True), 0)
        except (ValueError, csv.Error):
            return False
        return True

    def lines_after(self, row: int) -> Iterator[tuple[str, str] | None]:
        self._stream = BytesIO(self.document.data)
        self._stream.seek(self.cell_spans(row)[-1][1])
        if self.delimiter != "," or self._stream.readline() not in (b"\n", b"\r\n"):
            yield None
        for number, line in enumerate(map(bytes.decode, self._stream)):
            first = _plain_first_cell(line)
            yield (first[2], line[first.end() :].rstrip("\r\n")) if first and line.find("\r", 0, -2) < 0 else None
            if not number % 64:
                self.advance(row)

    def advance(self, row: int) -> None:
        if not self._stream.closed:
            progress.advance(self.name, self._stream.tell(), len(self.document.data))

    def _reader(self, stream: BytesIO, *, needs_quotes: bool = False) -> "Reader":
        lines = TextIOWrapper(stream, "utf-8", newline="")
        quoting: Literal[0, 2] = csv.QUOTE_NONNUMERIC if needs_quotes else csv.QUOTE_MINIMAL
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self._spaced, strict=True, quoting=quoting)

    def _is_quoted(self, row: int, column: int) -> bool:
        return self.document.data.startswith(b'"', self.cell_spans(row)[column][0])

    def row_start(self, row: int) -> int:
        if self._follower is None:
            self._follower = self._reader(BytesIO(self.document.data))
        for _ in islice(_rows_of(self._follower), max(0, row + 1 - len(self._first_lines))):
            self._first_lines.append(self._follower.line_num + 1)
        return self.document.line_start(self._first_lines[row])

    def cell_spans(self, row: int) -> list[Span]:
        data, delimiter = self.document.data, self.delimiter.encode()
        cell = re.compile(rb'%b((?:"[^"]*")*[^%b\r\n]*)' % (b" *" * self._spaced, delimiter))
        position, spans = self.row_start(row), []
        while match := cell.match(data, position):
            spans.append(match.span(1))
            position = match.end() + 1
            if not data.startswith(delimiter, match.end()):
                break
        return spans


def _rows_of(reader: "Reader") -> Iterator[Row]:
    while True:
        try:
            yield from reader
        except csv.Error as error:
            yield BrokenRow(_cause(error))
        else:
            return


def _cause(error: csv.Error) -> str:
    if "limit" in str(error):
        return f"a cell is longer than {limits.RECORD_BYTES // 2**20} MiB; is a quote unclosed?"
    if "expected after" in str(error):
        return 'text follows a closing quote: a quote is unclosed, or one within the cell is not doubled ("")'
    return "a quote opens here and is never closed"
