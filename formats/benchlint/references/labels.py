"""The true concepts of images, as lines, a table of 0 and 1, or a matrix. Each becomes columns of ids and names."""

import re
from collections.abc import Sequence
from itertools import compress

from benchlint.containers.base import Container
from benchlint.containers.document import Document
from benchlint.containers.memory import Columns
from benchlint.containers.opening import Array, Content
from benchlint.containers.table_records import TableRecords
from benchlint.core.errors import UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import unknown
from benchlint.references.reference import Reference
from benchlint.rules.ids import IdList
from benchlint.schema import Schema

NumberedRow = tuple[int, list[str]]


def as_labels(content: Content, schema: Schema, concepts: Sequence[str] | None, ids: IdList | None) -> Container:
    if isinstance(content, Array):
        return _from_matrix(content, schema, concepts, ids)
    if isinstance(content, TableRecords) and content.table.implied and content.document:
        content = content.document
    if isinstance(content, Document):
        return _from_lines(content, schema)
    return content


def _labels(name: str, schema: Schema, rows: list[NumberedRow]) -> Container:
    """Each row is an id followed by concept names."""

    def place_of(index: int) -> Place:
        return Place(name, rows[index][0])

    ids, names = [cells[0] for _, cells in rows], [cells[1:] for _, cells in rows]
    if not any(names):
        raise UsageError(f"{name} cannot be used as the truth: no line has an id, a space and a concept's name")
    return Columns(name, {schema.id.name: ids, next(schema.with_role("references")).name: names}, place_of)


def _from_lines(document: Document, schema: Schema) -> Container:
    return _labels(document.name, schema, [(number, line.split()) for number, line in document.lines()])


def _from_matrix(array: Array, schema: Schema, concepts: Sequence[str] | None, ids: IdList | None) -> Container:
    from benchlint.containers.arrays import check_shape, is_binary, load_array

    if not concepts or not ids:
        raise UsageError("a truth matrix needs --ids and --concepts, to name its rows and columns")
    matrix = load_array(array.data, "the truth")
    check_shape(matrix, "the truth", (len(ids.ids), len(concepts)))
    if not is_binary(matrix):
        raise UsageError("a truth matrix must hold only 0 and 1")
    rows = [[str(key), *compress(concepts, flags.tolist())] for key, flags in zip(ids.ids, matrix, strict=True)]
    return _labels("<truth>", schema, list(enumerate(rows, 1)))


def check_names(truth: Reference, concepts: Sequence[str] | None) -> None:
    """Refuse a truth that has a concept which the run does not."""
    if concepts is None:
        raise UsageError("scoring an ImageCLEF run needs the names of its concepts: pass --concepts")
    known = set(concepts)
    strays = [name for name in truth.answers.vocabulary if name not in known]
    if strays:
        index, names = next(item for item in enumerate(truth.answers) if strays[0] in item[1])
        is_run = len(names) > 1 and names[1] in ("0", "1") and re.fullmatch(r"[-+.\deE]+", names[0])
        fault = (
            "it looks like a run; are the two the wrong way round?"
            if is_run
            else unknown("concept", strays[0], concepts)
        )
        raise truth.refusal(truth.place(index), fault)
