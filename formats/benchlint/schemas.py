"""JSON Schemas of the formats, the configuration and the JSON reports."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any, NotRequired, Unpack

from typing_extensions import TypedDict

from benchlint import registry
from benchlint.config import config_schema
from benchlint.core.columns import adapter
from benchlint.core.errors import UsageError
from benchlint.core.findings import Fix, Severity
from benchlint.core.options import Job, Options
from benchlint.core.wording import unknown
from benchlint.metrics.evaluation import Contrast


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
    format: str
    records: int
    ok: bool
    counts: dict[str, int]
    findings: list[FindingEntry]
    fixed: dict[str, int]
    unchecked: list[str]


class CheckReport(TypedDict):
    files: list[FileEntry]


def _record(name: str, keys: dict[str, Any]) -> Any:
    return TypedDict(name, keys)  # type: ignore[operator]


def _score_report() -> Any:
    contrast = _record("Contrast", dict(Contrast.__annotations__))
    shared = {
        "path": str,
        "items": int,
        "partial": bool,
        "intervals": dict[str, tuple[float, float]],
        "remarks": list[str],
        "advice": str | None,
        "signature": str,
        "versus_first": NotRequired[dict[str, contrast]],  # type: ignore[valid-type]
        "moved": NotRequired[dict[str, float]],
    }
    return reduce(or_, (_record(f"{b.name.title()}Score", shared | b.score_keys()) for b in registry.BENCHMARKS))


_SCHEMAS: dict[str, Callable[[], Any]] = {
    "config": config_schema,
    "check-report": lambda: CheckReport,
    "score-report": _score_report,
    "compare-report": lambda: _record("CompareReport", {"runs": list[_score_report()]}),  # type: ignore[misc]
}
SCHEMA_NAMES = (*(benchmark.name for benchmark in registry.BENCHMARKS), *_SCHEMAS)


def json_schema(name: str, **options: Unpack[Options]) -> dict[str, Any]:
    if name not in SCHEMA_NAMES:
        raise UsageError(unknown("schema", name, SCHEMA_NAMES))
    schema = (
        adapter(_SCHEMAS[name]()).json_schema()
        if name in _SCHEMAS
        else registry.TEXT_FORMATS[name].json_schema(Job(options))
    )
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
