"""What `benchlint check` does once its command line has been read."""

import sys
from collections.abc import Mapping, Sequence
from typing import Literal

from benchlint.core.errors import IncompleteCheckError
from benchlint.jobs.project import Mode, Project
from benchlint_cli.reports import findings, machine
from benchlint_cli.reports.diff import write_diff
from benchlint_cli.terminal import progress_shown, write_json, write_lines, write_notes, write_text

OutputFormat = Literal["full", "concise", "json", "github", "sarif"]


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
            write_diff("".join(outcome.diff for outcome in outcomes))
        lines = findings.check_lines(outcomes, "concise" if is_diff else output_format, dry_run=is_diff)
        write_lines(lines, sys.stderr if is_diff else sys.stdout)
    if project.failures:
        raise IncompleteCheckError(*project.failures)
    return 0 if all(outcome.report.ok for outcome in outcomes) else 1
