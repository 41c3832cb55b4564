"""A long column of texts that repeat, held as a number for each and a list of the distinct ones."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count, islice
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]


class Coded:
    """Extend it first; `texts` and `codes` are fixed once they are read."""

    def __init__(self) -> None:
        self.code_of: dict[Any, bytes] = defaultdict(map(Struct("i").pack, count()).__next__)
        """Each text's number as bytes, which join into an array faster than integers do."""
        self.packed = bytearray()

    def extend(self, texts: Iterable[str | None]) -> None:
        self.packed += self._packed(texts)

    def numbers(self, texts: Iterable[str]) -> Integers:
        """Number texts without adding them to the column."""
        return np.frombuffer(self._packed(texts), np.intc)

    def _packed(self, texts: Iterable[str | None]) -> bytearray:
        # In pieces, because joining takes 80 bytes of scratch space for each item.
        codes, packed = map(self.code_of.__getitem__, texts), bytearray()
        while piece := b"".join(islice(codes, 2**12)):
            packed += piece
        return packed

    def texts_from(self, number: int) -> list[Any]:
        return list(islice(reversed(self.code_of), len(self.code_of) - number))[::-1]

    @cached_property
    def texts(self) -> list[Any]:
        return list(self.code_of)

    @cached_property
    def codes(self) -> Integers:
        return np.frombuffer(self.packed, np.intc)
