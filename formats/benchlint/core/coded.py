"""A long column of texts that repeat, held as a number for each and a list of the distinct ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, islice
from operator import itemgetter
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]
# Joining takes 80 bytes of scratch space for each item, so long lists go in pieces.
PIECE = 2**12


def _numbering_from(first: int) -> Callable[[], bytes]:
    return map(Struct("i").pack, count(first)).__next__


class Coded:
    """Extend it first; `texts` and `codes` are fixed once they are read."""

    def __init__(self) -> None:
        # Numbers are kept as bytes, which join into an array faster than integers do.
        self._code_of: defaultdict[Any, bytes] = defaultdict(_numbering_from(0))
        self._column = bytearray()

    def extend(self, texts: Sequence[str | None], picks: Integers | None = None) -> None:
        """By these texts, or by those at the positions `picks`."""
        self._column += self._packed(texts) if picks is None else self.numbers(texts)[picks].tobytes()

    def extend_if(self, texts: Sequence[Any], picks: Integers | None, accepts: Callable[[list[Any]], bool]) -> bool:
        """`accepts` is shown only the values that are new, which are few. If it refuses them, nothing changes."""
        known, length = len(self._code_of), len(self._column)
        with suppress(TypeError):  # a value that cannot be hashed is no text
            self.extend(texts, picks)
            if accepts(self.texts_from(known)):
                return True
        for text in self.texts_from(known):
            del self._code_of[text]
        del self._column[length:]
        self._code_of.default_factory = _numbering_from(known)
        return False

    def numbers(self, texts: Sequence[str | None]) -> Integers:
        """Number texts without adding them to the column."""
        pieces = (self._packed(texts[start : start + PIECE]) for start in range(0, len(texts), PIECE))
        return np.frombuffer(b"".join(pieces), np.intc)

    def texts_from(self, number: int) -> list[Any]:
        return list(islice(reversed(self._code_of), len(self._code_of) - number))[::-1]

    @cached_property
    def texts(self) -> list[Any]:
        return list(self._code_of)

    @cached_property
    def codes(self) -> Integers:
        return np.frombuffer(self._column, np.intc)

    def _packed(self, texts: Sequence[str | None]) -> bytes:
        # itemgetter is quicker than a loop, but gives a tuple only for two or more.
        return b"".join(itemgetter(*texts)(self._code_of) if len(texts) > 1 else map(self._code_of.__getitem__, texts))
