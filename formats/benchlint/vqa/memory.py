"""Records in memory as a JSON document, so that they pass through the same reader as a file."""

from collections.abc import Mapping
from typing import Any

import orjson

from benchlint.containers.document import Document
from benchlint.core.errors import UsageError


def json_document(name: str, data: Any) -> Document:
    """A list gets one record a line, so that a finding's line is its record's number."""
    refuse_frame(data, name)
    text = bytearray()
    try:
        if isinstance(data, Mapping):
            return Document(
                name, orjson.dumps({_plain(k): v for k, v in data.items()}, _plain, orjson.OPT_NON_STR_KEYS)
            )
        for record in data:
            text += b",\n" + orjson.dumps(record, _plain)  # copied at once: each result holds on to kilobytes
    except TypeError as error:
        number = text.count(b"\n") + 1
        raise UsageError(f"{name}:{number} cannot be written as JSON: {error}") from None
    return Document(name, b"".join((b"[", text[2:], b"]")))


def refuse_frame(data: object, name: str) -> None:
    """Its labels might disagree with the ids and concepts, and nothing would notice."""
    if hasattr(data, "columns"):
        raise UsageError(f'{name} is a data frame; pass its .to_dict("records"), or its .to_numpy() with its labels')


def _plain(value: Any) -> Any:
    """Tensors and numpy values as Python's own; anything else in a form that the schema refuses."""
    if not hasattr(value, "tolist"):
        return value if isinstance(value, str | int | float) else {"unserializable": repr(value)}
    plain = value.tolist()
    may_be_rounded = isinstance(plain, float) and abs(plain) > 2**24 and "32" in str(value.dtype)
    return f"{plain:E}" if may_be_rounded else plain
