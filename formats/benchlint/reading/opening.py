"""From a path or data in memory to its container. Most are imported only once an input needs them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from benchlint.benchmarks.declaration import Benchmark
from benchlint.benchmarks.harnesses import HARNESSES
from benchlint.containers.base import HOLDER_KEYS, Container
from benchlint.containers.document import Document, decode
from benchlint.containers.memory import Columns, MemoryRecords
from benchlint.containers.rules import EMPTY_FILE, INVALID_TABLE
from benchlint.containers.source import COLUMNAR_MAGICS, Source
from benchlint.containers.table.csv import DELIMITERS, CsvSheet
from benchlint.containers.table.records import TableRecords
from benchlint.containers.table.sheet import NUMBER, TITLE_ROWS, Guard, Row, Sheet, Table, candidate_tables, column_name
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.options import as_path
from benchlint.core.runs import ImageClefRun, RecordRun
from benchlint.core.wording import listed
from benchlint.reading.matrix.fields import LONG_COLUMNS, looks_like_lines
from benchlint.reading.options import Settings

HEAD_BYTES = 2**14
NUMPY_MAGIC = b"\x93NUMPY"
SUFFIXES = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".txt": "lines",
    ".res": "lines",
    ".csv": "csv",
    ".tsv": "csv",
    ".xlsx": "xlsx",
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".parquet": "parquet",
    ".arrow": "parquet",
}
_names_labels = re.compile(r"cui|concept|label|tag|pred|output|code|class", re.IGNORECASE).search
_begins_like_json = re.compile(rb"(?:\xef\xbb\xbf)?\s*+[\[{]").match


class Fit(IntEnum):
    """How much some names look like the header that is expected."""

    NONE = 0
    FAINT = 1
    GOOD = 2
    EXACT = 3


class Array(NamedTuple):
    """A matrix: the bytes of a .npy file, or something in memory."""

    data: object


Content = Container | Document | Array
"""A Document holds lines with no header."""


class Expectation(NamedTuple):
    """What tells where the records of an input begin."""

    id_keys: Collection[str]
    header_fit: Callable[[Table], Fit]
    implied_header: Callable[[Sequence[Row]], Sequence[str] | None]
    is_run: bool = True
    container: str | None = None
    encoding: str | None = None
    is_encoding_a_default: bool = False
    guard: bool = True
    field_keys: Collection[str] = ()
    """Lists under two of these are columns, even without ids."""
    may_be_mapping: bool = False


class Opened(NamedTuple):
    content: Content
    source: Source | None = None


def open_input(data: object, name: str, expectation: Expectation, edited: bytes | None = None) -> Opened:
    """`name` is for data in memory, and `edited` stands in for a file's own text."""
    path = as_path(data)
    source = None if path is None else Source(path)
    if source is None:
        content = _in_memory(data, name, expectation)
    elif edited is not None:
        content = _in_text(Document(source.name, edited), source, expectation)
    else:
        content = _in_file(source, expectation)
    if isinstance(content, Container) and not expectation.is_run:
        has_id = [not record.keys().isdisjoint(expectation.id_keys) for record in content.head]
        if has_id == [False, True]:
            content.head, content.has_preamble = content.head[1:], True
    return Opened(content, source)


def _in_memory(data: object, name: str, expectation: Expectation) -> Content:
    from benchlint.containers.arrow import frame_container

    if isinstance(data, RecordRun):
        columns = Columns(name, data.columns())
        columns.format = "json"
        return columns
    frame = frame_container(data, name)
    if frame is not None:
        return frame
    if isinstance(data, ImageClefRun) or hasattr(data, "__array__"):
        return Array(data)
    if isinstance(data, Mapping):
        return _in_mapping(data, name, expectation)
    if isinstance(data, list | tuple | Iterator):
        return MemoryRecords(name, list(data))
    raise UsageError(f"{name} must be a path, a list of records or a matrix, not {type(data).__name__}")


def _in_mapping(data: Mapping[object, object], name: str, expectation: Expectation) -> Container:
    from benchlint.containers.arrow import Column, is_column

    if all(map(is_column, data.values())):
        keys = set(map(str, data))
        if not keys.isdisjoint(expectation.id_keys) or len(keys.intersection(expectation.field_keys)) > 1:
            return Columns(name, {str(key): Column(values) for key, values in data.items()})
    lists = {key: value for key, value in data.items() if isinstance(key, str) and isinstance(value, list)}
    holders = [key for key, items in lists.items() if items and isinstance(items[0], Mapping)]
    known = [key for key in lists if key in HOLDER_KEYS]
    return MemoryRecords(name, data, next(iter(known + holders), None))


