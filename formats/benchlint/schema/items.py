"""The one table that runs, questions and truths are all read into."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import accumulate, chain
from typing import TYPE_CHECKING, TypeAlias, cast

from benchlint.core.findings import Edit, Place, Span
from benchlint.core.runs import Id, ImageClefRun, taken
from benchlint.schema.columns import Column
from benchlint.schema.fields import Role

if TYPE_CHECKING:
    from benchlint.core.texts import TextLists

Values: TypeAlias = "list[object] | TextLists"


class IdKind(Enum):
    REAL = "the benchmark's ids"
    CLAIMED = "ids that a harness gives as the benchmark's"
    OWN = "ids of the harness's own"
    OWN_OR_IMAGE = "ids that may be counters or those of images"
    ROW = "rows of the split, counted from 0"
    POSITION = "no ids at all, so the records are numbered from 0"


class RefusedId(str):
    """Stands in for an id that has its finding, so that conflicts among such ids are still found."""


class Locator:
    """The way back from items to their file. Only findings, fixes and rare columns need it, so it may be slow."""

    keys: Sequence[str] = ()
    """Those of the first record."""
    starts: Sequence[int] = (0,)
    """Each file's first item."""

    def __init__(self, name: str) -> None:
        self.name = name

    def place(self, index: int, role: Role | None = None) -> Place:
        return Place(self.name, index + 1)

    def span(self, index: int) -> Span:
        """A whole record's bytes. Asked only of a file that can be edited, as is `replacement`."""
        raise NotImplementedError

    def replacement(self, index: int, prediction: object) -> Edit:
        raise NotImplementedError

    def other_content(self, index: int) -> object:
        """What a record says beyond the fields of the schema."""
        return None

    def read_again(self, column: Column) -> "Values | None":
        """A column that was not kept; None if no item has it."""
        return None


class _Selection(Locator):
    def __init__(self, whole: Locator, indexes: Sequence[int]) -> None:
        super().__init__(whole.name)
        self.keys = whole.keys
        self._whole = whole
        self._indexes = indexes

    def place(self, index: int, role: Role | None = None) -> Place:
        return self._whole.place(self._indexes[index], role)

    def span(self, index: int) -> Span:
        return self._whole.span(self._indexes[index])

    def read_again(self, column: Column) -> "Values | None":
        return _taken(self._whole.read_again(column), self._indexes)


