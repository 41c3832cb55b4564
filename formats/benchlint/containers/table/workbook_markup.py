"""What calamine does not show, from a workbook's raw text: number formats, formulas, and what a sheet would cost."""

import posixpath
import re
from collections.abc import Collection, Mapping
from html import unescape
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from benchlint.containers.rules import INVALID_TABLE, LIMIT
from benchlint.containers.source import ZIP_MAGIC
from benchlint.core import limits
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Place

Cell = tuple[int, int]
"""A row and a column, from 0."""

# A sheet may span this many cells, or so many for each byte of the file.
SHEET_CELLS, CELLS_PER_BYTE = 2**22, 4
_BUILT_IN_FORMATS = {"0": "general", "1": "0", "49": "@"}
_filled_cells = re.compile(rb"<c\b([^<>]*+)(?<!/)>").findall
_formulas = re.compile(rb"<c\b([^<>]*+)>\s*+<f\b([^<>]*+)>([^<]*+)(?:</f>)?\s*+(<v\b[^<>]*+>)?([^<\s]*+)").findall
_bare_texts = re.compile(rb"<c ([^<>]*+)><is><t>([\s\x80-\xff]++)</t>").findall
_has_far_cell = re.compile(rb'r="[A-Z](?:[A-Z]|\d{6})').search
_reference = re.compile(rb"""\br=["']([A-Z]{1,3})(\d+)""").search
_style = re.compile(rb"""\bs=["'](\d+)""").search
# XlsxWriter does not ask for a calculation when it is set to manual, but it always gives this engine's number.
_awaits_calculation = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)|calcId="124519"[^<>]{0,200}calcOnSave="0""").search


class Unseen(NamedTuple):
    formatted: Collection[Cell] = ()
    may_format_any: bool = False
    uncalculated: Mapping[Cell, str] = {}
    """The text of each formula whose result is missing, or a placeholder."""
    blanks: Mapping[Cell, str] = {}
    """Texts of blanks alone. openpyxl does not ask that they be kept, so calamine drops them."""


