"""The pydantic schemas of an ImageCLEF line and of the reference files."""

from functools import cache
from typing import Annotated

from pydantic import Field, StrictStr
from typing_extensions import TypedDict

from benchlint.rules.ids import Split

ImageId = Annotated[str, Field(strict=True, pattern=r"^[!-~]+$")]
Score = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Decision = Annotated[int, Field(strict=True, ge=0, le=1)]
Scores = Annotated[list[Score], Field(fail_fast=True)]
Decisions = list[Decision]
ConceptName = StrictStr

SPLITS = {"imageclef2013-devel": Split(1_000, 95), "imageclef2013-test": Split(2_000, 116)}
RUNS_PER_SPLIT = 6


class Line(TypedDict):
    """One image, with a score and a decision for each concept in the order of the concept list."""

    image_id: ImageId
    scores: Scores
    decisions: Decisions


@cache
def line_schema(concepts: int) -> type:
    one_for_each_concept = Field(min_length=concepts, max_length=concepts, fail_fast=True)

    class CountedLine(TypedDict):
        image_id: ImageId
        scores: Annotated[Scores, one_for_each_concept]
        decisions: Annotated[Decisions, one_for_each_concept]

    CountedLine.__doc__ = Line.__doc__
    return CountedLine
