"""Measures in percent, with their 95% intervals and paired tests. docs/scoring.md explains the methods.

`scale` is a measure's best possible value, and `subset` gives the same measure over some of the items. `clusters`
gives each item's image, numbered from 0. The images are then the sample, since items on one image tend to be right or
wrong together. Runs that are compared have the same items in the same order.
"""

import math
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from benchlint.core.texts import Integers
from benchlint.metrics.contrast import Contrast
from benchlint.metrics.permutation import PValue, permutation_test
from benchlint.metrics.statistics import (
    ROUNDING,
    Z_95,
    Booleans,
    Floats,
    Precision,
    bonett_price,
    cluster_totals,
    f_measure,
    jackknife,
    ordered_sum,
    precision_of,
    ratio,
    stratified,
    wilson,
)

# A concept is rare with fewer true images than this.
RARE_BELOW = 3
NO_INTERVAL = "MF-concepts has no interval when more than a tenth of the concepts have fewer than 3 true images."


class Mean:
    """The mean of one percentage per item.

    With `unit_of`, the values and clusters are those of units, such as questions that are asked in several rotations.
    It gives each item's unit, or -1 if the item is not counted.
    """

    scale = 100.0

    def __init__(self, values: Floats, clusters: Integers | None = None, unit_of: Integers | None = None) -> None:
        self.values, self.clusters, self.unit_of = values, clusters, unit_of
        self.value = ordered_sum(values) / max(len(values), 1)

    @classmethod
    def among(cls, values: Floats, is_counted: Booleans) -> Self:
        return cls(values[is_counted], unit_of=np.where(is_counted, is_counted.cumsum() - 1, -1))

    def subset(self, rows: Integers) -> Self:
        if self.unit_of is None:
            return type(self)(self.values[rows], _pick(self.clusters, rows))
        unit_of = self.unit_of[rows]
        is_counted = unit_of >= 0
        units = np.unique(unit_of[is_counted])
        renumbered = np.where(is_counted, units.searchsorted(unit_of), -1)
        return type(self)(self.values[units], _pick(self.clusters, units), renumbered)

    @cached_property
    def precision(self) -> Precision:
        # Near 0 or 100, the rare image that goes the other way as a whole may be missing from the sample.
        swing = max(self.value, 100 - self.value)
        return precision_of(self.values, self.clusters, swing)

    def interval(self) -> tuple[float, float]:
        return wilson(self.value, *self.precision)

    def versus(self, first: Self, seed: int) -> Contrast:
        changes = self.values - first.values
        difference = self.value - first.value
        interval = bonett_price(difference, *self.precision_versus(first))
        return _contrast(difference, interval, _test_of_sum(changes, self.clusters, seed), changes)

    def precision_versus(self, first: Self) -> Precision:
        variance, size = precision_of(self.values - first.values, self.clusters)
        # A few changes say little about how alike the items of an image are; the runs themselves say more.
        return Precision(variance, min(size, self.precision.size, first.precision.size))


class Ratio:
    """A ratio of two sums, such as pooled F1, with 0/0 as 0. No item's numerator exceeds its denominator."""

    scale = 100.0

    def __init__(self, numerators: Floats, denominators: Floats, clusters: Integers | None = None) -> None:
        self.numerators, self.denominators, self.clusters = numerators, denominators, clusters
        self.numerator, self.denominator = ordered_sum(numerators), ordered_sum(denominators)
        self.value = float(ratio(self.numerator, self.denominator))

    def subset(self, rows: Integers) -> Self:
        return type(self)(self.numerators[rows], self.denominators[rows], _pick(self.clusters, rows))

    def interval(self) -> tuple[float, float]:
        return wilson(self.value, *self._as_mean(self.denominators > 0).precision)

    def versus(self, first: Self, seed: int) -> Contrast:
        above, below = self.numerators - first.numerators, self.denominators - first.denominators
        totals = np.column_stack([cluster_totals(above, self.clusters), cluster_totals(below, self.clusters)])
        moved = totals[(np.abs(totals) > ROUNDING).any(axis=1)]

        def difference_after(swapped: Floats) -> Floats:
            return self._value_with(-swapped) - first._value_with(swapped)

        difference = self.value - first.value
        p_value = permutation_test(moved, difference_after, difference, seed)
        counted = (self.denominators > 0) | (first.denominators > 0)
        precision = self._as_mean(counted).precision_versus(first._as_mean(counted))
        # An item is won if it gains hits or sheds misses.
        misses = below - above
        return _contrast(difference, bonett_price(difference, *precision), p_value, above - misses)

    def _as_mean(self, counted: Booleans) -> Mean:
        """The delta method: a mean over these items that has the ratio's value and, to first order, its variance."""
        residuals = self.numerators[counted] - self.value / 100 * self.denominators[counted]
        return Mean(self.value + len(residuals) * ratio(residuals, self.denominator), _pick(self.clusters, counted))

    def _value_with(self, added: Floats) -> Floats:
        """The figure for each row of additions to the numerator and the denominator."""
        return ratio(self.numerator + added[:, 0], self.denominator + added[:, 1])


