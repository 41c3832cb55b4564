"""Reading the records of any container by a benchmark's schema."""

from collections.abc import Mapping
from typing import cast

from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.base import REPORTED, Container, TextContainer
from benchlint.containers.memory import ColumnBatch
from benchlint.containers.table.records import TableRecords
from benchlint.core.findings import Edit, Findings, Place, Span
from benchlint.core.reading import LOGGED_KEY, IdKind, Locator, Part, Reading
from benchlint.core.runs import Id
from benchlint.reading.harnesses import NO_REFERENCES, Harness
from benchlint.rules.keys import KeyReview
from benchlint.rules.values import ColumnReader
from benchlint.schema.annotations import list_in
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import JsonValue
from benchlint.schema.ids import HarnessId, IntegerId
from benchlint.shapes.records.keys import FileKeys

_HARNESS_ID = Column("id", HarnessId)
_ROW = Column("id", IntegerId)


def read_records(container: Container, benchmark: Benchmark, keys: FileKeys, findings: Findings) -> Reading:
    schema = benchmark.schema
    if keys.harness and isinstance(container, TableRecords):
        container.is_verbatim = True
    review = KeyReview(container, schema, keys.fields, keys.carried.values(), may_be_truth=keys.may_be_truth)
    review.require_columns()
    readers = _column_readers(container, schema, keys, review, findings)
    values: dict[str, list[object]] = {name: [] for name in readers}
    carried_keys = {**keys.carried, **keys.breakdowns}
    carried: dict[str, list[object]] = {name: [] for name in carried_keys}
    distinct: dict[object, object] = {}
    has_ids = keys.id_kind is not IdKind.POSITION
    own_keys = list(keys.fields.values()) if has_ids else [schema.id.name, *keys.fields.values()]
    for batch in container.batches((*own_keys, *carried_keys.values(), *review.keys_to_watch()), findings):
        for name, reader in readers.items():
            read = reader.read(batch)
            # Answers repeat, and one object for each distinct text saves a fifth of the memory.
            is_answers = reader.column is schema.prediction and reader.column.base is str
            values[name] += map(distinct.setdefault, read, read) if is_answers else read
        for name, key in keys.carried.items():
            carried[name] += batch.column(key)
        for name, key in keys.breakdowns.items():
            carried[name] += batch.peek(key)
        review.follow(batch, sorted({index for reader in readers.values() for index in reader.absent}), findings)
    review.report(findings, are_unknown_keys_expected=keys.harness is not None)
    if keys.harness:
        carried = {name: column for name, column in carried.items() if not all(it in NO_REFERENCES for it in column)}
    predictions = values.pop(schema.prediction.name)
    if isinstance(container, TableRecords):
        predictions = _without_brackets(predictions, readers[schema.prediction.name], container, keys.harness)
        typed = [LOGGED_KEY, *(column.name for column in benchmark.truth_schema.with_role("scored"))]
        carried |= {name: JsonValue().from_cells(carried[name]) for name in typed if name in carried}
    return Reading(
        ids=cast(list[Id | None], values.pop(schema.id.name)) if has_ids else list(range(len(predictions))),
        predictions=[None] * len(predictions) if review.rival() else predictions,
        locator=_RecordLocator(container, schema, keys.fields, has_other_keys=review.has_unknown_keys or bool(carried)),
        format=container.format,
        further={column.name: values.get(column.name, [None] * len(predictions)) for column in schema.further},
        carried=carried,
        id_kind=keys.id_kind,
        harness=keys.harness.name if keys.harness else None,
        has_own_keys=all(keys.fields.get(name) == name for name in schema.required_keys),
        has_own_ids=has_ids,
        whole=container.whole,
        unreadable_ids=readers[schema.id.name].unreadable if has_ids else 0,
        suspects=review.suspects(),
        keys=list(map(str, container.first_record)),
    )


def _column_readers(
    container: Container, schema: Schema, keys: FileKeys, review: KeyReview, findings: Findings
) -> dict[str, ColumnReader]:
    readers = {}
    for column in (column for column in schema.columns if column.name in keys.fields):
        # What may be the truth is not judged as an answer.
        is_quiet = column is schema.prediction and review.begins_with_rival()
        reported_to = Findings(container.name) if is_quiet else findings
        read_as = column
        if column is schema.id and keys.id_kind is not IdKind.REAL:
            read_as = _ROW if keys.id_kind is IdKind.ROW else _HARNESS_ID
        readers[column.name] = ColumnReader(
            read_as, keys.fields[column.name], container, reported_to, is_lenient=keys.harness is not None
        )
    return readers


def _without_brackets(
    answers: list[object], reader: ColumnReader, container: TableRecords, harness: Harness | None
) -> list[object]:
    """If every cell is like ['yes'], the answers were lists before they were saved as a table, and count as such."""
    may_be_lists = harness.lists_answers if harness else not container.table.sheet.looks_ours
    if not may_be_lists or reader.column.base is not str:
        return answers
    lists: list[object] = []
    for answer in answers:
        items = list_in(answer) if isinstance(answer, str) else None
        if answer and items is None:
            return answers
        if answer:
            lists.append(items)
        else:
            lists.append(REPORTED if answer is None else "")
    if not any(isinstance(items, list) and str in map(type, items) for items in lists):  # [12] was read off a page
        return answers
    return reader.read(ColumnBatch(0, len(lists), (reader.key,), lambda _: lists))


class _RecordLocator(Locator):
    def __init__(self, container: Container, schema: Schema, keys: Mapping[str, str], *, has_other_keys: bool) -> None:
        super().__init__(container.name)
        self._container = container
        self._keys = {"id": keys.get(schema.id.name), "prediction": keys[schema.prediction.name]}
        self._used = set(keys.values())
        self._has_other_keys = has_other_keys

    def place(self, index: int, part: Part) -> Place:
        return self._container.place(index, self._keys[part])

    def span(self, index: int) -> Span:
        return cast(TextContainer, self._container).span(index)

    def replacement(self, index: int, prediction: object) -> Edit:
        return cast(TextContainer, self._container).replacement(index, str(self._keys["prediction"]), prediction)

    def other_content(self, index: int) -> object:
        return self._container.other_content(index, self._used) if self._has_other_keys else None
