"""Splitting a line into fields, and telling what kind of line it is."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from benchlint.reading.matrix.numbers import decision_in, number_in

LONG_COLUMNS = ("concept", "score", "decision")
SEPARATOR_SAMPLE = 80
_SPACES = re.compile(r"([ \t]+)")
_SEMICOLONS = re.compile(r"([ \t]*;[ \t]*|[ \t]+)")
_COMMAS = re.compile(r"([ \t]*,[ \t]*|[ \t]+)")
# None of these can be a decimal comma.
_separating_comma = re.compile(r",(?:\s|[^\s,]*[,.])|\.\d*,").search
_VALUE_WORDS = frozenset("nan -nan inf -inf infinity na n/a null none true false yes no".split())  # noqa: SIM905


class Order(NamedTuple):
    """Where among a line's fields the scores and the decisions stand."""

    scores: slice
    decisions: slice
    fault: str = ""


RIGHT_ORDER = Order(slice(1, None, 2), slice(2, None, 2))


def wrong_orders(concepts: int) -> list[Order]:
    return [
        Order(RIGHT_ORDER.decisions, RIGHT_ORDER.scores, "every decision stands before its score"),
        Order(slice(1, concepts + 1), slice(concepts + 1, None), "all scores come first, and then all decisions"),
    ]


@lru_cache(1)
def separator_of(line: str) -> re.Pattern[str]:
    """An id may hold commas and semicolons, so what follows it decides."""
    *_, sample = line.split(None, 1) or [""]
    sample = sample[:SEPARATOR_SAMPLE]
    if ";" in sample:
        return _SEMICOLONS
    return _COMMAS if "," in sample and _separating_comma(sample) else _SPACES


def has_wrong_separator(line: str) -> bool:
    return separator_of(line) is not _SPACES


def split_fields(line: str) -> list[str]:
    separator = separator_of(line)
    if separator is _SPACES:
        return line.split()
    mark = "," if separator is _COMMAS else ";"
    line = line.strip().rstrip(mark + " \t")
    return separator.split(line)[::2] if " " in line or "\t" in line else line.split(mark)


def split_keeping_gaps(line: str) -> list[str]:
    """Field, gap, field and so on, which join to the line again."""
    return separator_of(line).split(line)


def is_value(field: str) -> bool:
    return field.lower() in _VALUE_WORDS or not math.isnan(number_in(field))


def has_pairs(fields: Sequence[str], least: int) -> bool:
    """Whether a line begins with an id and at least so many pairs of a score and a decision."""
    scores, decisions = fields[1 : 2 * least : 2], fields[2 : 2 * least + 1 : 2]
    return len(decisions) == least and all(map(is_value, scores)) and -1 not in map(decision_in, decisions)


def looks_like_lines(head: str) -> bool:
    cells = split_fields(head.lstrip().partition("\n")[0].partition("\r")[0])[:41]
    return len(cells) > 2 and has_pairs(cells, (len(cells) - 1) // 2)
