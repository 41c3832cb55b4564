"""Accuracy by exact match, after some steps."""

import string
from collections.abc import Mapping
from typing import ClassVar

from benchlint.metrics.evaluation import PairMetric
from benchlint.metrics.normalizer import Steps, apply_steps

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def strip(text: str) -> str:
    return text.strip()


def lower_case(text: str) -> str:
    return text.lower()


def drop_punctuation(text: str) -> str:
    return text.translate(_NO_PUNCTUATION)


class ExactMatch(PairMetric):
    """Each protocol gives the steps for both texts. Only the answer is stripped."""

    labels: ClassVar = {"accuracy": "accuracy"}

    def __init__(self, protocols: Mapping[str, Steps]) -> None:
        self.protocols: Mapping[str, Steps] = protocols

    def steps(self, protocol: str) -> Steps:
        return self.protocols[protocol]

    def credit(self, answer: str, reference: str, protocol: str) -> float:
        steps = self.protocols[protocol]
        return apply_steps(steps, answer) == apply_steps(tuple(it for it in steps if it is not strip), reference)
