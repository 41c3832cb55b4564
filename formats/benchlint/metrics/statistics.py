"""Measures with their 95% intervals and paired permutation tests. docs/scoring.md explains the methods."""

import math
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from benchlint.core.texts import Integers
from benchlint.metrics.evaluation import Contrast
from benchlint.metrics.permutation import PValue, permutation_test

Floats = NDArray[np.float64]
Booleans = NDArray[np.bool_]

Z_95 = 1.959963984540054
ROUNDING = 1e-9

# A concept is rare with fewer true images than this.
RARE_BELOW = 3
NO_INTERVAL = "MF-concepts has no interval when more than a tenth of the concepts have fewer than 3 true images."


def ratio(numerator: Any, denominator: Any) -> Floats:
    """A ratio of counts in percent, with 0/0 as 0."""
    return np.asarray(100.0 * numerator / np.maximum(denominator, 1), np.float64)


def f_measure(hits: Any, errors: Any) -> Floats:
    return ratio(2 * hits, 2 * hits + errors)


class Precision(NamedTuple):
    """How well a sample pins down its mean."""

    variance: float
    size: float
    """How many independent items the sample is worth."""


class Mean:
    """The mean of one percentage per item.

    `clusters` gives each item's image, numbered from 0 without gaps. The images are then the sample, since items
    on one image tend to be right or wrong together. Runs that are compared have the same items in the same order.
    """

    def __init__(self, values: Floats, clusters: Integers | None = None) -> None:
        self.values, self.clusters = values, clusters

    @cached_property
    def value(self) -> float:
        return _sum(self.values) / len(self.values)

    @cached_property
    def _own_precision(self) -> Precision:
        # Near 0 or 100, the rare image that goes the other way as a whole may be missing from the sample.
        swing = max(self.value, 100 - self.value)
        return _precision(self.values, self.clusters, swing)

    def interval(self) -> tuple[float, float]:
        variance, size = self._own_precision
        return _wilson(self.value, variance, size)

    def versus(self, first: Self, seed: int) -> Contrast:
        changes = self.values - first.values
        # An image is swapped whole, so only its total matters.
        totals = changes if self.clusters is None else _cluster_totals(changes, self.clusters)
        moved = np.sort(np.abs(totals[np.abs(totals) > ROUNDING]))
        total = float(moved.sum())

        def total_after(swapped: Floats) -> Floats:
            # With every change made positive, the items that a permutation swaps are those that it negates.
            return total - 2 * swapped[:, 0]

        p_value = permutation_test(moved[:, None], total_after, _sum(totals), seed)
        difference = self.value - first.value
        variance, size = _precision(changes, self.clusters)
        # A few changes say little about how alike the items of an image are; the runs themselves say more.
        size = min(size, self._own_precision.size, first._own_precision.size)
        return _contrast(difference, _bonett_price(difference, variance, size), p_value, changes)


class MacroF:
    """The mean over concepts of F, from images x concepts matrices. It is no mean over images."""

    def __init__(self, true: Booleans, selected: Booleans) -> None:
        self.true, self.true_counts = true, true.sum(axis=0)
        self.hits, self.errors = true & selected, true ^ selected
        self.hit_counts, self.error_counts = self.hits.sum(axis=0), self.errors.sum(axis=0)
        self.per_concept = f_measure(self.hit_counts, self.error_counts)
        self.value = float(self.per_concept.mean())

    def interval(self) -> tuple[float, float] | None:
        """A jackknife over images, around both the figure and its bias-corrected value. See NO_INTERVAL for None."""
        if self.has_many_rare_concepts():
            return None
        bias, variance = _jackknife(self._shifts())
        heaviest = self._heaviest_image()
        # The jackknife sees no variance in a concept whose few images are all hits or all misses.
        variance += heaviest**2
        corrected = min(100.0, max(0.0, self.value - bias))
        low, _ = _wilson(min(self.value, corrected), variance, 100 / heaviest)
        _, high = _wilson(max(self.value, corrected), variance, 100 / heaviest)
        return low, min(100.0, high + self._absent_points())

    def versus(self, first: Self, seed: int) -> Contrast:
        moved = (self.errors != first.errors).any(axis=1)
        changes = self._cells(moved) - first._cells(moved)

        def difference_after(swapped: Floats) -> Floats:
            return self._value_with(-swapped) - first._value_with(swapped)

        difference = self.value - first.value
        # float32 is exact for sums of whole numbers up to 2**24.
        p_value = permutation_test(changes.astype(np.float32), difference_after, difference, seed)
        return _contrast(difference, self._interval_versus(first), p_value, self.per_concept - first.per_concept)

    def _interval_versus(self, first: Self) -> tuple[float, float] | None:
        """As `interval`, with each image left out of both runs at once."""
        if self.has_many_rare_concepts():
            return None
        bias, variance = _jackknife(self._shifts() - first._shifts())
        # One more image won and one more lost, so that runs which hardly differ here are not taken to be equal.
        variance += 2 * self._heaviest_image() ** 2
        reach = Z_95 * math.sqrt(variance) + self._absent_points()
        difference = self.value - first.value
        low = min(difference, difference - bias) - reach
        high = max(difference, difference - bias) + reach
        return max(-100.0, low), min(100.0, high)

    def _cells(self, images: Booleans) -> NDArray[np.int8]:
        """A row for each of these images: its hits, then its errors."""
        return np.hstack([self.hits[images], self.errors[images]]).view(np.int8)

    def _value_with(self, added: Floats) -> Floats:
        """The figure for each row of further hits and errors."""
        hits, errors = np.hsplit(added, 2)
        per_concept = f_measure(self.hit_counts + hits, self.error_counts + errors)
        return np.asarray(per_concept.mean(axis=1), np.float64)

    def has_many_rare_concepts(self) -> bool:
        rare = int((self.true_counts < RARE_BELOW).sum())
        return 10 * rare > len(self.true_counts)

    def _shifts(self) -> Floats:
        """How the figure moves when each image in turn is left out."""
        without_hit = f_measure(np.maximum(self.hit_counts - 1, 0), self.error_counts)
        without_error = f_measure(self.hit_counts, np.maximum(self.error_counts - 1, 0))
        by_hits = _per_image(self.hits, without_hit - self.per_concept)
        by_errors = _per_image(self.errors, without_error - self.per_concept)
        return by_hits + by_errors

    def _heaviest_image(self) -> float:
        """The most points of mean recall that rest on one image."""
        return float(_per_image(self.true, ratio(1, self.true_counts)).max())

    def _absent_points(self) -> float:
        """A concept without true images scores 0 here, but might score anything on other images."""
        return 100 * float(np.mean(self.true_counts == 0))


