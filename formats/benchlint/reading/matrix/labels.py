"""The true concepts of images, as lines, a table of 0 and 1, or a matrix. Each becomes columns of ids and names."""

import re
from collections.abc import Collection, Sequence
from itertools import compress

from benchlint.containers.base import Container
from benchlint.containers.document import Document
from benchlint.containers.memory import Columns
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.records import TableRecords
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.wording import listed, unknown
from benchlint.reading.opening import Array, Content
from benchlint.schema.columns import Schema
from benchlint.schema.items import Items

NumberedRow = tuple[int, list[str]]
_is_number = re.compile(r"[-+.\deE]+").fullmatch
_FLAGS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}


def as_labels(content: Content, schema: Schema, concepts: Sequence[str] | None, ids: Items | None) -> Container:
    if isinstance(content, Array):
        return _from_matrix(content, schema, concepts, ids)
    is_implied = isinstance(content, TableRecords) and content.table.implied
    if isinstance(content, Container) and content.find("CUIs") and not is_implied:
        raise UsageError(
            f"{content.name} is a truth of ImageCLEFmedical, whose runs list concepts; make one of the scores with "
            "`benchlint convert --to imageclef-medical`, and score that"
        )
    if isinstance(content, TableRecords) and is_implied and content.document:
        content = content.document
    if isinstance(content, Document):
        rows = _rows_of_text(content, concepts or ())
    elif content.has_header and not any(map(content.find, schema.references.keys)):
        rows = _rows_of_table(content, schema)
    else:
        return content
    return _labels(content.name, schema, _named(content.name, rows, concepts))


def _rows_of_text(document: Document, concepts: Collection[str]) -> list[NumberedRow]:
    lines = list(document.lines())
    delimiter = re.search(r"([,;]) *(?:[01]|true|false)\b", lines[-1][1], re.IGNORECASE)
    if delimiter and len(lines[-1][1].replace(", ", ",").split()) == 1:
        rows = enumerate(CsvSheet(document, delimiter[1]).rows(), 1)
        return [(number, list(map(str.strip, row))) for number, row in rows if any(row)]
    # Between tabs, a name may hold spaces. After a single tab, they may as well separate names.
    has_tabs_between_names = not concepts and any(line.strip().count("\t") > 1 for _, line in lines)
    spaced = {name for name in concepts if " " in name}
    if not spaced and not has_tabs_between_names:
        return [(number, line.split()) for number, line in lines]
    return [(number, _cells(line, spaced, keeps_spaces=has_tabs_between_names)) for number, line in lines]


def _cells(line: str, spaced: Collection[str], *, keeps_spaces: bool) -> list[str]:
    cells: list[str] = []
    for cell in filter(None, map(str.strip, line.split("\t"))):
        cells += [cell] if cells and (keeps_spaces or cell in spaced) else cell.split()
    return cells


def _rows_of_table(container: Container, schema: Schema) -> list[NumberedRow]:
    """The header and the rows, with the id first."""
    keys = list(container.first_record)
    id_key = next(filter(None, map(container.find, schema.id.keys)), keys[0])
    keys = [id_key, *(key for key in keys if key != id_key)]
    rows, findings = [(1, keys)], Findings(container.name)
    for batch in container.batches(tuple(keys), findings):
        cells = zip(batch.column(id_key), *map(batch.peek, keys[1:]), strict=True)
        rows += ((index + 2, [str(cell).strip() for cell in row]) for index, row in enumerate(cells, batch.first))
    if findings.listed:
        finding = findings.listed[0]
        raise UsageError(f"{finding.path}:{finding.line}: cannot be used as the truth: {finding.message}")
    return rows


