"""One run's figures, and its results item by item."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NotRequired, cast

from typing_extensions import TypedDict

from benchlint.containers.output import Target, write_bytes
from benchlint.containers.source import content_suffix
from benchlint.containers.table.sheet import Guard
from benchlint.containers.writer import Numbers, Tabulation, table_chunks
from benchlint.core.options import as_path
from benchlint.core.runs import Id
from benchlint.core.wording import counted, encodable, percent
from benchlint.jobs.score.diagnosis import Diagnosis
from benchlint.metrics.contrast import Contrast
from benchlint.metrics.evaluation import Breakdown, Evaluation, Group, ItemColumns
from benchlint.reading.opening import SUFFIXES


class Logged(NamedTuple):
    """What a harness logged as its own score."""

    value: float
    differing: int | None
    """On so many items, it is not ours. None if it gave no verdicts for them."""


class Example(TypedDict):
    """In a comparison, `answers` and `scores` have the first run's and then this one's."""

    id: Id | None
    question: str | None
    answers: list[str]
    references: list[str]
    scores: list[float]


class ContrastReport(TypedDict):
    difference: float
    p_value: float
    won: int
    tied: int
    lost: int
    interval: list[float] | None
    p_holm: float
    p_is_bound: bool


class ScoreReport(TypedDict):
    """The keys of the JSON report that every benchmark has."""

    path: str
    benchmark: str
    items: int
    partial: bool
    intervals: dict[str, list[float]]
    clusters: int | None
    by: dict[str, dict[str, float]]
    warnings: dict[str, int]
    remarks: list[str]
    sources: list[str]
    examples: list[Example]
    advice: str | None
    signature: str
    logged: NotRequired[dict[str, float | None]]
    versus_first: NotRequired[dict[str, ContrastReport]]
    moved: NotRequired[dict[str, float]]


@dataclass(frozen=True, repr=False, eq=False)
class Score(Mapping[str, Any]):
    """In percent and unrounded. It maps the keys of the JSON report, though `items` is a number."""

    path: str
    benchmark: str
    items: int = field()  # type: ignore[assignment]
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
    remarks: Sequence[str]
    sources: Sequence[str]
    """The keys and the truth that were read, where those are not the usual ones."""
    unit: str
    labels: Mapping[str, str]
    other_protocols: Mapping[str, float]
    breakdowns: Sequence[Breakdown]
    by: Sequence[Breakdown]
    """Those that the user asked for."""
    details: Mapping[str, object]
    """The benchmark's own keys in the JSON report."""
    diagnosis: Diagnosis
    evaluation: Evaluation
    id_key: str
    ids: Sequence[Id | None]
    answers: Sequence[str]
    """Empty unless the items are questions."""
    item_context: ItemColumns
    """Further columns for each item."""
    logged: Logged | None = None
    examples: Sequence[Example] = ()
    versus_first: Mapping[str, Contrast] = field(default_factory=dict)
    moved: Sequence[Group] = ()
    """The groups that differ from the first run, most first; a group's value is that difference."""

    def __repr__(self) -> str:
        figures = ", ".join(f"{name} {percent(value)}" for name, value in self.measures.items())
        return f"<Score of {self.path} on {counted(self.items, self.unit)} of {self.benchmark}: {figures}>"

    def __getstate__(self) -> dict[str, object]:
        """The way back to the files cannot be pickled, so the per-item columns are worked out first."""
        return vars(self) | {"evaluation": self.evaluation._replace(item_columns=self.evaluation.item_columns().copy)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Score) and self.to_dict() == other.to_dict()

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_dict())

    def __len__(self) -> int:
        return len(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        report = ScoreReport(
            path=self.path,
            benchmark=self.benchmark,
            items=self.items,
            partial=self.partial,
            intervals={name: list(interval) for name, interval in self.intervals.items()},
            clusters=self.clusters,
            by={breakdown.title: values_of(breakdown.groups) for breakdown in self.by},
            warnings=dict(self.diagnosis.warnings),
            remarks=[*self.remarks, *(cause.in_words() for cause in self.diagnosis.causes)],
            sources=list(self.sources),
            examples=list(self.examples),
            advice=self.diagnosis.advice,
            signature=self.signature,
        )
        if self.logged:
            report["logged"] = self.logged._asdict()
        if self.versus_first:
            report["versus_first"] = {name: as_json(contrast) for name, contrast in self.versus_first.items()}
            report["moved"] = values_of(self.moved)
        option, value = self.evaluation.setting
        details = {key: detail for key, detail in self.details.items() if key not in self.measures}
        return {"path": self.path, "benchmark": self.benchmark, option: value, **self.measures, **details, **report}

    def item_columns(self) -> ItemColumns:
        return {self.id_key: self.ids, **self.evaluation.item_columns(), **self.item_context}

    def per_item(self) -> list[dict[str, Any]]:
        columns = self.item_columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def finest(self) -> Breakdown:
        """The breakdown with the most groups; the whole run as one group if the truth has none."""
        name, value = next(iter(self.measures.items()))
        whole = Breakdown("run", self.labels[name], [Group("all", value, self.items, self.evaluation.headline.scale)])
        candidates = [*self.breakdowns, whole]
        sizes = [len(breakdown.groups) for breakdown in candidates]
        return candidates[sizes.index(max(sizes))]


def values_of(groups: Iterable[Group]) -> dict[str, float]:
    return {group.name: group.value for group in groups}


def as_json(contrast: Contrast) -> ContrastReport:
    return cast(ContrastReport, contrast._asdict() | {"interval": contrast.interval and list(contrast.interval)})


def write_per_item(scores: Sequence[Score], target: Target, guard: Guard) -> None:
    """In the container that the name gives, and otherwise as CSV. With several runs, a first column names the run."""
    suffix = content_suffix(as_path(target) or "")
    context = list(dict.fromkeys(name for score in scores for name in score.item_context))
    first = _table(scores[0], context, is_named=len(scores) > 1)

    def blocks() -> Iterator[Sequence[Sequence[object] | Numbers]]:
        yield from first.blocks
        for score in scores[1:]:
            yield from _table(score, context, is_named=True).blocks

    table = Tabulation(first.header, sum(score.items for score in scores), blocks())
    write_bytes(target, table_chunks(table, "tsv" if suffix == ".tsv" else SUFFIXES.get(suffix, "csv"), guard))


def _table(score: Score, context: list[str], *, is_named: bool) -> Tabulation:
    """Every run has the same columns, though only some may have logged a score."""
    filled = {name: score.item_context.get(name, [None] * score.items) for name in context}
    columns = replace(score, item_context=filled).item_columns()
    return Tabulation.of({"run": [encodable(score.path)] * score.items, **columns} if is_named else columns)
