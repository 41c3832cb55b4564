"""The mean over images of F1 between the predicted and the true set of concepts."""

from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import chain
from typing import ClassVar

from benchlint.core.errors import UsageError
from benchlint.metrics.evaluation import Breakdown, Evaluation, Group, ItemColumns, Measure, Metric, Sample, Setting


def _f1(predicted: set[str], true: set[str]) -> float:
    return 200 * len(predicted & true) / (len(predicted) + len(true)) if predicted or true else 100.0


class ConceptF1(Metric):
    """Manual F1 takes the true sets from a second file, and keeps only `manual_concepts` on both sides."""

    labels: ClassVar = {"f1": "F1", "f1_manual": "manual F1"}
    options = ("manual",)
    detail_types: ClassVar = {"protocol": str, "f1_manual": float | None, "other_protocols": dict[str, float]}

    def __init__(self, manual_concepts: Collection[str]) -> None:
        self.manual_concepts = frozenset(manual_concepts)

    def evaluate(self, sample: Sample) -> Evaluation:
        import numpy as np

        from benchlint.metrics.statistics import Mean

        predicted, true = list(map(set, sample.run.predictions)), list(map(set, sample.references))
        values = np.array(list(map(_f1, predicted, true)))
        measures: dict[str, Measure] = {"f1": Mean(values)}
        manual, signature = self._manual_f1(predicted, sample), []
        if sample.manual is not None:
            measures["f1_manual"] = Mean(np.array([value for value in manual if value is not None]))
            signature.append(f"manual:{self.digest(sample.run.ids, sample.manual)}")
        return Evaluation(
            setting=Setting("protocol", "official"),
            measures=measures,
            values=values,
            item_columns=partial(_item_columns, sample, values.tolist(), manual),
            breakdowns=[Breakdown("concept", "F1", _per_concept(predicted, true))],
            details={"f1_manual": None, "other_protocols": {}},
            signature=signature,
        )

    def _manual_f1(self, predicted: list[set[str]], sample: Sample) -> list[float | None]:
        """None for an image with no true concept left, which is not counted."""
        if sample.manual is None:
            return []
        true = [set(self.manual_concepts.intersection(concepts)) for concepts in sample.manual]
        if not any(true):
            raise UsageError("--manual gives none of these images a concept that manual F1 counts")
        return [
            _f1(ours & self.manual_concepts, theirs) if theirs else None
            for ours, theirs in zip(predicted, true, strict=True)
        ]


def _per_concept(predicted: list[set[str]], true: list[set[str]]) -> list[Group]:
    given, wanted, hits = (
        Counter(chain.from_iterable(sets)) for sets in (predicted, true, map(set.intersection, predicted, true))
    )
    return [Group(name, 200 * hits[name] / (given[name] + wanted[name]), wanted[name]) for name in sorted(wanted)]


def _item_columns(sample: Sample, values: list[float], manual: list[float | None]) -> ItemColumns:
    columns: ItemColumns = {"prediction": sample.run.predictions, "references": list(sample.references), "f1": values}
    return columns | {"f1_manual": manual} if manual else columns
