"""The true concepts of each image."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from benchlint.containers.arrays import load_array
from benchlint.containers.document import read_document
from benchlint.containers.source import Source
from benchlint.core.errors import UsageError
from benchlint.core.options import Data, Job, as_path
from benchlint.core.wording import unknown
from benchlint.metrics.statistics import Booleans
from benchlint.rules.ids import ExpectedIds
from benchlint.shapes.matrix.fields import has_pairs
from benchlint.shapes.matrix.matrices import check_shape, is_binary
from benchlint.shapes.matrix.references import distinct_values, read_concepts, read_ids
from benchlint.shapes.matrix.schema import ImageId


class ImageClefTruth:
    def __init__(self, name: str, lines: list[tuple[int, list[str]]]) -> None:
        """Each line is its number, and an id followed by concept names."""
        self._name, self._lines = name, lines
        self._positions = distinct_values(name, [(number, fields[0]) for number, fields in lines], ImageId, "image id")
        if all(len(fields) == 1 for _, fields in lines):
            raise UsageError(f"{name} cannot be used as the truth: no line has an id, a space and a concept's name")
        self.expected = ExpectedIds(name, self._positions)
        self._matrices: dict[Sequence[str], Booleans] = {}

    def matrix(self, ids: list[str], concepts: tuple[str, ...]) -> Booleans:
        if concepts not in self._matrices:
            self._matrices[concepts] = self._whole_matrix(concepts)
        return self._matrices[concepts][list(map(self._positions.__getitem__, ids))]

    def _whole_matrix(self, concepts: tuple[str, ...]) -> Booleans:
        column = {name: number for number, name in enumerate(concepts)}
        try:
            columns = list(map(column.__getitem__, chain.from_iterable(fields[1:] for _, fields in self._lines)))
        except KeyError as error:
            number, fields = next(line for line in self._lines if error.args[0] in line[1][1:])
            fault = unknown("concept", error.args[0], concepts)
            if has_pairs(fields, 1):
                fault = "it looks like a run; are the two the wrong way round?"
            raise UsageError(f"{self._name}:{number}: cannot be used as the truth: {fault}") from None
        true = np.zeros((len(self._lines), len(concepts)), np.bool_)
        true[np.repeat(np.arange(len(true)), [len(fields) - 1 for _, fields in self._lines]), columns] = True
        return true

    @cached_property
    def digest(self) -> str:
        lines = sorted(" ".join([fields[0], *sorted(set(fields[1:]))]) for _, fields in self._lines)
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:8]


def read_truth(data: Data, job: Job) -> ImageClefTruth:
    concepts = job.reference("concepts", read_concepts)
    path = as_path(data)
    if path is not None and not path.endswith(".npy"):
        truth = job.load(path, _from_lines)
    else:
        by_id = data if isinstance(data, Mapping) else _from_matrix(data, concepts, job.reference("ids", read_ids))
        if not all(isinstance(it, list | tuple | set) and all(isinstance(n, str) for n in it) for it in by_id.values()):
            raise UsageError("the truth must map each id to a list of concept names")
        truth = ImageClefTruth(
            path or "<truth>", [(n, [key, *names]) for n, (key, names) in enumerate(by_id.items(), 1)]
        )
    if concepts:
        truth.matrix([], concepts)  # so that a wrong truth is named before the run is blamed
    return truth


def _from_lines(path: str) -> ImageClefTruth:
    document = read_document(Source(path))
    return ImageClefTruth(document.name, [(number, line.split()) for number, line in document.lines()])


def _from_matrix(data: Data, concepts: Sequence[str] | None, ids: ExpectedIds | None) -> Mapping[str, list[str]]:
    if not concepts or not ids:
        raise UsageError("a truth matrix needs --ids and --concepts, to name its rows and columns")
    matrix = load_array(data, "the truth")
    check_shape(matrix, "the truth", (len(ids.ids), len(concepts)))
    if not is_binary(matrix):
        raise UsageError("a truth matrix must hold only 0 and 1")
    return {key: list(compress(concepts, row.tolist())) for key, row in zip(ids.ids, matrix, strict=True)}
