"""`read`, `write` and `convert`: every format meets the others in the typed run."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack, cast

from benchlint import benchmarks
from benchlint.benchmarks import BENCHMARKS
from benchlint.benchmarks.declaration import Benchmark
from benchlint.containers.output import Target, refuse_overwriting, write_bytes
from benchlint.containers.source import content_suffix
from benchlint.containers.table.guard import Guard
from benchlint.core.collector import collection_paused
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings
from benchlint.core.options import Data, OnConflict, Options, Settings, as_path
from benchlint.core.reading import Reading
from benchlint.core.runs import ImageClefRun, RecordRun, Run
from benchlint.core.wording import counted, listed
from benchlint.jobs.bridge import crossed
from benchlint.jobs.check import tidy_answers
from benchlint.reading import identify
from benchlint.reading.loading import Loaded, RunInput, input_name, load_for_use, require_real_ids
from benchlint.reading.opening import SUFFIXES
from benchlint.reading.references import References, Shelf, files_read
from benchlint.rules.ids import CONFLICTING_ID
from benchlint.schema.concepts import is_cui
from benchlint.shapes import shape_of


class Conversion(NamedTuple):
    records: int
    format: str
    notes: tuple[str, ...]
    """What was repaired, merged, guarded or left out."""


class Output(NamedTuple):
    benchmark: Benchmark
    container: str
    format: str


@collection_paused()
def read(run: RunInput, *, on_conflict: OnConflict | None = None, **options: Unpack[Options]) -> Run[Any, Any]:
    """A typed run, with the safe fixes applied. Raises InvalidRunError for other errors."""
    loaded = load_for_use([run], Settings.of(options, on_conflict=on_conflict), Shelf(), Findings(input_name(run)))
    require_real_ids(loaded.reading)
    typed, benchmark = loaded.run(), loaded.benchmark
    if isinstance(typed, RecordRun) and benchmark is not benchmarks.sharing_format(benchmark)[0]:
        return replace(typed, benchmark=benchmark.name)
    return typed


def write(run: RunInput, target: Target, *, to: str | None = None, **options: Unpack[Options]) -> Conversion:
    """Validate a run in memory and write it, in the format that `to` or the target's name gives."""
    return convert([run], target, to=to, **options)


def convert(
    inputs: RunInput | Sequence[RunInput],
    target: Target,
    *,
    to: str | None = None,
    on_conflict: OnConflict | None = None,
    pad: Data | None = None,
    tidy: bool = False,
    **options: Unpack[Options],
) -> Conversion:
    """Merge one or more runs and write them to a path, atomically, or to a binary stream."""
    return convert_runs(inputs, target, to, Settings.of(options, on_conflict=on_conflict, pad=pad, tidy=tidy))


@collection_paused()
def convert_runs(
    inputs: RunInput | Sequence[RunInput], target: Target, to: str | None, settings: Settings
) -> Conversion:
    runs = _each_run(inputs, settings.decisions)
    refuse_overwriting(target, [*runs, *files_read(settings)])
    path, shelf, findings = as_path(target), Shelf(), Findings(input_name(*runs))
    _require_known_format(to, path)
    # Until the run has been read, it is open whether an option is for its benchmark or for the output's.
    either = replace(settings, lenient=settings.lenient | (settings.given() - {"encoding"}))
    loaded = load_for_use(runs, either, shelf, findings)
    output = _output(to or _upload_named(path, loaded.reading), path, loaded.benchmark)
    foreign = identify.foreign_options(settings, [loaded.benchmark, output.benchmark])
    foreign |= identify.foreign_options(settings, [output.benchmark]) & {"pad"}
    identify.refuse_options(foreign - settings.lenient, settings, f"{output.benchmark.title} runs")
    require_real_ids(loaded.reading)
    _note_losses(settings, findings)
    if loaded.reading.format == "npy" and loaded.references.ids:
        findings.note(
            f"the matrix's rows were named by {loaded.references.ids.name}, in its order; nothing can check that"
        )
    run = _tidied(loaded, loaded.run(), findings)
    if output.benchmark is not loaded.benchmark:
        foreign = identify.foreign_options(settings, [output.benchmark])
        references = References(output.benchmark, settings.without(foreign - {"concepts"}), shelf)
        loaded = crossed(loaded, run, references, findings)
        run = _tidied(loaded, loaded.run(), findings)
    if loaded.references.settings.pad is not None:
        run = _padded(cast(RecordRun[Any], run), loaded.references, findings)
    if isinstance(run, ImageClefRun) and output.container == "lines" and run.concepts and settings.concepts is None:
        findings.note(f"lines cannot hold the names of the concepts; their order is {listed(run.concepts)}")
    guard = Guard(settings.guard)
    chunks = shape_of(output.benchmark).chunks(run, output.container, guard, is_long=to == "csv-long")
    upload = output.benchmark.upload
    write_bytes(target, chunks, upload.zipped_as if output.container == upload.container else None)
    return Conversion(len(run), output.format, (*findings.notes, *guard.notes_of_writing()))


