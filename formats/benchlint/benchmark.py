"""What a benchmark provides. Commands know benchmarks only through this interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, Generic, NamedTuple

from benchlint.containers.document import Document
from benchlint.containers.table import Table
from benchlint.containers.table_writer import Tabulation
from benchlint.core.findings import Findings
from benchlint.core.options import Data, Job, Options
from benchlint.core.rules import Rule
from benchlint.core.runs import Reading, RunType
from benchlint.metrics.evaluation import Evaluation, Method, Truth
from benchlint.rules.ids import ExpectedIds, Split


class Fit(IntEnum):
    """How much some content looks like a benchmark's run. The best fit reads it."""

    NONE = 0
    FAINT = 1
    GOOD = 2
    EXACT = 3


class Adjustments(NamedTuple):
    """Changes that `convert` makes on request. Decisions are among the options: reading needs them."""

    pad: Data | None = None
    tidy: bool = False

    def asked(self, options: Options) -> set[str]:
        deciding = {key.replace("_", "-"): options.get(key) for key in ("decisions", "threshold", "top_k")}
        return {flag for flag, value in (deciding | self._asdict()).items() if value is not None and value is not False}


class Benchmark(ABC, Generic[RunType]):
    name: str
    """Also the name of the organisers' own format."""
    title: str
    rules: Sequence[Rule]
    splits: Mapping[str, Split]
    suffixes: Mapping[str, str]
    """File suffixes of the benchmark's text formats, with their format names."""
    table_forms: Sequence[str] = ("csv",)
    adjustments: Sequence[str] = ()
    """The flags of `convert` that `adjusted` serves."""
    reference_options: Sequence[str]
    """The options that name reference files; the first is the one that gives the ids."""

    @abstractmethod
    def text_fit(self, head: str, suffix: str) -> Fit: ...

    @abstractmethod
    def table_fit(self, table: Table, job: Job) -> Fit:
        """Below GOOD, a header counts only in a file that is named as a table."""

    @abstractmethod
    def begins_like_run(self, head: str) -> bool:
        """The strict test that tells runs from the other files of a repository."""

    def is_certainly_run(self, head: str) -> bool:
        """Only then may a hook rewrite it."""
        return self.begins_like_run(head)

    @abstractmethod
    def read_text(self, document: Document, named: str | None, job: Job, findings: Findings) -> Reading[RunType]:
        """`named` is the format that the file's suffix or an option promises."""

    @abstractmethod
    def read_table(self, table: Table, job: Job, findings: Findings) -> Reading[RunType]: ...

    @abstractmethod
    def read_memory(self, data: object, job: Job, findings: Findings) -> Reading[RunType] | None:
        """None if the data is not of this benchmark's kind."""

    @abstractmethod
    def expected_ids(self, job: Job) -> ExpectedIds | None: ...

    def check_references(self, reading: Reading[RunType], job: Job, findings: Findings) -> None:
        """Errors against the references, beyond those about ids."""

    @abstractmethod
    def review(self, reading: Reading[RunType], distinct: int, job: Job, findings: Findings) -> None:
        """What only `check` reports: warnings about the run as a whole, and the server's own demands."""

    def aligned(self, readings: Sequence[Reading[RunType]]) -> list[RunType]:
        """The runs in a form in which their columns can be joined."""
        return [reading.run for reading in readings]

    def adjusted(self, reading: Reading[RunType], adjustments: Adjustments, job: Job) -> RunType:
        return reading.run

    @abstractmethod
    def text_chunks(self, run: RunType, format_name: str, job: Job) -> Iterable[bytes]: ...

    @abstractmethod
    def tabulate(self, run: RunType, form: str) -> Tabulation: ...

    @abstractmethod
    def read_truth(self, truth: Data, job: Job) -> Truth: ...

    @abstractmethod
    def evaluate(self, reading: Reading[RunType], truth: Any, method: Method, job: Job) -> Evaluation: ...

    @abstractmethod
    def json_schema(self, job: Job) -> dict[str, Any]: ...

    @abstractmethod
    def score_keys(self) -> dict[str, Any]:
        """The benchmark's own keys in the JSON report of a score, with their types."""
