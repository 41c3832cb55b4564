"""The arithmetic of 95% intervals. docs/scoring.md explains the methods."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from benchlint.core.texts import Coded, Integers

Floats = NDArray[np.float64]
Booleans = NDArray[np.bool_]

Z_95 = 1.959963984540054
FEWEST_CLUSTERS = 20
ROUNDING = 1e-9


def ratio(numerator: Any, denominator: Any) -> Floats:
    """A ratio of counts or weights in percent, with 0/0 as 0."""
    return np.asarray(100.0 * numerator / np.where(denominator > 0, denominator, 1), np.float64)


def f_measure(hits: Any, errors: Any) -> Floats:
    return ratio(2 * hits, 2 * hits + errors)


def clusters_of(images: Sequence[object] | None) -> Integers | None:
    """Each item's image, numbered from 0; None if one has none, or there are too few."""
    types = set(map(type, images or ()))
    if not images or not types <= {int, str}:
        return None
    numbers = np.array(images) if types == {int} else Coded().numbers(cast(Sequence[str], images))
    distinct, clusters = np.unique(numbers, return_inverse=True)
    return None if len(distinct) < FEWEST_CLUSTERS else clusters


class Precision(NamedTuple):
    """How well a sample pins down its mean."""

    variance: float
    size: float
    """How many independent items the sample is worth."""


def ordered_sum(values: NDArray[np.number[Any]]) -> float:
    """Sorted, so that not even the last bit depends on order."""
    return float(np.sort(values).sum())


def cluster_totals(values: Floats, clusters: Integers | None) -> Floats:
    if clusters is None:
        return values
    order = np.argsort(values)  # for the same reason as in ordered_sum
    return np.asarray(np.bincount(clusters[order], values[order]), np.float64)


def precision_of(values: Floats, clusters: Integers | None, swing: float = 0.0) -> Precision:
    """With clusters, the variance allows for at least one image that lies `swing` points from the mean."""
    items = len(values)
    ordered = np.sort(values)
    by_item = float(ordered.var(ddof=1)) / items if items > 1 else 0.0
    if clusters is None or not items:
        return Precision(by_item, items)

    sizes = np.bincount(clusters)
    # Kish's count: unequal images are worth fewer equal ones.
    images = items**2 / int((sizes**2).sum())
    if by_item <= ROUNDING**2 or sizes.max() == items:
        # Nothing shows how alike the items of an image are, so assume the worst.
        return Precision(0.0, images)

    residuals = cluster_totals(values, clusters) - sizes * ordered.mean()
    # A large image pulls the mean towards itself, which shrinks its residual; the divisor undoes that.
    by_image = ordered_sum(residuals**2 / (1 - sizes / items)) / items**2
    if_all_alike = by_item * items / images
    one_swing = min((swing / images) ** 2, if_all_alike)
    # Few images can agree by luck, so never claim more than independent items would give.
    variance = max(by_image, by_item, one_swing)
    variance *= (_t_95(max(1.0, images - 1)) / Z_95) ** 2
    return Precision(variance, items * by_item / variance)


def stratified(parts: Sequence[Precision]) -> Precision:
    """The precision of a plain mean of the means of independent samples."""
    variance = math.fsum(part.variance for part in parts) / len(parts) ** 2
    size = len(parts) ** 2 / math.fsum(1 / part.size for part in parts)
    return Precision(variance, size)


def _t_95(freedom: float) -> float:
    """Student's counterpart of Z_95, by the Cornish-Fisher series: within 1% from two degrees of freedom."""
    return Z_95 + 2.37227 / freedom + 2.82250 / freedom**2 + 2.55585 / freedom**3 + 1.58953 / freedom**4


def jackknife(shifts: Floats) -> tuple[float, float]:
    """The bias and the variance of a figure, from how it moves when each image is left out."""
    others = len(shifts) - 1
    return others * float(shifts.mean()), others * float(shifts.var())


def wilson(estimate: float, variance: float, size: float) -> tuple[float, float]:
    """Wilson's interval at the sample size for which a proportion would have this variance."""
    if not size:
        return 0.0, 100.0
    share = estimate / 100
    spread = share * (1 - share)
    effective = spread * 100**2 / variance if variance > ROUNDING**2 and spread else size
    pull = Z_95**2 / effective
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return max(0.0, min(estimate, 100 * (centre - reach))), min(100.0, max(estimate, 100 * (centre + reach)))


def bonett_price(difference: float, variance: float, size: float) -> tuple[float, float]:
    """The normal interval of a mean change, after adding one item won outright and one lost.

    The two keep it honest when few or no items differ, and fade away on large samples.
    """
    mean_square = variance * size + difference**2
    padded = size + 2
    centre = size * difference / padded
    padded_square = (size * mean_square + 2 * 100**2) / padded
    reach = Z_95 * math.sqrt((padded_square - centre**2) / padded)
    return max(-100.0, centre - reach), min(100.0, centre + reach)
