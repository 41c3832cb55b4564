"""A set of benchmarks, with the names of their splits, tasks and formats. Whatever chooses among them is given one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import LMMS_EVAL, Harness, Usage
from benchlint.core.errors import UsageError
from benchlint.core.wording import quoted, unknown

WORKING_FORMATS = ("json", "jsonl", "csv", "csv-long", "xlsx", "parquet")


class Task(NamedTuple):
    """What a harness's name for a data set stands for."""

    name: str
    benchmark: Benchmark
    split: str | None
    rows: int | None
    """How many a whole run has."""


class Catalog:
    """Where several benchmarks fit a file equally, the first is taken."""

    def __init__(
        self, inferred: Sequence[Benchmark], declared: Sequence[Benchmark] = (), tasks: Mapping[str, str] = {}
    ) -> None:
        """`tasks` are further names of harnesses, each for a benchmark or a split."""
        self._tasks = tasks
        self.inferred = inferred
        """Those that a file can be recognized for. The others are chosen only by name."""
        self.default = inferred[0]
        """For a file that shows no sign of any."""
        self.benchmarks = {benchmark.name: benchmark for benchmark in (*inferred, *declared)}
        self.splits = {split: benchmark for benchmark in self.benchmarks.values() for split in benchmark.splits}
        self.formats = [*self.benchmarks, *WORKING_FORMATS]
        """A benchmark's name stands for its organisers' format."""

    def including(self, declared: Sequence[Benchmark], tasks: Mapping[str, str] = {}) -> "Catalog":
        added = [benchmark for benchmark in declared if benchmark not in self.inferred]
        for benchmark in added:
            if benchmark.name in (*self.formats, *self.splits):
                raise UsageError(f"the name {quoted(benchmark.name)} is taken by one of benchlint's own")
        return Catalog(self.inferred, added, tasks)

    def named(self, name: str) -> Benchmark:
        if name not in self.benchmarks:
            raise UsageError(unknown("benchmark", name, self.benchmarks))
        return self.benchmarks[name]

    def of_split(self, split: str) -> Benchmark:
        if split not in self.splits:
            raise UsageError(unknown("split", split, self.splits))
        return self.splits[split]

    def task(self, harness: Harness, name: str) -> Task | None:
        """lmms-eval's `_lite` tasks are a part of the split."""
        meant = self._tasks.get(name)
        if meant is not None and meant in self.splits:
            return Task(name, self.splits[meant], meant, self.splits[meant].splits[meant].records)
        if meant is not None:
            return Task(name, self.named(meant), None, None)
        for benchmark in self.benchmarks.values():
            usage = benchmark.harnesses.get(harness, Usage())
            if name in usage.tasks:
                split = usage.tasks[name]
                return Task(
                    name, benchmark, split, usage.rows.get(name, benchmark.splits[split].records) if split else None
                )
            if harness is LMMS_EVAL and name.removesuffix("_lite") in usage.tasks:
                return Task(name, benchmark, None, None)
        return None

    def task_of_file(self, harness: Harness, path: str) -> Task | None:
        return next(filter(None, (self.task(harness, name) for name in harness.task_names(path))), None)

    def container_of_format(self, name: str) -> str:
        if name not in self.formats:
            raise UsageError(unknown("format", name, self.formats))
        return self.benchmarks[name].upload.container if name in self.benchmarks else name

    def sharing_format(self, benchmark: Benchmark) -> list[Benchmark]:
        return [other for other in self.benchmarks.values() if other.record is benchmark.record]

    def told_by_keys(self, benchmark: Benchmark) -> Benchmark | None:
        """What a plain run of it is taken for, with no other sign."""
        return next((it for it in self.inferred if it.schema.required_keys == benchmark.schema.required_keys), None)

    def format_name(self, benchmark: Benchmark, container: str) -> str:
        """The organisers' format goes by the name of the first benchmark that has it."""
        return self.sharing_format(benchmark)[0].name if container == benchmark.upload.container else container

    def implied_header(self, rows: Sequence[Sequence[str]]) -> Sequence[str] | None:
        """The header of an upload in CSV, if most of these rows can be told for its records without one."""
        cells: list[object] = [row[1] for row in rows if len(row) == 2 and row[1].strip()]
        misfits = sum(len(row) not in (0, 2) for row in rows)
        for benchmark in self.inferred:
            if benchmark.upload.container == "csv" and cells:
                column = benchmark.schema.prediction
                refused = column.refused([column.type.repaired(cell) for cell in cells])
                if 2 * (len(cells) - len(refused)) >= len(cells) + misfits:
                    return benchmark.schema.required_keys
        return None
