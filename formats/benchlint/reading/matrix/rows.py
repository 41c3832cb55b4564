"""From cells to a row that the schema accepts: the one way for lines, tables and arrays."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, NamedTuple, get_args

from benchlint.core.findings import Edit, Findings, Place
from benchlint.core.runs import score_layout
from benchlint.core.wording import quoted
from benchlint.reading.matrix import numbers
from benchlint.reading.matrix.numbers import Notation
from benchlint.schema.columns import Column, Schema, adapter, typed_dict
from benchlint.schema.fields import Constraints
from benchlint.schema.scores import DecisionsType, PerConcept

Indexes = Sequence[int]
Respelling = Callable[[str], str]


@cache
def counted_schema(schema: Schema, concepts: int) -> type:
    """The schema of a line, with one item for each concept in each of its lists."""
    one_each = Constraints(min_length=concepts, max_length=concepts, fail_fast=True)
    hints = {
        column.name: Annotated[column.hint, one_each] if isinstance(column.type, PerConcept) else column.hint
        for column in schema.columns
    }
    line = typed_dict(schema.record.__name__, hints)
    line.__doc__ = schema.record.__doc__
    return line


@cache
def _line_of_any_decisions(schema: Schema, concepts: int, decisions: Column) -> type:
    """Bounds on every decision took a quarter of a check, so RowReader puts each possible one to the schema once."""
    hints = dict(counted_schema(schema, concepts).__annotations__)
    _, *constraints = get_args(hints[decisions.name])
    return typed_dict(schema.record.__name__, hints | {decisions.name: Annotated[list[int], *constraints]})


class Cells(NamedTuple):
    """Scores or decisions as they are written."""

    texts: list[str]
    concept: Callable[[int], str]
    place: Callable[[int], Place]
    rewrite: Callable[[Respelling], Iterable[Edit]] | None = None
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
        values = numbers.floats_in(joined, texts)
        refused = self._refused(self._scores, cells, dict(zip(texts, values, strict=True)))
        doubtful: set[str] = set()
        for mark in filter(joined.__contains__, notation.doubtful_marks):
            doubtful.update(text for text in texts if mark in text and numbers.maybe_thousands(text))
        self._report(self._scores, cells, _indexes(texts, doubtful), "its mark may separate thousands or decimals")
        refused |= doubtful
        if "," in joined and not notation.allows_commas:
            commas: Indexes = range(len(texts))
            if refused or joined.count(",") < len(texts):
                commas = [index for index, text in enumerate(texts) if "," in text and text not in refused]
            self._report(self._scores, cells, commas, "it needs a decimal point", numbers.with_point)
        return values, _indexes(texts, refused)

    def decisions(self, cells: Cells) -> tuple[list[int], Indexes]:
        meant = {text: numbers.decision_in(text) for text in set(cells.texts)}
        refused = self._refused(self._decisions, cells, meant, "it must be 0 or 1")
        respelt = {text for text, value in meant.items() if text not in refused and text.strip() != str(value)}
        fault = "it must be written 0 or 1"
        self._report(self._decisions, cells, _indexes(cells.texts, respelt), fault, numbers.plain_decision)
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
        rule, rewrite = column.type.rule, cells.rewrite  # the edits must not keep the texts alive

        def describe(index: int) -> tuple[str, Place]:
            what = f"the {rule.name.removesuffix('-value')} for {cells.concept(index)}"
            return f"{what} is {quoted(cells.texts[index]) if cells.texts[index] else 'empty'}; {fault}", cells.place(
                index
            )

        def edits(index: int) -> Iterable[Edit]:
            return rewrite(repair) if rewrite and repair and index == indexes[0] else ()

        self._findings.add_each(rule, indexes, describe, fix="safe" if repair else None, edits=edits)


class RowReader(CellReader):
    """Packs the rows that the schema accepts. The others give None."""

    def __init__(self, schema: Schema, concepts: int, notation: Notation, findings: Findings) -> None:
        super().__init__(schema, notation, findings)
        self.width = 1 + concepts * sum(isinstance(column.type, PerConcept) for column in schema.columns)
        """How many fields a line has."""
        self._id = schema.id
        self._validate = adapter(_line_of_any_decisions(schema, concepts, self._decisions)).validator.validate_python
        refused = set(self._decisions.items.refused(list(range(256))))
        self._valid_decisions = bytes(value for value in range(256) if value not in refused)
        self._pack = score_layout(concepts).pack

    def from_values(self, image_id: str, scores: list[float], decisions: list[int]) -> bytes | None:
        line = {self._id.name: image_id, self._scores.name: scores, self._decisions.name: decisions}
        try:
            self._validate(line, strict=True)
            selected = bytearray(decisions)
        except ValueError:
            return None
        return None if selected.translate(None, self._valid_decisions) else self._pack(*scores) + selected

    def from_text(self, image_id: str, text: str) -> bytes | None:
        """The quick way, for score, decision, score and so on between commas. It reports nothing."""
        values = numbers.json_numbers(text)
        return None if values is None else self.from_values(image_id, values[::2], values[1::2])

    def from_cells(self, image_id: str, scores: Cells, decisions: Cells) -> bytes | None:
        (score_values, bad_scores), (decision_values, bad_decisions) = self.scores(scores), self.decisions(decisions)
        if bad_scores or bad_decisions:
            return None
        row = self.from_values(image_id, score_values, decision_values)
        if row is None:
            message = self._id.type.complaint(self._id.name, image_id, self._id.demand(image_id))
            self._findings.add(self._id.type.rule, message, scores.place(0)._replace(column=1, excerpt=""))
        return row


def _indexes(texts: list[str], wanted: set[str]) -> Indexes:
    if not wanted or wanted.issuperset(texts):
        return range(len(texts) if wanted else 0)
    return [index for index, text in enumerate(texts) if text in wanted]
