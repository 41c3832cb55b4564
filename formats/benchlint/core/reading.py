"""A run as it comes from a reader: with its safe fixes applied, but still with its repeats and gaps."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import accumulate, chain
from typing import Literal

from benchlint.core.findings import Edit, Place, Span
from benchlint.core.runs import Id, taken

ROW_KEY, LOGGED_KEY = "<row>", "<logged>"
"""Among what a run carries: its row in the split, and the score that its harness logged."""
BY_PREFIX = "<by>"
"""Before the name of a column that it carries for a breakdown."""
Part = Literal["id", "prediction"]


class IdKind(Enum):
    REAL = "the benchmark's ids"
    CLAIMED = "ids that a harness gives as the benchmark's"
    OWN = "ids of the harness's own"
    OWN_OR_IMAGE = "ids that may be counters or those of images"
    ROW = "rows of the split, counted from 0"
    POSITION = "no ids at all, so the records are numbered from 0"


class Locator:
    """Finds the records of a reading in their file. Only findings and fixes ask, so it may be slow."""

    def __init__(self, name: str) -> None:
        self.name = name

    def place(self, index: int, part: Part) -> Place:
        return Place(self.name, index + 1)

    def span(self, index: int) -> Span:
        """A whole record's bytes. Asked only of a file that can be edited, as is `replacement`."""
        raise NotImplementedError

    def replacement(self, index: int, prediction: object) -> Edit:
        raise NotImplementedError

    def other_content(self, index: int) -> object:
        """What a record says beyond the fields of the schema."""
        return None


class _Selection(Locator):
    def __init__(self, whole: Locator, indexes: Sequence[int]) -> None:
        super().__init__(whole.name)
        self._whole = whole
        self._indexes = indexes

    def place(self, index: int, part: Part) -> Place:
        return self._whole.place(self._indexes[index], part)

    def span(self, index: int) -> Span:
        return self._whole.span(self._indexes[index])


class _Chain(Locator):
    def __init__(self, readings: Sequence["Reading"]) -> None:
        super().__init__("<merged>")
        self._locators = [reading.locator for reading in readings]
        self._starts = list(accumulate(map(len, readings), initial=0))

    def place(self, index: int, part: Part) -> Place:
        number = bisect_right(self._starts, index) - 1
        return self._locators[number].place(index - self._starts[number], part)


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """None stands for a value that is unreadable, and has its finding."""

    ids: Sequence[Id | None]
    predictions: Sequence[object]
    locator: Locator
    format: str
    """The container's name for it."""
    further: Mapping[str, list[object]] = field(default_factory=dict)
    """The schema's other fields."""
    carried: Mapping[str, list[object]] = field(default_factory=dict)
    """What the run says of its items as a reference would, as it is written, by the truth's field."""
    id_kind: IdKind = IdKind.REAL
    harness: str | None = None
    has_own_keys: bool = True
    """The fields stand under the keys of the schema."""
    has_own_ids: bool = True
    """False if the file has none, even once a reference has given them."""
    whole: bool = True
    """False if part of the file could not be read, so that the ids cannot be judged as a set."""
    unreadable_ids: int = 0
    suspects: Sequence[str] = ()
    """Other keys that may hold the model's output, whatever their names."""
    keys: Sequence[str] = ()
    """Those of its first record."""
    concept_count: int = 0
    concepts: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, indexes: Sequence[int]) -> "Reading":
        return replace(
            self,
            ids=taken(self.ids, indexes),
            predictions=taken(self.predictions, indexes),
            further={key: taken(values, indexes) for key, values in self.further.items()},
            carried={key: taken(values, indexes) for key, values in self.carried.items()},
            locator=_Selection(self.locator, indexes),
        )


def concatenated(readings: Sequence[Reading]) -> Reading:
    first = readings[0]
    carried = [key for key in first.carried if all(key in reading.carried for reading in readings)]
    return replace(
        first,
        ids=list(chain.from_iterable(reading.ids for reading in readings)),
        predictions=list(chain.from_iterable(reading.predictions for reading in readings)),
        further={key: [value for reading in readings for value in reading.further[key]] for key in first.further},
        carried={key: [value for reading in readings for value in reading.carried[key]] for key in carried},
        locator=_Chain(readings),
        format="merged",
    )
