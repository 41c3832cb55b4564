"""Checking the files and folders of a repository, each under its configuration."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from benchlint.benchmarks import BUILT_IN
from benchlint.config import Configs, shortest_path
from benchlint.containers.output import WatchedFile
from benchlint.core import progress
from benchlint.core.errors import UsageError
from benchlint.core.progress import collect_recent
from benchlint.core.wording import listed
from benchlint.jobs.check import Inspection, inspect
from benchlint.jobs.fix import Outcome, fix
from benchlint.reading.likeness import Likeness, likeness_of
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.upload import RUN_QUOTA

Mode = Literal["check", "fix", "diff"]
FOREIGN_FOLDERS = ("node_modules", "__pycache__", "site-packages")
NOT_CERTAIN = "it may be no run; name the file, or give it a glob in the configuration"


class Project:
    """`flags` are the settings given on the command line, which win over the configuration."""

    def __init__(self, flags: Mapping[str, Any], mode: Mode = "check", *, unsafe: bool = False) -> None:
        self.notes: list[str] = []
        self.failures: list[str] = []
        """Why some paths could not be checked. They do not hide the others."""
        self._flags = flags
        self._mode = mode
        self._unsafe = unsafe
        self._configs = Configs()
        self._shelf = Shelf()
        self._uploads: Counter[str] = Counter()
        self._unused_flags = set(flags)
        Settings(**flags).hidden_rules()

    def check(self, paths: Sequence[str], *, only_runs: bool = False) -> list[Outcome]:
        runs = {run: likeness for path in paths for run, likeness in self._runs_at(path, only_runs)}
        if not runs and self._flags.get("submission") and not only_runs:
            self._fail("--submission found no run to check; name the file itself")
        outcomes = []
        for done, (path, likeness) in enumerate(runs.items(), 1):
            try:
                outcomes.append(self._check_file(path, likeness, is_alone=len(runs) == 1 and not only_runs))
            except UsageError as error:
                self._fail(str(error))
            progress.advance("files", done, len(runs))
            if done < len(runs):
                collect_recent()
        if not only_runs and any(outcome.report.benchmark for outcome in outcomes):
            self._fail_on_unused_flags()
        return outcomes

    def _check_file(self, path: str, likeness: Likeness | None, *, is_alone: bool) -> Outcome:
        """`likeness` is None for a file that was named, by the user or by a glob."""
        configured = self._configs.of(path).settings(path)
        if "select" in self._flags:
            configured.pop("ignore", None)
        # Among several runs, a flag may be meant for some of them.
        lenient = configured.keys() - self._flags if is_alone else configured.keys() | self._flags
        settings = Settings(**(configured | dict(self._flags)), lenient=frozenset(lenient))
        file = WatchedFile(path)
        inspection = inspect(path, settings, self._shelf, keep_edits=self._mode != "check")
        self.notes += inspection.findings.notes
        if inspection.loaded:
            self._unused_flags &= settings.foreign_options([inspection.loaded.benchmark])
        if likeness is Likeness.LIKELY or (likeness and inspection.loaded and inspection.loaded.shard.has_unknown_keys):
            inspection.findings.why_unfixable = NOT_CERTAIN
        is_over_quota = settings.submission and self._count_upload(inspection)
        inspection = inspection.reported_again(settings)
        if self._mode == "check" or is_over_quota:
            return Outcome(inspection.report, {})
        return fix(path, file, inspection, settings, self._shelf, unsafe=self._unsafe, diff=self._mode == "diff")

    def _count_upload(self, inspection: Inspection) -> bool:
        """Report a run that is one too many for its split, which its number of concepts tells."""
        loaded = inspection.loaded
        if loaded is None or loaded.benchmark.upload.most_runs is None:
            return False
        most = loaded.benchmark.upload.most_runs
        for name, split in loaded.benchmark.splits.items():
            if split.concepts == loaded.items.concept_count:
                self._uploads[name] += 1
                if self._uploads[name] > most:
                    message = f"this is run {self._uploads[name]} for {name}, which takes at most {most}"
                    inspection.findings.add(RUN_QUOTA, message)
                    return True
        return False

    def _fail_on_unused_flags(self) -> None:
        try:
            Settings(**self._flags).refuse(self._unused_flags, "any of these runs")
        except UsageError as error:
            self._fail(str(error))

    def _runs_at(self, path: str, only_runs: bool) -> Iterator[tuple[str, Likeness | None]]:
        if os.path.isdir(path):
            runs = list(self._runs_among(self._files_in(path)))
            self._report_unmatched(path, [run for run, _ in runs])
            yield from runs
            return
        path = os.path.normpath(path) if path.startswith("./") and path != "./-" else path
        if only_runs and os.path.isfile(path):
            yield from self._runs_among(iter([path]))
        else:
            self._configs.of(path)  # a wrong configuration stops everything, before any file is changed
            yield path, None

    def _runs_among(self, paths: Iterator[str]) -> Iterator[tuple[str, Likeness | None]]:
        for path in paths:
            config = self._configs.of(path)
            if not config.excludes(path):
                likeness = None if config.entries(path) else likeness_of(path, BUILT_IN)
                if likeness is not Likeness.NONE:
                    yield path, likeness

    def _report_unmatched(self, folder: str, runs: list[str]) -> None:
        """Results are often not committed, so this fails only a strict check."""
        for config in self._configs.within(folder):
            for patterns in config.unmatched(runs):
                message = f"the configuration in {shortest_path(config.folder)} finds no file for {listed(patterns)}"
                if self._flags.get("strict", config.table.get("strict")):
                    self._fail(message)
                else:
                    self.notes.append(message)

    def _files_in(self, top: str) -> Iterator[str]:
        def report(error: OSError) -> None:
            self._fail(f"cannot read {error.filename}")

        for folder, subfolders, names in os.walk(top, onerror=report):
            subfolders[:] = sorted(name for name in subfolders if self._is_own(os.path.join(folder, name)))
            paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names) if name[0] != ".")
            yield from filter(os.path.isfile, paths)

    def _is_own(self, folder: str) -> bool:
        name = os.path.basename(folder)
        is_environment = any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
        is_foreign = name[0] == "." or name in FOREIGN_FOLDERS or is_environment
        return not is_foreign and not self._configs.of(folder).excludes(folder)

    def _fail(self, reason: str) -> None:
        if reason not in self.failures:
            self.failures.append(reason)
