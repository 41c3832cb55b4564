"""Applying edits to a document, and showing their effect as a unified diff."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import accumulate, groupby

from benchlint.core.findings import Edit

CONTEXT_LINES = 3


def apply_edits(data: bytes, edits: Sequence[Edit]) -> bytes:
    """Apply edits that are in order and do not overlap."""
    result, view, position = BytesIO(), memoryview(data), 0
    for start, end, replacement in edits:
        result.write(view[position:start])
        result.write(replacement)
        position = end
    result.write(view[position:])
    return result.getvalue()


class Diff:
    """Follows each line through the edits. Unlike difflib, this takes linear time on any file."""

    def __init__(self, original: bytes) -> None:
        self._lines = BytesIO(original).readlines()
        self._starts = list(accumulate(map(len, self._lines[:-1]), initial=0))

    def follow(self, edits: Sequence[Edit]) -> None:
        ends = [end for _, end, _ in edits]
        shifts = list(accumulate((len(new) - (end - start) for start, end, new in edits), initial=0))
        for number, offset in enumerate(self._starts[1:], 1):
            passed = bisect_right(ends, offset)
            inside = edits[passed][0] if passed < len(edits) else offset
            self._starts[number] = min(offset, inside) + shifts[passed]

    def unified(self, path: str, result: bytes) -> str:
        blocks = list(self._blocks(result))
        name = _header_name(path)
        lines = [f"--- {name}\n+++ {name}\n".encode()]
        near_change = {
            index + step
            for index, (old, new) in enumerate(blocks)
            if old != new
            for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)
        }
        old_line = new_line = 1
        for shown, indexes in groupby(range(len(blocks)), near_change.__contains__):
            hunk = [blocks[index] for index in indexes]
            old_size, new_size = (sum(len(block[side]) for block in hunk) for side in (0, 1))
            if shown:
                lines.append(b"@@ -%d,%d +%d,%d @@\n" % (old_line, old_size, new_line, new_size))
                lines += (line for old, new in hunk for line in _block_lines(old, new))
            old_line, new_line = old_line + old_size, new_line + new_size
        return b"".join(lines).decode(errors="surrogateescape") if near_change else ""

    def _blocks(self, result: bytes) -> Iterator[tuple[list[bytes], list[bytes]]]:
        """Each old line, with the new lines that begin in what became of it."""
        stream = BytesIO(result)
        for line, end in zip(self._lines, [*self._starts[1:], len(result)], strict=True):
            new = []
            while stream.tell() < end:
                new.append(stream.readline())
            yield [line], new


def _header_name(path: str) -> str:
    """Spelt as git does, so that `patch` and `git apply` can tell where the name ends."""
    path = path.replace(os.sep, "/")
    if all(map(_is_plain, path)) and path == path.strip():
        return f"{path}\t" if " " in path else path
    return '"' + "".join(map(_in_quotes, path)) + '"'


def _is_plain(character: str) -> bool:
    return character.isprintable() and character not in '"\\'


def _in_quotes(character: str) -> str:
    if _is_plain(character):
        return character
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character))


def _block_lines(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    for sign, lines in [(b" ", old)] if old == new else [(b"-", old), (b"+", new)]:
        for line in lines:
            yield sign + (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
