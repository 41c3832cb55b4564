"""The types of a line that gives every concept a score and a decision."""

from typing import Annotated

from benchlint.rules.lines import DECISION_VALUE, SCORE_VALUE
from benchlint.schema.annotations import Text, TextsType
from benchlint.schema.fields import Constraints, FieldType
from benchlint.schema.ids import TextIdType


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
