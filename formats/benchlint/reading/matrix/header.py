"""A line of column names above a run: whether it is one, and which concepts it names."""

import re
from collections.abc import Sequence
from itertools import takewhile

from benchlint.reading.matrix.fields import is_value

_holds_value = re.compile(r"\d[.,]\d|[(\[]\d").search
_names_ids = re.compile(r"#|#?(?:[a-z]+[_.-]?)?(?:id|name|image|img|file|path|index|key)s?", re.IGNORECASE).fullmatch
_words = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").finditer
_SCORE_WORDS = {"s", "p", "sc", "score", "prob", "probability", "conf", "confidence", "logit"}
_DECISION_WORDS = {"d", "y", "dec", "decision", "pred", "label", "flag", "selected"}
_EMPTY_WORDS = _SCORE_WORDS | _DECISION_WORDS | {"c", "concept", "class", "col", "column"}


class Header:
    """The fields of a line, taken as a header for so many concepts."""

    def __init__(self, fields: Sequence[str], concepts: int) -> None:
        unquoted = [field.strip('"') for field in fields]
        self._id_label = unquoted[0]
        self._labels = unquoted[2:] if self._id_label == "#" else unquoted[1:]
        self._concepts = concepts
        self._is_paired = len(self._labels) == 2 * concepts

    def is_one(self, known: Sequence[str] = ()) -> bool:
        """False for anything that may be a record, such as `img0 ERROR timeout`."""
        if len(self._labels) not in (self._concepts, 2 * self._concepts):
            return False
        if any(is_value(label) or _holds_value(label) for label in self._labels):
            return False
        if self.says_nothing() or self.agrees_with(known):
            return True
        names_roles = all(_EMPTY_WORDS.intersection(_split(label)) for label in self._labels)
        return len(set(self.names())) == self._concepts and (names_roles or bool(_names_ids(self._id_label)))

    def names(self) -> list[str]:
        if self._is_paired:
            return list(map(_shared_part, self._labels[::2], self._labels[1::2]))
        return self._labels

    def says_nothing(self) -> bool:
        """As `s1 d1 s2 d2` does. Numbers out of turn do say something."""
        words = [word for label in self._labels for word in _split(label)]
        if not all(word in _EMPTY_WORDS or word.isdecimal() for word in words) or not "".join(self._labels).isascii():
            return False
        numbers = [int(word[:9]) for word in words if word.isdecimal()]
        return bool(words) and numbers == sorted(numbers) and not self.puts_decisions_first()

    def agrees_with(self, known: Sequence[str]) -> bool:
        if len(known) != self._concepts or self.puts_decisions_first():
            return False
        return all(map(_means, self.names(), known))

    def puts_decisions_first(self) -> bool:
        if not self._is_paired:
            return False
        first, second = set(_split(self._labels[0])), set(_split(self._labels[1]))
        return bool((first - second) & _DECISION_WORDS and (second - first) & _SCORE_WORDS)


def _split(label: str) -> list[str]:
    return [word[0].lower() for word in _words(label)]


def _means(name: str, concept: str) -> bool:
    """`sky`, `Sky` and `sky_score` all mean sky."""
    words, wanted = _split(name), _split(concept)
    if name.lower() == concept.lower():
        return True
    return bool(wanted) and wanted in (words, [word for word in words if word not in _EMPTY_WORDS])


def _shared_part(first: str, second: str) -> str:
    """The words with which two labels both begin, or else both end: `dog` in dogScore and dogDecision."""
    ours, theirs = list(_words(first)), list(_words(second))
    leading = list(takewhile(_are_equal, zip(ours, theirs, strict=False)))
    trailing = list(takewhile(_are_equal, zip(ours[::-1], theirs[::-1], strict=False)))
    if leading:
        return first[: leading[-1][0].end()]
    return first[trailing[-1][0].start() :] if trailing else first


def _are_equal(pair: tuple[re.Match[str], re.Match[str]]) -> bool:
    return pair[0][0] == pair[1][0]
