"""`table`: a results folder in, an audited table out."""

import os
import signal
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from statistics import fmean
from typing import Literal

from benchlint.config import Configs
from benchlint.containers.source import files_named, split_member, without_suffixes
from benchlint.core import progress
from benchlint.core.errors import UsageError
from benchlint.core.progress import collection_paused
from benchlint.core.wording import listed, natural_order, quoted, unknown
from benchlint.jobs.folders import COPIES, HarnessFiles, Run, files_in
from benchlint.jobs.table.cell import fault_of
from benchlint.jobs.table.column import Filled, Request, Task, filled
from benchlint.jobs.table.result import Cell, Heading, PassedOver, Remark, Table
from benchlint.reading.identify import identify
from benchlint.reading.opening import SUFFIXES, expecting_a_run, open_input
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.folders import DIFFERENT_PROMPTS, IDENTICAL_RUNS, LIMITED_RUN, LOGGED_DIFFERS, UNSCORED_RUN

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]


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
    truths = {split: _each(files) for split, files in truth.items()}
    return tabulate(paths, columns, Request(baseline, figures == "logged", truths, partial, tidy, seed))


@collection_paused()
def tabulate(
    paths: Paths | Mapping[str, Paths], columns: str | Iterable[str], request: Request, processes: int = 1
) -> Table:
    found = _Found(_places(paths), request)
    request = request._replace(baseline=request.baseline and _row_named(request.baseline, list(found.rows)))
    titles = [
        title.strip() for text in ([columns] if isinstance(columns, str) else columns) for title in text.split(",")
    ]
    tasks = found.tasks(titles)
    parts = _all_filled(tasks, request, processes)
    headings = {title: heading for part in parts for title, heading in part.headings.items()}
    by_column = {title: cells for part in parts for title, cells in part.cells.items()}
    shown = [title for title in titles if title in headings] or [title for title in headings if by_column[title]]
    for title in shown:
        is_common = 2 * len(by_column[title]) > len(found.rows)
        headings[title] = headings[title]._replace(is_averaged=headings[title].is_averaged and is_common)
    cells = {row: {title: by_column[title][row] for title in shown if row in by_column[title]} for row in found.rows}
    averaged: dict[str, Heading] = {title: headings[title] for title in shown if headings[title].is_averaged}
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
        tidy=request.tidy,
        truths={title: truth for part in parts for title, truth in part.truths.items()},
    )


class _Found:
    """The runs of each row."""

    def __init__(self, places: Sequence[tuple[str | None, str]], request: Request) -> None:
        self._request, self._configs = request, Configs(reads_files=request.is_configured)
        self.findings: list[Remark] = []
        self.passed_over: list[PassedOver] = []
        self.rows: dict[str, list[Run]] = {}
        self._catalog = self._configs.of(os.path.join(places[0][1], "*")).catalog
        self._check(request)
        for name in dict.fromkeys(name for name, _ in places):
            runs = self._runs_at([path for own_name, path in places if own_name == name])
            for row, runs_of_row in ({name: runs} if name else _by_row(runs)).items():
                self.rows.setdefault(row, []).extend(runs_of_row)
        if not any(self.rows.values()) and not self.findings:
            raise UsageError(
                f"found no run of lmms-eval or VLMEvalKit in {', '.join(path for _, path in places)}; "
                "other runs need a glob under [[runs]] in the configuration"
            )

    def _check(self, request: Request) -> None:
        Settings(seed=request.seed)
        known = [*self._catalog.splits, *self._catalog.benchmarks]
        for name, paths in request.truths.items():
            if name not in known:
                raise UsageError(f"--truth: {unknown('split or benchmark', name, known)}")
            for file in (file for path in paths for file in files_named(path, SUFFIXES)):
                _require(split_member(file)[0])

    def _runs_at(self, paths: Sequence[str]) -> list[Run]:
        def fail(folder: str) -> None:
            self.findings.append(Remark(UNSCORED_RUN.name, "error", folder, "the folder cannot be read"))

        named = [os.path.normpath(path) for path in paths if not os.path.isdir(path)]
        files = [
            file
            for top in filter(os.path.isdir, paths)
            for file in files_in(top, self._configs, fail, follows_links=True)
        ]
        beside = [
            str(file)
            for folder in dict.fromkeys(PurePath(path).parent for path in named)
            for file in (folder / name for name in sorted(os.listdir(folder)))
        ]
        harnesses, wanted = HarnessFiles(dict.fromkeys(files + beside), self._configs), {*files, *named}
        self.passed_over += (PassedOver(*item) for item in harnesses.passed_over.items() if item[0] in wanted)
        runs = [run for run in harnesses.runs if run.path in wanted or run.account.path in named]
        taken = {os.path.realpath(path) for run in harnesses.runs for path in (run.path, run.account.path)}
        taken |= set(map(os.path.realpath, harnesses.passed_over))
        copies = {str(folder / COPIES) for run in runs for folder in PurePath(run.path).parents}
        globbed = [path for path in files if self._is_configured(path) and os.path.dirname(path) not in copies]
        for path in sorted(named + globbed, key=os.path.islink):
            if os.path.realpath(path) not in taken:
                taken.add(os.path.realpath(path))
                runs += self._other_run(path)
        order = {path: number for number, path in enumerate(paths)}
        return sorted(runs, key=lambda run: _place_among(run, order))

    def _is_configured(self, path: str) -> bool:
        config = self._configs.of(path)
        return bool(config.entries(path)) and not config.excludes(path) and os.path.isfile(path)

    def _other_run(self, path: str) -> list[Run]:
        """Only its head tells its column."""
        settings = self._request.settings(path, self._configs)
        try:
            content = open_input(path, path, expecting_a_run(settings)).content
            plan = identify(path, content, settings, Shelf().containers(settings))
        except Exception as error:
            self.findings.append(fault_of(path, error))
            return []
        task = plan.task.name if plan.task else ""
        return [
            Run(
                path,
                os.path.dirname(path),
                plan.harness,
                task,
                plan.benchmark.name,
                plan.split,
                plan.account,
                is_other=True,
            )
        ]

    def tasks(self, titles: Sequence[str]) -> list[Task]:
        """Those that are asked for, or all: the known splits first."""
        by_column: dict[str, dict[str, list[Run]]] = {}
        for row, run in ((row, run) for row, runs in self.rows.items() for run in runs):
            by_column.setdefault(run.column, {}).setdefault(row, []).append(run)
        names = [split for split in self._catalog.splits if split in by_column]
        names += sorted(by_column.keys() - names, key=natural_order)
        wanted: dict[str, dict[str, str | None]] = {}
        for title in titles or names:
            name, _, measure = (title, "", "") if title in by_column else title.partition(":")
            if name not in by_column:
                raise UsageError(f"--columns: {unknown('column', name, names)}")
            runs = [run for runs in by_column[name].values() for run in runs]
            benchmark = self._configs.of(runs[0].path).catalog.benchmarks.get(runs[0].benchmark or "")
            measures = (
                benchmark.metric.labels if benchmark else {key: "" for run in runs for key in run.account.figures}
            )
            if measure and measure not in measures:
                raise UsageError(f"--columns: {name} has the {unknown('measure', measure, measures)}")
            wanted.setdefault(name, {})[title] = measure or None
        return [Task(name, by_column[name], measures) for name, measures in wanted.items()]

    def is_reported(self, remark: Remark) -> bool:
        """No error may be hidden, as it costs a cell."""
        return (
            remark.severity == "error"
            or remark.rule not in self._request.settings(remark.path, self._configs).hidden_rules()
        )


