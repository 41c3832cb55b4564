"""The measures of ImageCLEF 2013: MF-samples, MF-concepts and MAP."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from benchlint.metrics.evaluation import Evaluation, Metric, Sample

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

    def evaluate(self, sample: Sample) -> Evaluation:
        from benchlint.metrics.annotation_scores import evaluate

        return evaluate(sample)

    def digest(self, ids: Sequence[object], references: "TextLists") -> str:
        from benchlint.metrics.digests import digest_of_lines

        words = (sorted(set(" ".join(names).split())) for names in references)
        return digest_of_lines(" ".join([str(key), *names]) for key, names in zip(ids, words, strict=True))
