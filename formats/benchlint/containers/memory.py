"""Records in memory: a list of them, a mapping, or columns."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, Protocol, cast

from benchlint.containers.base import ABSENT, REPORTED, Batch, Container, Keys, Lists, Numeral, reach
from benchlint.core import limits
from benchlint.core.findings import Findings, Place


class RecordBatch(Batch):
    def __init__(self, first: int, records: list[Any], keys: Keys) -> None:
        super().__init__(first, len(records), keys)
        self.records = records
        self._in_every_record: set[str] = set()

    def _values(self, key: str) -> list[object]:
        try:
            values = list(map(itemgetter(key), self.records))
            self._in_every_record.add(key)
        except (LookupError, TypeError):
            outer, dot, inner = key.partition(".")
            with suppress(LookupError, TypeError):  # unless all records are alike
                if dot:
                    return [record[outer][inner] for record in self.records]
                return list(map(dict.get, self.records, repeat(key), repeat(ABSENT)))
            values = [ABSENT if isinstance(record, list) else reach(record, key) for record in self.records]
        return values

    def has_only_wanted_keys(self) -> bool:
        """Whether all records have the same keys, each of them asked for. Quicker than looking at each."""
        sample = self.records[0]
        if type(sample) is not dict or not sample or not sample.keys() <= set(self.keys):
            return False
        for key in sample:
            self.column(key)
        return sample.keys() <= self._in_every_record and self._key_count == self.size * len(sample)

    @cached_property
    def _key_count(self) -> int:
        return sum(map(len, self.records))

    def key_sets(self) -> Mapping[Keys, Sequence[int]]:
        if self.has_only_wanted_keys():
            return {tuple(self.records[0]): range(self.size)}
        indexes: dict[Keys, list[int]] = {}
        for index, record in enumerate(self.records):
            if record is not REPORTED:
                indexes.setdefault(tuple(record) if type(record) is dict else (), []).append(index)
        return indexes

    def drop_first(self) -> None:
        self.first, self.size, self.records = self.first + 1, self.size - 1, self.records[1:]

    def record(self, index: int) -> object:
        return self.records[index]

    def lists(self, key: str) -> Lists | None:
        outer, dot, inner = key.partition(".")
        if not dot:
            return super().lists(key)
        with suppress(LookupError, TypeError):
            lists = [record[outer] for record in self.records]
            if set(map(type, lists)) == {list}:
                return Lists(list(map(len, lists)), self._inner_values(lists, inner))
        return super().lists(key)

    def _inner_values(self, lists: list[list[Any]], key: str) -> list[object]:
        return [item[key] for items in lists for item in items]


BATCH_RECORDS = 2**12
_EXACT_INTEGERS = {"float32": 2**24, "bfloat16": 2**8, "float16": 2**11}
"""Below these, a float of that type holds every whole number."""
_PLAIN_TYPES = {str, int, float, bool, type(None), type(ABSENT)}


def plain(value: object, depth: int = 0) -> object:
    """Tensors, numpy values, tuples and subclasses as Python's own types. Anything else stays, to be refused."""
    if type(value) in _PLAIN_TYPES or depth > limits.NESTING:
        return value
    if hasattr(value, "tolist"):
        data_type = str(getattr(value, "dtype", ""))
        if data_type.startswith(("datetime", "timedelta")):
            return value  # as a list, it would be a count of nanoseconds
        number = value.tolist()
        may_be_rounded = isinstance(number, float) and _exact_below(data_type) <= abs(number) < math.inf
        return Numeral(f"{number:.16E}") if may_be_rounded else plain(number, depth + 1)
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    return str.__str__(value) if isinstance(value, str) else value


def _exact_below(data_type: str) -> float:
    return next((limit for name, limit in _EXACT_INTEGERS.items() if name in data_type), math.inf)


def is_frame(data: object) -> bool:
    """Of pandas, polars, Arrow or Hugging Face."""
    return hasattr(data, "shape") and (hasattr(data, "columns") or hasattr(data, "column_names"))


def plain_column(values: list[object]) -> list[object]:
    types = set(map(type, values))
    if types <= _PLAIN_TYPES:
        return values
    lists = _as_lists(values, types)
    if lists and _PLAIN_TYPES.issuperset(map(type, chain.from_iterable(lists))):
        return list(lists)
    return list(map(plain, values))


