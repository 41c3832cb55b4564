"""`read`, `write` and `convert`: every format meets the others in the typed run."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack, cast, overload

from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import Usage
from benchlint.containers.output import Target, refuse_overwriting, write_bytes
from benchlint.containers.source import content_suffix
from benchlint.containers.table.sheet import Guard
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings
from benchlint.core.options import Data, OnConflict, as_path
from benchlint.core.progress import collection_paused
from benchlint.core.runs import Id, ImageClefRun, RecordRun, VqaRun
from benchlint.core.wording import counted, listed
from benchlint.jobs.bridge import crossed
from benchlint.jobs.check import review_answers, tidied_run
from benchlint.jobs.writing import run_chunks
from benchlint.reading.loading import Loaded, RunInput, input_name, load_for_use, require_real_ids
from benchlint.reading.matrix.runs import decided
from benchlint.reading.opening import SUFFIXES
from benchlint.reading.options import Options, OptionsButConcepts, Settings
from benchlint.reading.shelf import References, Shelf, files_read
from benchlint.schema.concepts import is_cui
from benchlint.schema.ids import AnyIdType
from benchlint.schema.items import IdKind, Items, as_matrix, concatenated, id_list


class Conversion(NamedTuple):
    records: int
    format: str
    notes: tuple[str, ...]
    """What was repaired, merged, guarded or left out."""


class Output(NamedTuple):
    benchmark: Benchmark
    container: str
    format: str


@overload
def read(
    run: RunInput, *, concepts: Data, on_conflict: OnConflict | None = None, **options: Unpack[OptionsButConcepts]
) -> ImageClefRun: ...


@overload
def read(run: RunInput, *, on_conflict: OnConflict | None = None, **options: Unpack[Options]) -> VqaRun | Any: ...


@collection_paused()
def read(run: RunInput, *, on_conflict: OnConflict | None = None, **options: Unpack[Options]) -> object:
    """A typed run, with the safe fixes applied. Raises InvalidRunError for other errors.

    Only the file tells its class, so to a type checker it is a VqaRun, or anything that `isinstance` shows it to be.
    """
    findings = Findings(input_name(run))
    loaded = load_for_use([run], Settings.of(options, on_conflict=on_conflict), Shelf(), findings)
    items, benchmark = _ready_to_write(loaded, findings).items, loaded.benchmark
    if benchmark.is_matrix:
        return as_matrix(decided(items, loaded.references))
    is_told_by_keys = benchmark is loaded.plan.settings.catalog.told_by_keys(benchmark)
    kind = VqaRun if benchmark.schema.prediction.base is str else RecordRun
    keys = benchmark.schema.id.name, benchmark.schema.prediction.name
    return kind(
        cast(list[Id], items.ids), items.answers, keys, items.further, None if is_told_by_keys else benchmark.name
    )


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
    partial: bool = False,
    **options: Unpack[Options],
) -> Conversion:
    """Merge one or more runs and write them to a path, atomically, or to a binary stream."""
    return convert_runs(
        inputs, target, to, Settings.of(options, on_conflict=on_conflict, pad=pad, tidy=tidy, partial=partial)
    )


@collection_paused()
def convert_runs(
    inputs: RunInput | Sequence[RunInput], target: Target, to: str | None, settings: Settings
) -> Conversion:
    runs = _each_run(inputs, settings.decisions)
    refuse_overwriting(target, [*runs, *files_read(settings)])
    path, shelf, findings = as_path(target), Shelf(), Findings(input_name(*runs))
    _require_known_format(to, path, settings.catalog)
    # Until the run has been read, it is open whether an option is for its benchmark or for the output's.
    either = replace(settings, lenient=settings.lenient | (settings.given() - {"encoding"}))
    loaded = load_for_use(runs, either, shelf, findings)
    output = _output(
        to or _upload_named(path, loaded.items, settings.catalog), path, loaded.benchmark, settings.catalog
    )
    foreign = settings.foreign_options([loaded.benchmark, output.benchmark])
    foreign |= settings.foreign_options([output.benchmark]) & {"pad"}
    settings.refuse(foreign - settings.lenient, f"{output.benchmark.title} runs")
    loaded = _ready_to_write(loaded, findings)
    _note_losses(loaded, findings)

    loaded = _finished(loaded, findings)
    if output.benchmark is not loaded.benchmark:
        own = settings.without(settings.foreign_options([output.benchmark]) - {"concepts"})
        loaded = _finished(crossed(loaded, References(output.benchmark, own, shelf), findings), findings)
    _note_habits(loaded, findings)
    run = loaded.items if loaded.plan.settings.pad is None else _padded(loaded, findings)
    if output.container == "lines" and run.concepts and settings.concepts is None:
        findings.note(f"lines cannot hold the names of the concepts; their order is {listed(run.concepts)}")

    guard, upload = Guard(settings.guard), output.benchmark.upload
    chunks = run_chunks(run, output.benchmark, output.container, guard, is_long=to == "csv-long")
    write_bytes(target, chunks, upload.zipped_as if output.container == upload.container else None)
    return Conversion(len(run), output.format, (*findings.notes, *guard.notes_of_writing()))


def _each_run(inputs: RunInput | Sequence[RunInput], decisions: Data | None) -> list[RunInput]:
    """A list is several inputs, unless it is a list of records."""
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    if not isinstance(inputs, list | tuple) or (inputs and isinstance(inputs[0], Mapping)):
        return [cast(RunInput, inputs)]
    if inputs:
        return list(inputs)
    if decisions is None:
        raise UsageError("there is nothing to convert: name a run, or a matrix with --decisions")
    return [decisions]


def _require_known_format(to: str | None, path: str | None, catalog: Catalog) -> None:
    if to is not None:
        catalog.container_of_format(to)
    elif path is not None and content_suffix(path) not in SUFFIXES and not _is_bare_zip(path):
        raise UsageError(f"the output's name does not tell its format; pass --to {'|'.join(catalog.formats)}")


def _is_bare_zip(path: str | None) -> bool:
    return path is not None and path.lower().endswith(".zip") and content_suffix(path) not in SUFFIXES


def _upload_named(path: str | None, run: Items, catalog: Catalog) -> str | None:
    """A matrix of CUIs that is written under the upload's name is meant as the upload, not as a wide table."""
    if path is None or not run.concepts or not all(map(is_cui, run.concepts)):
        return None
    return next((it.name for it in catalog.inferred if it.upload.zipped_as == os.path.basename(path)), None)


