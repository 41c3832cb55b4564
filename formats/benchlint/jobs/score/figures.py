"""From a run that stands beside its truth to every figure of its report."""

from benchlint.core.errors import UsageError
from benchlint.core.reading import Reading
from benchlint.core.texts import TextLists
from benchlint.core.wording import counted, listed
from benchlint.jobs.score.context import Context
from benchlint.jobs.score.diagnosis import Diagnosis, cost_of_stems, diagnose_answers, with_warnings
from benchlint.jobs.score.entries import Aligned
from benchlint.jobs.score.groups import groups_of, values_of
from benchlint.jobs.score.remarks import logged_beside, logged_values, remarks_on
from benchlint.jobs.score.result import Score
from benchlint.jobs.score.signature import signature
from benchlint.metrics.evaluation import AnswerMetric, Breakdown, Evaluation, Sample
from benchlint.metrics.measures import Mean
from benchlint.references.reference import Reference
from benchlint.shapes import shape_of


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
        name: Mean(values).value for name, values in evaluation.by_protocol.items() if name != evaluation.setting.value
    }
    details = {f"per_{name}": values_of(groups) for name, groups in by_category.items()}
    by_protocol = {"other_protocols": others, "points_lost": diagnosis.points_lost} if metric.protocols else {}
    label = metric.labels[metric.measure]
    breakdowns = [Breakdown(name.replace("_", " "), label, groups) for name, groups in by_category.items()]
    intervals = {name: measure.interval() for name, measure in evaluation.measures.items()}
    per_item_log = logged_values(entry.reading)
    logged = None if per_item_log is None else logged_beside(per_item_log, evaluation)
    item_context = {"question": context.questions, "logged": None if per_item_log is None else per_item_log.tolist()}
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
        signature=signature(aligned, evaluation, clusters),
        notes=tuple(entry.findings.notes),
        remarks=[*remarks_on(aligned, logged), *evaluation.remarks],
        unit=benchmark.unit,
        labels=metric.labels,
        other_protocols=others,
        breakdowns=[*evaluation.breakdowns, *breakdowns],
        by=[Breakdown(key, label, groups) for key, groups in by_key.items()],
        details={**details, **by_protocol, **evaluation.details},
        diagnosis=diagnosis,
        evaluation=evaluation,
        id_key=entry.id_key or benchmark.schema.id.name,
        ids=sample.run.ids,
        answers=sample.run.predictions if isinstance(metric, AnswerMetric) else (),
        logged=logged,
        item_context={name: values for name, values in item_context.items() if values is not None},
    )


def _sample(aligned: Aligned, context: Context) -> Sample:
    references, clusters = aligned.entry.references, context.clusters
    settings = references.settings
    manual = None if settings.manual is None else references.read(settings.manual, "truth")
    return Sample(
        run=shape_of(references.benchmark).run(aligned.entry.reading, references),
        references=aligned.of_items(aligned.truth.answers),
        clusters=clusters if clusters is not None and clusters.max() + 1 < len(clusters) else None,
        protocol=settings.protocol,
        ties=settings.ties,
        seed=settings.seed,
        seen=references.concept_list(settings.seen),
        manual=None if manual is None else _lists_for(aligned.entry.reading, manual),
    )


def _diagnosis(aligned: Aligned, sample: Sample, evaluation: Evaluation) -> Diagnosis:
    entry, truth, _ = aligned
    metric, report = entry.references.benchmark.metric, entry.report
    if not isinstance(metric, AnswerMetric):
        return with_warnings(Diagnosis(), [], report)
    stems = cost_of_stems(metric, sample, evaluation, aligned.of_items(truth.unstemmed)) if truth.unstemmed else []
    return with_warnings(diagnose_answers(metric, sample, evaluation, entry.habits, report), stems, report)


def _lists_for(reading: Reading, truth: Reference) -> TextLists:
    if not truth.has_all(reading.ids):
        missing = [key for key in reading.ids if key not in truth.positions]
        raise UsageError(f"{truth.name} lacks {counted(len(missing), 'id')} of the truth: {listed(missing)}")
    return truth.answers.take(truth.rows_of(reading.ids))
