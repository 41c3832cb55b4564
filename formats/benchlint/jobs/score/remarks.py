"""Where a run's own account of itself differs from ours: its logged scores, and its references."""

from collections.abc import Iterator

import numpy as np

from benchlint.core.reading import LOGGED_KEY, Reading
from benchlint.core.wording import counted, percent
from benchlint.jobs.score.entries import Aligned
from benchlint.jobs.score.result import Logged
from benchlint.metrics.evaluation import Evaluation
from benchlint.metrics.measures import Mean
from benchlint.metrics.statistics import Floats
from benchlint.reading.joining import Evidence

LOGGED_TOLERANCE = 1e-4


def logged_values(reading: Reading) -> Floats | None:
    values = reading.carried.get(LOGGED_KEY)
    return 100 * np.array(values, np.float64) if values and set(map(type, values)) <= {int, float, bool} else None


def logged_beside(values: Floats, evaluation: Evaluation) -> Logged:
    return Logged(Mean(values).value, int((np.abs(values - evaluation.values) > LOGGED_TOLERANCE).sum()))


def remarks_on(aligned: Aligned, logged: Logged | None) -> Iterator[str]:
    entry, truth, rows = aligned
    reading = entry.reading
    if logged:
        claim = f"{reading.harness} logged {percent(logged.value)}"
        if entry.references.settings.tidy:
            yield f"{claim} for the answers before tidying."
        elif logged.differing:
            share = f"{logged.differing:,} of {counted(len(reading), 'item')}"
            yield f"{claim}, and its score differs from ours on {share}."
        else:
            yield f"{claim}, and agrees on every item."
    evidence = Evidence(reading, truth.schema)
    if evidence.has_references and not entry.is_the_truth:
        items = range(len(reading))
        differing = len(evidence.differing(items, items if rows is None else rows.tolist(), truth))
        if differing:
            yield f"On {differing:,} of {len(items):,} items its own references differ from the truth's, which count."
