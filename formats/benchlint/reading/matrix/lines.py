"""Reading the organisers' line format: places, edits, and the faults in and between lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from typing import NamedTuple

from benchlint.containers.document import Document
from benchlint.containers.rules import LIMIT
from benchlint.core import limits, progress
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.wording import counted, listed
from benchlint.reading.matrix import fields
from benchlint.reading.matrix.concepts import ConceptDemand, concept_demand
from benchlint.reading.matrix.fields import Header, begins_with_values, decision_in, split_fields
from benchlint.reading.matrix.rows import Cells, Notation, RowReader
from benchlint.reading.shelf import References
from benchlint.rules import lines as rules
from benchlint.schema.columns import Schema
from benchlint.schema.concepts import CONCEPT_COUNT
from benchlint.schema.fields import Role
from benchlint.schema.items import Items, Locator

_blank_lines = re.compile(rb"(?:[ \t\r\n]*\n)?(?:[ \t\r]*\Z)?").match
_CARRIAGE_RETURN = re.compile(rb"\r+\n?")
SAMPLED_LINES = 20
_PLAIN_ASCII = b"\t" + bytes(range(0x20, 0x7F))
_not_ascii = re.compile(r"[^\t -~]").search


class Order(NamedTuple):
    """Where among a line's fields the scores and the decisions stand."""

    scores: slice
    decisions: slice
    fault: str = ""


RIGHT_ORDER = Order(slice(1, None, 2), slice(2, None, 2))


class Lines(Locator):
    """The lines of a document that are not blank, without their outer spaces."""

    def __init__(self, document: Document) -> None:
        super().__init__(document.name)
        document.require_short_lines()
        self.document = document
        self.records: list[Span] = []
        """Those that have been read as items."""
        self.blanks: list[Span] = []
        self._measured = (0, 0)
        self._offsets: list[int] = []
        self._data = document.data
        if b"\r" in self._data and self._data.count(b"\r") > self._data.count(b"\r\n"):
            self._data = _CARRIAGE_RETURN.sub(_as_line_feeds, self._data)

    def __iter__(self) -> Iterator[tuple[Span, str]]:
        data, start, self.blanks = self._data, 0, []
        while start < len(data):
            end = data.find(b"\n", start) + 1 or len(data)
            line = data[start:end].rstrip(b" \t\r\n")
            if line:
                text = line.lstrip(b" \t")
                yield (start + len(line) - len(text), start + len(line)), text.decode()
            elif blanks := _blank_lines(data, start):
                end = blanks.end()
                self.blanks.append((start, end))
            start = end

    def text(self, span: Span) -> str:
        return self._data[slice(*span)].decode()

    def whole(self, span: Span) -> Span:
        """With its outer spaces and its line end."""
        return self._data.rfind(b"\n", 0, span[0]) + 1, self._data.find(b"\n", span[1]) + 1 or len(self._data)

    def span(self, index: int) -> Span:
        return self.records[index]

    def place(self, index: int, role: Role | None = None) -> Place:
        return self.field_place(self.records[index], int(role != "id"))

    def field_place(self, span: Span, field: int) -> Place:
        if span != self._measured:  # findings come line by line, and a line may have thousands
            sizes = (len(part.encode()) for part in fields.split_keeping_gaps(self.text(span)))
            self._measured, self._offsets = span, list(accumulate(sizes, initial=span[0]))
        start = min(2 * field, len(self._offsets) - 2)
        return self.document.place((self._offsets[start], self._offsets[start + 1]))

    def rewrite(self, span: Span, part: slice, change: Callable[[str], str]) -> list[Edit]:
        def respell(cells: list[str]) -> None:
            cells[part] = map(change, cells[part])

        return self.rearrange(span, respell)

    def rearrange(self, span: Span, change: Callable[[list[str]], None]) -> list[Edit]:
        """The edit that changes a line's fields and keeps the gaps between them."""
        line = self.text(span)
        cells = split_fields(line)
        has_plain_gaps = " ".join(cells) == line
        change(cells)
        if has_plain_gaps:  # finding the gaps takes longer than all the rest
            return [(*span, " ".join(cells).encode())]
        parts = fields.split_keeping_gaps(line)
        parts[: 2 * len(cells) : 2] = cells
        return [(*span, "".join(parts).encode())]

    def report(self, findings: Findings) -> None:
        data, place = self.document.data, self.document.place
        if self.blanks:
            count = sum(max(1, self._data.count(b"\n", *span)) for span in self.blanks)
            findings.add(
                rules.BLANK_LINE,
                counted(count, "empty line"),
                place((self.blanks[0][0],) * 2),
                covers=count,
                fix="safe",
                edits=lambda: ((*span, b"") for span in self.blanks),
            )
        if (first := data.find(b"\r")) >= 0:
            count = data.count(b"\r")
            findings.add(
                rules.LINE_ENDING,
                f"{counted(count, 'carriage return')}; lines must end in LF alone",
                place((first, first)),
                covers=count,
                fix="safe",
                edits=lambda: ((*end.span(), b"\n") for end in _CARRIAGE_RETURN.finditer(data)),
            )


