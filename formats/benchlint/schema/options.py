"""The options of a multiple-choice question: as a list, in a column for each letter, or in its prompt."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Annotated, cast

from benchlint.containers.base import RetypedCell
from benchlint.schema.annotations import Text, TextsType
from benchlint.schema.fields import as_name, is_gap

LETTERS_WITHOUT_OPTIONS = "ABCDEFGHIJ"

# What stands before the first option, and before each later one.
_LAYOUTS = (("\nA. ", "\n{}. "), ("\n(A) ", "\n({}) "), ("Options: A: ", ", {}: "))


def by_letter(options: Sequence[str]) -> dict[str, str]:
    """Where the options are unknown, A to J are letters with no text."""
    if not options:
        return dict.fromkeys(LETTERS_WITHOUT_OPTIONS, "")
    return {letter: text for letter, text in zip(ascii_uppercase, options, strict=False) if text}


@lru_cache(maxsize=2**15)  # the runs of one task share their prompts
def options_in_prompt(prompt: str) -> tuple[str, ...]:
    """The last run of two or more options, as worked examples may come before it."""
    prompt = f"\n{prompt}"
    start, first, later = max((_start(prompt, first, later), first, later) for first, later in _LAYOUTS)
    if start < 0:
        return ()
    texts, rest = [], prompt[start + len(first) :]
    for letter in ascii_uppercase[1:]:
        text, label, after = rest.partition(later.format(letter))
        if not label:
            break
        texts.append(text.strip())
        rest = after
    # Nothing marks where the last option ends and the instruction begins, so the others tell if it spans lines.
    spans_lines = any("\n" in text for text in texts)
    last = rest.rstrip().rsplit("\n", 1)[0] if spans_lines else rest.partition("\n")[0]
    return tuple("" if text == "nan" else text for text in (*texts, last.strip()))


def _start(prompt: str, first: str, later: str) -> int:
    second = prompt.rfind(later.format("B"))
    return prompt.rfind(first, 0, second) if second > 0 else -1


class OptionsType(TextsType):
    """The first is A's, and so on. An empty one is no option."""

    role = "options"
    aliases = ("options", "choices")
    spread_over = tuple(ascii_uppercase)

    def gathered(self, columns: list[list[object]]) -> list[object]:
        """Option cells are never refused as damaged: only their letters are scored."""
        texts = [
            [cell if type(cell) is str and cell != "nan" else _option_text(cell) for cell in cells] for cells in columns
        ]
        return [list(row) if any(row) else None for row in zip(*texts, strict=True)]

    def as_list(self, value: object) -> object:
        options = None if value == "" else super().as_list(value)
        is_nested = isinstance(options, list) and len(options) == 1 and isinstance(options[0], list)
        return super().as_list(cast(list[object], options)[0]) if is_nested else options

    def _as_text(self, item: object) -> object:
        return item if isinstance(item, str | list) else _option_text(item)


def _option_text(cell: object) -> object:
    return "" if is_gap(cell) or cell == "nan" else as_name(cell)


class PromptedOptionsType(TextsType):
    role = "options"
    is_dispensable = True
    list_marks = None

    def as_list(self, value: object) -> object:
        prompt = value.text if isinstance(value, RetypedCell) else value
        return list(options_in_prompt(prompt)) if isinstance(prompt, str) else None


OptionTexts = Annotated[list[Text], OptionsType()]
PromptedOptions = Annotated[list[Text], PromptedOptionsType()]
