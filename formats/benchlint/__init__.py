"""Check, repair, convert and score benchmark submissions."""

from importlib import import_module
from typing import TYPE_CHECKING

from benchlint.core.errors import BenchlintError, InvalidRunError, UsageError
from benchlint.core.findings import Finding, Report
from benchlint.core.options import Options
from benchlint.core.runs import ImageClefRun, RecordRun, Run, VqaRun
from benchlint.core.version import __version__
from benchlint.jobs.check import check
from benchlint.jobs.describe import normalize

if TYPE_CHECKING:
    from benchlint.jobs.convert import Conversion, convert, read, write
    from benchlint.jobs.score import Score, Truth, compare, read_truth, score
else:

    def __getattr__(name: str) -> object:
        """`check` should not wait for the writers, nor for numpy, which scoring needs."""
        if name not in __all__:
            raise AttributeError(f"module 'benchlint' has no attribute {name!r}")
        module = "jobs.convert" if name in ("Conversion", "convert", "read", "write") else "jobs.score"
        return getattr(import_module(f"benchlint.{module}"), name)


__all__ = [
    "BenchlintError",
    "Conversion",
    "Finding",
    "ImageClefRun",
    "InvalidRunError",
    "Options",
    "RecordRun",
    "Report",
    "Run",
    "Score",
    "Truth",
    "UsageError",
    "VqaRun",
    "__version__",
    "check",
    "compare",
    "convert",
    "normalize",
    "read",
    "read_truth",
    "score",
    "write",
]
