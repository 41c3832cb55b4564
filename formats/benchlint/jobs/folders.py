"""Finding the runs in a results folder by their names, and telling them from links, copies and side files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from benchlint.benchmarks.harnesses import LMMS_EVAL, VLMEVALKIT, Harness
from benchlint.config import Configs
from benchlint.containers.base import Container
from benchlint.containers.source import Source, content_suffix, without_suffixes
from benchlint.core.errors import BenchlintError
from benchlint.core.wording import natural_order
from benchlint.reading.opening import expecting_a_run, open_input
from benchlint.reading.options import Settings
from benchlint.reading.side_files import FIGURE_SUFFIXES, LOG_NAME, Account, account_of_table, accounts_in

FOREIGN_FOLDERS = ("node_modules", "__pycache__", "site-packages")
COPIES = "submissions"
RESULTS_NAME = re.compile(r"(?P<stamp>(?:.*_)?)results\.json(?:\.gz)?")
LOG_STAMP = re.compile(r"[\d_-]+")
TIMES = tuple(map(re.compile, (r"^[\d_-]+$", r"\d{8}_\d{6}_", r"\d{8}[\d_-]*")))
"""The forms of a stamp's time, the surest first: a model's name may hold a date too."""
FIGURES_HEAD = re.compile(rb'\s*\{\s*"results":.*?"\w+,[\w-]+":', re.DOTALL)
STAMP_FOLDER = re.compile(r"T(\d{8}(?:_G\w*|-\d+))")
JUDGES_COLUMNS = {"hit", "log", "score"}
UNREADABLE = "a side file that cannot be read"


class Run(NamedTuple):
    """One task of one setting, as far as names and side files tell."""

    path: str
    """Of its answers, or of its side file if there are none."""
    folder: str
    """Less the stamp's."""
    harness: Harness | None = None
    task: str = ""
    benchmark: str | None = None
    split: str | None = None
    account: Account = Account()
    stamp: str = ""
    model: str = ""
    is_linked: bool = False
    is_other: bool = False
    """It came in through a glob or by its own path, and not by its name."""

    @property
    def column(self) -> str:
        return self.split or self.task or self.benchmark or ""

    @property
    def has_answers(self) -> bool:
        return self.path != self.account.path

    @property
    def recency(self) -> tuple[object, ...]:
        """A commit in a stamp tells nothing of its time."""
        date, *time = re.split("[_-]", self.stamp.partition("_G")[0], maxsplit=1)
        return bool(date), natural_order(date), self.is_linked, time


def files_in(top: str, configs: Configs, fail: Callable[[str], None], *, follows_links: bool = False) -> Iterator[str]:
    """With links that dangle. Each folder is entered once, and by its own name if it can be."""
    tops, seen = [top], set[str]()
    for start in tops:
        for folder, subfolders, names in os.walk(start, onerror=lambda error: fail(error.filename)):
            real = os.path.realpath(folder)
            if real in seen:
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = sorted(name for name in subfolders if _is_own(os.path.join(folder, name), configs))
            links = filter(os.path.islink, (os.path.join(folder, name) for name in subfolders if follows_links))
            tops += (link for link in links if not real.startswith(os.path.join(os.path.realpath(link), "")))
            yield from (os.path.normpath(os.path.join(folder, name)) for name in sorted(names) if name[0] != ".")


def _is_own(folder: str, configs: Configs) -> bool:
    name = os.path.basename(folder)
    is_environment = any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
    is_foreign = name[0] == "." or name in FOREIGN_FOLDERS or is_environment
    return not is_foreign and not configs.of(folder).excludes(folder)


