"""Counting, for each question, the references that an answer matches."""

from collections.abc import Callable

import numpy as np

from benchlint.core.texts import Coded, Integers, TextLists
from benchlint.metrics.evaluation import Step, Steps, Treatment
from benchlint.metrics.statistics import Floats, ratio


class Matcher:
    """Protocols can differ only where an answer or a reference is not plain. Only those are normalized, each once."""

    def __init__(self, answers: list[str], references: TextLists, is_plain: Callable[[str], bool]) -> None:
        self._references = references
        self._numbering = Coded()
        self._numbering.numbers(references.vocabulary)
        self._texts: list[str] = []
        self._results: dict[Step, Integers] = {}
        self._counts: dict[tuple[Steps, Steps], Integers] = {}
        predicted, given = self._numbering.numbers(answers), references.codes

        plain = np.fromiter(map(is_plain, self._known_texts()), np.bool_)
        both_plain = plain[given] & np.repeat(plain[predicted], references.sizes)
        equal = np.repeat(predicted, references.sizes) == given
        self._sure = np.add.reduceat(both_plain & equal, references.starts, dtype=np.intc)

        unsure = np.flatnonzero(~both_plain)
        self._rows = np.searchsorted(references.starts, unsure, "right") - 1
        self._predicted, self._given = predicted[self._rows], given[unsure]

    def accuracy(self, treatment: Treatment) -> Floats:
        agree, people = self.matches(treatment), self._references.sizes
        thirds = agree * np.minimum(3, agree - 1) + (people - agree) * np.minimum(3, agree)
        return ratio(thirds, 3 * people)

    def matches(self, treatment: Treatment) -> Integers:
        matches = self._count(treatment).copy()
        if treatment.if_unanimous:
            special = self._count(treatment.if_unanimous)
            rows = self.unanimous(treatment.if_unanimous, among=np.flatnonzero(special != matches))
            matches[rows] = special[rows]
        return matches

    def unanimous(self, treatment: Treatment, among: Integers | None = None) -> Integers:
        """The questions whose references, so treated, are all identical."""
        rows = np.arange(len(self._references)) if among is None else among
        codes, starts = self._references.codes_of(rows)
        forms = self._normalized(treatment.references, codes)
        return rows[np.flatnonzero(np.minimum.reduceat(forms, starts) == np.maximum.reduceat(forms, starts))]

    def _count(self, treatment: Treatment) -> Integers:
        key = treatment.prediction, treatment.references
        if key not in self._counts:
            predicted = self._normalized(treatment.prediction, self._predicted)
            equal = predicted == self._normalized(treatment.references, self._given)
            self._counts[key] = self._sure + np.bincount(self._rows[equal], minlength=len(self._sure)).astype(np.intc)
        return self._counts[key]

    def _normalized(self, steps: Steps, numbers: Integers) -> Integers:
        for step in steps:
            numbers = self._computed(step, numbers)
        return numbers

    def _computed(self, step: Step, numbers: Integers) -> Integers:
        """The number of what the step makes of each numbered text."""
        texts = self._known_texts()
        known = self._results.get(step, np.empty(0, np.intc))
        results = self._results[step] = np.append(known, np.full(len(texts) - len(known), -1, np.intc))
        is_wanted = np.zeros(len(results), np.bool_)
        is_wanted[numbers] = True
        missing = np.flatnonzero(is_wanted & (results < 0))
        results[missing] = self._numbering.numbers([step(texts[number]) for number in missing.tolist()])
        return results[numbers]

    def _known_texts(self) -> list[str]:
        self._texts += self._numbering.texts_from(len(self._texts))
        return self._texts
