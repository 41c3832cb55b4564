"""From a path or data in memory to a reading: the one way in, for every command."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from benchlint import registry
from benchlint.benchmark import Benchmark, Fit
from benchlint.core import ids, rules
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Data, Job, as_path
from benchlint.core.runs import Reading, Run
from benchlint.core.wording import unknown
from benchlint.files.csv_sheet import DELIMITERS, CsvSheet
from benchlint.files.document import Document, decode
from benchlint.files.source import Source
from benchlint.files.table import Sheet, Table, candidate_tables

RunInput = Data | Run[Any, Any]
HEAD_BYTES = 2**14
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
    for benchmark in registry.BENCHMARKS:
        if reading := benchmark.read_memory(data, job, findings):
            return Loaded(benchmark, reading)
    raise UsageError(f"a run is a path, a list of records or a matrix, not {type(data).__name__}")


def _from_file(path: str, content: bytes | None, job: Job, findings: Findings) -> Loaded:
    source = Source(path)
    raw = source.read() if content is None else content
    if source.workbook:
        from benchlint.files.workbook import worksheets

        loaded = _from_table(_best_table(worksheets(source.name, raw), Fit.FAINT, job), source, job, findings)
    elif raw.startswith(NUMPY_MAGIC):
        loaded = _from_memory(raw, job, findings)
    else:
        document = decode(source.name, raw, job.options.get("encoding") if content is None else None)
        del raw
        loaded = _from_text(document, source, job, findings)
    is_text = loaded.document is not None
    loaded.reading.path = path
    loaded.reading.editable = is_text and not source.archived and os.path.isfile(path) and path != "-"
    return loaded._replace(archived=source.archived and not source.workbook)


def _from_text(document: Document, source: Source, job: Job, findings: Findings) -> Loaded:
    head, chosen = document.data[:HEAD_BYTES].decode(errors="ignore"), job.options.get("format")
    if not head.strip() and not document.data.strip():
        raise UnreadableError(rules.EMPTY_FILE, "the file is empty", Place(source.name))
    fit, benchmark = max(((b.text_fit(head, source.suffix), b) for b in registry.BENCHMARKS), key=lambda it: it[0])
    named = chosen or registry.SUFFIXES.get(source.suffix)
    if chosen in registry.TEXT_FORMATS:
        benchmark = registry.TEXT_FORMATS[chosen]
    elif chosen or fit < Fit.GOOD or named in registry.TABLE_SUFFIXES.values():
        is_named = bool(chosen) or source.suffix in registry.TABLE_SUFFIXES
        sheets = (CsvSheet(document, delimiter) for delimiter in DELIMITERS)
        found = _best_table(sheets, Fit.FAINT if is_named else Fit.GOOD, job)
        if found or chosen or (is_named and fit < Fit.GOOD):
            return _from_table(found, source, job, findings)
    reading = benchmark.read_text(document, named, job, findings)
    _check_encoding(document, findings)
    return Loaded(benchmark, reading, document)


def _check_encoding(document: Document, findings: Findings) -> None:
    if document.is_utf8_too:
        # As after an earlier fix: decoding it again would garble every accent.
        findings.add(rules.ENCODING, f"the file is valid UTF-8, not {document.codec}", remedy="Drop --encoding.")
    elif document.codec != "utf-8":
        fault = "begins with a byte-order mark" if document.codec == "utf-8-sig" else f"is {document.codec.upper()}"
        findings.add(rules.ENCODING, f"the file {fault}; it must be plain UTF-8", fix="safe")


def _best_table(sheets: Iterable[Sheet], least: Fit, job: Job) -> tuple[Benchmark[Any], Table] | None:
    """The first header that fits a benchmark well, or else the first that fits faintly."""
    faint = None
    for sheet in sheets:
        for table in candidate_tables(sheet):
            fit, benchmark = max(((b.table_fit(table, job), b) for b in registry.BENCHMARKS), key=lambda it: it[0])
            if fit >= Fit.GOOD:
                return benchmark, table
            if fit >= least and (faint is None or len(table.header) > len(faint[1].header)):
                faint = benchmark, table
    return faint


def _from_table(found: tuple[Benchmark[Any], Table] | None, source: Source, job: Job, findings: Findings) -> Loaded:
    if found is None:
        remedy = "Begin it with column names, such as question_id,answer, or see --id-key and --answer-key."
        raise UnreadableError(rules.INVALID_TABLE, "the table has no known header", Place(source.name), remedy)
    benchmark, table = found
    return Loaded(benchmark, benchmark.read_table(table, job, findings))
