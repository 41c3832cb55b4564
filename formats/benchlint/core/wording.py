"""Small pieces of English for messages."""

import math
import re
from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, width: int = 48) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def encodable(text: str) -> str:
    """With escapes for what UTF-8 cannot hold, such as the stray bytes of a file's name."""
    return text.encode(errors="backslashreplace").decode()


def printable(text: str, keep: str = "") -> str:
    """With control, bidirectional and other unseen characters as escapes, but for those to keep."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else c.encode("unicode_escape").decode() for c in text)


def quoted(value: object) -> str:
    return f'"{shortened(value)}"' if isinstance(value, str) else shortened(str(value))


def listed(values: Sequence[object], shown: int = 3) -> str:
    head = ", ".join(map(quoted, values[:shown]))
    return f"{head} and {len(values) - shown:,} more" if len(values) > shown else head


def closest(name: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(shortened(name), list(known), n=1)), None)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    choices = list(known)
    match = closest(name, choices)
    advice = f"did you mean {quoted(match)}?" if match else f"choose from {listed(choices, 16)}"
    return f"unknown {kind} {quoted(name)}; {advice}"


def percent(value: float) -> str:
    """Two decimals, rounded half away from zero as the official scripts do."""
    # Whole billionths first, so that 3.1249999999999996 counts as the 3.125 that it stands for.
    hundredths = (round(abs(value) * 10**9) + 5 * 10**6) // 10**7
    return f"{'-' if value < 0 and hundredths else ''}{hundredths / 100:.2f}"


def as_shown(value: float) -> float:
    """Rounded as `percent` writes it."""
    return float(percent(value))


def natural_order(name: str) -> tuple[float, list[str]]:
    """Numbers by their size, ahead of other names; within those, part-2 before part-10."""
    number = float(name) if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", name) else math.inf
    return number, [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split("([0-9]+)", name)]
