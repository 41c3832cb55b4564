"""From a command line to its exit code."""

import glob
import os
import sys
from contextlib import suppress
from itertools import pairwise

from benchlint import BenchlintError, InvalidRunError
from benchlint.core.errors import IncompleteCheckError
from benchlint_cli.terminal import ClosedPipeError, write_error, write_json, write_lines

HOOK_SWITCHES = {"--only-runs", "--fix"}
FILE_COMMANDS = ("check", "score", "compare", "table", "convert")
SHELL_EXPANDS_WILDCARDS = os.name != "nt"
# If a failure cannot be reported, the exit code must still tell of it.
WRITE_FAILURES = (OSError, ClosedPipeError)


def run(arguments: list[str]) -> int:
    """Run a command, and give its exit code."""
    try:
        _dispatch(_with_wildcards_expanded(arguments))
    except SystemExit as ending:
        code = int(ending.code or 0)
        reasons = ["the command line is not valid"]  # if the code is 2; typer has said why
    except InvalidRunError as error:
        from benchlint_cli.reports.findings import refusal_lines

        with suppress(*WRITE_FAILURES):
            write_lines(refusal_lines(error.reports), sys.stderr)
        return 1
    except (ClosedPipeError, BrokenPipeError):
        code, reasons = 2, ["a pipe was closed"]
    except Exception as error:
        code, reasons = 2, _reasons(error)
        with suppress(*WRITE_FAILURES):
            for reason in reasons:
                write_error(reason)
    else:
        return 0
    if code == 2 and _asks_for_sarif(arguments):
        from benchlint_cli.reports.machine import failed_sarif_report

        with suppress(*WRITE_FAILURES):
            write_json(failed_sarif_report(reasons))
    return code


def _with_wildcards_expanded(arguments: list[str]) -> list[str]:
    """Windows leaves * and ? to each program. Brackets are no wildcards there."""
    if SHELL_EXPANDS_WILDCARDS or not arguments or arguments[0] not in FILE_COMMANDS:
        return arguments
    expanded: list[str] = []
    for word in arguments:
        matches = []
        if "*" in word or "?" in word:
            matches = sorted(glob.glob(word.replace("[", "[[]"), recursive=True))
        expanded += matches or [word]
    return expanded


def _dispatch(arguments: list[str]) -> None:
    switches = {word for word in arguments if word.startswith("-")}
    paths = [word for word in arguments[1:] if word not in switches]
    try:
        # A hook's check leaves nothing to parse, and would spend half of its time on loading typer.
        if arguments[:1] == ["check"] and paths and switches <= HOOK_SWITCHES:
            from benchlint_cli.checking import check_paths

            only_runs = "--only-runs" in switches
            sys.exit(check_paths(paths, {}, "fix" if "--fix" in switches else "check", only_runs=only_runs))
        from benchlint_cli.parser import parse_and_run

        parse_and_run(arguments)
    finally:
        sys.stdout.flush()


def _reasons(error: Exception) -> list[str]:
    """Why the command could not do its job."""
    if isinstance(error, IncompleteCheckError):
        return list(error.args)
    if isinstance(error, BenchlintError):
        return [str(error)]
    if isinstance(error, OSError | MemoryError):
        return [str(error) or "out of memory"]
    if os.environ.get("BENCHLINT_DEBUG"):
        raise error
    return [f"internal fault ({error!r}); BENCHLINT_DEBUG=1 shows where"]


def _asks_for_sarif(arguments: list[str]) -> bool:
    """Read from the words themselves, as typer may have refused them."""
    output_format = None
    for previous, word in pairwise(arguments):
        if word == "--":
            break
        if previous == "--output-format" or word.startswith("--output-format="):
            output_format = word.removeprefix("--output-format=")
    return arguments[:1] == ["check"] and output_format == "sarif"
