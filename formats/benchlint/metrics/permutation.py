"""The paired permutation test, and Holm's correction of its p-values. docs/scoring.md explains the methods."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchlint.core import progress

Changes = NDArray[np.float32 | np.float64]
Statistic = Callable[[NDArray[np.float64]], NDArray[np.float64]]

RESAMPLES = 9_999
# With more differing items than MANY_ITEMS, fewer resamples keep the wait short.
MANY_ITEMS, RESAMPLES_FOR_MANY = 10_000, 1_999
ENUMERATED_ITEMS = 13
CHUNK_CELLS = 2**22
NARROW = 2
# One binomial draw stands for all items with the same change, at the cost of about this many coin flips.
COMMON = 100
BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
# A swap that falls short of the runs' own difference by no more than this counts as equal to it.
TOLERANCE = 1e-9


class PValue(NamedTuple):
    value: float
    is_bound: bool
    """No random swap was as extreme as the runs. An exact p is never a bound."""


def permutation_test(changes: Changes, statistic: Statistic, observed: float, seed: int) -> PValue:
    """The share of swaps between two runs that differ at least as much as the runs do, in either direction.

    `changes` has a row for each item on which they differ; `statistic` takes sums of swapped rows.
    """
    is_exact = len(changes) <= ENUMERATED_ITEMS
    swaps = _all_swaps(changes) if is_exact else _random_swaps(changes, np.random.default_rng(seed))
    bar = abs(observed) * (1 - TOLERANCE) - TOLERANCE
    extreme = drawn = 0
    for sums in swaps:
        extreme += int((np.abs(statistic(sums)) >= bar).sum())
        drawn += len(sums)
    if is_exact:
        return PValue(extreme / drawn, is_bound=False)
    # The runs as they are count as one draw.
    return PValue((extreme + 1) / (drawn + 1), is_bound=extreme == 0)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values in the same order, raised so that they bound the chance of any false finding among them all."""
    adjusted = list(p_values)
    ascending = sorted(range(len(p_values)), key=p_values.__getitem__)
    highest = 0.0
    for rank, position in enumerate(ascending):
        remaining = len(p_values) - rank
        highest = max(highest, remaining * p_values[position])
        adjusted[position] = min(1.0, highest)
    return adjusted


def _all_swaps(changes: Changes) -> Iterator[NDArray[np.float64]]:
    items, columns = changes.shape
    # The bits of each number say which items to swap.
    numbers = np.arange(2**items)[:, None]
    swaps = (numbers >> np.arange(items)) & 1
    for chunk in np.array_split(swaps, 1 + len(swaps) * columns // CHUNK_CELLS):
        yield (chunk @ changes).astype(np.float64)


def _random_swaps(changes: Changes, generator: "np.random.Generator") -> Iterator[NDArray[np.float64]]:
    items, columns = changes.shape
    if columns <= NARROW:
        yield _narrow_swaps(changes, generator)
        return
    resamples = _resamples(items)
    step = max(1, CHUNK_CELLS // max(changes.shape))
    for done in range(0, resamples, step):
        size = min(step, resamples - done)
        coins = generator.integers(256, size=(size, (items + 7) // 8), dtype=np.uint8)
        swaps = np.unpackbits(coins, axis=1, count=items).astype(changes.dtype)
        yield (swaps @ changes).astype(np.float64)
        progress.advance("comparing", done + size, resamples)


def _narrow_swaps(changes: Changes, generator: "np.random.Generator") -> NDArray[np.float64]:
    """Several times as fast as a product of matrices for one or two columns, and slower for many."""
    ordered = changes[np.lexsort(changes.T)]
    is_new = np.diff(ordered, axis=0, prepend=np.inf).any(axis=1)
    distinct, repeats = ordered[is_new], np.bincount(is_new.cumsum() - 1)
    is_common = repeats > COMMON
    rare = ordered[np.repeat(~is_common, repeats)]
    sums = np.zeros((_resamples(len(rare)), changes.shape[1]))
    for change, count in zip(distinct[is_common], repeats[is_common], strict=True):
        sums += np.outer(generator.binomial(count, 0.5, len(sums)), change)
    for start in range(0, len(rare), 8):
        # A random byte picks one of the 256 sums that eight items can give.
        eight = rare[start : start + 8]
        choices = BITS[:, : len(eight)] @ eight
        sums += choices.take(generator.integers(256, size=len(sums), dtype=np.uint8), axis=0)
        progress.advance("comparing", start + len(eight), len(rare))
    return sums


def _resamples(items: int) -> int:
    return RESAMPLES if items <= MANY_ITEMS else RESAMPLES_FOR_MANY