def _as_lists(values: list[Any], types: set[type]) -> list[list[object]] | None:
    """Copies of such as each item's references, which pandas keeps as arrays of objects."""
    if types == {list}:
        return list(map(list.copy, values))
    if all(kind.__name__ == "ndarray" for kind in types) and all(it.ndim and it.dtype.hasobject for it in values):
        return [array.tolist() for array in values]
    return None


class _MemoryBatch(RecordBatch):
    def _values(self, key: str) -> list[object]:
        return plain_column(super()._values(key))


class MemoryRecords(Container):
    """A list of dicts, or a mapping from ids to records or values. A place's line is the record's number."""

    def __init__(self, name: str, data: Sequence[object] | Mapping[object, object], holder: str | None = None) -> None:
        self.name = name
        if isinstance(data, Mapping) and holder is not None:
            self.metadata = {str(key): value for key, value in data.items() if key != holder}
            data = cast(list[object], data[holder])
        self._ids = list(data) if isinstance(data, Mapping) else None
        self._records = list(data.values()) if isinstance(data, Mapping) else data
        self.format = "json" if self._ids is None else "mapping"
        self.has_keys = self._ids is None
        self.head = [_as_dict(plain(record)) for record in self._records[:2]]

    def batches(self, keys: Keys, findings: Findings) -> Iterator[Batch]:
        for first in range(0, len(self._records), BATCH_RECORDS):
            part = slice(first, first + BATCH_RECORDS)
            records = list(self._records[part])
            if set(map(type, records)) != {dict}:
                records = list(map(plain, records))
            if self._ids is not None:
                records = keyed_records(self._ids[part], records, keys)
            yield _MemoryBatch(first, records, keys)

    def other_content(self, index: int, used: Collection[str]) -> object:
        return content_beyond(self._records[index], used)


def content_beyond(record: object, used: Collection[str]) -> dict[str, str]:
    return {key: repr(value) for key, value in _as_dict(record).items() if key not in used}


def keyed_records(ids: Sequence[object], values: Sequence[object], keys: Keys) -> list[object]:
    """The records that a mapping from ids stands for."""
    id_key, value_key = [*keys, "value"][:2]
    return [
        {id_key: key, **value} if isinstance(value, dict) else {id_key: key, value_key: value}
        for key, value in zip(ids, values, strict=True)
    ]


def _as_dict(record: object) -> Mapping[str, object]:
    return record if isinstance(record, Mapping) else {}


class ColumnBatch(Batch):
    """Takes each column from a function, once, and only if it is asked for."""

    def __init__(self, first: int, size: int, names: Keys, values_of: Callable[[str], list[object]]) -> None:
        super().__init__(first, size, names)
        self._values_of = values_of

    def _values(self, key: str) -> list[object]:
        outer, _, inner = key.partition(".")
        if key in self.keys:
            return self._values_of(key)
        return [reach(value, inner) for value in self.column(outer)] if outer in self.keys else [ABSENT] * self.size


class Sliceable(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice, /) -> Sequence[object]: ...


class Columns(Container):
    """Lists of equal length, by name. `place_of` says where a row came from, if that was a file."""

    format = "columns"
    has_header = True

    def __init__(
        self, name: str, columns: Mapping[str, Sliceable], place_of: Callable[[int], Place] | None = None
    ) -> None:
        self.name = name
        self._columns = columns
        self._place_of = place_of
        self._size = max(map(len, columns.values()), default=0)
        rows = zip(*(chain(values[:2], [ABSENT]) for values in columns.values()), strict=False)
        self.head = [dict(zip(columns, map(plain, row), strict=True)) for row in rows][: min(2, self._size)]

    def batches(self, keys: Keys, findings: Findings) -> Iterator[Batch]:
        for first in range(0, self._size, BATCH_RECORDS):
            size = min(BATCH_RECORDS, self._size - first)
            yield ColumnBatch(first, size, tuple(self._columns), partial(self._values, first, size))

    def _values(self, first: int, size: int, name: str) -> list[object]:
        values = plain_column(list(self._columns[name][first : first + size]))
        return values + [ABSENT] * (size - len(values))

    def place(self, index: int, key: str | None = None) -> Place:
        return self._place_of(index) if self._place_of else super().place(index)
