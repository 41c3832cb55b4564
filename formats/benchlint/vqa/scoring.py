"""VQA accuracy: overall, by type, under the other protocols, and where points go."""

import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from benchlint.core.coded import Coded, Integers
from benchlint.core.evaluation import Breakdown, Evaluation, Group, Method
from benchlint.core.options import Job
from benchlint.core.runs import Reading
from benchlint.core.statistics import Floats, Mean
from benchlint.core.wording import percent
from benchlint.vqa.matching import Matcher, Texts
from benchlint.vqa.normalizer import PROTOCOLS, Protocol, apply_steps, protocol_named
from benchlint.vqa.references import has_choices
from benchlint.vqa.review import STYLED_SHARE
from benchlint.vqa.run import VqaRun
from benchlint.vqa.style import restyled, without_tokens
from benchlint.vqa.truth import VqaTruth

PER_ITEM_COLUMNS = ("question_id", "prediction", "normalized", "references", "matches", "accuracy")


def evaluate(reading: Reading[VqaRun], truth: VqaTruth, method: Method, job: Job) -> Evaluation:
    protocol = protocol_named(method.protocol)
    questions, answers = _in_order_of(truth, reading.run)
    texts = Texts(truth)
    predictions = texts.numbers(answers)
    matcher = Matcher(truth, questions, predictions, texts)
    accuracies = {name: matcher.accuracy(other) for name, other in PROTOCOLS.items()}
    accuracy = accuracies[method.protocol].copy()
    others = {name: Mean(values).value for name, values in accuracies.items() if name != method.protocol}
    by_answer = _groups(truth.answer_types, questions, accuracy)
    by_question = _groups(truth.question_types, questions, accuracy)
    losses = [] if has_choices(job) else list(_losses(truth, questions, predictions, texts, accuracies))
    return Evaluation(
        items=len(questions),
        unit="question",
        setting=("protocol", method.protocol),
        measures={"accuracy": Mean(accuracy)},
        breakdowns=[
            Breakdown("answer type", "accuracy", by_answer),
            Breakdown("question type", "accuracy", by_question),
        ],
        labels={},
        alternatives=others,
        details={
            "per_answer_type": {group.name: group.value for group in by_answer},
            "per_question_type": {group.name: group.value for group in by_question},
            "other_protocols": others,
            "points_lost": {cause: points for cause, _, points in losses},
        },
        remarks=_remarks(losses, reading, job),
        per_item=lambda: (PER_ITEM_COLUMNS, _per_item(truth, questions, answers, matcher, protocol)),
    )


def _in_order_of(truth: VqaTruth, run: VqaRun) -> tuple[Integers, list[str]]:
    """The truth's questions that the run answers, with its answers."""
    if run.ids == truth.ids:
        return np.arange(len(run)), run.answers
    known, given = np.array(truth.ids), np.array(run.ids)
    known_order, given_order = known.argsort(), given.argsort()
    record_of = np.full(len(known), -1)
    record_of[known_order[np.searchsorted(known[known_order], given[given_order])]] = given_order
    questions = np.flatnonzero(record_of >= 0)
    return questions, list(map(run.answers.__getitem__, record_of[questions].tolist()))


def _groups(types: Coded, questions: Integers, accuracy: Floats) -> list[Group]:
    codes = types.codes[questions]
    totals = zip(types.texts, np.bincount(codes, accuracy).tolist(), np.bincount(codes).tolist(), strict=False)
    return sorted(Group(name, total / size, size) for name, total, size in totals if size and name is not None)


Loss = tuple[str, int, dict[str, float]]
"""A cause, how many answers show it, and the points that it costs under each protocol."""

_CAUSES = {"model_tokens": "Model tokens", "style": "Capitals and closing periods"}


def _losses(
    truth: VqaTruth, questions: Integers, predictions: Integers, texts: Texts, accuracies: dict[str, Floats]
) -> Iterator[Loss]:
    """Score again the answers that each clean-up changes, one clean-up on top of the other. Changes `accuracies`."""
    for cause, mend in zip(_CAUSES, (without_tokens, restyled), strict=True):
        before, predictions = predictions, texts.mapped(mend, predictions)
        changed = np.flatnonzero(predictions != before)
        matcher = Matcher(truth, questions[changed], predictions[changed], texts)
        gains = {}
        for name, protocol in PROTOCOLS.items():
            mended = matcher.accuracy(protocol)
            gains[name] = float((mended - accuracies[name][changed]).sum()) / len(questions)
            accuracies[name][changed] = mended
        if costs := {name: points for name, points in gains.items() if points > 1e-9}:
            yield cause, len(changed), costs


def _remarks(losses: list[Loss], reading: Reading[VqaRun], job: Job) -> list[str]:
    remarks = []
    for cause, _, costs in losses:
        by_figure: dict[str, list[str]] = {}
        for name, points in costs.items():
            by_figure.setdefault(percent(points), []).append(name)
        by_figure.pop("0.00", None)
        if by_figure:
            parts = (f"{figure} points under {', '.join(names)}" for figure, names in by_figure.items())
            remarks.append(f"{_CAUSES[cause]} cost {'; '.join(parts)}.")
    if not remarks or reading.path is None:
        return remarks
    remarks[-1] += " This wins them back:"
    flags = [(f"--{key.replace('_', '-')}", job.options.get(key)) for key in ("id_key", "answer_key", "encoding")]
    arguments = shlex.join([reading.path, *(str(word) for pair in flags if pair[1] for word in pair)])
    warned = all(cause != "style" or count > STYLED_SHARE * len(reading.run) for cause, count, _ in losses)
    if reading.editable and warned:
        return [*remarks, f"benchlint check {arguments} --fix --unsafe-fixes"]
    return [*remarks, f"benchlint convert {arguments} --tidy -o tidy.json"]


def _per_item(
    truth: VqaTruth, questions: Integers, predictions: list[str], matcher: Matcher, protocol: Protocol
) -> Iterator[Sequence[Any]]:
    treatments = [protocol.usual] * len(questions)
    if special := protocol.unanimous:
        unanimous = matcher.is_unanimous(special, np.arange(len(questions)))
        treatments = [special if holds else protocol.usual for holds in unanimous.tolist()]
    normal_form = cache(apply_steps)
    columns = (
        questions.tolist(),
        predictions,
        treatments,
        matcher.matches(protocol).tolist(),
        matcher.accuracy(protocol).tolist(),
    )
    for question, text, treatment, matches, accuracy in zip(*columns, strict=True):
        yield (
            truth.ids[question],
            text,
            normal_form(treatment.prediction, text),
            truth.references(question),
            matches,
            accuracy,
        )
