"""Habits of models that cost points, and answers without them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple, cast

from benchlint.core import limits
from benchlint.core.findings import Edit, Findings, Fix, Place, Rule
from benchlint.core.wording import listed, quoted
from benchlint.rules.wrappers import is_cut_off, unwrapped, without_tokens
from benchlint.schema.items import Items

NOT_A_CHOICE = Rule(
    "not-a-choice",
    "error",
    finds="An answer that is not, to the letter, among the question's `multiple_choices`.",
    why="The multiple-choice task refuses the whole file.",
    example='{"question_id": 1, "answer": "maybe"}    (the choices are yes and no)',
    remedy="Answer with one of the choices, spelt as in the questions file.",
)
EMPTY_ANSWER = Rule(
    "empty-answer",
    "warning",
    finds="Empty answers, unless the others are exactly as many as a split has questions.",
    why="They score 0. A few come from an answer processor that drops articles; many, from padding a lost shard.",
    example='{"question_id": 1, "answer": ""}',
    remedy="Make sure that every shard was merged and that generation did not fail.",
)
ANSWER_STYLE = Rule(
    "answer-style",
    "warning",
    finds="Capitals or a closing period in over 1% of the answers; a period in over 20% on DocVQA, or any on ChartQA.",
    why="Such an answer can score 0 under `official-2021`, GQA's `official` and on ChartQA, and loses ANLS.",
    example='{"question_id": 1, "answer": "Yes."}',
    remedy="Lower-case the answers and drop closing periods.",
    fix="Unsafe: drops closing periods, and lower-cases the answers where capitals cost points.",
)
MODEL_TOKEN = Rule(
    "model-token",
    "warning",
    finds="A tokenizer's special tokens, such as `</s>` and `<|im_end|>`.",
    why="The answer then matches no reference.",
    example='{"question_id": 1, "answer": "yes</s>"}',
    remedy="Decode with skip_special_tokens=True.",
    fix="Unsafe: removes the tokens, and with them the prompt of a whole chat.",
)
WRAPPED_ANSWER = Rule(
    "wrapped-answer",
    "warning",
    finds="Reasoning or markup around the answer: `<think>`, `<answer>`, `<CONCLUSION>`, `\\boxed{}`, `Answer:`, bold, "
    "a chat role, or the brackets and quotes of a list of one.",
    why="Scorers compare the whole text, so a right answer earns nothing.",
    example='{"question_id": 1, "answer": "<think>Two ears, a tail.</think> cat"}',
    remedy="Keep only the final answer.",
    fix="Unsafe: keeps the last answer that is marked as one, and drops the rest.",
)
NOT_AN_ANSWER = Rule(
    "not-an-answer",
    "warning",
    finds="A harness's failure sentence, or reasoning that was cut off. Also one text in 95% of 100 or more answers; "
    "and, in 10 or more, option letters or mere punctuation in over half of the run, or questions or class "
    "indices in over 30%. A class index is a whole number above 20, except on DocVQA and ChartQA.",
    why="The run holds something other than the model's answers, so its score says little about the model.",
    example='{"question_id": 1, "answer": "Failed to obtain answer via API."}',
    remedy="Write the text of each answer.",
)
UNREAD_ANSWER = Rule(
    "unread-answer",
    "warning",
    finds="In a score: answers in which the protocol's reader finds no single option, or no yes or no.",
    why="They count as wrong, since a guess or a judge would make the figure depend on chance.",
    example='{"question_id": 1, "answer": "Either B or C."}',
    remedy="Prompt the model for the answer alone; --per-item shows what was read.",
)
SENTENCE_ANSWER = Rule(
    "sentence-answer",
    "warning",
    finds="Four or more words in over 30% of the answers; on DocVQA and ChartQA, eight or more.",
    why="References are short, and only an exact match counts.",
    example='{"question_id": 1, "answer": "there are two dogs in the picture"}',
    remedy="Prompt the model for a single word or phrase.",
)

SPARE_WHITESPACE = Rule(
    "spare-whitespace",
    "warning",
    finds="Over 1% of DocVQA answers padded with whitespace.",
    why="The official scorer counts it in the length but not in the distance, which inflates the figure.",
    example='{"questionId": 1, "answer": "no      "}',
    remedy="Strip the answers, and leave single spaces between their words.",
    fix="Unsafe: removes it, which can lower the official figure.",
)

FEW_EMPTY = 0.05
FEWEST_FOR_A_PATTERN = 10
LARGEST_COUNT = 20
is_ordinary = re.compile(r"[a-z]++(?: [a-z]++){0,2}").fullmatch
"""Up to three words in lower case, as most answers are. Passing over them saves a tenth of a check."""
_has_letter_or_digit = re.compile(r"[^\W_]").search
_is_option_letter = re.compile(r"\s*+\(?[A-E](?:[.)]?\s*+|[.)] .*+)").fullmatch


class Habit(NamedTuple):
    """Something about single answers that is reported once for the whole run. None is sought in ordinary answers."""

    rule: Rule
    what: str
    """The answers that have it, in words."""
    shows_in: Callable[[str], object] | None = None
    """Without it, the habit shows in every answer that `repair` changes, or else in the commonest answer."""
    repair: Callable[[str], str] | None = None
    over: float = 0
    """It is reported only in more than this share of the answers that are not empty."""
    fewest: int = 1
    """And only in so many of them."""
    is_always_tidied: bool = False
    """Repairing it never costs points, so `--tidy` does that however rare it is."""
    key: str = ""
    """Its key under `points_lost`."""
    label: str = ""
    """Its name in a sentence."""


class Occurrence(NamedTuple):
    habit: Habit
    changes: Mapping[str, str]
    """The distinct answers that have the habit, once earlier ones are repaired, and what becomes of each."""
    answers: int
    is_reported: bool

    def message(self, records: int) -> str:
        is_degenerate = self.habit.shows_in in (None, _is_only_marks) and not self.habit.repair
        example = f", such as {quoted(next(iter(self.changes)))}" if is_degenerate else ""
        return f"{self.habit.what}{example}: {self.answers:,} of {records:,}"


def without_period(answer: str) -> str:
    """Unless periods are all there is."""
    if answer.rstrip().endswith("."):
        return answer.rstrip().rstrip(". \t\r\n") or answer
    return answer


def restyled(answer: str) -> str:
    return without_period(answer.lower())


def _is_empty(answer: str) -> bool:
    return not answer.strip()


def _has_words(least: int, answer: str) -> bool:
    return len(answer.split(None, least)) >= least


def _is_failure(answer: str) -> bool:
    return answer.startswith(("Failed to obtain answer", "Fail to obtain answer", "[LMMS_EVAL_REQUEST_FAILED"))


def _is_cut_cell(answer: str) -> bool:
    return len(answer) == limits.CELL_CHARACTERS


def _is_only_marks(answer: str) -> bool:
    return not _has_letter_or_digit(answer) and not _is_empty(answer)


def is_question(answer: str) -> bool:
    """An echoed prompt may go on with an instruction."""
    return "?" in answer and " " in answer and answer.partition("\n")[0].rstrip().endswith("?")


def _is_class_index(answer: str) -> bool:
    """A run on counting questions has only numbers too, but small ones."""
    return answer.isdecimal() and len(answer) < 6 and int(answer) > LARGEST_COUNT


def _non_answers(what: str, shows_in: Callable[[str], object], remedy: str, over: float = 0) -> Habit:
    fewest = FEWEST_FOR_A_PATTERN if over else 1
    return Habit(NOT_AN_ANSWER._replace(remedy=remedy), what, shows_in, over=over, fewest=fewest)


def single_spaced(answer: str) -> str:
    tight = " ".join(answer.split())
    return tight if len(tight) < len(answer) else answer


EMPTY = Habit(EMPTY_ANSWER, "empty answers", _is_empty)
TOKENS = Habit(
    MODEL_TOKEN, "answers with a model's special token", repair=without_tokens, key="model_tokens", label="Model tokens"
)
WRAPPERS = Habit(
    WRAPPED_ANSWER, "answers inside reasoning or markup", repair=unwrapped, key="wrappers", label="Reasoning and markup"
)
FAILURES = (
    EMPTY,
    _non_answers("failure messages in place of answers", _is_failure, "Run those questions again."),
    _non_answers(
        f"answers that a workbook cut at {limits.CELL_CHARACTERS:,} characters",
        _is_cut_cell,
        "Have the harness write another format, as VLMEvalKit does with PRED_FORMAT=tsv.",
    ),
    _non_answers("answers with no letter or digit", _is_only_marks, "Look for NaN in the model's logits.", over=0.5),
    Habit(
        NOT_AN_ANSWER._replace(remedy="Look at what the model was given."),
        "answers that are one and the same text",
        over=0.9499,
        fewest=95,
    ),
)
"""What is wrong with an answer on any benchmark."""
CUT_OFF = _non_answers("reasoning that stops before its answer", is_cut_off, "Allow the model more new tokens.")
CHAT_HABITS = (
    *FAILURES,
    TOKENS,
    WRAPPERS,
    CUT_OFF,
    _non_answers(
        "option letters in place of answers",
        _is_option_letter,
        "Write each option's text; or for multiple choice, pass --benchmark choice.",
        over=0.5,
    ),
    _non_answers("questions in place of answers", is_question, "Cut the prompt from the model's output.", over=0.3),
)
CLASS_INDICES = _non_answers(
    "numbers that look like class indices", _is_class_index, "Look each up in the model's answer vocabulary.", over=0.3
)
CAPITALS_AND_PERIODS = Habit(
    ANSWER_STYLE,
    "answers with capitals or a closing period, which some scorers give 0",
    repair=restyled,
    over=0.01,
    is_always_tidied=True,
    key="style",
    label="Capitals and closing periods",
)
SENTENCES = Habit(SENTENCE_ANSWER, "answers of 4 or more words", partial(_has_words, 4), over=0.3)
SHORT_ANSWER_HABITS = (*CHAT_HABITS, CLASS_INDICES, CAPITALS_AND_PERIODS, SENTENCES)

# Where answers are read off a page, a good run has some that end in a period ("ITC Ltd."), and longer ones.
PERIODS = Habit(
    ANSWER_STYLE._replace(remedy="Drop the closing periods."),
    "answers with a closing period",
    repair=without_period,
    over=0.2,
    key="style",
    label="Closing periods",
)
LONG_SENTENCES = Habit(SENTENCE_ANSWER, "answers of 8 or more words", partial(_has_words, 8), over=0.3)
PADDING = Habit(
    SPARE_WHITESPACE, "answers with spare whitespace", repair=single_spaced, over=0.01, key="whitespace", label="Spaces"
)


def survey(answers: Sequence[object], habits: Sequence[Habit]) -> list[Occurrence]:
    """Answers repeat, so each distinct one is looked at once."""
    if not habits:
        return []
    every = Counter(answers)
    total, found = len(answers) - every.pop(None, 0) - every[""], []
    times = Counter({answer: every[answer] for answer in filterfalse(is_ordinary, cast(Counter[str], every))})
    for answer, repeats in every.most_common(2):  # in a padded run, the first is empty
        times[cast(str, answer)] = repeats
    for habit in habits:
        changes = _changes(habit, times)
        count = sum(map(times.__getitem__, changes))
        is_reported = count > habit.over * total and count >= habit.fewest
        if is_reported or (count and habit.is_always_tidied):
            found.append(Occurrence(habit, changes, count, is_reported))
            moved = {before: times.pop(before) for before in changes}
            if habit.rule.name == NOT_AN_ANSWER.name:
                continue  # what is no answer has no further faults
            for before, repeats in moved.items():
                times[changes[before]] += repeats
    return found


def _changes(habit: Habit, texts: Counter[str]) -> dict[str, str]:
    if not habit.shows_in and not habit.repair:
        return {text: text for text, _ in texts.most_common(2) if text and 2 * texts[text] > texts.total() - texts[""]}
    candidates = list(filter(habit.shows_in, texts)) if habit.shows_in else texts
    if habit.repair is None:
        return dict(zip(candidates, candidates, strict=True))
    pairs = zip(candidates, map(habit.repair, candidates), strict=True)
    return {before: after for before, after in pairs if before != after}


def tidied(answers: list[str], habits: Sequence[Habit]) -> list[str]:
    """The answers as the unsafe fixes leave them."""
    for occurrence in survey(answers, habits):
        answers = list(map(occurrence.changes.get, answers, answers))
    return answers


def report_habits(items: Items, found: Sequence[Occurrence], split_sizes: Collection[int], findings: Findings) -> None:
    answers = items.predictions
    for occurrence in found:
        is_padding = occurrence.habit is EMPTY and len(items) - occurrence.answers in split_sizes
        changes: Mapping[object, str] = dict(occurrence.changes.items())
        if occurrence.is_reported and not is_padding:
            first = next(index for index, answer in enumerate(answers) if answer in changes)
            _report(occurrence, items, items.locator.place(first, "prediction"), findings)
        if occurrence.habit.repair and occurrence is not found[-1]:
            answers = list(map(changes.get, answers, answers))


def _report(occurrence: Occurrence, items: Items, place: Place, findings: Findings) -> None:
    habit, changes, count, _ = occurrence

    def edits() -> Iterator[Edit]:
        for index, answer in enumerate(items.predictions):
            if isinstance(answer, str) and answer in changes:
                yield items.locator.replacement(index, changes[answer])

    message, remedy = occurrence.message(len(items)), None
    if habit is EMPTY and count <= FEW_EMPTY * len(items):
        remedy = 'Did an answer processor drop the article from "A" or "the"? Keep the answer as the model gave it.'
    fix: Fix | None = "unsafe" if habit.repair else None
    findings.add(habit.rule, message, place, covers=count, remedy=remedy, fix=fix, edits=edits)


def check_choices(items: Items, questions: Items, findings: Findings) -> None:
    choices = {key: texts for key, texts in zip(questions.ids, questions.texts("choices") or (), strict=False) if texts}

    def describe(index: int) -> tuple[str, Place]:
        message = f"{quoted(items.predictions[index])} is not among the choices {listed(choices[items.ids[index]])}"
        return message, items.locator.place(index, "prediction")

    records = enumerate(zip(items.ids, items.predictions, strict=True))
    strays = [
        index for index, (key, answer) in records if answer is not None and answer not in choices.get(key, [answer])
    ]
    findings.add_each(NOT_A_CHOICE, strays, describe)


def name_options(answers: Sequence[object]) -> bool:
    """Whether over a third of the first answers have an option's letter. "A" and "I" may be words."""
    head = answers[:200]
    naming = [it for it in head if isinstance(it, str) and re.search(r"(?<![^\s(*])[B-H](?![\w'-])", it)]
    return 3 * len(naming) > len(head)
