"""Reading a run from a table: what the wide and the long one share, and the wide one, with a row for each image."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter

from benchlint.containers.base import ABSENT, Container, Numeral
from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.records import TableRecords
from benchlint.containers.table.sheet import Guard, Row, Sheet, Table, column_name
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place
from benchlint.core.wording import quoted
from benchlint.reading.matrix.concepts import concept_demand, concept_order
from benchlint.reading.matrix.fields import LONG_COLUMNS
from benchlint.reading.matrix.rows import Cells, Notation, RowReader
from benchlint.reading.shelf import References
from benchlint.rules.lines import NOT_ASCII
from benchlint.schema.fields import Role
from benchlint.schema.items import Items, Locator

_wide_column = re.compile(r"(.*?)[_ -](score|decision)\s*", re.IGNORECASE | re.DOTALL).fullmatch


class _ColumnSheet(Sheet):
    """Typed columns as rows of text."""

    def __init__(self, container: Container) -> None:
        self.name, self.format = container.name, container.format
        self._container = container
        self.header = list(container.first_record)

    def rows(self) -> Iterator[Row]:
        yield self.header
        for batch in self._container.batches(tuple(self.header), Findings(self.name)):
            yield from map(list, zip(*(map(_text, batch.column(key)) for key in self.header), strict=True))

    def take_header(self, number: int, row: Row) -> Row:
        return row

    def place(self, row: int, column: int) -> Place:
        return Place(self.name, max(1, row), column + 1)

    def retyped(self, cells: list[str], rows: Sequence[int], column: int) -> dict[int, str]:
        return {}


def _text(value: object) -> str:
    """Python spells a float so that it reads back to the last bit."""
    if value is None or value is ABSENT or isinstance(value, bytes):
        return ""
    return value.spelling if isinstance(value, Numeral) else str(int(value) if isinstance(value, bool) else value)


class TableLocator(Locator):
    """`rows` gives the row that stands for each record, where there are several."""

    def __init__(self, table: Table, id_column: int, score_column: int, rows: Sequence[int] | None = None) -> None:
        super().__init__(table.sheet.name)
        self._table = table
        self._columns: dict[Role, int] = {"id": id_column, "prediction": score_column}
        self._rows = rows

    def place(self, index: int, role: Role | None = None) -> Place:
        return self._table.place(index if self._rows is None else self._rows[index], self._columns[role or "id"])


class TableReader:
    """Finds columns by name, and reads that of the ids."""

    def __init__(self, container: Container, references: References, findings: Findings) -> None:
        if isinstance(container, TableRecords):
            self._table, self._guard = container.table, container.guard
        else:
            sheet = _ColumnSheet(container)
            self._table, self._guard = Table(sheet, sheet.header, []), Guard(enabled=False)
        self._schema, self._settings, self._findings = references.benchmark.schema, references.settings, findings
        self._demand = concept_demand(references)
        self._id_column = self._find(column_name(self._settings.id_key or self._schema.id.name))
        text = self._table.sheet.text_with_decimal_commas
        self._notation = Notation() if text is None else Notation.of(text, allows_commas=True)

    def _find(self, name: str) -> int:
        table = self._table
        if table.names.count(name) != 1:
            fault = "two columns" if name in table.names else "no column"
            is_id = name not in table.names and name not in LONG_COLUMNS
            advice = "; give the id column that name, or pass --id-key" if is_id else ""
            raise UnreadableError(INVALID_TABLE, f"the table has {fault} {quoted(name)}{advice}", table.header_place())
        return table.names.index(name)

    def _use(self, columns: Sequence[int], score_column: int) -> None:
        """These and the id's; any others are left out."""
        table, used = self._table, {self._id_column, *columns}
        table.refuse_records_above(score_column)
        self._findings.left_out += [table.header[at] for at, name in enumerate(table.names) if name and at not in used]

    def _ids(self, cells: list[str], first: int) -> list[str | None]:
        """None for those that are unreadable."""
        retyped = self._table.retyped(cells, first, self._id_column)
        faults = {index: f"a spreadsheet has turned the id into {kind}" for index, kind in retyped.items()}
        if "#NAME?" in cells and self._table.sheet.format == "csv":  # a workbook tells errors from text
            faults |= {at: "a spreadsheet ran the id as a formula" for at, cell in enumerate(cells) if cell == "#NAME?"}
        ids = self._guard.off(list(map(str.strip, cells)))
        distinct: list[object] = list(set(ids))
        invalid = {distinct[index] for index in self._schema.id.refused(distinct)}
        refused = [index for index, key in enumerate(ids) if key in invalid and index not in faults] if invalid else []
        faults |= {at: f"the id must {self._schema.id.demand(ids[at])}" for at in refused if ids[at].isascii()}

        def describe(index: int) -> tuple[str, Place]:
            message = f"{faults.get(index, 'the id is not ASCII')}: {quoted(cells[index])}"
            return message, self._table.place(first + index, self._id_column)

        remedy = "Restore the id, and keep it typed as text."
        self._findings.add_each(INVALID_TABLE, sorted(faults), describe, remedy=remedy)
        self._findings.add_each(NOT_ASCII, [index for index in refused if index not in faults], describe)
        unreadable = {*faults, *refused}
        return [None if index in unreadable else key for index, key in enumerate(ids)] if unreadable else list(ids)


