"""The benchmarks, one declaration each. Where several fit a file equally, the first is taken."""

from collections.abc import Sequence

from benchlint.benchmarks.chartqa import CHARTQA
from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.docvqa import DOCVQA
from benchlint.benchmarks.gqa import GQA
from benchlint.benchmarks.imageclef import IMAGECLEF
from benchlint.benchmarks.imageclef_medical import IMAGECLEF_MEDICAL
from benchlint.benchmarks.textvqa import TEXTVQA
from benchlint.benchmarks.vizwiz import VIZWIZ
from benchlint.benchmarks.vqa import VQA
from benchlint.core.errors import UsageError
from benchlint.core.wording import unknown

BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in (VQA, TEXTVQA, VIZWIZ, DOCVQA, GQA, CHARTQA, IMAGECLEF, IMAGECLEF_MEDICAL)
}
WORKING_FORMATS = ("json", "jsonl", "csv", "csv-long", "xlsx", "parquet")


def benchmark_named(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        raise UsageError(unknown("benchmark", name, BENCHMARKS))
    return BENCHMARKS[name]


def split_names() -> list[str]:
    return [split for benchmark in BENCHMARKS.values() for split in benchmark.splits]


def benchmark_of_split(split: str) -> Benchmark:
    for benchmark in BENCHMARKS.values():
        if split in benchmark.splits:
            return benchmark
    raise UsageError(unknown("split", split, split_names()))


def format_names() -> list[str]:
    """A benchmark's name stands for its organisers' format."""
    return [*BENCHMARKS, *WORKING_FORMATS]


def container_of_format(name: str) -> str:
    if name not in format_names():
        raise UsageError(unknown("format", name, format_names()))
    return BENCHMARKS[name].upload.container if name in BENCHMARKS else name


def sharing_format(benchmark: Benchmark) -> list[Benchmark]:
    return [other for other in BENCHMARKS.values() if other.record is benchmark.record]


def format_name(benchmark: Benchmark, container: str) -> str:
    """The organisers' format goes by the name of the first benchmark that has it."""
    return sharing_format(benchmark)[0].name if container == benchmark.upload.container else container


def implied_header(rows: Sequence[Sequence[str]]) -> Sequence[str] | None:
    """The header of an upload in CSV, if most of these rows can be told for its records without one."""
    cells: list[object] = [row[1] for row in rows if len(row) == 2 and row[1].strip()]
    misfits = sum(len(row) not in (0, 2) for row in rows)
    for benchmark in BENCHMARKS.values():
        if benchmark.upload.container == "csv" and cells:
            column = benchmark.schema.prediction
            refused = column.refused([column.type.repaired(cell) for cell in cells])
            if 2 * (len(cells) - len(refused)) >= len(cells) + misfits:
                return benchmark.schema.required_keys
    return None
