"""The text of a workbook's strings."""

import re
from xml.etree.ElementTree import Element

# The standard lets any character be spelt _x0041_. But pandas and openpyxl write text such as img_x1080_ as it is,
# so only what a writer has reason to escape is taken for an escape.
_ESCAPE = re.compile(
    r"""
      _x(?i: 00[0189][0-9A-F] | 007F | FFF[EF] )_                  # control characters, and two that XML forbids
    | _x(?i: 005F )_                                               # an underscore that would begin an escape
    | _x(?i: D[89AB][0-9A-F]{2} )_ _x(?i: D[C-F][0-9A-F]{2} )_     # a surrogate pair; half of one is no character
    """,
    re.VERBOSE,
)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    digits = escape[0].replace("_", "").replace("x", "")
    return bytes.fromhex(digits).decode("utf-16-be")


def string_text(string: Element) -> str:
    """A shared or an inline string: plain text, or runs of rich text. Phonetic guides are no part of it."""
    text = ""
    for child in string:
        if child.tag.endswith("}t"):
            text += unescaped(child.text or "")
        elif child.tag.endswith("}r"):
            text += string_text(child)
    return text
