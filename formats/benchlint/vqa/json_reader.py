"""Reading JSON and JSON Lines into a run."""

from collections import Counter
from operator import itemgetter
from typing import Any

import orjson

from benchlint.containers.document import Document
from benchlint.containers.json_spans import too_deep_at
from benchlint.containers.json_syntax import TOO_DEEP
from benchlint.core import progress
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.rules import LIMIT
from benchlint.core.runs import Reading
from benchlint.core.wording import quoted
from benchlint.vqa import rules
from benchlint.vqa.json_layout import Batch, Layout
from benchlint.vqa.json_places import JsonPlaces
from benchlint.vqa.keys import Keys, ambiguity, report_unknown_keys
from benchlint.vqa.run import VqaRun
from benchlint.vqa.values import REPORTED, Columns, Repeating, described, parse_exactly


class JsonReader:
    def __init__(self, document: Document, named: str | None, job: Job, findings: Findings) -> None:
        self._document, self._findings, self._keys = document, findings, Keys.of(job)
        self._layout = Layout(document, named, self._keys, findings)
        self._places = JsonPlaces(document, self._layout, self._keys)
        self._columns = Columns(self._places.locator(), findings)
        self._unknown: Counter[str] = Counter()
        self._first_with: dict[str, int] = {}

    def read(self) -> Reading[VqaRun]:
        columns = self._columns
        for batch in self._layout.batches():
            self._places.add(len(columns.ids), batch)
            self._read_batch(batch, len(columns.ids))
            progress.advance(self._document.name, batch.span[1], len(self._document.data))
        report_unknown_keys(
            self._unknown, lambda key: self._places.key_place(self._first_with[key], key), self._findings
        )
        locator = self._places.locator(has_other_keys=bool(self._unknown))
        run, layout = VqaRun(columns.ids, columns.answers), self._layout
        return Reading(run, layout.format, locator, layout.whole, columns.unreadable_ids)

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
            start = batch.span[0] + (too_deep_at(text) or 0)
            raise self._document.error(LIMIT, TOO_DEEP, (start, start + 1)) from None
        return not text or (b"\\u003" not in text and written.count(b":") == text.count(b":"))

    def _look_closely(self, batch: Batch, ids: list[Any], answers: list[Any], first: int) -> None:
        records = parse_exactly(batch.as_array())
        repeating = [index for index, record in enumerate(records) if type(record) is Repeating]
        for index, key in enumerate(ids):
            if type(key) is float:
                ids[index] = records[index][self._keys.id]
        for index in repeating:
            ids[index] = answers[index] = REPORTED

        def describe(index: int) -> tuple[str, Place]:
            key = Counter(member.key for member in self._places.members(first + index)).most_common(1)[0][0]
            return f"the record has the key {quoted(key)} twice", self._places.key_place(first + index, key)

        self._findings.add_each(rules.DUPLICATE_KEY, repeating, describe)

    def _judge_keys(self, records: list[Any], first: int) -> tuple[list[Any], list[Any]]:
        keys, places = self._keys, self._places
        shapes: dict[tuple[str, ...], list[int]] = {}
        for index, record in enumerate(records):
            if record is not REPORTED:
                shapes.setdefault(tuple(record) if type(record) is dict else (), []).append(index)
        objects = [record if type(record) is dict else {} for record in records]
        ids, answers = ([record.get(key, REPORTED) for record in objects] for key in (keys.id, keys.answer))

        def absence(index: int) -> tuple[str, Place]:
            record = records[index]
            fault = f"has {keys.absence(record, 'key')}" if type(record) is dict else f"is {described(record)}"
            return f"the record {fault}", places.record_place(first + index)

        def rivalry(index: int) -> tuple[str, Place]:
            rival = next(key for key in rivals if key in records[index])
            return ambiguity(rival), places.key_place(first + index, rival)

        for shape, indexes in shapes.items():
            rivals = [key for key in shape if keys.is_rival(key, [records[index][key] for index in indexes])]
            if keys.id not in shape or keys.answer not in shape:
                self._findings.add_each(rules.MISSING_KEY, indexes, absence)
            elif rivals:
                self._findings.add_each(rules.AMBIGUOUS_ANSWER, indexes, rivalry)
                for index in indexes:
                    answers[index] = REPORTED
            else:
                for key in shape:
                    if key not in (keys.id, keys.answer):
                        self._unknown[key] += len(indexes)
                        self._first_with.setdefault(key, first + indexes[0])
        return ids, answers
