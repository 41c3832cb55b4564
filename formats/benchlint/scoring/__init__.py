"""`score` and `compare`: runs against the truth."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from benchlint.checking import review
from benchlint.core.coded import Integers
from benchlint.core.collector import collection_paused
from benchlint.core.errors import InvalidRunError, UsageError
from benchlint.core.findings import Findings, Report
from benchlint.core.options import Data, ScoreOptions, Settings, as_path
from benchlint.core.reading import Locator
from benchlint.core.runs import Run
from benchlint.core.version import __version__
from benchlint.core.wording import listed, quoted
from benchlint.loading import Loaded, RunInput, input_name, load_for_use, refusal
from benchlint.metrics.evaluation import AnswerMetric, Breakdown, Evaluation, Group, Sample
from benchlint.metrics.statistics import ROUNDING, Mean
from benchlint.references import Shelf
from benchlint.references.labels import check_names
from benchlint.references.reference import Reference
from benchlint.rules import ids, keys
from benchlint.scoring.diagnosis import diagnose, find_losses
from benchlint.scoring.groups import groups_of
from benchlint.scoring.result import Score

__all__ = ["Score", "compare", "compare_runs", "score", "score_runs"]

FEWEST_TO_SUSPECT = 20


def score(run: RunInput, truth: Data, **options: Unpack[ScoreOptions]) -> Score:
    """Score a run. Raises InvalidRunError if it has errors that no safe fix repairs."""
    return score_runs([run], Settings.of(options, ScoreOptions, truth=truth))[0]


def compare(runs: Sequence[RunInput], truth: Data, **options: Unpack[ScoreOptions]) -> list[Score]:
    """Score several runs against a truth that is loaded once, and test each against the first."""
    return compare_runs(runs, Settings.of(options, ScoreOptions, truth=truth))


def compare_runs(runs: Sequence[RunInput], settings: Settings) -> list[Score]:
    if isinstance(runs, str) or len(runs) < 2:
        raise UsageError("compare needs two or more runs")
    scores = score_runs(runs, settings)
    return [_versus(result, scores[0], settings.seed) for result in scores]


@collection_paused()
def score_runs(runs: Sequence[RunInput], settings: Settings) -> list[Score]:
    shelf, scores, refusals = Shelf(), list[Score](), list[Report]()
    for run in runs:
        try:
            scores.append(_score(run, settings, shelf, scores[0] if scores else None))
        except InvalidRunError as error:
            refusals += error.reports
    if refusals:
        raise InvalidRunError(refusals)
    return scores


def _score(run: RunInput, settings: Settings, shelf: Shelf, first: Score | None) -> Score:
    findings = Findings(input_name(run))
    loaded = load_for_use([run], settings, shelf, findings)
    benchmark, truth, metric = loaded.benchmark, loaded.references.truth, loaded.benchmark.metric
    if truth is None:
        raise UsageError(f"{findings.path} has no references of its own: pass --truth")
    if first and first.benchmark != benchmark.name:
        raise UsageError(f"{findings.path} and {first.path} are runs for different benchmarks")
    if benchmark.is_matrix:
        check_names(truth, loaded.reading.concepts)
    _check_not_the_truth(loaded, truth, findings)
    if findings.blocking:
        raise refusal(findings)
    found, is_editable = review(loaded, findings), loaded.is_editable and not findings.why_unfixable
    # Nothing more can be found, so the file's text need not stay in memory.
    reading = replace(loaded.reading, locator=Locator(findings.path))
    loaded = replace(loaded, reading=reading, as_written=reading, document=None, source=None)

    typed, rows = _in_order_of(truth, loaded.run(), by_id=metric.sorts_items)
    if first and typed.ids != first.ids:  # as can be with --partial
        in_order = replace(reading, ids=typed.ids)
        ids.check_against(in_order, ids.IdList(first.path, list(first.ids)), first.ids, findings)
        raise refusal(findings)
    seen = loaded.references.concept_list(settings.seen)
    references = truth.answers if rows is None else truth.answers.take(rows)
    sample = Sample(typed, references, None, settings.protocol, settings.ties, settings.seed, seen)
    evaluation = metric.evaluate(sample)
    losses = find_losses(metric, sample, evaluation, found) if isinstance(metric, AnswerMetric) else []
    diagnosis = diagnose(losses, as_path(run), settings, is_editable=is_editable)
    by_category = {
        name: groups_of(names if rows is None else names.take(rows), evaluation.values)
        for name, names in truth.categories.items()
    }
    others = {
        name: Mean(values).value for name, values in evaluation.by_protocol.items() if name != evaluation.setting[1]
    }
    details = {f"per_{name}": {group.name: group.value for group in groups} for name, groups in by_category.items()}
    by_protocol = {"other_protocols": others, "points_lost": diagnosis.points_lost} if metric.protocols else {}
    label = metric.labels[metric.measure]
    breakdowns = [Breakdown(name.replace("_", " "), label, groups) for name, groups in by_category.items()]
    intervals = {name: measure.interval() for name, measure in evaluation.measures.items()}
    return Score(
        path=findings.path,
        benchmark=benchmark.name,
        items=len(typed),
        of_items=len(truth.scored),
        partial=settings.partial,
        measures={name: measure.value for name, measure in evaluation.measures.items()},
        intervals={name: interval for name, interval in intervals.items() if interval is not None},
        signature=_signature(loaded, truth, evaluation),
        notes=tuple(findings.notes),
        unit=benchmark.unit,
        labels=metric.labels,
        other_protocols=others,
        breakdowns=[*evaluation.breakdowns, *breakdowns],
        details={**details, **by_protocol, **evaluation.details},
        diagnosis=diagnosis,
        evaluation=evaluation,
        id_key=benchmark.schema.id.name,
        ids=typed.ids,
    )


def _check_not_the_truth(loaded: Loaded, truth: Reference, findings: Findings) -> None:
    """No model is right every time, so then another key of any name probably holds its output."""
    reading = loaded.reading
    if not reading.suspects or len(reading) < FEWEST_TO_SUSPECT or findings.blocking:
        return
    for key, answer in zip(reading.ids, map(str, reading.predictions), strict=True):
        references = truth.answers[truth.positions[key]] if key is not None else []
        if answer.strip().casefold() not in [text.strip().casefold() for text in references]:
            return
    other = reading.suspects[0]
    message = f'"answer" is among the references every time, so the model\'s output may be under {quoted(other)}'
    findings.add(
        keys.AMBIGUOUS_ANSWER, f"{message}; {keys.choice_of_key(other)}", reading.locator.place(0, "prediction")
    )


def _in_order_of(truth: Reference, run: Run[Any, Any], *, by_id: bool) -> tuple[Run[Any, Any], Integers | None]:
    """The run in the order in which it is scored, and its items' rows in the truth; None for all of them in turn."""
    if run.ids == truth.ids and truth.scored is truth.ids and not by_id:
        return run, None
    rows = np.array(list(map(truth.positions.__getitem__, run.ids)))
    order = sorted(range(len(run)), key=run.ids.__getitem__) if by_id else rows.argsort().tolist()
    flags = truth.with_role("scored")
    if flags is not None:
        order = [index for index, row in zip(order, rows[order].tolist(), strict=True) if flags[row] is not False]
    if not order:
        raise UsageError(f"{truth.name} marks none of the run's questions as scored")
    return run.take(order), rows[order]


def _signature(loaded: Loaded, truth: Reference, evaluation: Evaluation) -> str:
    """Whatever changes a figure is in it."""
    settings = loaded.references.settings
    parts = [",".join(evaluation.measures), f"benchmark:{loaded.benchmark.name}", ":".join(evaluation.setting)]
    parts.append(f"items:{len(evaluation.values)}")
    parts += [option for option in ("partial", "tidy") if option in settings.given()]
    parts += [
        f"{option}:{getattr(settings, option)}" for option in ("threshold", "top_k") if option in settings.given()
    ]
    parts += [f"truth:{truth.digest(loaded.benchmark.metric)}", *evaluation.signature]
    return "|".join([*parts, f"seed:{settings.seed}", f"benchlint:{__version__}"])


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
