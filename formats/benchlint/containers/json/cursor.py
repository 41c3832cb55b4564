"""Walking through JSON of any size: a header value by value, a long array in slices."""

import re
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

import orjson

from benchlint.containers.json.spans import CUT_OFF, STRING, JsonError, cause, explain, skip_space, value_end
from benchlint.core import limits
from benchlint.core.findings import Span

T = TypeVar("T")

# Small slices stay in the processor's cache, bound memory, and confine the search for an error's place.
SLICE_BYTES = 2**15
_opening = re.compile(rb'\s*(\{\s*"[^"\\]*")').match
_first_member = re.compile(rb"\s*%b\s*:\s*(.)" % STRING, re.DOTALL).match
_member_key = re.compile(rb"[ \t\r\n]*(?:%b[ \t\r\n]*:[ \t\r\n]*)?" % STRING, re.DOTALL).match


class Slice(NamedTuple, Generic[T]):
    span: Span
    text: bytes
    """In brackets."""
    items: T


class JsonCursor:
    """Reads forward only, from bytes in memory followed by any further chunks. Raises JsonError."""

    def __init__(self, data: bytes, more: Iterator[bytes] | None = None) -> None:
        self.position = 0
        self._buffer, self._base, self._more = data, 0, more or iter(())

    def window(self, size: int) -> bytes:
        start = self.position - self._base
        lacking, chunks = start + size - len(self._buffer), []
        while lacking > 0 and (chunk := next(self._more, b"")):
            chunks.append(chunk)
            lacking -= len(chunk)
        if chunks:
            self._buffer, self._base, start = b"".join([self._buffer[start:], *chunks]), self.position, 0
        return self._buffer[start : start + size]

    def next_byte(self) -> bytes:
        """Move past whitespace, and look at what follows: nothing at the end of the file."""
        size = 64
        while (window := self.window(size)) and skip_space(window, 0) == len(window):
            self.position += len(window)
            size = SLICE_BYTES
        self.position += skip_space(window, 0)
        return self.window(1)

    def expect(self, allowed: bytes) -> bytes:
        found = self.next_byte()
        if not found or found not in allowed:
            raise self.unexpected("expected " + " or ".join(f"'{chr(byte)}'" for byte in allowed))
        self.position += 1
        return found

    def expect_end(self) -> None:
        if self.next_byte():
            raise self.unexpected("more text follows the end of the JSON")

    def unexpected(self, reason: str) -> JsonError:
        ahead = self.window(16)
        return JsonError(cause(ahead, reason) if ahead else CUT_OFF, self.position)

    def value(self, parse: Callable[[bytes], T]) -> T:
        self.next_byte()
        for window, is_last in self._growing(256):
            end = value_end(window, 0)
            if end is not None and (end < len(window) or is_last):
                try:
                    value = parse(window[:end])
                except (ValueError, RecursionError):
                    break
                self.position += end
                return value
        raise self._fault(b"", window)

    def object_keys(self) -> Iterator[str]:
        """The keys of an object. After each, the caller reads the value."""
        self.expect(b"{")
        separator = self.expect(b"}") if self.next_byte() == b"}" else b","
        while separator == b",":
            if self.next_byte() != b'"':
                raise self.unexpected("trailing comma" if self.window(1) == b"}" else "expected a key in quotes")
            key = self.value(orjson.loads)
            self.expect(b":")
            yield key
            separator = self.expect(b",}")

    def slices(self, parse: Callable[[bytes], T], brackets: bytes = b"[]", scale: int = 1) -> Iterator[Slice[T]]:
        """An array's items, or with braces an object's members, many at a time.

        `parse` raises ValueError for anything but JSON. A slice that starts on an item and parses
        in brackets also ends on one, so a guessed cut proves itself. A parser that keeps little of
        the text can take slices of `scale` times the usual size.
        """
        self.expect(brackets[:1])
        size = min(256, SLICE_BYTES)  # small at first, as a file may hold many short arrays
        is_empty = self.window(1024).lstrip(b" \t\r\n").startswith(brackets[1:])
        separator = self.expect(brackets[1:]) if is_empty else b","
        while separator == b",":
            start = self.position
            text, separator, items = self._next_slice(parse, size, brackets)
            size = min(4 * size, scale * SLICE_BYTES)
            self.position += len(text) - 1
            yield Slice((start, self.position - 1), text, items)

    def _next_slice(self, parse: Callable[[bytes], T], size: int, brackets: bytes) -> tuple[bytes, bytes, T]:
        opening, closing = brackets[:1], brackets[1:]
        for window, _ in self._growing(size):
            for cut in _cuts(window, brackets):
                text = b"".join((opening, memoryview(window)[:cut], closing))
                try:
                    return text, window[cut : cut + 1], parse(text)
                except ValueError:
                    continue
            if window.lstrip().startswith(closing):
                raise JsonError(cause(b"", "trailing comma"), self.position - 1)
            if explain(opening + window).offset < len(window.rstrip()) - 16:
                break
        raise self._fault(opening, window)

    def lines(self) -> Iterator[tuple[Span, bytes]]:
        """The rest of the file, many whole lines at a time."""
        while self.next_byte():
            # A log's lines are long, and each batch has a fixed cost.
            for window, is_last in self._growing(4 * SLICE_BYTES):
                end = len(window) if is_last else window.rfind(b"\n") + 1
                if end:
                    break
            else:
                message = f"a line is longer than {limits.RECORD_BYTES // 2**20} MiB"
                raise JsonError(message, self.position, past_limit=True)
            self.position += end
            yield (self.position - end, self.position), window[:end]

    def _growing(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """Ever larger windows, up to the end of the file or the limit on one record."""
        while len(window := self.window(size)) == size and size <= limits.RECORD_BYTES:
            yield window, False
            size = min(4 * size, limits.RECORD_BYTES + 1)
        yield window, len(window) < size

    def _fault(self, prefix: bytes, window: bytes) -> JsonError:
        error = explain(prefix + window, self.position - len(prefix))
        if len(window) > limits.RECORD_BYTES and error.message == CUT_OFF:
            message = f"one value is longer than {limits.RECORD_BYTES // 2**20} MiB"
            return JsonError(message, self.position, past_limit=True)
        return error


def _cuts(window: bytes, brackets: bytes) -> Iterator[int]:
    """Where the slice might end, from the quickest guess to the slowest."""
    guess = _guessed_item(window) if brackets == b"[]" else _guessed_member(window)
    yield from filter(None, [guess])
    yield from filter(None, [_scanned_cut(window, brackets)])
    # So that the records ahead of a syntax error are still read.
    yield from filter(None, [_scanned_cut(window[: explain(brackets[:1] + window).offset], brackets)])


def _guessed_item(window: bytes) -> int | None:
    """The comma before the last object that opens like the first."""
    opening = _opening(window)
    last = window.rfind(opening[1], opening.end()) if opening else -1
    comma = window.rfind(b",", 0, max(0, last))
    return comma if comma > 0 and not window[comma + 1 : last].strip() else None


def _guessed_member(window: bytes) -> int | None:
    commas = later_members(window, max(0, len(window) - 2**12)) or later_members(window)
    return commas[-1] if commas else None


def later_members(text: bytes, start: int = 0) -> list[int]:
    """The commas before what look like further members of a mapping: a key with a digit, and a like value."""
    first = _first_member(text, text.startswith(b"{"))
    if first is None:
        return []
    # Closing brackets are far fewer than commas, so the search starts from one where it can.
    before, after = {b"{": (rb"\}\s*", rb"\{"), b"[": (rb"\]\s*", rb"\[")}.get(first[1], (b"", b""))
    member = re.compile(rb'%b,(\s*"[^"\\\d]*+\d[^"\\]*+"\s*:\s*)%b' % (before, after))
    return [match.start(1) - 1 for match in member.finditer(text, start)]


def _scanned_cut(window: bytes, brackets: bytes) -> int | None:
    """The comma or closing bracket after the last whole item."""
    cut, position = None, 0
    while True:
        key = _member_key(window, position) if brackets == b"{}" else None
        end = value_end(window, key.end() if key else skip_space(window, position))
        if end is None:
            return cut
        position = skip_space(window, end) + 1
        separator = window[position - 1 : position]
        if separator in (b",", brackets[1:]):
            cut = position - 1
        if separator != b",":
            return cut
