"""benchlint score and benchlint compare"""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import typer

import benchlint
from benchlint.containers.output import refuse_overwriting
from benchlint.core.options import FILE_OPTIONS, Job
from benchlint.metrics.evaluation import Method
from benchlint.per_item import write_per_item
from benchlint.scoring import compare_runs, score_runs
from benchlint_cli import flags
from benchlint_cli.reports import layout, scores
from benchlint_cli.terminal import pipe_watched, progress_shown, write_json, write_lines, write_notes, write_text


def _scoring_command(name: str, work: Callable[..., list[benchlint.Score]], summary: str) -> Callable[..., None]:
    """score and compare take the same flags, and differ only in how many runs they take."""

    def command(
        context: typer.Context,
        runs: Annotated[list[str], typer.Argument(metavar="RUN", help="A run in any format, or - for stdin.")],
        truth: Annotated[
            str, typer.Option(metavar="FILE", help="VQA annotations, or lines of an id and concept names.")
        ],
        protocol: flags.Protocol = "standard",
        ties: Annotated[
            Literal["expected", "random"],
            typer.Option(metavar="MODE", help="Tied scores in MAP: expected (the exact mean) or random."),
        ] = "expected",
        seed: Annotated[int, typer.Option(min=0, metavar="N", help="For random ties and permutation tests.")] = 0,
        seen: Annotated[
            str | None, typer.Option(metavar="FILE", help="Development concepts; adds MF-concepts on the others.")
        ] = None,
        partial: Annotated[bool, flags.switch("--partial", help="Score only the items that the run has.")] = False,
        show_all: Annotated[bool, flags.switch("--all", help="List every question type or concept.")] = False,
        per_item: Annotated[
            str | None,
            typer.Option(
                metavar="FILE",
                help="Write each item's result, as .csv, .xlsx or .json; - prints CSV in place of the report.",
            ),
        ] = None,
        plot: Annotated[
            str | None, typer.Option(metavar="FILE", help="Draw the types or concepts, as .png or .svg.")
        ] = None,
        output_format: Annotated[
            Literal["table", "json", "markdown"], typer.Option(metavar="FORMAT", help="table, json or markdown.")
        ] = "table",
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
        if name == "score" and len(runs) > 1:
            raise benchlint.UsageError("score takes one run; benchlint compare takes several")
        options = flags.configured_options(context, runs)
        for target in (per_item, plot):
            refuse_overwriting(target, [*runs, truth, seen, *(options.get(key) for key in FILE_OPTIONS)])
        draw = _plotter(plot) if plot else None
        job = Job(options)
        with progress_shown(), pipe_watched():
            results = work(runs, truth, Method(protocol, ties, seed, seen, partial), job)
            if per_item:
                write_per_item(results, sys.stdout.buffer if per_item == "-" else per_item, job)
            if draw:
                draw(results)
        write_notes(job.notes)
        if per_item != "-":
            _write_report(results, output_format, show_all=show_all)

    command.__name__, command.__doc__ = name, summary
    return command


score = _scoring_command(
    "score",
    score_runs,
    "Score a run against the truth, with 95% intervals.\n\n"
    "Example: benchlint score results.json --truth annotations.json",
)
compare = _scoring_command(
    "compare",
    compare_runs,
    "Score several runs, and test each against the first.\n\n"
    "Example: benchlint compare old.json new.json --truth annotations.json",
)


def _plotter(path: str) -> Callable[[Sequence[benchlint.Score]], None]:
    """Fails before the scoring does any work, if the plot cannot be made."""
    from benchlint_cli.reports import plot

    return functools.partial(plot.write_plot, path=path, image_format=plot.format_of(path))


def _write_report(results: Sequence[benchlint.Score], output_format: str, *, show_all: bool) -> None:
    if output_format == "json":
        reports = [result.to_dict() for result in results]
        write_json({"runs": reports} if len(reports) > 1 else reports[0])
        return
    blocks = scores.comparison(results, show_all) if len(results) > 1 else scores.single(results[0], show_all)
    if output_format == "markdown":
        write_text(layout.markdown(blocks))
    else:
        write_lines(layout.terminal(blocks))
