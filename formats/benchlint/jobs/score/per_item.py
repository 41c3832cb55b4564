"""Writing the result for each question or image."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchlint.containers.output import Target, write_bytes
from benchlint.containers.source import content_suffix
from benchlint.containers.table.guard import Guard
from benchlint.containers.writer import Column, Tabulation, table_chunks
from benchlint.core.options import as_path
from benchlint.core.wording import encodable
from benchlint.jobs.score.result import Score
from benchlint.reading.opening import SUFFIXES


def write_per_item(scores: Sequence[Score], target: Target, guard: Guard) -> None:
    """In the container that the name gives, and otherwise as CSV. With several runs, a first column names the run."""
    suffix = content_suffix(as_path(target) or "")
    context = list(dict.fromkeys(name for score in scores for name in score.item_context))
    first = _table(scores[0], context, is_named=len(scores) > 1)

    def blocks() -> Iterator[Sequence[Column]]:
        yield from first.blocks
        for score in scores[1:]:
            yield from _table(score, context, is_named=True).blocks

    table = Tabulation(first.header, sum(score.items for score in scores), blocks())
    write_bytes(target, table_chunks(table, "tsv" if suffix == ".tsv" else SUFFIXES.get(suffix, "csv"), guard))


def _table(score: Score, context: list[str], *, is_named: bool) -> Tabulation:
    """Every run has the same columns, though only some may have logged a score."""
    filled = {name: score.item_context.get(name, [None] * score.items) for name in context}
    columns = replace(score, item_context=filled).item_columns()
    return Tabulation.of({"run": [encodable(score.path)] * score.items, **columns} if is_named else columns)
