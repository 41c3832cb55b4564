"""How `table` shows a results folder: the table on stdout, and the audit on stderr."""

import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from benchlint.containers.table.sheet import Guard
from benchlint.containers.writer import Tabulation, table_chunks
from benchlint.core.wording import as_shown, counted, percent
from benchlint.jobs.table.result import SIGNIFICANCE, Cell, Remark, Table
from benchlint_cli.reports import layout
from benchlint_cli.reports.findings import SEVERITY_STYLES
from benchlint_cli.reports.layout import Exhibit, Marked
from benchlint_cli.terminal import Line, visible, wrapped, write_lines, write_text

MOST_FINDINGS, MOST_REASONS, LONG_NAME = 3, 4, 20
SIGNIFICANT, LOGGED, LOWER, PARTIAL, DOUBTFUL, GAP = "*", "†", "↓", "‡", "?", "-"
_MEANINGS = {
    SIGNIFICANT: f"differs from the baseline (p < {SIGNIFICANCE}, two-sided paired permutation test, "
    "with Holm's correction within the column).",
    LOGGED: "as logged by the harness, not scored anew.",
    LOWER: "lower is better, so the lowest is marked instead.",
    PARTIAL: "from only part of the items.",
    DOUBTFUL: "a warning about the run may cost it over a point.",
}


def write_table(table: Table, output_format: Literal["text", "markdown", "latex", "csv"]) -> None:
    if output_format == "csv":
        write_text(b"".join(table_chunks(_tabulation(table), "csv", Guard(enabled=True))).decode())
    elif output_format == "text":
        write_lines(layout.terminal([_exhibit(table, "In brackets", _shared_start(table.cells))]))
    else:
        write_text((layout.markdown if output_format == "markdown" else layout.latex)([_exhibit(table, "In bold")]))
    if audit := list(_audit(table)):
        write_lines(layout.inert([[], *audit]), sys.stderr)


def _tabulation(table: Table) -> Tabulation:
    """In place of marks, the last three fields list the columns that they apply to."""
    summaries, rows = table.summaries, []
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
    start = _common_start([row.rpartition("/")[2][:-1] for row in rows], "-_ ")
    is_worth_saying = len(rows) > 1 and len(start) > len("...") and max(map(len, rows)) > LONG_NAME
    return start if is_worth_saying else ""


def _common_start(texts: Collection[str], separators: str) -> str:
    """Up to and with the last separator that they share."""
    start = ""
    for word in re.findall(f".*?[{re.escape(separators)}]", min(texts, default=""), re.DOTALL):
        if not all(text.startswith(start + word) for text in texts):
            break
        start += word
    return start


def _exhibit(table: Table, emphasis: str, shared: str = "") -> Exhibit:
    columns, averaged = [], [name for name, heading in table.columns.items() if heading.is_averaged]
    for name, heading in table.columns.items():
        found = {row: cells[name] for row, cells in table.cells.items() if name in cells}
        values = {row: cell.value for row, cell in found.items()}
        marks = {row: SIGNIFICANT * cell.is_significant + _caveats([cell]) for row, cell in found.items()}
        title = Marked(name, LOGGED * (heading.source == "logged") + LOWER * heading.lower_is_better)
        columns.append([title, *_figures(table, values, marks, lower_is_better=heading.lower_is_better)])
    terms = {row: [cells[name] for name in averaged if name in cells] for row, cells in table.cells.items()}
    for name, summary in table.summaries.items():
        divisors = terms[table.baseline] if table.baseline and name == "relative" else []
        marks = {row: _caveats(own + divisors) for row, own in terms.items()}
        columns.append([Marked(name), *_figures(table, summary, marks)])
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


def _caveats(cells: Collection[Cell]) -> str:
    return PARTIAL * any(cell.partial for cell in cells) + DOUBTFUL * any(cell.is_doubtful for cell in cells)


def _figures(
    table: Table, values: Mapping[str, float], marks: Mapping[str, str], *, lower_is_better: bool = False
) -> Iterator[Marked]:
    """A figure from only part of the items is never the best."""
    rivals = {row: as_shown(value) for row, value in values.items() if PARTIAL not in marks[row]}
    best = (min if lower_is_better else max)(rivals.values(), default=None)
    winners = {row for row, value in rivals.items() if value == best and len(rivals) > 1}
    for row in table.cells:
        yield Marked(percent(values[row]), marks[row], row in winners) if row in values else Marked(GAP)


def _methods(table: Table, averaged: Collection[str]) -> Iterator[str]:
    # VLMEvalKit calls every task's figure Overall, which tells nothing.
    named = {name: it for name, it in table.columns.items() if it.measure not in ("", "Overall")}
    if measures := [f"{it.measure} for {name}" for name, it in named.items() if not it.benchmark]:
        yield f"Measures: {', '.join(measures)}."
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


def _audit(table: Table) -> Iterator[Line]:
    """Half a screen: where there is much to say, one example of each rule and of each reason."""
    findings = sorted(table.findings, key=lambda finding: finding.severity != "error")
    groups: dict[object, list[Remark]] = {}
    for number, finding in enumerate(findings):
        is_grouped = finding.column and len(findings) > MOST_FINDINGS
        groups.setdefault(finding.rule if is_grouped else number, []).append(finding)
    for first, *others in list(groups.values())[:MOST_FINDINGS]:
        also = f"; also in {', '.join(it.column for it in others)}" if others else ""
        yield from _item(f"{first.severity}[{first.rule}]", SEVERITY_STYLES[first.severity], first.message + also)
    rest = [finding.rule for group in list(groups.values())[MOST_FINDINGS:] for finding in group]
    if rest:
        yield from wrapped(f"And {counted(len(rest), 'more finding')}: {', '.join(dict.fromkeys(rest))}.")
    yield from _passed_over_lines(table)
    if len(findings) > MOST_FINDINGS or len(table.passed_over) > MOST_REASONS:
        yield from wrapped("`--columns NAME` tells more of one column, and `--output-format json` all.")


def _passed_over_lines(table: Table) -> Iterator[Line]:
    is_long = len(table.passed_over) > MOST_REASONS
    groups: dict[str, list[str]] = {}
    for path, reason in table.passed_over:
        groups.setdefault(reason.partition(";")[0] if is_long else reason, []).append(path)
    known = [passed.path for passed in table.passed_over]
    known += (cell.path for cells in table.cells.values() for cell in cells.values())
    shared = _common_start(known, os.sep)
    if groups:
        yield [("Passed over:", "cyan")]
    for reason, paths in list(groups.items())[:MOST_REASONS]:
        first, *others = (path.removeprefix(shared) for path in paths)
        names = f"{first} and {len(others):,} more" if is_long and others else ", ".join([first, *others])
        opening, *rest = wrapped(f"{names}: {reason}", "  ")
        yield [("- ", "cyan"), opening[0][0].lstrip()]
        yield from rest


def _item(label: str, style: str, text: str) -> list[Line]:
    """With the label in colour, and the further lines indented."""
    first, *rest = wrapped(f"{label} {text}", "  ")
    return [[(label, style), first[0][0].removeprefix(f"  {label}")], *rest]
