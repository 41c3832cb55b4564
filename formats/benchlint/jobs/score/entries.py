"""Runs on their way to a score: loaded, reviewed, and set beside the truth item by item."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from benchlint.containers.output import is_read_only
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Report
from benchlint.core.options import Settings, as_path
from benchlint.core.reading import IdKind, Locator, Reading
from benchlint.core.runs import Id
from benchlint.core.texts import Integers, TextLists
from benchlint.core.wording import quoted
from benchlint.jobs.check import review, tidy_answers
from benchlint.reading.harnesses import HARNESSES
from benchlint.reading.joining import Evidence, joined
from benchlint.reading.loading import Loaded, RunInput, input_name, load_for_use, refusal
from benchlint.reading.matrix.labels import check_names
from benchlint.reading.references import References, Shelf
from benchlint.references.own import has_own_references, own_truth
from benchlint.references.reference import Reference
from benchlint.rules import ids, keys
from benchlint.rules.answers import Occurrence
from benchlint.rules.catalog import hidden_rules

FEWEST_TO_SUSPECT = 20
SAME_ITEMS = "Runs are compared item by item, so they need the same ids. Complete them, or score each alone."


class Entry(NamedTuple):
    path: str | None
    reading: Reading
    references: References
    findings: Findings
    report: Report
    """What `check` would say."""
    habits: Sequence[Occurrence]
    is_editable: bool
    """Whether `check --fix` can rewrite its file."""
    is_the_truth: bool = False
    id_key: str | None = None
    """What to call its ids, if they are not the benchmark's."""


class Aligned(NamedTuple):
    """An entry whose records are the items to score, in the order in which they are scored."""

    entry: Entry
    truth: Reference
    rows: Integers | None
    """The items' positions in the truth; None for all of them in turn."""

    def of_items(self, lists: TextLists) -> TextLists:
        return lists if self.rows is None else lists.take(self.rows)


def enter(run: RunInput, settings: Settings, shelf: Shelf) -> Entry:
    findings = Findings(input_name(run))
    loaded = load_for_use([run], settings, shelf, findings)
    reading, truth = loaded.reading, loaded.references.truth
    if truth and loaded.benchmark.is_matrix:
        check_names(truth, reading.concepts)
    if truth:
        _refuse_the_truth_as_run(reading, loaded.benchmark.schema.prediction.name, truth, findings)
    if loaded.references.settings.tidy:
        loaded = _tidied(loaded, findings)
        reading = loaded.reading
    habits = review(loaded, findings)
    if truth:  # nothing more can be found, so neither the file's text nor a copy of the ids need stay in memory
        same_ids = truth.ids if reading.ids == truth.ids else reading.ids
        reading = replace(reading, ids=same_ids, locator=Locator(findings.path))
    path = as_path(run)
    is_editable = path is not None and loaded.is_editable and not findings.why_unfixable and not is_read_only(path)
    report = findings.report(records=len(loaded.as_written), hidden=hidden_rules(settings))
    return Entry(path, reading, loaded.references, findings, report, habits, is_editable)


def _tidied(loaded: Loaded, findings: Findings) -> Loaded:
    answers = tidy_answers(cast(list[str], loaded.reading.predictions), loaded.references, findings)
    reading = replace(loaded.reading, predictions=answers)
    return loaded._replace(reading=reading, as_written=reading)


def _refuse_the_truth_as_run(reading: Reading, own_key: str, truth: Reference, findings: Findings) -> None:
    """No model is right every time, so then another key of any name probably holds its output."""
    if not reading.suspects or len(reading) < FEWEST_TO_SUSPECT:
        return
    for row, prediction in zip(truth.rows_of(reading.ids).tolist(), reading.predictions, strict=True):
        if not _is_right(prediction, truth.answers[row]):
            return
    other = reading.suspects[0]
    message = (
        f"{quoted(own_key)} is among the references every time, so the model's output may be under {quoted(other)}; "
        f"{keys.choice_of_key(other, own_key)}"
    )
    findings.add(keys.AMBIGUOUS_ANSWER, message, reading.locator.place(0, "prediction"))
    raise refusal(findings)


