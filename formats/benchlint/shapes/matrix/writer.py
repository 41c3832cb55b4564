"""Writing an ImageCLEF run as lines or as a table."""

from collections.abc import Iterator, Sequence

import orjson

from benchlint.containers.writer import Column, Numbers, Tabulation
from benchlint.core import progress
from benchlint.core.runs import ImageClefRun
from benchlint.reading.matrix.table_columns import LONG_COLUMNS

BLOCK_PAIRS = 2**12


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


def line_chunks(run: ImageClefRun) -> Iterator[bytes]:
    """Scores take the fewest digits that read back as the same number."""
    done = 0
    for ids, rows in _blocks(run):
        numbers = (orjson.dumps(row)[1:-1].replace(b",", b" ") for row in rows)
        yield b"".join(b"%b %b\n" % (key.encode(), text) for key, text in zip(ids, numbers, strict=True))
        done += len(ids)
        progress.advance("writing", done, len(run))


def wide_table(run: ImageClefRun, id_key: str) -> Tabulation:
    header = [id_key, *(f"{name}_{kind}" for name in run.labels() for kind in ("score", "decision"))]
    return Tabulation(header, len(run), ([ids, Numbers(rows)] for ids, rows in _blocks(run)))


def long_table(run: ImageClefRun, id_key: str) -> Tabulation:
    labels = run.labels()

    def columns(ids: list[str], rows: list[list[float]]) -> Sequence[Column]:
        numbers = [number for row in rows for number in row]
        return [key for key in ids for _ in labels], labels * len(ids), numbers[::2], numbers[1::2]

    return Tabulation([id_key, *LONG_COLUMNS], len(run) * len(labels), (columns(*block) for block in _blocks(run)))
