"""The references that a command names, each read once however many runs use it."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from benchlint.benchmarks import BENCHMARKS, implied_header
from benchlint.benchmarks.declaration import Benchmark, Clues
from benchlint.containers.base import Container
from benchlint.containers.document import Document
from benchlint.containers.memory import is_frame
from benchlint.containers.source import files_named
from benchlint.containers.table.sheet import Table, column_name
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.options import Settings, as_path
from benchlint.reading.lists import read_concepts, read_ids
from benchlint.reading.matrix.labels import as_labels
from benchlint.reading.opening import SUFFIXES, Content, Expectation, Fit, open_input
from benchlint.references.reference import Purpose, Reference
from benchlint.rules.ids import IdList

T = TypeVar("T")


Kept = dict[Hashable, tuple[object, object]]


class Truth:
    """A truth from `read_truth`. It keeps what has been read from it, so that no score reads it again."""

    def __init__(self, data: object, options: Mapping[str, Any]) -> None:
        self.options = options
        """Those that it was read with, which hold for its scores too."""
        self.kept: Kept = {"contents": (data, Shelf().contents(data, "truth"))}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process reads it again, from the same paths or data."""
        return Truth, (self.kept["contents"][0], self.options)


class Shelf:
    """Keeps what has been read, by the file or the object that it came from."""

    def __init__(self, *, shows_questions: bool = False) -> None:
        self.shows_questions = shows_questions
        """The texts of the questions are sure to be needed."""
        self._kept: Kept = {}

    def get(self, data: object, purpose: Hashable, read: Callable[[], T]) -> T:
        kept, key = (data.kept, purpose) if isinstance(data, Truth) else (self._kept, (purpose, _identity(data)))
        if key not in kept:
            try:
                kept[key] = (data, read())  # with the data, so that its id is not given to another object
            except UnreadableError as error:
                raise UsageError(str(error)) from None
        return cast(T, kept[key][1])

    def contents(self, data: object, purpose: Purpose) -> list[Content]:
        def read() -> list[Content]:
            try:
                return [open_input(part, f"<{purpose}>", _expectation()).content for part in _parts_of(data)]
            except UnreadableError as error:
                raise UsageError(f"{error.place}: cannot be used as the {purpose}: {error.message}") from None

        return self.get(data, "contents", read)

    def clues(self, settings: Settings) -> list[tuple[str, Clues]]:
        """What the first record of each reference file shows."""
        named: dict[Purpose, object] = {"truth": settings.truth, "questions": settings.questions}
        contents = [it for purpose, data in named.items() if data is not None for it in self.contents(data, purpose)]
        return [(content.name, _clues(content, [])) for content in contents if isinstance(content, Container)]


