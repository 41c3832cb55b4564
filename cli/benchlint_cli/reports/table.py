"""How `table` shows a results folder: the table on stdout, and the audit on stderr."""

import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import Literal

from benchlint.containers.table.sheet import Guard
from benchlint.containers.writer import Tabulation, table_chunks
from benchlint.core.wording import as_shown, counted, percent
from benchlint.jobs.table.result import Cell, Table
from benchlint_cli.reports import layout
from benchlint_cli.reports.findings import SEVERITY_STYLES
from benchlint_cli.reports.layout import Exhibit, Marked
from benchlint_cli.terminal import Line, visible, wrapped, write_lines, write_text

SIGNIFICANCE = 0.05
MOST_FINDINGS, MOST_FILES, LONG_NAME = 8, 8, 20
SIGNIFICANT, LOGGED, PARTIAL, DOUBTFUL, GAP = "*", "†", "‡", "?", "-"
_MEANINGS = {
    SIGNIFICANT: f"differs from the baseline (p < {SIGNIFICANCE}, two-sided paired permutation test, "
    "with Holm's correction within the column).",
    LOGGED: "as logged by the harness, not scored anew.",
    PARTIAL: "from only part of the items.",
    DOUBTFUL: "a warning about the run may cost it over a point.",
}
_SEE_JSON = "`--output-format json` lists all."


def write_table(table: Table, output_format: Literal["text", "markdown", "latex", "csv"]) -> None:
    if output_format == "csv":
        write_text(b"".join(table_chunks(_tabulation(table), "csv", Guard(enabled=True))).decode())
    elif output_format == "text":
        write_lines(layout.terminal([_exhibit(table, "In brackets", _shared_start(table.cells))]))
    else:
        write_text((layout.markdown if output_format == "markdown" else layout.latex)([_exhibit(table, "In bold")]))
    if audit := [*_finding_lines(table), *_passed_over_lines(table)]:
        write_lines(layout.inert([[], *audit]), sys.stderr)


def _summaries(table: Table) -> dict[str, Mapping[str, float]]:
    return {name: values for name, values in (("average", table.average), ("relative", table.relative)) if values}


def _tabulation(table: Table) -> Tabulation:
    """In place of marks, the last three fields list the columns that they apply to."""
    summaries, rows = _summaries(table), []
    for row, cells in table.cells.items():
        figures = [cells[column].value if column in cells else None for column in table.columns]
        figures += [values.get(row) for values in summaries.values()]
        logged = [visible(column) for column in cells if table.columns[column].source == "logged"]
        partial = [visible(column) for column, cell in cells.items() if cell.partial]
        doubtful = [visible(column) for column, cell in cells.items() if cell.is_doubtful]
        rows.append([visible(row), *figures, logged, partial, doubtful])
    header = ["setting", *map(visible, table.columns), *summaries, "logged", "partial", "doubtful"]
    return Tabulation(header, len(rows), [list(zip(*rows, strict=True))])


def _shared_start(rows: Collection[str]) -> str:
    """The words that begin every row's last folder, if the names are long."""
    common = os.path.commonprefix([row.rpartition("/")[2][:-1] for row in rows])  # noqa: RUF071
    start = re.sub(r"[^-_ ]*$", "", common)
    is_worth_saying = len(rows) > 1 and len(start) > len("...") and max(map(len, rows)) > LONG_NAME
    return start if is_worth_saying else ""


def _exhibit(table: Table, emphasis: str, shared: str = "") -> Exhibit:
    columns, averaged = [], [name for name, heading in table.columns.items() if heading.is_averaged]
    for name, heading in table.columns.items():
        found = {row: cells[name] for row, cells in table.cells.items() if name in cells}
        values = {row: cell.value for row, cell in found.items()}
        marks = {row: SIGNIFICANT * _differs(cell) + _caveats([cell]) for row, cell in found.items()}
        columns.append([Marked(name, LOGGED * (heading.source == "logged")), *_figures(table, values, marks)])
    marks = {row: _caveats([cells[name] for name in averaged if name in cells]) for row, cells in table.cells.items()}
    columns += [[Marked(name), *_figures(table, values, marks)] for name, values in _summaries(table).items()]
    sentences = [f"Left out of each name: {shared}."] if shared else []
    if any(cell.is_bold for column in columns for cell in column):
        sentences.append(f"{emphasis}: the highest of a column.")
    in_use = {mark for column in columns for cell in column for mark in cell.marks}
    if any(cell.versus_baseline for cells in table.cells.values() for cell in cells.values()):
        in_use.add(SIGNIFICANT)  # Its absence is a result too.
    sentences += [f"{mark}: {meaning}" for mark, meaning in _MEANINGS.items() if mark in in_use]
    names = (row.rpartition("/") for row in table.cells)
    labels = [folder + slash + name.removeprefix(shared) for folder, slash, name in names]
    return Exhibit(["setting", *labels], columns, " ".join([*sentences, *_methods(table, averaged)]))


