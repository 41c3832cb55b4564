"""Findings for programs: JSON, GitHub's workflow commands, and SARIF."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from benchlint import Finding, __version__, registry
from benchlint.fixing import Outcome
from benchlint.schemas import CheckReport, FileEntry, FindingEntry
from benchlint_cli.reports.findings import advice
from benchlint_cli.terminal import visible


def json_report(outcomes: Sequence[Outcome]) -> CheckReport:
    def entry(finding: Finding) -> Any:
        return {key: getattr(finding, key) for key in FindingEntry.__annotations__}

    return CheckReport(
        files=[
            FileEntry(
                path=report.path,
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


def _annotated(outcomes: Sequence[Outcome]) -> Iterator[tuple[Finding, str]]:
    """Each finding with a text that stands alone. The first of its kind says how many are not listed."""
    for report, _, _ in outcomes:
        unlisted = dict(report.unlisted)
        for finding in report.findings:
            more = unlisted.pop((finding.rule, finding.fix), 0)
            text = finding.message + (f" (and {more:,} more that are not listed)" if more else "")
            yield finding, f"{text}{'' if text.endswith('?') else '.'} {advice([finding], report)}"


def github_commands(outcomes: Sequence[Outcome]) -> str:
    def data(text: str) -> str:
        return visible(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    def command(finding: Finding, text: str) -> str:
        path = data(finding.path).replace(":", "%3A").replace(",", "%2C")
        where = f"file={path},line={finding.line},col={finding.column},title=benchlint ({finding.rule})"
        # The log shows only the message, so the place is repeated there.
        message = data(f"{finding.path}:{finding.line}:{finding.column}: {text}")
        return f"::{finding.severity} {where}::{message}\n"

    return "".join(command(finding, text) for finding, text in _annotated(outcomes))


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
            "shortDescription": {"text": rule.finds},
            "fullDescription": {"text": rule.why},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in registry.RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "benchlint", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        **outcome,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding, text: str) -> dict[str, object]:
    path = Path(finding.path)
    location = {
        "artifactLocation": {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))},
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _sarif_message(text),
        "locations": [{"physicalLocation": location}],
    }


def _sarif_message(text: str) -> dict[str, str]:
    # Square brackets would make a link, and braces a placeholder.
    return {"text": text.translate({ord("["): "\\[", ord("]"): "\\]", ord("{"): "{{", ord("}"): "}}"})}
