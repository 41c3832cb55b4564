"""The types of a line that gives every concept a score and a decision."""

from typing import Annotated

from benchlint.core.findings import Rule
from benchlint.schema.annotations import Text, TextsType
from benchlint.schema.columns import Schema, typed_dict
from benchlint.schema.fields import Constraints, FieldType
from benchlint.schema.ids import TextIdType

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
