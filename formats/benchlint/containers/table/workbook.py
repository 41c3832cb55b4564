"""Reading .xlsx, .xls and .ods workbooks, through python-calamine."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import unescape
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from benchlint.containers.rules import INVALID_TABLE, LIMIT
from benchlint.containers.source import ZIP_MAGIC
from benchlint.containers.table.sheet import EXACT_INTEGERS, SHEET_TITLE, Row, Sheet, has_guard
from benchlint.core import limits, progress
from benchlint.core.errors import BenchlintError, UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import quoted, shortened, unknown

NUMBER, FORMATTED = "a number", "a formatted number"
UNCALCULATED = "a formula with no saved result"
GUARDED = "text that keeps a CSV's guarding '"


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


class Retyped(str):
    """The text of a cell that holds neither text nor a plain integer."""

    kind: str


class Worksheet(Sheet):
    format = "xlsx"

    def __init__(self, name: str, title: str, rows: list[Row], *, has_text_format: bool) -> None:
        self.name = name
        self.title = title
        self.looks_ours = title == SHEET_TITLE
        self._rows = rows
        self._has_text_format = has_text_format
        self._width = 0

    def take_header(self, number: int, row: Row) -> Row:
        self._width = len(row)
        return row

    def rows(self) -> Iterator[Row]:
        return (row + [""] * (self._width - len(row)) for row in self._rows)

    def retyped(self, cells: list[str], rows: Sequence[int], column: int) -> dict[int, str]:
        kinds = {index: cell.kind for index, cell in enumerate(cells) if isinstance(cell, Retyped)}
        # benchlint formats its text cells as text, so any other came from a CSV, with its guard.
        if not self._has_text_format and "\0'" in "\0" + "\0".join(cells):
            kinds |= {index: GUARDED for index, cell in enumerate(cells) if has_guard(cell)}
        return kinds

    def advance(self, row: int) -> None:
        progress.advance(self.name, row, len(self._rows))


class Workbook:
    """`sheets` is the one with this title, or else all that are visible and hold anything."""

    def __init__(self, name: str, content: bytes, title: str | None) -> None:
        self._name = name
        with _reporting_damage(name):
            self._book = CalamineWorkbook.from_filelike(BytesIO(content))
            self._markup = Markup(name, content)
            listed = [it for it in self._book.sheets_metadata if it.typ == SheetTypeEnum.WorkSheet]
            titles = [it.name for it in listed]
            if title is not None and title not in titles:
                raise UsageError(f"{name}: {unknown('sheet', title, titles)}")
            self.hidden = [it.name for it in listed if it.visible != SheetVisibleEnum.Visible and title is None]
            wanted = [it for it in titles if it not in self.hidden] if title is None else [title]
            self.sheets = [sheet for sheet in map(self._sheet, wanted) if any(sheet.rows())]

    def notes_on_others(self, used: Sheet) -> list[str]:
        others = [f"sheet {quoted(sheet.title)}" for sheet in self.sheets if sheet is not used]
        others += [f"hidden sheet {quoted(title)}" for title in self.hidden]
        if not others:
            return []
        passed_over = shortened(", ".join(others), 200)
        return [f"{self._name}: read sheet {quoted(used.title)}, and not {passed_over} (FILE::SHEET picks one)"]

    def _sheet(self, title: str) -> Worksheet:
        unseen = self._markup.look_at(title)
        sheet = self._book.get_sheet_by_name(title, load_merged_cells=not self._markup.is_ods)
        self._markup.check_extent(sheet.end or (0, 0))
        rows = _rows_of(sheet, unseen)
        if not self._markup.is_ods:
            _repeat_merged(rows, sheet)
        for row in rows:  # a row must end with its last filled cell, or a surplus cell would go unnoticed
            while row and not row[-1]:
                row.pop()
        return Worksheet(self._name, title, rows, has_text_format=self._markup.has_text_format)


def _rows_of(sheet: CalamineSheet, unseen: Unseen) -> list[Row]:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is str else _text(cell, unseen.may_format_any) for cell in row] for row in values]
    for row, column in unseen.formatted:
        if row < len(values) and column < len(values[row]):
            rows[row][column] = _text(values[row][column], is_formatted=True)
    formulas = {cell: _retyped(formula, UNCALCULATED) for cell, formula in unseen.uncalculated.items()}
    for (row, column), text in {**unseen.blanks, **formulas}.items():  # to calamine, these may lie past the sheet's end
        rows += ([] for _ in range(len(rows), row + 1))
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = text
    return rows


def _repeat_merged(rows: list[Row], sheet: CalamineSheet) -> None:
    cells_left = len(rows) + sum(map(len, rows))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        for row in rows[top : bottom + 1]:
            width = len(row[left : right + 1])
            row[left : right + 1] = [rows[top][left]] * width
            cells_left -= max(1, width)
        if cells_left < 0:
            raise ValueError("its merged cells overlap")


def _text(value: object, is_formatted: bool) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return _retyped(str(value), "a truth value")
    if isinstance(value, int | float):
        return _number(float(value), is_formatted)
    if isinstance(value, CellError):
        return _retyped(value.value, "an error")
    return _retyped(str(value), "a date")


def _number(number: float, is_formatted: bool) -> str:
    spelt = repr(number)
    text = spelt if spelt == "-0.0" else spelt.removesuffix(".0")
    if is_formatted or abs(number) >= 2**53:  # from there on, a float may have lost digits
        return _retyped(text, FORMATTED)
    return text if text != spelt and abs(number) < EXACT_INTEGERS else _retyped(text, NUMBER)


def _retyped(value: str, kind: str) -> Retyped:
    text = Retyped(value)
    text.kind = kind
    return text


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (BenchlintError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception, and its class cannot be imported
        message = f"the workbook is damaged or locked ({shortened(str(error) or 'it is cut off', 80)})"
        raise UnreadableError(INVALID_TABLE, message, Place(name), "Save it again, as .xlsx.") from None


class Markup:
    """What calamine does not show, from the raw text: number formats, formulas, and what a sheet would cost."""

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
