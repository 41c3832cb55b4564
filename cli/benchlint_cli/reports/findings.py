"""For people: findings, with place, excerpt, cause and remedy, and the documentation of their rules."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchlint import Finding, Report
from benchlint.core.findings import Fix, Rule
from benchlint.core.wording import counted
from benchlint.jobs.fix import Outcome
from benchlint.rules.catalog import SECTIONS
from benchlint_cli.terminal import Line, width_of, wrapped

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}
_FIX_COMMANDS = {"safe": "benchlint check --fix", "unsafe": "benchlint check --fix --unsafe-fixes"}
_INTRODUCTION = """\
# Rules

<!-- Generated: benchlint rule --markdown > docs/rules.md -->

An **error** breaks the format: the organisers' tools reject the file or silently mis-score it.
A **warning** is accepted, but probably costs points. A **safe** fix cannot change or drop anything
that the file says; an **unsafe** one can, and needs `--unsafe-fixes`. `benchlint rule NAME` shows
an entry in the terminal.
"""


def check_lines(outcomes: Sequence[Outcome], output_format: str, *, dry_run: bool = False) -> Iterator[Line]:
    for report, fixed, _ in outcomes:
        if output_format != "github":
            yield from _report_lines(report, full=output_format == "full")
        if fixed:
            counts = ", ".join(f"{rule} ({count:,})" for rule, count in fixed.items())
            yield [("Would fix " if dry_run else "Fixed ", "green"), f"{report.path}: {counts}"]
    yield from _summary([outcome.report for outcome in outcomes])


def refusal_lines(reports: Sequence[Report]) -> Iterator[Line]:
    for report in reports:
        yield from _report_lines(report, full=True)
    errors = counted(sum(report.errors for report in reports), "error")
    yield [(f"Stopped at {errors} with no safe fix. Nothing was scored or written.", "bold")]


def _report_lines(report: Report, *, full: bool) -> Iterator[Line]:
    groups: dict[tuple[str, Fix | None], list[Finding]] = {}
    for finding in report.findings:
        groups.setdefault((finding.rule, finding.fix), []).append(finding)
    for key, group in groups.items():
        for finding in group:
            yield _headline(finding)
            if full and finding.excerpt:
                yield from _excerpt(finding)
        more = f"and {report.unlisted[key]:,} more. " if key in report.unlisted else ""
        if full:
            yield from wrapped(more + advice(group, report), "  ", "cyan")
            yield []
        elif more:
            yield [f"  {more}".rstrip()]


def advice(group: Sequence[Finding], report: Report) -> str:
    remedies, fix = " ".join(dict.fromkeys(finding.remedy for finding in group)), group[0].fix
    if fix and report.why_unfixable:
        return f"{remedies} (--fix cannot: {report.why_unfixable}.)"
    return f"{remedies} `{_FIX_COMMANDS[fix]}` does that." if fix else remedies


def _headline(finding: Finding) -> Line:
    # A CI runner would take a line that starts with :: for a command.
    path = f"./{finding.path}" if finding.path.lstrip().startswith("::") else finding.path
    place = f"{path}:{finding.line}:{finding.column}: "
    return [
        (place, "bold"),
        (f"{finding.severity}[{finding.rule}]", SEVERITY_STYLES[finding.severity]),
        f" {finding.message}",
    ]


def _excerpt(finding: Finding) -> Iterator[Line]:
    text, (start, end) = finding.excerpt.replace("\t", " "), finding.mark
    yield [("  | ", "dim"), text]
    marks = " " * width_of(text[:start]) + "^" * max(1, width_of(text[start:end]))
    yield [("  | ", "dim"), (marks, SEVERITY_STYLES[finding.severity])]


def _summary(reports: Sequence[Report]) -> Iterator[Line]:
    if not reports:
        yield ["No runs found, so nothing was checked."]
        return
    errors, warnings = sum(report.errors for report in reports), sum(report.warnings for report in reports)
    found = [counted(number, noun) for number, noun in ((errors, "error"), (warnings, "warning")) if number]
    records = counted(sum(report.records for report in reports), "record")
    names = dict.fromkeys(report.benchmark for report in reports if report.benchmark)
    of_benchmarks = f" of {', '.join(names)}" if names else ""
    style = SEVERITY_STYLES["error" if errors else "warning"] if found else "bold green"
    yield [
        f"Checked {counted(len(reports), 'file')} ({records}{of_benchmarks}): ",
        (", ".join(found) or "no problems", style),
        ".",
    ]
    for text, files in Counter(text for report in reports for text in report.unchecked).items():
        yield [(text + (f" ({counted(files, 'file')})" if len(reports) > 1 else ""), "dim")]


def rules_overview() -> Iterator[Line]:
    for title, rules in SECTIONS.items():
        yield [(title, "bold")]
        for rule in rules:
            first, *rest = wrapped(rule.finds, " " * 34)
            yield [f"  {rule.name:<23}", (f"{rule.severity:<9}", SEVERITY_STYLES[rule.severity]), first[0][0].lstrip()]
            yield from rest
        yield []
    yield ["`benchlint rule NAME` explains one."]


def rule_explanation(rule: Rule) -> Iterator[Line]:
    yield [(rule.name, "bold"), " ", (rule.severity, SEVERITY_STYLES[rule.severity])]
    sections = {
        "Finds": rule.finds,
        "Why it matters": rule.why,
        "Example": "",
        "Remedy": rule.remedy,
        "Fix": rule.fix,
    }
    for title, text in sections.items():
        yield from ([], [(title, "bold")])
        yield from wrapped(text, "  ") if text else ([f"  {line}"] for line in rule.example.splitlines())


def rules_page() -> str:
    parts = [_INTRODUCTION]
    for title, rules in SECTIONS.items():
        parts.append(f"## {title}\n")
        parts += (
            f"### {rule.name}\n\n**{rule.severity.title()}.** {rule.finds} {rule.why}\n\n"
            f"```text\n{rule.example}\n```\n\n- Remedy: {rule.remedy}\n- Fix: {rule.fix}\n"
            for rule in rules
        )
    return "\n".join(parts)
