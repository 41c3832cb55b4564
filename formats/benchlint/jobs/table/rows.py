"""From the paths that are given to the runs of each row, and of each column."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from benchlint.config import Configs
from benchlint.containers.source import files_named, split_member, without_suffixes
from benchlint.core.errors import UnknownTaskError, UsageError
from benchlint.core.wording import natural_order, unknown
from benchlint.jobs.folders import COPIES, UNREADABLE, HarnessFiles, Run, files_in
from benchlint.jobs.table.cell import fault_of
from benchlint.jobs.table.column import Request, Task
from benchlint.jobs.table.result import PassedOver, Remark
from benchlint.reading.identify import identify
from benchlint.reading.opening import SUFFIXES, expecting_a_run, open_input
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.folders import DIFFERENT_PROMPTS, UNSCORED_RUN

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]


class Rows:
    """The runs of each row."""

    def __init__(self, paths: Paths | Mapping[str, Paths], request: Request) -> None:
        places = _places(paths)
        self._request, self._configs = request, Configs()
        self.findings: list[Remark] = []
        self.passed_over: list[PassedOver] = []
        self.rows: dict[str, list[Run]] = {}
        self._catalog = self._configs.of(os.path.join(places[0][1], "*")).catalog
        self._check(request)
        for name in dict.fromkeys(name for name, _ in places):
            runs = self._runs_at([path for own_name, path in places if own_name == name])
            for row, runs_of_row in ({name: runs} if name else _by_row(runs)).items():
                if row in self.rows:
                    raise UsageError(f"two rows would be called {row}; give both paths a NAME=")
                self.rows[row] = runs_of_row
                self.findings += _mixed_settings(row, runs_of_row)
        if not any(self.rows.values()) and not self.findings:
            raise UsageError(
                f"found no run of lmms-eval or VLMEvalKit in {', '.join(path for _, path in places)}; "
                "other runs need a glob under [[runs]] in the configuration, whose `exclude` may also hide some"
            )

    def _check(self, request: Request) -> None:
        Settings(seed=request.seed)  # refuses a bad one before any file is read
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
        files: list[str] = []
        for top in filter(os.path.isdir, paths):
            files += files_in(top, self._configs, fail, follows_links=True)
        beside: list[str] = []  # a file that is named has its side files there
        for folder in dict.fromkeys(map(os.path.dirname, named)):
            beside += (os.path.join(folder, name) for name in sorted(os.listdir(folder or os.curdir)))
        harnesses, wanted = HarnessFiles(dict.fromkeys(files + beside), self._configs), {*files, *named}
        self.passed_over += (PassedOver(*item) for item in harnesses.passed_over.items() if item[0] in wanted)
        told_of = {run.account.path for run in harnesses.runs}
        for path, reason in harnesses.passed_over.items():
            if reason == UNREADABLE and path in wanted and path not in told_of:
                self.findings.append(Remark(UNSCORED_RUN.name, "error", path, f"{path}: {reason}, and no log"))
        runs = [run for run in harnesses.runs if run.path in wanted or run.account.path in named]
        taken = {os.path.realpath(path) for run in harnesses.runs for path in (run.path, run.account.path)}
        taken |= set(map(os.path.realpath, harnesses.passed_over))
        copies = {str(folder / COPIES) for run in runs for folder in PurePath(run.path).parents}
        globbed = [path for path in files if self._is_configured(path) and os.path.dirname(path) not in copies]
        for path in sorted(named + globbed, key=os.path.islink):
            if os.path.realpath(path) not in taken:
                taken.add(os.path.realpath(path))
                runs += self._other_run(path)
        order = {PurePath(os.path.normpath(path)): number for number, path in enumerate(paths)}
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
        except UnknownTaskError as error:
            self.passed_over.append(PassedOver(path, fault_of(path, error).message))
            return []
        except Exception as error:
            self.findings.append(fault_of(path, error))
            return []
        task = plan.task.name if plan.task else ""
        run = Run(path, os.path.dirname(path), plan.harness, task, plan.benchmark.name, plan.split, plan.account)
        return [run._replace(is_other=True)]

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
            declared = [self._configs.of(run.path).catalog.benchmarks.get(run.benchmark or "") for run in runs]
            if (kinds := sorted({it.like or it.name for it in declared if it}))[1:]:
                raise UsageError(f"{name} is configured like {' and like '.join(kinds)}; give each its own name")
            benchmark = declared[0]
            logged = sorted({key for run in runs for key in run.account.figures})
            measures = list(benchmark.metric.labels) if benchmark else logged
            if measure and measure not in measures:
                raise UsageError(f"--columns: {name} has the {unknown('measure', measure, measures)}")
            wanted.setdefault(name, {})[title] = measure or None
            if benchmark and {None, benchmark.metric.measure} <= set(wanted[name].values()):
                raise UsageError(f"--columns: {name} and {name}:{benchmark.metric.measure} are the same column")
        return [Task(name, by_column[name], measures) for name, measures in wanted.items()]

    def is_reported(self, remark: Remark) -> bool:
        """No error may be hidden, as it costs a cell."""
        return (
            remark.severity == "error"
            or remark.rule not in self._request.settings(remark.path, self._configs).hidden_rules()
        )


def each_path(paths: Paths) -> tuple[str, ...]:
    try:
        return (os.fspath(paths),) if isinstance(paths, str | os.PathLike) else tuple(os.fspath(it) for it in paths)
    except TypeError:
        raise UsageError("table takes paths, and no data in memory") from None


def _places(paths: Paths | Mapping[str, Paths]) -> list[tuple[str | None, str]]:
    """Each path with the name of its row, if it is given one."""
    if isinstance(paths, Mapping):
        places: list[tuple[str | None, str]] = [
            (str(name), path) for name, each in paths.items() for path in each_path(each)
        ]
    else:
        places = list(map(_place, each_path(paths)))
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


def _mixed_settings(row: str, runs: Sequence[Run]) -> Iterator[Remark]:
    """lmms-eval names a folder after the weights alone, so the settings of a sweep look like reruns."""
    paths = {run.account.model_args: run.path for run in runs if run.account.model_args}
    if len(paths) > 1:
        first, second, *_ = paths
        names = {re.split("[=:]", it)[0].strip("'") for it in first ^ second}  # a value may be a secret
        message = f"{row} mixes runs whose model_args differ in {', '.join(sorted(names))}"
        yield Remark(DIFFERENT_PROMPTS.name, DIFFERENT_PROMPTS.severity, paths[second], message)


def _place_among(run: Run, order: Mapping[PurePath, int]) -> tuple[object, ...]:
    """By the path that was given for it, and below that by name."""
    path = PurePath(run.path)
    given = next((order[top] for top in (path, *path.parents) if top in order), 0)
    return given, natural_order(run.folder), natural_order(run.path)


def _is_shared(paths: Sequence[Sequence[str]], end: int) -> bool:
    """All have the same folder at that end, and would keep a name without it."""
    return len({parts[end] for parts in paths}) == 1 and all(len(parts) > 1 for parts in paths)


def _by_row(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """A row is a folder, or a part of one that holds several models or several other runs of one column."""
    in_column = Counter((run.folder, run.column) for run in runs)
    models = Counter(folder for folder, _ in {(run.folder, run.model) for run in runs if not run.is_other})
    stems = Counter((without_suffixes(run.path), run.column) for run in runs)
    paths = []
    for run in runs:
        path = PurePath(os.path.abspath(run.folder))
        if run.is_other and in_column[run.folder, run.column] > 1:
            stem = without_suffixes(run.path)
            path /= os.path.basename(stem if stems[stem, run.column] == 1 else run.path)
        paths.append((path / run.model if models[run.folder] > 1 else path).parts)
    while _is_shared(paths, 0):
        paths = [parts[1:] for parts in paths]
    while _is_shared(paths, -1):
        paths = [parts[:-1] for parts in paths]
    rows: dict[str, list[Run]] = {}
    for parts, run in zip(paths, runs, strict=True):
        rows.setdefault("/".join(parts), []).append(run)
    return rows
