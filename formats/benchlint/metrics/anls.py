"""ANLS: the average normalized Levenshtein similarity."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import ClassVar, NamedTuple

from benchlint.metrics.evaluation import PairMetric
from benchlint.metrics.normalizer import Steps


class Variant(NamedTuple):
    measures_raw_texts: bool
    """Then spare whitespace adds to the length, and not to the distance."""
    keeps_half: bool
    """A similarity of exactly 0.5 passes the threshold."""


OFFICIAL = Variant(measures_raw_texts=True, keeps_half=True)
PAPER = Variant(measures_raw_texts=False, keeps_half=False)


def fold(text: str) -> str:
    return " ".join(text.lower().split())


@lru_cache(64)  # an answer meets each of its references in turn, and may be pages of reasoning
def _measured(text: str) -> tuple[str, int, int]:
    """Folded, with its length then and as it stands."""
    folded = fold(text)
    return folded, len(folded.upper()), len(text.upper())


class Anls(PairMetric):
    labels: ClassVar = {"anls": "ANLS"}

    def __init__(self, protocols: Mapping[str, Variant]) -> None:
        self.protocols: Mapping[str, Variant] = protocols

    def steps(self, protocol: str) -> Steps:
        return (fold,)

    def credit(self, answer: str, reference: str, protocol: str) -> float:
        variant = self.protocols[protocol]
        ours, our_length, our_raw_length = _measured(answer)
        theirs, their_length, their_raw_length = _measured(reference)
        if ours == theirs:
            return 1
        length = max(our_raw_length, their_raw_length) if variant.measures_raw_texts else max(our_length, their_length)
        most = length // 2 if variant.keeps_half else (length - 1) // 2
        distance = _distance()(ours, theirs, score_cutoff=most)
        return 1 - distance / length if distance <= most else 0


@cache
def _distance() -> Callable[..., int]:
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance
