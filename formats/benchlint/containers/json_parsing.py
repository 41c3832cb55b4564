"""Parsing JSON as Python writes it, and parsing it closely."""

import json
import re
from typing import Any

import orjson

from benchlint.containers.base import REPORTED, Numeral
from benchlint.containers.json_spans import STRING

CONSTANTS = re.compile(rb"%b|(NaN|-?Infinity)" % STRING)


class Repeating(dict[str, Any]):
    """An object that had a key twice. `pairs` has every member."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else Repeating(pairs)


def _reported(constant: str) -> object:
    return REPORTED


_close_decoder = json.JSONDecoder(parse_float=Numeral, parse_constant=_reported, object_pairs_hook=_object)
_pairs_decoder = json.JSONDecoder(parse_constant=_reported, object_pairs_hook=_object)


def may_have_constants(text: bytes) -> bool:
    # One byte is found ten times as quickly as a word.
    return (b"N" in text and b"NaN" in text) or (b"I" in text and b"Infinity" in text)


def parse(text: bytes) -> Any:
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


def parse_closely(text: bytes) -> Any:
    """For text that `parse` has taken. Slower, but tells how numbers are spelt and where keys are repeated."""
    return _close_decoder.decode(_decoded(text))


def parse_pairs(text: bytes) -> list[tuple[str, Any]]:
    """Every member of an object that `parse` has taken, also those of a repeated key."""
    members = _pairs_decoder.decode(_decoded(text))
    return members.pairs if isinstance(members, Repeating) else list(members.items())


def _decoded(text: bytes) -> str:
    """A reference's unused keys were only skipped, and may hold any bytes."""
    return text.decode(errors="replace")
