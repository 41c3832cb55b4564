"""The options that say how to read a run and what to hold it against."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

from typing_extensions import TypedDict

from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.wording import unknown

T = TypeVar("T")
StrPath = str | os.PathLike[str]
Data = StrPath | Iterable[Any]
"""A path, or the same content in memory."""


class Options(TypedDict, total=False):
    """Keyword arguments of the public functions, named like the flags. `format` is `--from`."""

    split: str | None
    questions: Data | None
    concepts: Data | None
    ids: Data | None
    format: str | None
    id_key: str | None
    answer_key: str | None
    encoding: str | None
    guard: bool
    decisions: Data | None
    threshold: float | None
    top_k: int | None


FILE_OPTIONS = ("questions", "concepts", "ids", "decisions")


def as_path(data: object) -> str | None:
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None


class Job:
    """Options, with what the runs of one command share: loaded references, and notes for the user."""

    def __init__(self, options: Options, *, submission: bool = False, parent: "Job | None" = None) -> None:
        for name in options.keys() - Options.__optional_keys__:
            raise UsageError(unknown("option", name, sorted(Options.__optional_keys__)))
        self.options = options
        self.submission = submission
        self.on_conflict: str | None = None
        self.notes: list[str] = parent.notes if parent else []
        self.uploads: dict[str, list[str]] = parent.uploads if parent else {}
        """The runs offered for each split, for benchmarks with a quota."""
        self._loaded: dict[object, Any] = parent._loaded if parent else {}

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def load(self, data: Any, loader: Callable[[Any], T]) -> T:
        """Load a reference once, however many runs use it."""
        path = as_path(data)
        key = (loader, os.path.realpath(path) if path else id(data))
        if key not in self._loaded:
            try:
                self._loaded[key] = loader(data)
            except UnreadableError as error:
                raise UsageError(str(error)) from None
        return cast(T, self._loaded[key])

    def reference(self, option: str, loader: Callable[[Any], T]) -> T | None:
        data = cast(Mapping[str, Any], self.options).get(option)
        return None if data is None else self.load(data, loader)
