"""The lines of a document: their places, their edits, and the faults between them."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from benchlint.containers.document import Document
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.wording import counted
from benchlint.rules.lines import BLANK_LINE, LINE_ENDING
from benchlint.shapes.matrix import fields
from benchlint.shapes.matrix.fields import split_fields

_blank_lines = re.compile(rb"(?:[ \t\r\n]*\n)?(?:[ \t\r]*\Z)?").match
_CARRIAGE_RETURN = re.compile(rb"\r+\n?")


class Lines:
    """The lines of a document that are not blank, without their outer spaces."""

    def __init__(self, document: Document) -> None:
        document.require_short_lines()
        self.document = document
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

    def place(self, span: Span, field: int) -> Place:
        if span != self._measured:  # findings come line by line, and a line may have thousands
            sizes = (len(part.encode()) for part in fields.split_keeping_gaps(self.text(span)))
            self._measured, self._offsets = span, list(accumulate(sizes, initial=span[0]))
        start = min(2 * field, len(self._offsets) - 2)
        return self.document.place((self._offsets[start], self._offsets[start + 1]))

    def rewrite(self, span: Span, part: slice, change: Callable[[str], str]) -> list[Edit]:
        return self.rearrange(span, lambda cells: cells.__setitem__(part, map(change, cells[part])))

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
                BLANK_LINE,
                counted(count, "empty line"),
                place((self.blanks[0][0],) * 2),
                covers=count,
                fix="safe",
                edits=lambda: ((*span, b"") for span in self.blanks),
            )
        if (first := data.find(b"\r")) >= 0:
            count = data.count(b"\r")
            findings.add(
                LINE_ENDING,
                f"{counted(count, 'carriage return')}; lines must end in LF alone",
                place((first, first)),
                covers=count,
                fix="safe",
                edits=lambda: ((*end.span(), b"\n") for end in _CARRIAGE_RETURN.finditer(data)),
            )


def _as_line_feeds(returns: re.Match[bytes]) -> bytes:
    """Carriage returns with no line feed after them end lines themselves. Offsets must not change."""
    return returns[0] if returns[0].endswith(b"\n") else b"\n" * len(returns[0])
