"""Writing a VQA run, one record a line."""

from collections.abc import Iterator
from json.encoder import encode_basestring_ascii

from benchlint.containers.table_writer import Tabulation
from benchlint.vqa.run import VqaRun

BLOCK_RECORDS = 2**12


def _blocks(run: VqaRun) -> Iterator[tuple[list[int], list[str]]]:
    for start in range(0, len(run), BLOCK_RECORDS):
        yield run.ids[start : start + BLOCK_RECORDS], run.answers[start : start + BLOCK_RECORDS]


def json_chunks(run: VqaRun, *, lines: bool) -> Iterator[bytes]:
    """Pure ASCII, because the organisers' loader opens the file in the locale's encoding."""
    separator = "\n" if lines else ",\n"
    for number, (ids, answers) in enumerate(_blocks(run)):
        values: list[object] = [None] * (2 * len(ids))
        values[::2], values[1::2] = ids, map(encode_basestring_ascii, answers)
        block = separator.join(['{"question_id": %d, "answer": %s}'] * len(ids)) % tuple(values)
        yield ((separator if number else "" if lines else "[\n") + block).encode()
    yield b"\n" if lines else b"\n]\n"


def tabulate(run: VqaRun) -> Tabulation:
    return Tabulation(["question_id", "answer"], len(run), _blocks(run))