def _in_file(source: Source, expectation: Expectation) -> Content:
    if source.begins_with(COLUMNAR_MAGICS):  # of any size, as most of it is images that are never read
        return _in_parquet(source, source.name, expectation)
    if not expectation.is_run:  # a reference may be too large to hold whole
        with closing(source.chunks()) as chunks:
            if _begins_like_json(next(chunks, b"")):
                return _in_json(source, None, SUFFIXES.get(source.suffix), expectation)
    raw = source.read()
    if source.workbook:
        return _in_workbook(source, raw, expectation)
    if raw.startswith(COLUMNAR_MAGICS):
        return _in_parquet(source, raw, expectation)
    if raw.startswith(NUMPY_MAGIC):
        return Array(raw)
    if raw and (expectation.container or SUFFIXES.get(source.suffix)) == "parquet":
        message = "this is no Parquet or Arrow file; did its download fail, or is it a pointer of Git LFS?"
        raise UnreadableError(INVALID_TABLE, message, Place(source.name), "Download or write it again.")
    document = decode(source.name, raw, expectation.encoding, unless_utf_8=expectation.is_encoding_a_default)
    del raw
    return _in_text(document, source, expectation)


def _in_json(source: Source, document: Document | None, named: str | None, expectation: Expectation) -> Container:
    from benchlint.containers.json.layout import Expected
    from benchlint.containers.json.records import JsonRecords

    expected = Expected(expectation.id_keys, expectation.is_run, named, expectation.may_be_mapping)
    return JsonRecords(source, expected, document)


def _in_parquet(source: Source, content: str | bytes, expectation: Expectation) -> Container:
    from benchlint.containers.parquet import open_columns

    return open_columns(source.name, content, source.size, is_run=expectation.is_run)


def _in_text(document: Document, source: Source, expectation: Expectation) -> Content:
    if not document.data or document.data.isspace():
        raise UnreadableError(EMPTY_FILE, "the file is empty", Place(document.name))
    chosen = expectation.container
    named = chosen or SUFFIXES.get(source.suffix)
    is_lines = expectation.is_run and looks_like_lines(document.data[:HEAD_BYTES].decode(errors="ignore"))
    is_json = bool(_begins_like_json(document.data)) or named in ("json", "jsonl")
    is_named_table = named not in (None, "json", "jsonl", "lines")
    if chosen == "lines" or (is_lines and not chosen and not is_named_table):
        return document
    if is_named_table or not is_json:
        delimiters = [it for it in DELIMITERS if it == "," or it.encode() in document.data]
        sheets = [CsvSheet(document, delimiter) for delimiter in delimiters]
        fit, table = _best(_header_in(sheet, expectation) for sheet in sheets)
        if fit < Fit.GOOD:
            fit, table = _best([*(_without_header(sheet, expectation) for sheet in sheets), (fit, table)])
        is_only_words = table is not None and (is_json or is_lines) and not expectation.header_fit(table)
        if table and not is_only_words and fit >= (Fit.FAINT if is_named_table and expectation.is_run else Fit.GOOD):
            return _as_container(table, expectation.guard)
    if is_json and (not chosen or not is_named_table):
        return _in_json(source, document, named, expectation)
    if is_named_table and expectation.is_run and (chosen or not is_lines):
        raise _no_header(document.name)
    return document


def _as_container(table: Table, guard: bool) -> TableRecords:
    table = table.settled()
    return TableRecords(table, Guard(guard, is_foreign=not table.sheet.looks_ours))


def _in_workbook(source: Source, content: bytes, expectation: Expectation) -> Container:
    from benchlint.containers.table.workbook import Workbook

    name = source.name
    book = Workbook(name, content, source.member)
    found = [_header_in(sheet, expectation) for sheet in book.sheets]
    titles = [table.sheet.title for fit, table in found if table and fit >= Fit.GOOD]
    if len(titles) > 1:
        message = f"several sheets hold {'a run' if expectation.is_run else 'records'}: {listed(titles)}"
        remedy = f"Pick a sheet with {name}::SHEET; `benchlint convert` merges several."
        raise UnreadableError(INVALID_TABLE, message, Place(name), remedy)
    _, table = _best(found)
    if table is None:
        raise _no_header(name)
    container = _as_container(table, False)
    container.notes = book.notes_on_others(table.sheet)
    return container


def _header_in(sheet: Sheet, expectation: Expectation) -> tuple[Fit, Table | None]:
    """The first row that fits well, or else the best. A first row of words is a header, if only a faint one."""
    best: tuple[Fit, Table | None] = (Fit.NONE, None)
    for table in candidate_tables(sheet):
        is_words = len(table.header) > 1 and not any(re.fullmatch(NUMBER, name) for name in table.names)
        fit = expectation.header_fit(table) or Fit(is_words and table.header_row == 0)
        if fit:
            best = _best([best, (fit, table)])
        if fit >= Fit.GOOD:
            break
    return best


