"""Computing the measures that annotation.py declares. They stand apart because `check` does without numpy."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import cast

import numpy as np

from benchlint.core import progress
from benchlint.core.errors import UsageError
from benchlint.core.runs import ImageClefRun
from benchlint.core.texts import Coded, Integers, TextLists, digest_of_lines, digest_of_lists
from benchlint.core.wording import counted, listed
from benchlint.metrics.contrast import Measure
from benchlint.metrics.evaluation import Breakdown, Evaluation, Group, ItemColumns, Method, Setting
from benchlint.metrics.measures import NO_INTERVAL, MacroF, Mean
from benchlint.metrics.statistics import Booleans, Floats, f_measure, ratio
from benchlint.schema.items import Items, as_matrix

BLOCK_PAIRS = 2**15


def evaluate_matrix(items: Items, method: Method) -> Evaluation:
    run = as_matrix(items)
    written = run.labels()
    # In a fixed order, so that no figure depends on the order of the columns.
    columns = sorted(range(run.concept_count), key=written.__getitem__)
    concepts = sorted(written)
    true = _true_matrix(items.references, concepts)
    labelled = np.asarray(true.any(axis=1))
    if not labelled.any():
        raise UsageError("the truth gives none of these images a concept")
    selected, average_precisions, has_scores = _rank(run, columns, true, method)
    macro = MacroF(true, selected)
    per_image = _precision_recall_f(macro.hits, true, selected, axis=1)
    measures: dict[str, Measure] = {
        "mf_samples": Mean(per_image[2]),
        "mf_concepts": macro,
        "map": Mean.among(average_precisions, labelled),
    }
    signature = [f"concepts:{digest_of_lines(concepts)}"]
    if method.seen is not None:
        unseen = _unseen(concepts, method.seen)
        measures["mf_concepts_unseen"] = MacroF(true[:, unseen], selected[:, unseen])
        signature.append(f"seen:{digest_of_lines(set(method.seen).intersection(concepts))}")
    by_name = _per_concept(concepts, macro.hits, true, selected)
    without_truth = {"image": int((~labelled).sum()), "concept": int((~true.any(axis=0)).sum())}
    groups = [Group(name, row["f"], int(row["support"])) for name, row in by_name.items()]
    remarks = list(_remarks(without_truth, sorted(set(method.seen or ()).difference(concepts)), has_scores))
    if any(isinstance(measure, MacroF) and measure.has_many_rare_concepts() for measure in measures.values()):
        remarks.insert(0, NO_INTERVAL)
    return Evaluation(
        setting=Setting("ties", method.ties),
        measures=measures,
        values=per_image[2],
        item_columns=partial(_item_columns, per_image, average_precisions, labelled),
        breakdowns=[Breakdown("concept", "F", groups)],
        details={
            "mf_concepts_unseen": None,
            "per_concept": {name: by_name[name] for name in written},
            **{f"{noun}s_without_truth": number for noun, number in without_truth.items()},
        },
        remarks=remarks,
        signature=signature,
    )


def _true_matrix(labels: TextLists, concepts: list[str]) -> Booleans:
    column = {name: number for number, name in enumerate(concepts)}
    columns = np.array([column[name] for name in labels.vocabulary], np.intc)
    true = np.zeros((len(labels), len(concepts)), np.bool_)
    true[labels.owners(), columns[labels.codes]] = True
    return true


def _rank(run: ImageClefRun, columns: list[int], true: Booleans, method: Method) -> tuple[Booleans, Floats, bool]:
    """The decisions, each image's AP, and whether any line ranks anything. In blocks, which stay in cache."""
    shuffler = np.random.default_rng(method.seed) if method.ties == "random" else None
    selected, precisions, has_scores = np.empty_like(true), np.empty(len(run)), False
    step = 1 + BLOCK_PAIRS // run.concept_count
    for start in range(0, len(run), step):
        rows = slice(start, start + step)
        scores, decisions = run.take(range(len(run))[rows]).matrices()
        scores, selected[rows] = scores.take(columns, axis=1), decisions.take(columns, axis=1)
        precisions[rows] = average_precision(scores, true[rows], shuffler)
        has_scores = has_scores or bool((scores != scores[:, :1]).any())
        progress.advance("scoring", start, len(run))
    return selected, precisions, has_scores or run.concept_count == 1


def _precision_recall_f(hits: Booleans, true: Booleans, selected: Booleans, axis: int) -> tuple[Floats, Floats, Floats]:
    right, wanted, given = (matrix.sum(axis=axis, dtype=np.intc) for matrix in (hits, true, selected))
    return ratio(right, given), ratio(right, wanted), f_measure(right, wanted + given - 2 * right)


