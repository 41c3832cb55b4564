"""How the benchmarks' own scorers read an answer, faults included. Where they ask a judge or guess, it is None."""

import re
from collections.abc import Iterable, Sequence

from benchlint.schema.options import by_letter

_FAILURE = "Failed to obtain answer via API"
_REFUSALS = (
    "Sorry, I can't help with images of people yet.",
    "I can't process this file.",
    "I'm sorry, but without the image provided",
    "Cannot determine the answer",
)
_IN_A_WORD = r"[^\s.()\[\],:;!*#{}]"
_WORD = f"{_IN_A_WORD}+"
_lone_capitals = re.compile(f"[A-Z](?!{_IN_A_WORD})(?<!{_IN_A_WORD}.)").findall
_ANSWER_IS = r"answer\s++is\s++\**+([a-d])"
_LEADS = ("could be ", "so ", "is ", "thus ", "therefore ", "final ", "answer ", "result ")
_NO_TAILS = frozenset(("", *":,.!?;'"))
# None starts inside a run of digits, which would take quadratic time.
_NUMBERS = (
    r"-?\b\d{1,3}(?:,\d{3})+\b",
    r"-?(?<!\d)\d++(?:\.\d++)?e[+-]?\d++",
    r"-?(?:(?<!\d)\d++(?:\.\d++|\b)|\.\d++)(?!e[+-]?\d|,)",
)
_FORMULAS = "handwritten_mathematical_expression_recognition"


def vlmevalkit(answer: str, options: Sequence[str]) -> str | None:
    return _vlmevalkit(answer, by_letter(options), is_2024=False)


def vlmevalkit_2024(answer: str, options: Sequence[str]) -> str | None:
    return _vlmevalkit(answer, by_letter(options), is_2024=True)


def _vlmevalkit(answer: str, options: dict[str, str], is_2024: bool) -> str | None:
    if answer in options:
        return answer
    if _FAILURE not in answer:
        if any(refusal in answer for refusal in _REFUSALS):
            return None
        capitals = _lone_capitals(answer)
        letters = options.keys() & capitals
        if len(letters) == 1 and (is_2024 or letters.isdisjoint(re.findall(_WORD, answer)[:-4])):
            return letters.pop()
        if not letters and "Z" in capitals:
            return None
        if not is_2024 and (stated := re.search(_ANSWER_IS, answer.lower())) and stated[1].upper() in options:
            return stated[1].upper()
    if not is_2024 and len(answer) > 2 * sum(map(len, options.values())):
        return None
    lowered = answer.lower()
    quoted = [letter for letter, text in options.items() if text and text.lower() in lowered]
    return quoted[0] if len(quoted) == 1 else None


def mmmu_official(answer: str, options: Sequence[str]) -> str | None:
    texts = by_letter(options)
    if answer in texts:
        return answer
    for mark in ",.!?;:'":
        answer = answer.strip(mark)
    answer = f" {answer} "
    for before, after in ("()", "  "):
        if letter := _found_last({letter: before + letter + after for letter in texts}, answer):
            return letter
    if len(answer.split(maxsplit=5)) <= 5:
        return None
    return _found_last({letter: text.lower() for letter, text in texts.items() if text}, answer.lower())


def _found_last(sought: dict[str, str], answer: str) -> str | None:
    places = {letter: place for letter, text in sought.items() if (place := answer.rfind(text)) >= 0}
    return max(places, key=places.__getitem__, default=None)


def is_right_open_answer(answer: str, references: Sequence[str]) -> bool:
    """MMMU's rule for the questions that have no options."""
    tails = _tails(answer.strip().strip(".").lower())
    numbers = {number for tail in tails for pattern in _NUMBERS for number in re.findall(pattern, tail)}
    given_numbers, given_texts = _numbers_and_texts((*tails, *numbers))
    true_numbers, true_texts = _numbers_and_texts(references)
    return bool(given_numbers & true_numbers) or any(truth in text for truth in true_texts for text in given_texts)


def _tails(text: str) -> list[str]:
    *lines, last = text.split("\n")
    tails = [*(_tail(line, _LEADS) for line in lines), _tail(last, (*_LEADS, "="))]
    return [tail for tail in tails if tail not in _NO_TAILS] or [text]


def _tail(line: str, leads: Sequence[str]) -> str:
    kept = ""
    for lead in leads:
        if lead in line:
            tail = line.rpartition(lead)[2].strip()
            if not kept or len(tail) < len(kept):
                kept = tail
    return kept


def _numbers_and_texts(values: Iterable[str]) -> tuple[set[float], list[str]]:
    numbers, texts = set(), []
    for value in values:
        try:
            numbers.add(round(float(value.replace(",", "")), 2))
        except ValueError:
            text = value.strip().lower()
            texts += [f" {text}", f"{text} "] if len(text) == 1 else [text]
    return numbers, texts


def contains_reference(answer: str, references: Sequence[str], category: str) -> bool:
    """OCRBench's rule."""
    are_formulas = category.lower().replace(" ", "_") == _FORMULAS

    def comparable(text: str) -> str:
        text = text.strip().replace("\n", " ")
        return text.replace(" ", "") if are_formulas else text.lower()

    answer = comparable(answer)
    return any(comparable(reference) in answer for reference in references)
