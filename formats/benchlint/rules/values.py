"""Putting a column before its schema, and repairing what it refuses where that is safe."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, cast

from benchlint.containers.base import (
    ABSENT,
    REPORTED,
    Batch,
    Container,
    Gap,
    Lists,
    Numeral,
    RetypedCell,
    TextContainer,
)
from benchlint.core.findings import Edit, Findings, Fix, Place, Rule
from benchlint.schema.annotations import TextsType
from benchlint.schema.columns import Column

if TYPE_CHECKING:
    from benchlint.core.texts import TextListsBuilder

_GAP_TYPES = {Gap, type(None), float}
RETYPED_REMEDY = "Type the value again as text (in CSV: put it in quotes)."


class ColumnReader:
    """Gives a column's values, repaired, with None for those that are missing or beyond repair."""

    def __init__(
        self, column: Column, key: str, container: Container, findings: Findings, *, is_lenient: bool = False
    ) -> None:
        """If `is_lenient`, a value that has a safe fix is no fault: the file is in a working format that allows it."""
        self._is_lenient = is_lenient
        self.column = column
        self.key = key
        self.unreadable = 0
        self.absent: list[int] = []
        """The records of the last batch that lack a required value. That is a finding about their keys."""
        self._container = container
        self._findings = findings
        self._accepted_sizes: set[int] = set()

    def read(self, batch: Batch) -> list[object]:
        values = batch.column(self.key)
        self.absent = []
        if not self.column.is_required and values[:1] == [ABSENT] and values.count(ABSENT) == len(values):
            return [None] * len(values)
        if isinstance(self.column.type, TextsType):
            values = list(map(self.column.type.as_list, values))
        return self._judge(batch, self.column.type.from_cells(values) if self._holds_cells else values)

    def read_lists(self, batch: Batch, into: "TextListsBuilder") -> None:
        """A column of lists of texts. It is far quicker to judge each distinct text and length than every list."""
        self.absent = []
        lists = self._plain_lists(batch)
        if lists is None or not into.extend_if(*lists, accepts=self._accepts_items):
            into.extend(*Lists.of([value if isinstance(value, list) else [] for value in self.read(batch)]))

    def _accepts_items(self, items: list[object]) -> bool:
        return not self.column.items.errors(items)

    def _plain_lists(self, batch: Batch) -> Lists | None:
        """If the schema accepts a list of each length."""
        lists = batch.lists(self.key)
        if lists is None:
            lists = batch.lists_of_one(self.key)
            if not _are_lone_texts(lists.items, cast(TextsType, self.column.type).list_marks):
                return None
        sizes, items, _ = lists
        new_sizes = set(sizes) - self._accepted_sizes
        if not items or (new_sizes and self.column.errors([items[:1] * size for size in new_sizes])):
            return None
        self._accepted_sizes |= new_sizes
        return lists

    @property
    def _holds_cells(self) -> bool:
        return self._container.holds_cells(self.key)

    def _judge(self, batch: Batch, values: list[object]) -> list[object]:
        refused = self.column.refused(values)
        if not refused:
            return values
        result, faulty = values.copy(), []
        for index in refused:
            result[index] = None
            if type(values[index]) not in _GAP_TYPES:
                faulty.append(index)
                continue
            is_absent = values[index] is ABSENT or (values[index] is None and self.column.type.role == "references")
            if is_absent and self.column.is_required:
                self.absent.append(index)
            elif not self._is_gap(values[index]):
                faulty.append(index)
        self.unreadable += len(refused)
        if faulty and not self.column.type.is_dispensable:
            self._repair(batch, self._as_written(batch, values, faulty), result)
        return result

    def _is_gap(self, value: object) -> bool:
        is_missing = value is ABSENT or value is None or (type(value) is float and value != value)
        return value is REPORTED or (is_missing and not self.column.is_required)

    def _as_written(self, batch: Batch, values: list[object], faulty: list[int]) -> dict[int, object]:
        written = {index: values[index] for index in faulty}
        floats = [index for index in faulty if type(values[index]) is float]
        if floats and not self._holds_cells:
            spelt = batch.spelt(self.key)
            written.update((index, spelt[index]) for index in floats)
        return written

    def _repair(self, batch: Batch, written: dict[int, object], result: list[object]) -> None:
        field = self.column.type
        repairs = {index: field.repaired(value) for index, value in written.items()}
        repairs = {index: value for index, value in repairs.items() if value is not None}
        tried = list(repairs)
        for position in self.column.refused(list(repairs.values())):
            written[tried[position]] = repairs.pop(tried[position])  # the message is about what is left wrong
        groups: dict[tuple[Rule, Fix | None], list[int]] = defaultdict(list)
        for index, value in written.items():
            if index in repairs:
                result[index] = repairs[index]
                if not self._is_lenient:
                    groups[field.rule_for(value), "safe"].append(index)
                continue
            groups[field.rule_for(value), None].append(index)
            if field.role == "id" and isinstance(value, str) and value:
                result[index] = value  # it keeps standing in as the id, so that conflicts among such ids are found
        self.unreadable -= len(repairs)
        for (rule, fix), indexes in groups.items():
            self._report(rule, fix, indexes, batch.first, written, result)

    def _report(
        self, rule: Rule, fix: Fix | None, indexes: list[int], first: int, written: dict[int, object], new: list[object]
    ) -> None:
        column, container = self.column, self._container

        def describe(index: int) -> tuple[str, Place]:
            demand = column.demand(_parsed(written[index]))
            return column.type.complaint(self.key, written[index], demand), container.place(first + index, self.key)

        def edits(index: int) -> list[Edit]:
            if not isinstance(container, TextContainer):
                return []
            value = column.type.to_cell(new[index]) if self._holds_cells else new[index]
            return [container.replacement(first + index, self.key, value)]

        remedy = RETYPED_REMEDY if isinstance(written[indexes[0]], RetypedCell) else None
        self._findings.add_each(rule, indexes, describe, fix=fix, edits=edits, remedy=remedy)


def _are_lone_texts(values: list[Any], list_marks: str) -> bool:
    """None is empty, and none may spell a list."""
    try:
        distinct = set(values)
        joined = "".join(distinct)
    except TypeError:
        return False
    return "" not in distinct and not any(mark in joined for mark in list_marks)


def _parsed(value: object) -> object:
    return float(value.spelling) if isinstance(value, Numeral) else value
