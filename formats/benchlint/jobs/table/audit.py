"""What is wrong with the runs of one task, gathered into one finding for each rule and column."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import cast

from benchlint.core.findings import Rule
from benchlint.core.wording import counted, percent
from benchlint.jobs.folders import Run
from benchlint.jobs.table.cell import Reading
from benchlint.jobs.table.result import Cell, Remark
from benchlint.metrics.contrast import Measure
from benchlint.metrics.evaluation import Cause
from benchlint.rules.catalog import RULES
from benchlint.rules.folders import DIFFERENT_PROMPTS, DIFFERENT_TRUTHS, LOGGED_DIFFERS, Prompts
from benchlint.schema.items import Items

CLEARLY_PERCENT = 10
OTHER_TRUTH = "its items or references are not those of"


class Audit:
    def __init__(self, task: str, rows: Mapping[str, Sequence[Run]], baseline: str | None) -> None:
        self._task, self._rows, self._baseline = task, rows, baseline
        self._prompts = Prompts()
        self._found: dict[tuple[str, str], dict[Reading, Remark]] = {}
        """By column and rule."""

    def add(self, reading: Reading, remark: Remark, title: str | None = None) -> None:
        self._found.setdefault((title or self._task, remark.rule), {})[reading] = remark

    def warn(self, rule: Rule, reading: Reading, message: str, title: str | None = None) -> None:
        self.add(reading, Remark(rule.name, rule.severity, reading.run.path, message), title)

    def having(self, rule: Rule, title: str) -> Iterable[Reading]:
        return self._found.get((title, rule.name), ())

    def findings(self) -> Iterator[Remark]:
        for (column, _), remarks in self._found.items():
            (reading, first), *others = remarks.items()
            more = f" (and {counted(len(others), 'more run')})" if others else ""
            message = f"{column} of {self._name(reading)}: {first.message}{more}"
            yield first._replace(message=message, column=column)

    def compare_prompts(self, reading: Reading, items: Items | None = None, kind: Hashable = None) -> None:
        if difference := self._prompts.difference(self._name(reading), items, kind, reading.run.account.generation):
            self.warn(DIFFERENT_PROMPTS, reading, difference)

    def stray_fractions(self, title: str, figures: Mapping[Reading, float]) -> Iterator[Reading]:
        if max(figures.values(), default=0) > CLEARLY_PERCENT:
            for reading in (it for it, figure in figures.items() if 0 < figure <= 1):
                self.warn(LOGGED_DIFFERS, reading, "it may be a fraction among percentages", title)
                yield reading

    def scored_cell(self, title: str, reading: Reading, measure: Measure, logged: float | None) -> Cell:
        point = measure.scale / 100
        costly = [cause for cause in reading.causes if (cause.points or 0) > point]
        warnings = [cause for cause in costly if cause.rule]
        for cause in warnings:
            self.warn(RULES[cast(str, cause.rule)], reading, _in_short(cause))
        if logged is not None and abs(logged - measure.value) > point:
            message = f"{percent(measure.value)} here, but {percent(logged)} logged"
            self.warn(LOGGED_DIFFERS, reading, f"{message}; {_likely_cause(reading, logged - measure.value)}", title)
        path, interval = reading.run.path, measure.interval()
        return Cell(measure.value, path, interval, logged, reading.is_partial, reading.signature, None, bool(warnings))

    def compare_truths(self, title: str, whole: Sequence[Reading], *, is_scored: bool) -> None:
        """Only within a harness, as each numbers and counts the items in its own way."""
        firsts: dict[Hashable, Reading] = {}
        truths = {it: it.scored_on if is_scored else it.size for it in whole}
        counts = Counter(truths.values())
        # The others are held against the baseline, or else against what most have.
        for reading in sorted(whole, key=lambda it: (it.row != self._baseline, -counts[truths[it]])):
            if is_scored:
                first = firsts.setdefault(reading.numbering, reading)
                if reading.scored_on != first.scored_on:
                    self.warn(DIFFERENT_TRUTHS, reading, f"{OTHER_TRUTH} {first.row}", title)
            elif reading.size:
                first = firsts.setdefault(reading.run.harness, reading)
                if reading.size != first.size:
                    message = f"it has {reading.size:,} items, but {first.row} has {first.size:,}"
                    self.warn(DIFFERENT_TRUTHS, reading, message, title)

    def _name(self, reading: Reading) -> str:
        stamp = reading.run.stamp.rstrip("_")
        return f"{reading.row} ({stamp})" if stamp and self._rows[reading.row][1:] else reading.row


def _in_short(cause: Cause) -> str:
    """Without its examples and its remedy, which `score` gives."""
    if cause.rule:
        what = re.split(", such as|: ", cause.warning or cause.remark, maxsplit=1)[0]
        return f"{what} may cost {percent(cause.points or 0)} points"
    return cause.remark[0].lower() + cause.remark[1:].partition(". ")[0].removesuffix(".")


def _likely_cause(reading: Reading, surplus: float) -> str:
    """Of a logged figure that exceeds ours by so much."""
    if reading.settings.tidy:
        return "that was before tidying"
    if reading.logged and reading.logged.differing == 0:
        return "its verdicts are ours, but it sums them up otherwise"
    costliest = next((cause for cause in reading.causes if cause.points), None)
    if costliest and 3 * cast(float, costliest.points) / surplus > 1:
        return _in_short(costliest)
    if reading.logged and reading.logged.differing:
        return f"it marked {counted(reading.logged.differing, 'answer')} otherwise"
    return "it may have had a judge, or be from another run"
