"""Where points go that no fix wins back. None of this changes a score."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from benchlint.core.wording import as_shown, counted, percent
from benchlint.metrics.evaluation import Cause, Marked
from benchlint.schema.columns import Column

# Any good run has a few wrong answers with a reference in them, such as "coca cola zero" for "coca cola".
WORDS_IN_A_SENTENCE = 4
NOTABLE_SHARE = 0.05

_words_of = re.compile(r"\w+(?:[.,]\d+)*").findall


def _wrong_rows(run: Marked) -> list[int]:
    return cast(list[int], (run.marks.earned == 0).nonzero()[0].tolist())


def references_in_sentences(run: Marked) -> Iterator[Cause]:
    answers, references = run.items.answers, run.items.references
    wrong = [row for row in _wrong_rows(run) if " " in answers[row]]
    if sum(answers[row].count(" ") >= WORDS_IN_A_SENTENCE - 1 for row in wrong) < NOTABLE_SHARE * len(answers):
        return
    rows = [row for row in wrong if _contains_any(answers[row], references[row])]
    if rows:
        points = run.gain_if(rows, 100)
        yield Cause(
            points,
            f"A reference stands among other words in {counted(len(rows), 'wrong answer')}, so shorter answers "
            f"might win up to {percent(points)} points.",
        )


def _contains_any(answer: str, references: Sequence[str]) -> bool:
    """As whole words, whatever the capitals and punctuation."""
    words, *phrases = (" ".join(_words_of(text.casefold())) for text in (answer, *set(references)))
    return any(phrase and f" {phrase} " in f" {words} " for phrase in phrases)


def stemmed_references(run: Marked) -> Iterator[Cause]:
    """OK-VQA keeps what its people wrote beside the stems that are scored."""
    unstemmed = run.items.texts("unstemmed")
    if unstemmed is None or not unstemmed.sizes.all():
        return
    earned = run.earned_by(run.items.with_columns({cast(Column, run.items.column("references")): unstemmed}))
    points = run.gain_if(range(len(earned)), earned)
    if as_shown(points) > 0:
        yield Cause(
            points,
            f"The references are stemmed, which costs {percent(points)} points: against raw_answer the run would "
            f"score {percent(run.value() + points)}. Published figures use the stems.",
        )
