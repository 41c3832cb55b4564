"""VQA accuracy: the steps that normalize an answer, and the protocols made of them. See docs/benchmarks.md."""

import re
import string
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar

from benchlint.metrics.evaluation import AnswerMetric, ItemColumns, Marks, Steps, Treatment, apply_steps
from benchlint.metrics.insights import references_in_sentences, stemmed_references
from benchlint.schema.items import Items

MARKS = frozenset(';/[]"{}()=+\\_-><@`,?!')
MOST_PERIODS = 32
ARTICLES = ("a", "an", "the")
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
CONTRACTIONS = """
    'ow's'at 'twas ain't aren't can't could've couldn't couldn't've didn't doesn't don't hadn't hadn't've
    hasn't haven't he'd he'd've he's how'd how'll how's isn't it'd it'd've it'll ma'am might've mightn't
    mightn't've must've mustn't needn't not've o'clock oughtn't shan't she'd've should've shouldn't
    shouldn't've somebody'd've somebody'll somebody's someone'd someone'd've someone'll someone's
    something'd something'd've something'll that's there'd there'd've there're there's they'd they'd've
    they'll they're they've wasn't we'd've we've weren't what'll what're what's what've when's where'd
    where's where've who'd who'd've who'll who's who've why'll why're why's won't would've wouldn't
    wouldn't've y'all y'all'd've y'all'll you'd you'd've you'll you're you've
"""
PAGE_CONTRACTIONS = "somebody'd i'm i've i'd've"

_bare_period = re.compile(r"\.(?!\d)")
_period_between_words = re.compile(r"(?<!\d)\.(?!\d)")
_comma_between_digits = re.compile(r",(?<=\d,)(?=\d)")


def _replacements(contractions: str, apostrophe: str = "'") -> dict[str, str]:
    restored: dict[str, str] = {}
    for word in contractions.replace("'", apostrophe).split():
        restored |= {word[:at] + word[at + 1 :]: word for at in range(len(word)) if word[at] == apostrophe}
    digits = {word: str(number) for number, word in enumerate(NUMBERS)}
    return restored | digits | {"none": "0"} | dict.fromkeys(ARTICLES, "")


_WORDS = _replacements(CONTRACTIONS) | {"somebody'd": "somebodyd"}
_PAGE_WORDS = _replacements(CONTRACTIONS + PAGE_CONTRACTIONS)
# VizWiz's scorer has the list with curly apostrophes, but for these.
_VIZWIZ_WORDS = (
    _replacements(CONTRACTIONS, "’")
    | _replacements("ain't aren't can't could've couldn't we've where's who've")
    | {"couldn’tve": "couldn’tve", "hadn’tve": "hadn’tve", "couldn'tve": "couldn’t’ve", "hadn'tve": "hadn’t’ve"}
    | {"somebody’d": "somebodyd"}
)


class _PagePunctuation(dict[int, str]):
    """A table for str.translate that fills itself as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_mark = character in string.punctuation or unicodedata.category(character).startswith("P")
        return self.setdefault(code, " " if is_mark and character not in "':." else character)


_PAGE_PUNCTUATION = _PagePunctuation({ord("’"): "'"})


def trim(text: str) -> str:
    return text.replace("\n", " ").replace("\t", " ").strip()


def marks(text: str) -> str:
    return _without_marks(text, _bare_period)


def marks_sparing_numbers(text: str) -> str:
    """`2.` keeps its period."""
    return _without_marks(text, _period_between_words)


def _without_marks(text: str, period: re.Pattern[str]) -> str:
    result, present = text, MARKS.intersection(text)
    has_thousands = "," in present and _comma_between_digits.search(text)
    for mark in present:
        result = result.replace(mark, "" if has_thousands or f"{mark} " in text or f" {mark}" in text else " ")
    return period.sub("", result, MOST_PERIODS) if "." in result else result


def words(text: str) -> str:
    return _replace_words(text, _WORDS)


def vizwiz_words(text: str) -> str:
    return _replace_words(text, _VIZWIZ_WORDS)


def tokens(text: str) -> str:
    return text.lower().replace(",", "").replace("?", "").replace("'s", " 's").strip()


def page_marks(text: str) -> str:
    text = _comma_between_digits.sub("", _bare_period.sub("", text))
    return " ".join(text.translate(_PAGE_PUNCTUATION).split())


def page_words(text: str) -> str:
    return _replace_words(text, _PAGE_WORDS)


def _replace_words(text: str, replacements: dict[str, str]) -> str:
    split = text.lower().split()
    return " ".join(filter(None, map(replacements.get, split, split)))


_plain_words = re.compile(r"[a-z0-9:]+(?: [a-z0-9:]+)*").fullmatch
_REPLACED = frozenset(_WORDS | _PAGE_WORDS | _VIZWIZ_WORDS)


def is_plain(text: str) -> bool:
    """A quick test that holds only for texts that no step changes, which most answers are."""
    return _plain_words(text) is not None and _REPLACED.isdisjoint(text.split())


_USUAL = (trim, marks, words)
STANDARD = Treatment(_USUAL, _USUAL)
DOCUMENTED = Treatment((page_marks, page_words), (page_marks,))
OFFICIAL_2017 = Treatment(_USUAL, (marks,), if_unanimous=Treatment(_USUAL, ()))
OFFICIAL_2021 = Treatment(_USUAL, _USUAL, if_unanimous=Treatment((trim,), (trim,)))
MMF = Treatment((tokens, *_USUAL), (tokens, *_USUAL))
VLMEVALKIT = Treatment((trim, marks_sparing_numbers, words), (trim, marks_sparing_numbers, words))
VIZWIZ = Treatment((trim, marks, vizwiz_words), ())


class VqaAccuracy(AnswerMetric):
    """The mean of min(1, matches / 3) over all ways to leave one person out."""

    labels: ClassVar = {"accuracy": "accuracy"}
    insights = (references_in_sentences, stemmed_references)

    def __init__(self, protocols: Mapping[str, Treatment]) -> None:
        self.protocols: Mapping[str, Treatment] = protocols

    def steps(self, protocol: str) -> Steps:
        return self.protocols[protocol].prediction

    def marks(self, items: Items, protocols: Sequence[str]) -> Mapping[str, Marks]:
        from benchlint.metrics.matching import Matcher

        matcher = Matcher(items.answers, items.references, is_plain)
        return {name: Marks(matcher.accuracy(self.protocols[name])) for name in protocols}

    def workings(self, items: Items, protocol: str) -> ItemColumns:
        from benchlint.metrics.matching import Matcher

        answers, references = items.answers, items.references
        matcher, usual = Matcher(answers, references, is_plain), self.protocols[protocol]
        steps = [usual.prediction] * len(answers)
        if usual.if_unanimous:
            for row in matcher.unanimous(usual.if_unanimous).tolist():
                steps[row] = usual.if_unanimous.prediction
        return {
            "normalized": list(map(cache(apply_steps), steps, answers)),
            "references": list(references),
            "matches": matcher.matches(usual).tolist(),
        }
