"""Questions and annotations, read by a benchmark's schema from one or more containers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Literal, cast

from benchlint.containers.base import Batch, Container, Keys, reach
from benchlint.containers.source import without_suffixes
from benchlint.core.errors import UnreadableError, UsageError, raise_first
from benchlint.core.findings import Findings, Place
from benchlint.core.runs import Id
from benchlint.core.wording import listed, quoted
from benchlint.reading.driver import ColumnReader, keys_of, read_items
from benchlint.schema.annotations import ReferencesType
from benchlint.schema.columns import Column, Schema
from benchlint.schema.fields import FILE_NAME
from benchlint.schema.ids import RowNumberType
from benchlint.schema.items import IdKind, Items, concatenated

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
        id_keys = (
            ()
            if _goes_by_position(container, schema)
            else keys_of(schema.id, container) or _given_id(container, id_key) or (schema.id.name,)
        )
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


def _given_id(container: Container, id_key: str | None) -> Keys:
    found = container.find(id_key) if id_key else None
    return (found,) if found else ()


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
            part.sort(key=lambda container: _numbers_in(names[container]))
    return firsts + others, is_known


def _names_of(containers: Sequence[Container]) -> dict[Container, str]:
    """With as many of their folders as it takes to tell them apart."""
    paths = [PurePath(without_suffixes(container.name)).parts for container in containers]
    depth = 1
    while len({path[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return {container: "/".join(path[-depth:]) for container, path in zip(containers, paths, strict=True)}


def _numbers_in(name: str) -> list[int]:
    return list(map(int, re.findall(r"[0-9]+", name)))
