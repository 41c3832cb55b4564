"""A batch of parsed records, from JSON or from memory."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from typing import Any

from benchlint.containers.base import ABSENT, REPORTED, Batch, Keys, Lists, reach


class RecordBatch(Batch):
    def __init__(self, first: int, records: list[Any], keys: Keys) -> None:
        self.first = first
        self.size = len(records)
        self.records = records
        self.keys = keys
        self._columns: dict[str, list[object]] = {}
        self._in_every_record: set[str] = set()

    def column(self, key: str) -> list[object]:
        if key not in self._columns:
            self._columns[key] = self._values(key)
        return self._columns[key]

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
        try:
            lists = [record[outer] for record in self.records]
            if set(map(type, lists)) == {list}:
                return Lists(list(map(len, lists)), self._inner_values(lists, inner))
        except (LookupError, TypeError):
            pass
        return super().lists(key)

    def _inner_values(self, lists: list[list[Any]], key: str) -> list[object]:
        return [item[key] for items in lists for item in items]