def _differs(cell: Cell) -> bool:
    return cell.versus_baseline is not None and cell.versus_baseline.p_holm < SIGNIFICANCE


def _caveats(cells: Collection[Cell]) -> str:
    return PARTIAL * any(cell.partial for cell in cells) + DOUBTFUL * any(cell.is_doubtful for cell in cells)


def _figures(table: Table, values: Mapping[str, float], marks: Mapping[str, str]) -> Iterator[Marked]:
    best = as_shown(max(values.values())) if len(values) > 1 else None
    for row in table.cells:
        yield Marked(percent(values[row]), marks[row], as_shown(values[row]) == best) if row in values else Marked(GAP)


def _methods(table: Table, averaged: Collection[str]) -> Iterator[str]:
    if table.baseline is not None:
        yield f"Baseline: {table.baseline}."
        others = [cells for row, cells in table.cells.items() if row != table.baseline]
        untested = {name for cells in others for name, cell in cells.items() if cell.versus_baseline is None}
        if untested:
            yield f"Untested figures in: {', '.join(name for name in table.columns if name in untested)}."
    if table.average:
        yield f"Average: of {', '.join(averaged)}, each as a percentage of its scale."
    if table.relative:
        yield "Relative: the mean percentage of the baseline, over the same columns."
    if table.tidy:
        yield "Answers were tidied before they were scored anew."


def _finding_lines(table: Table) -> Iterator[Line]:
    findings = sorted(table.findings, key=lambda finding: finding.severity != "error")
    for finding in findings[:MOST_FINDINGS]:
        yield from _item(f"{finding.severity}[{finding.rule}]", SEVERITY_STYLES[finding.severity], finding.message)
    if rest := findings[MOST_FINDINGS:]:
        rules = ", ".join(dict.fromkeys(finding.rule for finding in rest))
        yield from wrapped(f"And {counted(len(rest), 'more finding')} ({rules}); {_SEE_JSON}")


def _passed_over_lines(table: Table) -> Iterator[Line]:
    groups: dict[str, list[str]] = {}
    for path, reason in table.passed_over:
        groups.setdefault(reason, []).append(path)
    known = {passed.path for passed in table.passed_over}
    known |= {cell.path for cells in table.cells.values() for cell in cells.values()}
    # Each reason gets its share, so that a common one hides no other.
    share = MOST_FILES if len(table.passed_over) <= MOST_FILES else max(1, MOST_FILES // len(groups))
    shown = list(groups.items())[:MOST_FILES]
    if shown:
        yield [("Passed over:", "cyan")]
    for reason, paths in shown:
        names = ", ".join(_distinct_end(path, known) for path in paths[:share])
        more = f" and {len(paths) - share:,} more" if len(paths) > share else ""
        yield from _item("-", "cyan", f"{names}{more}: {reason}")
    if sum(len(paths[:share]) for _, paths in shown) < len(table.passed_over):
        yield from wrapped(f"{len(table.passed_over):,} were passed over; {_SEE_JSON}")


def _distinct_end(path: str, known: set[str]) -> str:
    parts, others = PurePath(path).parts, [PurePath(other).parts for other in known - {path}]
    for length in range(1, len(parts)):
        if all(other[-length:] != parts[-length:] for other in others):
            return os.path.join(*parts[-length:])
    return path


def _item(label: str, style: str, text: str) -> list[Line]:
    """With the label in colour, and the further lines indented."""
    first, *rest = wrapped(f"{label} {text}", "  ")
    return [[(label, style), first[0][0].removeprefix(f"  {label}")], *rest]
