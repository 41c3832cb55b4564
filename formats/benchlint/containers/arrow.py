"""Arrow data, data frames and Hugging Face data sets, told by what they can do, so that none is imported.

Only the columns asked for are read, and never an image.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast

import orjson

from benchlint.containers.base import ABSENT, Batch, Container, Keys, Lists, reach
from benchlint.containers.memory import ColumnBatch, Columns, is_frame, plain_column
from benchlint.core.errors import UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.runs import taken
from benchlint.core.wording import listed

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from benchlint.core.texts import Integers

BATCH_ROWS = 2**14
Reader = Callable[[list[str], int], Iterable["pa.RecordBatch"]]
"""Gives record batches of at most so many rows, with at least the columns that these keys need."""


class ArrowRecords(Container):
    has_header = True

    def __init__(self, name: str, format_name: str, schema: pa.Schema, read: Reader) -> None:
        self.name, self.format = name, format_name
        self._read = read
        self.names = tuple(schema.names)
        self._binary = {field.name for field in schema if _holds_bytes(field.type)}
        self.classes = _class_names(schema.metadata)
        self.head = [_FirstRecord(self.names, self._first_value)]

    def _first_value(self, name: str) -> object:
        if name in self._binary:
            return {}
        batch = next(iter(self._read([name], 1)), None)
        return self.values(batch.slice(0, 1), name)[0] if batch is not None and batch.num_rows else None

    def values(self, data: pa.RecordBatch, name: str) -> list[object]:
        size: int = data.num_rows
        if name in self._binary:
            return [b""] * size  # so that a message can say what it holds
        if name not in data.schema.names:
            return [ABSENT] * size
        values = values_of(data.column(name))
        return [_named(value, self.classes[name]) for value in values] if name in self.classes else values

    def find(self, key: str) -> str | None:
        return key if key in self.names else super().find(key)

    def batches(self, keys: Keys, findings: Findings) -> Iterator[Batch]:
        readable = [name for name in self.names if name not in self._binary]
        # Without any of the keys, one column still has to tell how many rows there are.
        present = [key for key in dict.fromkeys(keys) if self._column_of(key) in readable] or readable[:1]
        first = 0
        for data in self._read(present, BATCH_ROWS) if present else ():
            if data.num_rows:
                yield _ArrowBatch(first, data, self)
            first += data.num_rows

    def _column_of(self, key: str) -> str:
        return key if key in self.names else key.partition(".")[0]

    def place(self, index: int, key: str | None = None) -> Place:
        name = self._column_of(key or "")
        return Place(self.name, index + 1, self.names.index(name) + 1 if name in self.names else 1)


class _FirstRecord(Mapping[str, object]):
    """Reads a column's first value only once that is asked for."""

    def __init__(self, names: Sequence[str], first_value: Callable[[str], object]) -> None:
        self._names = names
        self._first_value = cache(first_value)

    def __contains__(self, key: object) -> bool:
        return key in self._names

    def __getitem__(self, key: str) -> object:
        if key not in self._names:
            raise KeyError(key)
        return self._first_value(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _ArrowBatch(ColumnBatch):
    def __init__(self, first: int, data: pa.RecordBatch, source: ArrowRecords) -> None:
        super().__init__(first, data.num_rows, source.names, partial(source.values, data))
        self._data = data
        self._classes = source.classes

    def lists(self, key: str) -> Lists | None:
        """Flattened by Arrow, which spares making an object of every list."""
        name, *inner = [key] if key in self._data.schema.names else key.split(".")
        if name not in self._data.schema.names or name in self._classes:
            return None
        array, sizes = _whole(self._data.column(name)), None
        while not array.null_count:
            kind = str(array.type).removeprefix("large_")
            if kind.startswith("list") and sizes is None:
                sizes, array = _as_numpy(array.value_lengths()).tolist(), array.flatten()
            elif kind.startswith("struct") and inner and array.type.get_field_index(inner[0]) >= 0:
                array = array.field(inner.pop(0))
            else:
                return None if inner or sizes is None else Lists(sizes, *_distinct(array))
        return None


def _holds_bytes(kind: pa.DataType) -> bool:
    if kind.num_fields:
        return any(_holds_bytes(kind.field(number).type) for number in range(kind.num_fields))
    return "binary" in str(kind)


def _whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if hasattr(array, "chunks") else array


def values_of(array: pa.Array | pa.ChunkedArray) -> list[object]:
    values, picks = _distinct(_whole(array))
    return values if picks is None else taken(values, picks.tolist())


def _distinct(array: pa.Array) -> tuple[list[object], Integers | None]:
    """The values, or of a dictionary each that is used and their positions, so that repeats cost next to nothing."""
    kind = str(array.type)
    if "arrow.json" in kind:
        return [_decoded(value, array.type) for value in array.to_pylist()], None
    if kind.startswith("dictionary") and not array.null_count and "_view" not in kind:  # pyarrow cannot pick views
        used = array.indices.dictionary_encode()
        return values_of(array.dictionary.take(used.dictionary)), cast("Integers", _as_numpy(used.indices))
    if kind in ("float", "halffloat") and not array.null_count:
        return plain_column(list(_as_numpy(array))), None  # which knows that these may have been rounded
    return array.to_pylist(), None


def _decoded(value: object, kind: pa.DataType) -> object:
    """With each text of the JSON type parsed, at any depth. What is no JSON stays text, as in `datasets`."""
    if isinstance(value, list):
        return [_decoded(item, kind.field(0).type) for item in value]
    if isinstance(value, dict):
        return {key: _decoded(item, kind.field(key).type) for key, item in value.items()}
    if isinstance(value, str) and "arrow.json" in str(kind):
        with suppress(ValueError):
            return orjson.loads(value)
    return value


def _as_numpy(numbers: pa.Array) -> NDArray[np.generic]:
    """Arrow's own `to_numpy` imports pandas, which takes longer than reading most files."""
    import numpy as np

    return np.from_dlpack(numbers)


def from_table(name: str, table: pa.Table | pa.RecordBatch, format_name: str = "frame") -> ArrowRecords:
    def read(keys: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        return (table.slice(first, rows) for first in range(0, table.num_rows, rows))

    return ArrowRecords(name, format_name, table.schema, read)


def from_data_set(name: str, data_set: Any) -> ArrowRecords:
    """A Hugging Face Dataset. As Arrow it decodes no image, and keeps the order of a shuffle or a filter."""
    names = data_set.column_names

    def read(keys: list[str], rows: int) -> Iterator[pa.RecordBatch]:
        needed = dict.fromkeys(key if key in names else key.partition(".")[0] for key in keys)
        yield from data_set.select_columns(list(needed)).with_format("arrow").iter(rows)

    return ArrowRecords(name, "frame", data_set.features.arrow_schema, read)


def _class_names(metadata: Mapping[bytes, bytes] | None) -> dict[str, list[object]]:
    """For each column of such labels, or of lists of them."""
    described = orjson.loads((metadata or {}).get(b"huggingface", b"{}"))
    features = reach(described, "info.features")
    found = {}
    for column, feature in features.items() if isinstance(features, dict) else ():
        item = feature[0] if isinstance(feature, list) and feature else feature  # a list, before version 4
        for names in (reach(item, "names"), reach(item, "feature.names")):
            if isinstance(names, list):
                found[column] = names
    return found


def _named(value: object, names: list[object]) -> object:
    """None for -1, which stands for no label."""
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if type(value) is not int:
        return value
    return names[value] if 0 <= value < len(names) else None


_NARROW_FLOATS = ("float32", "float16", "float[pyarrow]", "halffloat[pyarrow]")


def frame_container(data: Any, name: str) -> Container | None:
    """None for anything else."""
    if hasattr(data, "with_format"):
        if isinstance(data, Mapping):
            raise UsageError(f"{name} holds the splits {listed(list(data))}; pass one of them")
        if not hasattr(data, "num_rows"):
            raise UsageError(f"{name} is a streamed data set; load it without streaming, or pass its Parquet files")
        return from_data_set(name, data)
    if hasattr(data, "column_names") and hasattr(data, "schema"):
        return from_table(name, data)
    if hasattr(data, "collect_schema") and not hasattr(data, "shape"):
        raise UsageError(f"{name} is a lazy frame; pass its .collect()")
    if not is_frame(data):
        return None
    if hasattr(data, "iloc") and any(data.index.names):
        data = data.reset_index(drop=not set(data.index.names).isdisjoint(data.columns))
    labels = list(data.columns)
    if not all(isinstance(label, str) for label in labels) or len(set(labels)) < len(labels):
        raise UsageError(
            f"{name} is a data frame whose columns lack distinct names; for a matrix, pass its .to_numpy()"
        )
    container = Columns(name, {label: Column(data[label]) for label in labels})
    container.format = "frame"
    return container


def is_column(values: object) -> bool:
    """A list, a range, an array, a tensor, or a column of a frame, an Arrow table or a data set."""
    if isinstance(values, Sequence):
        return not isinstance(values, str | bytes)
    return hasattr(values, "null_count") or len(getattr(values, "shape", ())) > 0


class Column:
    """One of those, turned into Python's values only as far as it is read."""

    def __init__(self, values: Any) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, rows: slice) -> Sequence[object]:
        is_pandas = hasattr(self._values, "iloc")
        part = self._values.iloc[rows] if is_pandas else self._values[rows]
        if hasattr(part, "to_pylist"):
            return values_of(part)
        if not hasattr(part, "to_list"):
            return list(part)
        if str(part.dtype).lower() in _NARROW_FLOATS:
            return list(part.to_numpy())  # as numpy's own, which are known to have been rounded
        if is_pandas and part.hasnans:
            part = part.astype(object).where(part.notna(), None)
        return cast(list[object], part.to_list())
