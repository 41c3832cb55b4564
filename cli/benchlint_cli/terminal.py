"""Writing to the terminal or a pipe, so that text from files stays text."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from benchlint.containers.output import is_terminal
from benchlint.core import progress
from benchlint.core.wording import encodable, printable

if TYPE_CHECKING:
    from rich.progress import Progress

Line = Sequence[str | tuple[str, str]]
"""Pieces of text, each plain or with a rich style. None of it is ever read as markup."""

PROGRESS_DELAY = 0.5
PIPED_WIDTH = 80


class ClosedPipeError(Exception):
    """Not an OSError, which typer would turn into exit code 1, our code for findings."""


@contextmanager
def pipe_watched() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise ClosedPipeError from None


def visible(text: str) -> str:
    """With control, bidirectional and other unseen characters as escapes."""
    # GitHub's runner obeys this anywhere in a line of a log.
    return printable(text).replace("##[", "##\\x5b")


def width_of(text: str) -> int:
    """Terminal cells that the text takes once it is written."""
    encoding = sys.stdout.encoding or "utf-8"
    shown = visible(text).encode(encoding, "backslashreplace").decode(encoding)
    if shown.isascii():
        return len(shown)
    from rich.cells import cell_len

    return cell_len(shown)


def can_show(text: str) -> bool:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "replace").decode(encoding) == text


def wrapped(text: str, indent: str = "", style: str = "") -> list[Line]:
    """Prose, broken at spaces to fit the terminal. A command in backticks stays whole."""
    width = line_width()
    lines = [indent]
    for word in re.findall(r"(?:`[^`]*`|[^ ])+", text):
        if lines[-1] != indent and len(lines[-1]) + len(word) >= width:
            lines.append(indent)
        lines[-1] += word if lines[-1] == indent else f" {word}"
    return [[(line, style)] for line in lines]


def line_width() -> int:
    try:
        return os.get_terminal_size(1).columns or PIPED_WIDTH
    except OSError:  # a pipe, a file, or NUL on Windows
        return PIPED_WIDTH


def write_lines(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    pieces = (piece for line in lines for piece in (*map(_styled, line), ("\n", "")))
    if os.environ.get("NO_COLOR") or not (is_terminal(stream) or os.environ.get("FORCE_COLOR")):
        write_text("".join(text for text, _ in pieces), stream)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, force_terminal=True)
    with console.capture() as captured:
        console.print(Text.assemble(*pieces), end="", soft_wrap=True)
    write_text(captured.get(), stream)


def _styled(piece: str | tuple[str, str]) -> tuple[str, str]:
    return (visible(piece), "") if isinstance(piece, str) else (visible(piece[0]), piece[1])


def write_text(text: str, stream: TextIO | None = None) -> None:
    with pipe_watched():
        print(text, end="", file=stream or sys.stdout, flush=True)


def write_json(value: object) -> None:
    """In ASCII, which any locale and terminal can take."""
    text = json.dumps(value, indent=2)
    if "\\ud" in text:  # perhaps half a surrogate pair, from a file's name, which strict parsers refuse
        text = json.dumps(_with_encodable_strings(value), indent=2)
    write_text(text.replace("##[", "##\\u005b") + "\n")


def _with_encodable_strings(value: object) -> object:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, dict):
        return {_with_encodable_strings(key): _with_encodable_strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_encodable_strings(item) for item in value]
    return value


def write_notes(notes: Iterable[str]) -> None:
    write_lines(([("note: ", "cyan"), note] for note in notes), sys.stderr)


def write_error(message: str) -> None:
    write_lines([[("error: ", "bold red"), message]], sys.stderr)


@contextmanager
def progress_shown() -> Iterator[None]:
    """A bar on a terminal's stderr, once a job has lasted long enough to need one."""
    bar: Progress | None = None
    due = time.monotonic() + PROGRESS_DELAY

    def listen(task: str, done: int, total: int) -> None:
        nonlocal bar, due
        if (now := time.monotonic()) >= due:
            due, bar = now + 0.1, bar or _started_bar()
            bar.update(bar.task_ids[0], description=visible(task)[-40:], completed=done, total=total, refresh=True)

    token = progress.listener.set(listen if is_terminal(sys.stderr) else None)
    try:
        yield
    finally:
        progress.listener.reset(token)
        if bar:
            bar.stop()


def _started_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
