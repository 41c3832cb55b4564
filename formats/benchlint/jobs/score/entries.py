"""Runs on their way to a score: loaded, reviewed, and set beside the truth item by item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from typing import Annotated, NamedTuple, NotRequired, cast

from benchlint.containers.output import is_read_only
from benchlint.core.errors import UnreadableError, UsageError, raise_first
from benchlint.core.findings import Findings, Report
from benchlint.core.options import as_path
from benchlint.core.texts import Integers, TextLists
from benchlint.core.wording import counted, listed, unknown
from benchlint.jobs.check import review, tidied_run
from benchlint.metrics.statistics import clusters_of
from benchlint.reading.contradictions import refuse_contradictions, refuse_other_references
from benchlint.reading.gates import (
    refuse_other_spellings,
    require_separate_options,
    require_usable_truth,
    require_whole_rotations,
)
from benchlint.reading.identify import Plan
from benchlint.reading.joining import Evidence, joined
from benchlint.reading.loading import RunInput, input_name, load_for_use, refusal
from benchlint.reading.matrix.labels import check_names
from benchlint.reading.matrix.runs import decided
from benchlint.reading.options import Settings
from benchlint.reading.references import unusable
from benchlint.reading.shelf import References, Shelf
from benchlint.rules.answers import Occurrence
from benchlint.rules.ids import check_against
from benchlint.rules.key_names import likely_truth_key
from benchlint.schema.annotations import Category, ManualType, Text
from benchlint.schema.columns import Column
from benchlint.schema.items import IdKind, Items, Locator, Values, id_list

SAME_ITEMS = "Runs are compared item by item, so they need the same ids. Complete them, or score each alone."
MANUAL = Column("manual", Annotated[list[Text], ManualType()])
NO_VALUE = "(none)"


class Entry(NamedTuple):
    path: str | None
    plan: Plan
    references: References
    items: Items
    findings: Findings
    report: Report
    """What `check` would say."""
    habits: Sequence[Occurrence]
    is_editable: bool
    """Whether `check --fix` can rewrite its file."""
    aside: Findings | None
    """What is wrong with its own references."""


def enter(run: RunInput, settings: Settings, shelf: Shelf) -> Entry:
    findings = Findings(input_name(run))
    loaded = load_for_use([run], replace(settings, is_scoring=True), shelf, findings)
    truth = loaded.references.truth
    if truth and loaded.benchmark.is_matrix:
        check_names(truth, loaded.items.concepts)
    loaded = tidied_run(loaded, findings)
    habits = review(loaded, findings)
    items = decided(loaded.items, loaded.references) if loaded.benchmark.is_matrix else loaded.items
    if truth and not settings.by:  # nothing more is sought, so neither the file's text nor a copy of the ids need stay
        items = replace(items, ids=truth.ids if items.ids == truth.ids else items.ids, locator=Locator(findings.path))
    path = as_path(run)
    is_editable = path is not None and loaded.is_editable and not findings.why_unfixable and not is_read_only(path)
    report = findings.report(records=len(loaded.as_written), hidden=settings.hidden_rules())
    return Entry(path, loaded.plan, loaded.references, items, findings, report, habits, is_editable, loaded.shard.aside)


class Common:
    """The items that some runs are scored on, and all that is known of them.

    Without a truth, the first run that has references serves as one for all.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        first = entries[0]
        self.benchmark, self._references = first.plan.benchmark, first.references
        for entry in entries:
            if entry.plan.benchmark is not self.benchmark:
                raise UsageError(
                    f"{entry.findings.path} and {first.findings.path} are runs for different benchmarks, "
                    f"{entry.plan.benchmark.name} and {self.benchmark.name}; "
                    "if they are not, pass --truth or --benchmark"
                )
        self.bearer = None if first.references.truth else _bearer(entries)
        self.truth = first.references.truth or _own_truth(cast(Entry, self.bearer))
        runs = [self._under_its_ids(entry) for entry in entries]
        self.items = self._scored_items(runs[0])
        for entry, run in zip(entries[1:], runs[1:], strict=True):  # with --partial, they may differ
            if run.ids != runs[0].ids:
                _require_ids(self._scored_items(run), id_list(first.findings.path, self.items.ids), entry.findings)
        self.runs = [run.in_order_of(self.items.ids) for run in runs]
        require_usable_truth(self.items)
        is_named = first.plan.settings.benchmark or any(entry.plan.split or entry.plan.task for entry in entries)
        doubt = self.benchmark.doubt(self.items) if self.benchmark.doubt and not is_named else None
        if doubt:
            raise UsageError(f"{first.plan.name} is taken for {self.benchmark.name}, but {doubt}")
        self.items = self.items.with_columns(dict(self._further_columns()))
        require_separate_options(self.items)
        require_whole_rotations(self.items, self.truth, self.benchmark.metric)
        for run in self.runs:
            refuse_other_spellings(run, self.items, self.benchmark.metric)
        present = {column.name for source in self._sources() for column in source.columns}
        for key in (key for key in self.benchmark.needs if key not in present):
            fault = unknown("key", key, self.truth.locator.keys)
            raise UsageError(f"{self.truth.name} does not suit the declaration of {self.benchmark.name}: {fault}")

    def _under_its_ids(self, entry: Entry) -> Items:
        run = entry.items
        if self.bearer is None or entry is self.bearer:
            return run
        are_real = run.id_kind is IdKind.REAL and self.truth.id_kind is IdKind.REAL
        if not are_real or (self.benchmark.goes_by_row and Evidence(run, self.truth).can_test):
            try:
                run = joined(run, [self.truth], self.benchmark.truth_schema.id)
            except UsageError as error:
                raise UsageError(f"{error} (with --truth, each run is joined to that instead)") from None
        _require_ids(run, self.truth, entry.findings)
        refuse_contradictions(run, self.truth)
        refuse_other_references(run, self.truth)
        return run

    def _scored_items(self, run: Items) -> Items:
        """The truth's rows for a run, in the order in which they are scored."""
        truth, ids = self.truth, self.truth.scored
        if len(run) < len(truth):
            ids = sorted(run.ids, key=truth.positions.__getitem__)
            flags = truth.values("scored")
            ids = [key for key in ids if flags is None or flags[truth.positions[key]] is not False]
        if not ids:
            raise UsageError(f"{truth.name} marks none of the run's questions as scored")
        return truth.in_order_of(sorted(ids, key=str) if self.benchmark.metric.sorts_items else ids)

    def _further_columns(self) -> Iterator[tuple[Column, "Values | None"]]:
        """What the truth lacks may be in the questions, or else in a run."""
        for column in self.benchmark.truth_schema.with_role("image", "category", "options"):
            found = (
                (it, own)
                for it in self._sources()
                for own in it.columns
                if (own.name, own.role) == (column.name, column.role)
            )
            for source, own in islice(found, 1):
                yield column, source.in_order_of(self.items.ids).fetch(own)
        if self._references.settings.manual is not None:
            manual = self._references.read(self._references.settings.manual, "truth")
            missing = [key for key in self.items.ids if key not in manual.positions]
            if missing:
                raise UsageError(f"{manual.name} lacks {counted(len(missing), 'id')} of the truth: {listed(missing)}")
            yield MANUAL, manual.in_order_of(self.items.ids).references

    def _sources(self) -> list[Items]:
        return [self.items, *filter(None, [self._references.questions]), *self.runs]

    def with_run(self, run: Items) -> Items:
        """The whole table, for a metric."""
        items = self.items.with_columns({self.benchmark.schema.prediction: run.predictions})
        return replace(items, concept_count=run.concept_count, concepts=run.concepts)

    @cached_property
    def clusters(self) -> Integers | None:
        if self.benchmark.unit == "image":
            return clusters_of(self.items.ids)
        return self.benchmark.metric.sample(self.items)

    @cached_property
    def digest(self) -> str:
        metric, data = self.benchmark.metric, self._references.settings.truth
        compute = partial(metric.digest, self.truth.ids, self.truth.references)
        if self.bearer:
            return compute()
        return self._references.shelf.get(data, (type(metric), self.benchmark.truth), compute)

    @cached_property
    def questions(self) -> Sequence[object] | None:
        source = next((it for it in self._sources() if it.column("question")), None)
        return source.in_order_of(self.items.ids).values("question") if source else None

    def names_under(self, key: str, run: Items) -> TextLists:
        """The groups that each item is in, by any key."""
        declared = [it for it in self.items.columns if it.role == "category" and it.name == key]
        column = declared[0] if declared else _breakdown_column(key)
        sources = [*self._sources()[: -len(self.runs)], run, *self.runs]
        for source in sources:
            names = source.in_order_of(self.items.ids).fetch(column)
            if names is not None:
                return TextLists.of([texts or [NO_VALUE] for texts in cast(TextLists, names)])
        known = [name for source in sources for name in source.locator.keys if not name.startswith("<")]
        raise UsageError(f"--by: {unknown('key or column', key, dict.fromkeys(known))}")

    @property
    def id_key(self) -> str:
        """What to call the ids, which may not be the benchmark's."""
        are_its_rows = self.truth.id_kind in (IdKind.ROW, IdKind.POSITION) and self.benchmark.goes_by_row
        if self.bearer is None or self.truth.id_kind is IdKind.REAL or are_its_rows:
            return self.benchmark.schema.id.name
        return self.bearer.plan.harness.own_id if self.bearer.plan.harness else "row"


