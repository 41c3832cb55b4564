"""Where points go: check's warnings and other causes, each with what it costs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from benchlint.core.findings import Report
from benchlint.core.texts import TextLists
from benchlint.core.wording import as_shown, counted, percent
from benchlint.metrics.evaluation import AnswerMetric, Evaluation, Sample
from benchlint.metrics.measures import Mean
from benchlint.metrics.statistics import ROUNDING, Floats
from benchlint.rules.answers import Occurrence

# Any good run has a few wrong answers with a reference in them, such as "coca cola zero" for "coca cola".
WORDS_IN_A_SENTENCE = 4
NOTABLE_SHARE = 0.05
_words_of = re.compile(r"\w+(?:[.,]\d+)*").findall


class Cause(NamedTuple):
    points: float | None
    """What it costs under the protocol in use, or the most that it may; None if that cannot be measured."""
    remark: str
    rule: str | None = None
    """That of check's warning, if there is one."""
    warning: str = ""

    def in_words(self) -> str:
        return f"warning[{self.rule}] {self.warning}. {self.remark}" if self.rule else self.remark


class Diagnosis(NamedTuple):
    causes: Sequence[Cause] = ()
    """The costliest first."""
    warnings: Mapping[str, int] = {}
    points_lost: Mapping[str, Mapping[str, float]] = {}
    repairable: Sequence[Occurrence] = ()
    """The habits whose repair wins points under some protocol."""
    gain: float = 0
    """What all repairs together win under the protocol in use."""
    advice: str | None = None
    """A command that repairs them."""


class _Repairs:
    """The answers and their scores as each habit is repaired, one on top of the other."""

    def __init__(self, metric: AnswerMetric, sample: Sample, evaluation: Evaluation) -> None:
        self._metric, self._references = metric, sample.references
        self.answers: list[str] = list(sample.run.predictions)
        self.scores = {name: values.copy() for name, values in evaluation.by_protocol.items()}

    def rows_of(self, occurrence: Occurrence) -> list[int]:
        return list(compress(range(len(self.answers)), map(occurrence.changes.__contains__, self.answers)))

    def apply(self, occurrence: Occurrence) -> dict[str, float]:
        """Give the points gained under each protocol."""
        rows = self.rows_of(occurrence)
        if not rows:
            return dict.fromkeys(self.scores, 0.0)
        for index in rows:
            self.answers[index] = occurrence.changes[self.answers[index]]
        gains = {}
        repaired = self._metric.scores([self.answers[index] for index in rows], self._references.take(np.array(rows)))
        for name, values in repaired.items():
            gains[name] = float((values - self.scores[name][rows]).sum()) / len(self.answers)
            self.scores[name][rows] = values
        return gains


def diagnose_answers(
    metric: AnswerMetric, sample: Sample, evaluation: Evaluation, habits: Sequence[Occurrence], report: Report
) -> Diagnosis:
    repairs, protocol = _Repairs(metric, sample, evaluation), evaluation.setting.value
    causes, points_lost, repairable = [], {}, []
    for occurrence in habits:
        habit, is_warned = occurrence.habit, occurrence.is_reported and occurrence.habit.rule.name in report.counts
        if habit.repair:
            gains = repairs.apply(occurrence)
            losses = {name: gain for name, gain in gains.items() if gain > ROUNDING}
            if losses:
                points_lost[habit.key] = losses
            is_costly = any(as_shown(loss) for loss in losses.values())
            if is_costly:
                repairable.append(occurrence)
            cause = Cause(gains[protocol], f"{habit.label} {_cost(gains, protocol)}.")
        else:
            missed = float((100 - repairs.scores[protocol][repairs.rows_of(occurrence)]).sum()) / len(sample.run)
            cause, is_costly = Cause(missed, f"They miss {percent(missed)} points. {habit.rule.remedy}"), False
        if is_warned:
            causes.append(cause._replace(rule=habit.rule.name, warning=occurrence.message(report.records)))
        elif is_costly:
            causes.append(cause)
    causes += _references_in_sentences(repairs.answers, repairs.scores[protocol], sample.references)
    gain = as_shown(Mean(repairs.scores[protocol] - evaluation.values).value)
    return Diagnosis(causes, points_lost=points_lost, repairable=repairable, gain=gain)


def _cost(gains: Mapping[str, float], protocol: str) -> str:
    """Under the protocol in use; and if nothing there, under the others, as a server may use one of them."""
    here = as_shown(gains[protocol])
    if here:
        return f"{'cost' if here > 0 else 'add'} {percent(abs(here))} points under {protocol}"
    by_figure: dict[str, list[str]] = {}
    for name, gain in gains.items():
        if as_shown(gain) > 0:
            by_figure.setdefault(percent(gain), []).append(name)
    parts = [f"{figure} points under {', '.join(names)}" for figure, names in by_figure.items()]
    return f"cost nothing here, but {'; '.join(parts)}" if parts else "cost nothing here"


def _references_in_sentences(answers: Sequence[str], values: Floats, references: TextLists) -> Iterator[Cause]:
    wrong = [index for index in np.flatnonzero(values == 0).tolist() if " " in answers[index]]
    if sum(answers[index].count(" ") >= WORDS_IN_A_SENTENCE - 1 for index in wrong) < NOTABLE_SHARE * len(answers):
        return
    count = sum(_contains_any(answers[index], references[index]) for index in wrong)
    if count:
        points = 100 * count / len(answers)
        yield Cause(
            points,
            f"A reference stands among other words in {counted(count, 'wrong answer')}, so shorter answers "
            f"might win up to {percent(points)} points.",
        )


def _contains_any(answer: str, references: Sequence[str]) -> bool:
    """As whole words, whatever the capitals and punctuation."""
    words, *phrases = (" ".join(_words_of(text.casefold())) for text in (answer, *set(references)))
    return any(phrase and f" {phrase} " in f" {words} " for phrase in phrases)


def cost_of_stems(metric: AnswerMetric, sample: Sample, evaluation: Evaluation, unstemmed: TextLists) -> list[Cause]:
    value = Mean(metric.scores(sample.run.predictions, unstemmed)[evaluation.setting.value]).value
    points = value - Mean(evaluation.values).value
    remark = (
        f"The references are stemmed, which costs {percent(points)} points: against raw_answer the run would score "
        f"{percent(value)}. Published figures use the stems."
    )
    return [Cause(points, remark)] if as_shown(points) > 0 else []


def with_warnings(diagnosis: Diagnosis, further: Sequence[Cause], report: Report) -> Diagnosis:
    """Add the warnings that are not about answers, and put what matters most first."""
    causes = [*diagnosis.causes, *further]
    warnings = {finding.rule: finding for finding in reversed(report.findings) if finding.severity == "warning"}
    for rule in sorted(warnings.keys() - {cause.rule for cause in causes}):
        causes.append(Cause(None, warnings[rule].remedy, rule, warnings[rule].message))
    causes.sort(key=_size, reverse=True)
    return diagnosis._replace(causes=causes, warnings={rule: report.counts[rule] for rule in sorted(warnings)})


def _size(cause: Cause) -> float:
    return abs(cause.points or 0)