class CategorySum:
    """The sum over categories of the mean of 0 to 200 points per item. Each category is a sample of its own images."""

    def __init__(self, values: Floats, categories: Integers, images: Integers) -> None:
        self.values, self.categories, self.images = values, categories, images
        self.counts = np.bincount(categories)
        self.present = np.flatnonzero(self.counts)
        self.value = ordered_sum(np.bincount(categories, values)[self.present] / self.counts[self.present])
        self.scale = 200.0 * len(self.present)

    def subset(self, rows: Integers) -> Self:
        return type(self)(self.values[rows], self.categories[rows], self.images[rows])

    def interval(self) -> tuple[float, float]:
        parts = [part.precision for part in self._parts]
        variance, size = stratified(parts)
        # Near the ceiling, a small category may show none of the failures that would move the sum most.
        heaviest_image = 100 / min(part.size for part in parts) / len(parts)
        percent = 100 * self.value / self.scale
        if_all_or_nothing = percent * (100 - percent) / size
        variance = max(variance, min(heaviest_image**2, if_all_or_nothing))
        low, high = self._in_points(wilson(percent, variance, size))
        # Scaling there and back can leave an end a last bit short of the value.
        return min(low, self.value), max(high, self.value)

    def versus(self, first: Self, seed: int) -> Contrast:
        changes = self.values - first.values
        p_value = _test_of_sum(changes / self.counts[self.categories], self.images, seed)
        difference = self.value - first.value
        precision = stratified([new.precision_versus(old) for new, old in zip(self._parts, first._parts, strict=True)])
        interval = self._in_points(bonett_price(100 * difference / self.scale, *precision))
        return _contrast(difference, interval, p_value, changes)

    @cached_property
    def _parts(self) -> list[Mean]:
        """Each category in percent of its 200 points."""
        members = (self.categories == category for category in self.present)
        return [Mean(self.values[rows] / 2, self.images[rows]) for rows in members]

    def _in_points(self, percentages: tuple[float, float]) -> tuple[float, float]:
        low, high = percentages
        return low * self.scale / 100, high * self.scale / 100


class MacroF:
    """The mean over concepts of F, from images x concepts matrices. It is no mean over images."""

    scale = 100.0

    def __init__(self, true: Booleans, selected: Booleans) -> None:
        self.true, self.true_counts = true, true.sum(axis=0)
        self.hits, self.errors = true & selected, true ^ selected
        self.hit_counts, self.error_counts = self.hits.sum(axis=0), self.errors.sum(axis=0)
        self.per_concept = f_measure(self.hit_counts, self.error_counts)
        self.value = float(self.per_concept.mean())

    def subset(self, rows: Integers) -> Self:
        true = self.true[rows]
        return type(self)(true, true ^ self.errors[rows])

    def interval(self) -> tuple[float, float] | None:
        """A jackknife over images, around both the figure and its bias-corrected value. See NO_INTERVAL for None."""
        if self.has_many_rare_concepts():
            return None
        bias, variance = jackknife(self._shifts())
        heaviest = self._heaviest_image()
        # The jackknife sees no variance in a concept whose few images are all hits or all misses.
        variance += heaviest**2
        corrected = min(100.0, max(0.0, self.value - bias))
        low, _ = wilson(min(self.value, corrected), variance, 100 / heaviest)
        _, high = wilson(max(self.value, corrected), variance, 100 / heaviest)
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
        bias, variance = jackknife(self._shifts() - first._shifts())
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


def _pick(clusters: Integers | None, rows: Integers | Booleans) -> Integers | None:
    return None if clusters is None else clusters[rows]


def _test_of_sum(changes: Floats, clusters: Integers | None, seed: int) -> PValue:
    # An image is swapped whole, so only its total matters.
    totals = cluster_totals(changes, clusters)
    moved = np.sort(np.abs(totals[np.abs(totals) > ROUNDING]))
    total = float(moved.sum())

    def total_after(swapped: Floats) -> Floats:
        # With every change made positive, the items that a permutation swaps are those that it negates.
        return total - 2 * swapped[:, 0]

    return permutation_test(moved[:, None], total_after, ordered_sum(totals), seed)


def _per_image(cells: Booleans, points: Floats) -> Floats:
    """Each image's part in a mean over concepts, where a marked cell is worth its concept's points."""
    images, concepts = cells.shape
    image, concept = np.divmod(np.flatnonzero(cells), concepts)
    return np.asarray(np.bincount(image, points[concept], images) / concepts, np.float64)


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
