"""What shows only in a whole ImageCLEF run, or in several."""

import os
from itertools import compress

from benchlint.core.findings import Findings
from benchlint.core.options import Job
from benchlint.core.runs import Reading
from benchlint.core.wording import counted
from benchlint.shapes.matrix import rules
from benchlint.shapes.matrix.references import concept_demand
from benchlint.shapes.matrix.run import ImageClefRun
from benchlint.shapes.matrix.schema import RUNS_PER_SPLIT, SPLITS

SAMPLED_LINES = 200
INVERTED_SHARE = 0.8


def review(reading: Reading[ImageClefRun], job: Job, findings: Findings) -> None:
    run = reading.run
    split = next((name for name, split in SPLITS.items() if split.concepts == run.concept_count), None)
    if job.submission and split:
        _check_quota(split, job, findings)
    readable = [index for index, row in enumerate(run.predictions) if row]
    if not concept_demand(job):
        findings.unchecked.append("concepts not checked: pass --concepts or --split")
        if readable and not split and not run.concepts:
            message = f"the run has {counted(run.concept_count, 'concept')}; the task has 95 or 116"
            findings.add(rules.UNKNOWN_CONCEPT_COUNT, message)
    deciding = [index for index in readable if 1 in run.predictions[index][-run.concept_count :]]
    if not deciding and len(readable) == len(run):
        findings.add(rules.NO_DECISIONS, "no concept is selected for any image")
    leads = {index: lead for index in deciding[:: 1 + len(deciding) // SAMPLED_LINES] if (lead := _lead(run, index))}
    inverted = [index for index, lead in leads.items() if lead < 0]
    if len(inverted) > INVERTED_SHARE * len(leads):
        place = reading.locator.place(inverted[0], "prediction")
        findings.add(rules.INVERTED_SCORES, "the selected concepts have the lowest scores", place)


def _lead(run: ImageClefRun, index: int) -> float:
    """How far the selected concepts of a line score above the line's mean."""
    scores, decisions = run.unpacked(index)
    if 0 not in decisions or min(scores) == max(scores):
        return 0
    return sum(compress(scores, decisions)) / sum(decisions) - sum(scores) / len(scores)


def _check_quota(split: str, job: Job, findings: Findings) -> None:
    offered, path = job.uploads.setdefault(split, []), os.path.realpath(findings.path)
    if path not in offered:
        offered.append(path)
    if (number := offered.index(path) + 1) > RUNS_PER_SPLIT:
        findings.add(rules.RUN_QUOTA, f"this is run {number} for {split}, which takes at most {RUNS_PER_SPLIT}")
