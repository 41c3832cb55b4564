"""What `benchlint check` does once its command line has been read."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from benchlint.core.errors import IncompleteCheckError
from benchlint.jobs.project import Mode, Project
from benchlint_cli.reports import findings, machine
from benchlint_cli.terminal import Line, pipe_watched, progress_shown, write_json, write_lines, write_notes, write_text

OutputFormat = Literal["full", "concise", "json", "github", "sarif"]
SHOWN_CHARACTERS, SHOWN_BEFORE_CHANGE = 240, 40
_STYLES = {"-": "red", "+": "green", "@": "cyan"}


def check_paths(
    paths: Sequence[str],
    settings: Mapping[str, object],
    mode: Mode,
    *,
    only_runs: bool,
    unsafe_fixes: bool = False,
    output_format: OutputFormat = "full",
) -> int:
    """Gives the exit code."""
    project, is_diff = Project(settings, mode, unsafe=unsafe_fixes), mode == "diff"
    with progress_shown():
        outcomes = project.check(paths, only_runs=only_runs)
    write_notes(dict.fromkeys(project.notes))
    if output_format == "json":
        write_json(machine.json_report(outcomes))
    elif output_format == "sarif" and project.failures:
        if outcomes:  # the report of a failed check, which `app.run` writes, has no place for them
            write_lines(findings.check_lines(outcomes, "concise", dry_run=is_diff), sys.stderr)
    elif output_format == "sarif":
        write_json(machine.sarif_report(outcomes))
    elif outcomes or not project.failures:
        if output_format == "github":
            write_text(machine.github_commands(outcomes))
        elif is_diff:
            _write_diff("".join(outcome.diff for outcome in outcomes))
        lines = findings.check_lines(outcomes, "concise" if is_diff else output_format, dry_run=is_diff)
        write_lines(lines, sys.stderr if is_diff else sys.stdout)
    write_notes(project.notes_on_left_out())
    if project.failures:
        raise IncompleteCheckError(*project.failures)
    return 0 if all(outcome.report.ok for outcome in outcomes) else 1


def _write_diff(diff: str) -> None:
    """Exact in a pipe, so that `patch` can apply it, and readable on a terminal."""
    if sys.stdout.isatty():
        write_lines(_clipped(diff.split("\n")[:-1]))
        return
    with pipe_watched():
        sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def _clipped(lines: list[str]) -> Iterator[Line]:
    """A run is often one line of megabytes: show the part where its first change is."""
    start = 0
    for number, line in enumerate(lines):
        sign, text = line[:1], line[1:]
        if sign == "-":
            new = next((later[1:] for later in lines[number + 1 : number + 3] if later.startswith("+")), "")
            changes = (at for at, pair in enumerate(zip(text, new, strict=False)) if pair[0] != pair[1])
            start = max(0, next(changes, len(new)) - SHOWN_BEFORE_CHANGE)
        if len(text) > SHOWN_CHARACTERS:
            at = start if sign in "+-" and start < len(text) else 0
            before = "..." if at else ""
            after = "..." if at + SHOWN_CHARACTERS < len(text) else ""
            text = before + text[at : at + SHOWN_CHARACTERS] + after
        yield [(sign + text.replace("\t", " "), _STYLES.get(sign, ""))]
