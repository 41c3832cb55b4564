"""Between the two shapes: an answer vocabulary is a concept list."""

import re
from dataclasses import replace
from typing import Any, cast

from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.reading import Reading
from benchlint.core.runs import ImageClefRun, Run, score_layout
from benchlint.core.wording import counted, quoted
from benchlint.fields.ids import ID_TYPE
from benchlint.loading import Loaded, check_references, refusal
from benchlint.references import References
from benchlint.rules.answers import NOT_A_CHOICE
from benchlint.rules.lines import NO_DECISIONS
from benchlint.schema import Column


def crossed(loaded: Loaded, run: Run[Any, Any], references: References, findings: Findings) -> Loaded:
    """The run as one of another benchmark, held against that one's references."""
    source, target = loaded.benchmark, references.benchmark
    if source.is_matrix == target.is_matrix or len(target.schema.required_keys) > 2 + target.is_matrix:
        raise UsageError(f"{source.name} runs cannot be written as {target.name}; if it is one, pass --benchmark")
    concepts = references.concepts or loaded.reading.concepts
    if concepts is None:
        raise UsageError(f"converting from {source.name} to {target.name} needs the concept list: pass --concepts")
    ids = _ids_as(target.schema.id, loaded.reading, findings)
    if target.is_matrix:
        rows = _one_hot_rows(replace(loaded.reading, predictions=run.predictions), concepts, findings)
        reading = Reading(ids, rows, loaded.reading.locator, "lines", concept_count=len(concepts), concepts=concepts)
    else:
        answers = _best_concepts(cast(ImageClefRun, run), loaded.reading, concepts, findings)
        reading = Reading(ids, answers, loaded.reading.locator, "json")
    if not findings.blocking:
        check_references(reading, references, findings)
    if findings.blocking:
        raise refusal(findings)
    return replace(loaded, reading=reading, as_written=reading, references=references)


def _ids_as(column: Column, reading: Reading, findings: Findings) -> list[Any]:
    ids: list[object] = list(map(str, reading.ids))
    if column.base is int:
        ids = [int(key) if re.fullmatch(r"0|-?[1-9][0-9]{0,18}", key) else key for key in map(str, ids)]

    def describe(index: int) -> tuple[str, Place]:
        message = f"the id {quoted(ids[index])} cannot be a {column.name}, which must {column.demand(ids[index])}"
        return message, reading.locator.place(index, "id")

    findings.add_each(ID_TYPE, column.refused(ids), describe)
    return ids


def _one_hot_rows(reading: Reading, concepts: tuple[str, ...], findings: Findings) -> list[bytes | None]:
    rows: dict[object, bytes] = {}
    used = set(reading.predictions)
    for position, name in enumerate(concepts):
        if name in used:
            decisions = bytes(position) + b"\1" + bytes(len(concepts) - position - 1)
            rows[name] = score_layout(len(concepts)).pack(*decisions) + decisions

    def describe(index: int) -> tuple[str, Place]:
        message = f"the answer {quoted(reading.predictions[index])} is not in the concept list"
        return message, reading.locator.place(index, "prediction")

    strays = [index for index, answer in enumerate(reading.predictions) if answer not in rows]
    findings.add_each(NOT_A_CHOICE, strays, describe, remedy="Add it to the concept list, spelt exactly so.")
    return list(map(rows.get, reading.predictions))


def _best_concepts(run: ImageClefRun, reading: Reading, concepts: tuple[str, ...], findings: Findings) -> list[str]:
    import numpy as np

    scores, selected = run.matrices()
    undecided = ~np.asarray(selected.any(axis=1))
    candidates = np.where(selected | undecided[:, None], scores, -np.inf)
    tied = (candidates == candidates.max(axis=1, keepdims=True)).sum(axis=1)

    def describe(index: int) -> tuple[str, Place]:
        message = f"{quoted(run.ids[index])} has no answer: nothing is selected and all scores are equal"
        return message, reading.locator.place(index, "id")

    unanswered = np.flatnonzero(undecided & (tied == len(concepts))).tolist()
    remedy = "Select a concept, or give the line scores."
    findings.add_each(NO_DECISIONS._replace(severity="error"), unanswered, describe, remedy=remedy)
    others = counted(int(selected.sum() - (~undecided).sum()), "other selection")
    ties = counted(int((tied > 1).sum()), "line")
    findings.note(f"one answer for each id: left out the scores and {others}; took the first of a tie on {ties}")
    return [concepts[column] for column in candidates.argmax(axis=1).tolist()]
