"""From a run that stands beside its truth to every figure of its report."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from benchlint.core.texts import TextLists, digest_of_lines
from benchlint.core.version import __version__
from benchlint.core.wording import counted, natural_order, percent, quoted
from benchlint.jobs.score.diagnosis import diagnose
from benchlint.jobs.score.entries import Common, Entry
from benchlint.jobs.score.result import Logged, Score, values_of
from benchlint.metrics.contrast import Measure
from benchlint.metrics.evaluation import AnswerMetric, Breakdown, Evaluation, Group, Marked, Marks, Method
from benchlint.metrics.statistics import ROUNDING, Floats
from benchlint.reading.gates import notes_on_gaps
from benchlint.reading.identify import Plan
from benchlint.reading.joining import Evidence
from benchlint.schema.items import Items

LOGGED_TOLERANCE = 1e-4


def scored(entry: Entry, run: Items, common: Common, *, compares_protocols: bool = True) -> Score:
    benchmark, settings, plan = common.benchmark, entry.plan.settings, entry.plan
    metric, items = benchmark.metric, common.with_run(run)
    images = None if common.clusters is None else int(common.clusters.max()) + 1
    method = Method(
        protocol=settings.protocol,
        ties=settings.ties,
        seed=settings.seed,
        seen=entry.references.concept_list(settings.seen),
        clusters=common.clusters if images != len(items) else None,
        partial=settings.partial,
        compares_protocols=compares_protocols,
    )
    evaluation = metric.evaluate(items, method)
    if not -ROUNDING <= evaluation.values.min() <= evaluation.values.max() <= 100 + ROUNDING:
        raise ArithmeticError("an item's value lies outside the scale")
    label, protocol = metric.labels[metric.measure], evaluation.setting.value

    in_category = evaluation.in_category or evaluation.headline
    categories = {
        column.name: groups_of(cast(TextLists | None, items.columns.get(column)), in_category)
        for column in benchmark.truth_schema.with_role("category")
    }
    by = {
        key: groups_of(common.names_under(key, run), in_category if key in categories else evaluation.headline)
        for key in settings.by
    }
    marked = {}
    if isinstance(metric, AnswerMetric):
        marked = {name: Marked(metric, items, name, marks) for name, marks in evaluation.by_protocol.items()}
    diagnosis = diagnose(marked, protocol, entry)
    others = {name: it.value() for name, it in marked.items() if name != protocol}
    details: dict[str, object] = {f"per_{name}": values_of(groups) for name, groups in categories.items()}
    if marked:
        details |= {"other_protocols": others, "points_lost": diagnosis.points_lost}

    intervals = {name: measure.interval() for name, measure in evaluation.measures.items()}
    verdicts = _verdicts(run)
    logged = _logged(plan, verdicts, marked[protocol]) if marked else None
    context = {
        "question": common.questions if entry.references.shelf.shows_questions else None,
        "logged": None if verdicts is None else verdicts.tolist(),
    }
    return Score(
        path=entry.findings.path,
        benchmark=benchmark.name,
        items=len(items),
        of_items=max(len(common.truth.scored), benchmark.splits[plan.split].records if plan.split else 0),
        partial=settings.partial,
        tidy=settings.tidy,
        clusters=images,
        measures={name: measure.value for name, measure in evaluation.measures.items()},
        intervals={name: interval for name, interval in intervals.items() if interval is not None},
        signature=_signature(plan, common, evaluation, images),
        notes=(*entry.findings.notes, *notes_on_gaps(items)),
        remarks=[*_remarks(entry, run, common, logged, evaluation.headline.value), *evaluation.remarks],
        sources=list(_sources(entry, common)),
        unit=benchmark.unit,
        labels=metric.labels,
        other_protocols=others,
        breakdowns=[
            *evaluation.breakdowns,
            *(Breakdown(name.replace("_", " "), label, groups) for name, groups in categories.items()),
        ],
        by=[Breakdown(key, label, groups) for key, groups in by.items()],
        details={**details, **evaluation.details},
        diagnosis=diagnosis,
        evaluation=evaluation,
        id_key=common.id_key,
        ids=items.ids,
        answers=items.answers if marked else (),
        logged=logged,
        item_context={name: values for name, values in context.items() if values is not None},
    )


def groups_of(names: TextLists | None, measure: Measure) -> list[Group]:
    """An item counts under each of its names. Spellings that differ in case or outer spaces are one name."""
    if names is None or not len(names.codes):
        return []
    times = np.bincount(names.codes, minlength=len(names.vocabulary))
    commonest: dict[str, int] = {}
    for code in np.argsort(-times, kind="stable").tolist():
        commonest.setdefault(names.vocabulary[code].strip().casefold(), code)
    meant = np.array([commonest[name.strip().casefold()] for name in names.vocabulary], np.int64)
    pairs = np.sort(meant[names.codes] * len(names) + names.owners())
    codes, rows = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(names))  # an item may have one name twice
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    groups = []
    for code, members in zip(codes[starts].tolist(), np.split(rows, starts[1:]), strict=True):
        part = measure.subset(members)
        groups.append(Group(names.vocabulary[code], part.value, len(members), part.scale))
    return sorted(groups, key=lambda group: natural_order(group.name))


def _verdicts(run: Items) -> Floats | None:
    """What the harness gave each item, from 0 to 100."""
    values = run.values("logged")
    return 100 * np.array(values, np.float64) if values and None not in values else None


def _logged(plan: Plan, verdicts: Floats | None, run: Marked) -> Logged | None:
    """The figure of the side file, or else what the verdicts come to."""
    figure = None
    if plan.harness and len(run.items) >= (plan.account.done or 0):  # otherwise, its figure is for other items
        figure = plan.account.figure(plan.harness, plan.benchmark, run.metric.measure)
    if verdicts is None:
        return None if figure is None else Logged(figure, None)
    differing = int((np.abs(verdicts - run.marks.earned) > LOGGED_TOLERANCE).sum())
    return Logged(run._replace(marks=Marks(verdicts)).value() if figure is None else figure, differing)


def _remarks(entry: Entry, run: Items, common: Common, logged: Logged | None, ours: float) -> Iterator[str]:
    """Where a run's own account of itself differs from ours."""
    if logged and entry.plan.harness:
        claim = f"{entry.plan.harness.name} logged {percent(logged.value)}"
        if entry.plan.settings.tidy:
            yield f"{claim} for the answers before tidying."
        elif logged.differing:
            yield f"{claim}, and its score differs from ours on {logged.differing:,} of {counted(len(run), 'item')}."
        elif logged.differing is None:
            yield f"{claim}."
        elif abs(logged.value - ours) > 0.01:
            yield f"{claim}: it agrees on every item, but sums them up otherwise."
        else:
            yield f"{claim}, and agrees on every item."
    evidence, rows = Evidence(run, common.items), range(len(run))
    if evidence.has_references and entry is not common.bearer:
        differing = len(evidence.differing(rows, rows))
        if differing:
            yield f"On {differing:,} of {len(rows):,} items its own references differ from the truth's, which count."


