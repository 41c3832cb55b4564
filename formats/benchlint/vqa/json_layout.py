"""Finding the records of a JSON run, whether or not they are laid out as one array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from operator import methodcaller
from typing import Any, NamedTuple

import orjson

from benchlint.containers.document import Document
from benchlint.containers.json_cursor import SLICE_BYTES, JsonCursor
from benchlint.containers.json_spans import STRING, item_spans, members, skip_space, value_end
from benchlint.containers.json_syntax import JsonError, explain
from benchlint.core import limits
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.rules import LIMIT, Rule
from benchlint.core.wording import listed, quoted
from benchlint.vqa import rules
from benchlint.vqa.keys import Keys
from benchlint.vqa.values import REPORTED, Decimal, integer_in, parse_exactly

MOST_SIBLINGS = 1000
_CONSTANT = re.compile(rb"%b|(NaN|-?Infinity)" % STRING)
_filled_lines = re.compile(rb"[^ \t\r\n](?:[^\n]*[^ \t\r\n])?").finditer
_has_content = methodcaller("strip", b" \t\r")
_nested_arrays = re.compile(rb"\[\s*\[\s*[{\]]").match
_array_of_objects = re.compile(rb"\[\s*\{").match


class Batch(NamedTuple):
    records: list[Any]
    span: Span
    record_spans: Callable[[], Iterable[Span]]
    as_array: Callable[[], bytes]
    """The records as the text of one array, for a second and closer parse."""


class Layout:
    """Yields a document's records in batches, and reports what is wrong around them."""

    def __init__(self, document: Document, named: str | None, keys: Keys, findings: Findings) -> None:
        self.format = "vqa"
        self.whole = True
        self.is_mapping = False
        self._document, self._data, self._named = document, document.data, named
        self._keys, self._findings = keys, findings
        self._cursor = JsonCursor(document.data)

    def batches(self) -> Iterator[Batch]:
        try:
            yield from self._by_shape()
        except JsonError as error:
            self._report_syntax(LIMIT if error.past_limit else rules.INVALID_JSON, [error], lambda it: it)

    def _by_shape(self) -> Iterator[Batch]:
        opening = self._cursor.next_byte()
        start = self._cursor.position
        if opening == b"[":
            return self._arrays()
        first = next(members(self._data, start), None) if opening == b"{" else None
        if first and re.fullmatch(r"-?[0-9]+", first.key) and self._data[first.value_span[0]] != ord("{"):
            return self._mapping(start)
        end = value_end(self._data[start : start + 2**20], 0) if opening == b"{" else None
        if end is None:
            is_lines = self._named == "jsonl" or self._data.startswith(b'{"%b"' % self._keys.id.encode(), start)
            return self._lines() if is_lines else self._wrapper()
        after = skip_space(self._data, start + end)
        if after == len(self._data) and not self._is_record(start):
            return self._wrapper()
        record, gap = self._data[start : start + end], self._data[start + end : after]
        on_own_line = b"\n" not in record and (b"\n" in gap or not self._data.startswith(b"{", after))
        return self._lines() if on_own_line and b"\r{" not in gap + b"{" else self._objects()

    def _is_record(self, start: int) -> bool:
        values = {member.key: member.value_span[0] for member in members(self._data, start)}
        if self._keys.id in values:
            return self._data[values[self._keys.id]] not in b"[{"
        return self._named == "jsonl" and not any(_array_of_objects(self._data, at) for at in values.values())

    def _array(self, contents: list[Span]) -> Iterator[Batch]:
        """One array; the span of what it holds is added to `contents`."""
        spans = []
        for span, _, (records, has_constants) in self._cursor.slices(self._parse):
            spans.append(span)
            if has_constants:
                self._report_constants(span)
            yield Batch(records, span, partial(item_spans, self._data, span), partial(self._bracketed, [span]))
        if spans:
            contents.append((spans[0][0], spans[-1][1]))

    def _arrays(self) -> Iterator[Batch]:
        cursor, start = self._cursor, self._cursor.position
        contents: list[Span] = []
        if _nested_arrays(self._data, start):
            cursor.expect(b"[")
            yield from self._array(contents)
            while cursor.expect(b",]") == b",":
                yield from self._array(contents)
            self._report_shape("the array holds arrays, not records", skip_space(self._data, start + 1), contents)
        else:
            yield from self._array(contents)
            if cursor.next_byte() == b"[":
                self._report_shape("a second array follows the first", cursor.position, contents)
            while cursor.next_byte() == b"[":
                yield from self._array(contents)
        cursor.expect_end()

    def _wrapper(self) -> Iterator[Batch]:
        cursor, start = self._cursor, self._cursor.position
        if cursor.next_byte() != b"{":
            cursor.value()
            raise self._no_array("the file holds a single value, not an array of records", start)
        contents: list[Span] = []
        holder, siblings = None, []
        for key in cursor.object_keys():
            if cursor.next_byte() and _array_of_objects(self._data, cursor.position):
                if holder is not None:
                    raise self._no_array(f"both {quoted(holder)} and {quoted(key)} hold records", cursor.position)
                holder = key
                yield from self._array(contents)
            elif key == self._keys.id and holder is None:
                raise self._no_array('the object holds columns; with pandas, pass orient="records"', start)
            else:
                siblings.append(key)
                cursor.value()
            if len(siblings) > MOST_SIBLINGS:
                break
        else:
            cursor.expect_end()
        if holder is None or len(siblings) > MOST_SIBLINGS or holder in siblings:
            raise self._no_array(f"the file holds an object with no records in it: {listed(siblings) or '{}'}", start)
        message = f"the records are wrapped in an object, under {quoted(holder)}"
        if not siblings:
            self._report_shape(message, start, contents)
            return
        self._findings.left_out += siblings
        self._report_shape_to_convert(f"{message}, beside {listed(siblings)}", start)

    def _mapping(self, start: int) -> Iterator[Batch]:
        data, self.is_mapping = self._data, True
        try:
            orjson.loads(data)
        except ValueError:
            raise explain(data) from None
        pairs = json.loads(data, object_pairs_hook=tuple, parse_float=Decimal)
        ids = [key if (number := integer_in(key)) is None else number for key, _ in pairs]
        answers = (dict(value) if isinstance(value, tuple) else value for _, value in pairs)
        records = [{self._keys.id: key, self._keys.answer: answer} for key, answer in zip(ids, answers, strict=True)]

        def edits() -> Iterator[Edit]:
            yield start, start + 1, b"["
            id_key, answer_key = orjson.dumps(self._keys.id), orjson.dumps(self._keys.answer)
            for key, (_, key_span, (_, end)) in zip(ids, members(data, start), strict=True):
                yield *key_span, b"{%b: %b, %b" % (id_key, orjson.dumps(key), answer_key)
                yield end, end, b"}"
            yield data.rindex(b"}"), data.rindex(b"}") + 1, b"]"

        repeats = len(set(ids)) < len(ids)
        self._findings.add(
            rules.NOT_AN_ARRAY,
            "the file maps ids to answers" + ", and repeats a key" * repeats,
            self._place(start),
            fix=None if repeats else "safe",
            edits=edits,
            harmless=True,
        )
        yield Batch(
            records, (0, 0), lambda: ((m.key_span[0], m.value_span[1]) for m in members(data, start)), lambda: b"[]"
        )

    def _lines(self) -> Iterator[Batch]:
        data, start = self._data, self._cursor.position
        self._document.require_short_lines()
        self.format = "jsonl"
        if self._named == "vqa":
            self.format = "vqa"
            self._report_shape("the file holds JSON Lines", start, _line_spans(data, (start, len(data))))
        while (start := skip_space(data, start)) < len(data):
            span = (start, data.find(b"\n", start + SLICE_BYTES) + 1 or len(data))
            try:
                records = list(map(orjson.loads, filter(_has_content, data[start : span[1]].split(b"\n"))))
            except ValueError:
                records = self._line_by_line(span)
            yield self._batch(records, span, partial(_line_spans, data, span))
            start = span[1]

    def _line_by_line(self, span: Span) -> list[Any]:
        records, broken = [], []
        for start, end in _line_spans(self._data, span):
            records.append(_parsed_line(self._data[start:end]))
            if records[-1] is REPORTED:
                broken.append((start, end))

        def fault_of(line: Span) -> JsonError:
            return explain(self._data[slice(*line)], line[0])

        # Only a long line can be past a limit; the others are explained only if they get listed.
        huge = [line for line in broken if line[1] - line[0] > limits.NESTING and fault_of(line).past_limit]
        self._report_syntax(LIMIT, huge, fault_of)
        self._report_syntax(rules.INVALID_JSON, sorted(set(broken) - set(huge)) if huge else broken, fault_of)
        return records

    def _objects(self) -> Iterator[Batch]:
        """Records one after another, but not one a line."""
        cursor, start = self._cursor, self._cursor.position
        contents: list[Span] = []
        if self._named == "jsonl":
            self.format = "jsonl"
            self._report_shape_to_convert("the records are not one a line", start)
        else:
            self._report_shape("the records follow each other without an array around them", start, contents)
        while cursor.next_byte():
            records, first = [], cursor.position
            try:
                while cursor.next_byte() and cursor.position < first + SLICE_BYTES:
                    start = cursor.position
                    records.append(cursor.value())
                    contents.append((start, cursor.position))
            except JsonError:
                if not records:  # otherwise it comes again, after the records ahead of it
                    raise
            span = (first, contents[-1][1])
            yield self._batch(records, span, partial(item_spans, self._data, span))

    def _batch(self, records: list[Any], span: Span, record_spans: Callable[[], Iterable[Span]]) -> Batch:
        def as_array() -> bytes:
            return self._bracketed(
                None if it is REPORTED else at for it, at in zip(records, record_spans(), strict=True)
            )

        return Batch(records, span, record_spans, as_array)

    def _bracketed(self, spans: Iterable[Span | None]) -> bytes:
        return b"[%b]" % b",".join(self._data[slice(*span)] if span else b"null" for span in spans)

    @staticmethod
    def _parse(text: bytes) -> tuple[list[Any], bool]:
        """The records, and whether they hold NaN or Infinity: json.dump writes those, so reading goes on."""
        try:
            return orjson.loads(text), False
        except orjson.JSONDecodeError:
            if b"NaN" not in text and b"Infinity" not in text:
                raise
            orjson.loads(_CONSTANT.sub(lambda match: b" 0 " if match[1] else match[0], text))
            return parse_exactly(text), True

    def _report_constants(self, span: Span) -> None:
        found = [match for match in _CONSTANT.finditer(self._data, *span) if match[1]]
        self._findings.add_each(
            rules.INVALID_JSON,
            found,
            lambda match: (f"{match[1].decode()} is not a JSON value", self._document.place(match.span())),
            remedy='Write a string in its place; pandas reads answers such as "None" and "NA" as NaN.',
        )

    def _report_syntax(self, rule: Rule, items: list[Any], fault_of: Callable[[Any], JsonError]) -> None:
        def describe(item: Any) -> tuple[str, Place]:
            fault = fault_of(item)
            return fault.message, self._place(fault.offset)

        self.whole = self.whole and not items
        self._findings.add_each(rule, items, describe)

    def _report_shape(self, message: str, offset: int, contents: Iterable[Span]) -> None:
        edits = partial(_joined, self._data, contents)
        self._findings.add(rules.NOT_AN_ARRAY, message, self._place(offset), fix="safe", edits=edits)

    def _report_shape_to_convert(self, message: str, offset: int) -> None:
        remedy = "`benchlint convert` writes the records to a new file."
        self._findings.add(rules.NOT_AN_ARRAY, message, self._place(offset), remedy=remedy, harmless=True)

    def _no_array(self, message: str, offset: int) -> UnreadableError:
        return UnreadableError(rules.NOT_AN_ARRAY, message, self._place(offset))

    def _place(self, offset: int) -> Place:
        return self._document.place((offset, offset + 1))


def _parsed_line(line: bytes) -> Any:
    try:
        return REPORTED if line.startswith(b"{'") else orjson.loads(line)  # an exception for each line is slow
    except ValueError:
        return REPORTED


def _line_spans(data: bytes, span: Span) -> Iterator[Span]:
    return (line.span() for line in _filled_lines(data, *span))


def _joined(data: bytes, contents: Iterable[Span]) -> Iterator[Edit]:
    """The edits that make one array of these stretches of records, keeping their line breaks."""
    spans = list(contents)
    yield skip_space(data, 0), spans[0][0], b"["
    for (_, end), (start, _) in pairwise(spans):
        yield end, start, b"," + data[end:start].translate(None, b"[],")
    yield spans[-1][1], len(data.rstrip()), b"]"