class WideReader(TableReader):
    def read(self) -> Items:
        table, found = self._table, self._concept_columns()
        order, names = concept_order(list(found), self._demand, table.header_place())
        self._labels = list(map(list(found).__getitem__, order))
        self._columns = [found[label][kind] for label in self._labels for kind in ("score", "decision")]
        self._use(self._columns, self._columns[0])
        reader = RowReader(self._schema, len(order), self._notation, self._findings)
        ids, predictions = self._plain_rows(reader) or self._any_rows(reader)
        self._guard.note_removed(table.sheet.name, self._findings)
        columns, format_name = {self._schema.prediction: predictions}, table.sheet.format
        locator = TableLocator(table, self._id_column, self._columns[0])
        return Items(ids, columns, locator, format_name, whole=table.whole, concept_count=len(order), concepts=names)

    def _plain_rows(self, reader: RowReader) -> tuple[list[str | None], list[object]] | None:
        """If every row is faultless and in order. Not splitting rows into cells halves the time."""
        if [self._id_column, *self._columns] != list(range(len(self._table.header))):
            return None
        cells, predictions = [], list[object]()
        for parts in self._table.sheet.lines_after(self._table.header_row):
            if parts is None or (row := reader.from_text(parts[1])) is None:
                return None
            cells.append(parts[0])
            predictions.append(row)
        return (self._ids(cells, 0), predictions) if cells else None

    def _any_rows(self, reader: RowReader) -> tuple[list[str | None], list[object]]:
        ids, predictions, pick = list[str | None](), list[object](), itemgetter(*self._columns)
        for first, rows in self._table.blocks(self._id_column, self._findings):
            ids += self._ids([row[self._id_column] for row in rows], first)
            for index, row in enumerate(rows, first):
                predictions.append(None if ids[index] is None else self._packed(reader, list(pick(row)), index))
        return ids, predictions

    def _packed(self, reader: RowReader, texts: list[str], index: int) -> bytes | None:
        numbers = "\0".join(texts)
        is_plain = not any(map(numbers.__contains__, self._notation.doubtful_marks))
        if is_plain and (row := reader.from_text(numbers.replace(",", ".").replace("\0", ","))):
            return row

        def label(concept: int) -> str:
            return quoted(self._labels[concept])

        def place(offset: int, concept: int) -> Place:
            return self._table.place(index, self._columns[2 * concept + offset])

        return reader.from_cells(*(Cells(texts[offset::2], label, partial(place, offset)) for offset in (0, 1)))

    def _concept_columns(self) -> dict[str, dict[str, int]]:
        """For each concept that the header names, the columns of its score and its decision."""
        table = self._table
        found: dict[str, dict[str, int]] = {}
        for column, cell in enumerate(self._guard.off(table.header.copy())):
            match = _wide_column(cell)
            if match and found.setdefault(match[1], {}).setdefault(match[2].lower(), column) != column:
                message = f"two columns are named {quoted(cell)}"
                raise UnreadableError(INVALID_TABLE, message, table.header_place(column))
        for name, kinds in found.items():
            if len(kinds) == 1:
                missing = f"{name}_decision" if "score" in kinds else f"{name}_score"
                place = table.header_place(*kinds.values())
                raise UnreadableError(INVALID_TABLE, f"the table has no column {quoted(missing)}", place)
        if not found:
            message = "the table has no columns NAME_score and NAME_decision, nor concept, score and decision"
            raise UnreadableError(INVALID_TABLE, message, table.header_place())
        return found