def _output(to: str | None, path: str | None, source: Benchmark, catalog: Catalog) -> Output:
    suffix = content_suffix(path or "")
    if to is None and _is_bare_zip(path):
        to = next(benchmark.name for benchmark in catalog.inferred if benchmark.upload.zipped_as)
        if source.unit != catalog.benchmarks[to].unit:
            raise UsageError("the output's name does not tell its format; name it NAME.json.zip, or pass --to")
    container = catalog.container_of_format(to) if to else SUFFIXES.get(suffix, source.upload.container)
    if to is None and container == "json" and source.upload.container == "mapping":
        container = "mapping"
    if suffix == ".parquet" and container in ("lines", "mapping", "json", "jsonl"):
        raise UsageError(f"--to {to} writes text, which could not be read back from a name that ends in .parquet")
    if to and to in catalog.benchmarks:
        named = catalog.benchmarks[to]
        return Output(source if named.record is source.record else named, container, to)
    benchmark = source
    if container == "lines" or (container in ("json", "jsonl") and source.is_matrix):
        uploaded = "lines" if container == "lines" else "json"
        benchmark = next(it for it in catalog.inferred if it.upload.container == uploaded)
    if container == "csv-long" and not source.is_matrix:
        raise UsageError(f"{source.name} runs cannot be written as csv-long")
    name = catalog.format_name(benchmark, container)
    if container in ("csv", "csv-long"):
        container = {".tsv": "tsv", ".xlsx": "xlsx", ".parquet": "parquet"}.get(suffix, "csv")
        name = name if container == "csv" or name not in catalog.benchmarks else container
    return Output(benchmark, container, name)


def _ready_to_write(loaded: Loaded, findings: Findings) -> Loaded:
    """A harness's own ids will do only for a benchmark that has none."""
    run, benchmark, harness = loaded.items, loaded.benchmark, loaded.plan.harness
    has_none = (
        harness
        and isinstance(benchmark.schema.id.type, AnyIdType)
        and not benchmark.harnesses.get(harness, Usage()).ids
    )
    if harness and has_none and run.id_kind in (IdKind.ROW, IdKind.OWN):
        findings.note(f"the ids are {harness.name}'s {harness.own_id}; --questions gives those of another copy")
    else:
        require_real_ids(run)
    if harness and len(run.scored) < len(run) and not benchmark.upload.wants_unscored:
        findings.note(
            f"left out {counted(len(run) - len(run.scored), 'question')} that {benchmark.title} does not score"
        )
        return replace(loaded, items=run.in_order_of(run.scored))
    return loaded


def _note_losses(loaded: Loaded, findings: Findings) -> None:
    if findings.left_out:
        left_out = listed(list(dict.fromkeys(findings.left_out)), 20)
        findings.note(f"dropped the keys or columns that the format does not have: {left_out}")
    if loaded.items.format == "npy" and loaded.references.ids:
        findings.note(
            f"the matrix's rows were named by {loaded.references.ids.name}, in its order; nothing can check that"
        )


def _note_habits(loaded: Loaded, findings: Findings) -> None:
    """The output may be uploaded without another look."""
    found = Findings(findings.path)
    review_answers(replace(loaded, as_written=loaded.items), found)
    for finding in found.report(hidden=loaded.plan.settings.hidden_rules()).findings:
        findings.note(f"warning[{finding.rule}] {finding.message}{'; --tidy repairs them' if finding.fix else ''}")


def _finished(loaded: Loaded, findings: Findings) -> Loaded:
    """With the decisions or the tidying that the options ask for."""
    if loaded.benchmark.is_matrix:
        return replace(loaded, items=decided(loaded.items, loaded.references))
    return tidied_run(loaded, findings)


def _padded(loaded: Loaded, findings: Findings) -> Items:
    run, references, settings = loaded.items, loaded.references, loaded.plan.settings
    if settings.partial or (settings.questions is None and not loaded.plan.split):
        raise UsageError("--pad would hide a lost shard: say with --questions or --split what must be answered")
    if len(references.benchmark.schema.required_keys) > 2:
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
    padding = id_list(wanted.name, added).with_columns({references.benchmark.schema.prediction: [""] * len(added)})
    return concatenated(run.name, [run, padding])