@cache
def _breakdown_column(key: str) -> Column:
    return Column(key, NotRequired[Category])


def _bearer(entries: Sequence[Entry]) -> Entry:
    for entry in entries:
        if entry.items.column("references"):
            return entry
    plan = entries[0].plan
    whereabouts = plan.benchmark.splits[plan.split].truth if plan.split else ""
    if whereabouts:
        raise UsageError(
            f"{plan.name} has no references, as it is for {plan.split}: {whereabouts}. With a truth, pass --truth"
        )
    used = plan.keys.fields.values() if plan.keys else ()
    key = None if plan.harness else likely_truth_key(key for key in entries[0].items.locator.keys if key not in used)
    raise UsageError(
        f"{plan.name} has no references of its own: pass --truth" + (f", or --truth-key {key}" if key else "")
    )


def _own_truth(bearer: Entry) -> Items:
    """In the order of the ids, which may be rows of the split."""
    try:
        raise_first(bearer.aside or Findings(""))
    except UnreadableError as error:
        raise unusable("truth", error.place, error.message) from None
    ids = bearer.items.ids
    return bearer.items.in_order_of(sorted(cast(Sequence[int], ids)) if len(set(map(type, ids))) == 1 else ids)


def _require_ids(run: Items, expected: Items, findings: Findings) -> None:
    if not check_against(run, expected, expected.scored, findings, SAME_ITEMS):
        raise refusal(findings)