def _is_right(prediction: object, references: list[str]) -> bool:
    if isinstance(prediction, list):
        return set(prediction) == set(references)
    return str(prediction).strip().casefold() in [text.strip().casefold() for text in references]


def on_common_items(entries: Sequence[Entry]) -> list[Aligned]:
    """Without a truth, the first run that carries references serves as one for all."""
    first = entries[0]
    benchmark, truth = first.references.benchmark, first.references.truth
    for entry in entries:
        if entry.references.benchmark is not benchmark:
            raise UsageError(
                f"{entry.findings.path} and {first.findings.path} are runs for different benchmarks, "
                f"{entry.references.benchmark.name} and {benchmark.name}; if they are not, pass --truth or --benchmark"
            )
    if truth is None:
        bearer = next((it for it in entries if has_own_references(it.reading, benchmark.truth_schema)), None)
        if bearer is None:
            raise UsageError(f"{first.findings.path} has no references of its own: pass --truth")
        truth = own_truth(bearer.reading, benchmark.truth_schema)
        entries = [_beside(entry, bearer, truth) for entry in entries]
    aligned = [_aligned(entry, truth) for entry in entries]
    items = ids.IdList(first.findings.path, cast(list[Id], aligned[0].entry.reading.ids))
    for other in aligned[1:]:  # with --partial, they may differ
        _require_ids(other.entry, items)
    return aligned


def _beside(entry: Entry, bearer: Entry, truth: Reference) -> Entry:
    """Under the ids of the run whose references serve as the truth."""
    entry = entry._replace(is_the_truth=entry is bearer, id_key=_own_id_key(bearer))
    if entry.is_the_truth:
        return entry
    are_real = entry.reading.id_kind is IdKind.REAL and bearer.reading.id_kind is IdKind.REAL
    is_testable = Evidence(entry.reading, truth.schema).can_test(truth)
    if not are_real or (entry.references.benchmark.goes_by_row and is_testable):
        try:
            entry = entry._replace(reading=joined(entry.reading, [truth]))
        except UsageError as error:
            raise UsageError(f"{error} (with --truth, each run is joined to that instead)") from None
    _require_ids(entry, truth)
    return entry


def _own_id_key(entry: Entry) -> str | None:
    id_kind, counts_rows = entry.reading.id_kind, entry.reading.id_kind in (IdKind.ROW, IdKind.POSITION)
    if id_kind is IdKind.REAL or (counts_rows and entry.references.benchmark.goes_by_row):
        return None
    return next((harness.own_id for harness in HARNESSES if harness.name == entry.reading.harness), "row")


def _require_ids(entry: Entry, expected: ids.IdList) -> None:
    if not ids.check_against(entry.reading, expected, expected.ids, entry.findings, SAME_ITEMS):
        raise refusal(entry.findings)


def _aligned(entry: Entry, truth: Reference) -> Aligned:
    run_ids, by_id = entry.reading.ids, entry.references.benchmark.metric.sorts_items
    if run_ids == truth.ids and truth.scored is truth.ids and not by_id:
        return Aligned(entry, truth, None)
    rows = truth.rows_of(run_ids)
    order = (np.array(run_ids) if by_id else rows).argsort()
    flags = truth.with_role("scored")
    if flags is not None:
        order = order[[flags[row] is not False for row in rows[order].tolist()]]
    if not len(order):
        raise UsageError(f"{truth.name} marks none of the run's questions as scored")
    is_whole_truth = len(order) == len(truth.ids) and not by_id
    entry = entry._replace(reading=entry.reading.take(order.data))
    return Aligned(entry, truth, None if is_whole_truth else rows[order])
