"""Data frames, Arrow tables and Hugging Face data sets, told by what they can do, so that none is imported."""

from collections.abc import Mapping, Sequence
from typing import Any, overload

from benchlint.containers import arrow
from benchlint.containers.base import Container
from benchlint.containers.memory import Columns, is_frame
from benchlint.core.errors import UsageError
from benchlint.core.wording import listed

_NARROW_FLOATS = ("float32", "float16", "float[pyarrow]", "halffloat[pyarrow]")


def frame_container(data: Any, name: str) -> Container | None:
    """None for anything else."""
    if hasattr(data, "with_format"):
        if isinstance(data, Mapping):
            raise UsageError(f"{name} holds the splits {listed(list(data))}; pass one of them")
        if not hasattr(data, "num_rows"):
            raise UsageError(f"{name} is a streamed data set; load it without streaming, or pass its Parquet files")
        return arrow.from_data_set(name, data)
    if hasattr(data, "column_names") and hasattr(data, "schema"):
        return arrow.from_table(name, data)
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


class Column(Sequence[object]):
    """Any of those, turned into Python's values only as far as it is read."""

    def __init__(self, values: Any) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    @overload
    def __getitem__(self, rows: int) -> object: ...

    @overload
    def __getitem__(self, rows: slice) -> list[object]: ...

    def __getitem__(self, rows: int | slice) -> object:
        if isinstance(rows, int):
            return self[rows : rows + 1][0]
        is_pandas = hasattr(self._values, "iloc")
        part = self._values.iloc[rows] if is_pandas else self._values[rows]
        if hasattr(part, "to_pylist"):
            return arrow.values_of(part)
        if not hasattr(part, "to_list"):
            return list(part)
        if str(part.dtype).lower() in _NARROW_FLOATS:
            return list(part.to_numpy())  # as numpy's own, which are known to have been rounded
        return part.astype(object).where(part.notna(), None).tolist() if is_pandas and part.hasnans else part.to_list()
