"""Parsing JSON as Python writes it: whole, only the keys that are wanted, or closely."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from types import GenericAlias
from typing import Any, TypedDict, cast

import orjson

from benchlint.containers.base import REPORTED, Keys, Numeral
from benchlint.containers.json.spans import STRING


@cache
def projecting_parser(keys: Keys, *, is_mapping: bool) -> Callable[[bytes], object]:
    """As `parse`, for an array of records or a mapping to them. Other keys may be left out."""
    import msgspec

    hints: dict[str, object] = dict.fromkeys(keys, Any)  # msgspec would test each value against `object`, 7% slower
    for outer, dot, inner in (key.partition(".") for key in keys):
        if dot:
            is_one_of_each = outer not in hints and "." not in inner
            hints[outer] = GenericAlias(list, _item_type(inner)) if is_one_of_each else Any
    record = cast(Callable[..., type], TypedDict)("Record", hints, total=False)
    decoder = msgspec.json.Decoder(GenericAlias(dict, (str, record)) if is_mapping else GenericAlias(list, record))

    def parse_wanted(text: bytes) -> object:
        try:
            return decoder.decode(text)
        except (msgspec.DecodeError, ValueError, RecursionError):  # it is laid out in another way, or is no JSON
            return parse(text)

    return parse_wanted


def _item_type(key: str) -> type:
    """An object of one key. There are ten for each question of VQA, and a Struct is far quicker to make than a dict."""
    import msgspec

    # With gc=False an Item has the size of an integer, so the ids would lie scattered in memory: 5% of a score.
    class Item(msgspec.Struct, rename={"value": key}):
        value: Any

        def __contains__(self, wanted: str) -> bool:
            return wanted == key

        def __getitem__(self, wanted: str) -> object:
            return {key: self.value}[wanted]

    return Mapping.register(Item)  # as far as `reach` needs one


CONSTANTS = re.compile(rb"%b|(NaN|-?Infinity)" % STRING)


class Repeating(dict[str, object]):
    """An object that had a key twice. `pairs` has every member."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else Repeating(pairs)


def _reported(constant: str) -> object:
    return REPORTED


_close_decoder = json.JSONDecoder(parse_float=Numeral, parse_constant=_reported, object_pairs_hook=_object)
_pairs_decoder = json.JSONDecoder(parse_constant=_reported, object_pairs_hook=_object)


def may_have_constants(text: bytes) -> bool:
    # One byte is found ten times as quickly as a word.
    return (b"N" in text and b"NaN" in text) or (b"I" in text and b"Infinity" in text)


def parse(text: bytes) -> object:
    """NaN and Infinity are not JSON, but json.dump writes them, so reading goes on with REPORTED in their place."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        if not may_have_constants(text):
            raise
    orjson.loads(CONSTANTS.sub(_as_number, text))  # Python's parser alone would take too much else
    return json.loads(text, parse_constant=_reported)


def _as_number(match: re.Match[bytes]) -> bytes:
    return b" 0 " if match[1] else match[0]


def parse_closely(text: bytes) -> object:
    """For text that `parse` has taken. Slower, but tells how numbers are spelt and where keys are repeated."""
    return _close_decoder.decode(_decoded(text))


def parse_pairs(text: bytes) -> list[tuple[str, object]]:
    """Every member of an object that `parse` has taken, also those of a repeated key."""
    members = _pairs_decoder.decode(_decoded(text))
    return members.pairs if isinstance(members, Repeating) else list(members.items())


def _decoded(text: bytes) -> str:
    """A reference's unused keys were only skipped, and may hold any bytes."""
    return text.decode(errors="replace")
