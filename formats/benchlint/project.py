"""Checking the files and folders of a repository, each under its configuration."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, Literal, cast

from benchlint import registry
from benchlint.checking import Policy, inspect
from benchlint.config import Configs
from benchlint.containers.source import Source
from benchlint.core import progress
from benchlint.core.errors import BenchlintError, UsageError
from benchlint.core.options import Job, Options
from benchlint.core.wording import listed
from benchlint.fixing import Outcome, fix

Mode = Literal["check", "fix", "diff"]
FOREIGN_FOLDERS = ("node_modules", "__pycache__", "site-packages")


class Project:
    """`flags` are the settings given on the command line, which win over the configuration."""

    def __init__(self, flags: Mapping[str, Any], mode: Mode = "check", *, unsafe: bool = False) -> None:
        self._flags, self._mode, self._unsafe = flags, mode, unsafe
        self._configs = Configs()
        self._doubtful: set[str] = set()
        """Files that only begin somewhat like a run. They are checked, but never rewritten."""
        self.job = Job({})
        self.failures: list[str] = []
        """Why some paths could not be checked. They do not hide the others."""
        _policy(flags).hidden()

    def check(self, paths: Sequence[str], *, only_runs: bool = False) -> list[Outcome]:
        runs = list(dict.fromkeys(run for path in paths for run in self._runs_at(path, only_runs)))
        if not runs and self._flags.get("submission") and not only_runs:
            self._fail("--submission found no run to check; name the file itself")
        outcomes = []
        for done, path in enumerate(runs):
            try:
                outcomes.append(self._check_file(path))
            except UsageError as error:
                self._fail(str(error))
            progress.advance("files", done + 1, len(runs))
        return outcomes

    def _check_file(self, path: str) -> Outcome:
        settings = self._configs.of(path).settings(path) | dict(self._flags)
        if "select" in self._flags and "ignore" not in self._flags:
            settings.pop("ignore", None)
        options = cast(Options, {key: value for key, value in settings.items() if key in Options.__optional_keys__})
        job = Job(options, submission=settings.get("submission", False), parent=self.job)
        if self._mode == "check" or os.path.normpath(path) in self._doubtful:
            return Outcome(inspect(path, job, _policy(settings)).report, {})
        return fix(path, job, _policy(settings), unsafe=self._unsafe, diff=self._mode == "diff")

    def _runs_at(self, path: str, only_runs: bool) -> Iterator[str]:
        if os.path.isdir(path):
            runs = list(filter(self._is_run, self._files_in(path)))
            self._report_unmatched(path, runs)
            yield from runs
        elif not only_runs or not os.path.isfile(path) or self._is_run(path):
            self._configs.of(path)  # a wrong configuration stops everything, before any file is changed
            yield os.path.normpath(path) if path.startswith("./") and path != "./-" else path

    def _report_unmatched(self, folder: str, runs: list[str]) -> None:
        """Results are often not committed, so this fails only a strict check."""
        for config in self._configs.within(folder):
            for patterns in config.unmatched(runs):
                message = f"the configuration in {os.path.relpath(config.folder)} finds no file for {listed(patterns)}"
                if self._flags.get("strict", config.table.get("strict")):
                    self._fail(message)
                else:
                    self.job.note(message)

    def _files_in(self, top: str) -> Iterator[str]:
        for folder, subfolders, names in os.walk(
            top, onerror=lambda error: self._fail(f"cannot read {error.filename}")
        ):
            subfolders[:] = sorted(name for name in subfolders if self._is_own(os.path.join(folder, name)))
            paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names) if name[0] != ".")
            yield from filter(os.path.isfile, paths)

    def _is_own(self, folder: str) -> bool:
        name = os.path.basename(folder)
        is_environment = any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
        return not (
            name[0] == "." or name in FOREIGN_FOLDERS or is_environment or self._configs.of(folder).excludes(folder)
        )

    def _is_run(self, path: str) -> bool:
        config = self._configs.of(path)
        return not config.excludes(path) and (bool(config.entries(path)) or self._begins_like_run(path))

    def _begins_like_run(self, path: str) -> bool:
        try:
            with closing(Source(path).chunks()) as chunks:
                raw = next(chunks, b"")
        except BenchlintError:
            return False
        head = raw.decode(json.detect_encoding(raw), errors="replace")
        if not any(benchmark.is_certainly_run(head) for benchmark in registry.BENCHMARKS):
            self._doubtful.add(os.path.normpath(path))
        return any(benchmark.begins_like_run(head) for benchmark in registry.BENCHMARKS)

    def _fail(self, reason: str) -> None:
        if reason not in self.failures:
            self.failures.append(reason)


def _policy(settings: Mapping[str, Any]) -> Policy:
    return Policy(**{key: value for key, value in settings.items() if key in Policy._fields})
