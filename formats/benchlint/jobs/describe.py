"""What describes the product itself: the JSON Schemas, and the steps of `normalize`."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any

from typing_extensions import TypedDict

from benchlint.benchmarks import BUILT_IN
from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.declaration import Benchmark
from benchlint.config import config_schema
from benchlint.core.errors import UsageError
from benchlint.core.findings import Fix, Severity
from benchlint.core.wording import unknown
from benchlint.metrics.evaluation import AnswerMetric
from benchlint.reading.matrix.concepts import concept_demand
from benchlint.reading.options import Settings
from benchlint.reading.shelf import References, Shelf
from benchlint.schema.columns import adapter, list_of, typed_dict
from benchlint.schema.concepts import counted_schema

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


def _score_of(benchmark: Benchmark) -> type:
    from benchlint.jobs.score.result import ScoreReport

    metric = benchmark.metric
    by_protocol = {"protocol": str, "other_protocols": Figures, "points_lost": dict[str, Figures]}
    keys = {
        **ScoreReport.__annotations__,
        **dict.fromkeys(metric.labels, float),
        **{f"per_{column.name}": Figures for column in benchmark.truth_schema.with_role("category")},
        **(by_protocol if metric.protocols else {}),
        **metric.detail_types,
    }
    return typed_dict(f"{benchmark.name.title().replace('-', '')}Score", keys)


def _score_report() -> object:
    return reduce(or_, map(_score_of, BUILT_IN.inferred))


def _table_report() -> object:
    from benchlint.jobs.table.result import TableReport

    return TableReport


_OTHERS: dict[str, Callable[[], object]] = {
    "config": config_schema,
    "check-report": lambda: CheckReport,
    "score-report": _score_report,
    "compare-report": lambda: typed_dict("CompareReport", {"runs": list_of(_score_report())}),
    "table-report": _table_report,
}


def schema_names(catalog: Catalog) -> list[str]:
    return [*catalog.benchmarks, *_OTHERS]


def json_schema(name: str, settings: Settings) -> dict[str, Any]:
    if name not in schema_names(settings.catalog):
        raise UsageError(unknown("schema", name, schema_names(settings.catalog)))
    benchmark = settings.catalog.benchmarks.get(name)
    settings.refuse(settings.foreign_options([benchmark] if benchmark else []), name)
    schema = _schema_of_run(benchmark, settings) if benchmark else adapter(_OTHERS[name]()).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _schema_of_run(benchmark: Benchmark, settings: Settings) -> dict[str, object]:
    record = benchmark.record
    if benchmark.is_matrix:
        demand = concept_demand(References(benchmark, settings, Shelf()))
        line = counted_schema(benchmark.schema, demand.size) if demand else record
        return adapter(line).json_schema() | {"title": f"{benchmark.title} line"}
    items = adapter(list_of(record)).json_schema()["$defs"][record.__name__]
    if benchmark.upload.container == "mapping":
        ids, answers = (items["properties"][key] for key in benchmark.schema.required_keys)
        shape = {"minProperties": 1, "propertyNames": ids, "additionalProperties": answers}
        return {"title": f"{benchmark.title} results", "type": "object", **shape}
    return {"title": f"{benchmark.title} results", "type": "array", "minItems": 1, "items": items}


def normalize(text: str, protocol: str | None = None, *, benchmark: str | Benchmark = "vqa") -> str:
    """Under the benchmark's default protocol unless one is named, on a question whose references are not unanimous."""
    return explain(text, protocol, BUILT_IN.named(benchmark) if isinstance(benchmark, str) else benchmark)[-1][1]


def explain(text: str, protocol: str | None, benchmark: Benchmark) -> list[tuple[str, str]]:
    """The input, and then the name of each step with the text after it."""
    metric = benchmark.metric
    if not isinstance(metric, AnswerMetric):
        raise UsageError(f"{benchmark.name} has no answers to normalize")
    stages = [("input", text)]
    for step in metric.steps(metric.protocol_named(protocol)):
        stages.append((step.__name__.replace("_", " "), step(stages[-1][1])))
    return stages
