"""The types of what a reference says about an item."""

import ast
import re
from contextlib import suppress
from typing import Annotated

import orjson

from benchlint.containers.base import RetypedCell
from benchlint.core import limits
from benchlint.core.wording import quoted
from benchlint.schema.fields import Constraints, FieldType, JsonValue, Role, as_name, decimal_in, described, is_gap
from benchlint.schema.ids import integer_in

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# numpy leaves out the commas, and Python would then join the strings into one.
_list_of_strings = re.compile(rf"\[\s*+(?:(?:{_STRING})\s*+,?\s*+)*+\]").fullmatch
_strings = re.compile(_STRING).findall
_is_list_of_one = re.compile(rf"\[(?:{_STRING})\]").fullmatch
_is_bracketed_without_quotes = re.compile(r"""\[\s*+[^'"\]][^'"]*+""").fullmatch
_odd_escape = re.compile(r"""\\[^\\'"abfnrtvxuUN0-7\n]""").search


def list_in(text: str) -> list[object] | None:
    """The list that a text spells, as JSON, Python or numpy write one."""
    text = text.strip()
    if not text.startswith("["):
        return None
    if "np.str_(" in text:
        text = re.sub(rf"np\.str_\(({_STRING})\)", r"\1", text)
    if "\\" not in text and _list_of_strings(text):
        return [literal[1:-1] for literal in _strings(text)]
    with suppress(ValueError):
        return list(orjson.loads(text))
    items = python_literal(f"[{','.join(_strings(text))}]" if _list_of_strings(text) else _with_commas(text))
    return items if isinstance(items, list) else None


def _with_commas(objects: str) -> str:
    """numpy leaves them out between objects too."""
    if not re.search(r"\}\s*\{", objects):
        return objects
    return re.sub(rf"({_STRING}|\\.)|\}}(?=\s*\{{)", lambda match: match[1] or "},", objects)


def python_literal(text: str) -> object:
    """None if it is none."""
    if _odd_escape(text.replace("\\\\", "")):  # Python would keep it as it stands, but print a warning
        text = re.sub(r"\\(.)", _kept_escape, text, flags=re.DOTALL)
    try:
        return ast.literal_eval(text) if len(text) <= limits.ANSWER_CHARACTERS else None
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _kept_escape(escape: re.Match[str]) -> str:
    return f"\\{escape[0]}" if _odd_escape(escape[0]) else escape[0]


class TextsType(FieldType):
    """A list of texts. A lone text is a list of one, unless it spells a list."""

    wanted = "a list of strings"
    inner_key = "answer"
    """Where the text is, if the items are objects."""
    list_marks: str | None = "["
    """A text that spells a list has one of these; None if any may."""

    def meant(self, values: list[object]) -> list[object]:
        return list(map(self.as_list, values))

    def as_list(self, value: object) -> object:
        if isinstance(value, RetypedCell) and value.kind.startswith("text"):
            value = value.text[1:]
        if isinstance(value, str):
            items = list_in(value)
            if items is None:
                return value if value.lstrip().startswith(("['", '["', "[{")) else [value]
            value = items
        if isinstance(value, list):
            return value if set(map(type, value)) == {str} else list(map(self._as_text, value))
        return [str(value)] if type(value) is int else value

    def _as_text(self, item: object) -> object:
        inner = item.get(self.inner_key, item) if isinstance(item, dict) else item
        return str(inner) if type(inner) is int else inner

    def complaint(self, key: str, value: object, demand: str) -> str:
        if isinstance(value, str):
            return f"{key} begins like a list, but cannot be read as one"
        for item in value if isinstance(value, list) else ():
            if not isinstance(item, str):
                return f"{key} holds {described(item)}; it must be {self.wanted}"
        return super().complaint(key, value, demand)


class ReferencesType(TextsType):
    role: Role = "references"
    aliases: tuple[str, ...] = ("answers", "answer")

    def as_list(self, value: object) -> object:
        """As in a test split, an empty list or cell stands for no answers."""
        return None if value in ("", []) else super().as_list(value)


class AlternativesType(ReferencesType):
    def as_list(self, value: object) -> object:
        """A lone "[12]" was read off a page: a list of references would have quotes."""
        is_bracketed_text = isinstance(value, str) and _is_bracketed_without_quotes(value)
        return [value] if is_bracketed_text else super().as_list(value)


class PanelType(ReferencesType):
    def complaint(self, key: str, value: object, demand: str) -> str:
        if isinstance(value, list) and len(value) == 1:
            return (
                f"the question has one answer, {quoted(value[0])}, but this accuracy needs two or more answers, as "
                "it leaves each out in turn; for a benchmark that has one, pass --benchmark"
            )
        return super().complaint(key, value, demand)


