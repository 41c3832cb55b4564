"""The table of a results folder, with what its audit found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, NamedTuple

from typing_extensions import TypedDict

from benchlint.core.findings import Severity
from benchlint.core.wording import counted, percent, printable
from benchlint.jobs.score.result import ContrastReport, as_json
from benchlint.metrics.contrast import Contrast

SIGNIFICANCE = 0.05


class Heading(NamedTuple):
    """What a column holds."""

    benchmark: str | None
    """None for a task that benchlint does not know."""
    measure: str
    source: Literal["scored", "logged"]
    scale: float = 100
    is_averaged: bool = False
    lower_is_better: bool = False


class Cell(NamedTuple):
    value: float
    path: str
    interval: tuple[float, float] | None = None
    logged: float | None = None
    partial: bool = False
    signature: str | None = None
    versus_baseline: Contrast | None = None
    is_doubtful: bool = False
    """A finding may cost it over a point."""

    @property
    def is_significant(self) -> bool:
        return self.versus_baseline is not None and self.versus_baseline.p_holm < SIGNIFICANCE


class Remark(NamedTuple):
    """A finding of the audit."""

    rule: str
    severity: Severity
    path: str
    message: str
    column: str = ""
    """If it concerns just one."""


class PassedOver(NamedTuple):
    path: str
    reason: str


class ColumnEntry(TypedDict):
    benchmark: str | None
    measure: str
    source: Literal["scored", "logged"]
    scale: float
    averaged: bool
    lower_is_better: bool
    truth: str | None


class CellEntry(TypedDict):
    value: float
    interval: list[float] | None
    logged: float | None
    path: str
    partial: bool
    doubtful: bool
    signature: str | None
    versus_baseline: ContrastReport | None


class TableReport(TypedDict):
    columns: dict[str, ColumnEntry]
    cells: dict[str, dict[str, CellEntry]]
    average: dict[str, float]
    relative: dict[str, float]
    baseline: str | None
    findings: list[dict[str, str]]
    passed_over: list[dict[str, str]]


@dataclass(frozen=True, repr=False)
class Table:
    """Settings by tasks, both in the order in which they are shown."""

    columns: Mapping[str, Heading]
    cells: Mapping[str, Mapping[str, Cell]]
    """By row, then by column. A row may have none."""
    average: Mapping[str, float] = field(default_factory=dict)
    relative: Mapping[str, float] = field(default_factory=dict)
    baseline: str | None = None
    findings: Sequence[Remark] = ()
    passed_over: Sequence[PassedOver] = ()
    tidy: bool = False
    truths: Mapping[str, str] = field(default_factory=dict)
    """What was read for each column whose runs have no references of their own."""

    @property
    def ok(self) -> bool:
        """It has a figure, and no bad file has cost a cell."""
        return any(self.cells.values()) and all(finding.severity != "error" for finding in self.findings)

    @property
    def summaries(self) -> dict[str, Mapping[str, float]]:
        """`average` and `relative`, if there are any."""
        return {name: values for name, values in (("average", self.average), ("relative", self.relative)) if values}

    def to_dict(self) -> dict[str, Any]:
        columns = {
            title: ColumnEntry(
                benchmark=it.benchmark,
                measure=it.measure,
                source=it.source,
                scale=it.scale,
                averaged=it.is_averaged,
                lower_is_better=it.lower_is_better,
                truth=self.truths.get(title),
            )
            for title, it in self.columns.items()
        }
        report = TableReport(
            columns=columns,
            cells={row: {title: _entry(cell) for title, cell in cells.items()} for row, cells in self.cells.items()},
            average=dict(self.average),
            relative=dict(self.relative),
            baseline=self.baseline,
            findings=[finding._asdict() for finding in self.findings],
            passed_over=[entry._asdict() for entry in self.passed_over],
        )
        return dict(report)

    def rows(self) -> list[dict[str, str | float | None]]:
        """For a data frame: `row`, each column, and `average` and `relative` if there are any. None is a gap."""
        return [
            {
                "row": row,
                **{title: cells[title].value if title in cells else None for title in self.columns},
                **{name: figures.get(row) for name, figures in self.summaries.items()},
            }
            for row, cells in self.cells.items()
        ]

    def __repr__(self) -> str:
        grid = self._grid()
        first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
        lines = ["  ".join([name.ljust(first), *map(str.rjust, texts, widths)]) for name, *texts in grid]
        return printable("\n".join([*lines, *self._remarks()]), keep="\n")

    def _repr_html_(self) -> str:
        header, *rows = ([escape(printable(text)) for text in texts] for texts in self._grid())
        head = "".join(f"<th>{text}</th>" for text in header)
        body = "".join(f"<tr><th>{name}</th>{''.join(f'<td>{it}</td>' for it in texts)}</tr>" for name, *texts in rows)
        remarks = "".join(f"<li>{escape(printable(text))}</li>" for text in self._remarks())
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><ul>{remarks}</ul>"

    def _grid(self) -> list[list[str]]:
        rows = self.rows()
        _, *titles = rows[0] if rows else ["row"]
        logged = {title for title, heading in self.columns.items() if heading.source == "logged"}
        grid = [["", *(f"{title} (logged)" if title in logged else title for title in titles)]]
        for name, row in zip(self.cells, rows, strict=True):
            grid.append([name, *(_text(row[title], self.cells[name].get(title)) for title in titles)])
        return grid

    def _remarks(self) -> list[str]:
        remarks = [f"* p < {SIGNIFICANCE} against the baseline, after Holm's correction"] if self.baseline else []
        remarks += [f"{it.severity}[{it.rule}] {it.message}" for it in self.findings]
        return remarks + ([f"{counted(len(self.passed_over), 'file')} in .passed_over"] if self.passed_over else [])


def _text(value: object, cell: Cell | None) -> str:
    if not isinstance(value, int | float):
        return "-"
    if cell is None:
        return percent(value)
    return percent(value) + "*" * cell.is_significant + " (partial)" * cell.partial + " (doubtful)" * cell.is_doubtful


def _entry(cell: Cell) -> CellEntry:
    return CellEntry(
        value=cell.value,
        interval=list(cell.interval) if cell.interval else None,
        logged=cell.logged,
        path=cell.path,
        partial=cell.partial,
        doubtful=cell.is_doubtful,
        signature=cell.signature,
        versus_baseline=as_json(cell.versus_baseline) if cell.versus_baseline else None,
    )