def _per_concept(
    concepts: Sequence[str], hits: Booleans, true: Booleans, selected: Booleans
) -> dict[str, dict[str, float]]:
    columns = (column.tolist() for column in (*_precision_recall_f(hits, true, selected, axis=0), true.sum(axis=0)))
    return {
        name: {"precision": precision, "recall": recall, "f": f, "support": support}
        for name, precision, recall, f, support in zip(concepts, *columns, strict=True)
    }


def _unseen(concepts: Sequence[str], seen: Sequence[str]) -> Booleans:
    unseen = ~np.isin(concepts, seen)
    if unseen.all() or not unseen.any():
        raise UsageError(f"--seen names {'none' if unseen.all() else 'all'} of the run's concepts")
    return unseen


def _remarks(without_truth: dict[str, int], unknown_seen: list[str], has_scores: bool) -> Iterator[str]:
    if without_truth["image"]:
        images = counted(without_truth["image"], "image")
        yield f"{images} with no true concept: F = 0 in MF-samples, and left out of MAP."
    if without_truth["concept"]:
        yield f"{counted(without_truth['concept'], 'concept')} with no true image: F = 0 in MF-concepts."
    if unknown_seen:
        yield f"--seen names concepts that the run does not have: {listed(unknown_seen)}."
    if not has_scores:
        yield "The run has no scores, so its MAP is the chance level."


def _item_columns(per_image: Sequence[Floats], ap: Floats, labelled: Booleans) -> ItemColumns:
    precision, recall, f = (column.tolist() for column in per_image)
    defined = [value if holds else None for value, holds in zip(ap.tolist(), labelled.tolist(), strict=True)]
    return {"precision": precision, "recall": recall, "f": f, "ap": defined}


def average_precision(scores: Floats, true: Booleans, shuffler: "np.random.Generator | None" = None) -> Floats:
    """In percent; 0 for an image with no true concept."""
    images, concepts = scores.shape
    order = np.lexsort((shuffler.random(scores.shape), -scores)) if shuffler else np.argsort(-scores, axis=1)
    order += np.arange(0, scores.size, concepts)[:, None]
    hits = np.flatnonzero(true.ravel()[order])

    # Positions count through all rankings laid end to end. A tie starts at each new score or image.
    starts_tie = np.ones(scores.shape, np.bool_)
    if not shuffler:
        ranked = scores.ravel()[order]
        starts_tie[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    bounds = np.append(np.flatnonzero(starts_tie), scores.size)
    tie = np.searchsorted(bounds, hits, "right")
    start, end, image = bounds[tie - 1], bounds[tie], hits // concepts

    tied, ahead = end - start, start - image * concepts
    true_tied = np.searchsorted(hits, end) - np.searchsorted(hits, start)
    true_ahead = np.searchsorted(hits, start) - np.searchsorted(hits, image * concepts)
    # The mean over j = 1..tied of (true_ahead + 1 + (j - 1) * slope) / (ahead + j), by harmonic numbers.
    slope = (true_tied - 1) / np.maximum(tied - 1, 1)
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, concepts + 1)))
    mean_reciprocal = np.where(tied == 1, 1 / (ahead + 1), (harmonic[ahead + tied] - harmonic[ahead]) / tied)
    precision = slope + (true_ahead + 1 - slope * (ahead + 1)) * mean_reciprocal
    totals = np.bincount(image, precision, images)
    return np.asarray(np.minimum(100, 100 * totals / np.maximum(np.bincount(image, minlength=images), 1)))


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


def evaluate_sets(items: Items, manual_concepts: Collection[str]) -> Evaluation:
    predicted = TextLists.of(cast(list[list[str]], items.predictions))
    overlap = _Overlap(predicted, items.references)
    values, _ = overlap.per_image()
    measures: dict[str, Measure] = {"f1": Mean(values)}
    manual_column: ItemColumns = {}
    signature = []
    manual_truth = items.texts("manual")
    if manual_truth is not None:
        is_manual = set(manual_concepts).issuperset
        if is_manual(items.references.texts()) and not is_manual(manual_truth.texts()):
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
        item_columns=partial(_set_columns, items, values, manual_column),
        breakdowns=[Breakdown("concept", "F1", overlap.per_concept())],
        details={"f1_manual": None, "other_protocols": {}},
        signature=signature,
    )


def _set_columns(items: Items, values: Floats, further: ItemColumns) -> ItemColumns:
    columns = {"prediction": items.predictions, "references": list(items.references), "f1": values.tolist()}
    return {**columns, **further}
