"""Writing tables as CSV or as a workbook."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import orjson

from benchlint.containers.guard import Guard
from benchlint.core import progress
from benchlint.core.options import Job
from benchlint.core.wording import counted


class Numbers(NamedTuple):
    """Several adjacent columns of numbers, row by row."""

    rows: Sequence[Sequence[float]]


Column = list[str] | list[int] | list[float] | Numbers


class Tabulation(NamedTuple):
    header: Sequence[str]
    height: int
    blocks: Iterable[Sequence[Column]]
    """Some rows at a time, as columns."""


def table_chunks(table: Tabulation, suffix: str, job: Job) -> Iterator[bytes]:
    return _workbook_chunks(table) if suffix == ".xlsx" else _csv_chunks(table, job, "\t" if suffix == ".tsv" else ",")


def _csv_chunks(table: Tabulation, job: Job, delimiter: str) -> Iterator[bytes]:
    """Every text cell is quoted, and guarded unless the options say otherwise."""
    guard = Guard(job.options.get("guard", True))
    written = -1
    for block in chain([[[name] for name in table.header]], table.blocks):
        cells = [_spelt(column, guard, delimiter) for column in block]
        yield ("\n".join(map(delimiter.join, zip(*cells, strict=True))) + "\n").encode()
        written += len(cells[0])
        progress.advance("writing", written, table.height)
    if guard.count:
        cells_guarded = counted(guard.count, "cell")
        job.note(f"put ' before {cells_guarded} that a spreadsheet would run as a formula (--no-guard does not)")


def _spelt(column: Column, guard: Guard, delimiter: str) -> list[str]:
    if isinstance(column, Numbers):
        return orjson.dumps(column.rows).decode()[2:-2].replace(",", delimiter).split(f"]{delimiter}[")
    if not isinstance(column[0], str):
        return orjson.dumps(column).decode()[1:-1].replace("null", "").split(",")
    texts = guard.on(list(column))
    if '"' in "".join(texts):
        texts = [text.replace('"', '""') for text in texts]
    return [f'"{text}"' for text in texts]


def _workbook_chunks(table: Tabulation) -> Iterator[bytes]:
    from benchlint.containers.workbook.writer import workbook_bytes

    yield workbook_bytes(chain([table.header], _rows(table)), table.height + 1)


def _rows(table: Tabulation) -> Iterator[list[Any]]:
    for block in table.blocks:
        parts = (column.rows if isinstance(column, Numbers) else zip(column) for column in block)
        yield from (list(chain(*row)) for row in zip(*parts, strict=True))
