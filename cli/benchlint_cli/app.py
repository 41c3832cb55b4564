"""The typer application."""

import os
import sys
from typing import Annotated

import typer

from benchlint import BenchlintError, InvalidRunError, __version__
from benchlint_cli.commands import check, convert, describe, score
from benchlint_cli.reports.findings import refusal_lines
from benchlint_cli.terminal import ClosedPipeError, write_error, write_lines, write_text

COMMANDS = (
    check.check,
    score.score,
    score.compare,
    convert.convert,
    describe.normalize,
    describe.rule,
    describe.schema,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        write_text(f"benchlint {__version__}\n")
        raise typer.Exit


def benchlint(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check, repair, convert and score VQA and ImageCLEF 2013 submissions."""


def run(arguments: list[str]) -> int:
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
    try:
        try:
            app(arguments, prog_name="benchlint")
        finally:
            sys.stdout.flush()
    except SystemExit as ending:
        return int(ending.code or 0)
    except Exception as error:
        return _report_failure(error)
    return 0


def _report_failure(error: Exception) -> int:
    """Say why the command failed, and give its exit code."""
    if isinstance(error, InvalidRunError):
        write_lines(refusal_lines(error.reports), sys.stderr)
        return 1
    if isinstance(error, ClosedPipeError | BrokenPipeError):
        return 2
    if isinstance(error, BenchlintError):
        write_error(str(error))
    elif isinstance(error, OSError | MemoryError):
        write_error(str(error) or "out of memory")
    elif os.environ.get("BENCHLINT_DEBUG"):
        raise error
    else:
        write_error(f"internal fault ({error!r}); BENCHLINT_DEBUG=1 shows where")
    return 2
