"""From the spelling of scores and decisions to a row that the schema accepts, for lines, tables and arrays alike."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

import orjson

from benchlint.core.findings import Edit, Findings, Place
from benchlint.core.runs import score_layout
from benchlint.core.wording import quoted
from benchlint.reading.matrix.fields import decision_in, number_in
from benchlint.schema.columns import Column, Schema
from benchlint.schema.concepts import DecisionsType

Indexes = Sequence[int]
Respelling = Callable[[str], str]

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


class Cells(NamedTuple):
    """Scores or decisions as they are written."""

    texts: list[str]
    concept: Callable[[int], str]
    place: Callable[[int], Place]
    rewrite: Callable[[Respelling], Iterable[Edit]] = lambda _: ()
    """The edits that pass every one of them through a function."""


class CellReader:
    """Gives the values of cells, and the indexes of those that are unreadable."""

    def __init__(self, schema: Schema, notation: Notation, findings: Findings) -> None:
        self.notation = notation
        self._findings = findings
        self._scores = schema.prediction
        self._decisions = next(column for column in schema.columns if isinstance(column.type, DecisionsType))

    def scores(self, cells: Cells) -> tuple[list[float], Indexes]:
        texts, joined, notation = cells.texts, "\0".join(cells.texts), self.notation
        values = _floats_in(joined, texts)
        refused = self._refused(self._scores, cells, dict(zip(texts, values, strict=True)))
        doubtful: set[str] = set()
        for mark in filter(joined.__contains__, notation.doubtful_marks):
            doubtful.update(text for text in texts if mark in text and _maybe_thousands(text))
        self._report(self._scores, cells, _indexes(texts, doubtful), "its mark may separate thousands or decimals")
        refused |= doubtful
        if "," in joined and not notation.allows_commas:
            commas: Indexes = range(len(texts))
            if refused or joined.count(",") < len(texts):
                commas = [index for index, text in enumerate(texts) if "," in text and text not in refused]
            self._report(self._scores, cells, commas, "it needs a decimal point", _with_point)
        return values, _indexes(texts, refused)

    def decisions(self, cells: Cells) -> tuple[list[int], Indexes]:
        meant = {text: decision_in(text) for text in set(cells.texts)}
        refused = self._refused(self._decisions, cells, meant, "it must be 0 or 1")
        respelt = {text for text, value in meant.items() if text not in refused and text.strip() != str(value)}
        fault, plain = "it must be written 0 or 1", {text: str(value) for text, value in meant.items()}
        self._report(self._decisions, cells, _indexes(cells.texts, respelt), fault, plain.__getitem__)
        return list(map(meant.__getitem__, cells.texts)), _indexes(cells.texts, refused)

    def _refused(self, column: Column, cells: Cells, meant: Mapping[str, float], fault: str = "") -> set[str]:
        """Report the texts whose values the schema refuses. Each distinct one is put before it once."""
        texts, by_demand = list(meant), dict[str, set[str]]()
        for error in column.items.errors(list(meant.values())):
            demand = fault or f"it must {column.items.demand_of(error)}"
            by_demand.setdefault(demand, set()).add(texts[int(error["loc"][0])])
        for demand, refused in by_demand.items():
            self._report(column, cells, _indexes(cells.texts, refused), demand)
        return set().union(*by_demand.values())

    def _report(
        self, column: Column, cells: Cells, indexes: Indexes, fault: str, repair: Respelling | None = None
    ) -> None:
        if not indexes:
            return
        rule, rewrite = column.type.rule, cells.rewrite  # the edits must not keep the texts alive

        def describe(index: int) -> tuple[str, Place]:
            what = f"the {rule.name.removesuffix('-value')} for {cells.concept(index)}"
            text = quoted(cells.texts[index]) if cells.texts[index] else "empty"
            return f"{what} is {text}; {fault}", cells.place(index)

        if repair:  # the first finding's edit repairs them all
            self._findings.add_each(rule, indexes[:1], describe, fix="safe", edits=lambda _: rewrite(repair))
            self._findings.add_each(rule, indexes[1:], describe, fix="safe")
        else:
            self._findings.add_each(rule, indexes, describe)


class RowReader(CellReader):
    """Packs the rows that the schema accepts. The others give None."""

    def __init__(self, schema: Schema, concepts: int, notation: Notation, findings: Findings) -> None:
        super().__init__(schema, notation, findings)
        self._concepts = concepts
        # Bounds on every decision took a quarter of a check, so each possible one is put to the schema once.
        refused = set(self._decisions.items.refused(list(range(256))))
        self._valid_decisions = bytes(value for value in range(256) if value not in refused)
        self._pack = score_layout(concepts).pack

    def from_values(self, scores: list[float], decisions: Sequence[float]) -> bytes | None:
        try:
            selected = bytearray(cast(list[int], decisions))
        except (TypeError, ValueError):
            return None
        if selected.translate(None, self._valid_decisions) or self._scores.items.errors(cast(list[object], scores)):
            return None
        return self._pack(*scores) + selected

    def from_text(self, text: str) -> bytes | None:
        """The quick way, for score, decision, score and so on between commas. It reports nothing."""
        has_truth_value = "t" in text or "f" in text  # Python would take it for 1 or 0
        values = None if has_truth_value else _json_values(text)
        return self.from_values(values[::2], values[1::2]) if values and len(values) == 2 * self._concepts else None

    def from_cells(self, scores: Cells, decisions: Cells) -> bytes | None:
        (score_values, bad_scores), (decision_values, bad_decisions) = self.scores(scores), self.decisions(decisions)
        return None if bad_scores or bad_decisions else self._pack(*score_values) + bytearray(decision_values)


def _with_point(text: str) -> str:
    return text.replace(",", ".")


def _indexes(texts: list[str], wanted: set[str]) -> Indexes:
    if not wanted or wanted.issuperset(texts):
        return range(len(texts) if wanted else 0)
    return [index for index, text in enumerate(texts) if text in wanted]


def _json_values(numbers: str) -> list[float] | None:
    """orjson reads numbers far faster than float does, but not in every spelling."""
    if "-" in numbers and "-0," in numbers + ",":
        return None  # it would drop the sign
    try:
        return cast(list[float], orjson.loads(f"[{numbers}]"))
    except ValueError:
        return None


def _floats_in(joined: str, texts: list[str]) -> list[float]:
    if not joined.encode().translate(None, b"0123456789+-.,eE\0"):
        numbers = _with_point("\0" + joined).replace("\0", ",").replace(",.", ",0.")
        if (values := _json_values(numbers[1:])) and len(values) == len(texts):
            return values
    if joined.isascii() and "_" not in joined and "n" not in joined:
        with suppress(ValueError):
            return list(map(float, texts))
    distinct = {text: number_in(text) for text in set(texts)}
    return list(map(distinct.__getitem__, texts))
