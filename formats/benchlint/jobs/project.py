"""Checking the files and folders of a repository, each under its configuration."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from benchlint.benchmarks import BUILT_IN
from benchlint.config import Configs, shortest_path
from benchlint.containers.output import WatchedFile
from benchlint.core import progress
from benchlint.core.errors import UnknownTaskError, UsageError
from benchlint.core.progress import collect_recent
from benchlint.core.wording import counted, listed
from benchlint.jobs.check import Inspection, inspect
from benchlint.jobs.fix import Outcome, fix
from benchlint.jobs.folders import HarnessFiles, files_in
from benchlint.reading.likeness import Likeness, likeness_of
from benchlint.reading.options import Settings
from benchlint.reading.shelf import Shelf
from benchlint.rules.folders import IDENTICAL_RUNS, fingerprint
from benchlint.rules.upload import RUN_QUOTA

Mode = Literal["check", "fix", "diff"]
NOT_CERTAIN = "it may be no run; name the file, or give it a glob in the configuration"


class Project:
    """`flags` are the settings given on the command line, which win over the configuration."""

    def __init__(self, flags: Mapping[str, Any], mode: Mode = "check", *, unsafe: bool = False) -> None:
        self.notes: list[str] = []
        self.failures: list[str] = []
        """Why some paths could not be checked. They do not hide the others."""
        self._left_out: dict[str, list[str]] = {}
        """By cause, the harnesses' tasks and files that are not checked."""
        self._flags = flags
        self._mode = mode
        self._unsafe = unsafe
        self._configs = Configs()
        self._shelf = Shelf()
        self._uploads: Counter[str] = Counter()
        self._rows: dict[str, tuple[str, str]] = {}
        """For each run that a folder's table would have: its column and its row."""
        self._found_logs: set[str] = set()
        """The harnesses' runs that only the walk of a folder has brought in."""
        self._habits: Counter[str] = Counter()
        """By rule, how many of them have a warning that is left out."""
        self._first_with: dict[tuple[str, int], str] = {}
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
                if isinstance(error, UnknownTaskError) and (only_runs or path in self._rows):
                    self._left_out.setdefault("an unknown task", []).append(os.path.basename(path))
                else:
                    self._fail(str(error))
            progress.advance("files", done, len(runs))
            if done < len(runs):
                collect_recent()
        if not only_runs and any(outcome.report.benchmark for outcome in outcomes):
            self._fail_on_unused_flags()
        return outcomes

    def notes_on_left_out(self) -> list[str]:
        notes = [f"left out as {cause}: {listed(sorted(set(names)), 8)}" for cause, names in self._left_out.items()]
        if self._habits:
            habits = ", ".join(f"{rule} in {counted(logs, 'log')}" for rule, logs in self._habits.items())
            notes.append(f"left out: {habits}; `benchlint table` tells where they cost points, and --strict lists them")
        return notes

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
        self._report_identical(path, inspection)
        if path in self._found_logs and not (settings.strict or settings.select):
            settings = self._without_habits(settings, inspection)
        is_over_quota = settings.submission and self._count_upload(inspection)
        inspection = inspection.reported_again(settings)
        if self._mode == "check" or is_over_quota:
            return Outcome(inspection.report, {})
        return fix(path, file, inspection, settings, self._shelf, unsafe=self._unsafe, diff=self._mode == "diff")

    def _without_habits(self, settings: Settings, inspection: Inspection) -> Settings:
        """Nearly every log has warnings that only a rewrite would end, and they would bury the rest."""
        habits = {it.rule: None for it in inspection.report.findings if it.fix and it.severity == "warning"}
        self._habits.update(list(habits))
        return replace(settings, ignore=[*settings.ignore, *habits])

    def _report_identical(self, path: str, inspection: Inspection) -> None:
        answers = fingerprint(inspection.loaded.items) if inspection.loaded and path in self._rows else None
        if answers is not None:
            first = self._first_with.setdefault((self._rows[path][0], answers), path)
            if self._rows[first] != self._rows[path]:
                inspection.findings.add(IDENTICAL_RUNS, f"every answer is that of {first}")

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
            files = list(files_in(path, self._configs, lambda folder: self._fail(f"cannot read {folder}")))
            runs = dict(self._runs_among(filter(os.path.isfile, files)))
            self._report_unmatched(path, list(runs))
            self._rows |= {run: ("", os.path.realpath(run)) for run, likeness in runs.items() if likeness is None}
            if not only_runs and not self._flags.get("submission"):
                logs = dict.fromkeys(self._harness_runs_among(files))
                self._found_logs |= logs.keys() - runs.keys()
                runs |= logs
            yield from runs.items()
            return
        path = os.path.normpath(path) if path.startswith("./") and path != "./-" else path
        if only_runs and os.path.isfile(path):
            yield from self._runs_among(iter([path]))
        else:
            self._configs.of(path)  # a wrong configuration stops everything, before any file is changed
            yield path, None

    def _harness_runs_among(self, files: list[str]) -> Iterator[str]:
        found = HarnessFiles(files, self._configs)
        for path, reason in found.passed_over.items():
            self._left_out.setdefault(reason, []).append(os.path.basename(path))
        for run in found.runs:
            if run.benchmark and run.has_answers:
                self._rows[run.path] = run.column, os.path.join(run.folder, run.model)
                yield run.path
            else:
                cause = "an unknown task" if run.has_answers else "a run with no log"
                self._left_out.setdefault(cause, []).append(run.task)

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

    def _fail(self, reason: str) -> None:
        if reason not in self.failures:
            self.failures.append(reason)
