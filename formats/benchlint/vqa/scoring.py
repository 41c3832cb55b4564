"""VQA accuracy: overall, by type, and under the other protocols."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from benchlint.core.coded import Coded, Integers
from benchlint.core.options import Job
from benchlint.core.runs import Reading
from benchlint.metrics.evaluation import Breakdown, Evaluation, Group, Method
from benchlint.metrics.normalizer import PROTOCOLS, Protocol, apply_steps, protocol_named
from benchlint.metrics.statistics import Floats, Mean
from benchlint.vqa.losses import find_losses, winning_command
from benchlint.vqa.matching import Matcher, Texts
from benchlint.vqa.references import has_choices
from benchlint.vqa.run import VqaRun
from benchlint.vqa.truth import VqaTruth

PER_ITEM_COLUMNS = ("question_id", "prediction", "normalized", "references", "matches", "accuracy")


def evaluate(reading: Reading[VqaRun], truth: VqaTruth, method: Method, job: Job) -> Evaluation:
    protocol = protocol_named(method.protocol)
    questions, answers = _in_order_of(truth, reading.run)
    texts = Texts(truth)
    matcher = Matcher(truth, questions, texts.numbers(answers), texts)
    accuracies = {name: matcher.accuracy(other) for name, other in PROTOCOLS.items()}
    accuracy = accuracies[method.protocol]
    others = {name: Mean(values).value for name, values in accuracies.items() if name != method.protocol}
    by_answer = _groups(truth.answer_types, questions, accuracy)
    by_question = _groups(truth.question_types, questions, accuracy)
    losses = [] if has_choices(job) else list(find_losses(matcher, accuracies))
    return Evaluation(
        items=len(questions),
        unit="question",
        setting=("protocol", method.protocol),
        measures={"accuracy": Mean(accuracy)},
        breakdowns=[
            Breakdown("answer type", "accuracy", by_answer),
            Breakdown("question type", "accuracy", by_question),
        ],
        alternatives=others,
        details={
            "per_answer_type": {group.name: group.value for group in by_answer},
            "per_question_type": {group.name: group.value for group in by_question},
            "other_protocols": others,
            "points_lost": {cause: points for cause, _, points in losses},
        },
        remarks=[remark for loss in losses if (remark := loss.remark())],
        advice=winning_command(losses, reading, job),
        per_item=lambda: (PER_ITEM_COLUMNS, _per_item(matcher, answers, protocol)),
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


def _per_item(matcher: Matcher, predictions: list[str], protocol: Protocol) -> Iterator[Sequence[Any]]:
    truth, questions, normal_form = matcher.truth, matcher.questions.tolist(), cache(apply_steps)
    treatments = [protocol.usual] * len(questions)
    if special := protocol.unanimous:
        unanimous = matcher.is_unanimous(special, np.arange(len(questions)))
        treatments = [special if holds else protocol.usual for holds in unanimous.tolist()]
    return zip(
        map(truth.ids.__getitem__, questions),
        predictions,
        map(normal_form, (treatment.prediction for treatment in treatments), predictions),
        map(truth.references, questions),
        matcher.matches(protocol).tolist(),
        matcher.accuracy(protocol).tolist(),
        strict=True,
    )
