"""The command that wins back the points which a run's habits cost."""

import shlex
from collections.abc import Iterable, Sequence

from benchlint import benchmarks
from benchlint.benchmarks.vqa import VQA
from benchlint.containers.source import without_suffixes
from benchlint.core.options import Settings, as_path, flag_of
from benchlint.jobs.score.diagnosis import Diagnosis
from benchlint.jobs.score.entries import Entry
from benchlint.references.own import has_own_references

_READING = ("benchmark", "format", "id_key", "answer_key", "encoding", "guard")
_SCORING = (*_READING, "truth", "truth_key", "questions", "split", "protocol", "partial", "by")


def advice_for(entry: Entry, entries: Sequence[Entry], diagnosis: Diagnosis, asked: Settings) -> str | None:
    """None for what is in memory. `asked` is what the user gave, before the files added to it."""
    if entry.path is None or not diagnosis.repairable:
        return None
    benchmark = entry.references.benchmark
    # Tidying such a file into a plain run would lose what its score needs.
    needs_context = has_own_references(entry.reading, benchmark.truth_schema) or not entry.reading.has_own_ids
    if entry.reading.harness or entry.path == "-" or needs_context:
        return _scoring_again(entries, asked) if diagnosis.gain > 0 else None
    words = [_as_argument(entry.path), *(_flags(asked, _READING) or ())]
    # Without the truth, the run alone has to tell its benchmark.
    has_own_habits = benchmark.habits != benchmarks.sharing_format(benchmark)[0].habits
    if not asked.benchmark and (has_own_habits or (benchmark is not VQA and not entry.reading.has_own_keys)):
        words += ["--benchmark", benchmark.name]
    # --fix acts only on what check reports, and --select overrides a configuration that ignores it.
    if entry.is_editable and all(occurrence.is_reported for occurrence in diagnosis.repairable):
        rules = ",".join(occurrence.habit.rule.name for occurrence in entry.habits if occurrence.habit.repair)
        return shlex.join(["benchlint", "check", *words, "--fix", "--unsafe-fixes", "--select", rules])
    stem = without_suffixes(entry.path.partition("::")[0])
    return shlex.join(["benchlint", "convert", *words, "--tidy", "-o", _as_argument(f"{stem}.tidy.json")])


def _scoring_again(entries: Sequence[Entry], asked: Settings) -> str | None:
    paths, flags = [_as_argument(entry.path) for entry in entries if entry.path], _flags(asked, _SCORING)
    if flags is None or len(paths) < len(entries):
        return None
    return shlex.join(["benchlint", "compare" if paths[1:] else "score", *paths, *flags, "--tidy"])


def _flags(asked: Settings, options: Iterable[str]) -> list[str] | None:
    """None if one of them is in memory. What the configuration says, it will say again."""
    words, given = [], asked.given() - asked.lenient
    for option in (option for option in options if option in given):
        value = getattr(asked, option)
        if isinstance(value, bool):
            words.append(flag_of(option))
            continue
        for text in map(as_path, value if isinstance(value, list | tuple) else [value]):
            if text is None:
                return None
            words += [flag_of(option), text]
    return words


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") and path != "-" else path
