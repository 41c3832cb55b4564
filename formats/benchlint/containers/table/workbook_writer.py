"""Writing .xlsx workbooks, through openpyxl."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

from benchlint.containers.output import ZIP_EPOCH, write_zip
from benchlint.containers.table.sheet import EXACT_INTEGERS, SHEET_TITLE
from benchlint.core import limits, progress
from benchlint.core.errors import UsageError
from benchlint.core.wording import quoted

try:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet
    from openpyxl.writer.excel import ExcelWriter
except ImportError:
    raise UsageError("writing .xlsx files needs openpyxl (benchlint's xlsx extra): pip install openpyxl") from None

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
# What XML cannot carry is spelt _x000D_, and so is an underscore that could be taken for such a spelling.
_needs_escape = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def workbook_bytes(rows: Iterable[Sequence[object]], height: int) -> bytes:
    """One sheet in which text is typed as text, and numbers keep every bit."""
    if height > MAX_ROWS:
        raise UsageError(f"a workbook holds {MAX_ROWS:,} rows, not {height:,}; write CSV instead")
    book = openpyxl.Workbook(write_only=True)
    book.properties.created = book.properties.modified = datetime(*ZIP_EPOCH)
    sheet = book.create_sheet(SHEET_TITLE)
    try:
        for number, row in enumerate(rows):
            if len(row) > MAX_COLUMNS:
                raise UsageError(f"a workbook holds {MAX_COLUMNS:,} columns, not {len(row):,}; write CSV instead")
            sheet.append([_cell(sheet, value) for value in row])
            progress.advance("writing", number, height)
    finally:
        ExcelWriter(book, ZipFile(draft := BytesIO(), "w")).save()  # also removes openpyxl's scratch file
    with ZipFile(draft) as archive:
        write_zip(result := BytesIO(), ((name, archive.read(name)) for name in archive.namelist()))
    return result.getvalue()


def _cell(sheet: WriteOnlyWorksheet, value: object) -> object:
    if value is None or (isinstance(value, int) and abs(value) < EXACT_INTEGERS):
        return value
    text = _needs_escape.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(text) > limits.CELL_CHARACTERS:
        raise UsageError(
            f"{quoted(value)} is longer than the {limits.CELL_CHARACTERS:,} characters of a workbook's cell"
        )
    cell = WriteOnlyCell(sheet, text)
    # Given as text, because openpyxl would round a float to 16 digits.
    cell.data_type = "n" if isinstance(value, float) else "s"
    if cell.data_type == "s":
        cell.number_format = "@"  # so that it stays text when someone edits it
    return cell
