"""What describes the product itself: the JSON Schemas, and the steps of `normalize`."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any, NotRequired

from typing_extensions import TypedDict

from benchlint.benchmarks import BENCHMARKS, benchmark_named
from benchlint.benchmarks.declaration import Benchmark
from benchlint.config import config_schema
from benchlint.core.errors import UsageError
from benchlint.core.findings import Fix, Severity
from benchlint.core.options import Settings
from benchlint.core.wording import unknown
from benchlint.metrics.evaluation import AnswerMetric, Contrast
from benchlint.reading import identify
from benchlint.reading.references import References, Shelf
from benchlint.schema.columns import adapter, list_of, typed_dict
from benchlint.shapes import shape_of

Figures = dict[str, float]


class FindingEntry(TypedDict):
    rule: str
    severity: Severity
    line: int
    column: int
    message: str
    remedy: str
    excerpt: str
    fix: Fix | None


class FileEntry(TypedDict):
    path: str
    benchmark: str | None
    format: str
    records: int
    ok: bool
    counts: dict[str, int]
    findings: list[FindingEntry]
    fixed: dict[str, int]
    unchecked: list[str]


class CheckReport(TypedDict):
    files: list[FileEntry]


def _score_of(benchmark: Benchmark, contrast: Any) -> Any:
    metric = benchmark.metric
    by_protocol = {"protocol": str, "other_protocols": Figures, "points_lost": dict[str, Figures]}
    keys = {
        "path": str,
        "benchmark": str,
        "items": int,
        "partial": bool,
        **dict.fromkeys(metric.labels, float),
        **{f"per_{column.name}": Figures for column in benchmark.truth_schema.with_role("category")},
        **(by_protocol if metric.protocols else {}),
        **metric.detail_types,
        "intervals": dict[str, tuple[float, float]],
        "clusters": int | None,
        "by": dict[str, Figures],
        "warnings": dict[str, int],
        "remarks": list[str],
        "advice": str | None,
        "signature": str,
        "logged": NotRequired[Figures],
        "versus_first": NotRequired[dict[str, contrast]],
        "moved": NotRequired[Figures],
    }
    return typed_dict(f"{benchmark.name.title().replace('-', '')}Score", keys)


def _score_report() -> Any:
    contrast = typed_dict("Contrast", dict(Contrast.__annotations__))
    return reduce(or_, (_score_of(benchmark, contrast) for benchmark in BENCHMARKS.values()))


def _compare_report() -> Any:
    return typed_dict("CompareReport", {"runs": list_of(_score_report())})


def _check_report() -> Any:
    return CheckReport


_OTHERS: dict[str, Callable[[], object]] = {
    "config": config_schema,
    "check-report": _check_report,
    "score-report": _score_report,
    "compare-report": _compare_report,
}


def schema_names() -> list[str]:
    return [*BENCHMARKS, *_OTHERS]


def json_schema(name: str, settings: Settings) -> dict[str, Any]:
    if name not in schema_names():
        raise UsageError(unknown("schema", name, schema_names()))
    benchmark = BENCHMARKS.get(name)
    identify.refuse_options(identify.foreign_options(settings, [benchmark] if benchmark else []), settings, name)
    if benchmark:
        schema = shape_of(benchmark).json_schema(References(benchmark, settings, Shelf()))
    else:
        schema = adapter(_OTHERS[name]()).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def normalize(text: str, protocol: str | None = None, *, benchmark: str = "vqa") -> str:
    """Under the benchmark's default protocol unless one is named, on a question whose references are not unanimous."""
    return explain(text, protocol, benchmark)[-1][1]


def explain(text: str, protocol: str | None, benchmark: str) -> list[tuple[str, str]]:
    """The input, and then the name of each step with the text after it."""
    metric = benchmark_named(benchmark).metric
    if not isinstance(metric, AnswerMetric):
        raise UsageError(f"{benchmark} has no answers to normalize")
    stages = [("input", text)]
    for step in metric.steps(metric.protocol_named(protocol)):
        stages.append((step.__name__.replace("_", " "), step(stages[-1][1])))
    return stages
