"""The references that a command names, each read once however many runs use it."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TypeVar, cast

from benchlint.benchmarks.declaration import Benchmark, Clues
from benchlint.benchmarks.harnesses import LMMS_EVAL
from benchlint.containers.base import Container
from benchlint.containers.document import Document
from benchlint.containers.memory import is_frame
from benchlint.containers.source import files_named
from benchlint.core.errors import BenchlintError, UnreadableError, UsageError
from benchlint.core.options import as_path
from benchlint.core.wording import listed
from benchlint.reading.identify import clues_of, identify
from benchlint.reading.opening import SUFFIXES, Content, expecting_a_reference, expecting_a_run, open_input
from benchlint.reading.options import Settings
from benchlint.reading.references import Use, read_concepts, read_ids, read_reference, unusable
from benchlint.reading.side_files import cached_truth
from benchlint.schema.items import Items

T = TypeVar("T")
Kept = dict[Hashable, tuple[object, object]]


class Truth:
    """A truth from `read_truth`. It keeps what has been read from it, so that no score reads it again."""

    def __init__(self, data: object, options: Mapping[str, object]) -> None:
        self.options = options
        """Those that it was read with, which hold for its scores too."""
        self.kept: Kept = {"contents": (data, Shelf().contents(data, "truth", Settings.of(options)))}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process reads it again, from the same paths or data."""
        return Truth, (self.kept["contents"][0], self.options)

    def __repr__(self) -> str:
        contents = cast(list[Content], self.kept["contents"][1])
        return f"<Truth from {listed([getattr(content, 'name', 'a matrix') for content in contents])}>"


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

    def contents(self, data: object, use: Use, settings: Settings) -> list[Content]:
        """Its files or frames, opened but not read."""

        def read() -> list[Content]:
            expectation = expecting_a_reference(settings)
            try:
                return [open_input(part, f"<{use}>", expectation).content for part in _parts_of(data)]
            except UnreadableError as error:
                raise unusable(use, error.place, error.message) from None

        return self.get(data, "contents", read)

    def containers(self, settings: Settings) -> Iterator[Container]:
        """Those of the truth and the questions."""
        named: dict[Use, object] = {"truth": settings.truth, "questions": settings.questions}
        for use, data in named.items():
            contents = [] if data is None else self.contents(data, use, settings)
            yield from (content for content in contents if isinstance(content, Container))


class References:
    """Those of one command, as one benchmark reads them."""

    def __init__(self, benchmark: Benchmark, settings: Settings, shelf: Shelf) -> None:
        self.benchmark = benchmark
        self.settings = settings
        self.shelf = shelf

    @cached_property
    def truth(self) -> Items | None:
        return None if self.settings.truth is None else self.read(self.settings.truth, "truth")

    @cached_property
    def questions(self) -> Items | None:
        return None if self.settings.questions is None else self.read(self.settings.questions, "questions")

    @cached_property
    def concepts(self) -> tuple[str, ...] | None:
        return self.concept_list(self.settings.concepts)

    @cached_property
    def ids(self) -> Items | None:
        data, column = self.settings.ids, self.benchmark.schema.id

        def read() -> Items:
            if as_path(data) is None:
                return read_ids(data, column)
            content, *others = self.shelf.contents(data, "ids", self.settings)
            if others:
                raise UsageError(f"--ids takes one file, but {as_path(data)} stands for {1 + len(others):,}")
            schema = self.benchmark.truth_schema
            if isinstance(content, Container) and any(map(content.find, schema.id.keys)):
                return read_reference([content], schema, "ids")  # such as a truth, or a table of ids
            return read_ids(content if isinstance(content, Document) else getattr(content, "document", data), column)

        return None if data is None else self.shelf.get(data, column, read)

    def concept_list(self, data: object) -> tuple[str, ...] | None:
        return None if data is None else self.shelf.get(data, "concepts", partial(read_concepts, data))

    def read(self, data: object, use: Use) -> Items:
        schema, id_key = self.benchmark.truth_schema, self.settings.id_key

        def read() -> Items:
            containers = [self._container(content, use) for content in self.shelf.contents(data, use, self.settings)]
            return read_reference(containers, schema, use, id_key, keeps_questions=self.shelf.shows_questions)

        return self.shelf.get(data, (schema, use, id_key), read)

    def clues(self) -> Iterator[tuple[str, Clues]]:
        """What the references show once they are read: some signs lie in their ids, or after their records."""
        read: list[tuple[Use, object]] = [("truth", self.settings.truth), ("questions", self.settings.questions)]
        for use, data in read:
            first = None if data is None else self.shelf.contents(data, use, self.settings)[0]
            if isinstance(first, Container):
                items = self.read(data, use)
                yield items.name, clues_of(first, self.settings, items.ids)

    def _container(self, content: Content, use: Use) -> Container:
        if self.benchmark.is_matrix:
            from benchlint.reading.matrix.labels import as_labels

            return as_labels(content, self.benchmark.truth_schema, self.concepts, self.ids)
        if not isinstance(content, Container):
            name = getattr(content, "name", "a matrix")
            raise UsageError(f"{name}: cannot be used as the {use}: it is neither JSON nor a table with a known header")
        record, schema = content.first_record, self.benchmark.schema
        is_one_answer = not str(record.get(schema.prediction.name)).startswith("[")
        is_like_run = set(record) == set(schema.required_keys) and is_one_answer
        if is_like_run and self.benchmark.unit == "question" and not self.settings.benchmark:
            raise UsageError(
                f"{content.name}: cannot be used as the {use}: it looks like a run; are the two the wrong way "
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


def cached_truths(runs: Sequence[object], settings: Settings, split: str | None = None) -> dict[str, tuple[str, ...]]:
    """By split, as in the settings. Hugging Face's cache serves only if nothing else does."""
    paths = [path for path in map(as_path, runs) if path and os.path.isfile(path)]
    tasks = filter(None, (settings.catalog.task_of_file(LMMS_EVAL, path) for path in paths))
    split = split or settings.split or next((task.split for task in tasks), None)
    if split is None or settings.truth is not None or settings.truth_key:
        return {}
    benchmark = settings.catalog.of_split(split)
    files = cached_truth(benchmark.splits[split]) if settings.truths.keys().isdisjoint([split, benchmark.name]) else ()
    return {split: files} if files and not any(_has_references(path, settings) for path in paths) else {}


def _has_references(path: str, settings: Settings) -> bool:
    with suppress(BenchlintError):
        keys = identify(path, open_input(path, path, expecting_a_run(settings)).content, settings).keys
        return keys is not None and any(column.role == "references" for column in keys.carried)
    return False


def files_read(settings: Settings) -> list[object]:
    """Everything that is read beside the runs."""
    several = [
        path for data in (settings.truth, settings.questions, settings.manual, settings.pad) for path in _paths_in(data)
    ]
    return [*several, settings.concepts, settings.ids, settings.seen, settings.decisions]
