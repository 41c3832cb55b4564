"""Reading a list of concepts or of ids."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set

import orjson

from benchlint.containers.document import Document, read_document
from benchlint.containers.memory import plain
from benchlint.containers.source import Source
from benchlint.containers.table.csv import CsvSheet
from benchlint.core import limits
from benchlint.core.errors import UsageError
from benchlint.core.options import as_path
from benchlint.core.wording import quoted
from benchlint.schema.columns import Column
from benchlint.schema.items import Items, id_list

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
