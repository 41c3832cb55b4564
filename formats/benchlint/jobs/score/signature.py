"""The line that names whatever changes a figure."""

from benchlint.core.version import __version__
from benchlint.jobs.score.entries import Aligned
from benchlint.metrics.digests import digest_of_lines
from benchlint.metrics.evaluation import Evaluation


def signature(aligned: Aligned, evaluation: Evaluation, clusters: int | None) -> str:
    benchmark, settings = aligned.entry.references.benchmark, aligned.entry.references.settings
    parts = [",".join(evaluation.measures), f"benchmark:{benchmark.name}", ":".join(evaluation.setting)]
    parts.append(f"items:{len(evaluation.values)}")
    if benchmark.unit != "image":
        parts.append("sample:items" if clusters is None else f"sample:{clusters}-images")
    parts += [option for option in ("partial", "tidy") if option in settings.given()]
    parts += [
        f"{option}:{getattr(settings, option)}" for option in ("threshold", "top_k") if option in settings.given()
    ]
    if settings.partial:
        parts.append(f"ids:{digest_of_lines(map(str, aligned.entry.reading.ids))}")
    parts += [f"truth:{aligned.truth.digest(benchmark.metric)}", *evaluation.signature]
    return "|".join([*parts, f"seed:{settings.seed}", f"benchlint:{__version__}"])
