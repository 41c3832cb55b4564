"""Finding the records of a JSON file, however they are laid out. It reads forward only, so a file can be streamed."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from io import BytesIO
from itertools import islice, pairwise
from typing import Any, NamedTuple

import orjson

from benchlint.containers.base import HOLDER_KEYS, REPORTED, Keys
from benchlint.containers.document import Document
from benchlint.containers.json.cursor import SLICE_BYTES, JsonCursor, Slice, later_members
from benchlint.containers.json.parsing import parse, parse_pairs, projecting_parser
from benchlint.containers.json.spans import JsonError, explain, item_spans, members, skip_space, value_end, value_starts
from benchlint.containers.memory import keyed_records
from benchlint.containers.rules import INVALID_JSON, LIMIT, NOT_AN_ARRAY
from benchlint.core import limits
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.wording import listed, quoted

STAND_IN_KEYS = ("<id>", "<value>")
"""For a look at whole records, before it is known which keys are wanted."""
HEAD_BYTES = 2**16
MOST_SIBLINGS = 1000
PROJECTED_SCALE = 4
_filled_lines = re.compile(rb"[^ \t\r\n](?:[^\n]*[^ \t\r\n])?").finditer
_nested_arrays = re.compile(rb"\[\s*\[\s*[{\]]").match
_array_of_objects = re.compile(rb"\[\s*\{").match

SpanFinder = Callable[[bytes, Span], Iterable[Span]]


class Chunk(NamedTuple):
    records: list[object]
    span: Span
    text: bytes
    find_records: SpanFinder
    """Gives their spans, from the whole file and the chunk's span."""


class Expected(NamedTuple):
    """What the reader knows of the file beforehand."""

    id_keys: Collection[str]
    """An object with one of these is a record."""
    is_run: bool = True
    """A run is held to the letter of JSON; a reference need only be usable."""
    named: str | None = None
    """`json` or `jsonl`, if the file's name or a flag says so."""
    may_be_mapping: bool = False


