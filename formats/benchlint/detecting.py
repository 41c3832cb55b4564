"""Which benchmark some content is a run for, and in a table, where its header is."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from benchlint import registry
from benchlint.benchmark import Benchmark, Fit
from benchlint.containers.csv_sheet import DELIMITERS, CsvSheet
from benchlint.containers.document import Document
from benchlint.containers.table import Sheet, Table, candidate_tables
from benchlint.core import rules
from benchlint.core.errors import UnreadableError
from benchlint.core.findings import Place
from benchlint.core.options import Job
from benchlint.core.wording import listed

HEAD_BYTES = 2**14


class Detected(NamedTuple):
    fit: Fit
    benchmark: Benchmark[Any]
    table: Table | None = None


def detect_text(document: Document, suffix: str, job: Job) -> Detected:
    chosen = job.options.get("format")
    if chosen in registry.TEXT_FORMATS:
        return Detected(Fit.EXACT, registry.TEXT_FORMATS[chosen])
    head = document.data[:HEAD_BYTES].decode(errors="ignore")
    as_text = _best(Detected(benchmark.text_fit(head, suffix), benchmark) for benchmark in registry.BENCHMARKS)
    is_named_table = bool(chosen) or suffix in registry.TABLE_SUFFIXES
    if as_text.fit >= Fit.GOOD and not is_named_table:
        return as_text
    as_table = _best(_header_in(CsvSheet(document, delimiter), job) for delimiter in DELIMITERS)
    if as_table.fit >= (Fit.FAINT if is_named_table else Fit.GOOD):
        return as_table
    if chosen or (is_named_table and as_text.fit < Fit.GOOD):
        raise _no_header(document.name)
    return as_text


def detect_workbook(name: str, sheets: Sequence[Sheet], job: Job) -> Detected:
    found = [_header_in(sheet, job) for sheet in sheets]
    if len(runs := [it.table.sheet.title for it in found if it.table and it.fit >= Fit.GOOD]) > 1:
        remedy = f"Pick a sheet with {name}::SHEET; `benchlint convert` merges several."
        raise UnreadableError(rules.INVALID_TABLE, f"several sheets hold a run: {listed(runs)}", Place(name), remedy)
    if not any(it.fit for it in found):
        raise _no_header(name)
    return _best(found)


def _header_in(sheet: Sheet, job: Job) -> Detected:
    best = Detected(Fit.NONE, registry.BENCHMARKS[0])
    for table in candidate_tables(sheet):
        best = _best([best, *(Detected(it.table_fit(table, job), it, table) for it in registry.BENCHMARKS)])
        if best.fit >= Fit.GOOD:
            break
    return best


def _best(candidates: Iterable[Detected]) -> Detected:
    """Of headers that fit equally, the widest has the right delimiter."""
    return max(candidates, key=lambda it: (it.fit, len(it.table.header) if it.table else 0))


def _no_header(name: str) -> UnreadableError:
    remedy = "Begin it with column names, such as question_id,answer, or see --id-key and --answer-key."
    return UnreadableError(rules.INVALID_TABLE, "the table has no known header", Place(name), remedy)
