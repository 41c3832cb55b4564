"""Items a table with a row for each image into a run."""

from functools import partial
from operator import itemgetter

from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.guard import Guard
from benchlint.containers.table.sheet import Row, Table
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Findings, Place
from benchlint.core.wording import quoted
from benchlint.reading.matrix import table_columns
from benchlint.reading.matrix.concepts import concept_demand, concept_order
from benchlint.reading.matrix.rows import Cells, RowReader
from benchlint.reading.shelf import References
from benchlint.schema.items import Items


def read_wide(table: Table, guard: Guard, references: References, findings: Findings) -> Items:
    schema = references.benchmark.schema
    id_column = table_columns.find_column(table, table_columns.id_column_name(schema, references.settings))
    found = _concept_columns(table, guard)
    order, names = concept_order(list(found), concept_demand(references), table.header_place())
    labels = list(map(list(found).__getitem__, order))
    columns = [found[label][kind] for label in labels for kind in ("score", "decision")]
    table.refuse_records_above(columns[0])
    findings.left_out += table_columns.other_columns(table, [id_column, *columns])
    reader = RowReader(schema, len(order), table_columns.notation_of(table), findings)
    id_cells = table_columns.IdCells(table, id_column, schema.id, guard, findings)
    pick = itemgetter(*columns)

    def label(concept: int) -> str:
        return quoted(labels[concept])

    def place(index: int, offset: int, concept: int) -> Place:
        return table.place(index, columns[2 * concept + offset])

    def packed(image_id: str | None, row: Row, index: int) -> bytes | None:
        if image_id is None:
            return None
        texts = list(pick(row))
        numbers = "\0".join(texts)
        if not any(map(numbers.__contains__, reader.notation.doubtful_marks)):
            quick = reader.from_text(image_id, numbers.replace(",", ".").replace("\0", ","))
            if quick:
                return quick
        scores, decisions = (Cells(texts[offset::2], label, partial(place, index, offset)) for offset in (0, 1))
        return reader.from_cells(image_id, scores, decisions)

    is_in_order = [id_column, *columns] == list(range(len(table.header)))
    cells, predictions = _plain_rows(table, reader) if is_in_order else ([], [])
    ids = id_cells.read(cells, 0) if cells else []
    if not ids:
        for first, rows in table.blocks(id_column, findings):
            ids += id_cells.read([row[id_column] for row in rows], first)
            predictions += [packed(ids[index], row, index) for index, row in enumerate(rows, first)]
    guard.note_removed(table.sheet.name, findings)
    return Items(
        ids,
        {schema.prediction: list(predictions)},
        table_columns.TableLocator(table, id_column, columns[0]),
        table.sheet.format,
        whole=table.whole,
        concept_count=len(order),
        concepts=names,
    )


def _plain_rows(table: Table, reader: RowReader) -> tuple[list[str], list[bytes | None]]:
    """Id cells and predictions, if every row is faultless. Not splitting rows into cells halves the time."""
    ids, predictions = [], list[bytes | None]()
    for parts in table.sheet.lines_after(table.header_row):
        row = reader.from_text(*parts) if parts else None
        if parts is None or row is None:
            return [], []
        ids.append(parts[0])
        predictions.append(row)
    return ids, predictions


def _concept_columns(table: Table, guard: Guard) -> dict[str, dict[str, int]]:
    """For each concept that the header names, the columns of its score and its decision."""
    found: dict[str, dict[str, int]] = {}
    for column, cell in enumerate(guard.off(table.header.copy())):
        match = table_columns.WIDE_COLUMN.fullmatch(cell)
        if match and found.setdefault(match[1], {}).setdefault(match[2].lower(), column) != column:
            raise UnreadableError(INVALID_TABLE, f"two columns are named {quoted(cell)}", table.header_place(column))
    for name, kinds in found.items():
        if len(kinds) == 1:
            missing = f"{name}_decision" if "score" in kinds else f"{name}_score"
            place = table.header_place(*kinds.values())
            raise UnreadableError(INVALID_TABLE, f"the table has no column {quoted(missing)}", place)
    if not found:
        message = "the table has no columns NAME_score and NAME_decision, nor concept, score and decision"
        raise UnreadableError(INVALID_TABLE, message, table.header_place())
    return found
