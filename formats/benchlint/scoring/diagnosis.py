"""Where points go: what a run's habits cost under each protocol, and how to win them back."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchlint.core.options import Settings, flag_of
from benchlint.core.wording import percent
from benchlint.metrics.evaluation import AnswerMetric, Evaluation, Sample
from benchlint.metrics.statistics import ROUNDING
from benchlint.rules.answers import Occurrence


class Diagnosis(NamedTuple):
    points_lost: Mapping[str, Mapping[str, float]] = {}
    remarks: Sequence[str] = ()
    advice: str | None = None
    """A command that wins back the points that the remarks speak of."""


class Loss(NamedTuple):
    occurrence: Occurrence
    points: dict[str, float]
    """Under each protocol for which there are any."""

    def remark(self) -> str | None:
        by_figure: dict[str, list[str]] = {}
        for name, points in self.points.items():
            by_figure.setdefault(percent(points), []).append(name)
        parts = [f"{figure} points under {', '.join(names)}" for figure, names in by_figure.items() if float(figure)]
        return f"{self.occurrence.habit.cause[1]} cost {'; '.join(parts)}." if parts else None


def find_losses(
    metric: AnswerMetric, sample: Sample, evaluation: Evaluation, found: Sequence[Occurrence]
) -> list[Loss]:
    """Score again the answers that each repair changes, one repair on top of the other."""
    answers, losses = list(sample.run.predictions), []
    current = {name: values.copy() for name, values in evaluation.by_protocol.items()}
    for occurrence in (occurrence for occurrence in found if occurrence.habit.repair):
        changed = [index for index, answer in enumerate(answers) if answer in occurrence.changes]
        if not changed:
            continue
        for index in changed:
            answers[index] = occurrence.changes[answers[index]]
        rows, gains = np.array(changed), {}
        for name, values in metric.scores([answers[index] for index in changed], sample.references.take(rows)).items():
            gains[name] = float((values - current[name][rows]).sum()) / len(answers)
            current[name][rows] = values
        points = {name: gain for name, gain in gains.items() if gain > ROUNDING}
        if points:
            losses.append(Loss(occurrence, points))
    return losses


def diagnose(losses: Sequence[Loss], path: str | None, settings: Settings, *, is_editable: bool) -> Diagnosis:
    points_lost = {loss.occurrence.habit.cause[0]: loss.points for loss in losses}
    remarks = [remark for remark in map(Loss.remark, losses) if remark]
    if path is None or not remarks:
        return Diagnosis(points_lost, remarks)
    given = [option for option in ("benchmark", "id_key", "answer_key", "encoding") if option in settings.given()]
    arguments = shlex.join([path, *(word for it in given for word in (flag_of(it), getattr(settings, it)))])
    # --fix acts only on what check reports, and --select overrides a configuration that ignores it.
    if is_editable and all(loss.occurrence.is_reported for loss in losses):
        rules = ",".join(loss.occurrence.habit.rule.name for loss in losses)
        return Diagnosis(points_lost, remarks, f"benchlint check {arguments} --fix --unsafe-fixes --select {rules}")
    return Diagnosis(points_lost, remarks, f"benchlint convert {arguments} --tidy -o tidy.json")
