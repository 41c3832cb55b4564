"""`score`, `compare` and `read_truth`: runs against the truth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from benchlint.benchmarks.declaration import Benchmark
from benchlint.core.errors import InvalidRunError, UsageError
from benchlint.core.findings import Report
from benchlint.core.options import Data
from benchlint.core.progress import collection_paused
from benchlint.core.wording import listed
from benchlint.jobs.score.diagnosis import advice_for, warnings_among
from benchlint.jobs.score.entries import Common, Entry, enter
from benchlint.jobs.score.examples import changed, missed
from benchlint.jobs.score.figures import scored
from benchlint.jobs.score.result import Score
from benchlint.metrics.contrast import Contrast
from benchlint.metrics.evaluation import Group
from benchlint.metrics.permutation import holm
from benchlint.metrics.statistics import ROUNDING
from benchlint.reading.identify import Sign, choose, clues_of, signs_of_references
from benchlint.reading.loading import RunInput
from benchlint.reading.options import ScoreOptions, Settings
from benchlint.reading.shelf import References, Shelf, Truth, cached_truths


def score(run: RunInput, truth: Data | Truth | None = None, **options: Unpack[ScoreOptions]) -> Score:
    """Score a run, by its own references if there is no truth. Raises InvalidRunError for errors with no safe fix."""
    return score_runs([run], _settings(truth, options))[0]


def compare(
    runs: Sequence[RunInput] | Iterator[RunInput] | Mapping[str, RunInput],
    truth: Data | Truth | None = None,
    **options: Unpack[ScoreOptions],
) -> list[Score]:
    """Score several runs against a truth that is loaded once, and test each against the first. Keys name the runs."""
    if isinstance(runs, Mapping):
        scores = compare_runs(list(runs.values()), _settings(truth, options))
        return [replace(score, path=name) for name, score in zip(runs, scores, strict=True)]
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
    settings = replace(settings, truths={**settings.truths, **cached_truths(runs, settings)})
    for run in runs:
        try:
            entries.append(enter(run, settings, shelf))
        except InvalidRunError as error:
            refusals += error.reports
    if refusals:
        raise InvalidRunError(refusals)
    common, scores = Common(entries), list[Score]()
    for entry, items, warnings in zip(entries, common.runs, warnings_among(entries, common.runs), strict=True):
        result = scored(entry, items, common)
        advice = advice_for(entry, entries, result.diagnosis, settings)
        if len(runs) == 1:
            examples = missed(result, common, settings.examples)
        else:
            examples = changed(result, scores[0], common, settings.examples) if scores else []
        diagnosis = result.diagnosis.including(warnings)._replace(advice=advice)
        scores.append(replace(result, diagnosis=diagnosis, examples=examples))
    return scores


def versus_first(scores: Sequence[Score], seed: int) -> list[Score]:
    first = scores[0]
    moved = [_moved(score, first) for score in scores]
    contrasts = {name: _contrasts(scores, name, seed) for name in first.measures}
    return [
        replace(
            score,
            versus_first={name: of_runs[number] for name, of_runs in contrasts.items()},
            moved=moved[number],
            item_context={**score.item_context, "change": (score.evaluation.values - first.evaluation.values).tolist()},
        )
        for number, score in enumerate(scores)
    ]


def _contrasts(scores: Sequence[Score], name: str, seed: int) -> list[Contrast]:
    """The first run against itself is no test, so Holm's correction does not count it."""
    measures = [score.evaluation.measures[name] for score in scores]
    itself, *others = (measure.versus(measures[0], seed) for measure in measures)
    corrected = holm([contrast.p_value for contrast in others])
    return [
        itself._replace(interval=(0.0, 0.0)),
        *(contrast._replace(p_holm=p_holm) for contrast, p_holm in zip(others, corrected, strict=True)),
    ]


def _moved(score: Score, first: Score) -> list[Group]:
    ours, theirs = score.finest().groups, first.finest().groups
    differing = sorted({group.name for group in ours} ^ {group.name for group in theirs})
    if differing:
        raise UsageError(f"{score.path} and {first.path} do not share {listed(differing)}")
    changes = [new._replace(value=new.value - old.value) for new, old in zip(ours, theirs, strict=True)]
    return sorted((group for group in changes if abs(group.value) > ROUNDING), key=_size_of_change, reverse=True)


def _size_of_change(group: Group) -> float:
    return abs(group.value)


@collection_paused()
def read_truth(
    truth: Data, *, benchmark: str | Benchmark | None = None, concepts: Data | None = None, ids: Data | None = None
) -> Truth:
    """Read a truth for any number of calls to `score` and `compare`. `ids` names the rows of a matrix."""
    options = {
        name: value for name, value in {"benchmark": benchmark, "concepts": concepts}.items() if value is not None
    }
    loaded, shelf = Truth(truth, options), Shelf(shows_questions=True)
    settings = Settings.of(options, truth=loaded, ids=ids)
    heads = [(container.name, clues_of(container, settings)) for container in shelf.containers(settings)]
    signs = signs_of_references(heads, settings)
    if concepts is not None or not heads:
        signs.append(Sign("the truth", [it for it in settings.candidates if it.is_matrix]))
    # If nothing tells its benchmark, the first run will, and it is read then.
    if benchmark or signs:
        chosen = choose(signs, settings)
        settings.refuse(settings.foreign_options([chosen]), f"{chosen.title} runs")
        References(chosen, settings, shelf).read(loaded, "truth")
    return loaded
