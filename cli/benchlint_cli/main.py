"""The entry point: start-up, and the exit code for each way to end."""

import gc
import os
import signal
import sys
from contextlib import suppress
from io import TextIOWrapper


def main() -> None:
    gc.disable()
    # Starting numpy's threads takes longer than any sum that they could speed up here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # As an exception, so that a write in progress removes its draft.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        from benchlint_cli.app import run

        gc.freeze()
        gc.enable()
        code = run(_with_plain_file_names(sys.argv[1:]))
    except KeyboardInterrupt:
        code = 130
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # output that could not be written is not tried again
    gc.freeze()  # spares a last scan of everything that was read
    sys.exit(code)


def _with_plain_file_names(arguments: list[str]) -> list[str]:
    """pre-commit appends file names without `--`, and one that begins with a dash is no option."""
    if "--only-runs" not in arguments:
        return arguments
    return [f"./{word}" if word.startswith("-") and os.path.isfile(word) else word for word in arguments]
