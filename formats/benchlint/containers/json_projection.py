"""Parsing only the keys that are wanted, as most of a reference is never used."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypedDict

from benchlint.containers.base import Keys
from benchlint.containers.json_parsing import parse


@cache
def projecting_parser(keys: Keys, *, is_mapping: bool) -> Callable[[bytes], Any]:
    """As `parse`, for an array of records or a mapping to them. The keys reach the same values, but no others may."""
    import msgspec

    hints: dict[str, Any] = dict.fromkeys(keys, Any)
    in_lists = []
    for outer, inner_keys in _inner_keys(keys).items():
        if outer in hints or len(inner_keys) > 1 or "." in inner_keys[0]:
            hints[outer] = Any
            continue
        # Such objects are many, ten for each question of VQA, and a Struct is far quicker to make than a dict.
        hints[outer] = list[msgspec.defstruct("Item", ["value"], rename={"value": inner_keys[0]}, gc=False)]  # type: ignore[misc]
        in_lists.append((outer, f"{outer}.{inner_keys[0]}"))
    make: Any = TypedDict
    record = make("Record", hints, total=False)
    decoder = msgspec.json.Decoder(dict[str, record] if is_mapping else list[record])  # type: ignore[valid-type]

    def parse_wanted(text: bytes) -> Any:
        try:
            parsed: Any = decoder.decode(text)
        except (msgspec.DecodeError, ValueError, RecursionError):  # it is laid out in another way, or is no JSON
            return parse(text)
        for outer, key in in_lists:
            _flatten(parsed.values() if is_mapping else parsed, outer, key)
        return parsed

    return parse_wanted


def _inner_keys(keys: Keys) -> dict[str, list[str]]:
    """What follows the first dot, by what stands before it."""
    inner_keys: dict[str, list[str]] = {}
    for outer, dot, inner in (key.partition(".") for key in keys):
        if dot:
            inner_keys.setdefault(outer, []).append(inner)
    return inner_keys


def _flatten(records: Iterable[dict[str, Any]], outer: str, key: str) -> None:
    for record in records:
        if outer in record:
            record.setdefault(key, [item.value for item in record.pop(outer)])
