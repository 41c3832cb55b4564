"""Telling runs from the tables of labels, counts and features that a repository also holds."""

import math
from collections.abc import Collection

from benchlint.reading.matrix.fields import has_wrong_separator, split_fields
from benchlint.reading.matrix.header import Header
from benchlint.reading.matrix.numbers import decision_in, number_in
from benchlint.shapes.base import Likeness

PAIRS_OF_A_RUN = 10


def likeness(head: str, task_sizes: Collection[int | None]) -> Likeness:
    """An id with ten or more pairs of a score and a decision."""
    line = _first_record(head)
    cells = split_fields(line)
    if _has_fractional_scores(cells):  # with commas, it may be any table
        return Likeness.LIKELY if has_wrong_separator(line) else Likeness.CERTAIN
    scores, decisions = cells[1::2], cells[2::2]
    is_faultless = len(scores) == len(decisions) and set(decisions) <= {"0", "1"} and not has_wrong_separator(line)
    if len(decisions) < PAIRS_OF_A_RUN or not is_faultless or not head.lstrip().startswith(line.strip()):
        return Likeness.NONE
    if set(scores) <= {"0", "1"}:  # a table of labels, unless it is a run of the task's size without scores
        return Likeness("1" not in scores and len(scores) in task_sizes)
    return Likeness(all(math.isfinite(number_in(score)) for score in scores))


def _first_record(head: str) -> str:
    first, second = [*filter(str.strip, head.splitlines()[:4]), "", ""][:2]
    concepts = len(split_fields(second)) // 2
    return second if concepts and Header(split_fields(first), concepts).is_one() else first


def _has_fractional_scores(cells: list[str]) -> bool:
    odd, even = cells[1 : 2 * PAIRS_OF_A_RUN : 2], cells[2 : 2 * PAIRS_OF_A_RUN + 1 : 2]
    return len(even) == PAIRS_OF_A_RUN and (_are_pairs(odd, even) or _are_pairs(even, odd))


def _are_pairs(scores: list[str], decisions: list[str]) -> bool:
    """Mostly fractions, beside at most one faulty decision."""
    fractions = sum(number_in(score) % 1 > 0 for score in scores)
    return 2 * fractions > len(scores) and list(map(decision_in, decisions)).count(-1) <= 1
