"""Reading .xlsx, .xls and .ods workbooks, through python-calamine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.guard import has_guard
from benchlint.containers.table.sheet import EXACT_INTEGERS, SHEET_TITLE, Row, Sheet
from benchlint.containers.table.workbook_markup import Markup, Unseen
from benchlint.core import progress
from benchlint.core.errors import BenchlintError, UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import quoted, shortened, unknown

NUMBER, FORMATTED = "a number", "a formatted number"
UNCALCULATED = "a formula with no saved result"
GUARDED = "text that keeps a CSV's guarding '"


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

    def place(self, row: int, column: int) -> Place:
        return Place(self.name, row + 1, column + 1)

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
