"""The rules' documentation, for the terminal and for docs/rules.md."""

from collections.abc import Iterator

from benchlint.core.findings import Rule
from benchlint.rules.catalog import SECTIONS
from benchlint_cli.reports.findings import SEVERITY_STYLES
from benchlint_cli.terminal import Line, wrapped

_INTRODUCTION = """\
# Rules

<!-- Generated: benchlint rule --markdown > docs/rules.md -->

An **error** breaks the format: the organisers' tools reject the file or silently mis-score it.
A **warning** is accepted, but probably costs points. A **safe** fix cannot change or drop anything
that the file says; an **unsafe** one can, and needs `--unsafe-fixes`. `benchlint rule NAME` shows
an entry in the terminal.
"""


def overview() -> Iterator[Line]:
    for title, rules in SECTIONS.items():
        yield [(title, "bold")]
        for rule in rules:
            first, *rest = wrapped(rule.finds, " " * 34)
            yield [
                f"  {rule.name:<23}",
                (f"{rule.severity:<9}", SEVERITY_STYLES[rule.severity]),
                first[0][0].lstrip(),
            ]
            yield from rest
        yield []
    yield ["`benchlint rule NAME` explains one."]


def explanation(rule: Rule) -> Iterator[Line]:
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


def manual_page() -> str:
    parts = [_INTRODUCTION]
    for title, rules in SECTIONS.items():
        parts.append(f"## {title}\n")
        parts += (
            f"### {rule.name}\n\n**{rule.severity.title()}.** {rule.finds} {rule.why}\n\n"
            f"```text\n{rule.example}\n```\n\n- Remedy: {rule.remedy}\n- Fix: {rule.fix}\n"
            for rule in rules
        )
    return "\n".join(parts)
