"""The measures written as slowly and literally as possible, to hold the real ones against."""

import contextlib
import itertools
import string
import unicodedata
from fractions import Fraction

from benchlint.metrics.accuracy import CONTRACTIONS

MARKS = [";", "/", "[", "]", '"', "{", "}", "(", ")", "=", "+", "\\", "_", "-", ">", "<", "@", "`", ",", "?", "!"]
NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


def digit_at(text, index):
    return 0 <= index < len(text) and text[index].isdecimal()


def is_inner_comma(text, index):
    return text[index] == "," and digit_at(text, index - 1) and digit_at(text, index + 1)


def without_periods(text, most, after_digits=True):
    doomed = [index for index, character in enumerate(text) if character == "." and not digit_at(text, index + 1)]
    doomed = [index for index in doomed if after_digits or not digit_at(text, index - 1)]
    return "".join(character for index, character in enumerate(text) if index not in doomed[:most])


def trim(text):
    return "".join(" " if character in "\n\t" else character for character in text).strip()


def marks(text, after_digits=True):
    has_thousands = any(is_inner_comma(text, index) for index in range(len(text)))
    result = ""
    for character in text:
        if character not in MARKS:
            result += character
        elif not (has_thousands or character + " " in text or " " + character in text):
            result += " "
    return without_periods(result, 32, after_digits)


def words(text, page=False):
    contractions = CONTRACTIONS.split() + (["somebody'd", "i'm", "i've", "i'd've"] if page else [])
    result = []
    for word in text.lower().split():
        if word in ("a", "an", "the"):
            continue
        if word == "somebody'd" and not page:
            result.append("somebodyd")
        elif word in NUMBERS or word == "none":
            result.append("0" if word == "none" else str(NUMBERS.index(word)))
        else:
            spellings = [word[:at] + "'" + word[at:] for at in range(len(word) + 1)]
            result.append(next((spelling for spelling in spellings if spelling in contractions), word))
    return " ".join(result)


def page_marks(text):
    text = without_periods(text.replace("’", "'"), len(text))
    result = ""
    for index, character in enumerate(text):
        is_mark = character in string.punctuation or unicodedata.category(character)[0] == "P"
        if not is_inner_comma(text, index):
            result += " " if is_mark and character not in ("'", ":", ".") else character
    return " ".join(result.split())


def normalize(text, protocol):
    if protocol == "documented":
        return words(page_marks(text), page=True)
    if protocol == "mmf":
        text = "".join(character for character in text.lower() if character not in ",?").replace("'s", " 's").strip()
    return words(marks(trim(text), after_digits=protocol != "vlmevalkit"))


def accuracy(prediction, references, protocol):
    if protocol == "official-2021" and len({trim(text) for text in references}) == 1:
        prediction, references = trim(prediction), [trim(text) for text in references]
    else:
        prediction = normalize(prediction, protocol)
        if protocol == "documented":
            references = [page_marks(text) for text in references]
        elif protocol != "official-2017":
            references = [normalize(text, protocol) for text in references]
        elif len(set(references)) > 1:
            references = [marks(text) for text in references]
    others = [references[:left_out] + references[left_out + 1 :] for left_out in range(len(references))]
    return float(100 * sum(min(1, Fraction(rest.count(prediction), 3)) for rest in others) / len(others))


def average_precision(scores, true):
    """The mean over every order that the scores allow."""
    values = []
    for order in itertools.permutations(range(len(scores))):
        if all(scores[a] >= scores[b] for a, b in itertools.pairwise(order)):
            ranks = [rank for rank, concept in enumerate(order, 1) if concept in true]
            values.append(sum(Fraction(hit, rank) for hit, rank in enumerate(ranks, 1)) / len(ranks))
    return float(100 * sum(values) / len(values))


def levenshtein(first, second):
    row = list(range(len(second) + 1))
    for line, ours in enumerate(first, 1):
        above, row = row, [line]
        for column, theirs in enumerate(second, 1):
            row.append(min(above[column] + 1, row[-1] + 1, above[column - 1] + (ours != theirs)))
    return row[-1]


def anls(prediction, references, protocol):
    best = 0
    for reference in references:
        folded = [" ".join(text.lower().strip().split()) for text in (prediction, reference)]
        length = max(len(text.upper()) for text in ((prediction, reference) if protocol == "official" else folded))
        best = max(best, 1 - Fraction(levenshtein(*folded), length) if length else 1)
    return float(100 * best) if best > 0.5 or (best == 0.5 and protocol == "official") else 0


def exact_match(prediction, references, protocol):
    texts = [prediction, references[0]]
    if protocol == "vlmevalkit":
        texts = [text.strip().lower() for text in texts]
    if protocol == "standard":
        texts[0] = prediction.strip()
        texts = [
            "".join(character for character in text.lower() if character not in string.punctuation) for text in texts
        ]
    return 100 * (texts[0] == texts[1])


def relaxed_accuracy(prediction, references, protocol):
    texts, numbers = [prediction.strip(), references[0]], []
    for text in texts:
        with contextlib.suppress(ValueError):
            numbers.append(float(text.rstrip("%")) / (100.0 if text.endswith("%") else 1))
    if len(numbers) == 2 and numbers[1] != 0:
        return 100 * (abs(numbers[0] - numbers[1]) / abs(numbers[1]) <= 0.05)
    return 100 * (texts[0].lower() == texts[1].lower())


def vizwiz_accuracy(prediction, references, protocol):
    """For answers without contractions, where VizWiz's words are VQA's."""
    if protocol != "official":
        return accuracy(prediction, references, protocol)
    agree = references.count(normalize(prediction, "standard"))
    return 100 * sum(min(1, (agree - (at < agree)) / 3) for at in range(len(references))) / len(references)
