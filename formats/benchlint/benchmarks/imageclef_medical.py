"""ImageCLEFmedical concept detection, under the rules of 2026."""

from typing import Annotated

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import Benchmark, Clues, Upload
from benchlint.metrics.annotation import ConceptF1
from benchlint.rules.lines import lists_concepts
from benchlint.schema.concepts import Cui, CuisType, Distinct, TrueCuis
from benchlint.schema.fields import Constraints
from benchlint.schema.ids import TextId

MANUAL_CONCEPTS = """
    C0000726 C0002978 C0006141 C0023216 C0024485 C0030797 C0032743 C0037303
    C0037949 C0040405 C0041618 C0817096 C0920367 C1140618 C1306645
"""


class Row(TypedDict):
    """The concepts that a model finds in one image."""

    ID: TextId
    CUIs: Annotated[list[Cui], Constraints(max_length=100), Distinct(), CuisType()]


class Annotation(TypedDict):
    ID: TextId
    CUIs: TrueCuis


def is_medical(clues: Clues) -> bool:
    return "CUIs" in clues.record


IMAGECLEF_MEDICAL = Benchmark(
    name="imageclef-medical",
    title="ImageCLEFmedical",
    record=Row,
    truth=Annotation,
    metric=ConceptF1(MANUAL_CONCEPTS.split()),
    recognizes=is_medical,
    upload=Upload("csv", zipped_as="submission.csv", in_order=True),
    unit="image",
    checks=[lists_concepts],
)