class References:
    """Those of one command, as one benchmark reads them."""

    def __init__(self, benchmark: Benchmark, settings: Settings, shelf: Shelf) -> None:
        self.benchmark = benchmark
        self.settings = settings
        self._shelf = shelf

    @cached_property
    def truth(self) -> Reference | None:
        return None if self.settings.truth is None else self.read(self.settings.truth, "truth")

    @cached_property
    def questions(self) -> Reference | None:
        return None if self.settings.questions is None else self.read(self.settings.questions, "questions")

    @cached_property
    def concepts(self) -> tuple[str, ...] | None:
        return self.concept_list(self.settings.concepts)

    @cached_property
    def ids(self) -> IdList | None:
        data, column = self.settings.ids, self.benchmark.schema.id

        def read() -> IdList:
            if as_path(data) is None:
                return read_ids(data, column)
            content, *others = self._shelf.contents(data, "ids")
            if others:
                raise UsageError(f"--ids takes one file, but {as_path(data)} stands for {1 + len(others):,}")
            schema = self.benchmark.truth_schema
            if isinstance(content, Container) and any(map(content.find, schema.id.keys)):
                return Reference([content], schema, "ids", defers_questions=True)  # such as a truth, or a table of ids
            return read_ids(content if isinstance(content, Document) else getattr(content, "document", data), column)

        return None if data is None else self._shelf.get(data, column, read)

    def concept_list(self, data: object) -> tuple[str, ...] | None:
        def read() -> tuple[str, ...]:
            return read_concepts(data)

        return None if data is None else self._shelf.get(data, "concepts", read)

    def read(self, data: object, purpose: Purpose) -> Reference:
        schema = self.benchmark.truth_schema

        def read() -> Reference:
            containers = [self._container(content, purpose) for content in self._shelf.contents(data, purpose)]
            return Reference(containers, schema, purpose, defers_questions=not self._shelf.shows_questions)

        return self._shelf.get(data, (schema, purpose), read)

    def all_clues(self) -> Iterator[tuple[str, Clues]]:
        """What the references show once they are read: some signs lie in their ids, or after their records."""
        for reference in filter(None, (self.truth, self.questions)):
            yield reference.name, _clues(reference.containers[0], reference.ids)

    def _container(self, content: Content, purpose: Purpose) -> Container:
        if self.benchmark.is_matrix:
            return as_labels(content, self.benchmark.truth_schema, self.concepts, self.ids)
        if not isinstance(content, Container):
            name = getattr(content, "name", "a matrix")
            raise UsageError(
                f"{name}: cannot be used as the {purpose}: it is neither JSON nor a table with a known header"
            )
        record, schema = content.first_record, self.benchmark.schema
        is_one_answer = not str(record.get(schema.prediction.name)).startswith("[")
        is_like_run = set(record) == set(schema.required_keys) and is_one_answer
        if is_like_run and self.benchmark.unit == "question" and not self.settings.benchmark:
            raise UsageError(
                f"{content.name}: cannot be used as the {purpose}: it looks like a run; are the two the wrong way "
                "round? If it is a reference with one answer a question, pass --benchmark"
            )
        return content


def _identity(data: object) -> Hashable:
    path = as_path(data)
    if path is not None:
        return os.path.realpath(path)
    return data if isinstance(data, tuple) and all(isinstance(item, str) for item in data) else id(data)


def _parts_of(data: object) -> Sequence[object]:
    """Its files, or its frames."""
    paths = _paths_in(data)
    for real_path, times in Counter(map(os.path.realpath, paths)).items():
        if times > 1:  # where items go by row, no repeated id would show it
            raise UsageError(f"the reference {os.path.basename(real_path)} is given twice")
    if isinstance(data, list | tuple) and data and all(map(is_frame, data)):
        return data
    return paths or [data]


def _paths_in(data: object) -> list[str]:
    items = data if isinstance(data, list | tuple) and data and as_path(data[0]) is not None else [data]
    if len(items) > 1 and None in map(as_path, items):
        raise UsageError("a reference in several parts must be all paths")
    return [file for path in map(as_path, items) if path is not None for file in files_named(path, SUFFIXES)]


def files_read(settings: Settings) -> list[object]:
    """Everything that is read beside the runs."""
    several = [
        path for data in (settings.truth, settings.questions, settings.manual, settings.pad) for path in _paths_in(data)
    ]
    return [*several, settings.concepts, settings.ids, settings.seen, settings.decisions]


def _known_keys() -> set[str]:
    columns = (column for benchmark in BENCHMARKS.values() for column in benchmark.truth_schema.columns)
    return {key for column in columns for key in column.keys}


def _clues(container: Container, ids: Sequence[int | str]) -> Clues:
    spellings = {key: container.find(key) or "" for key in _known_keys()}
    record = container.first_record
    return Clues({key: record[found] for key, found in spellings.items() if found in record}, container.metadata, ids)


def _expectation() -> Expectation:
    id_keys = {benchmark.truth_schema.id.name for benchmark in BENCHMARKS.values() if benchmark.unit == "question"}
    field_keys = _known_keys()
    known = set(map(column_name, field_keys))

    def header_fit(table: Table) -> Fit:
        matches = len(known.intersection(table.names))
        if table.header_row > 0:  # between tabs, any line may be an image with concepts of such names
            return Fit.GOOD if matches > 1 and not table.sheet.plain_tabs else Fit.NONE
        first_name = next(filter(None, table.names), "")  # pandas writes its index first, with no name
        return Fit.GOOD if matches > 1 or first_name in known else Fit.NONE

    return Expectation(
        id_keys, header_fit, implied_header, looks_like_lines=_never, is_run=False, field_keys=field_keys
    )


def _never(head: str) -> bool:
    return False