def _each_run(inputs: Any, decisions: Data | None) -> list[RunInput]:
    """A list is several inputs, unless it is a list of records."""
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    if not isinstance(inputs, list | tuple) or (inputs and isinstance(inputs[0], Mapping)):
        return [inputs]
    if inputs:
        return list(inputs)
    if decisions is None:
        raise UsageError("there is nothing to convert: name a run, or a matrix with --decisions")
    return [decisions]


def _require_known_format(to: str | None, path: str | None) -> None:
    if to is not None:
        benchmarks.container_of_format(to)
    elif path is not None and content_suffix(path) not in SUFFIXES and not _is_bare_zip(path):
        raise UsageError(f"the output's name does not tell its format; pass --to {'|'.join(benchmarks.format_names())}")


def _is_bare_zip(path: str | None) -> bool:
    return path is not None and path.lower().endswith(".zip") and content_suffix(path) not in SUFFIXES


def _upload_named(path: str | None, reading: Reading) -> str | None:
    """A matrix of CUIs that is written under the upload's name is meant as the upload, not as a wide table."""
    if path is None or not reading.concepts or not all(map(is_cui, reading.concepts)):
        return None
    return next((it.name for it in BENCHMARKS.values() if it.upload.zipped_as == os.path.basename(path)), None)


def _output(to: str | None, path: str | None, source: Benchmark) -> Output:
    suffix = content_suffix(path or "")
    if to is None and _is_bare_zip(path):
        to = next(benchmark.name for benchmark in BENCHMARKS.values() if benchmark.upload.zipped_as)
        if source.unit != BENCHMARKS[to].unit:
            raise UsageError("the output's name does not tell its format; name it NAME.json.zip, or pass --to")
    container = benchmarks.container_of_format(to) if to else SUFFIXES.get(suffix, source.upload.container)
    if suffix == ".parquet" and container in ("lines", "json", "jsonl"):
        raise UsageError(f"--to {to} writes text, which could not be read back from a name that ends in .parquet")
    if to in BENCHMARKS:
        named = BENCHMARKS[to]
        return Output(source if named.record is source.record else named, container, to)
    benchmark = source
    if container == "lines" or (container in ("json", "jsonl") and source.is_matrix):
        uploaded = "lines" if container == "lines" else "json"
        benchmark = next(it for it in BENCHMARKS.values() if it.upload.container == uploaded)
    if container == "csv-long" and not source.is_matrix:
        raise UsageError(f"{source.name} runs cannot be written as csv-long")
    name = benchmarks.format_name(benchmark, container)
    if container in ("csv", "csv-long"):
        container = {".tsv": "tsv", ".xlsx": "xlsx", ".parquet": "parquet"}.get(suffix, "csv")
        name = name if container == "csv" or name not in BENCHMARKS else container
    return Output(benchmark, container, name)


def _note_losses(settings: Settings, findings: Findings) -> None:
    conflicts = findings.counts[CONFLICTING_ID.name]
    if conflicts:
        findings.note(f"kept the {settings.on_conflict} prediction in {counted(conflicts, 'conflict')}")
    if findings.left_out:
        left_out = listed(list(dict.fromkeys(findings.left_out)), 20)
        findings.note(f"dropped the keys or columns that the format does not have: {left_out}")


def _tidied(loaded: Loaded, run: Run[Any, Any], findings: Findings) -> Run[Any, Any]:
    if not loaded.references.settings.tidy:
        return run
    return replace(run, predictions=tidy_answers(run.predictions, loaded.references, findings))


def _padded(run: RecordRun[Any], references: References, findings: Findings) -> RecordRun[Any]:
    settings = references.settings
    if settings.questions is None and not settings.split:
        raise UsageError("--pad would hide a lost shard: say with --questions or --split what must be answered")
    if len(references.benchmark.schema.required_keys) > len(run.keys):
        raise UsageError(f"--pad cannot make up {listed(references.benchmark.schema.required_keys)}")
    wanted = references.read(settings.pad, "questions")
    answered = set(run.ids)
    strays = answered.difference(wanted.ids)
    if strays:
        lacking = listed([key for key in run.ids if key in strays])
        raise UsageError(f"cannot pad: {wanted.name} lacks {counted(len(strays), 'id')} of the run: {lacking}")
    added = [key for key in wanted.ids if key not in answered]
    empty = f" ({run.predictions.count(''):,} of them empty already)" if "" in run.predictions else ""
    findings.note(f'{len(run):,} answered{empty}, {len(added):,} padded with ""; the padded part scores 0')
    further = {key: values + [None] * len(added) for key, values in run.further.items()}
    return replace(run, ids=run.ids + added, predictions=run.predictions + [""] * len(added), further=further)
