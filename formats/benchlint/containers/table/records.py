"""A table as a container."""

import re
from array import array
from collections.abc import Collection, Iterator
from operator import itemgetter

from benchlint.containers.base import ABSENT, REPORTED, Batch, Keys, RetypedCell, TextContainer
from benchlint.containers.document import Document
from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.sheet import Guard, Row, Table, column_name
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.wording import quoted

_SWALLOWED = (
    "this quoted text seems to swallow the rows after it; remove the stray quotes, "
    "or, if it really spans lines, put every text in quotes, the header's too"
)
_SURPLUS = "a surplus cell beside the answer has no header; join it to the answer, or name its column"


class TableRecords(TextContainer):
    has_header = True

    def __init__(self, table: Table, guard: Guard) -> None:
        self.name, self.format = table.sheet.name, table.sheet.format
        self.table = table
        self.guard = guard
        self.is_by_program = False
        """Then it has no guards and no stray quotes, and what looks like a formula is a text that begins with =."""
        self.columns = {cell.strip(' \t\ufeff\xa0"'): at for at, cell in enumerate(table.header) if table.names[at]}
        self._other_cells = array("q")
        rows = [row + [""] * len(table.header) for row in table.first_rows()[:2]] or [[""] * len(table.header)]
        self.head = [{key: row[at] for key, at in self.columns.items()} for row in rows]

    def find(self, key: str) -> str | None:
        if key in self.columns:
            return key
        return next((spelling for spelling in self.columns if column_name(spelling) == column_name(key)), None)

    def holds_cells(self, key: str) -> bool:
        return True

    def batches(self, keys: Keys, findings: Findings) -> Iterator[Batch]:
        table = self.table = self.table.restarted()
        used = [self.columns[key] for key in keys if key in self.columns] or [0]
        self._refuse_repeated(used)
        first_id = next((str(self.first_record[key]) for key in keys if key in self.columns), "")
        table.refuse_records_above(used[0], _pattern_of(first_id))
        others = sorted(set(self.columns.values()).difference(used[:2]))
        for first, rows in table.blocks(used[0], findings):
            if others:
                self._other_cells.extend(map(hash, map(itemgetter(*others), rows)))
            yield _TableBatch(first, rows, self, self.columns.get(keys[0]), findings)
        self.whole = table.whole
        self.guard.note_removed(self.name, findings)

    def _refuse_repeated(self, used: list[int]) -> None:
        names = self.table.names
        for name in (names[column] for column in used):
            if names.count(name) > 1:
                place = self.table.header_place(names.index(name, names.index(name) + 1))
                raise UnreadableError(INVALID_TABLE, f"two columns are named {quoted(name)}", place)

    def place(self, index: int, key: str | None = None) -> Place:
        return self.table.place(index, self.columns.get(key or "", 0))

    def key_place(self, index: int, key: str) -> Place:
        return self.table.header_place(self.columns.get(key, 0))

    def other_content(self, index: int, used: Collection[str]) -> object:
        return self._other_cells[index] if self._other_cells else None

    @property
    def document(self) -> Document | None:
        return self.table.sheet.document if isinstance(self.table.sheet, CsvSheet) else None

    def span(self, index: int) -> Span:
        cells = self._cell_spans(index)
        return cells[0][0], cells[-1][1]

    def replacement(self, index: int, key: str, value: object) -> Edit:
        text = str(value)
        if re.search(r'[",;\t|\r\n]', text.replace(";", "") if self._sheet.delimiter == "," else text):
            text = '"{}"'.format(text.replace('"', '""'))
        return *self._cell_spans(index)[self.columns[key]], text.encode()

    @property
    def _sheet(self) -> CsvSheet:
        assert isinstance(self.table.sheet, CsvSheet), "a workbook is never edited"
        return self.table.sheet

    def _cell_spans(self, index: int) -> list[Span]:
        return self._sheet.cell_spans(self.table.row_number(index))


def _pattern_of(first_id: str) -> str:
    """Ids tend to differ only in their digits."""
    if not re.search(r"[A-Za-z_]", first_id):
        return r"\d+"
    return re.sub(r"\d+", r"\\d+", re.escape(first_id.strip()[:100]))


class _TableBatch(Batch):
    def __init__(
        self, first: int, rows: list[Row], source: TableRecords, id_column: int | None, findings: Findings
    ) -> None:
        super().__init__(first, len(rows), tuple(source.columns))
        self._rows = rows
        self._source = source
        self._id_column = id_column
        self._findings = findings

    def peek(self, key: str) -> list[object]:
        if key not in self._source.columns:
            return [ABSENT] * self.size
        return list(map(itemgetter(self._source.columns[key]), self._rows))

    def _values(self, key: str) -> list[object]:
        if key not in self._source.columns:
            return self.peek(key)
        table, column = self._source.table, self._source.columns[key]
        cells = list(map(itemgetter(column), self._rows))
        if column == self._id_column and table.sheet.format == "csv" and "".join(cells).encode().isdigit():
            return list(cells)  # as most ids are: nothing in them is retyped or guarded
        retyped = {
            at: RetypedCell(str(cells[at]), kind) for at, kind in table.retyped(cells, self.first, column).items()
        }
        if self._source.is_by_program:
            damaged = {at: cell for at, cell in retyped.items() if not cell.text.startswith("=")}
            return [damaged.get(at, str(cell)) for at, cell in enumerate(cells)] if retyped else list(cells)
        spoilt = self._spoilt(cells, column) if column != self._id_column else []
        values: list[object] = list(self._source.guard.off(cells))
        for index, cell in retyped.items():
            values[index] = cell
        for index in spoilt:
            values[index] = REPORTED
        return values

    def _spoilt(self, cells: list[str], column: int) -> list[int]:
        """Report the cells that hold more or less than their text."""
        table, rows = self._source.table, self._rows
        id_pattern = "" if self._id_column is None else _pattern_of(rows[0][self._id_column])
        swallowed = table.sheet.swallowed(cells, column, len(table.header), self._id_column, id_pattern)
        self._report(swallowed, column, _SWALLOWED)
        table.whole = table.whole and not swallowed
        if table.names[column + 1 : column + 2] != [""] or table.sheet.format != "csv":
            return swallowed
        # Once a spreadsheet has opened "1,red, white", it saves the surplus cell under a nameless column.
        split = [index for index, row in enumerate(rows) if row[column + 1].strip()]
        self._report(split, column + 1, _SURPLUS)
        return swallowed + split

    def _report(self, indexes: list[int], column: int, message: str) -> None:
        def describe(index: int) -> tuple[str, Place]:
            return message, self._source.table.place(self.first + index, column)

        self._findings.add_each(INVALID_TABLE, indexes, describe)