class Markup:
    def __init__(self, name: str, content: bytes) -> None:
        self._name = name
        self._stored_bytes = len(content)
        self._archive = ZipFile(BytesIO(content)) if content.startswith(ZIP_MAGIC) else None
        self._paths = {path.lower(): path for path in self._archive.namelist()} if self._archive else {}
        self._sheet_paths: dict[str, str] = {}
        self.is_ods = "content.xml" in self._paths
        self.has_text_format = False
        if "_rels/.rels" in self._paths:
            self._read_shared_parts()

    def _read(self, path: str) -> bytes:
        """Case does not count in a part's name, and some programs link a part that they had no need to write."""
        stored_path = self._paths.get(path.lower())
        return self._archive.read(stored_path) if self._archive and stored_path else b""

    def _links(self, path: str) -> dict[str, str]:
        """The parts that one links to, by the link's id and by its kind."""
        folder, file = posixpath.split(path)
        links = {}
        for link in fromstring(self._read(posixpath.join(folder, "_rels", f"{file}.rels"))):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            links[link.get("Id", "")] = links[link.get("Type", "").rpartition("/")[2]] = target
        return links

    def _read_shared_parts(self) -> None:
        path = self._links("")["officeDocument"]
        links, workbook = self._links(path), self._read(path)
        for sheet in fromstring(workbook).iterfind("{*}sheets/{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            self._sheet_paths[sheet.get("name", "")] = links[link]
        self._awaits_calculation = bool(_awaits_calculation(workbook))
        self._string_sizes = list(map(len, self._read(links.get("sharedStrings", "")).split(b"</si>")))
        styles = fromstring(self._read(links.get("styles", "")) or b"<none/>")
        custom = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = _BUILT_IN_FORMATS | {it.get("numFmtId", ""): it.get("formatCode", "").lower() for it in custom}
        used = [codes.get(style.get("numFmtId", "0")) for style in styles.iterfind("{*}cellXfs/{*}xf")]
        self.has_text_format = "@" in used
        self._formatted_styles = {at for at, code in enumerate(used) if code not in ("", *_BUILT_IN_FORMATS.values())}

    def look_at(self, title: str) -> Unseen:
        """Before calamine reads a sheet, as it sets memory aside for every empty cell and every repeat of a text."""
        if self.is_ods:
            return self._look_at_ods()
        if title not in self._sheet_paths:
            return Unseen(may_format_any=True)  # .xls has no text to look at
        xml = self._read(self._sheet_paths[title])
        if b"<sheetData" not in xml:
            xml = re.sub(rb"(</?)\w+:", rb"\1", xml)
        self._check_repeats(xml)
        if _has_far_cell(xml):
            cells = [cell for cell in map(_cell_of, _filled_cells(xml)) if cell] or [(0, 0)]
            self.check_extent((max(row for row, _ in cells), max(column for _, column in cells)))
        styled = _filled_cells(xml) if self._formatted_styles else []
        formatted = [_cell_of(it) for it in styled if _style_of(it) in self._formatted_styles]
        uncalculated = self._uncalculated(xml) if b"</f>" in xml else {}
        return Unseen(list(filter(None, formatted)), None in formatted, uncalculated, _blanks(xml))

    def _look_at_ods(self) -> Unseen:
        xml = self._read("content.xml")
        if re.search(rb'number-rows-spanned="(?!1")', xml):
            message = "cells that are merged across rows cannot be read from an .ods file"
            raise UnreadableError(INVALID_TABLE, message, Place(self._name), "Save it as .xlsx.")
        return Unseen(may_format_any=bool(re.search(rb'data-style-name="(?!N0")|type="(?:percentage|currency)', xml)))

    def _uncalculated(self, xml: bytes) -> dict[Cell, str]:
        """Programs that cannot calculate leave a formula's result out or empty, or put 0 in its place."""
        found = {}
        for attributes, kind, formula, value_tag, value in _formulas(xml):
            if self._awaits_calculation:
                has_result = value not in (b"", b"0", b"0.0")
            else:
                has_result = value or (value_tag and b'"str"' in attributes)
            if has_result:
                continue
            cell = _cell_of(attributes)
            if cell is None or b"array" in kind:  # an array's other cells hold a bare 0
                message = "the workbook has formulas that were never calculated"
                raise UnreadableError(INVALID_TABLE, message, Place(self._name), "Calculate and save it.")
            found[cell] = "=" + unescape(formula.decode())
        return found

    def _check_repeats(self, xml: bytes) -> None:
        most_bytes, sizes = limits.most_unpacked(self._stored_bytes), self._string_sizes
        if max(sizes) * xml.count(b't="s"') > most_bytes:  # seldom, so few sheets are added up
            indexes = map(int, re.findall(rb't="s"[^<>]{0,200}>\s*+<v>(\d+)', xml))
            if sum(sizes[index] for index in indexes if index < len(sizes)) > most_bytes:
                message = f"the sheet's texts unpack to over {most_bytes // 2**20:,} MiB"
                raise UnreadableError(LIMIT, message, Place(self._name))

    def check_extent(self, last: Cell) -> None:
        height, width = last[0] + 1, last[1] + 1
        if height * width > max(SHEET_CELLS, CELLS_PER_BYTE * self._stored_bytes):
            message = f"the sheet spans {height:,} rows and {width:,} columns, nearly all empty"
            raise UnreadableError(LIMIT, message, Place(self._name), "Delete the cells that lie far from the table.")


def _blanks(xml: bytes) -> dict[Cell, str]:
    texts = ((_cell_of(attributes), text.decode()) for attributes, text in _bare_texts(xml))
    return {cell: text for cell, text in texts if cell and text.isspace()}


def _style_of(attributes: bytes) -> int:
    match = _style(attributes)
    return int(match[1]) if match else 0


def _cell_of(attributes: bytes) -> Cell | None:
    """None where the writer leaves it to the order of the cells."""
    match = _reference(attributes)
    if match is None:
        return None
    column = 0
    for letter in match[1]:
        column = column * 26 + letter - ord("A") + 1
    return int(match[2]) - 1, column - 1
