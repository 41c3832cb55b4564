"""Telling runs from the questions, labels, counts and features that a repository also holds."""

import json
import math
import os
import re
from collections.abc import Collection
from contextlib import closing
from enum import IntEnum
from itertools import chain, repeat

from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.declaration import Benchmark, Clues
from benchlint.containers.json.spans import value_end, value_starts
from benchlint.containers.source import Source
from benchlint.containers.table.sheet import column_name
from benchlint.core.errors import BenchlintError
from benchlint.reading.matrix.fields import Header, decision_in, has_wrong_separator, number_in, split_fields
from benchlint.schema.annotations import ImageType

PAIRS_OF_A_RUN = 10
LONGEST_CUT_RECORD = 1024


class Likeness(IntEnum):
    """How much a file that nobody named begins like a run."""

    NONE = 0
    LIKELY = 1
    """It is checked, but never rewritten."""
    CERTAIN = 2


def likeness_of(path: str, catalog: Catalog) -> Likeness:
    try:
        with closing(Source(path).chunks()) as chunks:
            raw = next(chunks, b"")
    except BenchlintError:
        return Likeness.NONE
    head = raw.decode(json.detect_encoding(raw), errors="replace")
    sizes = [split.concepts for it in catalog.inferred for split in it.splits.values() if split.concepts]
    record = _first_record(head)
    if any(_is_like_records(it, os.path.basename(path), head, record, catalog) for it in catalog.inferred):
        return Likeness.CERTAIN
    return _likeness_of_lines(head, sizes)


def _is_like_records(benchmark: Benchmark, name: str, head: str, record: dict[str, str], catalog: Catalog) -> bool:
    """A first record or a header with exactly the required keys."""
    keys = benchmark.schema.required_keys
    if benchmark.upload.zipped_as:  # its truth looks the same, so only the name tells
        rows = [re.split("[,|\t]", line, maxsplit=1) for line in head.splitlines()[:20]]
        has_header = set(map(column_name, keys)) <= set(map(column_name, record))
        return name == benchmark.upload.zipped_as and bool(has_header or catalog.implied_header(rows))
    if benchmark.is_matrix or record.keys() != set(keys):
        return False
    # Any data set may have an image and an answer.
    needs_sign = benchmark.schema.id.name in ImageType.aliases and benchmark.recognizes
    return not needs_sign or needs_sign(Clues(record, {}))


def _first_record(head: str) -> dict[str, str]:
    """Its keys, each with the beginning of its value."""
    text = head.lstrip().removeprefix("[").lstrip().encode()
    if not text.startswith(b"{"):
        header, first = [*re.split("[\r\n]+", head, maxsplit=2), ""][:2]
        keys, values = ([cell.strip('" ') for cell in re.split("[,;\t]", line)] for line in (header, first))
        return dict(zip(keys, chain(values, repeat("")), strict=False))
    if value_end(text, 0) is None and len(text) > LONGEST_CUT_RECORD:
        return {}  # further keys may follow
    return {key: text[start + 1 : start + 40].decode(errors="ignore") for key, start in value_starts(text)}


def _likeness_of_lines(head: str, task_sizes: Collection[int]) -> Likeness:
    """An id with ten or more pairs of a score and a decision."""
    line = _first_line(head)
    cells = split_fields(line)
    if _has_fractional_scores(cells):  # with commas, it may be any table
        return Likeness.LIKELY if has_wrong_separator(line) else Likeness.CERTAIN
    scores, decisions = cells[1::2], cells[2::2]
    is_faultless = len(scores) == len(decisions) and set(decisions) <= {"0", "1"} and not has_wrong_separator(line)
    if len(decisions) < PAIRS_OF_A_RUN or not is_faultless or not head.lstrip().startswith(line.strip()):
        return Likeness.NONE
    if set(scores) <= {"0", "1"}:  # a table of labels, unless it is a run of the task's size without scores
        is_likely = "1" not in scores and len(scores) in task_sizes
    else:
        is_likely = all(math.isfinite(number_in(score)) for score in scores)
    return Likeness.LIKELY if is_likely else Likeness.NONE


def _first_line(head: str) -> str:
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
