"""JSON and JSON Lines as a container."""

import json
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any, cast

import orjson

from benchlint.containers.base import REPORTED, Batch, Keys, TextContainer, reach
from benchlint.containers.document import Document, read_document
from benchlint.containers.json.cursor import JsonCursor
from benchlint.containers.json.layout import STAND_IN_KEYS, Chunk, Expected, Layout, SpanFinder
from benchlint.containers.json.parsing import CONSTANTS, Repeating, may_have_constants, parse_closely
from benchlint.containers.json.spans import Member, item_spans, members, span_under, too_deep_at
from benchlint.containers.memory import RecordBatch, content_beyond
from benchlint.containers.rules import DUPLICATE_KEY, INVALID_JSON, LIMIT, TOO_DEEP
from benchlint.containers.source import Source
from benchlint.core import progress
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.wording import quoted

NAN_REMEDY = 'Write a string or null in its place; pandas reads answers such as "None" and "NA" as NaN.'
_as_ascii = json.JSONEncoder().encode
_as_unicode = json.JSONEncoder(ensure_ascii=False).encode


class JsonRecords(TextContainer):
    """A record is looked for only in the chunk that it came in, and only once its place is asked for."""

    def __init__(self, source: Source, expected: Expected, document: Document | None = None) -> None:
        """Without its `document`, the file is streamed, and held whole only once a place in it is needed."""
        self.name = source.name
        self.is_run = expected.is_run
        self._source = source
        self._document = document
        self._expected = expected
        self._id_key: str | None = None
        self._firsts: list[int] = []
        self._chunks: list[tuple[SpanFinder, Span]] = []
        self._found: dict[int, array[int]] = {}
        self.may_be_mapping = expected.may_be_mapping
        glance = self._layout(STAND_IN_KEYS, Findings(self.name))
        records = list(islice(chain.from_iterable(chunk.records for chunk in glance.chunks()), 2))
        self.head = [_without_stand_ins(record) for record in records]
        self.format, self.metadata, self._is_mapping = glance.format, glance.metadata, glance.is_mapping
        self.has_keys = not self._is_mapping
        if self._is_mapping and records and isinstance(records[0], dict):
            self.first_id = records[0].get(STAND_IN_KEYS[0])

    @property
    def document(self) -> Document:
        self._document = self._document or read_document(self._source)
        return self._document

    def _cursor(self) -> JsonCursor:
        if self._document is None:
            chunks = self._source.chunks()
            head = next(chunks, b"")
            if json.detect_encoding(head) == "utf-8":
                return JsonCursor(head, chunks)
        return JsonCursor(self.document.data)

    def _layout(self, keys: Keys, findings: Findings) -> Layout:
        expected = self._expected._replace(may_be_mapping=self.may_be_mapping)
        return Layout(self._cursor(), lambda: self.document, expected, keys, findings)

    def batches(self, keys: Keys, findings: Findings) -> Iterator[Batch]:
        layout, first = self._layout(keys, findings), 0
        self._id_key, self._firsts, self._chunks, self._found = keys[0], [], [], {}
        for chunk in layout.chunks():
            self._firsts.append(first)
            self._chunks.append((chunk.find_records, chunk.span))
            batch = _JsonBatch(first, chunk, keys, self)
            if self.is_run:
                self._report_constants(batch, findings)
                self._report_repeated_keys(batch, findings)
            yield batch
            first += len(chunk.records)
            if self._document:
                progress.advance(self.name, chunk.span[1], len(self._document.data))
            else:
                progress.advance(self.name, self._source.position, self._source.size)
        self.whole, self.metadata = layout.whole, layout.metadata

    def _report_constants(self, batch: "_JsonBatch", findings: Findings) -> None:
        """They keep the run from being used only where they stand for a value that is needed."""
        if not may_have_constants(batch.chunk.text):
            return
        readable = [self.span(batch.first + at) for at, record in enumerate(batch.records) if record is not REPORTED]
        spans = [it.span() for span in readable for it in CONSTANTS.finditer(self.document.data, *span) if it[1]]

        def describe(span: Span) -> tuple[str, Place]:
            return f"{self.document.data[slice(*span)].decode()} is not a JSON value", self.document.place(span)

        is_needed = any(REPORTED in batch.column(key) for key in batch.keys[:2])
        findings.add_each(INVALID_JSON, spans, describe, remedy=NAN_REMEDY, harmless=not is_needed)

    def _report_repeated_keys(self, batch: "_JsonBatch", findings: Findings) -> None:
        if self._keeps_colons(batch):
            return
        repeating = [index for index, record in enumerate(batch.close_records) if type(record) is Repeating]

        def describe(index: int) -> tuple[str, Place]:
            key = Counter(member.key for member in self._members(batch.first + index)).most_common(1)[0][0]
            return f"the record has the key {quoted(key)} twice", self.key_place(batch.first + index, key)

        findings.add_each(DUPLICATE_KEY, repeating, describe)
        batch.withhold(repeating)

    def _keeps_colons(self, batch: "_JsonBatch") -> bool:
        """No quick parser reports a repeated key, but each leaves the parsed records a colon short."""
        text = batch.chunk.text
        colons = text.count(b":")
        is_flat = batch.has_only_wanted_keys() and text.find(b"[", 1) < 0
        if is_flat and colons == batch.size * (1 if self._is_mapping else len(batch.records[0])):
            return True
        try:
            written = orjson.dumps(batch.records, repr, orjson.OPT_PASSTHROUGH_SUBCLASS)
        except TypeError as error:
            if "Recursion" not in str(error):
                return False
            start = batch.chunk.span[0] + (too_deep_at(text) or 0)
            raise self.document.error(LIMIT, TOO_DEEP, (start, start + 1)) from None
        return not self._is_mapping and b"\\u003" not in text and written.count(b":") == colons

    def holds_cells(self, key: str) -> bool:
        return self._is_mapping and key == self._id_key

    def span(self, index: int) -> Span:
        number = bisect_right(self._firsts, index) - 1
        if number not in self._found:
            find_records, span = self._chunks[number]
            self._found[number] = array("q", chain.from_iterable(find_records(self.document.data, span)))
        at = 2 * (index - self._firsts[number])
        return self._found[number][at], self._found[number][at + 1]

    def place(self, index: int, key: str | None = None) -> Place:
        member = None if key is None else self._member(index, key)
        return self.document.place(member.value_span if member else self.span(index))

    def key_place(self, index: int, key: str) -> Place:
        member = self._member(index, key)
        return self.document.place(member.key_span if member else self.span(index))

    def replacement(self, index: int, key: str, value: object) -> Edit:
        data, record = self.document.data, self.span(index)
        # A record that is edited has no key twice, so the search can end at the first.
        span = None if self._is_mapping else span_under(data, record[0], key)
        if span is None:
            member = self._member(index, key)
            span = member.value_span if member else record
        start, end = span
        if type(value) is int:
            return start, end, b"%d" % value
        # Not orjson, which cannot keep \u escapes, and each of whose results holds on to kilobytes.
        encode = _as_ascii if data[start:end].isascii() else _as_unicode
        return start, end, encode(value).encode()

    def other_content(self, index: int, used: Collection[str]) -> object:
        return content_beyond(self.close_record(index), used)

    def close_record(self, index: int) -> object:
        return parse_closely(self.document.data[slice(*self._record_span(index))])

    def _record_span(self, index: int) -> Span:
        """In a mapping, without the id."""
        return self._entry(index).value_span if self._is_mapping else self.span(index)

    def _entry(self, index: int) -> Member:
        return next(members(self.document.data, self.span(index)[0] - 1))

    def _members(self, index: int) -> Iterator[Member]:
        data, start = self.document.data, self._record_span(index)[0]
        return members(data, start) if data.startswith(b"{", start) else iter(())

    def _member(self, index: int, key: str) -> Member | None:
        data, candidates = self.document.data, list(self._members(index))
        if self._is_mapping and (key == self._id_key or not candidates):
            entry = self._entry(index)
            return entry._replace(value_span=entry.key_span) if key == self._id_key else entry
        while True:
            by_key = {member.key: member for member in candidates}
            outer, _, inner = key.partition(".")
            if key in by_key or outer not in by_key or not data.startswith(b"{", by_key[outer].value_span[0]):
                return by_key.get(key) or by_key.get(outer)
            candidates, key = list(members(data, by_key[outer].value_span[0])), inner


