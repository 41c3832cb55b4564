"""The mean over images of F1 between the predicted and the true set of concepts."""

from collections.abc import Collection
from typing import ClassVar

from benchlint.metrics.evaluation import Evaluation, Metric, Sample


class ConceptF1(Metric):
    """Manual F1 takes the true sets from a second file, and keeps only `manual_concepts` on both sides."""

    labels: ClassVar = {"f1": "F1", "f1_manual": "manual F1"}
    options = ("manual",)
    detail_types: ClassVar = {"protocol": str, "f1_manual": float | None, "other_protocols": dict[str, float]}

    def __init__(self, manual_concepts: Collection[str]) -> None:
        self.manual_concepts = frozenset(manual_concepts)

    def evaluate(self, sample: Sample) -> Evaluation:
        from benchlint.metrics.concept_scores import evaluate

        return evaluate(sample, self.manual_concepts)
