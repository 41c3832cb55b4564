"""benchlint score and benchlint compare"""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from benchlint import UsageError
from benchlint.config import Configs
from benchlint.containers.output import refuse_overwriting
from benchlint.containers.source import content_suffix
from benchlint.containers.table.sheet import Guard
from benchlint.reading.options import Settings
from benchlint.reading.shelf import files_read
from benchlint_cli import flags
from benchlint_cli.flags import IMAGECLEF, OUTPUT, REFERENCES, option
from benchlint_cli.terminal import pipe_watched, progress_shown, write_json, write_lines, write_notes, write_text

if TYPE_CHECKING:
    from benchlint import Score


PER_ITEM_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")


def _scoring_command(name: str, summary: str) -> Callable[..., None]:
    """score and compare take the same flags, and differ only in how many runs they take."""

    @flags.reads_runs
    def command(
        runs: Annotated[list[str], typer.Argument(metavar="RUN", help="A run in any format, or - for stdin.")],
        truth: Annotated[
            flags.File, option("The references. Several files, a pattern or a folder will do.", "FILE", REFERENCES)
        ] = None,
        protocol: flags.Protocol = None,
        tidy: Annotated[bool, flags.switch("--tidy", "Score the answers as the unsafe fixes leave them.")] = False,
        seed: Annotated[int, option("For random ties and permutation tests.", "N", least=0)] = 0,
        on_conflict: flags.OnConflict = None,
        by: Annotated[
            list[str] | None, option("Break the score down by a key or column; may be repeated.", "NAME", OUTPUT)
        ] = None,
        examples: Annotated[
            int | None, option("Show so many items that were missed, or that changed.", "N", OUTPUT, least=0)
        ] = None,
        show_all: Annotated[bool, flags.switch("--all", "List every question type or concept.", OUTPUT)] = False,
        per_item: Annotated[
            str | None, option("Each item's result, as .csv, .xlsx, .json or .parquet; - prints CSV.", "FILE", OUTPUT)
        ] = None,
        plot: Annotated[str | None, option("Draw the types or concepts, as .png or .svg.", "FILE", OUTPUT)] = None,
        output_format: Annotated[
            Literal["table", "json", "markdown", "latex"],
            option("table or json; for a paper, markdown or latex.", "FORMAT", OUTPUT),
        ] = "table",
        ties: Annotated[
            Literal["expected", "random"],
            option("Tied scores in MAP: expected (the exact mean) or random.", "MODE", IMAGECLEF),
        ] = "expected",
        seen: Annotated[
            flags.File, option("Development concepts; adds MF-concepts on the others.", "FILE", IMAGECLEF)
        ] = None,
        manual: Annotated[
            flags.File, option("The medical task's second truth; adds manual F1.", "FILE", IMAGECLEF)
        ] = None,
        **reading: object,
    ) -> None:
        if name == "score" and len(runs) > 1:
            raise UsageError(
                "score takes one run: benchlint compare takes several, and benchlint convert merges shards. "
                "Put a pattern for --truth in quotes"
            )
        scoring = {
            "protocol": protocol,
            "ties": ties,
            "seed": seed,
            "on_conflict": on_conflict,
            "tidy": tidy,
            "examples": examples,
            "by": tuple(by or ()),
        }
        files = {"truth": truth, "seen": seen, "manual": manual}
        settings = Configs().reading_settings(runs, flags.given({**reading, **scoring, **files}), finds_truth=True)
        results = _score_and_write(runs, settings, per_item, plot, is_comparison=name == "compare")
        if per_item != "-":
            _write_report(results, output_format, show_all=show_all)

    command.__name__, command.__doc__ = name, summary
    return command


score = _scoring_command(
    "score",
    "Score a run against the truth, with 95% intervals.\n\n"
    "Example: benchlint score results.json --truth annotations.json",
)
compare = _scoring_command(
    "compare",
    "Score several runs, and test each against the first.\n\n"
    "Example: benchlint compare old.json new.json --truth annotations.json",
)


def _score_and_write(
    runs: list[str], settings: Settings, per_item: str | None, plot: str | None, *, is_comparison: bool
) -> "list[Score]":
    from benchlint.jobs.score import compare_runs, score_runs

    for target in (per_item, plot):
        refuse_overwriting(target, [*runs, *files_read(settings)])
    if per_item and "." in os.path.basename(per_item) and content_suffix(per_item) not in PER_ITEM_SUFFIXES:
        raise UsageError(f"--per-item writes {', '.join(PER_ITEM_SUFFIXES)}, not {per_item}")
    if plot:
        from benchlint_cli.reports.plot import format_of, write_plot

        format_of(plot)  # to fail before the scoring does any work
    guard = Guard(settings.guard)
    with progress_shown(), pipe_watched():
        if is_comparison:
            results = compare_runs(runs, settings)
        else:
            results = score_runs(runs, settings, shows_questions=bool(per_item))
        if per_item:
            from benchlint.jobs.score.result import write_per_item

            write_per_item(results, sys.stdout.buffer if per_item == "-" else per_item, guard)
        if plot:
            write_plot(results, plot, format_of(plot))
    write_notes(dict.fromkeys([*(note for result in results for note in result.notes), *guard.notes_of_writing()]))
    return results


def _write_report(results: "Sequence[Score]", output_format: str, *, show_all: bool) -> None:
    from benchlint_cli.reports import cells, layout, scores

    if output_format == "json":
        reports = [result.to_dict() for result in results]
        write_json({"runs": reports} if len(reports) > 1 else reports[0])
    elif output_format == "table":
        blocks = scores.comparison(results, show_all) if len(results) > 1 else scores.single(results[0], show_all)
        write_lines(layout.terminal(blocks))
    else:  # what does not belong in a paper must still be seen
        write_lines(layout.terminal(scores.diagnosis(results, cells.run_names(results))), sys.stderr)
        lay_out = layout.markdown if output_format == "markdown" else layout.latex
        write_text(lay_out(scores.for_a_paper(results, show_all)))
