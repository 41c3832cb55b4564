"""A workbook's cells as text, marked where they hold something else."""

import math
import re
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from benchlint.containers.table.guard import has_guard
from benchlint.containers.workbook.package import Package
from benchlint.containers.workbook.styles import Style
from benchlint.containers.workbook.text import string_text, unescaped

EXACT_DIGITS = 15
EXACT_INTEGERS = 10**EXACT_DIGITS
UNCALCULATED = "a formula with no saved result"
_INTEGER = re.compile(r"-?[1-9][0-9]*|0")
_TRUTH_VALUES = {"0": "False", "1": "True", "false": "False", "true": "True"}


class Retyped(str):
    """The text of a cell that holds neither text nor a plain integer."""

    kind: str


def cell_text(cell: Element, package: Package) -> str:
    cell_type = cell.get("t", "n")
    value: str | None = None
    formula: str | None = None
    for child in cell:
        if child.tag.endswith("}v"):
            value = child.text or ""
        elif child.tag.endswith("}is"):
            return _text(string_text(child), cell, package)
        elif child.tag.endswith("}f"):
            formula = child.text or ""
    if formula is not None and not _is_result(value, cell_type, package):
        return _retyped("=" + unescaped(formula), UNCALCULATED)
    if not value:
        return ""
    if cell_type == "s":
        return _text(_shared_string(value, package), cell, package)
    if cell_type == "n":
        return _number(value, _style(cell, package), package.epoch)
    if cell_type in ("str", "inlineStr"):
        return _text(unescaped(value), cell, package)
    if cell_type == "e":
        return _retyped(value, "an error")
    if cell_type == "d":
        return _retyped(value, "a date")
    if cell_type == "b" and value in _TRUTH_VALUES:
        return _retyped(_TRUTH_VALUES[value], "a truth value")
    raise ValueError(f"a cell of type {cell_type!r} holds {value!r}")


def uncalculated_range(cell: Element, text: Retyped) -> str | None:
    """The cells, such as B2:C9, that an array formula in this one has yet to fill."""
    if text.kind == UNCALCULATED:
        for child in cell:
            if child.get("t") == "array":
                return child.get("ref")
    return None


def _is_result(value: str | None, cell_type: str, package: Package) -> bool:
    """Programs that cannot calculate leave a formula's result out or empty, or put 0 in its place."""
    if value is None:
        return False
    if package.awaits_calculation:
        return value not in ("", "0", "0.0")
    return value != "" or cell_type == "str"


def _shared_string(value: str, package: Package) -> str:
    index = int(value)
    if not 0 <= index < len(package.strings):
        raise ValueError(f"the shared string {index} is missing")
    return package.strings[index]


def _style(cell: Element, package: Package) -> Style:
    number = cell.get("s") or "0"
    if number not in package.styles:
        raise ValueError(f"the style {number} is missing")
    return package.styles[number]


def _text(text: str, cell: Element, package: Package) -> str:
    # benchlint formats its text cells as text, so any other came from a CSV, with its guard.
    if text.startswith("'") and has_guard(text) and _style(cell, package) is not Style.TEXT:
        return _retyped(text, "text that keeps a CSV's guarding '")
    return text


def _number(value: str, style: Style, epoch: datetime) -> str:
    if style is Style.DATE:
        return _retyped(_date(value, epoch), "a date")
    if _INTEGER.fullmatch(value):
        text = value
        is_whole = len(value.lstrip("-")) <= EXACT_DIGITS
    else:
        number = _float(value)
        is_whole = _is_whole(number)
        text = str(int(number)) if is_whole else repr(number)
    if is_whole and style is not Style.DECORATED:
        return text
    return _retyped(text, "a number")


def _float(value: str) -> float:
    if "_" in value or not value.isascii():  # Python would take these
        raise ValueError(f"{value!r} is no number")
    return float(value)


def _is_whole(number: float) -> bool:
    """Google Sheets stores 1 as 1.0. But as an integer, -0.0 would lose its sign."""
    if number == 0:
        return math.copysign(1, number) > 0
    return number.is_integer() and abs(number) < EXACT_INTEGERS


def _date(value: str, epoch: datetime) -> str:
    days = _float(value)
    if epoch.year < 1900 and 1 <= days < 60:
        days += 1  # spreadsheets count a 29 February 1900
    try:
        moment = epoch + timedelta(seconds=round(days * 86_400))
    except (OverflowError, ValueError):
        return value
    return str(moment.time()) if 0 <= days < 1 else str(moment)


def _retyped(value: str, kind: str) -> Retyped:
    text = Retyped(value)
    text.kind = kind
    return text
