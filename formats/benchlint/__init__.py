"""Check, repair, convert and score benchmark submissions."""

from importlib import import_module
from typing import TYPE_CHECKING

from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.own import declare
from benchlint.core.errors import BenchlintError, InvalidRunError, UsageError
from benchlint.core.findings import Finding, Report
from benchlint.core.runs import ImageClefRun, RecordRun, Run, VqaRun
from benchlint.core.version import __version__
from benchlint.jobs.check import check
from benchlint.reading.options import Options
from benchlint.reading.shelf import Truth

if TYPE_CHECKING:
    from benchlint.jobs.convert import Conversion, convert, read, write
    from benchlint.jobs.describe import normalize
    from benchlint.jobs.score import compare, read_truth, score
    from benchlint.jobs.score.result import Score
    from benchlint.jobs.table import table
    from benchlint.jobs.table.result import Table
else:
    _ON_DEMAND = {
        **dict.fromkeys(["Conversion", "convert", "read", "write"], "convert"),
        **dict.fromkeys(["Score", "compare", "read_truth", "score"], "score"),
        **dict.fromkeys(["Table", "table"], "table"),
        "normalize": "describe",
    }

    def __getattr__(name: str) -> object:
        """`check` should not wait for the writers, nor for numpy, which scoring needs."""
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'benchlint' has no attribute {name!r}")
        return getattr(import_module(f"benchlint.jobs.{_ON_DEMAND[name]}"), name)


__all__ = [
    "BenchlintError",
    "Benchmark",
    "Conversion",
    "Finding",
    "ImageClefRun",
    "InvalidRunError",
    "Options",
    "RecordRun",
    "Report",
    "Run",
    "Score",
    "Table",
    "Truth",
    "UsageError",
    "VqaRun",
    "__version__",
    "check",
    "compare",
    "convert",
    "declare",
    "normalize",
    "read",
    "read_truth",
    "score",
    "table",
    "write",
]
