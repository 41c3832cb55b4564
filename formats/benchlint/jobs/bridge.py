"""Between the two shapes: an answer, or a set of concepts, is a selection from a concept list."""

import re
from itertools import compress
from typing import cast

from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.runs import Id, score_layout
from benchlint.core.wording import counted, quoted
from benchlint.reading.identify import Plan
from benchlint.reading.loading import Loaded, held_against_references, refusal
from benchlint.reading.shelf import References
from benchlint.rules.answers import NOT_A_CHOICE
from benchlint.rules.lines import NO_DECISIONS
from benchlint.schema.columns import Column
from benchlint.schema.concepts import CONCEPT_COUNT
from benchlint.schema.ids import ID_TYPE
from benchlint.schema.items import Items, as_matrix


def crossed(loaded: Loaded, references: References, findings: Findings) -> Loaded:
    """The run as one of another benchmark, held against that one's references."""
    run, source, target = loaded.items, loaded.benchmark, references.benchmark
    if source.is_matrix == target.is_matrix or len(target.schema.required_keys) > 2 + target.is_matrix:
        raise UsageError(f"{source.name} runs cannot be written as {target.name}; if it is one, pass --benchmark")
    concepts = references.concepts or run.concepts
    if concepts is None:
        raise UsageError(f"converting from {source.name} to {target.name} needs the concept list: pass --concepts")
    ids, column = _ids_as(target.schema.id, run, findings), target.schema.prediction
    if target.is_matrix:
        rows = _selections(run, concepts, findings)
        items = Items(ids, {column: list(rows)}, run.locator, concept_count=len(concepts), concepts=concepts)
    elif column.base is not str:
        items = Items(ids, {column: _selected_concepts(run, column, concepts, findings)}, run.locator)
    else:
        items = Items(ids, {column: list(_best_concepts(run, concepts, findings))}, run.locator)
    split = references.settings.split
    plan = Plan(run.name, target, references.settings, split, target.splits[split].records if split else None)
    loaded = Loaded(plan, references, items, items, loaded.shard)
    if not findings.blocking:
        loaded = held_against_references(loaded, findings)
    if findings.blocking:
        raise refusal(findings)
    return loaded


def _ids_as(column: Column, run: Items, findings: Findings) -> list[Id | None]:
    ids: list[object] = list(map(str, run.ids))
    if column.base is int:
        ids = [int(key) if re.fullmatch(r"0|-?[1-9][0-9]{0,18}", key) else key for key in map(str, ids)]

    def describe(index: int) -> tuple[str, Place]:
        message = f"the id {quoted(ids[index])} cannot be a {column.name}, which must {column.demand(ids[index])}"
        return message, run.locator.place(index, "id")

    findings.add_each(ID_TYPE, column.refused(ids), describe)
    return cast(list[Id | None], ids)


def _selections(run: Items, concepts: tuple[str, ...], findings: Findings) -> list[bytes | None]:
    """Each predicted concept gets score 1 and decision 1, and every other 0 and 0."""
    positions = {name: position for position, name in enumerate(concepts)}
    sets = [tuple(it) if isinstance(it, list) else (str(it),) for it in run.predictions]
    rows = {}
    for names in set(sets):
        if positions.keys() >= set(names):
            decisions = bytearray(len(concepts))
            for name in names:
                decisions[positions[name]] = 1
            rows[names] = score_layout(len(concepts)).pack(*decisions) + decisions

    def describe(index: int) -> tuple[str, Place]:
        stray = next(name for name in sets[index] if name not in positions)
        return f"{quoted(stray)} is not in the concept list", run.locator.place(index, "prediction")

    strays = [index for index, names in enumerate(sets) if names not in rows]
    findings.add_each(NOT_A_CHOICE, strays, describe, remedy="Add it to the concept list, spelt exactly so.")
    return list(map(rows.get, sets))


def _selected_concepts(run: Items, column: Column, concepts: tuple[str, ...], findings: Findings) -> list[object]:
    strays = column.items.refused(list(concepts))
    if strays:
        name = concepts[strays[0]]
        raise UsageError(
            f"the concept list does not suit {column.name}: {column.type.complaint(column.name, [name], '')}"
        )
    sets: list[object] = [list(compress(concepts, row[-len(concepts) :])) for row in as_matrix(run).predictions]

    def describe(index: int) -> tuple[str, Place]:
        message = column.type.complaint(column.name, sets[index], column.demand(sets[index]))
        return message, run.locator.place(index, "id")

    remedy = "Select fewer, with a higher --threshold or with --top-k."
    findings.add_each(CONCEPT_COUNT, column.refused(sets), describe, remedy=remedy)
    findings.note("kept the selected concepts, and left out the scores")
    return sets


def _best_concepts(run: Items, concepts: tuple[str, ...], findings: Findings) -> list[str]:
    import numpy as np

    scores, selected = as_matrix(run).matrices()
    undecided = ~np.asarray(selected.any(axis=1))
    candidates = np.where(selected | undecided[:, None], scores, -np.inf)
    tied = (candidates == candidates.max(axis=1, keepdims=True)).sum(axis=1)

    def describe(index: int) -> tuple[str, Place]:
        message = f"{quoted(run.ids[index])} has no answer: nothing is selected and all scores are equal"
        return message, run.locator.place(index, "id")

    unanswered = np.flatnonzero(undecided & (tied == len(concepts))).tolist()
    remedy = "Select a concept, or give the line scores."
    findings.add_each(NO_DECISIONS._replace(severity="error"), unanswered, describe, remedy=remedy)
    others = counted(int(selected.sum() - (~undecided).sum()), "other selection")
    ties = counted(int((tied > 1).sum()), "line")
    findings.note(f"one answer for each id: left out the scores and {others}; took the first of a tie on {ties}")
    return [concepts[column] for column in candidates.argmax(axis=1).tolist()]
