"""The table of a results folder, with what its audit found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchlint.core.findings import Severity
from benchlint.metrics.contrast import Contrast


class Heading(NamedTuple):
    """What a column holds."""

    benchmark: str | None
    """None for a task that benchlint does not know."""
    measure: str
    source: Literal["scored", "logged"]
    scale: float = 100
    is_averaged: bool = False


class Cell(NamedTuple):
    value: float
    path: str
    interval: tuple[float, float] | None = None
    logged: float | None = None
    partial: bool = False
    signature: str | None = None
    versus_baseline: Contrast | None = None
    is_doubtful: bool = False
    """A finding may cost it over a point."""


class Remark(NamedTuple):
    """A finding of the audit."""

    rule: str
    severity: Severity
    path: str
    message: str


class PassedOver(NamedTuple):
    path: str
    reason: str


@dataclass(frozen=True, repr=False)
class Table:
    """Settings by tasks, both in the order in which they are shown."""

    columns: Mapping[str, Heading]
    cells: Mapping[str, Mapping[str, Cell]]
    """By row, then by column. A row may have none."""
    average: Mapping[str, float] = field(default_factory=dict)
    relative: Mapping[str, float] = field(default_factory=dict)
    baseline: str | None = None
    findings: Sequence[Remark] = ()
    passed_over: Sequence[PassedOver] = ()
    tidy: bool = False
