"""Writing the result for each question or image, as CSV or JSON."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import orjson

from benchlint.containers.output import Target, write_bytes
from benchlint.containers.source import content_suffix
from benchlint.containers.table_writer import Tabulation, table_chunks
from benchlint.core.options import Job, as_path
from benchlint.core.wording import encodable
from benchlint.scoring import Score

BLOCK_ROWS = 2**11


def write_per_item(scores: Sequence[Score], target: Target, job: Job) -> None:
    """JSON if the name says so, and otherwise a table. With several runs, a first column names the run."""
    header = ["run"] * (len(scores) > 1) + list(scores[0].evaluation.per_item()[0])
    blocks = (block for score in scores for block in _blocks(score, named=len(scores) > 1))
    suffix = content_suffix(as_path(target) or "")
    if suffix in (".json", ".jsonl"):
        write_bytes(target, _json_chunks(header, blocks, lines=suffix == ".jsonl"))
    else:
        table = Tabulation(header, sum(score.items for score in scores), map(_columns, blocks))
        write_bytes(target, table_chunks(table, suffix, job))


def _blocks(score: Score, *, named: bool) -> Iterator[list[Sequence[Any]]]:
    name = encodable(score.path)
    rows = iter(score.evaluation.per_item()[1])
    while block := list(islice(rows, BLOCK_ROWS)):
        yield [(name, *row) for row in block] if named else block


def _columns(rows: list[Sequence[Any]]) -> list[list[Any]]:
    """A list, such as a question's references, becomes one cell of JSON."""
    return [
        [orjson.dumps(cell).decode() for cell in column] if isinstance(column[0], list) else list(column)
        for column in zip(*rows, strict=True)
    ]


def _json_chunks(header: list[str], blocks: Iterator[list[Sequence[Any]]], *, lines: bool) -> Iterator[bytes]:
    lead, separator, end = (b"", b"\n", b"\n") if lines else (b"[\n", b",\n", b"\n]\n")
    for block in blocks:
        yield lead + separator.join(orjson.dumps(dict(zip(header, row, strict=True))) for row in block)
        lead = separator
    yield end
