"""Where points go that no fix wins back. None of this changes a score."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from benchlint.core.wording import as_shown, counted, percent, quoted
from benchlint.metrics.evaluation import Cause, Marked
from benchlint.rules.answers import UNREAD_ANSWER
from benchlint.schema.columns import Column

# Any good run has a few wrong answers with a reference in them, such as "coca cola zero" for "coca cola".
WORDS_IN_A_SENTENCE = 4
NOTABLE_SHARE = 0.05
FEWEST_TO_JUDGE = 50
EXAMPLE_WIDTH = 48

_is_dressed_number = re.compile(r"[$€£]?\s*+(-?\d[\d,]*+(?:\.\d++)?)(?:\s*+(?:%|[^\W\d]++\.?)){0,3}").fullmatch
_is_year = re.compile(r"(?:1[89]|20)\d\d").fullmatch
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


def number_forms(run: Marked) -> Iterator[Cause]:
    """For a metric that compares numbers, but only bare ones."""
    found = ((row, _is_dressed_number(run.items.answers[row].strip())) for row in _wrong_rows(run))
    bare = {row: match[1].replace(",", "") for row, match in found if match}
    if not bare:
        return
    earned = run.earned_by(run.items.take(list(bare)).with_predictions(list(bare.values())))
    points = run.gain_if(list(bare), earned)
    if as_shown(points):
        answers = counted(int((earned > 0).sum()), "answer")
        yield Cause(points, f"Percent signs, thousands commas and units cost {percent(points)} points, in {answers}.")


def wrong_years(run: Marked) -> Iterator[Cause]:
    """For a metric that accepts a number which is nearly right."""
    pairs = enumerate(zip(map(str.strip, run.items.answers), run.items.references.texts(), strict=True))
    rows = [row for row, (given, year) in pairs if given != year and _is_year(year) and _is_year(given)]
    points = -run.gain_if(rows, 0)
    if as_shown(points):
        yield Cause(points, f"Wrong years that lie within 5% of the right one earn {percent(points)} of the points.")


def lone_references(run: Marked) -> Iterator[Cause]:
    """For a benchmark in whose truth many questions have several."""
    if len(run.items) >= FEWEST_TO_JUDGE and run.items.references.sizes.max() == 1:
        remark = "Each question has one reference, while nearly half have several in the organisers' truth"
        yield Cause(None, f"{remark}, so this figure is probably too low. Pass theirs with --truth.")


def unread_answers(run: Marked) -> Iterator[Cause]:
    rows = [] if run.marks.unread is None else run.marks.unread.nonzero()[0].tolist()
    if not rows:
        return
    from benchlint.metrics.letters import seems_cut_off

    answers = [run.items.answers[row] for row in rows]
    likely = {
        "Most seem to be cut off: allow the model more new tokens.": list(filter(seems_cut_off, answers)),
        "Most are empty: did generation fail?": [answer for answer in answers if not answer.strip()],
    }
    remedy, alike = next((it for it in likely.items() if 2 * len(it[1]) > len(rows)), (UNREAD_ANSWER.remedy, answers))
    example = " ".join(alike[0].split())
    example = example if len(example) <= EXAMPLE_WIDTH else f"...{example[3 - EXAMPLE_WIDTH :]}"
    points = run.gain_if(rows, 100)
    warning = f"answers that cannot be read, such as {quoted(example)}: {len(rows):,} of {len(run.items):,}"
    remark = f"They count as wrong, which costs at most {percent(points)} points. {remedy}"
    yield Cause(points, remark, UNREAD_ANSWER.name, warning, len(rows))
