"""Splitting a line into fields, and telling whether they are values or a header."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

LONG_COLUMNS = ("concept", "score", "decision")
SEPARATOR_SAMPLE = 80
_SPACES = re.compile(r"([ \t]+)")
_SEMICOLONS = re.compile(r"([ \t]*;[ \t]*|[ \t]+)")
_COMMAS = re.compile(r"([ \t]*,[ \t]*|[ \t]+)")
# None of these can be a decimal comma.
_separating_comma = re.compile(r",(?:\s|[^\s,]*[,.])|\.\d*,").search
_VALUE_WORDS = frozenset("nan -nan inf -inf infinity na n/a null none true false yes no".split())  # noqa: SIM905
_holds_value = re.compile(r"\d[.,]\d|[(\[]\d").search
_names_ids = re.compile(r"#|#?(?:[a-z]+[_.-]?)?(?:id|name|image|img|file|path|index|key)s?", re.IGNORECASE).fullmatch
_words = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").finditer
_SCORE_WORDS = {"s", "p", "sc", "score", "prob", "probability", "conf", "confidence", "logit"}
_DECISION_WORDS = {"d", "y", "dec", "decision", "pred", "label", "flag", "selected"}
_EMPTY_WORDS = _SCORE_WORDS | _DECISION_WORDS | {"c", "concept", "class", "col", "column"}


@lru_cache(1)
def separator_of(line: str) -> re.Pattern[str]:
    """An id may hold commas and semicolons, so what follows it decides."""
    *_, sample = line.split(None, 1) or [""]
    sample = sample[:SEPARATOR_SAMPLE]
    if ";" in sample:
        return _SEMICOLONS
    return _COMMAS if "," in sample and _separating_comma(sample) else _SPACES


def has_wrong_separator(line: str) -> bool:
    return separator_of(line) is not _SPACES


def split_fields(line: str) -> list[str]:
    separator = separator_of(line)
    if separator is _SPACES:
        return line.split()
    mark = "," if separator is _COMMAS else ";"
    line = line.strip().rstrip(mark + " \t")
    return separator.split(line)[::2] if " " in line or "\t" in line else line.split(mark)


def split_keeping_gaps(line: str) -> list[str]:
    """Field, gap, field and so on, which join to the line again."""
    return separator_of(line).split(line)


@lru_cache(1024)
def decision_in(text: str) -> int:
    """The decision that a cell plainly means, or else -1."""
    value = {"true": 1.0, "false": 0.0}.get(text.strip().lower(), number_in(text))
    return int(value) if value in (0, 1) else -1


def number_in(text: str) -> float:
    """NaN for anything but a decimal number: float alone would also take 1_0 and other scripts' digits."""
    try:
        return float(text.replace(",", ".")) if text.isascii() and "_" not in text else math.nan
    except ValueError:
        return math.nan


def is_value(field: str) -> bool:
    return field.lower() in _VALUE_WORDS or not math.isnan(number_in(field))


def begins_with_values(fields: Sequence[str]) -> bool:
    return any(map(is_value, fields[1:3]))


def has_pairs(fields: Sequence[str], least: int) -> bool:
    """Whether a line begins with an id and at least so many pairs of a score and a decision."""
    scores, decisions = fields[1 : 2 * least : 2], fields[2 : 2 * least + 1 : 2]
    return len(decisions) == least and all(map(is_value, scores)) and -1 not in map(decision_in, decisions)


def looks_like_lines(head: str) -> bool:
    cells = split_fields(head.lstrip().partition("\n")[0].partition("\r")[0])[:41]
    return len(cells) > 2 and has_pairs(cells, (len(cells) - 1) // 2)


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
