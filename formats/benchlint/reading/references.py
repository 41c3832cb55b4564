"""References: questions and annotations, read by a benchmark's schema, and lists of ids or concepts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import PurePath
from typing import Literal, cast

import orjson

from benchlint.containers.base import Batch, Container, Keys, reach
from benchlint.containers.document import Document, read_document
from benchlint.containers.memory import plain
from benchlint.containers.source import Source, without_suffixes
from benchlint.containers.table.csv import CsvSheet
from benchlint.core import limits
from benchlint.core.errors import UnreadableError, UsageError, raise_first
from benchlint.core.findings import Findings, Place
from benchlint.core.options import as_path
from benchlint.core.runs import Id
from benchlint.core.wording import listed, natural_order, quoted
from benchlint.reading.driver import ColumnReader, keys_of, read_items
from benchlint.schema.annotations import ReferencesType
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import FILE_NAME
from benchlint.schema.ids import RowNumberType
from benchlint.schema.items import IdKind, Items, concatenated, id_list

Use = Literal["truth", "questions", "ids"]

_ONLY_FOR_SCORING = ("references", "unstemmed", "category")
_NUMBERING = re.compile(r"\b[0-9a-f]{16}\b|\d+")
"""Hugging Face's shards may have a hash beside their number."""


def unusable(use: Use, place: Place, message: str) -> UsageError:
    return UsageError(f"{place}: cannot be used as the {use}: {message}")


def read_reference(
    containers: Sequence[Container],
    schema: Schema,
    use: Use,
    id_key: str | None = None,
    *,
    keeps_questions: bool = False,
) -> Items:
    """Its faults raise UsageError, with their place. Only a truth's answers are read."""
    columns = [schema.references, *(it for it in schema.columns if it not in (schema.id, schema.references))]
    columns = [column for column in columns if use == "truth" or column.role not in _ONLY_FOR_SCORING]
    # The questions outweigh all else that is kept, and a job that shows none needs them only to prove a join.
    deferred = schema.with_role("unstemmed") + ([] if keeps_questions else schema.with_role("question"))
    containers, is_order_known = _in_order(containers, schema)
    names, parts = _names_of(containers), list[Items]()
    for container in containers:
        given = container.find(id_key) if id_key else None
        id_keys: Keys = ()
        if not _goes_by_position(container, schema):
            id_keys = keys_of(schema.id, container) or (given or schema.id.name,)
        part = _read_part(container, {schema.id: id_keys} if id_keys else {}, columns, deferred, use)
        if not id_keys:
            first = sum(map(len, parts))
            part = replace(part, ids=list(range(first, first + len(part))))
        if len(containers) > 1:
            part = _with_file_name(part, columns, names[container])
        parts.append(part)
    items = concatenated(f"{containers[0].name} and {len(containers) - 1:,} more", parts)
    _refuse_repeats(items, use)
    if _goes_by_position(containers[0], schema) and not _begins_with_first_part(items, schema):
        is_order_known = False
    return replace(items, id_kind=IdKind.REAL if is_order_known else IdKind.POSITION)


def _begins_with_first_part(items: Items, schema: Schema) -> bool:
    """Where one file holds all parts, and says of each item which it is in."""
    parts, first = items.texts("category"), cast(RowNumberType, schema.id.type).first_file
    is_in_first = parts.holds(lambda name: first in name.casefold()).tolist() if parts else []
    return is_in_first == sorted(is_in_first, reverse=True)


def _read_part(
    container: Container, ids: Mapping[Column, Keys], columns: Sequence[Column], deferred: Sequence[Column], use: Use
) -> Items:
    findings = Findings(container.name, cap=1)
    found = {column: keys_of(column, container) for column in columns}
    # A field that the first record lacks may still be in the others.
    keys = {**ids, **{column: found[column] or (column.name,) for column in columns if column not in deferred}}
    readers = [ColumnReader(column, each, container, findings, is_lenient=True) for column, each in keys.items()]

    def after_batch(batch: Batch) -> None:
        raise_first(findings)
        for reader in readers:
            # Only the items that are scored need answers, which `gates` sees to.
            may_have_gaps = isinstance(reader.column.type, ReferencesType) and found[reader.column]
            if reader.absent and not may_have_gaps:
                raise unusable(use, container.place(batch.first + reader.absent[0]), _lack(reader, batch, container))

    try:
        items = read_items(container, readers, findings, after_batch)
        raise_first(findings)
    except UnreadableError as error:
        raise unusable(use, error.place, error.message) from None
    if not items:
        raise unusable(use, Place(container.name), "it has no records")
    return items.with_columns({column: None for column in deferred if found.get(column)})


def _lack(reader: ColumnReader, batch: Batch, container: Container) -> str:
    record = batch.record(reader.absent[0])
    record = container.first_record if isinstance(record, Mapping) and not record else record
    keys = list(record) if isinstance(record, Mapping) else []
    if reader.column.role == "id":
        return f"the record has no id ({quoted(reader.key)}), only {listed(keys, 8)}"
    if isinstance(reach(record, "label"), Mapping):
        message = 'its "label" holds soft scores, as LXMERT writes them, from which the answers cannot be recovered'
        return f"{message}. Pass the annotations; this file serves as --questions"
    if batch.first + reader.absent[0] == container.has_preamble:
        return f"it has no answers, only {listed(keys, 8)}; is it a test or question file?"
    return "this record has no answers"


