"""The typer application."""

from importlib import import_module
from typing import Annotated

import typer

from benchlint import __version__
from benchlint_cli.terminal import write_text

COMMANDS = {
    "check": "check",
    "score": "score",
    "compare": "score",
    "table": "table",
    "convert": "convert",
    "normalize": "describe",
    "rule": "describe",
    "schema": "describe",
}
"""Each with its module in `commands`."""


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
    # Only the command that is named is imported, and inspected by typer.
    named = [word for word in arguments[:1] if word in COMMANDS]
    for name in named or COMMANDS:
        app.command()(getattr(import_module(f"benchlint_cli.commands.{COMMANDS[name]}"), name))
    app(arguments, prog_name="benchlint")
