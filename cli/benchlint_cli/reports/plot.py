"""Pictures: of runs by question type or concept, and of the table of a results folder."""

import os
import warnings
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

from benchlint import Score, UsageError
from benchlint.containers.output import write_bytes
from benchlint.core.wording import percent, shortened
from benchlint.jobs.table.result import Table
from benchlint.metrics.evaluation import Breakdown
from benchlint_cli.reports.cells import scope
from benchlint_cli.reports.layout import folded
from benchlint_cli.terminal import visible

try:
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError:
    raise UsageError("--plot needs matplotlib (benchlint's plot extra): pip install matplotlib") from None

MOST_GROUPS, ROWS_IN_A_PANEL, INCHES_A_ROW = 160, 40, 0.2
PANELS_ACROSS, INCHES_A_LETTER, NAME_LETTERS, TITLE_LETTERS = 4, 0.075, 64, 26
MARKERS = "oDs^vP*X"
# Labels come from files, so $ must not start mathematics. The salt makes an SVG's ids repeatable.
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "benchlint",
    "font.size": 9,
}


def format_of(path: str) -> str:
    image_format = os.path.splitext(path)[1][1:].lower()
    if image_format not in ("png", "svg"):
        raise UsageError(f"--plot writes .png or .svg, not {path}")
    return image_format


def write_plot(scores: Sequence[Score], path: str, image_format: str) -> None:
    _save(lambda: _figure(scores), path, image_format)


def write_table_plot(table: Table, path: str, image_format: str) -> None:
    _save(lambda: _table_figure(table), path, image_format)


def _save(draw: Callable[[], Figure], path: str, image_format: str) -> None:
    image = BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        draw().savefig(image, format=image_format, dpi=120, metadata={"Date": None} if image_format == "svg" else None)
    write_bytes(path, [image.getvalue()])


def _figure(scores: Sequence[Score]) -> Figure:
    first, breakdowns = scores[0], [score.finest() for score in scores]
    groups, unit = breakdowns[0].groups, first.unit
    largest = sorted(range(len(groups)), key=lambda index: -groups[index].items)[:MOST_GROUPS]
    order = sorted(largest, key=lambda index: -groups[index].value)
    panels = -(-len(order) // ROWS_IN_A_PANEL)
    rows = -(-len(order) // panels)
    figure = Figure(figsize=(2.5 + 4 * panels, 1.7 + INCHES_A_ROW * (rows + len(scores))), layout="constrained")
    for number, axes in enumerate(figure.subplots(1, panels, squeeze=False)[0]):
        _draw_panel(axes, breakdowns, order[number * rows : (number + 1) * rows], rows)
    title = f"{breakdowns[0].measure} by {breakdowns[0].title} (number of {unit}s)"
    if len(order) < len(groups):
        title += f", the {len(order)} largest of {len(groups):,}"
    figure.suptitle(f"{title[0].upper()}{title[1:]}\n{scope(first)}")
    labels = [f"{visible(score.path)}: {_headline(score)}" for score in scores]
    handles: list[Any] = [*figure.axes[0].containers, *figure.axes[0].collections]
    figure.legend(handles, labels, loc="outside lower center", frameon=False)
    return figure


def _headline(score: Score) -> str:
    return ", ".join(f"{score.labels[name]} {percent(value)}" for name, value in score.measures.items())


def _draw_panel(axes: Axes, breakdowns: Sequence[Breakdown], indexes: Sequence[int], rows: int) -> None:
    """The first run as bars, and the others as marks against them."""
    first, positions = [breakdowns[0].groups[index] for index in indexes], range(len(indexes))
    axes.barh(positions, [group.value for group in first], 0.7, color="#a6c8e4" if breakdowns[1:] else "C0")
    for number, breakdown in enumerate(breakdowns[1:]):
        values = [breakdown.groups[index].value for index in indexes]
        axes.scatter(
            values, positions, 18, f"C{number + 1}", marker=MARKERS[number % len(MARKERS)], clip_on=False, zorder=3
        )
    axes.set_yticks(positions, [f"{shortened(visible(group.name), 28)} ({group.items:,})" for group in first])
    scale = max(group.scale for group in breakdowns[0].groups)
    label = f"{breakdowns[0].measure} ({'%' if scale == 100 else f'of {scale:,.0f}'})"
    axes.set(xlim=(0, scale), ylim=(rows - 0.4, -0.6), xlabel=label, axisbelow=True)
    axes.grid(axis="x", color="0.9")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)


def _table_figure(table: Table) -> Figure:
    names = [folded(name, NAME_LETTERS) for name in table.cells]
    down = -(-len(table.columns) // PANELS_ACROSS) or 1
    across = -(-len(table.columns) // down) or 1
    margin = INCHES_A_LETTER * max(len(line) for name in names for line in name)
    panel_height = 1 + INCHES_A_ROW * len(names) * max(map(len, names))
    figure = Figure(figsize=(max(6, margin + 2.4 * across), 0.6 + down * panel_height), layout="constrained")
    for number, column in enumerate(table.columns):
        axes = figure.add_subplot(down, across, number + 1)
        axes.set_yticks(range(len(names)), ["" if number % across else "\n".join(name) for name in names])
        _draw_column(axes, table, column)
    note = "Lines are 95% intervals, where known. A hollow point is partial or doubtful."
    figure.supxlabel(note, fontsize="medium")
    if table.baseline is not None:
        figure.suptitle("\n".join(folded(f"Differences from {table.baseline}", NAME_LETTERS)))
    return figure


def _draw_column(axes: Axes, table: Table, column: str) -> None:
    """Scores, or differences where the baseline has a cell."""
    heading = table.columns[column]
    base = None if table.baseline is None else table.cells[table.baseline].get(column)
    for position, cells in enumerate(table.cells.values()):
        if (cell := cells.get(column)) is None:
            continue
        value, interval = cell.value - base.value if base else cell.value, None if base else cell.interval
        if base and cell.versus_baseline:
            value, interval = cell.versus_baseline.difference, cell.versus_baseline.interval
        if interval:
            axes.hlines(position, *interval, color="C0")
        axes.plot(value, position, "C0o", markersize=5, mfc="white" if cell.partial or cell.is_doubtful else "C0")
    if base:
        axes.axvline(0, color="0.4", linewidth=0.8, zorder=1)
    title = f"{column} (logged)" if heading.source == "logged" else column
    title += " ↓" if heading.lower_is_better else ""
    label = f"difference in {heading.measure}" if base else heading.measure
    axes.set_title("\n".join(folded(title, TITLE_LETTERS)), fontsize="medium", fontweight="bold")
    axes.set(ylim=(len(table.cells) - 0.5, -0.5), xlabel="\n".join(folded(label, TITLE_LETTERS)), axisbelow=True)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(color="0.92")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
