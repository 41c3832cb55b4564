"""The typer application."""

import glob
import os
import sys
from contextlib import suppress
from itertools import pairwise
from typing import Annotated

import typer

from benchlint import BenchlintError, InvalidRunError, __version__
from benchlint_cli.commands import check, convert, describe, score
from benchlint_cli.reports import machine
from benchlint_cli.reports.findings import refusal_lines
from benchlint_cli.terminal import ClosedPipeError, write_error, write_json, write_lines, write_text

COMMANDS = (
    check.check,
    score.score,
    score.compare,
    convert.convert,
    describe.normalize,
    describe.rule,
    describe.schema,
)
FILE_COMMANDS = ("check", "score", "compare", "convert")
SHELL_EXPANDS_WILDCARDS = os.name != "nt"
# If a failure cannot be reported, the exit code must still tell of it.
WRITE_FAILURES = (OSError, ClosedPipeError)


def _show_version(wanted: bool) -> None:
    if wanted:
        write_text(f"benchlint {__version__}\n")
        raise typer.Exit


def benchlint(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check, repair, convert and score benchmark submissions."""


def run(arguments: list[str]) -> int:
    """Run a command, and give its exit code."""
    try:
        _dispatch(_with_wildcards_expanded(arguments))
    except SystemExit as ending:
        code = int(ending.code or 0)
        reasons = ["the command line is not valid"]  # if the code is 2; typer has said why
    except InvalidRunError as error:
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
        with suppress(*WRITE_FAILURES):
            write_json(machine.failed_sarif_report(reasons))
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
    paths = arguments[3:] if arguments[2:3] == ["--fix"] else arguments[2:]
    is_hook = arguments[:2] == ["check", "--only-runs"] and paths and not any(path.startswith("-") for path in paths)
    try:
        if is_hook:  # nothing is left to parse, and typer's parser imports pydantic: 40% of a hook that meets no run
            check.check(paths, only_runs=True, fix=arguments[2] == "--fix")
        else:
            _typer_app(arguments)(arguments, prog_name="benchlint")
    except typer.Exit as ending:
        sys.exit(ending.exit_code)
    finally:
        sys.stdout.flush()


def _typer_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=benchlint,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # typer inspects every parameter of every command it is given, which a hook should not wait for.
    named = [command for command in COMMANDS if [command.__name__] == arguments[:1]]
    for command in named or COMMANDS:
        app.command()(command)
    return app


def _reasons(error: Exception) -> list[str]:
    """Why the command could not do its job."""
    if isinstance(error, check.IncompleteCheckError):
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
