"""Where the records of a JSON run, and their keys and values, are."""

import json
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from benchlint.containers.document import Document
from benchlint.containers.json_spans import Member, members
from benchlint.core.findings import Edit, Place, Span
from benchlint.core.runs import Locator, Part
from benchlint.vqa.json_layout import Batch, Layout
from benchlint.vqa.keys import Keys
from benchlint.vqa.values import parse_exactly


class JsonPlaces:
    """Looks for a record only in the batch that it came in."""

    def __init__(self, document: Document, layout: Layout, keys: Keys) -> None:
        self._document, self._layout, self._keys = document, layout, keys
        self._firsts: list[int] = []
        self._finders: list[Callable[[], Iterable[Span]]] = []
        self._found: dict[int, array[int]] = {}

    def locator(self, *, has_other_keys: bool = False) -> Locator:
        return Locator(self._place, self._record_span, self._replacement, self._other_keys if has_other_keys else None)

    def add(self, first: int, batch: Batch) -> None:
        self._firsts.append(first)
        self._finders.append(batch.record_spans)

    def members(self, index: int) -> Iterator[Member]:
        start, _ = self._record_span(index)
        return members(self._document.data, start - 1 if self._layout.is_mapping else start)

    def _value_span(self, index: int, part: Part) -> Span:
        if self._layout.is_mapping:
            member = next(self.members(index))
            return member.key_span if part == "id" else member.value_span
        key = self._keys.id if part == "id" else self._keys.answer
        return next(span for name, _, span in self.members(index) if name == key)

    def key_place(self, index: int, key: str) -> Place:
        return self._document.place([member.key_span for member in self.members(index) if member.key == key][-1])

    def record_place(self, index: int) -> Place:
        return self._document.place(self._record_span(index))

    def _place(self, index: int, part: Part) -> Place:
        return self._document.place(self._value_span(index, part))

    def _replacement(self, index: int, part: Part, value: int | str) -> Edit:
        start, end = self._value_span(index, part)
        if isinstance(value, int):
            return start, end, b"%d" % value
        # Not orjson, which cannot keep \u escapes, and each of whose results holds on to kilobytes.
        return start, end, json.dumps(value, ensure_ascii=self._document.data[start:end].isascii()).encode()

    def _other_keys(self, index: int) -> object:
        record = parse_exactly(self._document.data[slice(*self._record_span(index))])
        return {key: repr(value) for key, value in record.items() if key not in (self._keys.id, self._keys.answer)}

    def _record_span(self, index: int) -> Span:
        batch = bisect_right(self._firsts, index) - 1
        if batch not in self._found:
            self._found[batch] = array("q", chain.from_iterable(self._finders[batch]()))
        at = 2 * (index - self._firsts[batch])
        return self._found[batch][at], self._found[batch][at + 1]