class HarnessFiles:
    """The harnesses' runs among some files. Only side files are read, and the header of what may be a judge's copy."""

    def __init__(self, paths: Iterable[str], configs: Configs) -> None:
        self.passed_over: dict[str, str] = {}
        self._configs = configs
        by_folder: dict[str, list[str]] = {}
        for path in (path for path in paths if not configs.of(path).excludes(path)):
            if os.path.isfile(path):
                by_folder.setdefault(os.path.dirname(path), []).append(path)
            elif not os.path.exists(path):
                self.passed_over[path] = "a link that leads nowhere"
        found = []
        for folder, files in by_folder.items():
            if os.path.basename(folder) != COPIES:
                found += [*self._logs(folder, files), *self._tables(folder, files)]
        self.runs = self._without_links(found)

    def _logs(self, folder: str, files: Sequence[str]) -> Iterator[Run]:
        names = {path: os.path.basename(path) for path in files}
        logs = {path: match.group("stamp", "task") for path in files if (match := LOG_NAME.fullmatch(names[path]))}
        stamps = {stamp for stamp, _ in logs.values()}
        accounts: dict[tuple[str, ...], Account] = {}
        unreadable: dict[str, Account] = {}
        for path in files:
            results = RESULTS_NAME.fullmatch(names[path])
            if results and (results["stamp"] in stamps or LOG_STAMP.fullmatch(results["stamp"]) or _has_figures(path)):
                by_task = accounts_in(path)
                if by_task is not None:
                    accounts |= {(results["stamp"], task): account for task, account in by_task.items()}
                elif results["stamp"]:
                    self.passed_over[path] = UNREADABLE
                    unreadable[results["stamp"]] = Account(path, is_unreadable=True)
        without_log = [(accounts[key].path, key) for key in sorted(accounts.keys() - logs.values())]
        for path, (stamp, task) in (*logs.items(), *without_log):
            account = accounts.get((stamp, task), unreadable.get(stamp, Account()))
            time = next((times[-1] for form in TIMES if (times := form.findall(stamp))), "")
            model = stamp.replace(time, "").strip("_-")  # a name that people put beside a stamp, or in its place
            run = self._named(Run(path, folder, LMMS_EVAL, task, account=account, stamp=time, model=model))
            if run.benchmark or account.path or LOG_STAMP.fullmatch(stamp):
                yield run

    def _tables(self, folder: str, files: Sequence[str]) -> Iterator[Run]:
        stamp = STAMP_FOLDER.fullmatch(os.path.basename(os.path.abspath(folder)))
        home = os.path.normpath(os.path.join(folder, os.pardir)) if stamp else folder
        found = [path for path in files if self._is_table_as_text(path)]
        found += (path for path in files if content_suffix(path) in (".xlsx", ".tsv"))
        tables = {without_suffixes(path): path for path in found}
        sides = {path.removesuffix(end): path for path in files for end in FIGURE_SUFFIXES if path.endswith(end)}
        known = {stem: self._configs.of(stem).catalog.task_of_file(VLMEVALKIT, stem) for stem in sides | tables}
        models = {os.path.basename(stem).removesuffix(task.name)[:-1] for stem, task in known.items() if task}
        models.add(os.path.basename(os.path.abspath(home)))
        originals = {stem: self._original(stem, tables) for stem in tables if not known[stem]}
        for stem, path in (sides | tables).items():
            name, task = os.path.basename(stem), known[stem]
            prefixes = [model for model in models if name.startswith(f"{model}_")]
            model = name.removesuffix(task.name)[:-1] if task else max(prefixes, key=len, default="")
            if originals.get(stem):
                self.passed_over[path] = "a judge's copy"
                continue
            account = _account_of(stem, [copy for copy in originals if originals[copy] == stem])
            if task:
                is_run = bool(model)
            elif stem in tables:  # people's own summaries may be named after their folder too
                is_run = bool(account.path or (model and set(VLMEVALKIT.marks) <= _header(path)))
            else:
                is_run = bool(model and account.lead)
            if is_run:
                twins = (other for other in found if other != path and without_suffixes(other) == stem)
                self.passed_over |= dict.fromkeys(twins, f"nothing tells if it is older than {os.path.basename(path)}")
                run = Run(path, home, VLMEVALKIT, name.removeprefix(f"{model}_"), account=account, model=model)
                yield self._named(run._replace(stamp=stamp[1] if stamp else ""))
            elif model and (account.path or any(known.values())):
                self.passed_over[path] = "no run that can be read"
            elif account.lead or (stem in tables and set(VLMEVALKIT.marks) <= _header(path)):
                self.passed_over[path] = "an unknown task, in a folder that is not named after its model"
            if is_run and account.is_unreadable:
                self.passed_over[account.path] = UNREADABLE

    def _is_table_as_text(self, path: str) -> bool:
        """Only its keys tell it from a plain run, or from people's own summaries."""
        catalog = self._configs.of(path).catalog
        is_named = content_suffix(path) in (".json", ".csv") and catalog.task_of_file(VLMEVALKIT, path)
        return bool(is_named) and set(VLMEVALKIT.marks) <= _header(path)

    def _original(self, stem: str, tables: dict[str, str]) -> str | None:
        """The table that this one is a judge's copy of."""
        shorter = [other for other in tables if stem.startswith(f"{other}_")]
        verdicts = JUDGES_COLUMNS & _header(tables[stem]) if shorter else set()
        return next((other for other in shorter if verdicts and verdicts - _header(tables[other])), None)

    def _named(self, run: Run) -> Run:
        config = self._configs.of(run.path)
        task = run.harness and config.catalog.task(run.harness, run.task)
        if not task:
            return run._replace(benchmark=config.settings(run.path).get("benchmark"))
        if task.rows and not run.has_answers:  # no count of its log will show that it ran on a subset
            run = run._replace(account=run.account._replace(size=task.rows))
        return run._replace(benchmark=task.benchmark.name, split=task.split)

    def _without_links(self, runs: list[Run]) -> list[Run]:
        """A link only marks its target, unless nothing else leads there."""
        targets: dict[tuple[str, str], Run] = {}
        for run in sorted(runs, key=lambda run: os.path.islink(run.path)):
            key = os.path.realpath(run.path), run.task
            target = targets.setdefault(key, run)
            if target is not run:
                targets[key] = target._replace(
                    is_linked=target.is_linked or run.folder == target.folder,
                    account=target.account if target.account.path else run.account,
                )
                if run.folder != target.folder:
                    self.passed_over[run.path] = "a link to another run"
        return list(targets.values())


def _account_of(stem: str, copies: Iterable[str]) -> Account:
    """A table's own, or else its judge's. Of judges who disagree, nothing tells which is meant."""
    own = account_of_table(stem)
    judged = [account for account in map(account_of_table, copies) if account.path]
    if own.path or not judged:
        return own
    return judged[0] if all(it.figures == judged[0].figures for it in judged) else Account(judged[0].path)


def _has_figures(path: str) -> bool:
    """Only its head is read, as a large plain run may be named so too."""
    with suppress(BenchlintError), closing(Source(path).chunks()) as chunks:
        return bool(FIGURES_HEAD.match(next(chunks, b"")))
    return False


def _header(path: str) -> set[str]:
    with suppress(BenchlintError):
        content = open_input(path, path, expecting_a_run(Settings())).content
        return set(content.first_record) if isinstance(content, Container) else set()
    return set()
