"""What the wide and the long table share: the id column, and matching concepts by name."""

import re
from collections.abc import Sequence
from typing import Any

from benchlint.containers.guard import Guard
from benchlint.containers.table import Table, column_name
from benchlint.core import limits
from benchlint.core.columns import column_of, rejected
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.rules import INVALID_TABLE, LIMIT
from benchlint.core.wording import counted, listed, quoted
from benchlint.shapes.matrix import rules
from benchlint.shapes.matrix.references import concept_demand
from benchlint.shapes.matrix.schema import Line
from benchlint.shapes.matrix.values import Notation

LONG_COLUMNS = ("concept", "score", "decision")
WIDE_COLUMN = re.compile(r"(.*?)[_ -](score|decision)\s*", re.IGNORECASE | re.DOTALL)


def id_column_name(job: Job) -> str:
    return column_name(job.options.get("id_key") or "image_id")


def find_column(table: Table, name: str) -> int:
    if table.names.count(name) != 1:
        fault = "two columns" if name in table.names else "no column"
        advice = (
            "; give the id column that name, or pass --id-key" if name == "image_id" and name not in table.names else ""
        )
        raise UnreadableError(INVALID_TABLE, f"the table has {fault} {quoted(name)}{advice}", table.header_place())
    return table.names.index(name)


def other_columns(table: Table, used: Sequence[int]) -> list[str]:
    taken = set(used)
    return [table.header[column] for column, name in enumerate(table.names) if name and column not in taken]


def image_ids(table: Table, cells: list[str], first: int, column: int, guard: Guard, findings: Findings) -> list[Any]:
    """The ids in these cells, with None for those that are unreadable."""
    faults = {
        index: f"a spreadsheet has turned the id into {kind}"
        for index, kind in table.retyped(cells, first, column).items()
    }
    if "#NAME?" in cells and table.sheet.format == "csv":  # a workbook tells errors from text
        faults |= {
            index: "a spreadsheet ran the id as a formula" for index, cell in enumerate(cells) if cell == "#NAME?"
        }
    ids: list[Any] = guard.off(list(map(str.strip, cells)))
    distinct = list(set(ids))
    invalid = {distinct[index] for index in rejected(column_of(Line, "image_id"), distinct)}
    refused = [index for index, key in enumerate(ids) if key in invalid and index not in faults] if invalid else []
    faults |= {index: "the id is empty or holds a space" for index in refused if ids[index].isascii()}

    def describe(index: int) -> tuple[str, Place]:
        return f"{faults.get(index, 'the id is not ASCII')}: {quoted(cells[index])}", table.place(first + index, column)

    findings.add_each(INVALID_TABLE, sorted(faults), describe, remedy="Restore the id, and keep it typed as text.")
    findings.add_each(rules.NOT_ASCII, [index for index in refused if index not in faults], describe)
    for index in (*faults, *refused):
        ids[index] = None
    return ids


def concept_order(found: list[str], job: Job, place: Place) -> tuple[list[int], tuple[str, ...] | None]:
    """Each concept's position among those found, and their names unless they are only numbered."""
    if len(found) > limits.CONCEPTS:
        raise UnreadableError(LIMIT, f"the table has more than {limits.CONCEPTS:,} concepts", place)
    demand = concept_demand(job)
    names = demand.names if demand else None
    numbered = [f"concept_{number}" for number in range(1, len(found) + 1)]
    is_numbered = set(map(column_name, found)) == set(numbered) and not set(found).intersection(names or ())
    if demand and demand.size != len(found) and (is_numbered or not names):
        message = f"the table has {counted(len(found), 'concept')}, but {demand.source} {demand.size:,}"
        raise UnreadableError(rules.CONCEPT_COUNT, message, place)
    if is_numbered:
        return positions_by_name(numbered, found, place), names
    return positions_by_name(names or found, found, place), names or tuple(found)


def positions_by_name(wanted: Sequence[str], found: Sequence[str], place: Place) -> list[int]:
    """Names match exactly or, failing that, whatever their case and spacing."""
    exact = {name: position for position, name in enumerate(found)}
    loose = {column_name(found[exact[name]]): exact[name] for name in exact.keys() - set(wanted)}
    positions = [exact[name] if name in exact else loose.pop(column_name(name), -1) for name in wanted]
    missing = [name for name, position in zip(wanted, positions, strict=True) if position < 0]
    surplus = [found[position] for position in sorted(set(range(len(found))) - set(positions))]
    if missing or surplus:
        faults = [f"{what}: {listed(names)}" for what, names in (("missing", missing), ("unknown", surplus)) if names]
        message = f"{counted(len(found), 'concept')} where {len(wanted):,} are expected; {'; '.join(faults)}"
        raise UnreadableError(rules.CONCEPT_COUNT, message, place, "Give every run the same concepts, by name.")
    return positions


def notation_of(table: Table) -> Notation:
    text = table.sheet.text_with_decimal_commas
    return Notation() if text is None else Notation.of(text, allows_commas=True)
