"""benchlint check"""

import sys
from typing import Annotated, Any, Literal

import typer

from benchlint.core.findings import DEFAULT_MAX_FINDINGS
from benchlint.project import Mode, Project
from benchlint.rules.catalog import RULES
from benchlint_cli import flags
from benchlint_cli.reports import findings, machine
from benchlint_cli.reports.diff import write_diff
from benchlint_cli.terminal import progress_shown, write_json, write_lines, write_notes, write_text

_RULES: dict[str, Any] = {"metavar": "RULE,...", "autocompletion": flags.completing(RULES)}


class IncompleteCheckError(Exception):
    """Some paths could not be checked. Each argument is a reason."""


@flags.reads_runs
def check(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Runs, folders to search, or - for stdin.")],
    submission: Annotated[
        bool, flags.switch("--submission", "Can it be uploaded as it is? Needs a reference.")
    ] = False,
    only_runs: Annotated[bool, flags.switch("--only-runs", "Pass over files that do not begin like a run.")] = False,
    strict: Annotated[bool, flags.switch("--strict", "Fail on warnings too.")] = False,
    select: Annotated[list[str] | None, typer.Option(help="Report only these rules.", **_RULES)] = None,
    ignore: Annotated[list[str] | None, typer.Option(help="Do not report these rules.", **_RULES)] = None,
    fix: Annotated[bool, flags.switch("--fix", "Apply the safe fixes in place.")] = False,
    unsafe_fixes: Annotated[bool, flags.switch("--unsafe-fixes", "With --fix or --diff: the unsafe ones too.")] = False,
    diff: Annotated[bool, flags.switch("--diff", "Show what --fix would change, and change nothing.")] = False,
    max_findings: Annotated[
        int, typer.Option(min=0, metavar="N", help="Findings listed for each rule; 0 lists all.")
    ] = DEFAULT_MAX_FINDINGS,
    output_format: Annotated[
        Literal["full", "concise", "json", "github", "sarif"],
        typer.Option(metavar="FORMAT", help="full, concise, json, github or sarif."),
    ] = "full",
    **reading: object,
) -> None:
    """Find, and on request repair, what is wrong with runs.

    Example: benchlint check results.json --questions questions.json --fix
    """
    if unsafe_fixes and not (fix or diff):
        raise typer.BadParameter("it needs --fix or --diff", param_hint="--unsafe-fixes")
    policy = {"submission": submission, "strict": strict, "select": _names(select), "ignore": _names(ignore)}
    mode: Mode = "fix" if fix else "check"
    if diff:
        mode = "diff"
    project = Project(flags.given({**reading, **policy, "max_findings": max_findings}), mode, unsafe=unsafe_fixes)
    with progress_shown():
        outcomes = project.check(paths, only_runs=only_runs)
    write_notes(dict.fromkeys(project.notes))
    if output_format == "json":
        write_json(machine.json_report(outcomes))
    elif output_format == "sarif" and project.failures:
        if outcomes:  # the report of a failed check, which `app.run` writes, has no place for them
            write_lines(findings.check_lines(outcomes, "concise", dry_run=diff), sys.stderr)
    elif output_format == "sarif":
        write_json(machine.sarif_report(outcomes))
    elif outcomes or not project.failures:
        if output_format == "github":
            write_text(machine.github_commands(outcomes))
        elif diff:
            write_diff("".join(outcome.diff for outcome in outcomes))
        lines = findings.check_lines(outcomes, "concise" if diff else output_format, dry_run=diff)
        write_lines(lines, sys.stderr if diff else sys.stdout)
    if project.failures:
        raise IncompleteCheckError(*project.failures)
    raise typer.Exit(0 if all(outcome.report.ok for outcome in outcomes) else 1)


def _names(lists: list[str] | None) -> list[str]:
    return [name for names in lists or () for name in names.replace(",", " ").split()]
