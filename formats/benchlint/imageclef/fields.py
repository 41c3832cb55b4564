"""Splitting a line into fields, and telling what kind of line it is."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from benchlint.imageclef.values import decision_in, number_in

PAIRS_OF_A_RUN = 10
SEPARATOR_SAMPLE = 80
_SPACES = re.compile(r"([ \t]+)")
_SEMICOLONS = re.compile(r"([ \t]*;[ \t]*|[ \t]+)")
_COMMAS = re.compile(r"([ \t]*,[ \t]*|[ \t]+)")
# None of these can be a decimal comma.
_separating_comma = re.compile(r",(?:\s|[^\s,]*[,.])|\.\d*,").search
_VALUE_WORDS = frozenset(("nan", "-nan", "inf", "-inf", "infinity", "na", "n/a", "null", "none", "true", "false"))
_column_affix = re.compile(r"^(?:score|decision)[_-]|[_-](?:score|decision)$", re.IGNORECASE)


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


def is_header(fields: Sequence[str], concepts: int) -> bool:
    """Names for the columns or the concepts, and nothing that could be a value."""
    names = fields[2:] if fields[0] == "#" else fields[1:]
    return (
        len(names) in (concepts, 2 * concepts)
        and (len(set(names)) > 1 or len(names) == 1)
        and not any(map(is_value, names))
    )


def is_value(field: str) -> bool:
    return field.lower() in _VALUE_WORDS or not math.isnan(number_in(field))


def concepts_named(header: Sequence[str], known: Sequence[str]) -> list[str]:
    """The concepts that a header mentions, in its order. Names such as s1 and concept_1_score mention none."""
    by_lower, named = {name.lower(): name for name in known}, []
    for field in header[1:]:
        name, affixes = _column_affix.subn("", field.strip('"').lower())
        if name in by_lower or (affixes and not name[-1:].isdigit()):
            named.append(by_lower.get(name, name))
    return list(dict.fromkeys(named))


def has_pairs(fields: Sequence[str], least: int) -> bool:
    """Whether a line begins with an id and at least so many pairs of a score and a decision."""
    scores, decisions = fields[1 : 2 * least : 2], fields[2 : 2 * least + 1 : 2]
    return len(decisions) == least and all(map(is_value, scores)) and -1 not in map(decision_in, decisions)


def begins_like_run(head: str) -> bool:
    """An id with ten pairs, on the first line or under a header."""
    first, second, *_ = [*filter(str.strip, head.splitlines()[:4]), "", ""]
    header = split_fields(first) or [""]
    line = second if is_header(header, len(split_fields(second)) // 2) else first
    cells = split_fields(line)[: 2 * PAIRS_OF_A_RUN + 1]
    if not has_pairs(cells, PAIRS_OF_A_RUN):
        return False
    # A table of labels holds zeros and ones too, so other spellings count only beside real scores.
    is_strict = line is first and not has_wrong_separator(line) and set(cells[2::2]) <= {"0", "1"}
    return is_strict or -1 in map(decision_in, cells[1::2])
