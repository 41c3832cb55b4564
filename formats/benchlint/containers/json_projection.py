"""Parsing only the keys that are wanted, as most of a reference is never used."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypedDict

from benchlint.containers.base import Keys
from benchlint.containers.json_parsing import parse


@cache
def projecting_parser(keys: Keys, *, is_mapping: bool) -> Callable[[bytes], Any]:
    """As `parse`, for an array of records or a mapping to them. Other keys may be left out."""
    import msgspec

    hints: dict[str, Any] = dict.fromkeys(keys, Any)
    for outer, inner_keys in _inner_keys(keys).items():
        is_one_of_each = outer not in hints and len(inner_keys) == 1 and "." not in inner_keys[0]
        hints[outer] = list[_item_type(inner_keys[0])] if is_one_of_each else Any  # type: ignore[misc]
    make: Any = TypedDict
    record = make("Record", hints, total=False)
    decoder = msgspec.json.Decoder(dict[str, record] if is_mapping else list[record])  # type: ignore[valid-type]

    def parse_wanted(text: bytes) -> Any:
        try:
            return decoder.decode(text)
        except (msgspec.DecodeError, ValueError, RecursionError):  # it is laid out in another way, or is no JSON
            return parse(text)

    return parse_wanted


def _inner_keys(keys: Keys) -> dict[str, list[str]]:
    """What follows the first dot, by what stands before it."""
    inner_keys: dict[str, list[str]] = {}
    for outer, dot, inner in (key.partition(".") for key in keys):
        if dot:
            inner_keys.setdefault(outer, []).append(inner)
    return inner_keys


def _item_type(key: str) -> Any:
    """An object of one key. There are ten for each question of VQA, and a Struct is far quicker to make than a dict."""
    import msgspec

    # With gc=False an Item has the size of an integer, so the ids would lie scattered in memory: 5% of a score.
    class Item(msgspec.Struct, rename={"value": key}):
        value: Any

        def __contains__(self, wanted: str) -> bool:
            return wanted == key

        def __getitem__(self, wanted: str) -> Any:
            return {key: self.value}[wanted]

    return Mapping.register(Item)  # as far as `reach` needs one
