"""From a run that stands beside its truth to every figure of its report."""

from collections.abc import Iterator

import numpy as np

from benchlint.core.errors import UsageError
from benchlint.core.reading import LOGGED_KEY, Reading
from benchlint.core.texts import TextLists
from benchlint.core.version import __version__
from benchlint.core.wording import counted, listed, percent
from benchlint.joining import Evidence
from benchlint.metrics.evaluation import AnswerMetric, Breakdown, Evaluation, Sample
from benchlint.metrics.statistics import Floats, Mean
from benchlint.references.reference import Reference
from benchlint.scoring.context import Context
from benchlint.scoring.diagnosis import Diagnosis, cost_of_stems, diagnose_answers, with_warnings
from benchlint.scoring.entries import Aligned
from benchlint.scoring.groups import groups_of, values_of
from benchlint.scoring.result import Logged, Score
from benchlint.shapes import shape_of

LOGGED_TOLERANCE = 1e-4


def scored(aligned: Aligned, context: Context) -> Score:
    entry, truth, _ = aligned
    benchmark, settings = entry.references.benchmark, entry.references.settings
    metric, sample = benchmark.metric, _sample(aligned, context)
    evaluation = metric.evaluate(sample)
    diagnosis = _diagnosis(aligned, sample, evaluation)
    by_category = {
        name: groups_of(aligned.of_items(lists), evaluation.values) for name, lists in truth.categories.items()
    }
    by_key = {key: groups_of(context.names_under(key, aligned), evaluation.values) for key in settings.by}
    others = {
        name: Mean(values).value for name, values in evaluation.by_protocol.items() if name != evaluation.setting[1]
    }
    details = {f"per_{name}": values_of(groups) for name, groups in by_category.items()}
    by_protocol = {"other_protocols": others, "points_lost": diagnosis.points_lost} if metric.protocols else {}
    label = metric.labels[metric.measure]
    breakdowns = [Breakdown(name.replace("_", " "), label, groups) for name, groups in by_category.items()]
    intervals = {name: measure.interval() for name, measure in evaluation.measures.items()}
    logged_values = _logged_values(entry.reading)
    logged = None if logged_values is None else _logged(logged_values, evaluation)
    item_context = {"question": context.questions, "logged": None if logged_values is None else logged_values.tolist()}
    clusters = None if context.clusters is None else int(context.clusters.max()) + 1
    return Score(
        path=entry.findings.path,
        benchmark=benchmark.name,
        items=len(sample.run),
        of_items=max(len(truth.scored), benchmark.splits[settings.split].records if settings.split else 0),
        partial=settings.partial,
        tidy=settings.tidy,
        clusters=clusters,
        measures={name: measure.value for name, measure in evaluation.measures.items()},
        intervals={name: interval for name, interval in intervals.items() if interval is not None},
        signature=_signature(aligned, evaluation, clusters),
        notes=tuple(entry.findings.notes),
        remarks=[*_remarks_on_log(entry.reading, logged), *_remarks_on_references(aligned), *evaluation.remarks],
        unit=benchmark.unit,
        labels=metric.labels,
        other_protocols=others,
        breakdowns=[*evaluation.breakdowns, *breakdowns],
        by=[Breakdown(key, label, groups) for key, groups in by_key.items()],
        details={**details, **by_protocol, **evaluation.details},
        diagnosis=diagnosis,
        evaluation=evaluation,
        id_key=benchmark.schema.id.name,
        ids=sample.run.ids,
        answers=sample.run.predictions if isinstance(metric, AnswerMetric) else (),
        logged=logged,
        item_context={name: values for name, values in item_context.items() if values is not None},
    )


def _sample(aligned: Aligned, context: Context) -> Sample:
    references, clusters = aligned.entry.references, context.clusters
    settings = references.settings
    return Sample(
        run=shape_of(references.benchmark).run(aligned.entry.reading, references),
        references=aligned.of_items(aligned.truth.answers),
        clusters=clusters if clusters is not None and clusters.max() + 1 < len(clusters) else None,
        protocol=settings.protocol,
        ties=settings.ties,
        seed=settings.seed,
        seen=references.concept_list(settings.seen),
        manual=None
        if settings.manual is None
        else _lists_for(aligned.entry.reading, references.read(settings.manual, "truth")),
    )


def _diagnosis(aligned: Aligned, sample: Sample, evaluation: Evaluation) -> Diagnosis:
    entry, truth, _ = aligned
    metric, report = entry.references.benchmark.metric, entry.report
    if not isinstance(metric, AnswerMetric):
        return with_warnings(Diagnosis(), [], report)
    stems = cost_of_stems(metric, sample, evaluation, aligned.of_items(truth.unstemmed)) if truth.unstemmed else []
    return with_warnings(diagnose_answers(metric, sample, evaluation, entry.habits, report), stems, report)


def _lists_for(reading: Reading, truth: Reference) -> TextLists:
    missing = [key for key in reading.ids if key not in truth.positions]
    if missing:
        raise UsageError(f"{truth.name} lacks {counted(len(missing), 'id')} of the truth: {listed(missing)}")
    return truth.answers.take(np.array([truth.positions[key] for key in reading.ids if key is not None]))


def _logged_values(reading: Reading) -> Floats | None:
    values = reading.carried.get(LOGGED_KEY)
    return 100 * np.array(values, np.float64) if values and set(map(type, values)) <= {int, float, bool} else None


def _logged(values: Floats, evaluation: Evaluation) -> Logged:
    return Logged(Mean(values).value, int((np.abs(values - evaluation.values) > LOGGED_TOLERANCE).sum()))


def _remarks_on_log(reading: Reading, logged: Logged | None) -> Iterator[str]:
    if logged and logged.differing:
        differing = f"{logged.differing:,} of {counted(len(reading), 'item')}"
        yield f"{reading.harness} logged {percent(logged.value)}, and its score differs from ours on {differing}."
    elif logged:
        yield f"{reading.harness} logged {percent(logged.value)}, and agrees on every item."


def _remarks_on_references(aligned: Aligned) -> Iterator[str]:
    entry, truth, rows = aligned
    evidence = Evidence(entry.reading, truth.schema)
    if evidence.has_references and truth.name != entry.findings.path:
        items = range(len(entry.reading))
        differing = len(evidence.differing(items, items if rows is None else rows.tolist(), truth))
        if differing:
            yield f"On {differing:,} of {len(items):,} items its own references differ from the truth's, which count."


def _signature(aligned: Aligned, evaluation: Evaluation, clusters: int | None) -> str:
    """Whatever changes a figure is in it."""
    benchmark, settings = aligned.entry.references.benchmark, aligned.entry.references.settings
    parts = [",".join(evaluation.measures), f"benchmark:{benchmark.name}", ":".join(evaluation.setting)]
    parts.append(f"items:{len(evaluation.values)}")
    if benchmark.unit != "image":
        parts.append("sample:items" if clusters is None else f"sample:{clusters}-images")
    parts += [option for option in ("partial", "tidy") if option in settings.given()]
    parts += [
        f"{option}:{getattr(settings, option)}" for option in ("threshold", "top_k") if option in settings.given()
    ]
    parts += [f"truth:{aligned.truth.digest(benchmark.metric)}", *evaluation.signature]
    return "|".join([*parts, f"seed:{settings.seed}", f"benchlint:{__version__}"])
