"""The options of a multiple-choice question. Position 0 is A, and "" stands for a letter that is no option."""

from collections.abc import Sequence
from string import ascii_uppercase

LETTERS_WITHOUT_OPTIONS = "ABCDEFGHIJ"

# What stands before the first option, and before each later one.
_LAYOUTS = (("\nA. ", "\n{}. "), ("\n(A) ", "\n({}) "), ("Options: A: ", ", {}: "))


def by_letter(options: Sequence[str]) -> dict[str, str]:
    """Where the options are unknown, A to J are letters with no text."""
    if not options:
        return dict.fromkeys(LETTERS_WITHOUT_OPTIONS, "")
    return {letter: text for letter, text in zip(ascii_uppercase, options, strict=False) if text}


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
