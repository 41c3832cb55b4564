"""Reading a table of question ids and answers into a run."""

from array import array
from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from typing import Any

import orjson

from benchlint.containers.guard import table_guard
from benchlint.containers.table import Row, Table, column_name
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.rules import INVALID_TABLE, Rule
from benchlint.core.runs import Locator, Reading
from benchlint.core.wording import quoted
from benchlint.vqa import rules
from benchlint.vqa.keys import Keys, ambiguity, report_unknown_keys
from benchlint.vqa.run import VqaRun
from benchlint.vqa.values import REPORTED, Columns, integer_in


def column_keys(job: Job) -> Keys:
    keys = Keys.of(job)
    return keys._replace(id=column_name(keys.id), answer=column_name(keys.answer))


class TableReader:
    def __init__(self, table: Table, job: Job, findings: Findings) -> None:
        self._table, self._job, self._findings = table, job, findings
        self._id, self._answer = _find_columns(table, column_keys(job))
        table.refuse_records_above(self._id)
        self._guard = table_guard(table, job)

    def read(self) -> Reading[VqaRun]:
        table = self._table
        locator = Locator(lambda index, part: table.place(index, self._id if part == "id" else self._answer))
        columns = Columns(locator, self._findings)
        others = {name: at for at, name in enumerate(table.names) if name and at not in (self._id, self._answer)}
        other_cells = array("q")
        for first, rows in table.blocks(self._id, self._findings):
            for at in others.values():
                if column_keys(self._job).is_rival(table.header[at], [row[at] for row in rows]):
                    raise UnreadableError(rules.AMBIGUOUS_ANSWER, ambiguity(table.header[at]), table.header_place(at))
            columns.extend(self._ids(rows, first), self._answers(rows, first))
            if others:
                other_cells.extend(map(hash, map(itemgetter(*others.values()), rows)))
        locator = locator._replace(other_content=other_cells.__getitem__ if others else None)
        self._guard.note_removed(table.sheet.name, self._job)
        report_unknown_keys(
            dict.fromkeys(others, table.size), lambda name: table.header_place(others[name]), self._findings
        )
        run = VqaRun(columns.ids, columns.answers)
        return Reading(run, table.sheet.format, locator, table.whole, columns.unreadable_ids)

    def _ids(self, rows: list[Row], first: int) -> list[Any]:
        """Cells that spell an integer become one; the schema is left to refuse the others."""
        cells = list(map(itemgetter(self._id), rows))
        joined, is_csv = ",".join(cells).encode(), self._table.sheet.format == "csv"
        if is_csv and joined and joined.translate(None, b"0123456789") == b"," * (len(cells) - 1):
            with suppress(ValueError):
                return list(orjson.loads(b"[%b]" % joined))
        ids: list[Any] = [cell if "." in cell or (number := integer_in(cell)) is None else number for cell in cells]
        if not is_csv:
            kinds = self._table.retyped(cells, first, self._id)
            lost = [index for index in kinds if kinds[index] != "a number" or len(cells[index]) > 15]
            self._refuse(rules.ID_TYPE, ids, lost, first, self._id, lambda i: _retyped(cells[i], kinds[i]))
        return ids

    def _answers(self, rows: list[Row], first: int) -> list[Any]:
        table, column = self._table, self._answer
        cells = list(map(itemgetter(column), rows))
        kinds = table.retyped(cells, first, column)
        swallowed = table.sheet.swallowed(cells, column, len(table.header), self._id, r"\d+")
        answers: list[Any] = self._guard.off(cells.copy())
        self._refuse(rules.ANSWER_TYPE, answers, list(kinds), first, column, lambda i: _retyped(cells[i], kinds[i]))
        self._refuse(INVALID_TABLE, answers, swallowed, first, column, lambda _: _SWALLOWED)
        table.whole = table.whole and not swallowed
        if table.names[column + 1 : column + 2] == [""] and table.sheet.format == "csv":
            # Once a spreadsheet has opened "1,red, white", it saves the surplus cell under a nameless column.
            split = [index for index, row in enumerate(rows) if row[column + 1].strip()]
            self._refuse(INVALID_TABLE, answers, split, first, column + 1, lambda _: _SURPLUS)
        return answers

    def _refuse(
        self, rule: Rule, values: list[Any], indexes: list[int], first: int, column: int, message: Callable[[int], str]
    ) -> None:
        def describe(index: int) -> tuple[str, Place]:
            return message(index), self._table.place(first + index, column)

        remedy = None if rule is INVALID_TABLE else "Type the value again as text (in CSV: put it in quotes)."
        self._findings.add_each(rule, indexes, describe, remedy=remedy)
        for index in indexes:
            values[index] = REPORTED


_SWALLOWED = (
    "this quoted answer seems to swallow the rows after it; remove the stray quotes, "
    "or, if it really spans lines, put every text in quotes, the header's too"
)
_SURPLUS = "a surplus cell beside the answer has no header; join it to the answer, or name its column"


def _retyped(cell: str, kind: str) -> str:
    return f"a spreadsheet seems to have turned this cell into {kind}: {quoted(cell)}"


def _find_columns(table: Table, keys: Keys) -> tuple[int, int]:
    names = table.names
    if keys.id not in names or keys.answer not in names:
        remedy = "Rename the columns, or name the ones in use with --id-key and --answer-key."
        raise UnreadableError(
            INVALID_TABLE, f"the table has {keys.absence(names, 'column')}", table.header_place(), remedy
        )
    for key in (keys.id, keys.answer):
        if names.count(key) > 1:
            place = table.header_place(names.index(key, names.index(key) + 1))
            raise UnreadableError(INVALID_TABLE, f"two columns are named {quoted(key)}", place)
    return names.index(keys.id), names.index(keys.answer)
