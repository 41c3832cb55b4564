"""Scores and decisions as files spell them."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

maybe_thousands = re.compile(r"\s*[-+]?[1-9]\d{0,2}[,.]\d{3}\s*").fullmatch
# Whole fields that are not the first of their line, and in which the mark can only be a decimal one.
_DECIMAL_FIELD = rb"""%b(?:(?!\d{3}(?![\deE]))|(?<=[ \t;"+-]0.)|(?<=\d{4}.))\d+(?:[eE][-+]?\d+)?(?![^\s;"])"""
_CUT_AT_MARK = rb"""[ \t;"][-+]?\d*%b\Z"""


class Notation(NamedTuple):
    """How a file writes its scores."""

    allows_commas: bool = False
    doubtful_marks: str = ","
    """With these, 1,234 or 1.234 may well be over a thousand."""

    @classmethod
    def of(cls, text: bytes, *, allows_commas: bool = False) -> "Notation":
        """For a file whose fields are not separated by commas."""
        if b"," not in text:
            return cls(allows_commas)
        if _has_decimals(text, b","):
            return cls(allows_commas, ",." if _has_decimals(text, rb"\.") else ".")
        return cls(allows_commas, "," if b"." in text or b";" not in text else "")


def _has_decimals(text: bytes, mark: bytes) -> bool:
    field = re.compile(_CUT_AT_MARK % mark)
    candidates = re.finditer(_DECIMAL_FIELD % mark, text)
    return any(field.search(text, max(0, match.start() - 24), match.start() + 1) for match in candidates)


@lru_cache(1024)
def decision_in(text: str) -> int:
    """The decision that a cell plainly means, or else -1."""
    value = {"true": 1.0, "false": 0.0}.get(text.strip().lower(), number_in(text))
    return int(value) if value in (0, 1) else -1


def number_in(text: str) -> float:
    """NaN for anything but a decimal number: float alone would also take 1_0 and other scripts' digits."""
    try:
        return float(with_point(text)) if text.isascii() and "_" not in text else math.nan
    except ValueError:
        return math.nan


def json_numbers(numbers: str) -> list[Any] | None:
    """orjson reads numbers far faster than float does, but not in every spelling."""
    if "-" in numbers and "-0," in numbers + ",":
        return None  # it would drop the sign
    try:
        values: list[Any] = orjson.loads(f"[{numbers}]")
    except ValueError:
        return None
    return values


def floats_in(joined: str, texts: list[str]) -> list[float]:
    if not joined.encode().translate(None, b"0123456789+-.,eE\0"):
        numbers = with_point("\0" + joined).replace("\0", ",").replace(",.", ",0.")
        if (values := json_numbers(numbers[1:])) and len(values) == len(texts):
            return values
    if joined.isascii() and "_" not in joined and "n" not in joined:
        with suppress(ValueError):
            return list(map(float, texts))
    distinct = {text: number_in(text) for text in set(texts)}
    return list(map(distinct.__getitem__, texts))


def with_point(text: str) -> str:
    return text.replace(",", ".")


@lru_cache(1024)
def plain_decision(text: str) -> str:
    return "01"[decision_in(text)]
