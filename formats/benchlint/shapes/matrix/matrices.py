"""Score and decision matrices: reading them into a run, and deciding from scores."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchlint.containers.arrays import load_array
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job, as_path
from benchlint.core.runs import Locator, Reading
from benchlint.shapes.matrix.references import ConceptDemand, concept_demand, read_ids
from benchlint.shapes.matrix.run import ImageClefRun, packed_rows
from benchlint.shapes.matrix.values import Cells, Notation, Packer, read_scores

Matrix = NDArray[Any]


def read_matrix(data: object, job: Job, findings: Findings) -> Reading[ImageClefRun]:
    expected, name = job.reference("ids", read_ids), findings.path
    if expected is None:
        raise UsageError(f"{name} is a matrix; name its rows with --ids and its columns with --concepts")
    matrix = load_array(data, name)
    demand = concept_demand(job) or ConceptDemand(matrix.shape[-1] if matrix.ndim else 0, None, "")
    check_shape(matrix, name, (len(expected.ids), demand.size))
    decisions = _decisions(matrix, job)
    if decisions is None and not is_binary(matrix):
        raise UsageError(f"{name} holds scores alone; decide with --decisions, --threshold or --top-k of convert")
    if decisions is None or (as_path(job.options.get("decisions")) == name):
        matrix, decisions = np.zeros(matrix.shape), matrix
    packer, ids, rows = Packer(demand.size), list(expected.ids), list[Any]()
    for row, image_id in enumerate(ids):
        scores = matrix[row].astype(float).tolist()
        rows.append(packer.values(image_id, scores, decisions[row].astype(int).tolist()))
        if rows[-1] is None:
            read_scores(Cells(list(map(str, scores)), demand.label, partial(_place, name, row)), findings, Notation())
    run = ImageClefRun(ids, rows, demand.size, demand.names)
    return Reading(run, "npy", Locator(lambda row, _: _place(name, row, 0)))


def _place(name: str, row: int, column: int) -> Place:
    return Place(name, row + 1, column + 1)


def decided_again(run: ImageClefRun, job: Job) -> ImageClefRun:
    scores = run.scores
    given, expected = job.options.get("decisions"), job.reference("ids", read_ids)
    decisions = _decisions(scores, job)
    if given is not None and decisions is not None and expected:
        row_of = {key: row for row, key in enumerate(expected.ids)}
        decisions = decisions[[row_of[key] for key in run.ids]]
    return run if decisions is None else replace(run, predictions=packed_rows(scores, decisions))


def is_binary(matrix: Matrix) -> bool:
    return bool(((matrix == 0) | (matrix == 1)).all())


def check_shape(matrix: Matrix, name: str, shape: tuple[int, int]) -> None:
    if matrix.shape != shape or not matrix.size:
        hint = "; is it transposed?" if matrix.shape == shape[::-1] else ""
        raise UsageError(
            f"{name} has the shape {matrix.shape}, but there are {shape[0]:,} ids and {shape[1]:,} concepts{hint}"
        )


def _decisions(scores: Matrix, job: Job) -> Matrix | None:
    given, threshold, top_k = (job.options.get("decisions"), job.options.get("threshold"), job.options.get("top_k"))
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
