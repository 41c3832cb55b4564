"""Typed columns as a sheet of text, for readers that work row by row."""

from collections.abc import Iterator, Sequence

from benchlint.containers.base import ABSENT, Container, Numeral
from benchlint.containers.table.sheet import Row, Sheet, Table
from benchlint.core.findings import Findings, Place


class ColumnSheet(Sheet):
    def __init__(self, container: Container) -> None:
        self.name, self.format = container.name, container.format
        self._container = container
        self._header = list(container.first_record)

    def table(self) -> Table:
        return Table(self, self._header, [])

    def rows(self) -> Iterator[Row]:
        yield self._header
        for batch in self._container.batches(tuple(self._header), Findings(self.name)):
            yield from map(list, zip(*(map(_text, batch.column(key)) for key in self._header), strict=True))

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