def _without_header(sheet: Sheet, expectation: Expectation) -> tuple[Fit, Table | None]:
    rows = list(islice(sheet.rows(), TITLE_ROWS))
    header = expectation.implied_header(rows)
    if header is None:
        return Fit.NONE, None
    return Fit.GOOD, Table(sheet, list(header), [], implied="misspelt" if _is_header(rows[0], header) else "missing")


def _is_header(row: Row, wanted: Sequence[str]) -> bool:
    """In other words. A fix replaces such a row, so one that may be a record must not pass."""
    if len(row) != len(wanted) or not all(row) or re.search(r"\d", "".join(row)):
        return False
    return column_name(row[0]) == column_name(wanted[0]) or bool(_names_labels(row[-1]))


def _best(candidates: Iterable[tuple[Fit, Table | None]]) -> tuple[Fit, Table | None]:
    """Of headers that fit equally, the widest has the right delimiter."""

    def rank(candidate: tuple[Fit, Table | None]) -> tuple[Fit, int]:
        fit, table = candidate
        return fit, len(table.header) if table else 0

    return max(candidates, key=rank, default=(Fit.NONE, None))


def _no_header(name: str) -> UnreadableError:
    remedy = "Begin it with column names, such as question_id,answer, or see --id-key and --answer-key."
    return UnreadableError(INVALID_TABLE, "the table has no known header", Place(name), remedy)


def fit_of(benchmark: Benchmark, names: Collection[str], settings: Settings) -> Fit:
    """Of a header or a record's keys, as `column_name` spells them."""
    schema = benchmark.schema
    id_name = column_name(settings.id_key or schema.id.name)
    if not benchmark.is_matrix:
        chosen = {
            schema.id.name: settings.id_key or settings.truth_key,  # a run with references needs no ids
            schema.prediction.name: settings.answer_key,
        }
        present = [column_name(chosen.get(key) or key) in names for key in schema.required_keys]
        return Fit.EXACT if all(present) else Fit(any(present))
    if set(LONG_COLUMNS).issubset(names):
        return Fit.EXACT if id_name in names else Fit.FAINT
    if any(name.endswith("_decision") for name in names):
        return Fit.GOOD if id_name in names else Fit.FAINT
    return Fit(schema.id.name in names)


def expecting_a_run(settings: Settings) -> Expectation:
    def header_fit(table: Table) -> Fit:
        if any(set(harness.marks) <= set(table.names) for harness in HARNESSES):
            return Fit.EXACT
        fit = max(fit_of(benchmark, table.names, settings) for benchmark in settings.candidates)
        # With bare tabs, a matrix's table could as well be lines under a header line.
        return Fit.FAINT if fit == Fit.GOOD and table.sheet.plain_tabs else fit

    named = settings.catalog.named(settings.benchmark) if settings.benchmark else None
    id_keys = {benchmark.schema.id.name for benchmark in settings.candidates if not benchmark.is_matrix}
    return Expectation(
        id_keys={settings.id_key} if settings.id_key else id_keys | {harness.own_id for harness in HARNESSES},
        header_fit=header_fit,
        implied_header=settings.catalog.implied_header,
        container=None if settings.format is None else settings.catalog.container_of_format(settings.format),
        encoding=settings.encoding,
        is_encoding_a_default="encoding" in settings.lenient,
        guard=settings.guard,
        may_be_mapping=named is not None and named.upload.container == "mapping",
    )


def expecting_a_reference(settings: Settings) -> Expectation:
    id_keys = {it.truth_schema.id.name for it in settings.candidates if it.unit == "question"}
    id_keys.update(filter(None, [settings.id_key]))
    field_keys = id_keys | {
        key for it in settings.candidates for column in it.truth_schema.columns for key in column.keys
    }
    known = set(map(column_name, field_keys))

    def header_fit(table: Table) -> Fit:
        matches = len(known.intersection(table.names))
        if table.header_row > 0:  # between tabs, any line may be an image with concepts of such names
            return Fit.GOOD if matches > 1 and not table.sheet.plain_tabs else Fit.NONE
        first_name = next(filter(None, table.names), "")  # pandas writes its index first, with no name
        return Fit.GOOD if matches > 1 or first_name in known else Fit.NONE

    return Expectation(id_keys, header_fit, settings.catalog.implied_header, is_run=False, field_keys=field_keys)
