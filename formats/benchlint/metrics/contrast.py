"""What any measure offers: a value on a scale, for any subset, with an interval and a contrast to another run."""

from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

if TYPE_CHECKING:
    from benchlint.core.texts import Integers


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

    @property
    def scale(self) -> float:
        """The best possible value."""

    def subset(self, rows: "Integers") -> Self:
        """The same measure over some of the items."""

    def interval(self) -> tuple[float, float] | None:
        """A 95% interval, or None if the sample is too thin for one that can be trusted."""

    def versus(self, first: Self, seed: int) -> Contrast: ...
