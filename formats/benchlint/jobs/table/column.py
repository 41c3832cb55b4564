"""One task's column: which run fills each cell, and from which source."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, NamedTuple

from benchlint.config import Configs
from benchlint.core.errors import BenchlintError, UsageError
from benchlint.core.progress import collect_recent
from benchlint.core.wording import percent
from benchlint.jobs.folders import UNREADABLE, Run
from benchlint.jobs.score.entries import Entry
from benchlint.jobs.table.audit import OTHER_TRUTH, Audit
from benchlint.jobs.table.cell import Reading, fault_of, measures_side_by_side
from benchlint.jobs.table.result import Cell, Heading, PassedOver, Remark
from benchlint.metrics.contrast import Contrast, Measure
from benchlint.metrics.measures import Mean
from benchlint.metrics.permutation import holm
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf, cached_truths
from benchlint.reading.side_files import IN_PERCENT
from benchlint.rules.folders import DIFFERENT_TRUTHS, LIMITED_RUN, UNSCORED_RUN

LOGGED_ROUNDING = 1e-3
"""In points: some tasks log five decimals of a fraction."""


class Request(NamedTuple):
    """What holds for every column."""

    baseline: str | None = None
    only_logged: bool = False
    truths: Mapping[str, tuple[str, ...]] = {}
    partial: bool = False
    tidy: bool = False
    seed: int = 0

    def settings(self, path: str, configs: Configs) -> Settings:
        config = configs.of(path)
        configured = config.settings(path)
        configured.update(submission=False, tidy=self.tidy)
        truths = {**config.truths, **self.truths}
        # A truth that is given for a benchmark wins over those that are configured for its splits.
        for split, benchmark in config.catalog.splits.items():
            if benchmark.name in self.truths and split not in self.truths:
                truths[split] = self.truths[benchmark.name]
        return Settings(
            **configured, partial=self.partial, seed=self.seed, truths=truths, lenient=frozenset(configured)
        )


class Task(NamedTuple):
    name: str
    rows: Mapping[str, Sequence[Run]]
    measures: Mapping[str, str | None]
    """By the title of each column that is wanted of it; None stands for the headline."""

    def size(self) -> int:
        return sum(os.path.getsize(run.path) for runs in self.rows.values() for run in runs)


@dataclass
class Filled:
    """A task's part of the table."""

    headings: dict[str, Heading] = field(default_factory=dict)
    cells: dict[str, dict[str, Cell]] = field(default_factory=dict)
    """By column, then by row."""
    findings: list[Remark] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    identical: list[dict[str, str]] = field(default_factory=list)
    """Each set of rows with the same answers, with their paths."""
    truths: dict[str, str] = field(default_factory=dict)


def filled(task: Task, request: Request) -> Filled:
    try:
        return _Filling(task, request).filled()
    except Exception as error:
        return Filled(findings=[fault_of(next(iter(task.rows.values()))[0].path, error)])


class _Filling:
    def __init__(self, task: Task, request: Request) -> None:
        self._task, self._request = task, request
        self._shelf, self._result = Shelf(), Filled()
        self._audit = Audit(task.name, task.rows, request.baseline)
        self._configs = Configs()
        self._sizes = {run.task: run.account.size for runs in task.rows.values() for run in runs if run.account.size}
        self._passed_over: dict[Reading, str] = {}
        self._bearer: Entry | None = None
        """The first whole run with references of its own."""

    def filled(self) -> Filled:
        by_row = self._read_all()
        chosen = [best for readings in by_row if (best := self._choose(readings))]
        for title, measure in self._task.measures.items():
            self._fill(title, measure, chosen)
        alike: dict[int | None, dict[str, str]] = {}
        for reading in (reading for reading in chosen if reading.fingerprint is not None):
            alike.setdefault(reading.fingerprint, {})[reading.row] = reading.run.path
        self._result.identical = [rows for rows in alike.values() if len(rows) > 1]
        self._result.findings = list(self._audit.findings())
        return self._result

    def _read_all(self) -> list[list[Reading]]:
        """Each row's runs, the newest first. Those behind a whole and sound one are read only for their prompts."""
        runs = [run for runs in self._task.rows.values() for run in runs]
        settings = self._request.settings(runs[0].path, self._configs)
        cached = cached_truths([run.path for run in runs if run.has_answers], settings, runs[0].split)
        by_row = []
        for row, runs_of_row in self._task.rows.items():
            readings: list[Reading] = []
            for run in sorted(runs_of_row, key=attrgetter("recency"), reverse=True):
                settings = self._request.settings(run.path, self._configs)
                if run.benchmark not in settings.truths:
                    settings = replace(settings, truths={**cached, **settings.truths})
                benchmark = settings.catalog.benchmarks.get(run.benchmark or "")
                reading = Reading(
                    row, run, settings, benchmark, is_partial=bool(run.account.limit), size=run.account.done
                )
                if run.has_answers:
                    is_needed = not any(self._is_usable(it) and not it.is_partial for it in readings)
                    with _costing_only(reading):
                        self._read(reading, scores=is_needed and (settings.partial or not reading.is_partial))
                else:
                    self._audit.compare_prompts(reading)
                readings.append(reading)
            by_row.append(readings)
        for reading in (reading for readings in by_row for reading in readings if self._bearer):
            if reading.lacks_truth:
                with _costing_only(reading), suppress(BenchlintError):  # if they cannot be matched, it has no truth
                    reading.score(reading.entry(self._shelf), self._bearer)
                    reading.fault = None
        return by_row

    def _read(self, reading: Reading, *, scores: bool) -> None:
        run, (items, entry) = reading.run, reading.read(self._shelf)
        if not run.account.done and (size := self._sizes.get(run.task)):  # a trial may have lost its results file
            reading.run = run._replace(account=run.account._replace(size=size, done=len(items)))
            reading.is_partial |= len(items) < size
        kind = entry.plan.kind_of_prompt if entry else run.harness and run.harness.name
        self._audit.compare_prompts(reading, items, kind and (kind, items.id_kind))
        if entry is None or not scores or self._request.only_logged:
            return
        if not entry.references.truth and not items.column("references"):
            reading.lacks_truth = True
            return
        try:
            reading.score(entry)
        except UsageError:
            if reading.benchmark:  # otherwise, it only looked like multiple choice
                reading.lacks_truth = not entry.references.truth  # its own may be incomplete, and a neighbour's serve
                raise
        if reading.measures and not reading.is_partial and not entry.references.truth:
            self._bearer = self._bearer or entry

    def _is_usable(self, reading: Reading) -> bool:
        has_figure = any(reading.logged_figure(measure) is not None for measure in self._task.measures.values())
        is_allowed = self._request.partial or not reading.is_partial
        return is_allowed and not reading.fault and (has_figure or bool(reading.measures))

    def _choose(self, readings: Sequence[Reading]) -> Reading | None:
        best = min(filter(self._is_usable, readings), key=attrgetter("is_partial"), default=None)
        is_older = False
        for reading in readings:
            limit = reading.run.account.limit
            if limit:
                self._audit.warn(LIMITED_RUN, reading, limit)
            if reading is best:
                is_older = not best.is_partial
                continue
            if reading.run.account.is_unreadable and not reading.fault and not self._is_usable(reading):
                reading.fault = Remark(UNSCORED_RUN.name, "error", reading.run.path, f"its figure is in {UNREADABLE}")
            if reading.fault and not is_older:
                self._audit.add(reading, reading.fault)
            if best and (is_older or self._is_usable(reading)):
                is_tie = reading.run.recency == best.run.recency
                reason = "nothing tells if it is older than the run that is shown" if is_tie else "an older run"
            else:
                reason = self._lack(reading)
            self._passed_over[reading] = reading.fault.message if reading.fault else limit or reason
        return best

    def _lack(self, reading: Reading) -> str:
        if self._request.only_logged or not reading.run.has_answers:
            return "no clear figure is logged"
        return f"{'no truth' if reading.benchmark else 'an unknown task'}, and no clear figure is logged"

    def _fill(self, title: str, wanted: str | None, chosen: Sequence[Reading]) -> None:
        benchmark = next((it.benchmark for it in chosen if it.benchmark), None)
        for reading in (*chosen, *self._passed_over):
            reading.benchmark = reading.benchmark or benchmark
        if benchmark and wanted not in (None, *benchmark.metric.labels):
            benchmark = None
        leads = Counter(it.run.account.lead for it in chosen if it.run.account.lead)
        name = wanted or (benchmark.metric.measure if benchmark else max(leads, key=leads.__getitem__, default=""))
        figures = {it: figure for it in chosen if (figure := it.logged_figure(name)) is not None}
        measures = {it: it.measures[name] for it in chosen if name in it.measures}
        # One run that has only the harness's figure takes the whole column there, so that all are marked alike.
        is_scored = bool(measures) and figures.keys() <= measures.keys()
        scale = benchmark.metric.scales.get(name, 100) if benchmark else 100
        is_fraction = not benchmark and name != IN_PERCENT and all(abs(figure) <= 1 for figure in figures.values())
        factor = 100 if is_fraction and figures else 1
        if is_scored:
            scale = max((measure.scale for it, measure in measures.items() if not it.is_partial), default=scale)
            cells = {
                it: self._audit.scored_cell(title, it, measure, figures.get(it)) for it, measure in measures.items()
            }
            if truth := next((it.truth for it in measures if it.truth), None):
                self._result.truths[title] = truth
        else:
            cells, measures = _logged_cells({it: factor * figure for it, figure in figures.items()})
            if not benchmark and name != IN_PERCENT:
                for reading in self._audit.stray_fractions(title, figures):
                    cells[reading] = cells[reading]._replace(is_doubtful=True)
        for reading in (reading for reading in chosen if reading not in cells):
            self._passed_over[reading] = f"it has no {'' if is_scored else 'logged '}{name} for {title}"
        self._list_passed_over(name, factor)
        self._audit.compare_truths(title, [it for it in cells if not it.is_partial], is_scored=is_scored)
        for reading, contrast in self._contrasts(title, measures, name if is_scored else None).items():
            cells[reading] = cells[reading]._replace(versus_baseline=contrast)
        for reading in self._audit.having(DIFFERENT_TRUTHS, title):
            cells[reading] = cells[reading]._replace(is_doubtful=True)
        is_known = bool(benchmark and (benchmark.like or any(it.run.split for it in chosen)))
        source: Literal["scored", "logged"] = "scored" if is_scored else "logged"
        is_lower = not benchmark and any(name in it.run.account.lower_is_better for it in chosen)
        known_as = benchmark.name if benchmark else None
        self._result.headings[title] = Heading(known_as, name, source, scale, is_known, is_lower)
        self._result.cells[title] = {reading.row: cell for reading, cell in cells.items()}

    def _contrasts(
        self, title: str, measures: Mapping[Reading, Measure], scored: str | None
    ) -> dict[Reading, Contrast]:
        """For the runs that can be paired with the baseline's. `scored` is the measure, unless it is a logged one."""
        first = next((it for it in measures if it.row == self._request.baseline), None)
        contrasts, seed = {}, self._request.seed
        for reading, measure in measures.items():
            if first is None or reading is first:
                continue
            if (reading.scored_on == first.scored_on) if scored else (reading.logged_on == first.logged_on):
                contrasts[reading] = measure.versus(measures[first], seed)
            elif scored:  # harnesses number the items in their own ways
                with suppress(BenchlintError):
                    theirs, ours = measures_side_by_side([first, reading], scored, self._shelf)
                    # The test is on one truth, and says nothing of a figure that came from another.
                    if abs(ours.value - measure.value) <= measure.scale / 100:
                        contrasts[reading] = ours.versus(theirs, seed)
                    else:
                        self._audit.warn(DIFFERENT_TRUTHS, reading, f"{OTHER_TRUTH} {first.row}", title)
        corrected = holm([contrast.p_value for contrast in contrasts.values()])
        return {it: contrasts[it]._replace(p_holm=p_holm) for it, p_holm in zip(contrasts, corrected, strict=True)}

    def _list_passed_over(self, measure: str, factor: float) -> None:
        """With their figures as the column would show them."""
        for reading, reason in self._passed_over.items():
            figure = reading.logged_figure(measure or None)
            logged = "" if figure is None else f"; it logged {percent(factor * figure)}"
            self._result.passed_over.append(PassedOver(reading.run.path, reason + logged))
        self._passed_over.clear()


@contextmanager
def _costing_only(reading: Reading) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reading.fault = fault_of(reading.run.path, error)
    collect_recent()


def _logged_cells(figures: Mapping[Reading, float]) -> tuple[dict[Reading, Cell], dict[Reading, Measure]]:
    """With a measure for each run whose figure is the mean of a number for each item."""
    cells, measures = {}, dict[Reading, Measure]()
    for reading, value in figures.items():
        for scale in (100, 1):
            values = None if reading.verdicts is None else scale * reading.verdicts
            if values is not None and 0 <= values.min() <= values.max() <= 100:
                if abs(values.mean() - value) < LOGGED_ROUNDING:
                    measures[reading] = Mean(values)
                break
        interval = measures[reading].interval() if reading in measures else None
        cells[reading] = Cell(value, reading.run.path, interval, value, reading.is_partial)
    return cells, measures
