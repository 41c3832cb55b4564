"""Finding a workbook's sheets, and what their cells have in common."""

import posixpath
from datetime import datetime
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from benchlint.containers.source import WORKBOOK_MEMBER
from benchlint.containers.workbook.parts import Part
from benchlint.containers.workbook.styles import cell_styles
from benchlint.containers.workbook.text import string_text, unescaped

_TRUE = ("1", "true")


class Link(NamedTuple):
    kind: str
    path: str


class Package:
    def __init__(self, content: bytes) -> None:
        self._archive = ZipFile(BytesIO(content))
        self._paths = {path.lower(): path for path in self._archive.namelist()}
        self._links = self._read_links()
        self.sheets: list[tuple[str, Part]] = []
        self.epoch = datetime(1899, 12, 30)
        self.awaits_calculation = False
        """The program that wrote it cannot calculate, and leaves that to the next one."""
        for section in self._part(WORKBOOK_MEMBER).elements():
            if section.tag.endswith("}sheets"):
                self._add_sheets(section)
            elif section.tag.endswith("}workbookPr") and section.get("date1904") in _TRUE:
                self.epoch = datetime(1904, 1, 1)
            elif section.tag.endswith("}calcPr"):
                self.awaits_calculation = _awaits_calculation(section)
        self.strings = self._read_strings()
        styles = self._linked("styles")
        self.styles = cell_styles(styles.elements() if styles else [])

    def _part(self, path: str) -> Part:
        """Case does not count in a part's name."""
        if path.lower() not in self._paths:
            raise ValueError(f"{path} is missing")
        return Part(self._archive, self._paths[path.lower()])

    def _read_links(self) -> dict[str, Link]:
        links = {}
        for link in self._part("xl/_rels/workbook.xml.rels").elements():
            kind = link.get("Type", "").rpartition("/")[2]
            path = posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))
            links[link.get("Id", "")] = Link(kind, path.lstrip("/"))
        return links

    def _linked(self, kind: str) -> Part | None:
        """Some programs link a part that they had no need to write. A cell that does need it will fail."""
        for link in self._links.values():
            if link.kind == kind and link.path.lower() in self._paths:
                return self._part(link.path)
        return None

    def _add_sheets(self, sheets: Element) -> None:
        for sheet in sheets:
            title = unescaped(sheet.get("name", ""))
            link_ids = [value for key, value in sheet.items() if key.endswith("}id")]
            if not link_ids or link_ids[0] not in self._links:
                raise ValueError(f"the sheet {title!r} is missing")
            link = self._links[link_ids[0]]
            if link.kind == "worksheet":
                self.sheets.append((title, self._part(link.path)))

    def _read_strings(self) -> list[str]:
        part = self._linked("sharedStrings")
        if part is None:
            return []
        return [string_text(string) for string in part.elements() if string.tag.endswith("}si")]


def _awaits_calculation(settings: Element) -> bool:
    if settings.get("fullCalcOnLoad") in _TRUE:
        return True
    # XlsxWriter does not ask when it is set to manual calculation, but it always gives this engine's number.
    return settings.get("calcOnSave") == "0" and settings.get("calcId") == "124519"
