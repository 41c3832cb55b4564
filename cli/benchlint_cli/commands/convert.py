"""benchlint convert"""

import sys
from typing import Annotated, Literal

import typer

import benchlint
from benchlint import registry
from benchlint.core.wording import counted
from benchlint_cli import flags
from benchlint_cli.terminal import pipe_watched, progress_shown, write_lines, write_notes


def convert(
    context: typer.Context,
    output: Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="The file to write, or - for stdout.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="IN", help="Runs to merge, a .npy matrix, or - for stdin.")
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help=f"If the name does not tell: {', '.join(registry.FORMATS)}.",
            autocompletion=flags.completing(registry.FORMATS),
        ),
    ] = None,
    on_conflict: Annotated[
        Literal["first", "last"] | None, typer.Option(help="Which of two predictions for one id to keep.")
    ] = None,
    pad: Annotated[
        str | None, typer.Option(metavar="QUESTIONS", help='Answer the rest of these VQA questions with "".')
    ] = None,
    tidy: Annotated[
        bool, flags.switch("--tidy", help="Drop model tokens, capitals and closing periods from answers.")
    ] = False,
    decisions: Annotated[str | None, typer.Option(metavar="FILE", help="A .npy matrix of decisions.")] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Select the concepts that score X or more.")
    ] = None,
    top_k: Annotated[int | None, typer.Option(metavar="K", help="Select each image's K best concepts.")] = None,
    split: flags.Split = None,
    questions: flags.Questions = None,
    concepts: flags.Concepts = None,
    ids: flags.Ids = None,
    format: flags.From = None,
    id_key: flags.IdKey = None,
    answer_key: flags.AnswerKey = None,
    encoding: flags.Encoding = None,
    no_guard: flags.NoGuard = False,
) -> None:
    """Merge runs and write them in another format, without loss.

    Example: benchlint convert gpu*.jsonl --answer-key text -o results.json
    """
    options = flags.configured_options(context, inputs or ["-"])
    target = sys.stdout.buffer if output == "-" else output
    with progress_shown(), pipe_watched():
        done = benchlint.convert(inputs or [], target, to=to, on_conflict=on_conflict, pad=pad, tidy=tidy, **options)
    write_notes(done.notes)
    if output != "-":
        write_lines([[f"Wrote {counted(done.records, 'record')} to {output} ({done.format})."]], sys.stderr)
