"""The typed run, in which all formats of a benchmark meet, and a run as it comes from a reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from benchlint.core.findings import Edit, Place, Span

Id = TypeVar("Id")
Prediction = TypeVar("Prediction")
RunType = TypeVar("RunType", bound="Run[Any, Any]")
Part = Literal["id", "prediction"]


@dataclass(frozen=True, repr=False)
class Run(Generic[Id, Prediction]):
    """Two columns of equal length, in the order of the records."""

    ids: list[Id]
    predictions: list[Prediction]

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} records>"

    def take(self, indexes: Sequence[int]) -> Self:
        return replace(self, ids=[self.ids[i] for i in indexes], predictions=[self.predictions[i] for i in indexes])


class Locator(NamedTuple):
    """Finds the records of a reading in their file. Only findings and fixes ask, so it may be slow."""

    place: Callable[[int, Part], Place]
    span: Callable[[int], Span] | None = None
    """A whole record's bytes; None where the file cannot be edited."""
    replacement: Callable[[int, Part, Any], Edit] | None = None
    """The edit that writes another id or prediction into a record."""
    other_content: Callable[[int], object] | None = None
    """What a record says beyond its id and prediction; None if no record says more."""


@dataclass
class Reading(Generic[RunType]):
    """A run with its safe fixes applied, still holding repeats, and None for values that are unreadable."""

    run: RunType
    format: str
    locator: Locator
    whole: bool = True
    """False if part of the file could not be read, so that the ids cannot be judged as a set."""
    unreadable_ids: int = 0
    path: str | None = None
    """None for data in memory."""
    editable: bool = False
    """Whether `check --fix` can repair the file in place."""
