"""Reading the concept list and the id list."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from itertools import dropwhile
from typing import Any, NamedTuple

import orjson

from benchlint.containers.document import Document, read_document
from benchlint.containers.json_syntax import explain
from benchlint.containers.source import Source
from benchlint.core import limits
from benchlint.core.columns import adapter, rejected
from benchlint.core.errors import UsageError
from benchlint.core.options import Data, Job, as_path
from benchlint.core.wording import quoted
from benchlint.rules.ids import ExpectedIds
from benchlint.shapes.matrix.schema import SPLITS, ConceptName, ImageId

Entry = tuple[int, Any]
"""A line number, or a position in a list, with its value."""


class ConceptDemand(NamedTuple):
    """The concepts that each line must have."""

    size: int
    names: tuple[str, ...] | None
    source: str
    """Who says so, with a verb."""

    def label(self, index: int) -> str:
        return quoted(self.names[index]) if self.names else f"concept {index + 1}"


def concept_demand(job: Job) -> ConceptDemand | None:
    names = job.reference("concepts", read_concepts)
    split = job.options.get("split") or ""
    count = SPLITS[split].concepts if split in SPLITS else None
    if names and count and len(names) != count:
        raise UsageError(f"the concept list has {len(names):,} concepts, but {split} has {count}")
    if names:
        return ConceptDemand(len(names), names, "the concept list has")
    return ConceptDemand(count, None, f"{split} has") if count else None


def read_concepts(data: Data) -> tuple[str, ...]:
    name, entries = _entries(data, "concepts", _concept_lines)
    if len(entries) > limits.CONCEPTS:
        raise UsageError(f"{name} is past the limit of {limits.CONCEPTS:,} concepts")
    return tuple(distinct_values(name, entries, ConceptName, "concept name"))


def read_ids(data: Data) -> ExpectedIds:
    name, entries = _entries(data, "ids", lambda document: ((n, line.strip()) for n, line in document.lines()))
    return ExpectedIds(name, distinct_values(name, entries, ImageId, "image id"))


def _concept_lines(document: Document) -> Iterator[Entry]:
    for number, line in dropwhile(lambda entry: entry[1].startswith("#"), document.lines()):
        yield number, line.strip().partition("\t")[0].strip()


def _entries(data: Data, role: str, from_lines: Callable[[Document], Iterable[Entry]]) -> tuple[str, list[Entry]]:
    """The name of a list, and its entries: from memory, from a JSON array, or one a line."""
    path = as_path(data)
    if isinstance(data, Mapping | Set):
        raise UsageError(f"the {role} must be a list, whose order is that of the run")
    if path is None:
        return f"<{role}>", list(enumerate(data.tolist() if hasattr(data, "tolist") else data, 1))  # type: ignore[arg-type]
    document = read_document(Source(path))
    if not re.match(rb'\s*(?:\[\s*["\[\]{0-9]|\{\s*")', document.data):
        return document.name, list(from_lines(document))
    try:
        values = orjson.loads(document.data)
    except ValueError:
        error = explain(document.data)
        raise UsageError(f"{document.place((error.offset, error.offset))}: {error.message}") from None
    if not isinstance(values, list):
        raise UsageError(f"{document.name}: the {role} must be a JSON array of strings, or one a line")
    return document.name, list(enumerate(values, 1))


def distinct_values(name: str, entries: list[Entry], schema: Any, noun: str) -> dict[str, int]:
    """The values with their positions, if each passes the schema and none is repeated."""
    values = [value for _, value in entries]
    if not values:
        raise UsageError(f"{name} holds no {noun}")
    for index in rejected(adapter(list[schema]), values):
        advice = "is this the right file?" if isinstance(values[index], str) else "it must be a string"
        raise UsageError(f"{name}:{entries[index][0]}: {quoted(values[index])} is no {noun}; {advice}")
    positions: dict[str, int] = {}
    for index, value in enumerate(values):
        if (first := positions.setdefault(value, index)) != index:
            raise UsageError(f"{name}:{entries[index][0]}: the {noun} {quoted(value)} repeats line {entries[first][0]}")
    return positions
