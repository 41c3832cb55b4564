"""The one driver: any container into items, each column put before its schema and repaired where that is safe."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, cast

from benchlint.containers.base import (
    ABSENT,
    REPORTED,
    Batch,
    Container,
    Keys,
    Lists,
    Numeral,
    RetypedCell,
    TextContainer,
    reach,
)
from benchlint.containers.memory import RecordBatch
from benchlint.core.errors import UnreadableError, UsageError, raise_first
from benchlint.core.findings import Edit, Findings, Fix, Place, Rule, Span
from benchlint.core.runs import Id
from benchlint.schema.annotations import TextsType
from benchlint.schema.columns import Column
from benchlint.schema.fields import Role, is_gap
from benchlint.schema.items import IdKind, Items, Locator, RefusedId, Values

if TYPE_CHECKING:
    from benchlint.core.texts import TextListsBuilder

NO_KEY = "<no key>"
RETYPED_REMEDY = "Type the value again as text (in CSV: put it in quotes)."


def read_items(
    container: Container,
    readers: Sequence["ColumnReader"],
    findings: Findings,
    after_batch: Callable[[Batch], None],
    *,
    watched: Sequence[str] = (),
) -> Items:
    """Without a reader of ids, the records are numbered. `watched` are further keys that `after_batch` looks at."""
    id_reader = next((reader for reader in readers if reader.column.role == "id"), None)
    others = [reader for reader in readers if reader is not id_reader]
    id_key, size = id_reader.key if id_reader else NO_KEY, 0
    for batch in container.batches((id_key, *(key for it in others for key in it.keys), *watched), findings):
        if container.has_preamble and batch.first == 0 and isinstance(batch, RecordBatch):
            batch.drop_first()
        if batch.size:
            for reader in readers:
                reader.add(batch)
            after_batch(batch)
            size += batch.size
    columns = {reader.column: reader.finished() for reader in others}
    return Items(
        cast(list[Id | None], id_reader.finished()) if id_reader else list(range(size)),
        {column: values for column, values in columns.items() if values is not None},
        _RecordLocator(container, readers, size),
        container.format,
        IdKind.REAL if id_reader else IdKind.POSITION,
        container.whole,
    )


def keys_of(column: Column, container: Container) -> Keys:
    """Where a container holds a field, by its first record; nowhere, if that lacks it."""
    if any(map(container.find, column.varying_keys)):
        return column.varying_keys
    for key in filter(None, map(container.find, column.keys)):
        key = reaching_texts(key, column, container)
        value = reach(container.first_record, key)
        is_lacking = "." in key and isinstance(value, list) and value[:1] == [ABSENT]  # within objects
        if not is_lacking and not isinstance(value, dict):
            return (key,)
    spread = tuple(filter(None, takewhile(bool, map(container.find, column.type.spread_over))))
    if len(spread) > 1:
        return spread
    # An object that is null in the first record may be filled in the others.
    return tuple(key for key in column.keys if container.first_record.get(key.rpartition(".")[0], ABSENT) is None)[:1]


def reaching_texts(key: str, column: Column, container: Container) -> str:
    """The key of the references' texts, if each is an object. Hugging Face keeps those as one object of lists."""
    if column.role != "references" or not isinstance(column.type, TextsType):
        return key
    inner = f"{key}.{column.type.inner_key}"
    texts = reach(container.first_record, inner)
    return inner if isinstance(texts, list) and texts and texts[0] is not ABSENT else key


class _RecordLocator(Locator):
    def __init__(self, container: Container, readers: Sequence["ColumnReader"], size: int) -> None:
        super().__init__(container.name)
        self.keys = list(map(str, container.first_record))
        self._container = container
        self._size = size
        self._key_of: dict[Role | None, str] = {reader.column.role: reader.key for reader in readers}
        self._used = {reader.key for reader in readers if reader.column.role in ("id", "prediction", "other")}
        self._read: dict[Column, Values | None] = {}

    def place(self, index: int, role: Role | None = None) -> Place:
        return self._container.place(index + self._container.has_preamble, self._key_of.get(role))

    def span(self, index: int) -> Span:
        return cast(TextContainer, self._container).span(index)

    def replacement(self, index: int, prediction: object) -> Edit:
        return cast(TextContainer, self._container).replacement(index, self._key_of["prediction"], prediction)

    def other_content(self, index: int) -> object:
        return self._container.other_content(index, self._used)

    def read_again(self, column: Column) -> "Values | None":
        if column not in self._read:
            container, findings = self._container, Findings(self.name, cap=1)
            reader = ColumnReader(
                column, keys_of(column, container) or (column.name,), container, findings, is_lenient=True
            )
            try:
                items = read_items(container, [reader], Findings(self.name), lambda _: raise_first(findings))
            except UnreadableError as error:
                raise UsageError(str(error)) from None
            if len(items) != self._size:
                raise UsageError(f"{self.name} has changed since it was read")
            self._read[column] = items.columns.get(column)
        return self._read[column]