class _Chain(Locator):
    def __init__(self, name: str, parts: Sequence["Items"]) -> None:
        super().__init__(name)
        self.keys = parts[0].locator.keys
        self._locators = [part.locator for part in parts]
        self._sizes = list(map(len, parts))
        self.starts = list(accumulate(self._sizes[:-1], initial=0))

    def place(self, index: int, role: Role | None = None) -> Place:
        number = bisect_right(self.starts, index) - 1
        return self._locators[number].place(index - self.starts[number], role)

    def read_again(self, column: Column) -> "Values | None":
        return _joined([locator.read_again(column) for locator in self._locators], self._sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Items:
    """A row for each record. None, or an empty list of texts, stands for a value that is missing or has its finding."""

    ids: Sequence[Id | None]
    columns: "Mapping[Column, Values | None]"
    """Those that some item has. One that is None is read only once it is asked for."""
    locator: Locator
    format: str = ""
    id_kind: IdKind = IdKind.REAL
    whole: bool = True
    """False if part of the file could not be read, so that the ids cannot be judged as a set."""
    concept_count: int = 0
    concepts: tuple[str, ...] | None = None
    """Of a matrix, whose predictions are packed as in ImageClefRun."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def name(self) -> str:
        return self.locator.name

    def column(self, role: Role) -> Column | None:
        return next((column for column in self.columns if column.role == role), None)

    def fetch(self, column: Column) -> "Values | None":
        """Any column, even if the file has to be read again for it."""
        values = self.columns.get(column)
        return self.locator.read_again(column) if values is None else values

    def values(self, role: Role) -> list[object] | None:
        column = self.column(role)
        return cast(list[object] | None, column and self.fetch(column))

    def texts(self, role: Role) -> "TextLists | None":
        return cast("TextLists | None", self.values(role))

    @property
    def predictions(self) -> list[object]:
        return self.values("prediction") or []

    @property
    def answers(self) -> list[str]:
        """The predictions of a run of answers that has no errors."""
        return cast(list[str], self.predictions)

    @property
    def references(self) -> "TextLists":
        """Of items that are known to have some."""
        return cast("TextLists", self.texts("references"))

    @property
    def further(self) -> dict[str, list[object]]:
        """The other fields of a run's own format."""
        columns = (column for column in self.columns if column.role == "other")
        return {column.name: cast(list[object], self.columns[column]) for column in columns}

    @cached_property
    def positions(self) -> dict[Id | None, int]:
        return dict(zip(self.ids, range(len(self)), strict=True))

    @cached_property
    def scored(self) -> Sequence[Id | None]:
        """The ids that a run must have, unless it is an upload."""
        flags = self.values("scored")
        if flags is None or False not in flags:
            return self.ids
        return [key for key, flag in zip(self.ids, flags, strict=True) if flag is not False]

    def has_all(self, ids: Sequence[Id | None]) -> bool:
        return ids == self.ids or all(map(self.positions.__contains__, ids))

    def with_columns(self, columns: "Mapping[Column, Values | None]") -> "Items":
        return replace(self, columns={**self.columns, **columns})

    def with_predictions(self, predictions: Sequence[object]) -> "Items":
        return self.with_columns({cast(Column, self.column("prediction")): cast(list[object], predictions)})

    def take(self, indexes: Sequence[int]) -> "Items":
        columns = {column: _taken(values, indexes) for column, values in self.columns.items()}
        return replace(self, ids=taken(self.ids, indexes), columns=columns, locator=_Selection(self.locator, indexes))

    def in_order_of(self, ids: Sequence[Id | None]) -> "Items":
        """The items with these ids, which it is known to have."""
        return self if ids == self.ids else self.take(list(map(self.positions.__getitem__, ids)))


def as_matrix(items: Items) -> ImageClefRun:
    ids, rows = cast(list[str], items.ids), cast(list[bytes], items.predictions)
    return ImageClefRun(ids, rows, items.concept_count, items.concepts)


def id_list(name: str, ids: Sequence[Id | None]) -> Items:
    return Items(ids, {}, Locator(name))


def concatenated(name: str, parts: Sequence[Items]) -> Items:
    if len(parts) == 1:
        return parts[0]
    columns: dict[Column, Values | None] = {}
    for column in dict.fromkeys(column for part in parts for column in part.columns):
        columns[column] = _joined([part.columns.get(column) for part in parts], list(map(len, parts)))
    ids = list(chain.from_iterable(part.ids for part in parts))
    return replace(parts[0], ids=ids, columns=columns, locator=_Chain(name, parts), format="merged")


def _taken(values: "Values | None", indexes: Sequence[int]) -> "Values | None":
    if values is None:
        return None
    return taken(values, indexes) if isinstance(values, list) else values.take(indexes)


def _joined(parts: "Sequence[Values | None]", sizes: Sequence[int]) -> "Values | None":
    """A part that lacks the column has gaps in it."""
    if all(values is None for values in parts):
        return None
    if all(values is None or isinstance(values, list) for values in parts):
        filled = ([None] * size if values is None else values for values, size in zip(parts, sizes, strict=True))
        return list(chain.from_iterable(filled))
    from benchlint.core.texts import TextListsBuilder

    builder = TextListsBuilder()
    for lists, size in zip(cast("list[TextLists | None]", parts), sizes, strict=True):
        if lists is None:
            builder.extend([0] * size, [])
        else:
            builder.extend(lists.sizes.tolist(), lists.vocabulary, lists.codes)
    return builder.finished()
