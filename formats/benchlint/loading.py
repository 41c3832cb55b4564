"""From a path or data in memory to a reading: the one way in, for every command."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from benchlint import registry
from benchlint.benchmark import Benchmark
from benchlint.containers.document import Document, decode
from benchlint.containers.json_syntax import TOO_DEEP
from benchlint.containers.source import Source
from benchlint.containers.table import Table
from benchlint.core import rules
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Data, Job, as_path
from benchlint.core.runs import Reading, Run
from benchlint.core.wording import unknown
from benchlint.detecting import detect_text, detect_workbook
from benchlint.rules import ids
from benchlint.vqa.memory import refuse_frame

RunInput = Data | Run[Any, Any]
NUMPY_MAGIC = b"\x93NUMPY"


class Loaded(NamedTuple):
    benchmark: Benchmark[Any]
    reading: Reading[Any]
    document: Document | None = None
    archived: bool = False


def input_name(run: RunInput) -> str:
    path = as_path(run)
    return "<memory>" if path is None else Source(path).name


def load(run: RunInput, job: Job, findings: Findings, content: bytes | None = None) -> Loaded | None:
    """Read a run, or report why it cannot be read at all. `content` stands in for the file's own."""
    for kind, known in (("format", registry.FORMATS), ("split", registry.SPLITS)):
        if (name := job.options.get(kind)) and name not in known:
            raise UsageError(unknown(kind, str(name), known))
    path = as_path(run)
    try:
        loaded = _from_memory(run, job, findings) if path is None else _from_file(path, content, job, findings)
    except UnreadableError as error:
        error.report_to(findings)
        return None
    except RecursionError:  # Python's own JSON parser gives up a little before orjson does
        findings.add(rules.LIMIT, TOO_DEEP)
        return None
    if loaded.reading.whole and not len(loaded.reading.run):
        findings.clear()
        findings.add(rules.EMPTY_FILE, "there are no records")
    return loaded


def check_references(
    benchmark: Benchmark[Any],
    reading: Reading[Any],
    job: Job,
    findings: Findings,
    *,
    truth: ids.ExpectedIds | None = None,
    partial: bool = False,
) -> None:
    """Hold a run without repeats against the truth and the references. One cause gives one finding."""
    references = [expected for expected in (truth, benchmark.expected_ids(job)) if expected]
    benchmark.check_references(reading, job, findings)
    if not reading.whole or not len(reading.run):
        return
    failed = next((it for it in references if ids.check_against(reading, it, findings, partial=partial)), None)
    split = job.options.get("split")
    explained = failed and split and len(failed.ids) == registry.SPLITS[split].records
    if split and not explained and "conflicting-id" not in findings.blocking:
        ids.check_count(len(reading.run), split, registry.SPLITS, findings)


def _from_memory(data: object, job: Job, findings: Findings) -> Loaded:
    if isinstance(data, Iterator):
        data = list(data)
    refuse_frame(data, "the run")
    for benchmark in registry.BENCHMARKS:
        if reading := benchmark.read_memory(data, job, findings):
            return Loaded(benchmark, reading)
    raise UsageError(f"a run is a path, a list of records or a matrix, not {type(data).__name__}")


def _from_file(path: str, content: bytes | None, job: Job, findings: Findings) -> Loaded:
    source = Source(path)
    raw = source.read() if content is None else content
    if source.workbook:
        from benchlint.containers.workbook import worksheets

        _, benchmark, table = detect_workbook(source.name, worksheets(source.name, raw, source.member), job)
        loaded = Loaded(benchmark, benchmark.read_table(cast(Table, table).settled(), job, findings))
    elif raw.startswith(NUMPY_MAGIC):
        loaded = _from_memory(raw, job, findings)
    else:
        document = decode(source.name, raw, job.options.get("encoding") if content is None else None)
        del raw
        loaded = _from_text(document, source.suffix, job, findings)
    loaded.reading.path = path
    loaded.reading.editable = bool(loaded.document) and not source.archived and os.path.isfile(path) and path != "-"
    return loaded._replace(archived=source.archived and not source.workbook)


def _from_text(document: Document, suffix: str, job: Job, findings: Findings) -> Loaded:
    if not document.data or document.data.isspace():
        raise UnreadableError(rules.EMPTY_FILE, "the file is empty", Place(document.name))
    _, benchmark, table = detect_text(document, suffix, job)
    if table:
        return Loaded(benchmark, benchmark.read_table(table.settled(), job, findings))
    reading = benchmark.read_text(document, job.options.get("format") or registry.SUFFIXES.get(suffix), job, findings)
    if document.codec != "utf-8":
        fault = "begins with a byte-order mark" if document.codec == "utf-8-sig" else f"is {document.codec.upper()}"
        findings.add(rules.ENCODING, f"the file {fault}; it must be plain UTF-8", fix="safe")
    return Loaded(benchmark, reading, document)