def _each(paths: Paths) -> tuple[str, ...]:
    try:
        return (os.fspath(paths),) if isinstance(paths, str | os.PathLike) else tuple(os.fspath(it) for it in paths)
    except TypeError:
        raise UsageError("table takes paths, and no data in memory") from None


def _places(paths: Paths | Mapping[str, Paths]) -> list[tuple[str | None, str]]:
    """Each path with the name of its row, if it is given one."""
    if isinstance(paths, Mapping):
        places: list[tuple[str | None, str]] = [
            (str(name), path) for name, each in paths.items() for path in _each(each)
        ]
    else:
        places = list(map(_place, _each(paths)))
    if not places:
        raise UsageError("table needs a path")
    for _, path in places:
        _require(path)
    return places


def _place(text: str) -> tuple[str | None, str]:
    """Both a name and a path may hold an equals sign, as in lr=0.1."""
    readings = [(None, text), *((text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "=" and at)]
    return next((reading for reading in readings if os.path.exists(reading[1])), readings[0])


def _require(path: str) -> None:
    if not os.path.exists(path):
        raise UsageError(f"cannot read {path}: no such file or directory")


def _place_among(run: Run, order: Mapping[str, int]) -> tuple[object, ...]:
    """By the path that was given for it, and below that by name."""
    path = PurePath(run.path)
    given = min((number for top, number in order.items() if path.is_relative_to(os.path.normpath(top))), default=0)
    return given, natural_order(run.folder), natural_order(run.path)


def _by_row(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """A row is a folder, or a part of one that holds several models or several other runs of one column."""
    in_column = Counter((run.folder, run.column) for run in runs)
    models = Counter(folder for folder, _ in {(run.folder, run.model) for run in runs if run.model})
    paths = []
    for run in runs:
        path = PurePath(os.path.abspath(run.folder))
        if run.is_other and in_column[run.folder, run.column] > 1:
            path /= without_suffixes(os.path.basename(run.path))
        paths.append((path / run.model if models[run.folder] > 1 else path).parts)
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while len({parts[end] for parts in paths}) == 1 and all(parts[1:] for parts in paths):
            paths = [parts[rest] for parts in paths]
    rows: dict[str, list[Run]] = {}
    for parts, run in zip(paths, runs, strict=True):
        rows.setdefault("/".join(parts), []).append(run)
    return rows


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
    first = [rule.name for rule in (IDENTICAL_RUNS, DIFFERENT_PROMPTS, LIMITED_RUN, LOGGED_DIFFERS)]
    return remark.severity, first.index(remark.rule) if remark.rule in first else len(first)


def _mean_percentages(cells: Mapping[str, Mapping[str, Cell]], wholes: Mapping[str, float]) -> dict[str, float]:
    """For each row that has all these columns."""
    if not wholes or not all(wholes.values()):
        return {}
    complete = {row: own for row, own in cells.items() if own.keys() >= wholes.keys()}
    return {
        row: fmean(100 * (own[title].value / whole) for title, whole in wholes.items()) for row, own in complete.items()
    }
