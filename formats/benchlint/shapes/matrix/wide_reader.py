"""Reading a table with a row for each image into a run."""

from operator import itemgetter
from typing import Any

from benchlint.containers.guard import Guard, table_guard
from benchlint.containers.table import Row, Table
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings
from benchlint.core.options import Job
from benchlint.core.rules import INVALID_TABLE
from benchlint.core.runs import Locator, Reading
from benchlint.core.wording import quoted
from benchlint.shapes.matrix import table_columns
from benchlint.shapes.matrix.run import ImageClefRun
from benchlint.shapes.matrix.values import Cells, Packer, read_decisions, read_scores


def read_wide(table: Table, job: Job, findings: Findings) -> Reading[ImageClefRun]:
    guard = table_guard(table, job)
    id_column = table_columns.find_column(table, table_columns.id_column_name(job))
    found = _concept_columns(table, guard)
    order, names = table_columns.concept_order(list(found), job, table.header_place())
    concepts = list(found.items())
    columns = [concepts[position][1][kind] for position in order for kind in ("score", "decision")]
    table.refuse_records_above(columns[0])
    findings.left_out += table_columns.other_columns(table, [id_column, *columns])
    packer, pick, notation = Packer(len(order)), itemgetter(*columns), table_columns.notation_of(table)

    def cells(row: Row, index: int, offset: int) -> Cells:
        texts = [row[column] for column in columns[offset::2]]
        return Cells(
            texts, lambda n: quoted(concepts[order[n]][0]), lambda n: table.place(index, columns[2 * n + offset])
        )

    def packed(image_id: str, row: Row, index: int) -> bytes | None:
        numbers = "\0".join(pick(row))
        is_plain = not any(map(numbers.__contains__, notation.doubtful_marks))
        if is_plain and (result := packer.text(image_id, numbers.replace(",", ".").replace("\0", ","))):
            return result
        scores, refused = read_scores(cells(row, index, 0), findings, notation)
        decisions, _ = read_decisions(cells(row, index, 1), findings)
        return None if refused else packer.values(image_id, scores, decisions)

    ids: list[Any] = []
    predictions: list[Any] = []
    is_in_order = [id_column, *columns] == list(range(len(table.header)))
    if is_in_order and (plain := _plain_rows(table, packer)):
        ids, predictions = table_columns.image_ids(table, plain[0], 0, id_column, guard, findings), plain[1]
    else:
        for first, rows in table.blocks(id_column, findings):
            ids += table_columns.image_ids(table, [row[id_column] for row in rows], first, id_column, guard, findings)
            predictions += [ids[index] and packed(ids[index], row, index) for index, row in enumerate(rows, first)]
    guard.note_removed(table.sheet.name, job)
    locator = Locator(lambda index, part: table.place(index, id_column if part == "id" else columns[0]))
    run = ImageClefRun(ids, predictions, len(order), names)
    return Reading(run, table.sheet.format, locator, table.whole, ids.count(None))


def _plain_rows(table: Table, packer: Packer) -> tuple[list[str], list[bytes]] | None:
    """Id cells and predictions, if every row is faultless. Not splitting rows into cells halves the time."""
    ids, predictions = [], []
    for parts in table.sheet.lines_after(table.header_row):
        if not parts or not (row := packer.text(*parts)):
            return None
        ids.append(parts[0])
        predictions.append(row)
    return (ids, predictions) if ids else None


def _concept_columns(table: Table, guard: Guard) -> dict[str, dict[str, int]]:
    """For each concept that the header names, the columns of its score and its decision."""
    found: dict[str, dict[str, int]] = {}
    for column, cell in enumerate(guard.off(table.header.copy())):
        match = table_columns.WIDE_COLUMN.fullmatch(cell)
        if match and found.setdefault(match[1], {}).setdefault(match[2].lower(), column) != column:
            raise UnreadableError(INVALID_TABLE, f"two columns are named {quoted(cell)}", table.header_place(column))
    for name, kinds in found.items():
        for kind in {"score", "decision"} - kinds.keys():
            place = table.header_place(*kinds.values())
            raise UnreadableError(INVALID_TABLE, f"the table has no column {quoted(f'{name}_{kind}')}", place)
    if not found:
        message = "the table has no columns NAME_score and NAME_decision, nor concept, score and decision"
        raise UnreadableError(INVALID_TABLE, message, table.header_place())
    return found
