"""Score and decision matrices: reading them into a run, and deciding from scores."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchlint.containers.arrays import Matrix, check_shape, is_binary, load_array
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import as_path
from benchlint.core.runs import ImageClefRun, packed_rows
from benchlint.reading.matrix.concepts import ConceptDemand, concept_demand, concept_order, in_order
from benchlint.reading.matrix.rows import Cells, Notation, RowReader
from benchlint.reading.options import Settings
from benchlint.reading.references import read_ids
from benchlint.reading.shelf import References
from benchlint.schema.columns import Schema
from benchlint.schema.items import Items, Locator


def read_array(data: object, references: References, findings: Findings) -> Items:
    schema, settings, name = references.benchmark.schema, references.settings, findings.path
    demand = concept_demand(references)
    if isinstance(data, ImageClefRun):
        run = in_order(data, *concept_order(data.labels(), demand, Place(name)))
        own = ConceptDemand(run.concept_count, run.concepts, "")
        return replace(_rows(read_ids(run.ids, schema.id), *run.matrices(), schema, own, findings), format="lines")
    if references.ids is None:
        raise UsageError(f"{name} is a matrix; name its rows with --ids and its columns with --concepts")
    scores = load_array(data, name)
    demand = demand or ConceptDemand(scores.shape[-1] if scores.ndim else 0, None, "")
    check_shape(scores, name, (len(references.ids.ids), demand.size))
    decisions = _decisions(scores, settings)
    if decisions is None and not is_binary(scores):
        raise UsageError(f"{name} holds scores alone; decide with --decisions, --threshold or --top-k of convert")
    if decisions is None or as_path(settings.decisions) == name:
        scores, decisions = np.zeros(scores.shape), scores
    return _rows(references.ids, scores, decisions, schema, demand, findings)


def _rows(
    ids: Items, scores: Matrix, decisions: Matrix, schema: Schema, demand: ConceptDemand, findings: Findings
) -> Items:
    reader, rows = RowReader(schema, demand.size, Notation(), findings), list[object]()
    for index in range(len(ids)):
        values = scores[index].astype(float).tolist(), decisions[index].astype(int).tolist()
        row = reader.from_values(*values)
        if row is None:
            place = partial(_place, findings.path, index)
            reader.from_cells(*(Cells(list(map(str, part)), demand.label, place) for part in values))
        rows.append(row)
    columns, locator = {schema.prediction: rows}, Locator(findings.path)
    return Items(ids.ids, columns, locator, "npy", concept_count=demand.size, concepts=demand.names)


def _place(name: str, row: int, column: int) -> Place:
    return Place(name, row + 1, column + 1)


def decided_again(run: ImageClefRun, references: References) -> ImageClefRun:
    scores = run.scores
    decisions = _decisions(_in_own_precision(scores), references.settings)
    if decisions is None:
        return run
    if references.settings.decisions is not None and references.ids:
        decisions = decisions[[references.ids.positions[key] for key in run.ids]]
    return replace(run, predictions=packed_rows(scores, decisions))


def _in_own_precision(scores: Matrix) -> Matrix:
    """A float32 0.7 is 0.699999988 as a double, and must reach a threshold of 0.7 as it does in a matrix."""
    with np.errstate(over="ignore"):
        narrow = scores.astype(np.float32)
    return narrow if (narrow == scores).all() else scores


def _decisions(scores: Matrix, settings: Settings) -> Matrix | None:
    given, threshold, top_k = settings.decisions, settings.threshold, settings.top_k
    if sum(option is not None for option in (given, threshold, top_k)) > 1:
        raise UsageError("give only one of --decisions, --threshold and --top-k")
    if given is not None:
        decisions = load_array(given, "the decisions")
        check_shape(decisions, "the matrix of decisions", (len(scores), scores.shape[1]))
        if not is_binary(decisions):
            row, column = np.argwhere((decisions != 0) & (decisions != 1))[0]
            raise UsageError(
                f"the decisions must be 0 or 1, but row {row + 1}, column {column + 1} is {decisions[row, column]}"
            )
        return decisions
    if threshold is not None:
        if np.ndim(threshold) or not np.isfinite(threshold):
            raise UsageError("--threshold must be one finite number")
        return np.asarray(scores >= float(threshold))
    if top_k is None:
        return None
    if not 1 <= top_k <= scores.shape[1]:
        raise UsageError(f"--top-k must be from 1 to the {scores.shape[1]:,} concepts")
    best = np.argsort(-scores.astype(float), axis=1, kind="stable")[:, :top_k]
    selected = np.zeros(scores.shape, np.bool_)
    np.put_along_axis(selected, best, True, axis=1)
    return selected
