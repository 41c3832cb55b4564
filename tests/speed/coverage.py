"""Print how often the intervals hold the true value in simulations. tests/metrics/test_statistics.py runs smaller ones.

A population is a large pool of images. Samples are drawn from it with replacement, so its own score is the true value.
"""

import itertools
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchlint.metrics import permutation
from benchlint.metrics.measures import CategorySum, MacroF, Mean, Ratio

POOL = 15_000
FREQUENCIES = ("Zipf", "all 2%", "all 20%", "a rare tail")
# Recall, and false alarms as a share of the concept's frequency.
SKILLS = {"low": (0.05, 0.1), "middling": (0.4, 0.5), "high": (0.95, 0.02)}
# The standard deviation of the logarithm of an image's number of questions.
SIZES = {"equal": 0, "unequal": 0.6, "very unequal": 1.2}
# Coverage among fewer samples than this is mostly noise.
ENOUGH_SHOWN = 40
# The number of images in each of MME's categories.
PERCEPTION, COGNITION = (200, 200, 200, 170, 147, 30, 30, 30, 30, 20), (70, 20, 20, 20)


def holds(interval, value):
    low, high = interval
    return low <= value <= high


def difference_interval(second, first):
    # The interval needs no resamples, and they would take nearly all the time.
    with patch.multiple(permutation, RESAMPLES=1, ENUMERATED_ITEMS=0):
        return second.versus(first, 0).interval


