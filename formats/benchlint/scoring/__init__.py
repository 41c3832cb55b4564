"""`score` and `compare`: runs against the truth."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from benchlint.core.collector import collection_paused
from benchlint.core.errors import InvalidRunError, UsageError
from benchlint.core.findings import Report
from benchlint.core.options import Data, ScoreOptions, Settings
from benchlint.core.wording import listed
from benchlint.loading import RunInput
from benchlint.metrics.evaluation import Group
from benchlint.metrics.statistics import ROUNDING
from benchlint.references import Shelf, Truth
from benchlint.scoring.entries import Entry, enter, on_common_items
from benchlint.scoring.figures import scored
from benchlint.scoring.result import Score
from benchlint.scoring.truth import read_truth

__all__ = ["Score", "Truth", "compare", "compare_runs", "read_truth", "score", "score_runs"]


def score(run: RunInput, truth: Data | Truth | None = None, **options: Unpack[ScoreOptions]) -> Score:
    """Score a run, by its own references if there is no truth. Raises InvalidRunError for errors with no safe fix."""
    return score_runs([run], _settings(truth, options))[0]


def compare(
    runs: Sequence[RunInput], truth: Data | Truth | None = None, **options: Unpack[ScoreOptions]
) -> list[Score]:
    """Score several runs against a truth that is loaded once, and test each against the first."""
    return compare_runs(runs, _settings(truth, options))


def _settings(truth: Data | Truth | None, options: ScoreOptions) -> Settings:
    defaults = truth.options if isinstance(truth, Truth) else {}
    return Settings.of({**defaults, **options}, ScoreOptions, truth=truth)


def compare_runs(runs: Sequence[RunInput], settings: Settings) -> list[Score]:
    if isinstance(runs, str) or len(runs) < 2:
        raise UsageError("compare needs two or more runs")
    scores = score_runs(runs, settings)
    return [_versus(result, scores[0], settings.seed) for result in scores]


@collection_paused()
def score_runs(runs: Sequence[RunInput], settings: Settings) -> list[Score]:
    shelf, entries, refusals = Shelf(), list[Entry](), list[Report]()
    for run in runs:
        try:
            entries.append(enter(run, settings, shelf))
        except InvalidRunError as error:
            refusals += error.reports
    if refusals:
        raise InvalidRunError(refusals)
    return list(map(scored, on_common_items(entries)))


def _versus(result: Score, first: Score, seed: int) -> Score:
    ours, theirs = result.finest().groups, first.finest().groups
    differing = sorted({group.name for group in ours} ^ {group.name for group in theirs})
    if differing:
        raise UsageError(f"{result.path} and {first.path} do not share {listed(differing)}")
    changes = [new._replace(value=new.value - old.value) for new, old in zip(ours, theirs, strict=True)]
    measures, first_measures = result.evaluation.measures, first.evaluation.measures
    return replace(
        result,
        versus_first={name: measure.versus(first_measures[name], seed) for name, measure in measures.items()},
        moved=sorted((group for group in changes if abs(group.value) > ROUNDING), key=_size_of_change, reverse=True),
    )


def _size_of_change(group: Group) -> float:
    return abs(group.value)
