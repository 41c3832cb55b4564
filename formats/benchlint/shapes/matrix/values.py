"""Putting lines before the schema, and mending the cells that it refuses where that is safe."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from benchlint.core.columns import adapter, rejected
from benchlint.core.findings import Edit, Findings, Place
from benchlint.core.rules import Rule
from benchlint.core.wording import quoted
from benchlint.shapes.matrix import rules
from benchlint.shapes.matrix.run import score_layout
from benchlint.shapes.matrix.schema import Decisions, Scores, line_schema

Indexes = Sequence[int]
_maybe_thousands = re.compile(r"\s*[-+]?[1-9]\d{0,2}[,.]\d{3}\s*").fullmatch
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


class Packer:
    """Validates whole lines, and packs those that pass."""

    def __init__(self, concepts: int) -> None:
        self._validate = adapter(line_schema(concepts)).validator.validate_python
        self._pack = score_layout(concepts).pack

    def values(self, image_id: str, scores: list[float], decisions: list[int]) -> bytes | None:
        try:
            line = self._validate({"image_id": image_id, "scores": scores, "decisions": decisions})
        except ValueError:
            return None
        return self._pack(*line["scores"]) + bytearray(line["decisions"])

    def text(self, image_id: str, numbers: str) -> bytes | None:
        """Score, decision, score and so on, between commas."""
        values = _json_numbers(numbers)
        return None if values is None else self.values(image_id, values[::2], values[1::2])


class Cells(NamedTuple):
    """Scores or decisions as they are written."""

    texts: list[str]
    concept: Callable[[int], str]
    place: Callable[[int], Place]
    rewrite: Callable[[Callable[[str], str]], Iterable[Edit]] | None = None
    """The edits that pass every one of them through a function."""

    def report(
        self, rule: Rule, indexes: Indexes, fault: str, findings: Findings, mend: Callable[[str], str] | None = None
    ) -> None:
        if not indexes:
            return

        def describe(index: int) -> tuple[str, Place]:
            what = f"the {rule.name.removesuffix('-value')} for {self.concept(index)}"
            return (
                f"{what} is {quoted(self.texts[index]) if self.texts[index] else 'empty'}; {fault}",
                self.place(index),
            )

        rewrite = self.rewrite  # the edits must not keep the texts alive
        findings.add_each(
            rule,
            indexes,
            describe,
            fix="safe" if mend else None,
            edits=lambda i: rewrite(mend) if rewrite and mend and i == indexes[0] else (),
        )


def read_scores(cells: Cells, findings: Findings, notation: Notation) -> tuple[list[float], Indexes]:
    """The values, and the indexes of those that are unreadable."""
    texts, joined = cells.texts, "\0".join(cells.texts)
    values, refused = _floats(joined, texts), set()
    if rejected(adapter(Scores), values):
        # The schema stops at the first, since describing millions of refusals would take long.
        refused = {text for text, value in zip(texts, values, strict=True) if not math.isfinite(value)}
    cells.report(rules.SCORE_VALUE, _indexes(texts, refused), "it must be a finite decimal number", findings)
    doubtful: set[str] = set()
    for mark in filter(joined.__contains__, notation.doubtful_marks):
        doubtful.update(text for text in texts if mark in text and _maybe_thousands(text))
    cells.report(rules.SCORE_VALUE, _indexes(texts, doubtful), "its mark may separate thousands or decimals", findings)
    refused |= doubtful
    unreadable = _indexes(texts, refused)
    if "," in joined and not notation.allows_commas:
        commas: Indexes = range(len(texts))
        if refused or joined.count(",") < len(texts):
            commas = [index for index, text in enumerate(texts) if "," in text and text not in refused]
        cells.report(rules.SCORE_VALUE, commas, "it needs a decimal point", findings, _with_point)
    return values, unreadable


def read_decisions(cells: Cells, findings: Findings) -> tuple[list[int], Indexes]:
    """The values, and the indexes of those that are unreadable."""
    meant = {text: decision_in(text) for text in set(cells.texts)}
    unreadable = _indexes(cells.texts, {text for text, value in meant.items() if value < 0})
    respelt = _indexes(
        cells.texts, {text for text, value in meant.items() if value >= 0 and text.strip() != str(value)}
    )
    cells.report(rules.DECISION_VALUE, unreadable, "it must be 0 or 1", findings)
    cells.report(rules.DECISION_VALUE, respelt, "it must be written 0 or 1", findings, _plain_decision)
    return list(map(meant.__getitem__, cells.texts)), unreadable


def _indexes(texts: list[str], wanted: set[str]) -> Indexes:
    if not wanted or wanted.issuperset(texts):
        return range(len(texts) if wanted else 0)
    return [index for index, text in enumerate(texts) if text in wanted]


@lru_cache(1024)
def decision_in(text: str) -> int:
    """The decision that a cell plainly means, or else -1."""
    value = {"true": 1.0, "false": 0.0}.get(text.strip().lower(), number_in(text))
    meant = int(value) if value.is_integer() else value
    return -1 if rejected(adapter(Decisions), [meant]) else int(meant)


def number_in(text: str) -> float:
    """NaN for anything but a decimal number: float alone would also take 1_0 and other scripts' digits."""
    try:
        return float(_with_point(text)) if text.isascii() and "_" not in text else math.nan
    except ValueError:
        return math.nan


def _json_numbers(numbers: str) -> list[Any] | None:
    """orjson reads numbers far faster than float does, but not in every spelling."""
    if "-" in numbers and "-0," in numbers + ",":
        return None  # it would drop the sign
    try:
        values: list[Any] = orjson.loads(f"[{numbers}]")
    except ValueError:
        return None
    return values


def _floats(joined: str, texts: list[str]) -> list[float]:
    if not joined.encode().translate(None, b"0123456789+-.,eE\0"):
        numbers = _with_point("\0" + joined).replace("\0", ",").replace(",.", ",0.")
        if (values := _json_numbers(numbers[1:])) and len(values) == len(texts):
            return values
    if joined.isascii() and "_" not in joined and "n" not in joined:
        with suppress(ValueError):
            return list(map(float, texts))
    distinct = {text: number_in(text) for text in set(texts)}
    return list(map(distinct.__getitem__, texts))


def _with_point(text: str) -> str:
    return text.replace(",", ".")


def _plain_decision(text: str) -> str:
    return "01"[decision_in(text)]
