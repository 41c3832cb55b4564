"""The ImageCLEF 2013 scalable concept image annotation task."""

from typing import Annotated

from typing_extensions import TypedDict

from benchlint.benchmarks.declaration import Benchmark, Split, Upload
from benchlint.metrics.annotation import AnnotationMeasures
from benchlint.rules.lines import decides_something, ranks_upwards
from benchlint.schema.concepts import Decisions, ImageId, Labels, Scores
from benchlint.schema.fields import Alias


class Line(TypedDict):
    """One image, with a score and a decision for each concept in the order of the concept list."""

    image_id: ImageId
    scores: Scores
    decisions: Decisions


class Annotation(TypedDict):
    image_id: Annotated[ImageId, Alias("id", "image")]
    concepts: Annotated[Labels, Alias("labels", "tags")]


IMAGECLEF = Benchmark(
    name="imageclef",
    title="ImageCLEF 2013",
    record=Line,
    truth=Annotation,
    metric=AnnotationMeasures(),
    splits={
        "imageclef2013-devel": Split(1_000, concepts=95),
        "imageclef2013-test": Split(2_000, concepts=116),
    },
    checks=[decides_something, ranks_upwards],
    upload=Upload("lines", most_runs=6),
    unit="image",
)