def concept_shares(frequencies, concepts):
    if frequencies == "Zipf":
        return 0.3 / np.arange(1, concepts + 1)
    if frequencies == "all 2%":
        return np.full(concepts, 0.02)
    shares = np.full(concepts, 0.2)
    if frequencies == "a rare tail":
        shares[-max(1, concepts // 12) :] = 0.001  # just too few concepts for the interval to be withheld
    return shares


class Annotations:
    """A population of images, with their true concepts and a run's decisions."""

    def __init__(self, concepts, frequencies, skill, correlated=False):
        self.random = np.random.default_rng(0)
        self.shape, self.correlated = (POOL, concepts), correlated
        shares = concept_shares(frequencies, concepts)
        recall, false_alarms = SKILLS[skill]
        self.true = self.draws() < shares
        self.selected = self.draws() < np.where(self.true, recall, shares * false_alarms)
        self.value = MacroF(self.true, self.selected).value
        # A second run, which puts a fifth of the decisions right.
        self.better = np.where(self.draws() < 0.2, self.true, self.selected)
        self.gain = MacroF(self.true, self.better).value - self.value

    def draws(self):
        own = self.random.random(self.shape, np.float32)
        if not self.correlated:
            return own
        shared = self.random.random((POOL, 1), np.float32)
        return np.where(self.random.random(self.shape, np.float32) < 0.7, shared, own)

    def covered(self, images, samples):
        """For each sample whose interval is shown, whether it holds the true value."""
        outcomes = []
        for rows in self.random.integers(POOL, size=(samples, images)):
            interval = MacroF(self.true[rows], self.selected[rows]).interval()
            if interval is not None:
                outcomes.append(holds(interval, self.value))
        return outcomes

    def gain_covered(self, images, samples):
        outcomes = []
        for rows in self.random.integers(POOL, size=(samples, images)):
            true = self.true[rows]
            first = MacroF(true, self.selected[rows])
            if first.interval() is not None:
                outcomes.append(holds(difference_interval(MacroF(true, self.better[rows]), first), self.gain))
        return outcomes


class Questions:
    """A population of images with several questions each, and runs that answer them."""

    def __init__(self, sizes, accuracy=0.6, correlation=0.5):
        self.random = np.random.default_rng(0)
        self.accuracy, self.correlation = accuracy, correlation
        self.sizes = np.ceil(self.random.lognormal(np.log(7.5), SIZES[sizes], POOL)).astype(int)

    def clusters(self, images):
        return np.repeat(np.arange(images), self.random.choice(self.sizes, images))

    def happens(self, clusters, chance):
        """An event for each question, with the given correlation between any two on one image."""
        concentration = 1 / self.correlation - 1
        per_image = self.random.beta(chance * concentration, (1 - chance) * concentration, clusters.max() + 1)
        return self.random.random(len(clusters)) < per_image[clusters]

    def run(self, clusters):
        return 100.0 * self.happens(clusters, self.accuracy)

    def covered(self, images, samples, by_image=True):
        """The share of intervals that hold the true accuracy."""
        outcomes = []
        for _ in range(samples):
            clusters = self.clusters(images)
            mean = Mean(self.run(clusters), clusters if by_image else None)
            outcomes.append(holds(mean.interval(), 100 * self.accuracy))
        return np.mean(outcomes)

    def gain_covered(self, images, samples, redone, by_image=True):
        """The same for the gain of a second run, which answers a share of the questions anew and gets 90% right."""
        gain = 100 * redone * (0.9 - self.accuracy)
        outcomes = []
        for _ in range(samples):
            clusters = self.clusters(images)
            old = self.run(clusters)
            new = np.where(self.happens(clusters, redone), 100.0 * self.happens(clusters, 0.9), old)
            first, second = (Mean(values, clusters if by_image else None) for values in (old, new))
            outcomes.append(holds(difference_interval(second, first), gain))
        return np.mean(outcomes)

    def false_findings(self, images, samples, by_image=True):
        """How often two equally good runs differ at the 5% level."""
        outcomes = []
        for seed in range(samples):
            clusters = self.clusters(images)
            first, second = (Mean(self.run(clusters), clusters if by_image else None) for _ in range(2))
            outcomes.append(second.versus(first, seed).p_value <= 0.05)
        return np.mean(outcomes)


class Benchmark:
    """Runs on images whose answers are right or wrong together. A subclass draws the items, and measures a run."""

    def __init__(self, size, accuracy):
        self.random = np.random.default_rng(0)
        self.size, self.accuracy = size, accuracy

    def happens(self, images, chance):
        """An event for each item, with a correlation of 1/3 between any two on one image."""
        per_image = self.random.beta(2 * chance, 2 * (1 - chance), images.max() + 1)
        return self.random.random(len(images)) < per_image[images]

    def runs(self, times=1):
        """A run, an equally good one, and two that put right a half and a twentieth of its errors."""
        images, measure = self.items(times)
        first, equal = (self.happens(images, self.accuracy) for _ in range(2))
        better = [first | self.happens(images, share) for share in (0.5, 0.05)]
        return [measure(right) for right in (first, equal, *better)]

    def rates(self, samples):
        # One vast sample stands for the population.
        value, _, large, small = (run.value for run in self.runs(times=400_000 // np.sum(self.size)))
        outcomes, values, widths = [], [], []
        for seed in range(samples):
            first, equal, much_better, better = self.runs()
            with patch.object(permutation, "RESAMPLES", 199):
                chance = equal.versus(first, seed)
            outcomes.append(
                (
                    holds(first.interval(), value),
                    holds(chance.interval, 0),
                    holds(difference_interval(much_better, first), large - value),
                    holds(difference_interval(better, first), small - value),
                    chance.p_value <= 0.05,
                )
            )
            values.append(first.value)
            widths.append(np.ptp(first.interval()))
        return Rates(*np.mean(outcomes, axis=0), np.mean(widths) / (2 * 1.96 * np.std(values)))


class Rates(NamedTuple):
    covered: float
    no_gain_covered: float
    large_gain_covered: float
    small_gain_covered: float
    false_findings: float
    width: float
    """Of the interval, against 1.96 standard deviations of the figure either way."""


class Circular(Benchmark):
    """`size` questions in two to four rotations, which must all be right."""

    def items(self, times):
        questions = np.repeat(np.arange(self.size * times), self.random.integers(2, 5, self.size * times))
        return questions, lambda right: Mean(100.0 * (np.bincount(questions, ~right) == 0), unit_of=questions)


class YesOrNo(Benchmark):
    """F1 on `size` images. As in POPE, the truth is yes about half of the time, and rows count up to three times."""

    def __init__(self, size, accuracy, per_image=1):
        super().__init__(size, accuracy)
        self.per_image = per_image

    def items(self, times):
        images = np.repeat(np.arange(self.size * times), self.per_image)
        true = self.random.random(len(images)) < 0.5
        weights = self.random.integers(1, 4, len(images)).astype(float)

        def f1(right):
            said = true == right
            clusters = images if self.per_image > 1 else None
            return Ratio(2 * weights * (true & said), weights * true + weights * said, clusters)

        return images, f1


class Categories(Benchmark):
    """MME's sum. `size` and `accuracy` are given for each category, or one accuracy for all."""

    def __init__(self, size, accuracy):
        super().__init__(size, np.broadcast_to(accuracy, len(size)))

    def items(self, times):
        self.category_of = np.repeat(np.arange(len(self.size)), np.multiply(self.size, times))
        images = np.repeat(np.arange(len(self.category_of)), 2)

        def total(right):
            both = np.bincount(images, right) == 2
            return CategorySum(100.0 * right + 100.0 * both[images], self.category_of[images], images)

        return images, total

    def happens(self, images, chance):
        return super().happens(images, np.broadcast_to(chance, len(self.size))[self.category_of])


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def mean_and_worst(settings):
    rates = [np.mean(outcomes) for outcomes in settings if len(outcomes) >= ENOUGH_SHOWN]
    return f"{np.mean(rates):.1%} ({min(rates):.0%})"


def concepts_table():
    samples = {30: 100, 100: 100, 200: 100, 1000: 60, 4000: 40}
    scores = {images: [] for images in samples}
    gains = {images: [] for images in samples}
    for setting in itertools.product((3, 10, 116, 300), FREQUENCIES, SKILLS, (False, True)):
        population = Annotations(*setting)
        for images, count in samples.items():
            scores[images].append(population.covered(images, count))
            gains[images].append(population.gain_covered(images, count))
    header("Images", "Shown", "MF-concepts covered", "Gain covered")
    for images, settings in scores.items():
        shown = np.mean([len(outcomes) for outcomes in settings]) / samples[images]
        row(f"{images:,}", f"{shown:.0%}", mean_and_worst(settings), mean_and_worst(gains[images]))
    print("\nIn brackets: the worst setting.")


def by_image_and_item(simulate, *arguments):
    return f"{simulate(*arguments):.1%} ({simulate(*arguments, by_image=False):.0%})"


def questions_table():
    header(
        "Images",
        "Sizes",
        "Accuracy 60 covered",
        "Accuracy 95 covered",
        "Large gain covered",
        "Small gain covered",
        "p ≤ 0.05 by chance",
    )
    for images, sizes in itertools.product((20, 50, 400), SIZES):
        usual, high = Questions(sizes), Questions(sizes, accuracy=0.95)
        row(
            str(images),
            sizes,
            by_image_and_item(usual.covered, images, 1000),
            by_image_and_item(high.covered, images, 1000),
            by_image_and_item(usual.gain_covered, images, 500, 0.5),
            by_image_and_item(usual.gain_covered, images, 500, 0.03),
            by_image_and_item(usual.false_findings, images, 400),
        )
    print("\nIn brackets: with questions taken as independent.")


def benchmarks_table():
    header("Measure", "Accuracy", "Covered", "No gain", "Large gain", "Small gain", "p ≤ 0.05 by chance", "Width")
    for accuracy in (0.6, 0.85, 0.97, 0.99):
        benchmarks = {
            "Circular, 50 questions": Circular(50, accuracy),
            "Circular, 1,164 questions": Circular(1164, accuracy),
            "F1, 30 rows": YesOrNo(30, accuracy),
            "F1, 200 rows": YesOrNo(200, accuracy),
            "F1, 5,000 rows": YesOrNo(5000, accuracy),
            "F1, 20 images of 6 rows": YesOrNo(20, accuracy, per_image=6),
            "F1, 500 images of 18 rows": YesOrNo(500, accuracy, per_image=18),
            "MME, one category": Categories([20], accuracy),
            "MME, cognition": Categories(COGNITION, accuracy),
            "MME, perception, large categories at 70%": Categories(PERCEPTION, [0.7] * 5 + [accuracy] * 5),
            "MME, total": Categories(PERCEPTION + COGNITION, accuracy),
        }
        for name, benchmark in benchmarks.items():
            *shares, width = benchmark.rates(2000)
            row(name, f"{accuracy:.0%}", *(f"{share:.1%}" for share in shares), f"{width:.2f}")


if __name__ == "__main__":
    benchmarks_table()
    questions_table()
    concepts_table()
