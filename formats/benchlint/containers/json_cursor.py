"""Walking through JSON of any size: a header value by value, a long array in slices."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import orjson

from benchlint.containers.json_spans import skip_space, value_end
from benchlint.containers.json_syntax import CUT_OFF, JsonError, cause, explain
from benchlint.core import limits
from benchlint.core.findings import Span

T = TypeVar("T")

# Small slices stay in the processor's cache, bound memory, and confine the search for an error's place.
SLICE_BYTES = 2**15
_opening = re.compile(rb'\s*(\{\s*"[^"\\]*")').match


class JsonCursor:
    """Reads forward only, from bytes in memory followed by any further chunks. Raises JsonError."""

    def __init__(self, data: bytes, more: Iterator[bytes] | None = None) -> None:
        self.position = 0
        self._buffer, self._base, self._more = data, 0, more or iter(())

    def window(self, size: int) -> bytes:
        start = self.position - self._base
        while start + size > len(self._buffer) and (chunk := next(self._more, b"")):
            self._buffer, self._base, start = self._buffer[start:] + chunk, self.position, 0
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

    def value(self, parse: Callable[[bytes], Any] = orjson.loads) -> Any:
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
            key = self.value()
            self.expect(b":")
            yield key
            separator = self.expect(b",}")

    def slices(self, parse: Callable[[bytes], T]) -> Iterator[tuple[Span, T]]:
        """An array's items, many at a time: their span, and what `parse` makes of them in brackets.

        `parse` raises ValueError for anything but JSON. A slice that starts on an item and parses
        also ends on one, so a guessed cut proves itself.
        """
        self.expect(b"[")
        size = min(256, SLICE_BYTES)  # small at first, as a file may hold many short arrays
        separator = self.expect(b"]") if re.match(rb"[ \t\r\n]*\]", self.window(1024)) else b","
        while separator == b",":
            start = self.position
            cut, separator, items = self._next_slice(parse, size)
            size = min(4 * size, SLICE_BYTES)
            self.position += cut + 1
            yield (start, start + cut), items

    def _next_slice(self, parse: Callable[[bytes], T], size: int) -> tuple[int, bytes, T]:
        for window, _ in self._growing(size):
            for find_cut in (_guessed_cut, _scanned_cut, _cut_before_fault):
                if cut := find_cut(window):
                    try:
                        return cut, window[cut : cut + 1], parse(b"".join((b"[", memoryview(window)[:cut], b"]")))
                    except ValueError:
                        continue
            if window.lstrip().startswith(b"]"):
                raise JsonError(cause(b"", "trailing comma"), self.position - 1)
            if explain(b"[" + window).offset < len(window.rstrip()) - 16:
                break
        raise self._fault(b"[", window)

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


def _guessed_cut(window: bytes) -> int | None:
    """The comma before the last object that opens like the first."""
    if (opening := _opening(window)) and (last := window.rfind(opening[1], opening.end())) > 0:
        comma = window.rfind(b",", 0, last)
        if comma > 0 and not window[comma + 1 : last].strip():
            return comma
    return None


def _scanned_cut(window: bytes) -> int | None:
    """The comma or closing bracket after the last whole item."""
    cut, position = None, 0
    while (end := value_end(window, skip_space(window, position))) is not None:
        position = skip_space(window, end) + 1
        separator = window[position - 1 : position]
        if separator in (b",", b"]"):
            cut = position - 1
        if separator != b",":
            break
    return cut


def _cut_before_fault(window: bytes) -> int | None:
    """So that the records ahead of a syntax error are still read."""
    return _scanned_cut(window[: explain(b"[" + window).offset])
