"""Items that a reader can learn from: those that a run missed, or on which it differs from another."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile, zip_longest

import numpy as np

from benchlint.core.wording import shortened
from benchlint.jobs.score.entries import Common
from benchlint.jobs.score.result import Example, Score
from benchlint.metrics.statistics import ROUNDING

WIDTH = 60
SHARED_WIDTH = 12
FOR_A_LOW_SCORE, LOW_SHARE = 3, 0.05
FOR_A_COMPARISON = 4
MOST_REFERENCES = 4


def missed(score: Score, common: Common, number: int | None) -> list[Example]:
    """A score near 0 is often a misreading, so it gets some unasked."""
    headline, values = score.evaluation.headline, score.evaluation.values
    if number is None:
        number = FOR_A_LOW_SCORE if headline.value < LOW_SHARE * headline.scale else 0
    rows = values.argsort(kind="stable")[:number].tolist() if number else []
    return [_example(row, [score], common) for row in rows if values[row] < 100 - ROUNDING]


def changed(score: Score, first: Score, common: Common, number: int | None) -> list[Example]:
    """Those lost and won by the most, in turn."""
    number = FOR_A_COMPARISON if number is None else number
    changes = score.evaluation.values - first.evaluation.values
    by_size = np.argsort(-np.abs(changes), kind="stable")
    lost, won = (by_size[sign * changes[by_size] > ROUNDING][:number].tolist() for sign in (-1, 1))
    rows = [row for pair in zip_longest(lost, won) for row in pair if row is not None][:number]
    return [_example(row, [first, score], common) for row in sorted(rows, key=changes.__getitem__)]


def _example(row: int, scores: Sequence[Score], common: Common) -> Example:
    question = common.questions[row] if common.questions else None
    references = [text for text, _ in Counter(common.items.references[row]).most_common(MOST_REFERENCES)]
    return Example(
        id=common.items.ids[row],
        question=_cut(question) if isinstance(question, str) else None,
        answers=_apart([score.answers[row] for score in scores if score.answers]),
        references=list(map(_cut, references)),
        scores=[float(score.evaluation.values[row]) for score in scores],
    )


def _apart(texts: list[str]) -> list[str]:
    """Long texts from just before where they differ."""
    if len(texts) > 1 and max(map(len, texts)) > WIDTH:
        shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False)))
        start = max(0, shared - SHARED_WIDTH)
        return [shortened(("..." if start else "") + text[start:], WIDTH) for text in texts]
    return list(map(_cut, texts))


def _cut(text: str) -> str:
    """An answer's point is at its beginning or at its end."""
    half = (WIDTH - 3) // 2
    return text if len(text) <= WIDTH else f"{text[:half]}...{text[-half:]}"