class _JsonBatch(RecordBatch):
    def __init__(self, first: int, chunk: Chunk, keys: Keys, container: JsonRecords) -> None:
        super().__init__(first, chunk.records, keys)
        self.chunk = chunk
        self._container = container

    @cached_property
    def close_records(self) -> list[object]:
        if self.chunk.find_records is item_spans:
            return cast(list[object], parse_closely(self.chunk.text))
        numbered = enumerate(self.records, self.first)
        return [record if record is REPORTED else self._container.close_record(index) for index, record in numbered]

    def record(self, index: int) -> object:
        """With all its keys, though a reference's are parsed only as far as they are wanted."""
        record = self.records[index]
        is_partial = isinstance(record, dict) and not self._container.is_run
        return self._container.close_record(self.first + index) if is_partial else record

    def _inner_values(self, lists: list[list[Any]], key: str) -> list[object]:
        try:
            return [item.value for items in lists for item in items]  # as `projecting_parser` gives them
        except AttributeError:
            return super()._inner_values(lists, key)

    def spelt(self, key: str) -> list[object]:
        return [
            reach(record, key) if isinstance(record, dict) else record for record in self.close_records[-self.size :]
        ]

    def withhold(self, indexes: list[int]) -> None:
        for index in indexes:
            self.records[index] = REPORTED
        self._columns.clear()
        self._in_every_record.clear()


def _without_stand_ins(record: object) -> dict[str, object]:
    keys = record if isinstance(record, dict) else {}
    return {key: value for key, value in keys.items() if key not in STAND_IN_KEYS}
