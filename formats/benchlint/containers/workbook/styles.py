"""What a cell's number format makes of its value."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from xml.etree.ElementTree import Element


class Style(Enum):
    PLAIN = auto()
    TEXT = auto()
    DATE = auto()
    DECORATED = auto()
    """Shows a number otherwise than by its digits: 007, 1.00, 100%."""


# Formats that a workbook names by number alone. The dates from 27 to 36 and from 50 on are East Asian and Thai.
_DATE_IDS = [*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59), *range(71, 82)]
_BUILT_IN = {0: Style.PLAIN, 1: Style.PLAIN, 49: Style.TEXT} | dict.fromkeys(_DATE_IDS, Style.DATE)
# Quoted text, an escaped or a padding character, and a colour or locale in brackets; [h] is a count of hours.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\[\]]*\]')
_DATE_LETTER = re.compile("[dmyhs]")


def cell_styles(sections: Iterable[Element]) -> dict[str, Style]:
    """The styles of a style sheet, under the numbers by which cells refer to them."""
    formats = dict(_BUILT_IN)
    format_ids: list[int] = []
    for section in sections:
        if section.tag.endswith("}numFmts"):
            for custom in section:
                formats[int(custom.get("numFmtId", ""))] = _style_of(custom.get("formatCode", ""))
        elif section.tag.endswith("}cellXfs"):
            format_ids = [int(style.get("numFmtId", "0")) for style in section]
    styles = {"0": Style.PLAIN}
    for number, format_id in enumerate(format_ids):
        styles[str(number)] = formats.get(format_id, Style.DECORATED)
    return styles


def _style_of(format_code: str) -> Style:
    code = format_code.lower()
    if code in ("", "general", "0"):
        return Style.PLAIN
    if code == "@":
        return Style.TEXT
    if _DATE_LETTER.search(_LITERAL.sub("", code)):
        return Style.DATE
    return Style.DECORATED