class SoleReferenceType(ReferencesType):
    """A text is the answer as it stands, even one like [2014, 2016]. Only ['14'] is a list that a table has spelt."""

    wanted = "a string"

    def as_list(self, value: object) -> object:
        return [value] if isinstance(value, str) and not _is_list_of_one(value) else super().as_list(value)


class LabelType(SoleReferenceType):
    """For a metric that compares numbers by their value, so that 0.50 may have become 0.5."""

    wanted = "a string or a number"

    def as_list(self, value: object) -> object:
        return super().as_list(value if decimal_in(value) is None else as_name(value))


class OpenAnswersType(AlternativesType):
    def _as_text(self, item: object) -> object:
        return super()._as_text(item if decimal_in(item) is None else as_name(item))

    def as_list(self, value: object) -> object:
        return super().as_list(self._as_text(value))


class UnstemmedType(ReferencesType):
    role = "unstemmed"
    aliases = ()
    is_dispensable = True


class ManualType(TextsType):
    """A second truth."""

    role = "manual"


class ScoredType(JsonValue):
    role = "scored"
    wanted = "true or false"
    aliases: tuple[str, ...] = ("is_balanced",)

    def repaired(self, value: object) -> object:
        return {"true": True, "1": True, "false": False, "0": False}.get(str(as_name(value)).lower())


class NotDevType(ScoredType):
    """The name of an item's split. Those of `dev` are worked examples, and are not scored."""

    aliases = ()

    def from_cells(self, cells: list[object]) -> list[object]:
        return cells

    def meant(self, values: list[object]) -> list[object]:
        return [value != "dev" if isinstance(value, str) else value for value in values]


class LoggedType(JsonValue):
    """A harness's own score for an item, from 0 to 1."""

    role = "logged"
    is_dispensable = True

    def meant(self, values: list[object]) -> list[object]:
        return [float(value) if isinstance(value, int) else value for value in values]


class CategoryType(TextsType):
    role: Role = "category"
    wanted = "a name, or a list of them"

    def as_list(self, value: object) -> object:
        return None if value == "" or is_gap(value) else super().as_list(as_name(value))

    def _as_text(self, item: object) -> object:
        return as_name(item)

    def complaint(self, key: str, value: object, demand: str) -> str:
        if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value)):
            return f"{quoted(key)} holds records, not names; a dot reaches into one, as in {key}.name"
        return super().complaint(key, value, demand)


class CommaCategoryType(CategoryType):
    """Several names may be joined by commas."""

    list_marks = "[,"

    def as_list(self, value: object) -> object:
        is_joined = isinstance(value, str) and "," in value and not value.startswith("[")
        return str(value).split(",") if is_joined else super().as_list(value)


class ChoicesType(ReferencesType):
    role = "choices"
    aliases = ()


class QuestionType(FieldType):
    role = "question"
    aliases = ("question", "query", "sent", "text")
    is_dispensable = True

    def from_cells(self, cells: list[object]) -> list[object]:
        return [cell.text if isinstance(cell, RetypedCell) else cell for cell in cells]


class ImageType(FieldType):
    role = "image"
    aliases = ("image_id", "imageId", "imgname", "docId", "image")
    is_dispensable = True

    def meant(self, values: list[object]) -> list[object]:
        if set(map(type, values)) == {int}:
            return values
        return list(map(self._image, values))

    def _image(self, value: object) -> object:
        """500, 500.0 and "500" are one image."""
        name = value if isinstance(value, str) else as_name(value)
        number = integer_in(name)
        return (name or None) if number is None else number


Text = Annotated[str, Constraints(max_length=limits.ANSWER_CHARACTERS)]
Panel = Annotated[list[Text], Constraints(min_length=2), PanelType()]
"""The answers of several people, who vote."""
Category = Annotated[list[Text], CategoryType()]
"""The types that an item is counted under. The field `answer_type` gives the breakdown `per_answer_type`."""
Choices = Annotated[list[Text], ChoicesType()]
Unstemmed = Annotated[list[Text], UnstemmedType()]
"""What people wrote, where the references are the stems of it."""
Question = Annotated[str, QuestionType()]
Image = Annotated[int | str, ImageType()]
References = Annotated[list[Text], Constraints(min_length=1), AlternativesType()]
"""Answers of which any one is right."""
SoleReference = Annotated[list[Text], Constraints(min_length=1, max_length=1), SoleReferenceType()]
Label = Annotated[list[Text], Constraints(min_length=1, max_length=1), LabelType()]
Scored = Annotated[bool, ScoredType()]
"""Only items for which this is not false are scored. An upload still needs them all."""
