"""What the wide and the long table share."""

import re
from collections.abc import Sequence

from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.guard import Guard
from benchlint.containers.table.sheet import Table, column_name
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place
from benchlint.core.wording import quoted
from benchlint.reading.matrix.fields import LONG_COLUMNS
from benchlint.reading.matrix.numbers import Notation
from benchlint.reading.options import Settings
from benchlint.rules.lines import NOT_ASCII
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import Role
from benchlint.schema.items import Locator

WIDE_COLUMN = re.compile(r"(.*?)[_ -](score|decision)\s*", re.IGNORECASE | re.DOTALL)


class TableLocator(Locator):
    """`rows` gives the row that stands for each record, where there are several."""

    def __init__(self, table: Table, id_column: int, score_column: int, rows: Sequence[int] | None = None) -> None:
        super().__init__(table.sheet.name)
        self._table = table
        self._columns: dict[Role, int] = {"id": id_column, "prediction": score_column}
        self._rows = rows

    def place(self, index: int, role: Role | None = None) -> Place:
        return self._table.place(index if self._rows is None else self._rows[index], self._columns[role or "id"])


def id_column_name(schema: Schema, settings: Settings) -> str:
    return column_name(settings.id_key or schema.id.name)


def find_column(table: Table, name: str) -> int:
    if table.names.count(name) != 1:
        fault = "two columns" if name in table.names else "no column"
        is_id = name not in table.names and name not in LONG_COLUMNS
        advice = "; give the id column that name, or pass --id-key" if is_id else ""
        raise UnreadableError(INVALID_TABLE, f"the table has {fault} {quoted(name)}{advice}", table.header_place())
    return table.names.index(name)


def other_columns(table: Table, used: Sequence[int]) -> list[str]:
    taken = set(used)
    return [table.header[column] for column, name in enumerate(table.names) if name and column not in taken]


class IdCells:
    """Reads the id column of a table."""

    def __init__(self, table: Table, position: int, column: Column, guard: Guard, findings: Findings) -> None:
        self._table = table
        self._position = position
        self._column = column
        self._guard = guard
        self._findings = findings

    def read(self, cells: list[str], first: int) -> list[str | None]:
        """None for those that are unreadable."""
        retyped = self._table.retyped(cells, first, self._position)
        faults = {index: f"a spreadsheet has turned the id into {kind}" for index, kind in retyped.items()}
        if "#NAME?" in cells and self._table.sheet.format == "csv":  # a workbook tells errors from text
            faults |= {at: "a spreadsheet ran the id as a formula" for at, cell in enumerate(cells) if cell == "#NAME?"}
        ids = self._guard.off(list(map(str.strip, cells)))
        distinct: list[object] = list(set(ids))
        invalid = {distinct[index] for index in self._column.refused(distinct)}
        refused = [index for index, key in enumerate(ids) if key in invalid and index not in faults] if invalid else []
        faults |= {index: f"the id must {self._column.demand(ids[index])}" for index in refused if ids[index].isascii()}

        def describe(index: int) -> tuple[str, Place]:
            message = f"{faults.get(index, 'the id is not ASCII')}: {quoted(cells[index])}"
            return message, self._table.place(first + index, self._position)

        remedy = "Restore the id, and keep it typed as text."
        self._findings.add_each(INVALID_TABLE, sorted(faults), describe, remedy=remedy)
        self._findings.add_each(NOT_ASCII, [index for index in refused if index not in faults], describe)
        unreadable = {*faults, *refused}
        return [None if index in unreadable else key for index, key in enumerate(ids)] if unreadable else list(ids)


def notation_of(table: Table) -> Notation:
    text = table.sheet.text_with_decimal_commas
    return Notation() if text is None else Notation.of(text, allows_commas=True)
