"""MF-samples, MF-concepts and MAP."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from benchlint.core import progress
from benchlint.core.errors import UsageError
from benchlint.core.options import Job
from benchlint.core.wording import counted, listed
from benchlint.metrics.evaluation import Breakdown, Evaluation, Group, Measure, Method
from benchlint.metrics.ranking import average_precision
from benchlint.metrics.statistics import Booleans, Floats, MacroF, Mean, f_measure, ratio
from benchlint.shapes.matrix.references import read_concepts
from benchlint.shapes.matrix.run import ImageClefRun
from benchlint.shapes.matrix.truth import ImageClefTruth

BLOCK_PAIRS = 2**15
LABELS = {
    "mf_samples": "MF-samples",
    "mf_concepts": "MF-concepts",
    "map": "MAP",
    "mf_concepts_unseen": "MF-concepts unseen",
}
PER_ITEM_COLUMNS = ("image_id", "precision", "recall", "f", "ap")


def evaluate(written: ImageClefRun, truth: ImageClefTruth, method: Method, job: Job) -> Evaluation:
    if written.concepts is None:
        raise UsageError("scoring an ImageCLEF run needs the names of its concepts: pass --concepts")
    # In a fixed order, so that no figure depends on the order of lines or columns.
    run = written.take(sorted(range(len(written)), key=written.ids.__getitem__))
    columns = sorted(range(run.concept_count), key=written.concepts.__getitem__)
    concepts = tuple(sorted(written.concepts))
    true = truth.matrix(run.ids, concepts)
    labelled = np.asarray(true.any(axis=1))
    if not labelled.any():
        raise UsageError(f"{truth.expected.source} gives none of these images a concept")
    selected, average_precisions, has_scores = _rank(run, columns, true, method)
    macro = MacroF(true, selected)
    per_image = _precision_recall_f(macro.hits, true, selected, axis=1)
    measures: dict[str, Measure] = {
        "mf_samples": Mean(per_image[2]),
        "mf_concepts": macro,
        "map": Mean(average_precisions[labelled]),
    }
    if method.seen is not None:
        unseen = _unseen(concepts, job.load(method.seen, read_concepts), job)
        measures["mf_concepts_unseen"] = MacroF(true[:, unseen], selected[:, unseen])
    by_name = _per_concept(concepts, macro.hits, true, selected)
    without_truth = {"image": int((~labelled).sum()), "concept": int((~true.any(axis=0)).sum())}
    return Evaluation(
        items=len(run),
        unit="image",
        setting=("ties", method.ties),
        measures=measures,
        breakdowns=[
            Breakdown("concept", "F", [Group(name, row["f"], row["support"]) for name, row in by_name.items()])
        ],
        labels=LABELS,
        details={
            "mf_concepts_unseen": None,
            "per_concept": {name: by_name[name] for name in written.concepts},
            **{f"{noun}s_without_truth": number for noun, number in without_truth.items()},
        },
        remarks=list(_remarks(without_truth, has_scores)),
        per_item=lambda: (PER_ITEM_COLUMNS, _per_item(run.ids, per_image, average_precisions, labelled)),
    )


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


def _per_concept(concepts: Sequence[str], hits: Booleans, true: Booleans, selected: Booleans) -> dict[str, Any]:
    columns = (column.tolist() for column in (*_precision_recall_f(hits, true, selected, axis=0), true.sum(axis=0)))
    return {
        name: {"precision": precision, "recall": recall, "f": f, "support": support}
        for name, precision, recall, f, support in zip(concepts, *columns, strict=True)
    }


def _unseen(concepts: Sequence[str], seen: Sequence[str], job: Job) -> Booleans:
    unseen = ~np.isin(concepts, seen)
    if unseen.all() or not unseen.any():
        raise UsageError(f"--seen names {'none' if unseen.all() else 'all'} of the run's concepts")
    if strangers := sorted(set(seen).difference(concepts)):
        job.note(f"--seen names concepts that the run does not have: {listed(strangers)}")
    return unseen


def _remarks(without_truth: dict[str, int], has_scores: bool) -> Iterator[str]:
    if images := without_truth["image"]:
        yield f"{counted(images, 'image')} with no true concept: F = 0 in MF-samples, and left out of MAP."
    if concepts := without_truth["concept"]:
        yield f"{counted(concepts, 'concept')} with no true image: F = 0 in MF-concepts."
    if not has_scores:
        yield "The run has no scores, so its MAP is the chance level."


def _per_item(ids: list[str], per_image: Sequence[Floats], ap: Floats, labelled: Booleans) -> Iterator[Sequence[Any]]:
    defined = [value if holds else None for value, holds in zip(ap.tolist(), labelled.tolist(), strict=True)]
    return zip(ids, *(column.tolist() for column in per_image), defined, strict=True)
