"""Computing F1 between sets of concepts."""

from collections.abc import Collection
from functools import partial
from typing import cast

import numpy as np

from benchlint.core.errors import UsageError
from benchlint.core.texts import Coded, Integers, TextLists
from benchlint.metrics.digests import digest_of_lists
from benchlint.metrics.evaluation import Breakdown, Evaluation, Group, ItemColumns, Measure, Setting
from benchlint.metrics.measures import Mean
from benchlint.metrics.statistics import Floats, ratio
from benchlint.schema.items import Items


class _Overlap:
    """What is predicted, what is true and what is both, as cells of a grid of images and concepts."""

    def __init__(self, predicted: TextLists, true: TextLists, among: Collection[str] | None = None) -> None:
        numbering = Coded()
        numbers = [numbering.numbers(lists.vocabulary)[lists.codes] for lists in (predicted, true)]
        self._concepts: list[str] = numbering.texts
        self._images = len(true)
        self._width = max(1, len(self._concepts))
        is_counted = np.array([among is None or name in among for name in self._concepts], np.bool_)
        given, wanted = (
            _distinct((lists.owners().astype(np.int64) * self._width + concepts)[is_counted[concepts]])
            for lists, concepts in zip((predicted, true), numbers, strict=True)
        )
        self._cells = given, wanted, np.intersect1d(given, wanted, assume_unique=True)

    def per_image(self) -> tuple[Floats, Integers]:
        """F1, which is 100 where both sets are empty, and the number of true concepts."""
        given, wanted, hits = (np.bincount(cells // self._width, minlength=self._images) for cells in self._cells)
        return np.where(given + wanted, ratio(2 * hits, given + wanted), 100), wanted

    def per_concept(self) -> list[Group]:
        given, wanted, hits = (np.bincount(cells % self._width, minlength=self._width) for cells in self._cells)
        groups = map(Group, self._concepts, ratio(2 * hits, given + wanted).tolist(), wanted.tolist())
        return sorted(group for group in groups if group.items)


def _distinct(cells: Integers) -> Integers:
    """Ten times as quick as np.unique, which hashes."""
    cells = np.sort(cells)
    return cells[np.diff(cells, prepend=-1) > 0]


def evaluate(items: Items, manual_concepts: Collection[str]) -> Evaluation:
    predicted = TextLists.of(cast(list[list[str]], items.predictions))
    overlap = _Overlap(predicted, items.references)
    values, _ = overlap.per_image()
    measures: dict[str, Measure] = {"f1": Mean(values)}
    manual_column: ItemColumns = {}
    signature = []
    manual_truth = items.texts("manual")
    if manual_truth is not None:
        if set(items.references.texts()) <= set(manual_concepts) and not set(manual_truth.texts()) <= set(
            manual_concepts
        ):
            raise UsageError("--truth has only manual concepts, and --manual has others; are they the wrong way round?")
        manual, true_concepts = _Overlap(predicted, manual_truth, among=manual_concepts).per_image()
        is_counted = true_concepts > 0
        if not is_counted.any():
            raise UsageError("--manual gives none of these images a concept that manual F1 counts")
        measures["f1_manual"] = Mean.among(manual, is_counted)
        manual_column["f1_manual"] = np.where(is_counted, manual, np.array(None)).tolist()
        signature.append(f"manual:{digest_of_lists(items.ids, manual_truth)}")
    return Evaluation(
        setting=Setting("protocol", "official"),
        measures=measures,
        values=values,
        item_columns=partial(_item_columns, items, values, manual_column),
        breakdowns=[Breakdown("concept", "F1", overlap.per_concept())],
        details={"f1_manual": None, "other_protocols": {}},
        signature=signature,
    )


def _item_columns(items: Items, values: Floats, further: ItemColumns) -> ItemColumns:
    columns = {"prediction": items.predictions, "references": list(items.references), "f1": values.tolist()}
    return {**columns, **further}
