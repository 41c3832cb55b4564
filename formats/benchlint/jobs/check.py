"""`check`: everything that is wrong with a run."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, Unpack

from benchlint.benchmarks.catalog import Catalog
from benchlint.containers.source import content_suffix
from benchlint.core.errors import UsageError
from benchlint.core.findings import DEFAULT_MAX_FINDINGS, Findings, Report
from benchlint.core.progress import collection_paused
from benchlint.core.wording import counted, listed
from benchlint.reading.loading import Loaded, RunInput, input_name, load
from benchlint.reading.opening import SUFFIXES
from benchlint.reading.options import Options, Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.answers import (
    CAPITALS_AND_PERIODS,
    SENTENCES,
    Habit,
    Occurrence,
    name_options,
    report_habits,
    survey,
    tidied,
)
from benchlint.rules.ids import PAD_REMEDY
from benchlint.rules.upload import NOT_UPLOADABLE, Purpose, check_worth_uploading

NOT_EDITABLE = "only plain text files are fixed in place; see `benchlint convert` and its --tidy"
HARNESS_FILE = "a harness's file is never rewritten; see `benchlint convert` and its --tidy"


class Inspection(NamedTuple):
    report: Report
    findings: Findings
    loaded: Loaded | None

    def reported_again(self, settings: Settings) -> "Inspection":
        """After more has been found."""
        old, hidden = self.report, settings.hidden_rules()
        report = self.findings.report(old.benchmark, old.format, old.records, hidden=hidden, strict=settings.strict)
        return self._replace(report=report)


def check(
    run: RunInput,
    *,
    submission: bool = False,
    strict: bool = False,
    partial: bool = False,
    select: Collection[str] | None = None,
    ignore: Collection[str] = (),
    max_findings: int = DEFAULT_MAX_FINDINGS,
    **options: Unpack[Options],
) -> Report:
    """Find what is wrong with a run: a path, a list of records, a matrix or a typed run."""
    policy = {"submission": submission, "strict": strict, "partial": partial, "select": select, "ignore": ignore}
    return inspect(run, Settings.of(options, Options, max_findings=max_findings, **policy), Shelf()).report


@collection_paused()
def inspect(
    run: RunInput, settings: Settings, shelf: Shelf, *, keep_edits: bool = False, edited: bytes | None = None
) -> Inspection:
    hidden = settings.hidden_rules()
    findings = Findings(input_name(run), settings.max_findings, keep_edits=keep_edits)
    loaded = load([run], settings, shelf, findings, edited)
    if loaded is None:
        report = findings.report(settings.benchmark, _format_by_name(findings.path, settings.catalog), hidden=hidden)
        return Inspection(report, findings, None)
    format_name = settings.catalog.format_name(loaded.benchmark, loaded.items.format)
    found = review(loaded, findings)
    if settings.submission:
        _check_packing(loaded, format_name, findings)
        _check_unscored(loaded, findings)
        if found:
            check_worth_uploading(loaded.items, found, findings, minds_capitals=loaded.benchmark.upload.minds_capitals)
    if not loaded.is_editable:
        findings.why_unfixable = findings.why_unfixable or (HARNESS_FILE if loaded.plan.harness else NOT_EDITABLE)
    records = len(loaded.as_written)
    report = findings.report(loaded.benchmark.name, format_name, records, hidden=hidden, strict=settings.strict)
    if settings.submission and report.unchecked and not report.errors:
        raise UsageError(f"--submission cannot vouch for {report.path}: {'; '.join(report.unchecked)}")
    return Inspection(report, findings, loaded)


def review(loaded: Loaded, findings: Findings) -> list[Occurrence]:
    """Report what shows only in a whole run, and what could not be checked."""
    benchmark, references, settings = loaded.benchmark, loaded.references, loaded.plan.settings
    if not loaded.items.whole:
        findings.unchecked.append("ids not checked: part of the file could not be read")
    if not loaded.items.whole or not len(loaded.items):
        return []
    if benchmark.id_option not in settings.given():
        flag = f"--{benchmark.id_option}"
        by_number = f"only the number of ids was checked: pass {flag} to check each"
        flags = f"{flag} or --split" if benchmark.splits and not settings.submission else flag
        findings.unchecked.append(by_number if loaded.plan.split else f"ids not checked: pass {flags}")
    if benchmark.is_matrix:
        from benchlint.reading.matrix.runs import review_concepts

        review_concepts(loaded.items, references, findings)
    purpose: Purpose = "upload" if settings.submission else "score" if settings.is_scoring else "check"
    for run_check in benchmark.checks:
        run_check(loaded.items, purpose, findings)
    return review_answers(loaded, findings)


def review_answers(loaded: Loaded, findings: Findings) -> list[Occurrence]:
    found = survey(loaded.as_written.predictions, habits_of(loaded))
    report_habits(loaded.as_written, found, [split.records for split in loaded.benchmark.splits.values()], findings)
    return found


def habits_of(loaded: Loaded) -> list[Habit]:
    """Multiple choices dictate how answers are spelt, and a plain run of them looks like one of VQA."""
    references, settings = loaded.references, loaded.plan.settings
    has_choices = references.questions and references.questions.column("choices")
    is_told = settings.benchmark or loaded.plan.split or loaded.plan.harness or references.truth
    if has_choices or (not is_told and name_options(loaded.items.predictions)):
        return [habit for habit in loaded.benchmark.habits if habit not in (CAPITALS_AND_PERIODS, SENTENCES)]
    return list(loaded.benchmark.habits)


def tidied_run(loaded: Loaded, findings: Findings) -> Loaded:
    """As --tidy asks, if it is given."""
    if not loaded.plan.settings.tidy:
        return loaded
    if loaded.references.questions and loaded.references.questions.column("choices"):
        raise UsageError("--tidy would change answers that must be verbatim among the choices")
    answers = loaded.items.answers
    changed = tidied(answers, habits_of(loaded))
    findings.note(f"tidied {counted(sum(map(str.__ne__, changed, answers)), 'answer')} of {findings.path}")
    items = loaded.items.with_predictions(changed)
    return replace(loaded, items=items, as_written=items)


def _check_unscored(loaded: Loaded, findings: Findings) -> None:
    """Where the questions that are given are themselves only the scored ones."""
    run, benchmark, questions = loaded.items, loaded.benchmark, loaded.references.questions
    if not benchmark.upload.wants_unscored or not questions or len(questions.scored) < len(questions):
        return
    if questions.column("scored") or len(run) in (split.records for split in benchmark.splits.values()):
        message = f"these {len(run):,} are only the balanced questions; the server wants the others too"
        findings.add(NOT_UPLOADABLE, message, remedy=PAD_REMEDY)


def _check_packing(loaded: Loaded, format_name: str, findings: Findings) -> None:
    benchmark, schema = loaded.benchmark, loaded.benchmark.schema
    wanted = loaded.plan.settings.catalog.format_name(benchmark, benchmark.upload.container)
    if format_name != wanted:
        findings.add(NOT_UPLOADABLE, f"{format_name} is a working format; the server takes only {wanted}")
    elif benchmark.upload.zipped_as:
        members = loaded.source.members if loaded.source else []
        if members != [benchmark.upload.zipped_as]:
            held = f"the zip holds {listed(members)}" if members else "the run is in no zip"
            remedy = "`benchlint convert RUN --ids IDS -o NAME.zip` writes it."
            findings.add(
                NOT_UPLOADABLE, f"{held}; the upload is one that holds only {benchmark.upload.zipped_as}", remedy=remedy
            )
    elif loaded.source and loaded.source.archived:
        findings.add(NOT_UPLOADABLE, "the run is in an archive; the server takes the plain file")
    elif loaded.plan.keys and not loaded.plan.keys.spells(schema):
        findings.add(NOT_UPLOADABLE, f"the server reads only the keys {listed(schema.required_keys)}")


def _format_by_name(path: str, catalog: Catalog) -> str:
    container = SUFFIXES.get(content_suffix(path), "unknown")
    owners = [benchmark.name for benchmark in catalog.inferred if benchmark.upload.container == container]
    return owners[0] if owners and container != "csv" else container
