"""`read`, `write` and `convert`: every format meets the others in the typed run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

from benchlint import registry
from benchlint.accepting import Accepted
from benchlint.benchmark import Adjustments, Benchmark
from benchlint.bridge import BRIDGES
from benchlint.containers.output import Target, refuse_overwriting, write_bytes
from benchlint.containers.source import content_suffix
from benchlint.containers.table_writer import table_chunks
from benchlint.core.collector import collection_paused
from benchlint.core.errors import UsageError
from benchlint.core.options import FILE_OPTIONS, Data, Job, Options, as_path
from benchlint.core.runs import Run
from benchlint.core.wording import counted, listed, unknown
from benchlint.loading import RunInput
from benchlint.rules.ids import OnConflict


class Conversion(NamedTuple):
    records: int
    format: str
    notes: tuple[str, ...]
    """What was mended, merged, guarded or left out."""


@collection_paused()
def read(run: RunInput, *, on_conflict: OnConflict | None = None, **options: Unpack[Options]) -> Run[Any, Any]:
    """A VqaRun or an ImageClefRun, with the safe fixes applied. Raises InvalidRunError for other errors."""
    accepted = Accepted([run], Job(options), on_conflict)
    accepted.require()
    typed: Run[Any, Any] = accepted.adjusted(Adjustments()).run
    return typed


def write(run: RunInput, target: Target, *, to: str | None = None, **options: Unpack[Options]) -> Conversion:
    """Validate a run in memory and write it, in the format that `to` or the target's name gives."""
    return convert([run], target, to=to, **options)


@collection_paused()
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
    runs = _each_run(inputs, options.get("decisions"))
    refuse_overwriting(target, [*runs, pad, *(options.get(key) for key in FILE_OPTIONS)])
    suffix = content_suffix(as_path(target) or "")
    format_name = _target_format(to, suffix, is_stream=as_path(target) is None)
    job, adjustments = Job(options), Adjustments(pad, tidy)
    accepted = Accepted(runs, job, on_conflict)
    source = accepted.benchmark
    format_name = format_name or source.name
    benchmark = _writer_of(format_name, source)
    for flag in adjustments.asked(options).difference(benchmark.adjustments):
        if flag == "pad" or flag not in source.adjustments:
            raise UsageError(f"--{flag} does not apply to {benchmark.title} runs")
    accepted.require()
    _note_losses(accepted, on_conflict, job)
    if benchmark is not source:
        reading = accepted.adjusted(adjustments)
        crossed = BRIDGES[source.name, benchmark.name](reading, job, accepted.findings)
        accepted.raise_if_blocked()
        accepted.benchmark, accepted.reading = benchmark, replace(reading, run=crossed)
        accepted.require()
    run = accepted.adjusted(adjustments).run
    write_bytes(target, _chunks(benchmark, run, format_name, suffix, job))
    return Conversion(len(run), format_name, tuple(job.notes))


def _each_run(inputs: Any, decisions: Data | None) -> list[RunInput]:
    """A list is several inputs, unless it is a list of records."""
    inputs = list(inputs) if isinstance(inputs, Iterator) else inputs
    is_several = isinstance(inputs, list | tuple) and not any(isinstance(item, dict) for item in inputs[:1])
    if not is_several or inputs:
        return list(inputs) if is_several else [inputs]
    if decisions is None:
        raise UsageError("there is nothing to convert: name a run, or a matrix with --decisions")
    return [decisions]


def _target_format(to: str | None, suffix: str, *, is_stream: bool) -> str | None:
    """None stands for the organisers' own format."""
    if to is not None and to not in registry.FORMATS:
        raise UsageError(unknown("format", to, registry.FORMATS))
    if to is None and not is_stream and suffix not in registry.SUFFIXES:
        raise UsageError(f"the output's name does not tell its format; pass --to {'|'.join(registry.FORMATS)}")
    return to or registry.SUFFIXES.get(suffix)


def _writer_of(format_name: str, source: Benchmark[Any]) -> Benchmark[Any]:
    if format_name in ("xlsx", *source.table_forms):
        return source
    benchmark = registry.TEXT_FORMATS.get(format_name)
    if benchmark is None or (benchmark is not source and (source.name, benchmark.name) not in BRIDGES):
        raise UsageError(f"{source.name} runs cannot be written as {format_name}")
    return benchmark


def _note_losses(accepted: Accepted, on_conflict: OnConflict | None, job: Job) -> None:
    if conflicts := accepted.count("conflicting-id"):
        job.note(f"kept the {on_conflict} prediction in {counted(conflicts, 'conflict')}")
    if left_out := accepted.left_out():
        job.note(f"dropped the keys or columns that the format does not have: {listed(left_out, 20)}")


def _chunks(benchmark: Benchmark[Any], run: Run[Any, Any], format_name: str, suffix: str, job: Job) -> Iterable[bytes]:
    if format_name in registry.TEXT_FORMATS:
        return benchmark.text_chunks(run, format_name, job)
    return table_chunks(benchmark.tabulate(run, format_name), ".xlsx" if format_name == "xlsx" else suffix, job)
