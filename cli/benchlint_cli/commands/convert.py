"""benchlint convert"""

import sys
from typing import Annotated

import typer

from benchlint.benchmarks import BUILT_IN
from benchlint.config import Configs
from benchlint.core.wording import counted
from benchlint.jobs.convert import convert_runs
from benchlint_cli import flags
from benchlint_cli.flags import IMAGECLEF, option
from benchlint_cli.terminal import pipe_watched, progress_shown, write_lines, write_notes


@flags.reads_runs
def convert(
    output: Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="The file to write, or - for stdout.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(metavar="IN", help="Runs to merge, a .npy matrix, or - for stdin.")
    ] = None,
    to: Annotated[str | None, flags.one_of("--to", "The format, if the name does not tell", BUILT_IN.formats)] = None,
    on_conflict: flags.OnConflict = None,
    pad: Annotated[
        flags.File, typer.Option(metavar="QUESTIONS", help='Answer the rest of these questions with "".')
    ] = None,
    tidy: Annotated[bool, flags.switch("--tidy", "Write the answers as the unsafe fixes leave them.")] = False,
    decisions: Annotated[flags.File, option("A .npy matrix of decisions.", "FILE", IMAGECLEF)] = None,
    threshold: Annotated[float | None, option("Select the concepts that score X or more.", "X", IMAGECLEF)] = None,
    top_k: Annotated[int | None, option("Select each image's K best concepts.", "K", IMAGECLEF)] = None,
    **reading: object,
) -> None:
    """Merge runs and write them in another format, without loss.

    Example: benchlint convert gpu*.jsonl --answer-key text -o results.json
    """
    deciding = {"decisions": decisions, "threshold": threshold, "top_k": top_k}
    given = flags.given({**reading, **deciding, "on_conflict": on_conflict, "pad": pad, "tidy": tidy})
    settings = Configs().reading_settings(inputs or ["-"], given)
    target = sys.stdout.buffer if output == "-" else output
    with progress_shown(), pipe_watched():
        done = convert_runs(inputs or [], target, to, settings)
    write_notes(done.notes)
    if output != "-":
        write_lines([[f"Wrote {counted(done.records, 'record')} to {output} ({done.format})."]], sys.stderr)
