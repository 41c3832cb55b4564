"""One run's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from benchlint.core.runs import Id
from benchlint.jobs.score.diagnosis import Diagnosis
from benchlint.jobs.score.groups import values_of
from benchlint.metrics.evaluation import Breakdown, Contrast, Evaluation, Group, ItemColumns


class Logged(NamedTuple):
    """What a harness logged as its own score."""

    value: float
    differing: int
    """On so many items, it is not ours."""


@dataclass(frozen=True)
class Score:
    """In percent and unrounded. `score[key]` gives any key of the JSON report."""

    path: str
    benchmark: str
    items: int
    of_items: int
    """How many the truth or the split has; more than `items` only with `partial`."""
    partial: bool
    tidy: bool
    clusters: int | None
    """How many images the intervals and tests take as their sample; None if they take the items."""
    measures: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]]
    signature: str
    notes: tuple[str, ...]
    """What was repaired or left out in reading the run."""
    remarks: Sequence[str] = field(repr=False)
    unit: str = field(repr=False)
    labels: Mapping[str, str] = field(repr=False)
    other_protocols: Mapping[str, float] = field(repr=False)
    breakdowns: Sequence[Breakdown] = field(repr=False)
    by: Sequence[Breakdown] = field(repr=False)
    """Those that the user asked for."""
    details: Mapping[str, object] = field(repr=False)
    """The benchmark's own keys in the JSON report."""
    diagnosis: Diagnosis = field(repr=False)
    evaluation: Evaluation = field(repr=False, compare=False)
    id_key: str = field(repr=False)
    ids: Sequence[Id] = field(repr=False)
    answers: Sequence[str] = field(repr=False)
    """Empty unless the items are questions."""
    item_context: ItemColumns = field(repr=False)
    """Further columns for each item."""
    logged: Logged | None = None
    versus_first: Mapping[str, Contrast] = field(default_factory=dict)
    moved: Sequence[Group] = ()
    """The groups that differ from the first run, most first; a group's value is that difference."""

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def to_dict(self) -> dict[str, Any]:
        report = {
            "path": self.path,
            "benchmark": self.benchmark,
            "items": self.items,
            "partial": self.partial,
            self.evaluation.setting.option: self.evaluation.setting.value,
            **self.measures,
            **{key: value for key, value in self.details.items() if key not in self.measures},
            "intervals": {name: list(interval) for name, interval in self.intervals.items()},
            "clusters": self.clusters,
            "by": {breakdown.title: values_of(breakdown.groups) for breakdown in self.by},
            "warnings": dict(self.diagnosis.warnings),
            "remarks": [*self.remarks, *(cause.in_words() for cause in self.diagnosis.causes)],
            "advice": self.diagnosis.advice,
            "signature": self.signature,
        }
        if self.logged:
            report["logged"] = self.logged._asdict()
        if self.versus_first:
            report["versus_first"] = {name: _as_json(contrast) for name, contrast in self.versus_first.items()}
            report["moved"] = values_of(self.moved)
        return report

    def item_columns(self) -> ItemColumns:
        return {self.id_key: self.ids, **self.evaluation.item_columns(), **self.item_context}

    def per_item(self) -> list[dict[str, Any]]:
        columns = self.item_columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def finest(self) -> Breakdown:
        """The breakdown with the most groups; the whole run as one group if the truth has none."""
        name, value = next(iter(self.measures.items()))
        whole = Breakdown("run", self.labels[name], [Group("all", value, self.items)])
        candidates = [*self.breakdowns, whole]
        sizes = [len(breakdown.groups) for breakdown in candidates]
        return candidates[sizes.index(max(sizes))]


def _as_json(contrast: Contrast) -> dict[str, object]:
    return contrast._asdict() | {"interval": contrast.interval and list(contrast.interval)}
