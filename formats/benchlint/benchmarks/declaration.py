"""What a benchmark's declaration says. It is data: the shapes and containers handle the files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchlint.core.findings import Findings
from benchlint.core.options import Settings
from benchlint.core.reading import Reading
from benchlint.core.runs import Id
from benchlint.metrics.evaluation import Metric
from benchlint.rules.answers import Habit
from benchlint.schema.columns import Schema, schema_of
from benchlint.schema.ids import RowNumberType
from benchlint.schema.scores import ScoresType

Check = Callable[[Reading, Settings, Findings], None]
"""Looks at a whole run without repeats."""


class Split(NamedTuple):
    records: int
    concepts: int | None = None


class Upload(NamedTuple):
    """What the organisers take."""

    container: Literal["json", "lines", "csv"] = "json"
    zipped_as: str | None = None
    """The upload is a zip that holds one file of this name."""
    in_order: bool = False
    """The records must follow the list of ids."""
    most_runs: int | None = None
    """For each split."""


class Clues(NamedTuple):
    """What shows which benchmark a reference is for."""

    record: Mapping[str, object]
    """The first, with table headers spelt as the schemas spell them."""
    metadata: Mapping[str, object]
    ids: Sequence[Id]


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """One declaration."""

    name: str
    title: str
    record: type
    """A TypedDict: one record of a run."""
    truth: type
    """A TypedDict: one record of a reference."""
    metric: Metric
    splits: Mapping[str, Split] = field(default_factory=dict)
    recognizes: Callable[[Clues], bool] | None = None
    habits: Sequence[Habit] = ()
    """What to warn of in the answers, in the order in which the unsafe fixes apply."""
    checks: Sequence[Check] = ()
    upload: Upload = field(default_factory=Upload)
    unit: Literal["question", "image"] = "question"

    @property
    def schema(self) -> Schema:
        return schema_of(self.record)

    @property
    def truth_schema(self) -> Schema:
        return schema_of(self.truth)

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.schema.prediction.type, ScoresType)

    @property
    def goes_by_row(self) -> bool:
        return isinstance(self.truth_schema.id.type, RowNumberType)

    @property
    def id_option(self) -> str:
        """The option that names the ids which a run must have."""
        return "questions" if self.unit == "question" else "ids"

    @property
    def options(self) -> set[str]:
        """Those of the options that only some benchmarks take."""
        reading = ("concepts", "decisions", "threshold", "top_k") if self.is_matrix else ("answer_key", "truth_key")
        answering = ("pad", "tidy") if self.unit == "question" else ()
        return {self.id_option, *reading, *answering, *self.metric.options}
