"""What a benchmark's declaration says. It is data: reading and the containers handle the files."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchlint.benchmarks.harnesses import Harness, Usage
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings
from benchlint.core.runs import Id
from benchlint.core.wording import quoted, unknown
from benchlint.metrics.evaluation import Insight, Metric
from benchlint.rules.answers import Habit
from benchlint.rules.upload import Purpose
from benchlint.schema.columns import Schema, schema_of
from benchlint.schema.concepts import ScoresType
from benchlint.schema.fields import Role
from benchlint.schema.ids import RowNumberType
from benchlint.schema.items import Items

Check = Callable[[Items, Purpose, Findings], None]
"""Looks at a whole run without repeats."""


PUBLISHED = "its server has closed, and the organisers have published its answers"
NOT_PUBLIC = "its answers are not public; `benchlint convert` writes the file for the organisers"


class Split(NamedTuple):
    records: int
    concepts: int | None = None
    truth: str = ""
    """Where its answers are to be had, for a split whose logs have none."""
    on_hub: tuple[str, str] | None = None
    """The data set on Hugging Face from which lmms-eval takes it, and its split there."""


class Upload(NamedTuple):
    """What the organisers take."""

    container: Literal["json", "mapping", "lines", "csv"] = "json"
    zipped_as: str | None = None
    """The upload is a zip that holds one file of this name."""
    in_order: bool = False
    """The records must follow the list of ids."""
    most_runs: int | None = None
    """For each split."""
    wants_unscored: bool = False
    """It must also have the ids that are not scored."""
    minds_capitals: bool = False
    id_pattern: str | None = None
    """What tells a mapping for this benchmark's, as it has no keys that could."""


class Clues(NamedTuple):
    """What shows which benchmark a reference is for."""

    record: Mapping[str, object]
    """The first, with table headers spelt as the schemas spell them."""
    metadata: Mapping[str, object]
    keys: Sequence[str] = ()
    """All of the first record's."""
    ids: Sequence[Id | None] = ()
    """Known only once it has been read."""


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """One declaration. A wrong one raises UsageError as it is made."""

    name: str
    title: str
    record: type
    """A TypedDict: one record of a run."""
    truth: type
    """A TypedDict: one record of a reference."""
    metric: Metric
    splits: Mapping[str, Split] = field(default_factory=dict)
    recognizes: Callable[[Clues], bool] | None = None
    doubt: Callable[[Items], str | None] | None = None
    """Why it may be the wrong benchmark for these items, asked if nothing named it."""
    habits: Sequence[Habit] = ()
    """What to warn of in the answers, in the order in which the unsafe fixes apply."""
    checks: Sequence[Check] = ()
    insights: Sequence[Insight] = ()
    """What else a report should say of where points go, beside what the metric finds."""
    harnesses: Mapping[Harness, Usage] = field(default_factory=dict)
    upload: Upload = field(default_factory=Upload)
    unit: Literal["question", "image"] = "question"
    like: str | None = None
    """For one that a user has declared, the benchmark whose measure it has."""
    needs: Sequence[str] = ()
    """Optional fields of the truth without which it is not scored, as they were named on purpose."""

    def __post_init__(self) -> None:
        fault = next(self._faults(), None)
        if fault:
            raise UsageError(f"the benchmark {quoted(self.name)} cannot be declared: {fault}")

    def __repr__(self) -> str:
        return f"<Benchmark {self.name}>"

    def _faults(self) -> Iterator[str]:
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", self.name):
            yield "a name has only letters, digits, dots, hyphens and underscores"
        needs: list[tuple[type, Role]] = [(self.record, "prediction"), (self.truth, "references")]
        for record, role in needs:
            schema = schema_of(record)
            for needed in ("id", role):
                if [column.is_required for column in schema.with_role(needed)] != [True]:
                    yield f"{record.__name__} needs exactly one required field whose type has the role {needed}"
            if any(column.is_renamed for column in schema.columns) or schema.config.keys() - {"extra", "strict"}:
                yield f"{record.__name__} has aliases or settings that are not enforced; name and constrain each field"
        for task, split in (item for usage in self.harnesses.values() for item in usage.tasks.items()):
            if split is not None and split not in self.splits:
                yield f"the task {task} has the {unknown('split', split, self.splits)}"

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
        choosing = ("options_key",) if self.truth_schema.with_role("options") else ()
        answering = ("pad", "tidy") if self.unit == "question" else ()
        return {self.id_option, *reading, *answering, *choosing, *self.metric.options}
