"""Parquet and Arrow files, through pyarrow."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO

from benchlint.containers.arrow import ArrowRecords, from_table
from benchlint.containers.rules import INVALID_TABLE, LIMIT
from benchlint.containers.source import ARROW_FILE_MAGIC, PARQUET_MAGIC
from benchlint.core import limits, progress
from benchlint.core.errors import UnreadableError, UsageError
from benchlint.core.findings import Place
from benchlint.core.wording import shortened

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise UsageError(
        "Parquet and Arrow files need pyarrow (benchlint's parquet extra): pip install pyarrow, "
        "or give the pre-commit hook `additional_dependencies: [pyarrow]`"
    ) from None

FLAT_ROWS = 2**20
UNMEASURED_ROWS = 2**8
_DELTA_TEXTS = frozenset({"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"})
_LIST_LEVELS = re.compile(r"\.(?:list\.(?:element|item)|bag\.array(?:_element)?|array)(?=\.|$)")


def open_columns(name: str, content: str | bytes, stored_bytes: int, *, is_run: bool) -> ArrowRecords:
    """From a path, which is read only where it is needed, or from bytes."""
    with _reporting_damage(name):
        stream = pa.memory_map(content) if isinstance(content, str) else pa.BufferReader(content)
        head = stream.read_at(len(ARROW_FILE_MAGIC), 0)
        if not head.startswith(PARQUET_MAGIC):
            table = (pa.ipc.open_file if head == ARROW_FILE_MAGIC else pa.ipc.open_stream)(stream).read_all()
            table.validate(full=True)
            _require_distinct(name, table.schema)
            return from_table(name, table, "parquet")
        file = _File(name, content, limits.most_unpacked(stored_bytes))
        return ArrowRecords(name, "parquet", file.schema, file.read if is_run else file.read_as_reference)


class _File:
    def __init__(self, name: str, content: str | bytes, most_bytes: int) -> None:
        self._name = name
        self._content = content
        self._most_bytes = min(most_bytes, limits.FILE_BYTES)
        with self._opened() as file:
            self._metadata, self.schema = file.metadata, file.schema_arrow
        self._leaves = [self._metadata.schema.column(number).path for number in range(self._metadata.num_columns)]
        _require_distinct(name, self.schema)
        self._indexes = _range_indexes(self.schema, self._metadata.num_rows)
        for index_name in self._indexes:
            self.schema = self.schema.append(pa.field(index_name, pa.int64()))

    def _opened(self, *, pre_buffer: bool = False, **options: object) -> pq.ParquetFile:
        content = self._content if isinstance(self._content, str) else pa.BufferReader(self._content)
        return pq.ParquetFile(
            content, buffer_size=2**16, pre_buffer=pre_buffer, page_checksum_verification=True, **options
        )

    def read(self, keys: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        needed = [number for number, path in enumerate(self._leaves) if any(_is_needed(path, key) for key in keys)]
        paths = [self._leaves[number] for number in needed]
        # As dictionaries, texts that repeat are unpacked once, and can be measured before they are used.
        as_dictionaries = self._checked_paths(needed, paths) if rows > 1 else []
        step = rows
        if len(as_dictionaries) < len(paths):
            step = min(rows, UNMEASURED_ROWS)
        elif not any(map(_LIST_LEVELS.search, paths)):
            step = FLAT_ROWS  # each batch gets a copy of the dictionary so far, so only lists have small ones
        options = {"metadata": self._metadata, "read_dictionary": as_dictionaries}
        with _reporting_damage(self._name), self._opened(**options) as file:
            unpacked = done = 0
            for number in range(self._metadata.num_row_groups):  # pyarrow cannot join nested dictionaries across groups
                for batch in file.iter_batches(step, [number], paths, use_threads=False):
                    unpacked += sum(map(_text_bytes, batch.columns))
                    self._check_size(unpacked)
                    for key in self._indexes.keys() & keys:
                        batch = batch.append_column(key, pa.array(self._indexes[key][done : done + batch.num_rows]))
                    done += batch.num_rows
                    yield from (batch.slice(first, rows) for first in range(0, batch.num_rows, rows))
                    progress.advance(self._name, done, self._metadata.num_rows)

    def read_as_reference(self, keys: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        """Damage may come to light while a run is being read, and is no finding about that run."""
        try:
            yield from self.read(keys, rows)
        except UnreadableError as error:
            raise UsageError(str(error)) from None

    def _checked_paths(self, needed: list[int], paths: list[str]) -> list[str]:
        """Those that pyarrow can read as dictionaries, once their footer and stated size have passed."""
        with _reporting_damage(self._name):
            self._check_footer(paths)
            groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
            chunks = [group.column(number) for group in groups for number in needed]
            self._check_size(sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks))
            deltas = {chunk.path_in_schema for chunk in chunks if _DELTA_TEXTS.intersection(chunk.encodings)}
        return [path for path in paths if path not in deltas]

    def _check_footer(self, paths: list[str]) -> None:
        """Asked about a damaged chunk, pyarrow aborts the process. Planning to buffer all chunks raises instead."""
        with self._opened(metadata=self._metadata, pre_buffer=True) as file:
            next(file.iter_batches(1, columns=paths, use_threads=False), None)

    def _check_size(self, unpacked: int) -> None:
        if unpacked > self._most_bytes:
            message = f"the columns that are needed unpack to over {self._most_bytes // 2**20:,} MiB"
            raise UnreadableError(LIMIT, message, Place(self._name))


def _require_distinct(name: str, schema: pa.Schema) -> None:
    if len(set(schema.names)) < len(schema.names):
        raise UnreadableError(INVALID_TABLE, "two columns have the same name", Place(name))


def _range_indexes(schema: pa.Schema, height: int) -> dict[str, range]:
    """pandas stores evenly spaced ids as a description alone. One of another length is left from an earlier table."""
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    named = [it for it in indexes if isinstance(it, dict) and it["name"] and it["name"] not in schema.names]
    ranges = {str(it["name"]): range(it["start"], it["stop"], it["step"]) for it in named}
    return {name: ids for name, ids in ranges.items() if len(ids) == height}


def _is_needed(path: str, key: str) -> bool:
    """It lies under the key, or the key reaches into the JSON that it holds."""
    leaf = f"{_LIST_LEVELS.sub('', path)}."
    return leaf.startswith(re.sub(r"\.\d+(?=\.)", "", f"{key}.")) or key.startswith(leaf)


def _text_bytes(array: pa.Array) -> int:
    """What the texts of a column come to, with each repeat. A damaged column raises."""
    if pa.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        return _text_bytes(array.flatten())
    array.validate(full=True)
    if not pa.types.is_dictionary(array.type) or array.dictionary.type not in (pa.string(), pa.large_string()):
        return int(array.nbytes)
    import pyarrow.compute as pc

    return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError, TypeError) as error:
        message = f"the Parquet or Arrow file is cut off or damaged ({shortened(str(error).strip(), 80)})"
        raise UnreadableError(INVALID_TABLE, message, Place(name), "Download or write it again.") from None


def parquet_bytes(header: Sequence[str], columns: Sequence[Sequence[object]]) -> bytes:
    result = BytesIO()
    pq.write_table(pa.table(list(map(pa.array, columns)), names=list(header)), result, write_page_checksum=True)
    return result.getvalue()
