"""Where points go: what a run's habits cost under each protocol, and how to win them back."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchlint.core.options import Job
from benchlint.core.runs import Reading
from benchlint.core.wording import percent
from benchlint.metrics.normalizer import PROTOCOLS
from benchlint.metrics.statistics import ROUNDING, Floats
from benchlint.vqa.matching import Matcher
from benchlint.vqa.review import STYLED_SHARE
from benchlint.vqa.run import VqaRun
from benchlint.vqa.style import restyled, without_tokens

CAUSES = {"model_tokens": ("Model tokens", without_tokens), "style": ("Capitals and closing periods", restyled)}


class Loss(NamedTuple):
    cause: str
    answers: int
    points: dict[str, float]
    """Under each protocol for which there are any."""

    def remark(self) -> str | None:
        by_figure: dict[str, list[str]] = {}
        for name, points in self.points.items():
            by_figure.setdefault(percent(points), []).append(name)
        parts = [f"{figure} points under {', '.join(names)}" for figure, names in by_figure.items() if float(figure)]
        return f"{CAUSES[self.cause][0]} cost {'; '.join(parts)}." if parts else None


def find_losses(matcher: Matcher, accuracies: Mapping[str, Floats]) -> Iterator[Loss]:
    """Score again the answers that each clean-up changes, one clean-up on top of the other."""
    predictions, current = matcher.predictions, {name: values.copy() for name, values in accuracies.items()}
    for cause, (_, mend) in CAUSES.items():
        before, predictions = predictions, matcher.texts.mapped(mend, predictions)
        changed = np.flatnonzero(predictions != before)
        again = Matcher(matcher.truth, matcher.questions[changed], predictions[changed], matcher.texts)
        gains = {}
        for name, protocol in PROTOCOLS.items():
            mended = again.accuracy(protocol)
            gains[name] = float((mended - current[name][changed]).sum()) / len(predictions)
            current[name][changed] = mended
        if points := {name: gain for name, gain in gains.items() if gain > ROUNDING}:
            yield Loss(cause, len(changed), points)


def winning_command(losses: Sequence[Loss], reading: Reading[VqaRun], job: Job) -> str | None:
    if reading.path is None or not any(loss.remark() for loss in losses):
        return None
    flags = [(f"--{key.replace('_', '-')}", job.options.get(key)) for key in ("id_key", "answer_key", "encoding")]
    arguments = shlex.join([reading.path, *(str(word) for pair in flags if pair[1] for word in pair)])
    # --fix acts only on what check reports, and check lets a few styled answers pass.
    is_reported = all(loss.cause != "style" or loss.answers > STYLED_SHARE * len(reading.run) for loss in losses)
    if reading.editable and is_reported:
        return f"benchlint check {arguments} --fix --unsafe-fixes"
    return f"benchlint convert {arguments} --tidy -o tidy.json"
