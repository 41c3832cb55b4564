"""Putting lines before the schema, and mending the cells that it refuses where that is safe."""

import math
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import orjson

from benchlint.core.columns import adapter, rejected
from benchlint.core.findings import Edit, Findings, Place
from benchlint.core.rules import Rule
from benchlint.core.wording import quoted
from benchlint.imageclef import rules
from benchlint.imageclef.run import score_layout
from benchlint.imageclef.schema import Decisions, Scores, line_schema

_maybe_thousands = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}").fullmatch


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
        return self._pack(*line["scores"]) + bytes(line["decisions"])

    def text(self, image_id: str, numbers: str) -> bytes | None:
        """Score, decision, score and so on, between commas. orjson reads those far faster than float does."""
        if "-" in numbers and "-0," in numbers + ",":
            return None  # orjson would drop the sign
        try:
            values = orjson.loads(f"[{numbers}]")
        except ValueError:
            return None
        return self.values(image_id, values[::2], values[1::2])


class Cells(NamedTuple):
    """Scores or decisions as they are written."""

    texts: list[str]
    concept: Callable[[int], str]
    place: Callable[[int], Place]
    rewrite: Callable[[Callable[[str], str]], Iterable[Edit]] | None = None
    """The edits that pass every one of them through a function."""

    def report(
        self, rule: Rule, indexes: list[int], fault: str, findings: Findings, mend: Callable[[str], str] | None = None
    ) -> None:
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


def read_scores(cells: Cells, findings: Findings, *, decimal_commas: bool = False) -> tuple[list[float], list[int]]:
    """The values, and the indexes of those that are unreadable."""
    texts = cells.texts
    distinct = list(dict.fromkeys(texts))
    joined = "\0".join(distinct)
    values = _floats(joined, distinct)
    refused = {distinct[index] for index in rejected(adapter(Scores), values)}
    if "," in joined and "." in joined and not decimal_commas:
        refused.update(filter(_maybe_thousands, distinct))
    unreadable = [index for index, text in enumerate(texts) if text in refused] if refused else []
    cells.report(rules.SCORE_VALUE, unreadable, "it must be a finite decimal number", findings)
    if "," in joined and not decimal_commas:
        commas = [index for index, text in enumerate(texts) if "," in text and text not in refused]
        cells.report(rules.SCORE_VALUE, commas, "it needs a decimal point", findings, _with_point)
    if len(distinct) < len(texts):
        values = list(map(dict(zip(distinct, values, strict=True)).__getitem__, texts))
    return values, unreadable


def read_decisions(cells: Cells, findings: Findings) -> tuple[list[int], list[int]]:
    """The values, and the indexes of those that are unreadable."""
    texts = cells.texts
    values = list(map(decision_in, texts))
    unreadable: list[int] = []
    if odd := {text for text in set(texts) if text.strip() not in ("0", "1")}:
        if -1 in values:
            unreadable = [index for index, value in enumerate(values) if value < 0]
        respelt = [index for index, text in enumerate(texts) if text in odd and values[index] >= 0]
        cells.report(rules.DECISION_VALUE, unreadable, "it must be 0 or 1", findings)
        cells.report(rules.DECISION_VALUE, respelt, "it must be written 0 or 1", findings, _plain_decision)
    return values, unreadable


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


def _floats(joined: str, texts: list[str]) -> list[float]:
    if joined.isascii() and "_" not in joined and joined.count("\0") < len(texts):
        try:
            return list(map(float, _with_point(joined).split("\0") if "," in joined else texts))
        except ValueError:
            pass
    return list(map(number_in, texts))


def _with_point(text: str) -> str:
    return text.replace(",", ".")


def _plain_decision(text: str) -> str:
    return str(decision_in(text))
