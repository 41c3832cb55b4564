"""Writing a run in any container: as records, as ImageCLEF's lines, or as a wide or a long table."""

from collections.abc import Iterator, Sequence

import orjson

from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.table.sheet import Guard
from benchlint.containers.writer import Column, Numbers, Tabulation, table_chunks
from benchlint.core import progress
from benchlint.core.runs import ImageClefRun
from benchlint.reading.matrix.fields import LONG_COLUMNS
from benchlint.schema.items import Items, as_matrix

BLOCK_PAIRS = 2**12


def run_chunks(run: Items, benchmark: Benchmark, container: str, guard: Guard, *, is_long: bool) -> Iterator[bytes]:
    schema = benchmark.schema
    if benchmark.is_matrix:
        if container == "lines":
            return _line_chunks(as_matrix(run))
        return table_chunks((_long_table if is_long else _wide_table)(as_matrix(run), schema.id.name), container, guard)
    if container == "csv" == benchmark.upload.container:
        container = "bare-csv"
    values = {schema.id.name: run.ids, schema.prediction.name: run.predictions, **run.further}
    if container == "parquet" and len(set(map(type, run.ids))) > 1:  # a column has one type
        values[schema.id.name] = list(map(str, run.ids))
    columns = {column.name: values[column.name] for column in schema.columns if column.name in values}
    if container in ("csv", "bare-csv", "tsv", "xlsx"):
        for column in (it for it in schema.columns if it.name in columns and it.base not in (str, int)):
            columns[column.name] = list(map(column.type.to_cell, columns[column.name]))
    optional = [column.name for column in schema.columns if column.name in columns and not column.is_required]
    return table_chunks(Tabulation.of(columns, optional), container, guard)


def _blocks(run: ImageClefRun) -> Iterator[tuple[list[str], list[list[float]]]]:
    """Ids, with each one's scores and decisions in turn."""
    step = 1 + BLOCK_PAIRS // run.concept_count
    for start in range(0, len(run), step):
        rows = []
        for index in range(start, min(start + step, len(run))):
            row = [0.0] * (2 * run.concept_count)
            row[::2], row[1::2] = run.unpacked(index)
            rows.append(row)
        yield run.ids[start : start + step], rows


def _line_chunks(run: ImageClefRun) -> Iterator[bytes]:
    """Scores take the fewest digits that read back as the same number."""
    done = 0
    for ids, rows in _blocks(run):
        numbers = (orjson.dumps(row)[1:-1].replace(b",", b" ") for row in rows)
        yield b"".join(b"%b %b\n" % (key.encode(), text) for key, text in zip(ids, numbers, strict=True))
        done += len(ids)
        progress.advance("writing", done, len(run))


def _wide_table(run: ImageClefRun, id_key: str) -> Tabulation:
    header = [id_key, *(f"{name}_{kind}" for name in run.labels() for kind in ("score", "decision"))]
    return Tabulation(header, len(run), ([ids, Numbers(rows)] for ids, rows in _blocks(run)))


def _long_table(run: ImageClefRun, id_key: str) -> Tabulation:
    labels = run.labels()

    def columns(ids: list[str], rows: list[list[float]]) -> Sequence[Column]:
        numbers = [number for row in rows for number in row]
        return [key for key in ids for _ in labels], labels * len(ids), numbers[::2], numbers[1::2]

    return Tabulation([id_key, *LONG_COLUMNS], len(run) * len(labels), (columns(*block) for block in _blocks(run)))