def _with_file_name(part: Items, columns: Sequence[Column], name: str) -> Items:
    for column in columns:
        if FILE_NAME in column.keys and column not in part.columns:
            from benchlint.core.texts import TextLists

            part = part.with_columns({column: TextLists.of([[name]] * len(part))})
    return part


def _refuse_repeats(items: Items, use: Use) -> None:
    if len(set(items.ids)) == len(items):
        return
    first: dict[Id | None, int] = {}
    for index, key in enumerate(items.ids):
        if first.setdefault(key, index) != index:
            message = f"the id {quoted(key)} is repeated from {items.locator.place(first[key])}"
            raise unusable(use, items.locator.place(index), message)


def _goes_by_position(container: Container, schema: Schema) -> bool:
    has_ids = not container.has_keys or container.find(schema.id.name) is not None
    return isinstance(schema.id.type, RowNumberType) and not has_ids


def _in_order(containers: Sequence[Container], schema: Schema) -> tuple[Sequence[Container], bool]:
    """With whether that order is known. Rows count across files, so one must be named as the first, or all numbered."""
    numbering = schema.id.type
    if not isinstance(numbering, RowNumberType):
        return containers, True
    names = _names_of(containers)
    firsts = [container for container in containers if numbering.first_file in names[container].casefold()]
    others = [container for container in containers if container not in firsts]
    is_known = True
    for part in (firsts, others):
        series = {_NUMBERING.sub("", names[it]) for it in part if _goes_by_position(it, schema)}
        if len(series) > 1:
            is_known = False
        else:  # part-2 before part-10
            part.sort(key=lambda container: natural_order(names[container]))
    return firsts + others, is_known


def _names_of(containers: Sequence[Container]) -> dict[Container, str]:
    """With as many of their folders as it takes to tell them apart."""
    paths = [PurePath(without_suffixes(container.name)).parts for container in containers]
    depth = 1
    while len({path[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return {container: "/".join(path[-depth:]) for container, path in zip(containers, paths, strict=True)}


Entry = tuple[int, object]
"""A line number, or a position in a list, with its value."""
_CONCEPT_NAME = Column("concept", str)


def read_concepts(data: object) -> tuple[str, ...]:
    name, entries = _entries(data, "concepts", _concept_lines)
    if len(entries) > limits.CONCEPTS:
        raise UsageError(f"{name} is past the limit of {limits.CONCEPTS:,} concepts")
    return tuple(_distinct_values(name, entries, _CONCEPT_NAME, "concept name"))


def read_ids(data: object, column: Column) -> Items:
    name, entries = _entries(data, "ids", _id_lines)
    return id_list(name, list(_distinct_values(name, entries, column, "image id")))


def _id_lines(document: Document) -> Iterator[Entry]:
    return ((number, line.strip()) for number, line in document.lines())


def _concept_lines(document: Document) -> Iterator[Entry]:
    in_header = True
    for number, line in document.lines():
        in_header = in_header and line.startswith("#")
        if not in_header:
            yield number, line.strip().partition("\t")[0].strip()


def _entries(data: object, role: str, from_lines: Callable[[Document], Iterable[Entry]]) -> tuple[str, list[Entry]]:
    """The name of a list, and its entries: from memory, from a JSON array, or one a line."""
    path = as_path(data)
    if path is None and not isinstance(data, Document):
        values = plain(list(data) if isinstance(data, Iterable) and not hasattr(data, "tolist") else data)
        if isinstance(data, Mapping | Set) or not isinstance(values, list):
            raise UsageError(f"the {role} must be a list, whose order is that of the run")
        return f"<{role}>", list(enumerate(values, 1))
    document = data if isinstance(data, Document) else read_document(Source(str(path)))
    if not re.match(rb'\s*(?:\[\s*["\[\]{0-9]|\{\s*")', document.data):
        return document.name, _without_index(list(from_lines(document)), document)
    try:
        values = orjson.loads(document.data)
    except ValueError:
        from benchlint.containers.json.spans import explain

        error = explain(document.data)
        raise UsageError(f"{document.place((error.offset, error.offset))}: {error.message}") from None
    if not isinstance(values, list):
        raise UsageError(f"{document.name}: the {role} must be a JSON array of strings, or one a line")
    return document.name, list(enumerate(values, 1))


def _without_index(entries: list[Entry], document: Document) -> list[Entry]:
    """pandas saves a Series as 0,name and so on, under a header that begins with a comma, or none."""
    lines = entries[1:] if entries and str(entries[0][1]).startswith(",") else entries
    values = [row[1].rstrip() for row in CsvSheet(document, ",").rows() if len(row) == 2 and row[0].isdecimal()]
    if len(lines) < 2 or len(values) != len(lines):
        return entries
    return [(number, value) for (number, _), value in zip(lines, values, strict=True)]


def _distinct_values(name: str, entries: list[Entry], column: Column, noun: str) -> Iterable[str]:
    values = [value for _, value in entries]
    if not values:
        raise UsageError(f"{name} holds no {noun}")
    refused = column.refused(values)
    if refused:
        line, value = entries[refused[0]]
        advice = "is this the right file?" if isinstance(value, str) else "it must be a string"
        raise UsageError(f"{name}:{line}: {quoted(value)} is no {noun}; {advice}")
    lines: dict[str, int] = {}
    for line, value in entries:
        if lines.setdefault(str(value), line) != line:
            raise UsageError(f"{name}:{line}: the {noun} {quoted(value)} repeats line {lines[str(value)]}")
    return lines
