"""The typed runs that the library hands out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import itemgetter
from struct import Struct
from typing import TYPE_CHECKING, Generic, Self, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

IdType = TypeVar("IdType")
PredictionType = TypeVar("PredictionType")
Id = int | str


@dataclass(frozen=True, repr=False)
class Run(Generic[IdType, PredictionType]):
    """Two columns of equal length, in the order of the records."""

    ids: list[IdType]
    predictions: list[PredictionType]

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} records>"

    def take(self, indexes: Sequence[int]) -> Self:
        return replace(self, ids=taken(self.ids, indexes), predictions=taken(self.predictions, indexes))


@dataclass(frozen=True, repr=False)
class RecordRun(Run[Id, PredictionType]):
    """One prediction for each id."""

    keys: tuple[str, str] = ("question_id", "answer")
    further: Mapping[str, list[object]] = field(default_factory=dict)
    """The schema's other fields, with None where a record lacks one."""
    benchmark: str | None = field(default=None, compare=False)
    """Where more than the keys told which it is."""

    def columns(self) -> dict[str, Sequence[object]]:
        return {self.keys[0]: self.ids, self.keys[1]: self.predictions, **self.further}

    def records(self) -> list[dict[str, object]]:
        columns = self.columns()
        records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        if self.further:
            return [{key: value for key, value in record.items() if value is not None} for record in records]
        return records

    def take(self, indexes: Sequence[int]) -> Self:
        further = {key: taken(values, indexes) for key, values in self.further.items()}
        return replace(super().take(indexes), further=further)


class VqaRun(RecordRun[str]):
    """Questions with their answers, for any benchmark of answers."""

    @property
    def answers(self) -> list[str]:
        return self.predictions


@dataclass(frozen=True, repr=False)
class ImageClefRun(Run[str, bytes]):
    """Image ids with a score and a decision for each concept.

    A prediction is a line's scores as doubles and then its decisions as bytes. That is compact,
    can be compared, and spares `check` the time to import numpy.
    """

    concept_count: int
    concepts: tuple[str, ...] | None = None

    @property
    def scores(self) -> "NDArray[np.float64]":
        """Images x concepts, read-only."""
        return self.matrices()[0]

    @property
    def decisions(self) -> "NDArray[np.bool_]":
        """Images x concepts, read-only."""
        return self.matrices()[1]

    def matrices(self) -> "tuple[NDArray[np.float64], NDArray[np.bool_]]":
        import numpy as np

        size = (self.concept_count,)
        rows = np.frombuffer(b"".join(self.predictions), [("scores", "=f8", size), ("decisions", "?", size)])
        return rows["scores"], rows["decisions"]

    def unpacked(self, index: int) -> tuple[tuple[float, ...], bytes]:
        row = self.predictions[index]
        return score_layout(self.concept_count).unpack_from(row), row[-self.concept_count :]

    def labels(self) -> list[str]:
        return list(self.concepts or (f"concept_{number}" for number in range(1, self.concept_count + 1)))


@cache
def score_layout(concepts: int) -> Struct:
    return Struct(f"={concepts}d")


def packed_rows(scores: "NDArray[np.generic]", decisions: "NDArray[np.generic]") -> list[bytes]:
    return [
        row.astype("=f8").tobytes() + selected.astype("?").tobytes()
        for row, selected in zip(scores, decisions, strict=True)
    ]


def taken(values: Sequence[IdType], indexes: Sequence[int]) -> list[IdType]:
    # itemgetter is a third quicker than a loop, but gives a tuple only for two or more.
    return list(itemgetter(*indexes)(values)) if len(indexes) > 1 else [values[index] for index in indexes]
