"""Showing a diff: exact in a pipe, so that `patch` can apply it, and readable on a terminal."""

import sys
from collections.abc import Iterator

from benchlint_cli.terminal import Line, pipe_watched, write_lines

SHOWN_CHARACTERS, SHOWN_BEFORE_CHANGE = 240, 40
_STYLES = {"-": "red", "+": "green", "@": "cyan"}


def write_diff(diff: str) -> None:
    if sys.stdout.isatty():
        write_lines(_clipped(diff.split("\n")[:-1]))
        return
    with pipe_watched():
        sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def _clipped(lines: list[str]) -> Iterator[Line]:
    """A run is often one line of megabytes: show the part where its first change is."""
    start = 0
    for number, line in enumerate(lines):
        sign, text = line[:1], line[1:]
        if sign == "-":
            new = next((later[1:] for later in lines[number + 1 : number + 3] if later.startswith("+")), "")
            changes = (at for at, pair in enumerate(zip(text, new, strict=False)) if pair[0] != pair[1])
            start = max(0, next(changes, len(new)) - SHOWN_BEFORE_CHANGE)
        if len(text) > SHOWN_CHARACTERS:
            at = start if sign in "+-" and start < len(text) else 0
            before = "..." if at else ""
            after = "..." if at + SHOWN_CHARACTERS < len(text) else ""
            text = before + text[at : at + SHOWN_CHARACTERS] + after
        yield [(sign + text.replace("\t", " "), _STYLES.get(sign, ""))]
