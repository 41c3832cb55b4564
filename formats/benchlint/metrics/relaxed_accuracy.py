"""Relaxed accuracy: a number may be off by 5%, and a text by its capitals."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from benchlint.fields.annotations import python_literal
from benchlint.metrics.evaluation import PairMetric
from benchlint.metrics.exact_match import lower_case, strip
from benchlint.metrics.normalizer import Steps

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

    def __init__(self, protocols: Mapping[str, Callable[[str], list[str]]]) -> None:
        self.protocols: Mapping[str, Callable[[str], list[str]]] = protocols

    def steps(self, protocol: str) -> Steps:
        return (strip, lower_case)

    def credit(self, answer: str, reference: str, protocol: str) -> float:
        return any(_is_right(answer.strip(), right) for right in self.protocols[protocol](reference))
