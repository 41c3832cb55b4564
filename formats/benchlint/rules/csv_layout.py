"""The layout of an upload in CSV. The table's reader takes far more than the organisers' checker does."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from benchlint.containers.document import LINE_END
from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.sheet import Irregularity, Table, column_name
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.wording import quoted
from benchlint.rules.lines import BLANK_LINE, HEADER_LINE, SEPARATOR

_DELIMITERS = {";": "semicolons", "\t": "tabs", "|": "vertical bars"}


class CsvLayout:
    """For a table that has been read."""

    def __init__(self, table: Table, sheet: CsvSheet, keys: Sequence[str], findings: Findings) -> None:
        self._table = table
        self._sheet = sheet
        self._keys = keys
        self._findings = findings

    def report(self) -> None:
        table, findings, wanted = self._table, self._findings, ",".join(self._keys)
        has_title = any("".join(row).strip() for row in table.titles)
        if has_title or table.names != list(map(column_name, self._keys)):
            message = f"the file must begin with the header {wanted}, and have no other columns"
            remedy = "`benchlint convert` writes a copy without the rest."
            findings.add(INVALID_TABLE, message, self._sheet.place(0, 0), remedy=remedy, harmless=True)
            findings.why_unfixable = "see `benchlint convert`"
            return
        self._report_header()
        findings.add_each(HEADER_LINE, self._rows("header"), self._describe_header, fix="safe", edits=self._removal)
        empty = [*range(len(table.titles)), *self._rows("empty")]
        findings.add_each(BLANK_LINE, empty, self._describe_blank, fix="safe", edits=self._removal)
        remedy = "Remove the separator after the last cell."
        findings.add_each(
            SEPARATOR, self._rows("wide"), self._describe_wide, fix="safe", edits=self._trim, remedy=remedy
        )
        if self._sheet.delimiter != ",":
            message = f"{_DELIMITERS[self._sheet.delimiter]} separate the cells; it must be commas"
            place, remedy = self._sheet.place(max(0, table.header_row), 0), "Separate the cells with a comma."
            findings.add(SEPARATOR, message, place, remedy=remedy, fix="safe", edits=self._commas)

    def _rows(self, kind: Irregularity) -> list[int]:
        return [row for row, irregularity in self._table.irregular if irregularity == kind]

    def _report_header(self) -> None:
        start = end = 0
        if self._table.implied != "missing":
            cells = self._sheet.cell_spans(self._table.header_row)
            start, end = cells[0][0], cells[-1][1]
        written, delimiter = self._sheet.document.data[start:end].decode(), self._sheet.delimiter
        if [cell.strip('"') for cell in written.split(delimiter)] == list(self._keys):
            return
        header = delimiter.join(self._keys).encode()
        line_end = LINE_END.search(self._sheet.document.data)
        edit = (start, end, header if written else header + (line_end[0] if line_end else b"\n"))
        fault = f"is {quoted(written)}" if written else "is missing"
        self._findings.add(
            HEADER_LINE,
            f"the header {fault}; it must be {','.join(self._keys)}",
            self._sheet.document.place((start, end)),
            remedy="Begin the file with exactly that line.",
            fix="safe",
            edits=[edit].copy,
        )

    def _describe_header(self, row: int) -> tuple[str, Place]:
        return "the header comes again; were files joined?", self._sheet.place(row, 0)

    def _describe_blank(self, row: int) -> tuple[str, Place]:
        return "the line is empty", self._sheet.place(row, 0)

    def _describe_wide(self, row: int) -> tuple[str, Place]:
        return "the row ends in a further, empty cell", self._sheet.place(row, len(self._keys))

    def _removal(self, row: int) -> list[Edit]:
        cells = self._sheet.cell_spans(row)
        data = self._sheet.document.data
        start = self._sheet.row_start(row)
        line_end = LINE_END.match(data, cells[-1][1])
        return [(start, line_end.end() if line_end else cells[-1][1], b"")]

    def _trim(self, row: int) -> list[Edit]:
        cells = self._sheet.cell_spans(row)
        return [(cells[len(self._keys) - 1][1], cells[-1][1], b"")]

    def _commas(self) -> Iterator[Edit]:
        rows = [self._table.header_row] if self._table.header_row >= 0 else []
        for row in [*rows, *map(self._table.row_number, range(self._table.size))]:
            cells: list[Span] = self._sheet.cell_spans(row)
            yield from ((end, start, b",") for (_, end), (start, _) in pairwise(cells))
