"""Saying in plain words why some text is not JSON."""

import re

import orjson

from benchlint.containers.json.spans import too_deep_at
from benchlint.containers.rules import TOO_DEEP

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
