"""`check`: everything that is wrong with a run."""

from collections.abc import Collection
from typing import NamedTuple, Unpack

from benchlint import registry
from benchlint.containers.source import content_suffix
from benchlint.core import rules
from benchlint.core.collector import collection_paused
from benchlint.core.errors import UsageError
from benchlint.core.findings import DEFAULT_MAX_FINDINGS, Findings, Report
from benchlint.core.options import Job, Options
from benchlint.loading import Loaded, RunInput, check_references, input_name, load
from benchlint.rules import ids


class Policy(NamedTuple):
    """Which findings to show, and which of them fail a run."""

    select: Collection[str] | None = None
    ignore: Collection[str] = ()
    strict: bool = False
    max_findings: int = DEFAULT_MAX_FINDINGS

    def hidden(self) -> set[str]:
        selected = registry.RULES if self.select is None else _rule_names(self.select)
        return (registry.RULES.keys() - selected) | _rule_names(self.ignore)


def _rule_names(names: Collection[str]) -> set[str]:
    return {registry.rule_named(name).name for name in (names.split(",") if isinstance(names, str) else names)}


class Inspection(NamedTuple):
    report: Report
    findings: Findings
    loaded: Loaded | None


def check(
    run: RunInput,
    *,
    submission: bool = False,
    strict: bool = False,
    select: Collection[str] | None = None,
    ignore: Collection[str] = (),
    max_findings: int = DEFAULT_MAX_FINDINGS,
    **options: Unpack[Options],
) -> Report:
    """Find what is wrong with a run: a path, a list of records, a matrix or a typed run."""
    return inspect(run, Job(options, submission=submission), Policy(select, ignore, strict, max_findings)).report


@collection_paused()
def inspect(
    run: RunInput, job: Job, policy: Policy, *, keep_edits: bool = False, content: bytes | None = None
) -> Inspection:
    hidden = policy.hidden()
    if job.submission:  # no error may be hidden from the question "can I upload this?"
        hidden = {name for name in hidden if registry.RULES[name].severity != "error"}
    findings = Findings(input_name(run), policy.max_findings, keep_edits=keep_edits)
    loaded = load(run, job, findings, content)
    format_name, records = registry.SUFFIXES.get(content_suffix(findings.path), "unknown"), 0
    if loaded:
        format_name, records = loaded.reading.format, len(loaded.reading.run)
        _judge(loaded, job, findings)
    report = findings.report(format_name, records, hidden=hidden, strict=policy.strict)
    if job.submission and report.unchecked and not report.errors:
        raise UsageError(f"--submission cannot vouch for {report.path}: {'; '.join(report.unchecked)}")
    return Inspection(report, findings, loaded)


def _judge(loaded: Loaded, job: Job, findings: Findings) -> None:
    benchmark, reading = loaded.benchmark, loaded.reading
    given = [option for option in ("split", *benchmark.reference_options) if job.options.get(option) is not None]
    flags = f"--{benchmark.reference_options[0]} or --split"
    if (split := job.options.get("split")) and split not in benchmark.splits:
        raise UsageError(f"{findings.path} is a run for {benchmark.title}, which has no split {split}")
    if job.submission:
        _check_format(loaded, findings)
    distinct = ids.check_repeats(reading, findings)
    check_references(benchmark, distinct, job, findings)
    if not reading.whole:
        findings.unchecked.append("ids not checked: part of the file could not be read")
    elif len(reading.run):
        if benchmark.reference_options[0] not in given:
            what = f"only the number of ids was checked: pass --{benchmark.reference_options[0]} to check each"
            findings.unchecked.append(what if "split" in given else f"ids not checked: pass {flags}")
        benchmark.review(reading, len(distinct.run), job, findings)
    if not reading.editable:
        findings.why_unfixable = findings.why_unfixable or _NOT_EDITABLE


_NOT_EDITABLE = "only plain text files are fixed in place; see `benchlint convert` and its --tidy"


def _check_format(loaded: Loaded, findings: Findings) -> None:
    reading = loaded.reading
    if reading.format != loaded.benchmark.name:
        findings.add(
            rules.NOT_UPLOADABLE, f"{reading.format} is a working format; the server takes only {loaded.benchmark.name}"
        )
    elif loaded.archived:
        findings.add(rules.NOT_UPLOADABLE, "the run is in an archive; the server takes the plain file")
