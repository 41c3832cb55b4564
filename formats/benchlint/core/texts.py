"""Columns of texts that repeat, held as numbers into one vocabulary, and their digests."""

import hashlib
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, pairwise
from operator import itemgetter
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger]
# Joining takes 80 bytes of scratch space for each item, so long lists go in pieces.
PIECE = 2**12


def _numbering_from(first: int) -> Callable[[], bytes]:
    return map(Struct("i").pack, count(first)).__next__


class Coded:
    """Extend it first; `texts` and `codes` are fixed once they are read."""

    def __init__(self) -> None:
        # Numbers are kept as bytes, which join into an array faster than integers do.
        self._code_of: defaultdict[object, bytes] = defaultdict(_numbering_from(0))
        self._column = bytearray()

    def extend(self, texts: Sequence[object], picks: Integers | None = None) -> None:
        """By these texts, or by those at the positions `picks`."""
        self._column += self._packed(texts) if picks is None else self.numbers(texts)[picks].tobytes()

    def extend_if(
        self, texts: Sequence[object], picks: Integers | None, accepts: Callable[[list[object]], bool]
    ) -> bool:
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

    def numbers(self, texts: Sequence[object]) -> Integers:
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

    def _packed(self, texts: Sequence[object]) -> bytes:
        # itemgetter is quicker than a loop, but gives a tuple only for two or more.
        return b"".join(itemgetter(*texts)(self._code_of) if len(texts) > 1 else map(self._code_of.__getitem__, texts))


@dataclass(frozen=True, eq=False, repr=False)
class TextLists:
    """Indexing and iterating give the lists themselves."""

    vocabulary: list[str]
    codes: Integers
    """All lists, one after another."""
    sizes: Integers

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]]) -> "TextLists":
        coded = Coded()
        codes = coded.numbers([text for texts in lists for text in texts])
        return cls(coded.texts, codes, np.array(list(map(len, lists)), np.intc))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> list[str]:
        start = self.starts[index]
        return [self.vocabulary[code] for code in self.codes[start : start + self.sizes[index]].tolist()]

    def __iter__(self) -> Iterator[list[str]]:
        texts = self.texts()
        return (texts[start:end] for start, end in pairwise([*self.starts.tolist(), len(texts)]))

    @cached_property
    def starts(self) -> Integers:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    def texts(self) -> list[str]:
        return list(map(self.vocabulary.__getitem__, self.codes.tolist()))

    def holds(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """For each item, whether one of its texts passes."""
        passes = np.fromiter(map(bool, map(test, self.vocabulary)), np.bool_)
        if passes.all():
            return self.sizes > 0
        return np.bincount(self.owners()[passes[self.codes]], minlength=len(self)) > 0

    def owners(self) -> Integers:
        """For each code, the item whose list it is in."""
        return np.repeat(np.arange(len(self), dtype=np.intc), self.sizes)

    def codes_of(self, indexes: Integers) -> tuple[Integers, Integers]:
        """The lists of some items, one after another, and where each starts."""
        sizes = self.sizes[indexes]
        starts = sizes.cumsum() - sizes
        return self.codes[np.repeat(self.starts[indexes] - starts, sizes) + np.arange(sizes.sum())], starts

    def take(self, indexes: Sequence[int] | Integers) -> "TextLists":
        """A few items get a vocabulary of their own, so that working on them costs no more than they do."""
        rows = np.asarray(indexes, np.intp)
        codes, sizes = self.codes_of(rows)[0], self.sizes[rows]
        if len(codes) > len(self.vocabulary):
            return TextLists(self.vocabulary, codes, sizes)
        used, codes = np.unique(codes, return_inverse=True)
        return TextLists([self.vocabulary[code] for code in used.tolist()], codes, sizes)


class TextListsBuilder:
    def __init__(self) -> None:
        self._coded = Coded()
        self._sizes = array("i")

    def extend(self, sizes: list[int], texts: Sequence[object], picks: Integers | None = None) -> None:
        self._sizes.fromlist(sizes)
        self._coded.extend(texts, picks)

    def extend_if(
        self, sizes: list[int], texts: Sequence[object], picks: Integers | None, accepts: Callable[[list[object]], bool]
    ) -> bool:
        is_accepted = self._coded.extend_if(texts, picks, accepts)
        if is_accepted:
            self._sizes.fromlist(sizes)
        return is_accepted

    def finished(self) -> TextLists:
        return TextLists(self._coded.texts, self._coded.codes, np.frombuffer(self._sizes, np.intc))


def digest_of_lines(lines: Iterable[str]) -> str:
    """A short name for what a score depends on, whatever its order, layout and compression."""
    return _digest("\n".join(sorted(lines)).encode())


def digest_of_lists(ids: Sequence[object], references: TextLists) -> str:
    checksums = np.array(list(map(zlib.crc32, map(str.encode, references.vocabulary))), np.uint32)
    sums, filled = np.zeros(len(references), np.uint32), references.sizes > 0
    sums[filled] = np.add.reduceat(checksums[references.codes], references.starts[filled], dtype=np.uint32)
    if set(map(type, ids)) != {int}:
        return digest_of_lines(f"{key} {total}" for key, total in zip(ids, sums.tolist(), strict=True))
    numbers = np.array(ids, "<i8")
    order = numbers.argsort()
    return _digest(numbers[order].tobytes() + sums[order].astype("<u4").tobytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
