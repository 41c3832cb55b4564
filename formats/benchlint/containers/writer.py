"""Writing columns in any container."""

import csv
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from io import StringIO
from itertools import chain, pairwise
from json.encoder import encode_basestring_ascii
from typing import NamedTuple, cast

import orjson

from benchlint.containers.table.sheet import Guard
from benchlint.core import progress

BLOCK_ROWS = 2**12


class Numbers(NamedTuple):
    """Several adjacent columns of numbers, row by row."""

    rows: Sequence[Sequence[float]]


Column = Sequence[object] | Numbers


class Tabulation(NamedTuple):
    header: Sequence[str]
    height: int
    blocks: Iterable[Sequence[Column]]
    """Some rows at a time, as columns."""
    optional: Collection[str] = ()
    """Keys that JSON leaves out where they have no value."""

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[object]], optional: Collection[str] = ()) -> "Tabulation":
        height = max(map(len, columns.values()))
        starts = range(0, height, BLOCK_ROWS)
        blocks = ([values[start : start + BLOCK_ROWS] for values in columns.values()] for start in starts)
        return cls(list(columns), height, blocks, optional)


def table_chunks(table: Tabulation, container: str, guard: Guard) -> Iterator[bytes]:
    if container in ("json", "jsonl"):
        return _json_chunks(table, lines=container == "jsonl")
    if container == "mapping":
        return _mapping_chunks(table)
    if container == "xlsx":
        return _workbook_chunks(table)
    if container == "parquet":
        return _parquet_chunks(table)
    if container == "bare-csv":
        return _bare_csv_chunks(table, guard)
    return _csv_chunks(table, guard, "\t" if container == "tsv" else ",")


def _json_chunks(table: Tabulation, *, lines: bool) -> Iterator[bytes]:
    """One record a line, in pure ASCII, because organisers' loaders open the file in the locale's encoding."""
    lead, separator, end = ("", "\n", "\n") if lines else ("[\n", ",\n", "\n]\n")
    for block in table.blocks:
        if table.optional:
            text = separator.join(_sparse_record(table, row) for row in zip(*block, strict=True))
        else:
            text = _full_records(table.header, block, separator)
        yield (lead + text).encode()
        lead = separator
    yield end.encode()


def _mapping_chunks(table: Tabulation) -> Iterator[bytes]:
    lead = "{\n"
    for block in table.blocks:
        yield (lead + _rows_as_text(["", ": "], list(map(_json_values, block)), ",\n").removesuffix(",\n")).encode()
        lead = ",\n"
    yield b"\n}\n"


def _full_records(keys: Sequence[str], block: Sequence[Column], separator: str) -> str:
    leads = [f"{', ' if position else '{'}{json.dumps(key)}: " for position, key in enumerate(keys)]
    return _rows_as_text(leads, list(map(_json_values, block)), "}" + separator).removesuffix(separator)


def _rows_as_text(leads: Sequence[str], columns: Sequence[list[str]], row_end: str) -> str:
    """Each cell after its column's lead. Filling in a column at a time is twice as quick as joining each row."""
    row = [piece for lead in leads for piece in (lead, "")] + [row_end]
    pieces = row * len(columns[0])
    for position, cells in enumerate(columns):
        pieces[2 * position + 1 :: len(row)] = cells
    return "".join(pieces)


def _json_values(column: Sequence[object]) -> list[str]:
    with suppress(TypeError):
        return list(map(encode_basestring_ascii, cast(Sequence[str], column)))
    if type(column[0]) is int:
        integers = orjson.dumps(column)[1:-1]
        if not integers.translate(None, b"0123456789,-"):
            return integers.decode().split(",")
    return list(map(json.dumps, column))


def _sparse_record(table: Tabulation, row: Sequence[object]) -> str:
    members = zip(table.header, row, strict=True)
    return json.dumps({key: value for key, value in members if value is not None or key not in table.optional})


def _csv_chunks(table: Tabulation, guard: Guard, delimiter: str) -> Iterator[bytes]:
    """Every text cell is quoted and guarded."""
    written = -1
    for block in chain([[[name] for name in table.header]], table.blocks):
        quotes, cells = zip(*(_spelt(column, guard, delimiter) for column in block), strict=True)
        leads = [quotes[0], *(closing + delimiter + opening for closing, opening in pairwise(quotes))]
        yield _rows_as_text(leads, cells, quotes[-1] + "\n").encode()
        written += len(cells[0])
        progress.advance("writing", written, table.height)


def _bare_csv_chunks(table: Tabulation, guard: Guard) -> Iterator[bytes]:
    """An upload: with quotes only where they are needed, and exact, so that it cannot be guarded."""
    for block in chain([[[name] for name in table.header]], table.blocks):
        for column in block:
            guard.refuse_risky(list(map(str, column)))
        text = StringIO()
        csv.writer(text, lineterminator="\n").writerows(zip(*block, strict=True))
        yield text.getvalue().encode()


def _spelt(column: Column, guard: Guard, delimiter: str) -> tuple[str, list[str]]:
    """The quote to put around each cell, and the cells."""
    if isinstance(column, Numbers):
        return "", orjson.dumps(column.rows).decode()[2:-2].replace(",", delimiter).split(f"]{delimiter}[")
    types = set(map(type, column))
    if types <= {int, float, type(None)}:
        return "", orjson.dumps(column).decode()[1:-1].replace("null", "").split(",")
    texts = guard.on(cast(list[str], list(column)) if types == {str} else list(map(_as_text, column)))
    if '"' in "".join(texts):
        texts = [text.replace('"', '""') for text in texts]
    return '"', texts


def _as_text(value: object) -> str:
    """A list, such as a question's references, becomes one cell of JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _parquet_chunks(table: Tabulation) -> Iterator[bytes]:
    from benchlint.containers.parquet import parquet_bytes

    columns: list[list[object]] = [[] for _ in table.header]
    for block in table.blocks:
        parts = (zip(*column.rows, strict=True) if isinstance(column, Numbers) else [column] for column in block)
        for column, values in zip(columns, (values for part in parts for values in part), strict=True):
            column += values
    yield parquet_bytes(table.header, columns)


def _workbook_chunks(table: Tabulation) -> Iterator[bytes]:
    from benchlint.containers.table.workbook_writer import workbook_bytes

    yield workbook_bytes(chain([table.header], _rows(table)), table.height + 1)


def _rows(table: Tabulation) -> Iterator[list[object]]:
    for block in table.blocks:
        parts = (column.rows if isinstance(column, Numbers) else zip(column) for column in block)
        for row in zip(*parts, strict=True):
            yield [_as_text(cell) if isinstance(cell, list) else cell for cell in chain(*row)]
