"""The typed ImageCLEF run."""

from dataclasses import dataclass
from functools import cache
from struct import Struct
from typing import TYPE_CHECKING, Any

from benchlint.core.runs import Run

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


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


def packed_rows(scores: "NDArray[Any]", decisions: "NDArray[Any]") -> list[bytes]:
    return [
        row.astype("=f8").tobytes() + selected.astype("?").tobytes()
        for row, selected in zip(scores, decisions, strict=True)
    ]
