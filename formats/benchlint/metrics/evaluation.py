"""What a benchmark's scorer hands over: per-item values, from which every figure is derived."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self

from benchlint.core.options import Data
from benchlint.rules.ids import ExpectedIds

Ties = Literal["expected", "random"]


class Method(NamedTuple):
    """The choices that decide a score. Each benchmark reads those that concern it."""

    protocol: str = "standard"
    ties: Ties = "expected"
    seed: int = 0
    seen: Data | None = None
    partial: bool = False


class Truth(Protocol):
    @property
    def expected(self) -> ExpectedIds: ...

    @property
    def digest(self) -> str:
        """Names the content, whatever its order, layout and compression."""


class Contrast(NamedTuple):
    """One measure of a run against the first run."""

    difference: float
    p_value: float
    won: int
    tied: int
    lost: int
    interval: tuple[float, float] | None
    """The 95% interval of the difference; None where the measure has none."""
    p_holm: float
    """`p_value` corrected for the number of runs that are tested against the first."""
    p_is_bound: bool
    """No random swap was as extreme as the runs, so the exact p may be far below `p_value`."""


class Measure(Protocol):
    @property
    def value(self) -> float: ...

    def interval(self) -> tuple[float, float] | None:
        """A 95% interval, or None if the sample is too thin for one that can be trusted."""

    def versus(self, first: Self, seed: int) -> Contrast: ...


class Group(NamedTuple):
    """The result for one question type, answer type or concept."""

    name: str
    value: float
    items: int


class Breakdown(NamedTuple):
    title: str
    measure: str
    groups: Sequence[Group]


class Evaluation(NamedTuple):
    items: int
    unit: str
    setting: tuple[str, str]
    """The choice that the signature names, such as ("protocol", "standard")."""
    measures: Mapping[str, Measure]
    per_item: Callable[[], tuple[Sequence[str], Iterable[Sequence[Any]]]]
    """Column names and rows."""
    breakdowns: Sequence[Breakdown] = ()
    alternatives: Mapping[str, float] = {}
    """The first measure under the other settings."""
    labels: Mapping[str, str] = {}
    """How papers write the measures' names, where that differs from their keys."""
    details: Mapping[str, Any] = {}
    """The benchmark's own keys in the JSON report."""
    remarks: Sequence[str] = ()
    advice: str | None = None
    """A command that wins back the points that the remarks speak of."""

    def label(self, measure: str) -> str:
        return self.labels.get(measure, measure)

    def finest(self) -> Breakdown:
        """The breakdown with the most groups; the whole run as one group if the truth has none."""
        name, measure = next(iter(self.measures.items()))
        whole = Breakdown("run", self.label(name), [Group("all", measure.value, self.items)])
        return max([*self.breakdowns, whole], key=lambda breakdown: len(breakdown.groups))
