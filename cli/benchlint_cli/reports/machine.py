"""Findings for programs: JSON, GitHub's workflow commands, and SARIF."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import quote

from benchlint import Finding, __version__
from benchlint.containers.source import split_member
from benchlint.jobs.describe import CheckReport, FileEntry, FindingEntry
from benchlint.jobs.fix import Outcome
from benchlint.rules.catalog import RULES
from benchlint_cli.reports.findings import advice
from benchlint_cli.terminal import visible

GITHUB_ANNOTATIONS = 10
"""How many of each severity GitHub shows for a step. The others appear only in its log."""
PACKED_SUFFIXES = (".gz", ".zip", ".xlsx", ".xls", ".ods", ".npy", ".parquet", ".arrow")


class Annotation(NamedTuple):
    finding: Finding
    text: str
    """Stands alone, without the other findings."""


class Location(NamedTuple):
    """A place in a file as it is stored. The end is the first column after the place."""

    path: str
    line: int = 1
    column: int = 1
    end_column: int = 2
    is_exact: bool = False


def json_report(outcomes: Sequence[Outcome]) -> CheckReport:
    def entry(finding: Finding) -> FindingEntry:
        return cast(FindingEntry, {key: getattr(finding, key) for key in FindingEntry.__annotations__})

    return CheckReport(
        files=[
            FileEntry(
                path=report.path,
                benchmark=report.benchmark,
                format=report.format,
                records=report.records,
                ok=report.ok,
                counts=report.counts,
                findings=list(map(entry, report.findings)),
                fixed=fixed,
                unchecked=list(report.unchecked),
            )
            for report, fixed, _ in outcomes
        ]
    )


def _annotated(outcomes: Sequence[Outcome]) -> Iterator[Annotation]:
    """The first finding of its kind says how many are not listed."""
    for report, _, _ in outcomes:
        unlisted = dict(report.unlisted)
        for finding in report.findings:
            more = unlisted.pop((finding.rule, finding.fix), 0)
            text = finding.message + (f" (and {more:,} more that are not listed)" if more else "")
            yield Annotation(finding, f"{text}{'' if text.endswith('?') else '.'} {advice([finding], report)}")


def _location(finding: Finding) -> Location:
    """An archive or a workbook has no lines to point at, so its start stands for all that it holds."""
    file, member = split_member(finding.path)
    path = file.replace(os.sep, "/")
    if member is not None or file.lower().endswith(PACKED_SUFFIXES):
        return Location(path)
    start, end = finding.mark
    return Location(path, finding.line, finding.column, finding.column + max(1, end - start), is_exact=True)


def _with_place(finding: Finding, text: str) -> str:
    return f"{finding.path}:{finding.line}:{finding.column}: {text}"


def github_commands(outcomes: Sequence[Outcome]) -> str:
    annotations = _spread_over_files(list(_annotated(outcomes)))
    return "".join(_github_command(finding, text) for finding, text in annotations)


def _spread_over_files(annotations: list[Annotation]) -> list[Annotation]:
    """The files take turns for the annotations that GitHub shows. The rest follow in their own order."""
    earlier: Counter[tuple[str, str]] = Counter()
    turns = []
    for index, (finding, _) in enumerate(annotations):
        turns.append((earlier[finding.path, finding.severity], index))
        earlier[finding.path, finding.severity] += 1

    taken: Counter[str] = Counter()
    shown = []
    for _, index in sorted(turns):
        severity = annotations[index].finding.severity
        if taken[severity] < GITHUB_ANNOTATIONS:
            taken[severity] += 1
            shown.append(index)

    rest = [index for index in range(len(annotations)) if index not in shown]
    return [annotations[index] for index in shown + rest]


def _github_command(finding: Finding, text: str) -> str:
    location = _location(finding)
    path = _github_data(location.path).replace(":", "%3A").replace(",", "%2C")
    where = f"file={path},line={location.line},col={location.column},title=benchlint ({finding.rule})"
    # The log shows only the message, so the place is repeated there.
    return f"::{finding.severity} {where}::{_github_data(_with_place(finding, text))}\n"


def _github_data(text: str) -> str:
    return visible(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def sarif_report(outcomes: Sequence[Outcome]) -> dict[str, object]:
    results = [_sarif_result(finding, text) for finding, text in _annotated(outcomes)]
    return _sarif_log({"invocations": [{"executionSuccessful": True}], "results": results})


def failed_sarif_report(reasons: Sequence[str]) -> dict[str, object]:
    """Without `results`: code scanning closes every alert that a list of them lacks."""
    notifications = [{"level": "error", "message": _sarif_message(reason)} for reason in reasons]
    return _sarif_log({"invocations": [{"executionSuccessful": False, "toolExecutionNotifications": notifications}]})


def _sarif_log(outcome: dict[str, object]) -> dict[str, object]:
    rules = [
        {
            "id": rule.name,
            "shortDescription": _sarif_message(rule.finds),
            "fullDescription": _sarif_message(rule.why),
            "help": _sarif_message(rule.remedy),
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "benchlint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        **outcome,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding, text: str) -> dict[str, object]:
    location = _location(finding)
    path = Path(location.path)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {
        "startLine": location.line,
        "startColumn": location.column,
        "endLine": location.line,
        "endColumn": location.end_column,
    }
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _sarif_message(text if location.is_exact else _with_place(finding, text)),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _sarif_message(text: str) -> dict[str, str]:
    """Braces would make a placeholder. Brackets are plain text, unless they make a link: [text](target)."""
    if "](" in text:
        text = text.replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
