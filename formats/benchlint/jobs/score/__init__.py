"""`score` and `compare`: runs against the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from benchlint.core.collector import collection_paused
from benchlint.core.errors import InvalidRunError, UsageError
from benchlint.core.findings import Report
from benchlint.core.options import Data, ScoreOptions, Settings
from benchlint.jobs.score.advice import advice_for
from benchlint.jobs.score.comparison import versus_first
from benchlint.jobs.score.context import Context
from benchlint.jobs.score.entries import Entry, enter, on_common_items
from benchlint.jobs.score.figures import scored
from benchlint.jobs.score.result import Score
from benchlint.jobs.score.truth import read_truth
from benchlint.reading.loading import RunInput
from benchlint.reading.references import Shelf, Truth

__all__ = ["Score", "Truth", "compare", "compare_runs", "read_truth", "score", "score_runs"]


def score(run: RunInput, truth: Data | Truth | None = None, **options: Unpack[ScoreOptions]) -> Score:
    """Score a run, by its own references if there is no truth. Raises InvalidRunError for errors with no safe fix."""
    return score_runs([run], _settings(truth, options))[0]


def compare(
    runs: Sequence[RunInput] | Iterator[RunInput], truth: Data | Truth | None = None, **options: Unpack[ScoreOptions]
) -> list[Score]:
    """Score several runs against a truth that is loaded once, and test each against the first."""
    return compare_runs(list(runs) if isinstance(runs, Iterator) else runs, _settings(truth, options))


def _settings(truth: Data | Truth | None, options: ScoreOptions) -> Settings:
    defaults = truth.options if isinstance(truth, Truth) else {}
    by = options.get("by") or ()
    keys = (by,) if isinstance(by, str) else tuple(by)
    return Settings.of({**defaults, **options, "by": keys}, ScoreOptions, truth=truth)


def compare_runs(runs: Sequence[RunInput], settings: Settings) -> list[Score]:
    if isinstance(runs, str) or len(runs) < 2:
        raise UsageError("compare needs two or more runs")
    return versus_first(score_runs(runs, settings), settings.seed)


@collection_paused()
def score_runs(runs: Sequence[RunInput], settings: Settings, *, shows_questions: bool = True) -> list[Score]:
    shelf, entries, refusals = Shelf(shows_questions=shows_questions), list[Entry](), list[Report]()
    for run in runs:
        try:
            entries.append(enter(run, settings, shelf))
        except InvalidRunError as error:
            refusals += error.reports
    if refusals:
        raise InvalidRunError(refusals)
    aligned = on_common_items(entries)
    context = Context(aligned, shows_questions=shows_questions)
    return [_advised(scored(run, context), run.entry, entries, settings) for run in aligned]


def _advised(result: Score, entry: Entry, entries: Sequence[Entry], settings: Settings) -> Score:
    advice = advice_for(entry, entries, result.diagnosis, settings)
    return replace(result, diagnosis=result.diagnosis._replace(advice=advice))