def _as_line_feeds(returns: re.Match[bytes]) -> bytes:
    """Carriage returns with no line feed after them end lines themselves. Offsets must not change."""
    return returns[0] if returns[0].endswith(b"\n") else b"\n" * len(returns[0])


class LineReader:
    def __init__(self, lines: Lines, schema: Schema, demand: ConceptDemand, findings: Findings) -> None:
        self._lines, self._demand, self._findings = lines, demand, findings
        self._reader = RowReader(schema, demand.size, Notation.of(lines.document.data), findings)
        self._order = _order_throughout(lines, demand.size)
        lines.records = []
        self._names = demand.names
        self._header: list[str] | None = None
        self._ids: list[str | None] = []
        self._schema = schema
        self._rows: list[object] = []
        self.other_counts: Counter[int] = Counter()

    def read(self) -> Items:
        document, in_order = self._lines.document, self._order is RIGHT_ORDER
        may_be_quick = in_order and "." not in self._reader.notation.doubtful_marks
        misses = 0
        for span, line in self._lines:
            # Lines tend to be alike, so after a run of misses the quick way is tried only now and then.
            if may_be_quick and (misses < 4 or not misses % 64) and self._read_quickly(span, line):
                misses = 0
            else:
                misses += 1
                self._read_closely(span, line)
            if not len(self._ids) % 64:
                progress.advance(document.name, span[1], len(document.data))
        if self._ids:
            self._lines.report(self._findings)
        if not in_order:
            self._report_order()
        return Items(
            self._ids,
            {self._schema.prediction: self._rows},
            self._lines,
            "lines",
            concept_count=self._demand.size,
            concepts=self._names,
        )

    def _read_quickly(self, span: Span, line: str) -> bool:
        image_id, _, rest = line.replace("\t", " ").partition(" ")
        if "," in rest or self._schema.id.errors([image_id]):
            return False
        numbers = ",".join(filter(None, rest.split(" "))) if "  " in rest[:80] else rest.replace(" ", ",")
        row = self._reader.from_text(numbers)
        if row:
            self._add(span, image_id, row)
        return row is not None

    def _add(self, span: Span, image_id: str | None, row: bytes | None) -> None:
        self._ids.append(image_id)
        self._rows.append(row)
        self._lines.records.append(span)

    def _read_closely(self, span: Span, line: str) -> None:
        cells, findings = split_fields(line) or [""], self._findings
        is_first = not self._ids and not self._header
        if cells == self._header or (is_first and Header(cells, self._demand.size).is_one(self._demand.names or ())):
            self._header = cells
            self._report_header(span, cells)
        elif line.encode().translate(None, _PLAIN_ASCII):
            findings.add_each(rules.NOT_ASCII, [span], self._describe_character)
            self._add(span, None if _not_ascii(cells[0]) else cells[0], None)
        elif len(cells) != 1 + 2 * self._demand.size or not cells[0]:
            self.other_counts[len(cells) // 2] += 1
            findings.add_each(CONCEPT_COUNT, [span], partial(self._describe_count, cells))
            self._add(span, cells[0] or None, None)
        elif self._schema.id.errors([cells[0]]):
            findings.add_each(self._schema.id.type.rule, [span], partial(self._describe_id, cells[0]))
            self._add(span, cells[0], None)
        else:
            if fields.has_wrong_separator(line):
                findings.add_each(rules.SEPARATOR, [span], self._describe_separator, fix="safe", edits=self._spaced)
            scores, decisions = (self._cells(span, cells, part) for part in (self._order.scores, self._order.decisions))
            self._add(span, cells[0], self._reader.from_cells(scores, decisions))

    def _cells(self, span: Span, cells: list[str], part: slice) -> Cells:
        numbers, lines = range(len(cells))[part], self._lines
        return Cells(
            cells[part],
            self._demand.label,
            lambda index: lines.field_place(span, numbers[index]),
            partial(lines.rewrite, span, part),
        )

    def _spaced(self, span: Span) -> list[Edit]:
        return [(*span, " ".join(split_fields(self._lines.text(span))).encode())]

    def _describe_id(self, image_id: str, span: Span) -> tuple[str, Place]:
        column = self._schema.id
        return column.type.complaint(column.name, image_id, column.demand(image_id)), self._lines.field_place(span, 0)

    def _describe_separator(self, span: Span) -> tuple[str, Place]:
        line = self._lines.text(span)
        at = min(line.index(mark) for mark in ",;" if mark in line)
        marks = "commas" if line[at] == "," else "semicolons"
        place = self._lines.document.place((span[0] + at, span[0] + at + 1))
        return f"{marks} separate the fields; it must be spaces", place

    def _describe_character(self, span: Span) -> tuple[str, Place]:
        line = self._lines.text(span)
        at = match.start() if (match := _not_ascii(line)) else 0
        start = span[0] + at  # only ASCII comes before it
        place = self._lines.document.place((start, start + len(line[at].encode())))
        return f"U+{ord(line[at]):04X} is not printable ASCII", place

    def _describe_count(self, cells: list[str], span: Span) -> tuple[str, Place]:
        pairs, odd = divmod(len(cells) - 1, 2)
        found = counted(pairs, "pair") + (" and a lone field" if odd else "")
        message = f"the line has {found}, but {self._demand.source} {counted(self._demand.size, 'concept')}"
        if not cells[0] or (len(cells) == 2 * self._demand.size and fields.has_pairs(["", *cells], self._demand.size)):
            message = "the line has no id"
        elif not begins_with_values(cells):
            message += "; it holds words, not scores"
        elif len(cells) == self._demand.size + 1 and not fields.has_pairs(cells, pairs):
            message += "; each needs both a score and a decision"
        return message, self._lines.field_place(span, 0)

    def _report_header(self, span: Span, cells: list[str]) -> None:
        known, place = self._demand.names or (), self._lines.document.place(span)
        header = Header(cells, self._demand.size)
        named = header.names()
        if header.agrees_with(known) or (header.says_nothing() and set(named).isdisjoint(known)):
            edit = (*self._lines.whole(span), b"")
            self._findings.add(
                rules.HEADER_LINE, "the line holds column names", place, fix="safe", edits=lambda: [edit]
            )
        elif header.puts_decisions_first():
            message = "the header has each decision before its score"
            self._findings.add(rules.HEADER_LINE, message, place, remedy=rules.SWAPPED_COLUMNS.remedy)
        elif known:
            message = f"the header names other concepts, or another order, than the concept list: {listed(named)}"
            remedy = "Save it as a CSV table, whose columns `benchlint convert` matches by name."
            self._findings.add(rules.HEADER_LINE, message, place, remedy=remedy)
        else:
            message = f"the line holds column names, and alone tells the order of the concepts: {listed(named)}"
            remedy = "Pass --concepts, so that --fix can confirm the order and remove the line."
            self._findings.add(rules.HEADER_LINE, message, place, remedy=remedy, harmless=True)
            self._names = tuple(named)

    def _report_order(self) -> None:
        def reorder(cells: list[str]) -> None:
            cells[1::2], cells[2::2] = cells[self._order.scores], cells[self._order.decisions]

        def edits() -> Iterator[Edit]:
            for span in self._lines.records:
                yield from self._lines.rearrange(span, reorder)

        place = self._lines.place(0, "prediction")
        self._findings.add(rules.SWAPPED_COLUMNS, self._order.fault, place, fix="unsafe", edits=edits)


def read_lines(document: Document, references: References, findings: Findings) -> Items:
    lines, schema, demand = Lines(document), references.benchmark.schema, concept_demand(references)
    if demand:
        return LineReader(lines, schema, demand, findings).read()
    # The first lines nearly always show the commonest count. If they do not, the file is read again.
    counts = Counter(len(cells) // 2 for cells in _sample(lines) if begins_with_values(cells))
    guess = _commonest(counts, document)
    reader = LineReader(lines, schema, guess, findings)
    reading = reader.read()
    counts = Counter({guess.size: len(reading) - reader.other_counts.total()}) + reader.other_counts
    demand = _commonest(counts, document)
    if demand.size == guess.size:
        return reading
    findings.clear()
    return LineReader(lines, schema, demand, findings).read()


def _commonest(counts: Counter[int], document: Document) -> ConceptDemand:
    count = max(1, max(counts, key=counts.__getitem__, default=1))
    if count > limits.CONCEPTS:
        raise document.error(LIMIT, f"the lines have more than {limits.CONCEPTS:,} concepts")
    return ConceptDemand(count, None, "most lines have")


def _sample(lines: Lines) -> list[list[str]]:
    return [split_fields(line) for _, line in islice(lines, SAMPLED_LINES)]


def _order_throughout(lines: Lines, concepts: int) -> Order:
    """A wrong order only if most of the first lines make no sense otherwise, and every line fits it."""

    def is_data(cells: Sequence[str]) -> bool:
        return len(cells) == 2 * concepts + 1 and begins_with_values(cells)

    def misfits(cells: list[str], order: Order) -> int:
        return list(map(decision_in, cells[order.decisions])).count(-1)

    sample = list(filter(is_data, _sample(lines)))
    faults = [misfits(cells, RIGHT_ORDER) for cells in sample]
    if sum(faults) < 2 or 2 * faults.count(0) >= len(sample):
        return RIGHT_ORDER
    for order in (
        Order(RIGHT_ORDER.decisions, RIGHT_ORDER.scores, "every decision stands before its score"),
        Order(slice(1, concepts + 1), slice(concepts + 1, None), "all scores come first, and then all decisions"),
    ):
        if not any(misfits(cells, order) for _, line in lines if is_data(cells := split_fields(line))):
            return order
    return RIGHT_ORDER
