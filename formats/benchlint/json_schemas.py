"""JSON Schemas of the formats, the configuration and the JSON reports."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any, NotRequired

from typing_extensions import TypedDict

from benchlint import choosing
from benchlint.benchmark import Benchmark
from benchlint.benchmarks import BENCHMARKS
from benchlint.config import config_schema
from benchlint.core.errors import UsageError
from benchlint.core.findings import Fix, Severity
from benchlint.core.options import Settings
from benchlint.core.wording import unknown
from benchlint.metrics.evaluation import Contrast
from benchlint.references import References, Shelf
from benchlint.schema import adapter, list_of, typed_dict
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
    choosing.refuse_options(choosing.foreign_options(settings, [benchmark] if benchmark else []), settings, name)
    if benchmark:
        schema = shape_of(benchmark).json_schema(References(benchmark, settings, Shelf()))
    else:
        schema = adapter(_OTHERS[name]()).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
