"""benchlint check"""

from typing import Annotated, Any

import typer

from benchlint.core.findings import DEFAULT_MAX_FINDINGS
from benchlint.jobs.project import Mode
from benchlint.rules.catalog import RULES
from benchlint_cli import flags
from benchlint_cli.checking import OutputFormat, check_paths

_RULES: dict[str, Any] = {"metavar": "RULE,...", "autocompletion": flags.completing(RULES)}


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
        OutputFormat, typer.Option(metavar="FORMAT", help="full, concise, json, github or sarif.")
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
    settings = flags.given({**reading, **policy, "max_findings": max_findings})
    raise typer.Exit(
        check_paths(paths, settings, mode, only_runs=only_runs, unsafe_fixes=unsafe_fixes, output_format=output_format)
    )


def _names(lists: list[str] | None) -> list[str]:
    return [name for names in lists or () for name in names.replace(",", " ").split()]
