"""A long column of texts that repeat, held as a number for each and a list of the distinct ones."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]


class Coded:
    """Extend it first; `texts` and `codes` are fixed once they are read."""

    def __init__(self) -> None:
        self._numbers: dict[Any, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def extend(self, texts: Iterable[str | None]) -> None:
        self._codes.fromlist(list(map(self._numbers.__getitem__, texts)))

    @cached_property
    def texts(self) -> list[Any]:
        return list(self._numbers)

    @cached_property
    def codes(self) -> Integers:
        return np.frombuffer(self._codes, np.intc)
