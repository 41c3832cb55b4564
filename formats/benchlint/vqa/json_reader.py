"""Reading JSON and JSON Lines into a run."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

import orjson

from benchlint.core import progress
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place, Span
from benchlint.core.options import Job
from benchlint.core.rules import LIMIT
from benchlint.core.runs import Locator, Part, Reading
from benchlint.core.wording import quoted
from benchlint.files.document import Document
from benchlint.files.json_spans import Member, members, too_deep_at
from benchlint.files.json_syntax import TOO_DEEP
from benchlint.vqa import rules
from benchlint.vqa.json_layout import Batch, Layout
from benchlint.vqa.keys import Keys, ambiguity, report_unknown_keys
from benchlint.vqa.run import VqaRun
from benchlint.vqa.values import REPORTED, Columns, Repeating, described, parse_exactly


class JsonLocator(Locator):
    """Looks for a record only in the batch that it came in."""

    def __init__(self, document: Document, layout: Layout, keys: Keys) -> None:
        super().__init__(lambda index, part: document.place(self.value_span(index, part)), self._record_span)
        self.document, self._layout, self._keys = document, layout, keys
        self._firsts: list[int] = []
        self._finders: list[Callable[[], Iterable[Span]]] = []
        self._found: dict[int, array[int]] = {}

    def add(self, first: int, batch: Batch) -> None:
        self._firsts.append(first)
        self._finders.append(batch.record_spans)

    def members(self, index: int) -> Iterator[Member]:
        start, _ = self._record_span(index)
        return members(self.document.data, start - 1 if self._layout.is_mapping else start)

    def value_span(self, index: int, part: Part) -> Span:
        if self._layout.is_mapping:
            member = next(self.members(index))
            return member.key_span if part == "id" else member.value_span
        key = self._keys.id if part == "id" else self._keys.answer
        return next(span for name, _, span in self.members(index) if name == key)

    def key_place(self, index: int, key: str) -> Place:
        return self.document.place([member.key_span for member in self.members(index) if member.key == key][-1])

    def record_place(self, index: int) -> Place:
        return self.document.place(self._record_span(index))

    def other_keys(self, index: int) -> object:
        record = parse_exactly(self.document.data[slice(*self._record_span(index))])
        return {key: repr(value) for key, value in record.items() if key not in (self._keys.id, self._keys.answer)}

    def _record_span(self, index: int) -> Span:
        batch = bisect_right(self._firsts, index) - 1
        if batch not in self._found:
            self._found[batch] = array("q", chain.from_iterable(self._finders[batch]()))
        at = 2 * (index - self._firsts[batch])
        return self._found[batch][at], self._found[batch][at + 1]


class JsonReader:
    def __init__(self, document: Document, named: str | None, job: Job, findings: Findings) -> None:
        self._document, self._findings, self._keys = document, findings, Keys.of(job)
        self._layout = Layout(document, named, self._keys, findings)
        self._locator = JsonLocator(document, self._layout, self._keys)
        self._columns = Columns(self._locator, findings, self._locator.value_span)
        self._unknown: Counter[str] = Counter()
        self._first_with: dict[str, int] = {}

    def read(self) -> Reading[VqaRun]:
        columns = self._columns
        for batch in self._layout.batches():
            self._locator.add(len(columns.ids), batch)
            self._read_batch(batch, len(columns.ids))
            progress.advance(self._document.name, batch.span[1], len(self._document.data))
        self._report_unknown_keys()
        run, layout = VqaRun(columns.ids, columns.answers), self._layout
        return Reading(run, layout.format, self._locator, layout.whole, columns.unreadable_ids)

    def _read_batch(self, batch: Batch, first: int) -> None:
        records, text = batch.records, self._document.data[slice(*batch.span)]
        try:
            ids, answers = (list(map(itemgetter(key), records)) for key in (self._keys.id, self._keys.answer))
            is_plain = sum(map(len, records)) == 2 * len(records)
        except (KeyError, TypeError):
            is_plain = False
        if not is_plain:
            ids, answers = self._judge_keys(records, first)
        # No parser reports a repeated key, but each leaves the parsed records a colon short. And orjson makes
        # the same float of 262000000.0, which is plain, and of 2.62E+08, which was rounded.
        is_flat = is_plain and b"[" not in text
        keeps_colons = (is_flat and text.count(b":") == 2 * len(records)) or self._keeps_colons(batch, text)
        if not keeps_colons or float in set(map(type, ids)):
            self._look_closely(batch, ids, answers, first)
        self._columns.extend(ids, answers)

    def _keeps_colons(self, batch: Batch, text: bytes) -> bool:
        try:
            written = orjson.dumps(batch.records, lambda _: None)
        except TypeError:
            raise self._too_deep(batch) from None
        return not text or (b"\\u003" not in text and written.count(b":") == text.count(b":"))

    def _look_closely(self, batch: Batch, ids: list[Any], answers: list[Any], first: int) -> None:
        try:
            records = parse_exactly(batch.as_array())
        except RecursionError:
            raise self._too_deep(batch) from None
        repeating = [index for index, record in enumerate(records) if type(record) is Repeating]
        for index, key in enumerate(ids):
            if type(key) is float:
                ids[index] = records[index][self._keys.id]
        for index in repeating:
            ids[index] = answers[index] = REPORTED

        def describe(index: int) -> tuple[str, Place]:
            key = Counter(member.key for member in self._locator.members(first + index)).most_common(1)[0][0]
            return f"the record has the key {quoted(key)} twice", self._locator.key_place(first + index, key)

        self._findings.add_each(rules.DUPLICATE_KEY, repeating, describe)

    def _too_deep(self, batch: Batch) -> UnreadableError:
        start = batch.span[0] + (too_deep_at(self._document.data[slice(*batch.span)]) or 0)
        return self._document.error(LIMIT, TOO_DEEP, (start, start + 1))

    def _judge_keys(self, records: list[Any], first: int) -> tuple[list[Any], list[Any]]:
        keys, locator = self._keys, self._locator
        shapes: dict[tuple[str, ...], list[int]] = {}
        for index, record in enumerate(records):
            if record is not REPORTED:
                shapes.setdefault(tuple(record) if type(record) is dict else (), []).append(index)
        objects = [record if type(record) is dict else {} for record in records]
        ids, answers = ([record.get(key, REPORTED) for record in objects] for key in (keys.id, keys.answer))

        def absence(index: int) -> tuple[str, Place]:
            record = records[index]
            fault = f"has {keys.absence(record, 'key')}" if type(record) is dict else f"is {described(record)}"
            return f"the record {fault}", locator.record_place(first + index)

        def rivalry(index: int) -> tuple[str, Place]:
            rival = next(key for key in keys.rivals if key in records[index])
            return ambiguity(rival), locator.key_place(first + index, rival)

        for shape, indexes in shapes.items():
            if keys.id not in shape or keys.answer not in shape:
                self._findings.add_each(rules.MISSING_KEY, indexes, absence)
            elif any(rival in shape for rival in keys.rivals):
                self._findings.add_each(rules.AMBIGUOUS_ANSWER, indexes, rivalry)
                for index in indexes:
                    answers[index] = REPORTED
            else:
                for key in shape:
                    if key not in (keys.id, keys.answer):
                        self._unknown[key] += len(indexes)
                        self._first_with.setdefault(key, first + indexes[0])
        return ids, answers

    def _report_unknown_keys(self) -> None:
        if self._unknown:
            self._locator.other_content = self._locator.other_keys
            report_unknown_keys(
                self._unknown, lambda key: self._locator.key_place(self._first_with[key], key), self._findings
            )
