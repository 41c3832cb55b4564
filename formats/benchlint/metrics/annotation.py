"""The measures of image annotation: those of ImageCLEF 2013, and F1 between sets of concepts."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, ClassVar

from benchlint.metrics.evaluation import Evaluation, Method, Metric
from benchlint.schema.items import Items

if TYPE_CHECKING:
    from benchlint.core.texts import TextLists


class AnnotationMeasures(Metric):
    labels: ClassVar = {
        "mf_samples": "MF-samples",
        "mf_concepts": "MF-concepts",
        "map": "MAP",
        "mf_concepts_unseen": "MF-concepts unseen",
    }
    options = ("ties", "seen")
    detail_types: ClassVar = {
        "ties": str,
        "mf_concepts_unseen": float | None,
        "per_concept": dict[str, dict[str, float]],
        "images_without_truth": int,
        "concepts_without_truth": int,
    }
    sorts_items = True  # so that random ties do not depend on the order of the lines

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        from benchlint.metrics.annotation_scores import evaluate_matrix

        return evaluate_matrix(items, method)

    def digest(self, ids: Sequence[object], references: "TextLists") -> str:
        from benchlint.core.texts import digest_of_lines

        words = (sorted(set(" ".join(names).split())) for names in references)
        return digest_of_lines(" ".join([str(key), *names]) for key, names in zip(ids, words, strict=True))


class ConceptF1(Metric):
    """Manual F1 takes the true sets from a second file, and keeps only `manual_concepts` on both sides."""

    labels: ClassVar = {"f1": "F1", "f1_manual": "manual F1"}
    options = ("manual",)
    detail_types: ClassVar = {"protocol": str, "f1_manual": float | None, "other_protocols": dict[str, float]}

    def __init__(self, manual_concepts: Collection[str]) -> None:
        self.manual_concepts = frozenset(manual_concepts)

    def evaluate(self, items: Items, method: Method) -> Evaluation:
        from benchlint.metrics.annotation_scores import evaluate_sets

        return evaluate_sets(items, self.manual_concepts)