def _sum(values: Floats) -> float:
    """Sorted, so that not even the last bit depends on order."""
    return float(np.sort(values).sum())


def _cluster_totals(values: Floats, clusters: Integers) -> Floats:
    order = np.argsort(values)  # for the same reason as in _sum
    return np.asarray(np.bincount(clusters[order], values[order]), np.float64)


def _precision(values: Floats, clusters: Integers | None, swing: float = 0.0) -> Precision:
    """With clusters, the variance allows for at least one image that lies `swing` points from the mean."""
    items = len(values)
    ordered = np.sort(values)
    by_item = float(ordered.var(ddof=1)) / items if items > 1 else 0.0
    if clusters is None:
        return Precision(by_item, items)

    sizes = np.bincount(clusters)
    # Kish's count: unequal images are worth fewer equal ones.
    images = items**2 / int((sizes**2).sum())
    if by_item <= ROUNDING**2 or len(sizes) == 1:
        # Nothing shows how alike the items of an image are, so assume the worst.
        return Precision(0.0, images)

    residuals = _cluster_totals(values, clusters) - sizes * ordered.mean()
    # A large image pulls the mean towards itself, which shrinks its residual; the divisor undoes that.
    by_image = _sum(residuals**2 / (1 - sizes / items)) / items**2
    if_all_alike = by_item * items / images
    one_swing = min((swing / images) ** 2, if_all_alike)
    # Few images can agree by luck, so never claim more than independent items would give.
    variance = max(by_image, by_item, one_swing)
    variance *= (_t_95(max(1.0, images - 1)) / Z_95) ** 2
    return Precision(variance, items * by_item / variance)


def _t_95(freedom: float) -> float:
    """Student's counterpart of Z_95, by the Cornish-Fisher series: within 1% from two degrees of freedom."""
    return Z_95 + 2.37227 / freedom + 2.82250 / freedom**2 + 2.55585 / freedom**3 + 1.58953 / freedom**4


def _per_image(cells: Booleans, points: Floats) -> Floats:
    """Each image's part in a mean over concepts, where a marked cell is worth its concept's points."""
    images, concepts = cells.shape
    image, concept = np.divmod(np.flatnonzero(cells), concepts)
    return np.asarray(np.bincount(image, points[concept], images) / concepts, np.float64)


def _jackknife(shifts: Floats) -> tuple[float, float]:
    """The bias and the variance of a figure, from how it moves when each image is left out."""
    others = len(shifts) - 1
    return others * float(shifts.mean()), others * float(shifts.var())


def _wilson(estimate: float, variance: float, size: float) -> tuple[float, float]:
    """Wilson's interval at the sample size for which a proportion would have this variance."""
    share = estimate / 100
    spread = share * (1 - share)
    effective = spread * 100**2 / variance if variance > ROUNDING**2 and spread else size
    pull = Z_95**2 / effective
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return max(0.0, min(estimate, 100 * (centre - reach))), min(100.0, max(estimate, 100 * (centre + reach)))


def _bonett_price(difference: float, variance: float, size: float) -> tuple[float, float]:
    """The normal interval of a mean change, after adding one item won outright and one lost.

    The two keep it honest when few or no items differ, and fade away on large samples.
    """
    mean_square = variance * size + difference**2
    padded = size + 2
    centre = size * difference / padded
    padded_square = (size * mean_square + 2 * 100**2) / padded
    reach = Z_95 * math.sqrt((padded_square - centre**2) / padded)
    return max(-100.0, centre - reach), min(100.0, centre + reach)


def _contrast(difference: float, interval: tuple[float, float] | None, p_value: PValue, changes: Floats) -> Contrast:
    won = int((changes > ROUNDING).sum())
    lost = int((changes < -ROUNDING).sum())
    return Contrast(
        difference=difference,
        p_value=p_value.value,
        won=won,
        tied=len(changes) - won - lost,
        lost=lost,
        interval=interval,
        p_holm=p_value.value,
        p_is_bound=p_value.is_bound,
    )
