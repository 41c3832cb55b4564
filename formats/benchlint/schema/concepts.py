"""The types of what is predicted of an image: a set of UMLS concepts, or a score and a decision for each concept."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import repeat
from typing import TYPE_CHECKING, Annotated

from benchlint.containers.base import Gap
from benchlint.core.findings import Rule
from benchlint.core.wording import quoted
from benchlint.schema.annotations import Text, TextsType, list_in
from benchlint.schema.columns import Schema, typed_dict
from benchlint.schema.fields import Constraints, FieldType, is_gap
from benchlint.schema.ids import TextIdType

if TYPE_CHECKING:
    from pydantic_core import CoreSchema

CONCEPT_VALUE = Rule(
    "concept-value",
    "error",
    finds="Among CUIs: an empty piece, outer spaces, lower case, a Python list, or anything else that is no CUI.",
    why="The organisers' checker refuses the whole file.",
    example="img_1,c0040405;",
    remedy="Write CUIs, such as C0040405, joined by semicolons; an empty cell stands for none.",
    fix="Safe for an empty piece, spaces, lower case and a Python list. None for `nan` and other words.",
    stops_fixes=True,
)
DUPLICATE_CONCEPT = Rule(
    "duplicate-concept",
    "error",
    finds="A CUI twice on a row.",
    why="The organisers' checker refuses the whole file.",
    example="img_1,C0040405;C0040405",
    remedy="List each concept once.",
    fix="Safe: keeps the first.",
)

_CUI = "C[0-9]+"
is_cui = re.compile(_CUI).fullmatch
_is_plain_cell = re.compile(f"{_CUI}(?:;{_CUI})*+").fullmatch


def _pieces(value: object) -> list[str] | None:
    """The distinct concepts that a cell or a list plainly means, with whatever else it holds."""
    items = value
    if isinstance(value, str):
        if _is_plain_cell(value):
            return list(dict.fromkeys(value.split(";")))
        items = list_in(value)
        items = value.split(";") if items is None else items
    if not isinstance(items, list) or not all(map(isinstance, items, repeat(str))):
        return None
    return list(dict.fromkeys(filter(None, map(_piece, items))))


def _none_for_a_gap(value: object) -> object:
    """An empty cell, once it has been through a frame."""
    return [] if is_gap(value) and not isinstance(value, Gap) else value


def _piece(text: str) -> str:
    piece = text.strip()
    return piece.upper() if is_cui(piece.upper()) else piece


def _require_distinct(items: list[object]) -> list[object]:
    if len(set(items)) < len(items):
        raise ValueError("an item is repeated")
    return items


class Distinct:
    """The constraint that a list repeats no item."""

    def __get_pydantic_core_schema__(self, source: object, handler: "Callable[[object], CoreSchema]") -> object:
        from pydantic_core import core_schema

        unique = {"pydantic_js_updates": {"uniqueItems": True}}
        return core_schema.no_info_after_validator_function(_require_distinct, handler(source), metadata=unique)


class CuisType(FieldType):
    role = "prediction"
    rule = CONCEPT_VALUE
    wanted = "CUIs joined by semicolons"

    def from_cells(self, cells: list[object]) -> list[object]:
        return list(map(self._from_cell, cells))

    def meant(self, values: list[object]) -> list[object]:
        return list(map(_none_for_a_gap, values))

    def _from_cell(self, cell: object) -> object:
        if not isinstance(cell, str) or cell != cell.strip() or cell.startswith("["):
            return cell
        return list(map(str.strip, cell.split(";"))) if cell else []

    def to_cell(self, value: object) -> object:
        return ";".join(value) if isinstance(value, list) else value

    def repaired(self, value: object) -> object:
        return _pieces(value)

    def rule_for(self, value: object) -> Rule:
        if not isinstance(value, list) or self._stray(value) is not None:
            return CONCEPT_VALUE
        return DUPLICATE_CONCEPT if len(set(value)) < len(value) else CONCEPT_COUNT

    def complaint(self, key: str, value: object, demand: str) -> str:
        if isinstance(value, str) and value != value.strip():
            return f"{key} has outer spaces: {quoted(value)}"
        if isinstance(value, str) and not value.startswith("["):  # in a cell, it would have been split
            return super().complaint(key, value, "be a list of CUIs")
        if not isinstance(value, list):
            return super().complaint(key, value, demand)
        stray = self._stray(value)
        if stray is not None:
            if value[stray] == "":
                return f"{key} has an empty piece"
            return f"{quoted(value[stray])} is no CUI (C and digits)"
        if self.rule_for(value) is DUPLICATE_CONCEPT:
            return f"{quoted(Counter(value).most_common(1)[0][0])} stands twice on the row"
        return f"the row has {len(value):,} concepts; it must {demand}"

    def _stray(self, items: list[object]) -> int | None:
        return next((at for at, item in enumerate(items) if not isinstance(item, str) or not is_cui(item)), None)


class TrueCuisType(TextsType):
    role = "references"
    wanted = "CUIs joined by semicolons"
    list_marks = "[;"

    def as_list(self, value: object) -> object:
        pieces = _pieces(_none_for_a_gap(value))
        return value if pieces is None else pieces

    def complaint(self, key: str, value: object, demand: str) -> str:
        return CuisType().complaint(key, value, demand)


Cui = Annotated[str, Constraints(pattern=f"^{_CUI}$")]
TrueCuis = Annotated[list[Cui], TrueCuisType()]


CONCEPT_COUNT = Rule(
    "concept-count",
    "error",
    finds="Another number of pairs than there are concepts, or than most lines have; or over 100 CUIs.",
    why="Concepts are known only by their position, so every later pair goes to the wrong one.",
    example="a 0.9 1 0.2 0 0.5 1\nb 0.1 0 0.8 1",
    remedy="Give each line a score and a decision for every concept.",
    stops_fixes=True,
)
SCORE_VALUE = Rule(
    "score-value",
    "error",
    finds="A score that is not a finite decimal number.",
    why="It stops the scorer, or ranks the concept at random.",
    example="a 0,9 1 nan 0",
    remedy="Write a finite number with a decimal point; 0 stands for no score.",
    fix="Safe for `0,5`. None for `nan`, `inf`, `1_0` and words.",
    stops_fixes=True,
)
DECISION_VALUE = Rule(
    "decision-value",
    "error",
    finds="A decision that is not `0` or `1`.",
    why="The task allows nothing else; `numpy.savetxt` writes `1.000000e+00`.",
    example="a 0.9 1.0 0.2 False",
    remedy="Write 1 for a selected concept and 0 for the others.",
    fix="Safe for `1.0` and `True`. None for `2` and `0.7`.",
    stops_fixes=True,
)


class PerConcept(FieldType):
    """A list with an item for each concept. Its length is set once the concepts are known."""


class ScoresType(PerConcept):
    role = "prediction"
    rule = SCORE_VALUE


class DecisionsType(PerConcept):
    rule = DECISION_VALUE


class ImageIdType(TextIdType):
    wanted = "printable ASCII without spaces"


class LabelsType(TextsType):
    role = "references"


ImageId = Annotated[str, Constraints(pattern=r"^[!-~]+$"), ImageIdType()]
Score = Annotated[float, Constraints(allow_inf_nan=False)]
Decision = Annotated[int, Constraints(ge=0, le=1)]
Scores = Annotated[list[Score], ScoresType()]
Decisions = Annotated[list[Decision], DecisionsType()]
Labels = Annotated[list[Text], LabelsType()]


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
