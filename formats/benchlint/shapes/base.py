"""What a shape does for any benchmark whose schema has it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from typing import Any

from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.table.guard import Guard
from benchlint.core.findings import Findings
from benchlint.core.options import Settings
from benchlint.core.reading import Reading, concatenated
from benchlint.core.runs import Run
from benchlint.reading.opening import Content, Fit
from benchlint.reading.references import References


class Likeness(IntEnum):
    """How much a file that nobody named begins like a run."""

    NONE = 0
    LIKELY = 1
    """It is checked, but never rewritten."""
    CERTAIN = 2


class Shape(ABC):
    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark

    @abstractmethod
    def fit(self, names: Collection[str], settings: Settings) -> Fit:
        """Of a header or a record's keys, as `column_name` spells them."""

    @abstractmethod
    def likeness(self, name: str, head: str) -> Likeness: ...

    @abstractmethod
    def read(self, content: Content, references: References, findings: Findings) -> Reading: ...

    def merged(self, readings: Sequence[Reading]) -> Reading:
        return concatenated(readings)

    def review(self, reading: Reading, references: References, findings: Findings) -> None:  # noqa: B027
        """What only `check` reports."""

    @abstractmethod
    def run(self, reading: Reading, references: References) -> Run[Any, Any]:
        """The typed run, from a reading without repeats or errors."""

    @abstractmethod
    def chunks(self, run: Run[Any, Any], container: str, guard: Guard, *, is_long: bool) -> Iterable[bytes]: ...

    @abstractmethod
    def json_schema(self, references: References) -> dict[str, Any]: ...
