"""The entry point: start-up, and the exit code for each way to end."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from io import BufferedIOBase, TextIOWrapper
from typing import BinaryIO, cast

# What terminals and batch schedulers end a job with. No system has them all.
ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGXCPU", "SIGBREAK")


class _ClosedStdout(BufferedIOBase):
    """Fails only a command that has something to print."""

    def writable(self) -> bool:
        return True

    def write(self, content: object) -> int:
        if content == b"":
            return 0
        raise OSError("cannot write to stdout: it is closed")


class _Ending:
    code: int | None = None

    def skip_teardown(self) -> None:
        """Python would free every object one by one, which is a twentieth of a small job."""
        if self.code is not None:
            os._exit(self.code)


def main() -> None:
    gc.disable()  # for good: imports and reading make many objects and no garbage, and `check` clears up by itself
    # Starting numpy's threads takes longer than any sum that they could speed up here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    ending = _Ending()
    atexit.register(ending.skip_teardown)  # first, so that it runs after the exit handlers of all libraries
    _stand_in_for_closed_streams()
    _choose_encodings()
    _exit_on_signals()
    try:
        from benchlint_cli.app import run

        ending.code = run(_with_plain_file_names(sys.argv[1:]))
    except KeyboardInterrupt:
        ending.code = 130
    with suppress(OSError):  # output that could not be written is not tried again
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
    sys.exit(ending.code)


def _stand_in_for_closed_streams() -> None:
    """Python has None for a closed stream, and the next file to be opened would get its descriptor."""
    # Each open takes the lowest free descriptor. The first two face the wrong way, so that using them fails.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), closefd=False)
    if sys.stdout is None:
        os.open(os.devnull, os.O_RDONLY)
        sys.stdout = TextIOWrapper(cast(BinaryIO, _ClosedStdout()), "utf-8", write_through=True)
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", closefd=False)


def _choose_encodings() -> None:
    """A pipe or a file gets the same bytes on every system, not those of a code page."""
    chosen = os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, TextIOWrapper):
            continue
        if not stream.isatty():
            stream.reconfigure(encoding=chosen or "utf-8", newline="\n")
        stream.reconfigure(errors="backslashreplace")


def _exit_on_signals() -> None:
    """As an exception, so that a write in progress removes its draft."""
    exiting = False

    def leave(number: int, _frame: object) -> None:
        nonlocal exiting
        if not exiting:  # a hangup often comes twice, and the second must not cut the cleaning short
            exiting = True
            sys.exit(128 + number)

    for name in ENDING_SIGNALS:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # what nohup ignores stays ignored
            signal.signal(number, leave)


def _with_plain_file_names(arguments: list[str]) -> list[str]:
    """pre-commit appends file names without `--`, and one that begins with a dash is no option."""
    if "--only-runs" not in arguments:
        return arguments
    return [f"./{word}" if word.startswith("-") and os.path.isfile(word) else word for word in arguments]
