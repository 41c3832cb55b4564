"""What the library raises."""

from collections.abc import Sequence

from benchlint.core.findings import Findings, Place, Report, Rule


class BenchlintError(Exception):
    """The base of every error that benchlint raises on purpose."""


class UsageError(BenchlintError):
    """The job cannot be done as asked: an option, a path, a reference file or the configuration is wrong."""


class UnknownTaskError(UsageError):
    """A harness's run is of a task that benchlint does not score."""


class InvalidRunError(BenchlintError):
    """A run has errors that no safe fix repairs."""

    def __init__(self, reports: Sequence[Report]) -> None:
        super().__init__(reports)
        self.reports = tuple(reports)

    def __str__(self) -> str:
        return "\n".join(
            f"{finding.path}:{finding.line}:{finding.column}: {finding.rule}: {finding.message}"
            for report in self.reports
            for finding in report.findings
        )


class UnreadableError(BenchlintError):
    """Reading cannot go on. For a run this becomes a finding, for a reference file a UsageError."""

    def __init__(self, rule: Rule, message: str, place: Place, remedy: str | None = None) -> None:
        super().__init__(f"{place}: {message}")
        self.rule, self.message, self.place, self.remedy = rule, message, place, remedy

    def report_to(self, findings: Findings) -> None:
        findings.add(self.rule, self.message, self.place, remedy=self.remedy)


class IncompleteCheckError(Exception):
    """Some paths could not be checked. Each argument is a reason."""


def raise_first(findings: Findings) -> None:
    """For a file that is only of use if it is faultless, as a reference is."""
    for finding in findings.listed:
        if finding.rule in findings.blocking and finding.fix is None:
            rule = next(rule for rule, _ in findings.tally if rule.name == finding.rule)
            raise UnreadableError(rule, finding.message, Place(finding.path, finding.line, finding.column))
