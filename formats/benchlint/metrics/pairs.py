"""Metrics that set an answer beside one reference at a time: exact match, relaxed accuracy and ANLS."""

import string
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import ClassVar, NamedTuple

from benchlint.metrics.evaluation import AnswerMetric, Insight, Marks, Steps, apply_steps
from benchlint.metrics.insights import number_forms, references_in_sentences, wrong_years
from benchlint.schema.annotations import python_literal
from benchlint.schema.items import Items

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class PairMetric(AnswerMetric):
    """An answer earns the best that it gets against any one reference."""

    insights: Sequence[Insight] = (references_in_sentences,)

    @abstractmethod
    def credit(self, answer: str, reference: str, protocol: str) -> float:
        """From 0 to 1."""

    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        import numpy as np

        answers, references = items.answers, items.references
        pairs = zip(map(answers.__getitem__, references.owners().tolist()), references.texts(), strict=True)
        distinct: dict[tuple[str, str], int] = {}
        numbers = np.array([distinct.setdefault(pair, len(distinct)) for pair in pairs], np.intp)
        credits = [self.credit(answer, text, protocol) for answer, text in distinct for protocol in protocols]
        by_protocol = np.array(credits, np.float64).reshape(-1, len(protocols)).T
        return {
            protocol: Marks(100 * np.maximum.reduceat(earned[numbers], references.starts))
            for protocol, earned in zip(protocols, by_protocol, strict=True)
        }


def strip(text: str) -> str:
    return text.strip()


def lower_case(text: str) -> str:
    return text.lower()


def strip_and_lower_case(text: str) -> str:
    return text.strip().lower()


def drop_punctuation(text: str) -> str:
    return text.translate(_NO_PUNCTUATION)


class ExactMatch(PairMetric):
    """Each protocol gives the steps for both texts. `strip` alone is only for the answer."""

    labels: ClassVar = {"accuracy": "accuracy"}

    def __init__(self, protocols: Mapping[str, Steps]) -> None:
        self.protocols: Mapping[str, Steps] = protocols

    def steps(self, protocol: str) -> Steps:
        return self.protocols[protocol]

    def credit(self, answer: str, reference: str, protocol: str) -> float:
        steps = self.protocols[protocol]
        return apply_steps(steps, answer) == apply_steps(tuple(it for it in steps if it is not strip), reference)


TOLERANCE = 0.05


def as_it_stands(reference: str) -> list[str]:
    return [reference]


def items_of_a_list(reference: str) -> list[str]:
    items = python_literal(reference) if reference.startswith("[") else None
    return list(map(str, items)) if isinstance(items, list) else [reference]


def _number(text: str) -> float | None:
    try:
        return float(text.rstrip("%")) / 100.0 if text.endswith("%") else float(text)
    except ValueError:
        return None


def _is_right(answer: str, reference: str) -> bool:
    given, wanted = _number(answer), _number(reference)
    if given is not None and wanted:
        return abs(given - wanted) / abs(wanted) <= TOLERANCE
    return answer.lower() == reference.lower()


class RelaxedAccuracy(PairMetric):
    """Each protocol says which right answers a reference stands for."""

    labels: ClassVar = {"accuracy": "accuracy"}
    insights = (references_in_sentences, number_forms, wrong_years)

    def __init__(self, protocols: Mapping[str, Callable[[str], list[str]]]) -> None:
        self.protocols: Mapping[str, Callable[[str], list[str]]] = protocols

    def steps(self, protocol: str) -> Steps:
        return (strip, lower_case)

    def credit(self, answer: str, reference: str, protocol: str) -> float:
        return any(_is_right(answer.strip(), right) for right in self.protocols[protocol](reference))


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
