"""One run on its way to a cell: read, scored if it can be, and reduced to what its column needs."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, cast

import numpy as np

from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import VLMEVALKIT, Harness
from benchlint.containers.base import Container
from benchlint.core.errors import BenchlintError, InvalidRunError, UnreadableError, UsageError, raise_first
from benchlint.core.findings import Findings
from benchlint.jobs.folders import Run
from benchlint.jobs.score.entries import Common, Entry, enter
from benchlint.jobs.score.figures import scored
from benchlint.jobs.score.result import Logged
from benchlint.jobs.table.result import Remark
from benchlint.metrics.contrast import Measure
from benchlint.metrics.evaluation import Cause
from benchlint.metrics.statistics import Floats
from benchlint.reading.keys import first_key_of
from benchlint.reading.loading import refusal
from benchlint.reading.opening import expecting_a_run, open_input
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.folders import UNSCORED_RUN, fingerprint
from benchlint.rules.ids import check_count
from benchlint.schema.annotations import LoggedType, Question
from benchlint.schema.columns import Column
from benchlint.schema.fields import Answer
from benchlint.schema.items import Items, Locator

_ANSWER, _PROMPT = Column("answer", Answer), Column("prompt", Question)
_VERDICT = Column("logged", Annotated[float, LoggedType()])


@dataclass(eq=False)
class Reading:
    """It keeps no text of the run, so that a column of many needs little more memory than one."""

    row: str
    run: Run
    settings: Settings
    benchmark: Benchmark | None
    is_partial: bool
    fault: Remark | None = None
    lacks_truth: bool = False
    fingerprint: int | None = None
    verdicts: Floats | None = None
    """The harness's own number for each item, in the order of the ids."""
    logged_on: Hashable = None
    """The same for runs whose verdicts are on the same items."""
    measures: Mapping[str, Measure] = field(default_factory=dict)
    """Empty unless it has been scored."""
    scored_on: Hashable = None
    """The same for runs that were scored on the same items and references."""
    numbering: Hashable = None
    """The same for runs whose truths name their items alike."""
    size: int | None = None
    signature: str | None = None
    causes: Sequence[Cause] = ()
    logged: Logged | None = None
    truth: str | None = None
    """Where it was found, if the run has none."""

    def read(self, shelf: Shelf) -> tuple[Items, Entry | None]:
        """With no entry if its task is unknown."""
        entry = None
        if self.benchmark:
            entry = self.entry(shelf)
        elif self.run.harness == VLMEVALKIT:  # any table with options and their letters is multiple choice
            with suppress(BenchlintError):
                entry = self.entry(shelf)
        items = entry.items if entry else _read_unknown(self.run, self.settings)
        findings, done = Findings(self.run.path), self.run.account.done
        if done and len(items) < done:
            check_count(len(items), "its results file", done, {}, findings)
            raise refusal(findings)
        self.fingerprint, self.size = fingerprint(items), len(items)
        verdicts = items.values("logged")
        if verdicts and set(map(type, verdicts)) <= {int, float, bool}:
            ids = np.array(items.ids)
            order = ids.argsort()
            self.verdicts, self.logged_on = np.array(verdicts, np.float64)[order], hash(ids[order].tobytes())
        return items, entry

    def entry(self, shelf: Shelf) -> Entry:
        """As a whole run if it is one, so that its signature is that of `score`."""
        try:
            return enter(self.run.path, replace(self.settings, partial=self.is_partial), shelf)
        except InvalidRunError:
            if self.is_partial or not self.settings.partial:
                raise
        entry = enter(self.run.path, self.settings, shelf)
        self.is_partial = True
        return entry

    def score(self, entry: Entry, bearer: Entry | None = None) -> None:
        """By the references of `bearer`, if it has no truth."""
        common = Common([bearer, entry] if bearer else [entry])
        score = scored(entry, common.runs[-1], common, compares_protocols=False)
        self.benchmark, self.measures, self.signature = common.benchmark, score.evaluation.measures, score.signature
        self.scored_on = common.digest, hash(tuple(score.ids))
        self.numbering = common.bearer and (common.bearer.plan.harness, common.truth.id_kind)
        self.causes, self.logged = score.diagnosis.causes, score.logged
        self.truth = None if common.bearer is entry else common.truth.name

    def logged_figure(self, measure: str | None) -> float | None:
        """On our scale if the task is known, and otherwise as it was logged."""
        account, harness, benchmark = self.run.account, self.run.harness, self.benchmark
        if harness is None:
            return None
        if benchmark is None or measure not in (None, *benchmark.metric.labels):
            return account.figures.get(measure or account.lead or "")
        figure = account.figure(harness, benchmark, measure or benchmark.metric.measure)
        if figure is not None or measure not in (None, benchmark.metric.measure):
            return figure
        if self.logged:
            return self.logged.value
        if self.verdicts is None or len(benchmark.metric.labels) > 1:
            return None
        return 100 * float(self.verdicts.mean())


def measures_side_by_side(readings: Sequence[Reading], name: str, shelf: Shelf) -> list[Measure]:
    """Read again, and matched item by item as `compare` would."""
    entries = [reading.entry(shelf) for reading in readings]
    common = Common(entries)
    scores = (scored(*pair, common, compares_protocols=False) for pair in zip(entries, common.runs, strict=True))
    return [score.evaluation.measures[name] for score in scores]


def fault_of(path: str, error: Exception) -> Remark:
    if isinstance(error, InvalidRunError):
        finding = next(finding for report in error.reports for finding in report.findings)
        line = f"line {finding.line:,}: " if finding.line > 1 else ""
        return Remark(finding.rule, "error", path, line + finding.message)
    if isinstance(error, UnreadableError):
        return Remark(error.rule.name, "error", path, error.message)
    cause = str(error) if isinstance(error, BenchlintError | OSError) else f"internal fault ({error!r})"
    return Remark(UNSCORED_RUN.name, "error", path, cause.replace(path, "the run"))


def _read_unknown(run: Run, settings: Settings) -> Items:
    """Any task's answers, prompts and verdicts, as they are written."""
    harness, lead = cast(Harness, run.harness), run.account.lead or ""
    content = open_input(run.path, run.path, expecting_a_run(settings)).content
    if not isinstance(content, Container) or not content.find(harness.own_id):
        raise UsageError(f"it is named like a run of {harness.name}, but has no {harness.own_id}")
    wanted = {_ANSWER: [harness.answer], _PROMPT: harness.prompt[:1], _VERDICT: [f"{lead}.score", lead]}
    keys = {column: key for column, names in wanted.items() if (key := first_key_of(content, names))}
    findings, ids, columns = Findings(run.path), list[str](), {column: list[object]() for column in keys}
    for batch in content.batches((harness.own_id, *keys.values()), findings):
        ids += map(str, batch.peek(harness.own_id))
        for column, key in keys.items():
            columns[column] += batch.peek(key)
    raise_first(findings)
    return Items(ids, columns, Locator(run.path))
