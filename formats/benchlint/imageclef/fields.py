"""Splitting a line into fields, and telling what kind of line it is."""

import math
import re
from collections import Counter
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
_VALUE_WORDS = frozenset("nan -nan inf -inf infinity na n/a null none true false yes no".split())  # noqa: SIM905
_holds_value = re.compile(r"\d[.,]\d|[(\[]\d").search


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
    """Names for the columns or the concepts, and nothing that could be a value: a header gets removed."""
    names = fields[2:] if fields[0] == "#" else fields[1:]
    if len(names) not in (concepts, 2 * concepts) or any(is_value(name) or _holds_value(name) for name in names):
        return False
    scores = names[:: len(names) // concepts]
    return len(set(scores)) == concepts or (len(set(scores)) == 1 and len(set(names)) == 2)


def is_value(field: str) -> bool:
    return field.lower() in _VALUE_WORDS or not math.isnan(number_in(field))


def concepts_named(header: Sequence[str], known: Sequence[str]) -> list[str]:
    """The concepts that a header mentions, in its order. Names such as s1 and concept_1_score mention none."""
    by_lower, names = {name.lower(): name for name in known}, [field.strip('"') for field in header[1:]]
    # A prefix or suffix that recurs, as in sky_prob and sea_prob, is no part of a concept's name.
    times = Counter(affix for name in names for affix in _stems(name))
    named = []
    for name in names:
        stems = _stems(name)
        if match := next((by_lower[it.lower()] for it in (name, *stems.values()) if it.lower() in by_lower), None):
            named.append(match)
        elif stems and times[affix := max(stems, key=times.__getitem__)] > 1 and not re.search(r"\d", name):
            named.append(stems[affix])
    return list(dict.fromkeys(named))


def _stems(name: str) -> dict[str, str]:
    """What is left of a name without each affix that it may have."""
    matches = (re.search(pattern, name) for pattern in (r"[_.:-][A-Za-z]+$", r"^[A-Za-z]+[_.:-]"))
    return {match[0]: name[: match.start()] + name[match.end() :] for match in matches if match}


def has_pairs(fields: Sequence[str], least: int) -> bool:
    """Whether a line begins with an id and at least so many pairs of a score and a decision."""
    scores, decisions = fields[1 : 2 * least : 2], fields[2 : 2 * least + 1 : 2]
    return len(decisions) == least and all(map(is_value, scores)) and -1 not in map(decision_in, decisions)


def begins_like_run(head: str) -> bool:
    """An id with ten pairs. A hook rewrites what passes this test, so tables of labels and counts must not."""
    first, second = map(split_fields, [*filter(str.strip, head.splitlines()[:4]), "", ""][:2])
    cells = second if first and len(second) > 2 and is_header(first, len(second) // 2) else first
    odd, even = cells[1 : 2 * PAIRS_OF_A_RUN : 2], cells[2 : 2 * PAIRS_OF_A_RUN + 1 : 2]
    if len(even) < PAIRS_OF_A_RUN:
        return False
    if _are_pairs(odd, even) or _are_pairs(even, odd):
        return True
    # Without such scores, as in a run that has none, the whole first line must be right to the letter.
    return cells is first and re.match(r"\s*\S+(?:[ \t]+[-+.\deE]+[ \t]+[01])+[ \t]*(?:[\r\n]|\Z)", head) is not None


def _are_pairs(scores: list[str], decisions: list[str]) -> bool:
    """Mostly fractions, beside at most one faulty decision."""
    fractions = sum(number_in(score) % 1 > 0 for score in scores)
    return 2 * fractions > len(scores) and list(map(decision_in, decisions)).count(-1) <= 1
