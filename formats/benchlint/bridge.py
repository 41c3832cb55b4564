"""Between VQA and ImageCLEF: an answer vocabulary is a concept list."""

import re
from collections.abc import Callable
from typing import Any

from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings
from benchlint.core.options import Job
from benchlint.core.runs import Reading, Run
from benchlint.core.wording import counted, quoted
from benchlint.shapes.matrix.references import read_concepts
from benchlint.shapes.matrix.rules import NO_DECISIONS
from benchlint.shapes.matrix.run import ImageClefRun, score_layout
from benchlint.vqa.rules import ID_TYPE, NOT_A_CHOICE
from benchlint.vqa.run import VqaRun
from benchlint.vqa.values import integer_in


def _vocabulary(job: Job, named: tuple[str, ...] | None = None) -> tuple[str, ...]:
    if concepts := job.reference("concepts", read_concepts) or named:
        return concepts
    raise UsageError("converting between VQA and ImageCLEF needs the answer vocabulary: pass --concepts")


def vqa_to_imageclef(reading: Reading[VqaRun], job: Job, findings: Findings) -> ImageClefRun:
    run, concepts = reading.run, _vocabulary(job)
    rows, used = {}, set(run.answers)
    for position, name in enumerate(concepts):
        if name in used:
            one_hot = bytes(position) + b"\1" + bytes(len(concepts) - position - 1)
            rows[name] = score_layout(len(concepts)).pack(*one_hot) + one_hot
    findings.add_each(
        NOT_A_CHOICE,
        [index for index, answer in enumerate(run.answers) if answer not in rows],
        lambda i: (
            f"the answer {quoted(run.answers[i])} is not in the concept list",
            reading.locator.place(i, "prediction"),
        ),
        remedy="Add it to the concept list, spelt exactly so.",
    )
    return ImageClefRun(list(map(str, run.ids)), [rows.get(text, b"") for text in run.answers], len(concepts), concepts)


def imageclef_to_vqa(reading: Reading[ImageClefRun], job: Job, findings: Findings) -> VqaRun:
    import numpy as np

    run, place = reading.run, reading.locator.place
    concepts = _vocabulary(job, run.concepts)
    scores, selected = run.matrices()
    undecided = ~np.asarray(selected.any(axis=1))
    candidates = np.where(selected | undecided[:, None], scores, -np.inf)
    best = candidates.argmax(axis=1)
    tied = (candidates == candidates.max(axis=1, keepdims=True)).sum(axis=1)
    ids = [integer_in(key) if re.fullmatch(r"-?[0-9]+", key) else None for key in run.ids]
    findings.add_each(
        ID_TYPE,
        [index for index, key in enumerate(ids) if key is None],
        lambda i: (f"the id {quoted(run.ids[i])} is no plain integer, so it cannot be a question_id", place(i, "id")),
    )
    findings.add_each(
        NO_DECISIONS._replace(severity="error"),
        np.flatnonzero(undecided & (tied == len(concepts))).tolist(),
        lambda i: (f"{quoted(run.ids[i])} has no answer: nothing is selected and all scores are equal", place(i, "id")),
        remedy="Select a concept, or give the line scores.",
    )
    job.note(
        "VQA holds one answer for each id: left out the scores and "
        f"{counted(int(selected.sum() - (~undecided).sum()), 'other selection')}; "
        f"took the first of a tie on {counted(int((tied > 1).sum()), 'line')}"
    )
    return VqaRun([key or 0 for key in ids], [concepts[column] for column in best.tolist()])


BRIDGES: dict[tuple[str, str], Callable[[Reading[Any], Job, Findings], Run[Any, Any]]] = {
    ("vqa", "imageclef"): vqa_to_imageclef,
    ("imageclef", "vqa"): imageclef_to_vqa,
}
