"""Counting, for each question, the references that a prediction matches."""

from collections import defaultdict
from itertools import count

import numpy as np

from benchlint.core.coded import Integers
from benchlint.core.statistics import Booleans, Floats, ratio
from benchlint.vqa.normalizer import Protocol, Step, Steps, Treatment, is_settled
from benchlint.vqa.truth import VqaTruth


class Matcher:
    """Some questions of a truth, each with a prediction.

    Every distinct text has a number, and is normalized at most once for each step. Where a prediction
    and a reference are both settled, all protocols agree, so only the other pairs are looked at again.
    """

    def __init__(self, truth: VqaTruth, questions: Integers, predictions: list[str]) -> None:
        numbers: dict[str, int] = defaultdict(
            count(len(truth.answers.texts)).__next__, zip(truth.answers.texts, count())
        )
        self._predicted = np.array(list(map(numbers.__getitem__, predictions)), np.intc)
        self._numbers, self._texts = numbers, list(numbers)
        self._settled = np.array(list(map(is_settled, self._texts)), np.bool_)
        self._forms: dict[Steps, Integers] = {(): np.arange(len(numbers), dtype=np.intc)}
        self._stepped: dict[Step, dict[int, int]] = defaultdict(dict)

        self.sizes = truth.sizes[questions]
        self._starts = self.sizes.cumsum() - self.sizes
        self._references = truth.answers.codes
        if len(questions) < len(truth.ids):
            shifts = np.repeat(truth.starts[questions] - self._starts, self.sizes)
            self._references = self._references[shifts + np.arange(len(shifts))]
        predicted = np.repeat(self._predicted, self.sizes)
        settled = self._settled[predicted] & self._settled[self._references]
        self._sure = np.add.reduceat(settled & (predicted == self._references), self._starts, dtype=np.intc)
        unsure = np.flatnonzero(~settled)
        self._unsure_questions = np.searchsorted(self._starts, unsure, "right") - 1
        self._unsure_pairs = predicted[unsure], self._references[unsure]
        self._matches: dict[Treatment, Integers] = {}

    def matches(self, protocol: Protocol) -> Integers:
        usual = self._count(protocol.usual)
        if protocol.unanimous is None:
            return usual
        return np.where(self.is_unanimous(protocol.unanimous), self._count(protocol.unanimous), usual)

    def accuracy(self, protocol: Protocol) -> Floats:
        """The mean of min(1, matches / 3) over all ways to leave one person out, in percent."""
        agree, people = self.matches(protocol), self.sizes
        thirds = agree * np.minimum(3, agree - 1) + (people - agree) * np.minimum(3, agree)
        return ratio(thirds, 3 * people)

    def is_unanimous(self, treatment: Treatment) -> Booleans:
        forms = self._form(treatment.references)[self._references]
        return np.asarray(np.minimum.reduceat(forms, self._starts) == np.maximum.reduceat(forms, self._starts))

    def _count(self, treatment: Treatment) -> Integers:
        if treatment not in self._matches:
            predicted, references = self._unsure_pairs
            equal = self._form(treatment.prediction)[predicted] == self._form(treatment.references)[references]
            self._matches[treatment] = self._sure + np.bincount(
                self._unsure_questions[equal], minlength=len(self.sizes)
            )
        return self._matches[treatment]

    def _form(self, steps: Steps) -> Integers:
        """For each text, the number of what these steps make of it."""
        if steps not in self._forms:
            forms = self._form(steps[:-1]).copy()
            unsettled = np.flatnonzero(~self._settled)
            before, done, step = forms[unsettled].tolist(), self._stepped[steps[-1]], steps[-1]
            texts = list(self._numbers)
            done.update({number: self._numbers[step(texts[number])] for number in before if number not in done})
            forms[unsettled] = list(map(done.__getitem__, before))
            self._forms[steps] = forms
        return self._forms[steps]