def _named(name: str, rows: list[NumberedRow], concepts: Sequence[str] | None) -> list[NumberedRow]:
    """Rows of 0 and 1 become the names that their header or the concept list gives them. Others are names already."""
    first, last = rows[0][1], rows[-1][1]
    if not _are_flags(last[1:], concepts) or _is_like_run(first[1:]):
        return rows
    has_header = len(rows) > 1 and not all(map(_is_flag, first[1:]))
    header = first if has_header else list(concepts or ())
    if len(header) == len(last) - 1:  # nothing names the ids
        header = ["", *header]
    elif not has_header or len(header) != len(last):
        return rows
    body = rows[1:] if has_header else rows
    columns = _concept_columns(header, body, concepts)
    missing = sorted(set(concepts or ()) - set(header[1:]))
    if missing:
        raise UsageError(f"{name} cannot be used as the truth: it has no column for {listed(missing)}")
    named = []
    for number, cells in body:
        if len(cells) != len(header) or not all(_is_flag(cells[at]) for at in columns):
            raise UsageError(f"{name}:{number}: cannot be used as the truth: each concept needs a 0 or a 1 here")
        named.append((number, [cells[0], *(header[at] for at in columns if _FLAGS[cells[at].lower()])]))
    return named


def _concept_columns(header: list[str], body: list[NumberedRow], concepts: Sequence[str] | None) -> list[int]:
    """Others hold such things as a file's name. Without a list, a gap in one row must not hide a concept."""
    telling = [cells for _, cells in (body[-1:] if concepts else body) if len(cells) == len(header)]
    known = set(concepts or ())
    return [at for at in range(1, len(header)) if header[at] in known or any(_is_flag(cells[at]) for cells in telling)]


def _is_flag(cell: str) -> bool:
    return cell.lower() in _FLAGS


def _are_flags(cells: list[str], concepts: Sequence[str] | None) -> bool:
    """Concepts may be named 0 and 1 themselves, but then none stands twice on a row."""
    are_names = set(cells) <= set(concepts or ()) and len(set(cells)) == len(cells)
    return any(map(_is_flag, cells)) and not are_names


def _is_like_run(cells: Sequence[str]) -> bool:
    """A run's line begins with a score and a decision."""
    return len(cells) > 1 and cells[0] not in _FLAGS and cells[1] in ("0", "1") and bool(_is_number(cells[0]))


def _labels(name: str, schema: Schema, rows: list[NumberedRow]) -> Container:
    """Each row is an id followed by concept names."""

    def place_of(index: int) -> Place:
        return Place(name, rows[index][0])

    ids, names = [cells[0] for _, cells in rows], [cells[1:] for _, cells in rows]
    if not any(names):
        raise UsageError(f"{name} cannot be used as the truth: no line has an id, a space and a concept's name")
    return Columns(name, {schema.id.name: ids, schema.references.name: names}, place_of)


def _from_matrix(array: Array, schema: Schema, concepts: Sequence[str] | None, ids: Items | None) -> Container:
    from benchlint.containers.arrays import check_shape, is_binary, load_array

    if not concepts or not ids:
        raise UsageError("a truth matrix needs --ids and --concepts, to name its rows and columns")
    matrix = load_array(array.data, "the truth")
    check_shape(matrix, "the truth", (len(ids.ids), len(concepts)))
    if not is_binary(matrix):
        raise UsageError("a truth matrix must hold only 0 and 1")
    rows = [[str(key), *compress(concepts, flags.tolist())] for key, flags in zip(ids.ids, matrix, strict=True)]
    return _labels("<truth>", schema, list(enumerate(rows, 1)))


def check_names(truth: Items, concepts: Sequence[str] | None) -> None:
    """Refuse a truth that has a concept which the run does not."""
    if concepts is None:
        raise UsageError("scoring an ImageCLEF run needs the names of its concepts: pass --concepts")
    known = set(concepts)
    strays = [name for name in truth.references.vocabulary if name not in known]
    if strays:
        index, names = next(item for item in enumerate(truth.references) if strays[0] in item[1])
        swapped = "it looks like a run; are the two the wrong way round?"
        fault = swapped if _is_like_run(names) else unknown("concept", strays[0], concepts)
        raise UsageError(f"{truth.locator.place(index)}: cannot be used as the truth: {fault}")
