"""The typer application."""

from typing import Annotated

import typer

from benchlint import __version__
from benchlint_cli.commands import check, convert, describe, score
from benchlint_cli.terminal import write_text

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
    """Check, repair, convert and score benchmark submissions."""


def parse_and_run(arguments: list[str]) -> None:
    """Ends in SystemExit."""
    app = typer.Typer(
        callback=benchlint,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # typer inspects every parameter of every command it is given.
    named = [command for command in COMMANDS if [command.__name__] == arguments[:1]]
    for command in named or COMMANDS:
        app.command()(command)
    app(arguments, prog_name="benchlint")
