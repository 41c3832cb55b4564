"""The rules for ImageCLEF's runs and their lines. The readers in reading/matrix find those about a line of scores."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, pairwise
from typing import cast

from benchlint.containers.document import LINE_END
from benchlint.containers.rules import INVALID_TABLE
from benchlint.containers.table.csv import CsvSheet
from benchlint.containers.table.sheet import Irregularity, Table, column_name
from benchlint.core.findings import Edit, Findings, Place, Rule
from benchlint.core.runs import score_layout
from benchlint.core.wording import quoted
from benchlint.rules.upload import Purpose
from benchlint.schema.items import Items

SAMPLED_LINES = 200
INVERTED_SHARE = 0.8
_DELIMITERS = {";": "semicolons", "\t": "tabs", "|": "vertical bars"}

SWAPPED_COLUMNS = Rule(
    "swapped-columns",
    "error",
    finds="The decision before the score throughout, or all scores and then all decisions.",
    why="The scorer would read scores as decisions.",
    example="a 1 0.9 0 0.2",
    remedy="Write each concept's score, then its decision.",
    fix="Unsafe: puts the fields in order. Nothing else is fixed until they are.",
    stops_fixes=True,
)
NOT_ASCII = Rule(
    "not-ascii",
    "error",
    finds="A character that is not printable ASCII.",
    why="The task demands plain ASCII text.",
    example="café 0.9 1 0.2 0",
    remedy="Use the ids of the id list, plain spaces and a plain minus sign.",
    stops_fixes=True,
)
HEADER_LINE = Rule(
    "header-line",
    "error",
    finds="A line of column names among ImageCLEF lines; or ImageCLEFmedical's header missing or misspelt.",
    why="The 2013 scorer takes it for an image, and the medical checker wants exactly `ID,CUIs`.",
    example="id sky_score sky_decision\na 0.9 1",
    remedy="Remove the line.",
    fix="Safe: writes `ID,CUIs`; removes a line that says nothing (`id s1 d1`) or that `--concepts` confirms.",
    stops_fixes=True,
)
BLANK_LINE = Rule(
    "blank-line",
    "error",
    finds="Empty lines.",
    why="The format has one line for each image, and no others.",
    example="a 0.9 1\n\nb 0.1 0",
    remedy="Remove them.",
    fix="Safe: removes them.",
)
LINE_ENDING = Rule(
    "line-ending",
    "error",
    finds="Lines that end in CRLF or CR.",
    why="The carriage return sticks to the last decision.",
    example="a 0.9 1\\r\\n",
    remedy="End lines with LF alone.",
    fix="Safe: ends them with LF.",
)
SEPARATOR = Rule(
    "separator",
    "error",
    finds="Commas or semicolons between the fields of a line; in ImageCLEFmedical's CSV, anything but a comma.",
    why="The organisers' tools split at nothing else.",
    example="a,0.9,1,0.2,0",
    remedy="Separate fields with spaces.",
    fix="Safe: puts the right one in their place.",
)
UNKNOWN_CONCEPT_COUNT = Rule(
    "unknown-concept-count",
    "warning",
    finds="With no reference, a concept count that is neither 95 nor 116.",
    why="The 2013 task has 95 development concepts and 116 test concepts.",
    example="a 0.9 1 0.2 0",
    remedy="Pass --concepts if the run has a concept list of its own.",
)
INVERTED_SCORES = Rule(
    "inverted-scores",
    "warning",
    finds="Selected concepts that score lower than the others, on over 80% of the lines.",
    why="A higher score must mean a likelier concept; distances turn the ranking upside down.",
    example="a 0.1 1 0.9 0",
    remedy="If these are distances, negate them.",
)
NO_DECISIONS = Rule(
    "no-decisions",
    "warning",
    finds="No concept selected in the whole run.",
    why="The F-measures are then 0.",
    example="a 0.9 0 0.2 0",
    remedy="Select concepts, for instance with `benchlint convert --top-k` or `--threshold`.",
)


def decides_something(items: Items, purpose: Purpose, findings: Findings) -> None:
    if next(_deciding(items), None) is None and None not in items.predictions:
        findings.add(NO_DECISIONS, "no concept is selected for any image")


def lists_concepts(items: Items, purpose: Purpose, findings: Findings) -> None:
    """The same, for a run that lists each image's concepts."""
    if not any(items.predictions) and None not in items.predictions:
        findings.add(NO_DECISIONS, "no concept is selected for any image")


