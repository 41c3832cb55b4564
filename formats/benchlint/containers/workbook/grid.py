"""Laying a sheet's scattered cells out in rows, at a cost that follows their count and not their distance."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from string import digits
from typing import NamedTuple
from xml.etree.ElementTree import Element

from benchlint.containers.table.sheet import Row
from benchlint.containers.workbook.cells import Retyped, cell_text, uncalculated_range
from benchlint.containers.workbook.package import Package
from benchlint.containers.workbook.parts import Part

WIDEST_GAP = 64


class PendingArray(NamedTuple):
    """An array formula that was never calculated. Only its first cell holds it; the others hold a bare 0."""

    formula: Retyped
    last_row: int
    columns: range


class Grid:
    """A run of over WIDEST_GAP empty rows is cut to that length, and one of as many empty columns is left out.

    A `number` is a row's or a column's place in the sheet, an `index` its place among those kept. Both count from 0.
    """

    def __init__(self, part: Part, package: Package) -> None:
        self._part = part
        self._package = package
        self._cut_rows = [(0, 0)]
        """From which index on, how many rows have been cut."""
        self._column_numbers: list[int] = []
        self._column_indexes: dict[int, int] = {}

    def rows(self) -> Iterator[Row]:
        """Each row up to its last filled cell, as far as the last filled row."""
        index = 0
        next_number = 0
        for number, cells in self._filled_rows():
            gap = number - next_number
            for _ in range(min(gap, WIDEST_GAP)):
                yield []
                index += 1
            if gap > WIDEST_GAP and index > self._cut_rows[-1][0]:
                self._cut_rows.append((index, number - index))
            yield self._laid_out(cells)
            index += 1
            next_number = number + 1

    def row_number(self, index: int) -> int:
        latest = bisect_right(self._cut_rows, index, key=itemgetter(0)) - 1
        return index + self._cut_rows[latest][1]

    def column_number(self, index: int) -> int:
        if 0 <= index < len(self._column_numbers):
            return self._column_numbers[index]
        return index

    def _filled_rows(self) -> Iterator[tuple[int, dict[int, str]]]:
        previous = -1
        arrays: list[PendingArray] = []
        for row in self._part.elements(depth=2):
            if not row.tag.endswith("}row"):
                continue
            number = int(row.get("r", previous + 2)) - 1
            if number <= previous:
                raise ValueError(f"row {number + 1} is out of order")
            previous = number
            cells = self._filled_cells(row, arrays)
            if arrays:
                arrays = [array for array in arrays if array.last_row >= number]
                _mark_placeholders(cells, arrays)
            if cells:
                yield number, cells

    def _filled_cells(self, row: Element, arrays: list[PendingArray]) -> dict[int, str]:
        """Also adds the arrays that begin in this row."""
        cells = {}
        previous = -1
        for cell in row:
            reference = cell.get("r")
            number = _column_named(reference.rstrip(digits)) if reference else previous + 1
            if number <= previous:
                raise ValueError(f"cell {reference} is out of order")
            previous = number
            text = cell_text(cell, self._package)
            if text:
                cells[number] = text
            if isinstance(text, Retyped):
                covered = uncalculated_range(cell, text)
                if covered:
                    arrays.append(_pending_array(text, number, covered))
        return cells

    def _laid_out(self, cells: dict[int, str]) -> Row:
        width = max(cells) + 1
        if width == len(cells):
            return list(cells.values())
        # Only a row with this many empty cells can reach past a gap, so most sheets are never searched for one.
        if width - len(cells) > WIDEST_GAP:
            if not self._column_numbers:
                self._choose_columns()
            cells = {self._column_indexes[number]: text for number, text in cells.items()}
        row = [""] * (max(cells) + 1)
        for index, text in cells.items():
            row[index] = text
        return row

    def _choose_columns(self) -> None:
        filled: set[int] = set()
        for _, cells in self._filled_rows():
            filled.update(cells)
        next_number = 0
        for number in sorted(filled):
            if number - next_number <= WIDEST_GAP:
                self._column_numbers.extend(range(next_number, number))
            self._column_indexes[number] = len(self._column_numbers)
            self._column_numbers.append(number)
            next_number = number + 1


def _pending_array(formula: Retyped, first_column: int, covered: str) -> PendingArray:
    last_cell = covered.rpartition(":")[2]
    letters = last_cell.rstrip(digits)
    last_row = int(last_cell.removeprefix(letters)) - 1
    return PendingArray(formula, last_row, range(first_column, _column_named(letters) + 1))


def _mark_placeholders(cells: dict[int, str], arrays: list[PendingArray]) -> None:
    for array in arrays:
        for number in array.columns:
            if number in cells:
                cells[number] = array.formula


@cache
def _column_named(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"{letters!r} is no column")
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
