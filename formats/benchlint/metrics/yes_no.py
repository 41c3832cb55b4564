"""Reading "yes" or "no" out of an answer. None stands for an answer that is unread."""

import re

from benchlint.metrics.accuracy import marks
from benchlint.rules.wrappers import reply, unwrapped

_VERDICTS = frozenset(("yes", "no"))
_WORD = r"[a-z0-9]++(?:-[a-z0-9]++)*+"
_BOTH = r"\b(?:yes|no)\W{0,3}(?:/|\bor\b|\band\b)\W{0,3}(?:yes|no)\b"


def standard(answer: str) -> str | None:
    """The first word, else the only one of the two that is a word. "Yes or no" says neither."""
    if (text := answer.lower().removesuffix(".")) in _VERDICTS:
        return text
    text = unwrapped(reply(answer).replace("*", ""))  # in "Yes, a **dog**." the bold is not the answer
    words = re.findall(_WORD, re.sub(_BOTH, "both", text.lower()))
    return _only_verdict(words[:1]) or _only_verdict(words)


def pope_official(answer: str) -> str:
    words = answer.partition(".")[0].replace(",", "").split(" ")
    return "yes" if {"No", "no", "not"}.isdisjoint(words) else "no"


def mme_official(answer: str) -> str | None:
    start = answer.lower()[:4]
    if "yes" in start:
        return "yes"
    return "no" if "no" in start else None


def vlmevalkit(answer: str) -> str | None:
    return _only_verdict(marks(answer.lower()).split())


def _only_verdict(words: list[str]) -> str | None:
    present = _VERDICTS.intersection(words)
    return min(present) if len(present) == 1 else None
