"""Finding integer ids by sorting. For a run in another order, a dict of them took a quarter of a whole score."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchlint.core.texts import Integers


class SortedIds:
    def __init__(self, numbers: Integers) -> None:
        self._rows = numbers.argsort()
        self._numbers = numbers[self._rows]

    @classmethod
    def of(cls, ids: Sequence[object]) -> "SortedIds | None":
        numbers = _as_numbers(ids)
        return None if numbers is None else cls(numbers)

    def has_repeats(self) -> bool:
        return bool((self._numbers[1:] == self._numbers[:-1]).any())

    def rows_of(self, ids: Sequence[object]) -> Integers | None:
        """None unless all are known."""
        wanted = _as_numbers(ids)
        if wanted is None:
            return None
        order, found = wanted.argsort(), np.empty(len(wanted), np.intp)
        found[order] = self._numbers.searchsorted(wanted[order])  # in order, the searches stay in cache
        return self._rows[found] if (self._numbers.take(found, mode="clip") == wanted).all() else None


def _as_numbers(ids: Sequence[Any]) -> Integers | None:
    try:
        return np.frombuffer(array("q", ids), np.int64)  # numpy alone would take "12" for 12
    except (TypeError, OverflowError):
        return None
