"""`table`: a results folder in, an audited table out."""

import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Literal

from benchlint.core import progress
from benchlint.core.errors import UsageError
from benchlint.core.progress import collection_paused
from benchlint.core.wording import listed, quoted, unknown
from benchlint.jobs.table.column import Filled, Request, Task, filled
from benchlint.jobs.table.result import Cell, Remark, Table
from benchlint.jobs.table.rows import Paths, Rows, each_path
from benchlint.rules.folders import DIFFERENT_PROMPTS, DIFFERENT_TRUTHS, IDENTICAL_RUNS, LIMITED_RUN, LOGGED_DIFFERS


def table(
    paths: Paths | Mapping[str, Paths],
    *,
    baseline: str | None = None,
    columns: str | Iterable[str] = (),
    figures: Literal["scored", "logged"] = "scored",
    truth: Mapping[str, Paths] = {},
    partial: bool = False,
    tidy: bool = False,
    seed: int = 0,
) -> Table:
    """Settings by tasks, from the runs below some paths. A mapping, or `NAME=PATH`, names the rows.

    `truth` is by split or benchmark. A bad file raises nothing: it costs its cell, and the table is then not `ok`.
    """
    if figures not in ("scored", "logged"):
        raise UsageError(unknown("source of figures", figures, ("scored", "logged")))
    if not isinstance(truth, Mapping):
        raise UsageError('truth gives the files of each split, as in {"textvqa-val": "annotations.json"}')
    truths = {split: each_path(files) for split, files in truth.items()}
    return tabulate(paths, columns, Request(baseline, figures == "logged", truths, partial, tidy, seed))


@collection_paused()
def tabulate(
    paths: Paths | Mapping[str, Paths], columns: str | Iterable[str], request: Request, processes: int = 1
) -> Table:
    found = Rows(paths, request)
    request = request._replace(baseline=request.baseline and _row_named(request.baseline, list(found.rows)))
    texts = [columns] if isinstance(columns, str) else columns
    titles = [title.strip() for text in texts for title in text.split(",")]
    tasks = found.tasks(titles)
    parts = _all_filled(tasks, request, processes)
    headings = {title: heading for part in parts for title, heading in part.headings.items()}
    by_column = {title: cells for part in parts for title, cells in part.cells.items()}
    shown = [title for title in titles if title in headings] or [title for title in headings if by_column[title]]
    for title in shown:
        is_common = 2 * len(by_column[title]) > len(found.rows)
        headings[title] = headings[title]._replace(is_averaged=headings[title].is_averaged and is_common)
    cells = {row: {title: by_column[title][row] for title in shown if row in by_column[title]} for row in found.rows}
    averaged = {title: headings[title] for title in shown if headings[title].is_averaged}
    of_baseline = cells[request.baseline] if request.baseline else {}
    findings = [*found.findings, *(it for part in parts for it in part.findings), *_identical(tasks, parts)]
    return Table(
        columns={title: headings[title] for title in shown},
        cells=cells,
        average=_mean_percentages(cells, {title: heading.scale for title, heading in averaged.items()}),
        relative=_mean_percentages(cells, {it: of_baseline[it].value if it in of_baseline else 0 for it in averaged}),
        baseline=request.baseline,
        findings=sorted(filter(found.is_reported, findings), key=_urgency),
        passed_over=[*found.passed_over, *(it for part in parts for it in part.passed_over)],
        tidy=request.tidy and any(headings[title].source == "scored" for title in shown),
        truths={title: truth for part in parts for title, truth in part.truths.items()},
    )


def _row_named(part: str, rows: Sequence[str]) -> str:
    having = [part] if part in rows else [row for row in rows if part in row]
    if not having:
        raise UsageError(f"--baseline: {unknown('row', part, rows)}")
    if having[1:]:
        raise UsageError(f"--baseline: {quoted(part)} is in the names of several rows: {', '.join(having[:5])}")
    return having[0]


def _all_filled(tasks: Sequence[Task], request: Request, processes: int) -> list[Filled]:
    """The largest first, so that no process is left alone with one at the end."""
    by_size = sorted(tasks, key=Task.size, reverse=True)
    parts = {}
    for task, part in zip(by_size, _mapped(by_size, request, min(processes, len(tasks))), strict=True):
        parts[task.name] = part
        progress.advance("columns", len(parts), len(tasks))
    return [parts[task.name] for task in tasks]


def _mapped(tasks: Sequence[Task], request: Request, processes: int) -> Iterator[Filled]:
    fill = partial(filled, request=request)
    if processes < 2:
        yield from map(fill, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes, initializer=_begin_worker) as pool:
        yield from pool.map(fill, tasks)


def _begin_worker() -> None:
    """It shows no progress of its own, and ends in silence when interrupted."""
    progress.listener.set(None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _identical(tasks: Sequence[Task], parts: Sequence[Filled]) -> Iterator[Remark]:
    by_rows: dict[tuple[str, ...], dict[str, str]] = {}
    for task, part in zip(tasks, parts, strict=True):
        for paths in part.identical:
            by_rows.setdefault(tuple(paths), {})[task.name] = list(paths.values())[-1]
    for rows, columns in by_rows.items():
        names = f"{', '.join(rows[:-1])} and {rows[-1]}" if len(rows) <= 4 else listed(rows)
        message = f"{names} gave the same answer to every item of {', '.join(columns)}"
        yield Remark(IDENTICAL_RUNS.name, IDENTICAL_RUNS.severity, next(iter(columns.values())), message)


def _urgency(remark: Remark) -> tuple[str, int]:
    """Errors first, and last what `score` would say too."""
    first = [rule.name for rule in (IDENTICAL_RUNS, DIFFERENT_TRUTHS, DIFFERENT_PROMPTS, LOGGED_DIFFERS, LIMITED_RUN)]
    return remark.severity, first.index(remark.rule) if remark.rule in first else len(first)


def _mean_percentages(cells: Mapping[str, Mapping[str, Cell]], wholes: Mapping[str, float]) -> dict[str, float]:
    """For each row that has all these columns."""
    if not wholes or not all(wholes.values()):
        return {}
    complete = {row: own for row, own in cells.items() if own.keys() >= wholes.keys()}
    return {
        row: fmean(100 * (own[title].value / whole) for title, whole in wholes.items()) for row, own in complete.items()
    }
