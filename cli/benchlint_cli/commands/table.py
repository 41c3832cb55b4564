"""benchlint table"""

import os
from typing import Annotated, Literal

import typer

from benchlint import UsageError
from benchlint_cli import flags
from benchlint_cli.terminal import progress_shown, write_json, write_notes


def table(
    paths: Annotated[
        list[str], typer.Argument(metavar="[NAME=]PATH", help="Folders of lmms-eval or VLMEvalKit; NAME makes one row.")
    ],
    baseline: Annotated[
        str | None, typer.Option(metavar="ROW", help="Test each row against this; a part of its name will do.")
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option(metavar="A,B:MEASURE", help="Choose and order them, as in mme:perception.")
    ] = None,
    figures: Annotated[
        Literal["scored", "logged"],
        typer.Option(metavar="SOURCE", help="scored (anew, where that can be done) or logged (the harness's)."),
    ] = "scored",
    truth: Annotated[
        flags.File, typer.Option(metavar="SPLIT=PATH", help="References for logs that have none; may be repeated.")
    ] = None,
    partial: Annotated[bool, flags.switch("--partial", "A partial run may fill a cell.")] = False,
    tidy: Annotated[bool, flags.switch("--tidy", "Score the answers as the unsafe fixes leave them.")] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the permutation tests.")] = 0,
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="Draw the columns, as .png or .svg.")] = None,
    output_format: Annotated[
        Literal["text", "markdown", "latex", "csv", "json"],
        typer.Option(metavar="FORMAT", help="text, csv or json; for a paper, markdown or latex."),
    ] = "text",
) -> None:
    """Make the table of a results folder, settings by tasks, and audit its runs.

    Example: benchlint table logs --baseline vanilla
    """
    from benchlint.jobs.table import tabulate
    from benchlint.jobs.table.column import Request

    if plot:
        from benchlint_cli.reports.plot import format_of, write_table_plot

        format_of(plot)  # to fail before the scoring does any work
    request = Request(baseline, figures == "logged", _truths(truth or []), partial, tidy, seed)
    with progress_shown():
        result = tabulate(paths, columns or (), request, _cores())
    if output_format == "json":
        write_json(result.to_dict())
    else:
        from benchlint_cli.reports.table import write_table

        write_table(result, output_format)
        write_notes(f"the truth of {column} is {name}" for column, name in result.truths.items())
    if plot:
        write_table_plot(result, plot, format_of(plot))
    raise typer.Exit(0 if result.ok else 1)


def _truths(given: list[str]) -> dict[str, tuple[str, ...]]:
    truths: dict[str, tuple[str, ...]] = {}
    for split, _, path in (text.partition("=") for text in given):
        if not path:
            raise UsageError(f"--truth takes SPLIT=PATH, as in textvqa-val={split}")
        truths[split] = (*truths.get(split, ()), os.path.expanduser(path))
    return truths


def _cores() -> int:
    """On a cluster, a job may be granted only a few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
