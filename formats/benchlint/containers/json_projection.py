"""Parsing only the keys that are wanted. Skipping the rest of a reference saves a quarter of the time."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypedDict

from benchlint.containers.base import Keys
from benchlint.containers.json_parsing import parse

Parser = Callable[[bytes], Any]


@cache
def projecting_parser(keys: Keys, *, is_mapping: bool) -> Parser:
    """As `parse`, for an array of records or a mapping to them, but the records may lack their other keys."""
    import msgspec

    record = _record_type(keys)
    decoder = msgspec.json.Decoder(dict[str, record] if is_mapping else list[record])  # type: ignore[valid-type]

    def parse_wanted(text: bytes) -> Any:
        try:
            return decoder.decode(text)
        except (msgspec.DecodeError, ValueError, RecursionError):  # it is laid out in another way, or is no JSON
            return parse(text)

    return parse_wanted


def _record_type(keys: Iterable[str]) -> Any:
    """A dot in a key may reach into an object, or into each of a list of them."""
    hints: dict[str, Any] = dict.fromkeys(keys, Any)
    inner_keys: dict[str, list[str]] = {}
    for key in hints:
        outer, dot, inner = key.partition(".")
        if dot and outer not in hints:
            inner_keys.setdefault(outer, []).append(inner)
    for outer, inner_ones in inner_keys.items():
        nested = _record_type(inner_ones)
        hints[outer] = nested | list[nested]  # type: ignore[valid-type]
    make: Any = TypedDict
    return make("Record", hints, total=False)