class ColumnReader:
    """Gathers a column's values, repaired, with None for those that are missing or beyond repair."""

    def __init__(
        self, column: Column, keys: Keys, container: Container, findings: Findings, *, is_lenient: bool = False
    ) -> None:
        """If `is_lenient`, a value that has a safe fix is no fault: the file is in a working format that allows it."""
        self.column = column
        self.keys = keys
        self.key = keys[0]
        self.absent: list[int] = []
        """The records of the last batch that lack a required value. That is a finding about their keys."""
        self._container = container
        self._findings = findings
        self._is_lenient = is_lenient
        self._accepted_sizes: set[int] = set()
        self._size = 0
        self._values: list[object] = []
        self._lists: TextListsBuilder | None = None
        self._answers: dict[object, object] = {}

    def add(self, batch: Batch) -> None:
        self.absent = []
        has_begun = self._values or self._lists or self.column.is_required
        if has_begun or self._written(batch).count(ABSENT) < batch.size:
            if isinstance(self.column.type, TextsType):
                self._add_lists(batch)
            else:
                self._add_values(batch)
        self._size += batch.size

    def finished(self) -> "Values | None":
        """None for an optional column that no item has."""
        if self._lists:
            lists = self._lists.finished()
            return lists if self.column.is_required or lists.vocabulary else None
        return self._values if self.column.is_required or self._values.count(None) < len(self._values) else None

    def read(self, batch: Batch) -> list[object]:
        values, field = self._written(batch), self.column.type
        values = field.meant(field.from_cells(values) if self._holds_cells else values)
        return self._judge(batch, field.tolerated(values) if self._is_lenient else values)

    def _written(self, batch: Batch) -> list[object]:
        columns = list(map(batch.column, self.keys))
        return columns[0] if len(columns) == 1 else self.column.type.gathered(columns)

    def _add_values(self, batch: Batch) -> None:
        values = self.read(batch)
        self._values += [None] * (self._size - len(self._values))
        # Answers repeat, and one object for each distinct text saves a fifth of the memory.
        is_answers = self.column.role == "prediction" and self.column.base is str
        self._values += map(self._answers.setdefault, values, values) if is_answers else values

    def _add_lists(self, batch: Batch) -> None:
        """It is far quicker to judge each distinct text and length than every list."""
        if self._lists is None:
            from benchlint.core.texts import TextListsBuilder

            self._lists = TextListsBuilder()
            self._lists.extend([0] * self._size, [])
        lists = self._plain_lists(batch) if len(self.keys) == 1 else None
        if lists is None or not self._lists.extend_if(*lists, accepts=self._accepts_items):
            self._lists.extend(*Lists.of([value if isinstance(value, list) else [] for value in self.read(batch)]))

    def _accepts_items(self, items: list[object]) -> bool:
        return not self.column.items.errors(items)

    def _plain_lists(self, batch: Batch) -> Lists | None:
        """If the schema accepts a list of each length."""
        lists = batch.lists(self.key)
        if lists is None:
            lists = Lists([1] * batch.size, batch.column(self.key))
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
        # A null answer is a wrong one, while a null reference or an optional field is merely not there.
        may_be_null = self.column.role == "references" or not self.column.is_required
        for index in refused:
            value, result[index] = values[index], None
            if value is ABSENT or (may_be_null and is_gap(value)):
                self.absent += [index] if self.column.is_required else []
            elif value is not REPORTED:
                faulty.append(index)
        if faulty and not self.column.type.is_dispensable:
            self._repair(batch, self._as_written(batch, values, faulty), result)
        return result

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
                result[index] = RefusedId(value)
        for (rule, fix), indexes in groups.items():
            self._report(rule, fix, indexes, batch.first, written, result)

    def _report(
        self, rule: Rule, fix: Fix | None, indexes: list[int], first: int, written: dict[int, object], new: list[object]
    ) -> None:
        column, container, holds_cells = self.column, self._container, self._holds_cells
        editable = container if isinstance(container, TextContainer) else None

        def describe(index: int) -> tuple[str, Place]:
            demand = column.demand(_parsed(written[index]))
            return column.type.complaint(self.key, written[index], demand), container.place(first + index, self.key)

        def edits(index: int) -> list[Edit]:
            if editable is None:
                return []
            value = column.type.to_cell(new[index]) if holds_cells else new[index]
            return [editable.replacement(first + index, self.key, value)]

        remedy = RETYPED_REMEDY if isinstance(written[indexes[0]], RetypedCell) else None
        self._findings.add_each(rule, indexes, describe, fix=fix, edits=edits, remedy=remedy)


def _are_lone_texts(values: list[object], list_marks: str | None) -> bool:
    """None is empty, and none may spell a list."""
    try:
        distinct = cast(set[str], set(values))
        joined = "".join(distinct)
    except TypeError:
        return False
    return list_marks is not None and "" not in distinct and not any(mark in joined for mark in list_marks)


def _parsed(value: object) -> object:
    return float(value.spelling) if isinstance(value, Numeral) else value
