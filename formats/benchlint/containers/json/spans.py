"""The text of JSON: where its values start and end, and in plain words why some text is not JSON."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import orjson

from benchlint.containers.rules import TOO_DEEP
from benchlint.core import limits
from benchlint.core.findings import Span

STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*"'
_SCALAR = STRING + rb'|[^ \t\r\n,:\[\]{}"]+'
_DEEPEST = 1100
_SPACE = rb"[ \t\r\n]*"
_scalar = re.compile(_SCALAR, re.DOTALL).match
_space = re.compile(_SPACE).match
_gap = re.compile(rb"[ \t\r\n,]*").match
_NO_BRACKETS = rb'[^"\[\]{}]*+(?:%b[^"\[\]{}]*+)*' % STRING
_next_bracket = re.compile(rb"%b[\[\]{}]" % _NO_BRACKETS, re.DOTALL).match
_flat_object = re.compile(rb"[ \t\r\n,]*+(\{%b\})" % _NO_BRACKETS, re.DOTALL).match
_member = re.compile(rb"[ \t\r\n,]*(%b)%b:%b(%b)?" % (STRING, _SPACE, _SPACE, _SCALAR), re.DOTALL).match


class Member(NamedTuple):
    key: str
    key_span: Span
    value_span: Span


def skip_space(data: bytes, position: int) -> int:
    match = _space(data, position)
    return match.end() if match else position


def value_end(data: bytes, start: int) -> int | None:
    """The end of the value that starts here; None if it has none, or nests deeper than any parser goes."""
    if not data.startswith((b"[", b"{"), start):
        match = _scalar(data, start)
        return match.end() if match else None
    depth, position = 0, start
    while depth <= _DEEPEST and (match := _next_bracket(data, position)):
        position = match.end()
        depth += 1 if data[position - 1] in b"[{" else -1
        if not depth:
            return position
    return None


def too_deep_at(data: bytes) -> int | None:
    """The first bracket that nests past the limit."""
    depth = position = 0
    while match := _next_bracket(data, position):
        position = match.end()
        depth += 1 if data[position - 1] in b"[{" else -1
        if depth > limits.NESTING:
            return position - 1
    return None


def item_spans(data: bytes, span: Span) -> Iterator[Span]:
    """The values within a stretch of valid JSON, separated by commas or whitespace."""
    position, limit = span
    while flat := _flat_object(data, position, limit):  # as most records are: one match, not three
        yield flat.span(1)
        position = flat.end()
    while (gap := _gap(data, position)) and gap.end() < limit and (end := value_end(data, gap.end())):
        yield gap.end(), end
        position = end


def members(data: bytes, start: int) -> Iterator[Member]:
    """The members of the object that starts here, repeated keys included. A value that is cut off has no width."""
    position: int | None = start + 1
    while position and (match := _member(data, position)):
        value_start = match.start(2) if match[2] else match.end()
        position = match.end() if match[2] else value_end(data, value_start)
        yield Member(_key(match[1]), match.span(1), (value_start, position or value_start))


def span_under(data: bytes, start: int, key: str) -> Span | None:
    """The value of a key in the object that starts here, if only scalars come before it. Quicker than `members`."""
    match = _up_to_value(key).match(data, start)
    if match and match[1]:
        return match.span(1)
    end = value_end(data, match.end()) if match else None
    return (match.end(), end) if match and end else None


@lru_cache(16)
def _up_to_value(key: str) -> re.Pattern[bytes]:
    """A scalar value is matched too, as the group."""
    colon = _SPACE + b":" + _SPACE
    other_members = rb"(?:%b%b(?:%b)%b,%b)*?" % (STRING, colon, _SCALAR, _SPACE, _SPACE)
    member = rb"%b%b(%b)?" % (re.escape(json.dumps(key).encode()), colon, _SCALAR)
    return re.compile(rb"\{" + _SPACE + other_members + member, re.DOTALL)


def value_starts(head: bytes) -> Iterator[tuple[str, int]]:
    """Each key of the object with which a text begins, and where its value starts. The last may be cut off."""
    return ((key, start) for key, _, (start, _) in members(head, 0) if start < len(head))


@lru_cache(256)
def _key(spelling: bytes) -> str:
    text = spelling.decode(errors="replace")
    try:
        return str(json.loads(text)) if "\\" in text else text[1:-1]
    except ValueError:
        return text


CUT_OFF = "the JSON is cut off: it ends before everything is closed"
_CAUSES = (
    (rb"'", "single quotes; JSON needs double quotes (was it written with print or str, not json.dump?)"),
    (rb"-?(?:NaN|nan|Infinity|inf)\b", "{} is not a JSON value"),
    (rb"(?:None|True|False)\b", "{} is Python; JSON has null, true and false"),
    (rb"//|/\*|#", "a comment; JSON has none"),
    ("“|”|‘|’".encode(), "curly quotes; JSON needs straight double quotes"),
    ("\ufeff".encode(), "a byte-order mark inside the file; were files joined?"),
    (rb"```", "a Markdown code fence"),
    (rb"<{7}|={7}|>{7}", "a merge conflict marker"),
)


class JsonError(ValueError):
    def __init__(self, message: str, offset: int, *, past_limit: bool = False) -> None:
        super().__init__(message)
        self.message, self.offset, self.past_limit = message, offset, past_limit


def explain(text: bytes, base: int = 0) -> JsonError:
    """The first fault in `text`, which starts at offset `base` of its file."""
    offset, reason = len(text), "unexpected end of data"
    try:
        orjson.loads(text.decode(errors="ignore"))  # a window may end within a character
    except orjson.JSONDecodeError as error:
        if "allocate" not in error.msg:  # orjson runs out of room only while brackets are unclosed
            offset, reason = len(error.doc[: error.pos].encode()), error.msg
    if (bracket := too_deep_at(text[:offset])) is not None:
        return JsonError(TOO_DEEP, base + bracket, past_limit=True)
    if "infinity" in reason:
        is_long = re.match(rb"-?[0-9]{300}", text[offset:]) is not None
        return JsonError(f"a number is too {'long' if is_long else 'large'}", base + offset, past_limit=is_long)
    if "end of data" in reason or not text[offset:].strip():
        return JsonError(CUT_OFF, base + len(text.rstrip()))
    offset -= text.endswith(b"-", 0, offset)
    return JsonError(cause(text[offset : offset + 16], reason), base + offset)


def cause(ahead: bytes, reason: str) -> str:
    """Name what stands at a fault, or else repeat the parser's reason."""
    for pattern, message in _CAUSES:
        if match := re.match(pattern, ahead):
            return message.format(match[0].decode())
    if "trailing comma" in reason:
        return "a trailing comma; JSON allows none before a closing bracket"
    if "after document" in reason:
        return "a trailing comma after the record" if ahead.startswith(b",") else "more text follows the record"
    if "surrogate" in reason:
        return "half of a \\u surrogate pair, which is no character"
    if "control character" in reason:
        return "a line break or control character in a string; is a quote unclosed?"
    if "expected ','" in reason and ahead.startswith((b"{", b'"')):
        return "a comma is missing before this"
    return reason