class Layout:
    """Yields a file's records in chunks, and reports what is wrong around them."""

    def __init__(
        self, cursor: JsonCursor, document: Callable[[], Document], expected: Expected, keys: Keys, findings: Findings
    ) -> None:
        self.format = "json"
        self.whole = True
        self.is_mapping = False
        self.metadata: dict[str, object] = {}
        self._cursor = cursor
        self._document = document
        self._expected = expected
        self._keys = keys
        self._findings = findings
        self._contents: list[Span] = []
        """The stretches of the file that hold nothing but records."""

    def chunks(self) -> Iterator[Chunk]:
        try:
            yield from self._by_opening()
        except JsonError as error:
            self.whole = False
            self._findings.add(LIMIT if error.past_limit else INVALID_JSON, error.message, self._place(error.offset))

    def _by_opening(self) -> Iterator[Chunk]:
        opening, start = self._cursor.next_byte(), self._cursor.position
        if opening == b"[":
            return self._arrays()
        if opening != b"{":
            if self._expected.named == "jsonl":
                return self._lines()
            self._cursor.value(orjson.loads)
            raise self._no_records("the file holds a single value, not an array of records", start)
        head = self._cursor.window(HEAD_BYTES)
        end = value_end(head, 0)
        openings = dict(islice(value_starts(head), 50))
        is_record = any(head[openings[key]] not in b"[{" for key in openings if key in self._expected.id_keys)
        holds_records = any(_array_of_objects(head, at) for at in openings.values())
        if end is not None and (is_record or head[end:].strip()):
            return self._lines() if _stands_on_own_line(head, end) else self._objects()
        if not is_record and not holds_records and self._is_mapping(head, openings):
            return self._mapping()
        if is_record or (self._expected.named == "jsonl" and (end is None or not holds_records)):
            return self._lines()
        return self._wrapper()

    def _is_mapping(self, head: bytes, openings: dict[str, int]) -> bool:
        """Ids have digits. In a reference, any keys will do if all values are lists, or all are objects."""
        if not openings or not openings.keys().isdisjoint([*self._expected.id_keys, *HOLDER_KEYS]):
            return False
        kinds = {head[at : at + 1] for at in openings.values()}
        if self._expected.may_be_mapping and kinds == {b'"'}:
            return True
        return bool(re.search(r"\d", next(iter(openings)))) or (not self._expected.is_run and kinds in ({b"["}, {b"{"}))

    def _record_slices(self, brackets: bytes) -> Iterator[Slice[Any]]:
        if self._expected.is_run or self._keys == STAND_IN_KEYS:
            return self._cursor.slices(parse, brackets)
        return self._cursor.slices(projecting_parser(self._keys, is_mapping=self.is_mapping), brackets, PROJECTED_SCALE)

    def _array(self) -> Iterator[Chunk]:
        start = end = None
        for span, text, records in self._record_slices(b"[]"):
            start, end = span[0] if start is None else start, span[1]
            yield Chunk(records, span, text, item_spans)
        if start is not None and end is not None:
            self._contents.append((start, end))

    def _arrays(self) -> Iterator[Chunk]:
        cursor = self._cursor
        if _nested_arrays(cursor.window(1024)):
            cursor.expect(b"[")
            cursor.next_byte()
            self._report_shape("the array holds arrays, not records", cursor.position)
            yield from self._array()
            while cursor.expect(b",]") == b",":
                yield from self._array()
        else:
            yield from self._array()
            if cursor.next_byte() == b"[":
                self._report_shape("a second array follows the first", cursor.position)
            while cursor.next_byte() == b"[":
                yield from self._array()
        cursor.expect_end()

    def _wrapper(self) -> Iterator[Chunk]:
        cursor, start, holder = self._cursor, self._cursor.position, None
        for key in cursor.object_keys():
            cursor.next_byte()
            if self._holds_records(key, holder):
                if holder is not None:
                    raise self._no_records(f"both {quoted(holder)} and {quoted(key)} hold records", cursor.position)
                holder = key
                yield from self._array()
            elif key in self._expected.id_keys and holder is None:
                raise self._no_records('the object holds columns; with pandas, pass orient="records"', start)
            else:
                self.metadata[key] = self._sibling()
            if len(self.metadata) > MOST_SIBLINGS:
                break
        else:
            cursor.expect_end()
        siblings = list(self.metadata)
        if holder is None or len(siblings) > MOST_SIBLINGS or holder in siblings:
            raise self._no_records(f"the file holds an object with no records in it: {listed(siblings) or '{}'}", start)
        message = f"the records are wrapped in an object, under {quoted(holder)}"
        if siblings:
            self._findings.left_out += siblings
            self._report_shape_to_convert(f"{message}, beside {listed(siblings)}", start)
        else:
            self._report_shape(message, start)

    def _holds_records(self, key: str, holder: str | None) -> bool:
        """A reference may hold other arrays too, of licences or images."""
        ahead = self._cursor.window(1024)
        array = _array_of_objects(ahead)
        if array is None or self._expected.is_run:
            return array is not None
        first_keys = [key for key, _ in value_starts(self._cursor.window(HEAD_BYTES)[array.end() - 1 :])]
        return holder is None and (key in HOLDER_KEYS or any(key in self._expected.id_keys for key in first_keys))

    def _sibling(self) -> object:
        if self._cursor.next_byte() != b"[":
            return self._cursor.value(parse)
        for _ in self._cursor.slices(parse):  # it may be past the limit on one value
            pass
        return []

    def _mapping(self) -> Iterator[Chunk]:
        start, self.is_mapping = self._cursor.position, True
        ids: list[str] = []
        for span, text, mapping in self._record_slices(b"{}"):
            may_repeat = self._expected.is_run or len(later_members(text)) >= len(mapping)
            keys, values = zip(*(parse_pairs(text) if may_repeat else mapping.items()), strict=True)
            ids += keys if self._expected.is_run else ()
            yield Chunk(keyed_records(keys, values, self._keys), span, text, _member_spans)
        self._cursor.expect_end()
        has_plain_values = not isinstance(values[0], dict)
        if self._expected.may_be_mapping and has_plain_values:
            return
        if len(set(ids)) < len(ids):
            self._report_shape_to_convert("the file maps ids to answers, and repeats a key", start)
        elif has_plain_values and ids:
            message = "the file maps ids to answers"
            self._findings.add(NOT_AN_ARRAY, message, self._place(start), fix="safe", edits=self._mapping_as_array)
        else:
            self._report_shape_to_convert("the file maps ids to records", start)

    def _mapping_as_array(self) -> Iterator[Edit]:
        data = self._document().data
        start, end = data.index(b"{"), data.rindex(b"}")
        id_key, value_key = map(orjson.dumps, self._keys[:2])
        yield start, start + 1, b"["
        for _, key, value in members(data, start):
            yield *key, b"{%b: %b, %b" % (id_key, data[slice(*key)], value_key)
            yield value[1], value[1], b"}"
        yield end, end + 1, b"]"

    def _lines(self) -> Iterator[Chunk]:
        if self._expected.named == "json":
            self._report_shape("the file holds JSON Lines", self._cursor.position)
        else:
            self.format = "jsonl"
        for span, text in self._cursor.lines():
            try:
                records = list(map(orjson.loads, BytesIO(text)))
            except ValueError:  # a line is broken, or blank
                records = self._line_by_line(span, text)
            yield Chunk(records, span, text, _line_spans)

    def _line_by_line(self, span: Span, text: bytes) -> list[object]:
        lines = list(_filled_lines(text))
        records = [_parsed_line(line[0]) for line in lines]
        broken = [line for line, record in zip(lines, records, strict=True) if record is REPORTED]

        def describe(line: re.Match[bytes]) -> tuple[str, Place]:
            fault = explain(line[0], span[0] + line.start())
            return fault.message, self._place(fault.offset)

        # Only a long line can be past a limit; the others are explained only if they get listed.
        huge = [line for line in broken if len(line[0]) > limits.NESTING and explain(line[0]).past_limit]
        self._findings.add_each(LIMIT, huge, describe)
        remedy = "Mend the line. If it is the last, and the job was stopped while writing it, delete it."
        self._findings.add_each(INVALID_JSON, [line for line in broken if line not in huge], describe, remedy=remedy)
        self.whole = self.whole and not broken
        return records

    def _objects(self) -> Iterator[Chunk]:
        """Records one after another, but not one a line."""
        cursor = self._cursor
        if self._expected.named == "jsonl":
            self.format = "jsonl"
            self._report_shape_to_convert("the records are not one a line", cursor.position)
        else:
            self._report_shape("the records follow each other without an array around them", cursor.position)
        while cursor.next_byte():
            start, texts = cursor.position, list[bytes]()
            try:
                while cursor.next_byte() and cursor.position < start + SLICE_BYTES:
                    texts.append(cursor.value(_checked))
                    end = cursor.position
            except JsonError:
                if not texts:  # otherwise it comes again, after the records ahead of it
                    raise
            yield Chunk(list(map(parse, texts)), (start, end), b"[%b]" % b",".join(texts), item_spans)

    def _report_shape(self, message: str, offset: int) -> None:
        if self._expected.is_run:
            self._findings.add(NOT_AN_ARRAY, message, self._place(offset), fix="safe", edits=self._as_one_array)

    def _as_one_array(self) -> Iterator[Edit]:
        """Line breaks between the records stay."""
        data = self._document().data
        spans = self._contents or list(item_spans(data, (0, len(data))))
        yield skip_space(data, 0), spans[0][0], b"["
        for (_, end), (start, _) in pairwise(spans):
            yield end, start, b"," + data[end:start].translate(None, b"[],")
        yield spans[-1][1], len(data.rstrip()), b"]"

    def _report_shape_to_convert(self, message: str, offset: int) -> None:
        if self._expected.is_run:
            remedy = "`benchlint convert` writes the records to a new file."
            self._findings.add(NOT_AN_ARRAY, message, self._place(offset), remedy=remedy, harmless=True)

    def _no_records(self, message: str, offset: int) -> UnreadableError:
        return UnreadableError(NOT_AN_ARRAY, message, self._place(offset))

    def _place(self, offset: int) -> Place:
        return self._document().place((offset, offset + 1))


def _stands_on_own_line(head: bytes, end: int) -> bool:
    after = skip_space(head, end)
    gap = head[end:after]
    return b"\n" not in head[:end] and not gap.endswith(b"\r") and (b"\n" in gap or not head.startswith(b"{", after))


def _checked(text: bytes) -> bytes:
    parse(text)
    return text


def _parsed_line(line: bytes) -> object:
    try:
        return REPORTED if line.startswith(b"{'") else parse(line)  # an exception for each line is slow
    except ValueError:
        return REPORTED


def _line_spans(data: bytes, span: Span) -> Iterator[Span]:
    return (line.span() for line in _filled_lines(data, *span))


def _member_spans(data: bytes, span: Span) -> Iterator[Span]:
    for _, key, value in members(data, span[0] - 1):
        if key[0] >= span[1]:
            return
        yield key[0], value[1]