def _sources(entry: Entry, common: Common) -> Iterator[str]:
    """What was read, where the format and the command line do not show it."""
    settings = entry.plan.settings
    keys = {
        "ids": settings.id_key,
        "answers": settings.answer_key,
        "references": settings.truth_key if common.bearer else None,
    }
    read = [f"the {what} under {quoted(key)}" for what, key in keys.items() if key]
    if read:
        yield f"Read {', '.join(read)}."
    if "truth" in settings.lenient:
        yield f"The truth is {common.truth.name}."
    elif common.bearer and entry is not common.bearer:
        yield f"The truth is the references of {common.bearer.plan.name}."


def _signature(plan: Plan, common: Common, evaluation: Evaluation, images: int | None) -> str:
    """The line that names whatever changes a figure."""
    benchmark, settings, given = plan.benchmark, plan.settings, plan.settings.given()
    parts = [",".join(evaluation.measures), f"benchmark:{benchmark.name}"]
    parts += [f"{name}:{value}" for name, value in (("like", benchmark.like), ("split", plan.split)) if value]
    parts += [":".join(evaluation.setting), f"items:{len(evaluation.values)}"]
    if benchmark.unit != "image":
        parts.append("sample:items" if images is None else f"sample:{images}-images")
    parts += [option for option in ("partial", "tidy") if option in given]
    parts += [f"{option}:{getattr(settings, option)}" for option in ("threshold", "top_k") if option in given]
    if settings.partial:
        parts.append(f"ids:{digest_of_lines(map(str, common.items.ids))}")
    elif len(common.items) < len(common.truth):
        parts.append(f"scored:{digest_of_lines(map(str, common.items.ids))}")
    parts += [f"truth:{common.digest}", *evaluation.signature]
    return "|".join([*parts, f"seed:{settings.seed}", f"benchlint:{__version__}"])
