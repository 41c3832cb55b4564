"""Check, repair, convert and score VQA and ImageCLEF 2013 submissions."""

from benchlint.checking import check
from benchlint.converting import Conversion, convert, read, write
from benchlint.core.errors import BenchlintError, InvalidRunError, UsageError
from benchlint.core.findings import Finding, Report
from benchlint.core.options import Options
from benchlint.core.runs import Run
from benchlint.core.version import __version__
from benchlint.metrics.normalizer import normalize
from benchlint.scoring import Score, compare, score
from benchlint.shapes.matrix.run import ImageClefRun
from benchlint.vqa.run import VqaRun

__all__ = [
    "BenchlintError",
    "Conversion",
    "Finding",
    "ImageClefRun",
    "InvalidRunError",
    "Options",
    "Report",
    "Run",
    "Score",
    "UsageError",
    "VqaRun",
    "__version__",
    "check",
    "compare",
    "convert",
    "normalize",
    "read",
    "score",
    "write",
]
