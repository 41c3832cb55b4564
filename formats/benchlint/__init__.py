"""Check, repair, convert and score benchmark submissions."""

from typing import TYPE_CHECKING

from benchlint.checking import check
from benchlint.converting import Conversion, convert, read, write
from benchlint.core.errors import BenchlintError, InvalidRunError, UsageError
from benchlint.core.findings import Finding, Report
from benchlint.core.options import Options
from benchlint.core.runs import ImageClefRun, RecordRun, Run, VqaRun
from benchlint.core.version import __version__
from benchlint.normalizing import normalize

if TYPE_CHECKING:
    from benchlint.scoring import Score, Truth, compare, read_truth, score
else:

    def __getattr__(name: str) -> object:
        """Scoring needs numpy, which `check` should not wait for."""
        if name not in __all__:
            raise AttributeError(f"module 'benchlint' has no attribute {name!r}")
        from benchlint import scoring

        return getattr(scoring, name)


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