def ranks_upwards(items: Items, purpose: Purpose, findings: Findings) -> None:
    deciding, rows = list(_deciding(items)), cast(list[bytes], items.predictions)
    sampled = deciding[:: 1 + len(deciding) // SAMPLED_LINES]
    leads = {index: _lead(rows[index], items.concept_count) for index in sampled}
    inverted = [index for index, lead in leads.items() if lead < 0]
    if len(inverted) > INVERTED_SHARE * sum(map(bool, leads.values())):
        place = items.locator.place(inverted[0], "prediction")
        findings.add(INVERTED_SCORES, "the selected concepts have the lowest scores", place)


def _deciding(items: Items) -> Iterator[int]:
    """The lines that select a concept."""
    rows = enumerate(items.predictions)
    return (index for index, row in rows if isinstance(row, bytes) and 1 in row[-items.concept_count :])


def _lead(row: bytes, concepts: int) -> float:
    """How far the selected concepts of a line score above the line's mean."""
    scores, decisions = score_layout(concepts).unpack_from(row), row[-concepts:]
    if 0 not in decisions or min(scores) == max(scores):
        return 0
    return float(sum(compress(scores, decisions)) / sum(decisions) - sum(scores) / len(scores))


class CsvLayout:
    """Of an upload in CSV that has been read. The table's reader takes far more than the organisers' checker does."""

    def __init__(self, table: Table, sheet: CsvSheet, keys: Sequence[str], findings: Findings) -> None:
        self._table = table
        self._sheet = sheet
        self._keys = keys
        self._findings = findings

    def report(self) -> None:
        table, findings, wanted = self._table, self._findings, ",".join(self._keys)
        has_title = any("".join(row).strip() for row in table.titles)
        if has_title or table.names != list(map(column_name, self._keys)):
            message = f"the file must begin with the header {wanted}, and have no other columns"
            remedy = "`benchlint convert` writes a copy without the rest."
            findings.add(INVALID_TABLE, message, self._sheet.place(0, 0), remedy=remedy, harmless=True)
            findings.why_unfixable = "see `benchlint convert`"
            return
        self._report_header()
        again = partial(self._describe, "the header comes again; were files joined?", 0)
        findings.add_each(HEADER_LINE, self._rows("header"), again, fix="safe", edits=self._removal)
        empty = [*range(len(table.titles)), *self._rows("empty")]
        blank = partial(self._describe, "the line is empty", 0)
        findings.add_each(BLANK_LINE, empty, blank, fix="safe", edits=self._removal)
        wide = partial(self._describe, "the row ends in a further, empty cell", len(self._keys))
        remedy = "Remove the separator after the last cell."
        findings.add_each(SEPARATOR, self._rows("wide"), wide, fix="safe", edits=self._trim, remedy=remedy)
        if self._sheet.delimiter != ",":
            message = f"{_DELIMITERS[self._sheet.delimiter]} separate the cells; it must be commas"
            place, remedy = self._sheet.place(max(0, table.header_row), 0), "Separate the cells with a comma."
            findings.add(SEPARATOR, message, place, remedy=remedy, fix="safe", edits=self._commas)

    def _rows(self, kind: Irregularity) -> list[int]:
        return [row for row, irregularity in self._table.irregular if irregularity == kind]

    def _report_header(self) -> None:
        start = end = 0
        if self._table.implied != "missing":
            cells = self._sheet.cell_spans(self._table.header_row)
            start, end = cells[0][0], cells[-1][1]
        written, delimiter = self._sheet.document.data[start:end].decode(), self._sheet.delimiter
        if [cell.strip('"') for cell in written.split(delimiter)] == list(self._keys):
            return
        header = delimiter.join(self._keys).encode()
        line_end = LINE_END.search(self._sheet.document.data)
        edit = (start, end, header if written else header + (line_end[0] if line_end else b"\n"))
        fault = f"is {quoted(written)}" if written else "is missing"
        self._findings.add(
            HEADER_LINE,
            f"the header {fault}; it must be {','.join(self._keys)}",
            self._sheet.document.place((start, end)),
            remedy="Begin the file with exactly that line.",
            fix="safe",
            edits=[edit].copy,
        )

    def _describe(self, message: str, column: int, row: int) -> tuple[str, Place]:
        return message, self._sheet.place(row, column)

    def _removal(self, row: int) -> list[Edit]:
        cells = self._sheet.cell_spans(row)
        data = self._sheet.document.data
        start = self._sheet.row_start(row)
        line_end = LINE_END.match(data, cells[-1][1])
        return [(start, line_end.end() if line_end else cells[-1][1], b"")]

    def _trim(self, row: int) -> list[Edit]:
        cells = self._sheet.cell_spans(row)
        return [(cells[len(self._keys) - 1][1], cells[-1][1], b"")]

    def _commas(self) -> Iterator[Edit]:
        rows = [self._table.header_row] if self._table.header_row >= 0 else []
        for row in [*rows, *map(self._table.row_number, range(self._table.size))]:
            cells = self._sheet.cell_spans(row)
            yield from ((end, start, b",") for (_, end), (start, _) in pairwise(cells))
