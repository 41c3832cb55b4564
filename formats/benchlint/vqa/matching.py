"""Counting, for each question, the references that a prediction matches."""

from collections.abc import Callable

import numpy as np

from benchlint.core.coded import Coded, Integers
from benchlint.metrics.normalizer import Protocol, Steps, Treatment, fingerprint, is_settled
from benchlint.metrics.statistics import Booleans, Floats, ratio
from benchlint.vqa.truth import VqaTruth


class Texts:
    """Numbers the texts, so that a function runs once for each distinct one, and only for those asked about."""

    def __init__(self, truth: VqaTruth) -> None:
        self._coded = Coded()
        self._coded.numbers(truth.answers.texts)
        self._texts: list[str] = []
        self._results: dict[object, Integers] = {}

    def numbers(self, texts: list[str]) -> Integers:
        return self._coded.numbers(texts)

    def mapped(self, function: Callable[[str], str], numbers: Integers) -> Integers:
        return self._computed(function, numbers, lambda texts: self.numbers(list(map(function, texts))))

    def measured(self, function: Callable[[str], int], numbers: Integers) -> Integers:
        return self._computed(function, numbers, lambda texts: np.array(list(map(function, texts)), np.intc))

    def stepped(self, steps: Steps, numbers: Integers) -> Integers:
        for step in steps:
            numbers = self.mapped(step, numbers)
        return numbers

    def _computed(self, key: object, numbers: Integers, compute: Callable[[list[str]], Integers]) -> Integers:
        self._texts += self._coded.texts_from(len(self._texts))
        known = self._results.get(key, np.empty(0, np.intc))
        results = self._results[key] = np.append(known, np.full(len(self._texts) - len(known), -1, np.intc))
        is_wanted = np.zeros(len(results), np.bool_)
        is_wanted[numbers] = True
        missing = np.flatnonzero(is_wanted & (results < 0))
        results[missing] = compute(list(map(self._texts.__getitem__, missing.tolist())))
        return results[numbers]


class Matcher:
    """Some questions of a truth, each with a prediction.

    Protocols can differ only on a prediction and a reference of which one is not settled, and whose
    fingerprints agree. Only those few pairs are normalized.
    """

    def __init__(self, truth: VqaTruth, questions: Integers, predictions: Integers, texts: Texts) -> None:
        self.truth, self.questions, self.predictions, self.texts = truth, questions, predictions, texts
        self._people = truth.sizes[questions]
        references, starts = truth.references_of(questions)
        settled = texts.measured(is_settled, np.arange(len(truth.answers.texts))).astype(np.bool_)[references]
        settled &= np.repeat(texts.measured(is_settled, predictions).astype(np.bool_), self._people)
        equal = np.repeat(predictions, self._people) == references
        self._sure = np.add.reduceat(settled & equal, starts, dtype=np.intc)

        unsure = np.flatnonzero(~settled)
        rows, references = np.searchsorted(starts, unsure, "right") - 1, references[unsure]
        alike = texts.measured(fingerprint, predictions[rows]) == texts.measured(fingerprint, references)
        self._rows, self._predicted, self._references = rows[alike], predictions[rows[alike]], references[alike]
        self._counts: dict[Treatment, Integers] = {}

    def matches(self, protocol: Protocol) -> Integers:
        matches = self._count(protocol.usual).copy()
        if protocol.unanimous:
            special = self._count(protocol.unanimous)
            rows = np.flatnonzero(special != matches)
            rows = rows[self.is_unanimous(protocol.unanimous, rows)]
            matches[rows] = special[rows]
        return matches

    def accuracy(self, protocol: Protocol) -> Floats:
        """The mean of min(1, matches / 3) over all ways to leave one person out, in percent."""
        agree, people = self.matches(protocol), self._people
        thirds = agree * np.minimum(3, agree - 1) + (people - agree) * np.minimum(3, agree)
        return ratio(thirds, 3 * people)

    def is_unanimous(self, treatment: Treatment, rows: Integers) -> Booleans:
        references, starts = self.truth.references_of(self.questions[rows])
        forms = self.texts.stepped(treatment.references, references)
        return np.asarray(np.minimum.reduceat(forms, starts) == np.maximum.reduceat(forms, starts))

    def _count(self, treatment: Treatment) -> Integers:
        if treatment not in self._counts:
            predictions = self.texts.stepped(treatment.prediction, self._predicted)
            equal = predictions == self.texts.stepped(treatment.references, self._references)
            self._counts[treatment] = self._sure + np.bincount(self._rows[equal], minlength=len(self._sure)).astype(
                np.intc
            )
        return self._counts[treatment]
