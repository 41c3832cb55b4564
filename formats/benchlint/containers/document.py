"""A text file in memory, and the line, column and excerpt of any place in it."""

import codecs
import json
import re
from bisect import bisect_left
from collections.abc import Iterator

from benchlint.containers.rules import ENCODING, LIMIT
from benchlint.containers.source import Source
from benchlint.core import limits
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place, Rule, Span

CHECKPOINT_BYTES = 2**13
EXCERPT_BEFORE, EXCERPT_VALUE, EXCERPT_AFTER = 26, 30, 12
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
LINE_END = re.compile(rb"\r\n?|\n")


class Document:
    """Text as UTF-8 bytes, however it was stored. Offsets and spans count these bytes."""

    def __init__(self, name: str, data: bytes, codec: str = "utf-8") -> None:
        self.name, self.data, self.codec = name, data, codec
        # Offset, line and column at intervals, so that no place costs a scan from the start of the file.
        self._checkpoints = [(0, 1, 1)]

    def place(self, span: Span) -> Place:
        start, end = span
        while self._checkpoints[-1][0] < start:
            self._add_checkpoint()
        nearest = self._checkpoints[max(0, bisect_left(self._checkpoints, (start,)) - 1)]
        _, line, column = self._advance(nearest, start)
        return Place(self.name, line, column, *self._excerpt(start, end))

    def error(self, rule: Rule, message: str, span: Span = (0, 0), remedy: str | None = None) -> UnreadableError:
        return UnreadableError(rule, message, self.place(span), remedy)

    def require_short_lines(self) -> None:
        start = 0
        while (end := start + limits.RECORD_BYTES + 1) <= len(self.data):
            if (last := max(self.data.rfind(mark, start, end) for mark in (b"\n", b"\r"))) < 0:
                raise self.error(LIMIT, f"a line is longer than {limits.RECORD_BYTES // 2**20} MiB", (start, start))
            start = last + 1

    def line_start(self, line: int) -> int:
        while self._checkpoints[-1][1] < line and self._checkpoints[-1][0] < len(self.data):
            self._add_checkpoint()
        index = max(0, bisect_left(self._checkpoints, line, key=lambda checkpoint: checkpoint[1]) - 1)
        offset, reached, _ = self._checkpoints[index]
        for _, line_end in zip(range(line - reached), LINE_END.finditer(self.data, offset), strict=False):
            offset = line_end.end()
        return offset

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        numbered = enumerate(map(bytes.decode, self.data.splitlines()), 1)
        return ((number, line) for number, line in numbered if line.strip())

    def _add_checkpoint(self) -> None:
        last = self._checkpoints[-1]
        offset = last[0] + CHECKPOINT_BYTES
        self._checkpoints.append(self._advance(last, offset + self.data.startswith(b"\r\n", offset - 1)))

    def _advance(self, checkpoint: tuple[int, int, int], offset: int) -> tuple[int, int, int]:
        start, line, column = checkpoint
        passed = self.data[start:offset]
        if b"\r" in passed:
            passed = LINE_END.sub(b"\n", passed)
        _, newline, rest = passed.rpartition(b"\n")
        characters = len(rest.translate(None, _CONTINUATION_BYTES))
        return offset, line + passed.count(b"\n"), characters + (1 if newline else column)

    def _excerpt(self, start: int, end: int) -> tuple[str, Span]:
        reach = 4 * (EXCERPT_VALUE + EXCERPT_AFTER + 1)
        before = LINE_END.split(self.data[max(0, start - reach) : start])[-1].decode(errors="ignore").lstrip()
        rest = LINE_END.split(self.data[start : start + reach], 1)[0]
        width = min(len(rest[: end - start].decode(errors="ignore")), EXCERPT_VALUE)
        after = rest.decode(errors="ignore")
        if len(before) > EXCERPT_BEFORE:
            before = "..." + before[-EXCERPT_BEFORE:]
        if len(after) > EXCERPT_VALUE + EXCERPT_AFTER:
            after = after[: EXCERPT_VALUE + EXCERPT_AFTER] + "..."
        return before + after, (len(before), len(before) + width)


def decode(name: str, raw: bytes, encoding: str | None = None, *, unless_utf_8: bool = False) -> Document:
    detected = json.detect_encoding(raw)
    codec = text_codec(encoding) if encoding and detected == "utf-8" else detected
    try:
        text = None if codec == "utf-8" and raw.isascii() else raw.decode(codec)
        data = raw if text is None or codec == "utf-8" else text.encode()
    except UnicodeError as error:
        if unless_utf_8 and codec != detected and _is_utf_8(raw):
            return Document(name, raw)
        raise _undecodable(name, raw, codec, getattr(error, "start", 0)) from None
    if re.match(rb'[^\n"\0]{0,1024}\0', data):  # a quoted cell may hold anything
        raise _binary(name)
    if codec != detected and data != raw and not raw.isascii() and _is_utf_8(raw):
        # As after an earlier fix, or among shards from several programs: every accent would be garbled.
        if unless_utf_8:
            return Document(name, raw)
        raise UnreadableError(ENCODING, f"the file is valid UTF-8, not {codec}", Place(name), "Drop --encoding.")
    return Document(name, data, "utf-8" if data == raw else codec)


def _is_utf_8(raw: bytes) -> bool:
    return raw.decode(errors="ignore").encode() == raw


def read_document(source: Source) -> Document:
    return decode(source.name, source.read())


def text_codec(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {encoding}; try cp1252, latin-1 or gbk") from None


def _binary(name: str) -> UnreadableError:
    return UnreadableError(ENCODING, "this is a binary file, not text", Place(name), "Check the path.")


def _undecodable(name: str, raw: bytes, codec: str, offset: int) -> UnreadableError:
    if b"\0" in raw[:1024] and not raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _binary(name)
    offset += len(codecs.BOM_UTF8) * (codec == "utf-8-sig")
    start = len(raw[:offset].decode(codec, "replace").encode(errors="replace"))
    document = Document(name, raw[: offset + 200].decode(codec, "replace").encode(errors="replace"))
    return document.error(
        ENCODING,
        f"byte 0x{raw[offset : offset + 1].hex()} is not valid {codec.removesuffix('-sig').upper()}",
        (start, start + 3),
        "Save the file as UTF-8, or name its codec with --encoding (Excel on Windows often writes cp1252).",
    )
