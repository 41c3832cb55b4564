"""Putting ids and answers before the schema, and mending those that it refuses where that is safe."""

import json
import re
from collections.abc import Callable
from typing import Any

import orjson

from benchlint.core import limits
from benchlint.core.columns import column_of, rejected
from benchlint.core.findings import Edit, Findings, Place
from benchlint.core.rules import LIMIT, Rule
from benchlint.core.runs import Locator, Part
from benchlint.core.wording import quoted, shortened
from benchlint.vqa import rules
from benchlint.vqa.schema import Result

REPORTED: Any = object()
"""Stands for a value that is absent or unreadable, and has its finding already."""

# A float holds 15 digits for sure, so a longer number with a point may have been rounded.
_plain_integer = re.compile(r"\s*(?:(0|-?[1-9][0-9]{0,18})|(0|-?[1-9][0-9]{0,14})\.0+)\s*").fullmatch


class Decimal:
    """A JSON number with a point or an exponent, as it is spelt."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Decimal) and self.spelling == other.spelling

    def __repr__(self) -> str:
        return self.spelling


class Repeating(dict[str, Any]):
    """A JSON object that had a key twice."""


_exact_decoder = json.JSONDecoder(
    parse_float=Decimal,
    parse_constant=lambda _: REPORTED,
    object_pairs_hook=lambda pairs: members if len(members := dict(pairs)) == len(pairs) else Repeating(pairs),
)


def parse_exactly(text: bytes) -> Any:
    """Slower than orjson, but tells how numbers are spelt and where keys are repeated."""
    return _exact_decoder.decode(text.decode())


class Columns:
    """The ids and answers of a run, as they are read."""

    def __init__(self, locator: Locator, findings: Findings) -> None:
        self.ids: list[Any] = []
        self.answers: list[Any] = []
        self.unreadable_ids = 0
        self._distinct: dict[Any, Any] = {}
        self._locator, self._findings = locator, findings

    def extend(self, ids: list[Any], answers: list[Any]) -> None:
        if refused := rejected(column_of(Result, "question_id"), ids):
            self._mend_ids(ids, refused)
        if refused := rejected(column_of(Result, "answer"), answers):
            self._mend_answers(answers, refused)
        self.ids += ids
        # Answers repeat, and one object for each distinct text saves a fifth of the memory.
        self.answers += map(self._distinct.setdefault, answers, answers)

    def _mend_ids(self, ids: list[Any], refused: list[int]) -> None:
        written = ids.copy()
        mended, hopeless, huge = list[int](), list[int](), list[int]()
        for index in refused:
            value = written[index]
            if (number := integer_in(value)) is not None:
                ids[index] = number
                mended.append(index)
                continue
            # Text keeps standing in as the id, so that conflicts among such ids are still found.
            ids[index] = value if isinstance(value, str) and value else None
            self.unreadable_ids += 1
            if value is not REPORTED:
                (huge if _is_huge(value) else hopeless).append(index)
        self._report(rules.ID_TYPE, "id", mended, lambda i: _id_message(written[i]), ids)
        self._report(rules.ID_TYPE, "id", hopeless, lambda i: _id_message(written[i]))
        self._report(LIMIT, "id", huge, lambda i: "question_id does not fit in 64 bits")

    def _mend_answers(self, answers: list[Any], refused: list[int]) -> None:
        written = answers.copy()
        mended, hopeless, huge = list[int](), list[int](), list[int]()
        for index in refused:
            value = written[index]
            inner = value[0] if type(value) is list and len(value) == 1 else value
            answers[index] = None
            if isinstance(inner, str) and len(inner) > limits.ANSWER_CHARACTERS:
                huge.append(index)
            elif type(inner) in (str, int):
                answers[index] = str(inner)
                mended.append(index)
            elif value is not REPORTED:
                hopeless.append(index)

        def message(index: int) -> str:
            return f"answer is {described(written[index])}; it must be a string"

        self._report(rules.ANSWER_TYPE, "prediction", mended, message, answers)
        self._report(rules.ANSWER_TYPE, "prediction", hopeless, message)
        too_long = f"the answer is longer than {limits.ANSWER_CHARACTERS:,} characters"
        self._report(LIMIT, "prediction", huge, lambda _: too_long)

    def _report(
        self, rule: Rule, part: Part, indexes: list[int], message: Callable[[int], str], mended: list[Any] | None = None
    ) -> None:
        first, replacement = len(self.ids), self._locator.replacement

        def describe(index: int) -> tuple[str, Place]:
            return message(index), self._locator.place(first + index, part)

        def edits(index: int) -> list[Edit]:
            return [replacement(first + index, part, mended[index])] if replacement and mended else []

        self._findings.add_each(rule, indexes, describe, fix="safe" if mended else None, edits=edits)


def integer_in(value: object) -> int | None:
    """The id that a text or a decimal number plainly spells."""
    text = value.spelling if isinstance(value, Decimal) else value
    if isinstance(value, str) and ".000" in value and re.fullmatch(r"\s*-?[0-9]{1,3}\.000\s*", value):
        return None  # in German, 262.000 has six digits
    if isinstance(text, str) and (match := _plain_integer(text)):
        number = int(match[1] or match[2])
        return number if abs(number) <= limits.LARGEST_ID else None
    return None


def _is_huge(value: object) -> bool:
    return type(value) is int or (isinstance(value, str) and len(value) > 18 and value.isdecimal())


def _id_message(value: object) -> str:
    message = f"question_id is {described(value)}; it must be an integer"
    text = str(value).strip()
    if re.fullmatch(r"[0-9.,]+[eE]\+?[0-9]+|[0-9]{16,}\.0+", text):
        return f"{message}, and this one may have been rounded, as spreadsheets do"
    if re.fullmatch(r"0[0-9]+", text):
        return f"{message}, and leading zeros would be lost"
    if re.fullmatch(r"[0-9]{1,3}([,. '\xa0\u202f][0-9]{3})+", text):
        return f"{message}, without thousands separators"
    if re.fullmatch(r"#[A-Z/0]+[?!]?", text):
        return f"{message}, and a spreadsheet has put an error in its place"
    return message


def described(value: object) -> str:
    if isinstance(value, str):
        return f"the string {quoted(value)}" if value else "empty"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, dict):
        return "an object"
    if value is None or isinstance(value, bool):
        return orjson.dumps(value).decode()
    return "a number with a point or an exponent" if isinstance(value, float) else f"the number {shortened(str(value))}"
