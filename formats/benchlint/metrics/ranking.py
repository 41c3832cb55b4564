"""Average precision of each image, with ties averaged exactly or broken at random."""

import numpy as np

from benchlint.metrics.statistics import Booleans, Floats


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
