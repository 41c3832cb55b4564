"""A list of texts for each item, such as its references, held as numbers into one vocabulary."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from benchlint.core.coded import Coded, Integers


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

    def owners(self) -> Integers:
        """For each code, the item whose list it is in."""
        return np.repeat(np.arange(len(self), dtype=np.intc), self.sizes)

    def codes_of(self, indexes: Integers) -> tuple[Integers, Integers]:
        """The lists of some items, one after another, and where each starts."""
        sizes = self.sizes[indexes]
        starts = sizes.cumsum() - sizes
        return self.codes[np.repeat(self.starts[indexes] - starts, sizes) + np.arange(sizes.sum())], starts

    def take(self, indexes: Integers) -> "TextLists":
        """A few items get a vocabulary of their own, so that working on them costs no more than they do."""
        codes, sizes = self.codes_of(indexes)[0], self.sizes[indexes]
        if len(codes) > len(self.vocabulary):
            return TextLists(self.vocabulary, codes, sizes)
        used, codes = np.unique(codes, return_inverse=True)
        return TextLists([self.vocabulary[code] for code in used.tolist()], codes, sizes)


class TextListsBuilder:
    def __init__(self) -> None:
        self._coded = Coded()
        self._sizes = array("i")

    def extend(self, sizes: list[int], texts: list[str], picks: Integers | None = None) -> None:
        self._sizes.fromlist(sizes)
        self._coded.extend(texts, picks)

    def extend_if(
        self, sizes: list[int], texts: list[Any], picks: Integers | None, accepts: Callable[[list[Any]], bool]
    ) -> bool:
        is_accepted = self._coded.extend_if(texts, picks, accepts)
        if is_accepted:
            self._sizes.fromlist(sizes)
        return is_accepted

    def finished(self) -> TextLists:
        return TextLists(self._coded.texts, self._coded.codes, np.frombuffer(self._sizes, np.intc))
