"""Records in memory as a JSON document, so that they pass through the same reader as a file."""

from collections.abc import Mapping
from typing import Any

import orjson

from benchlint.core.errors import UsageError
from benchlint.files.document import Document


def json_document(name: str, data: Any) -> Document:
    """A list gets one record a line, so that a finding's line is its record's number."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    try:
        if isinstance(data, Mapping):
            return Document(name, orjson.dumps({_plain(k): v for k, v in data.items()}, _plain, options))
        # Copied at once, because each of orjson's results holds on to a kilobyte or more.
        text = bytearray()
        for record in data:
            text += b",\n" + orjson.dumps(record, _plain, options)
        return Document(name, b"".join((b"[", text[2:], b"]")))
    except TypeError as error:
        raise UsageError(f"{name} cannot be written as JSON: {error}") from None


def _plain(value: Any) -> Any:
    """Tensors and numpy values as Python's own; anything else as a text for the schema to refuse."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, str | int | float) else {"unserializable": repr(value)}
