"""Arrays of numbers, from a .npy file or from memory."""

from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from benchlint.containers.source import Source
from benchlint.core.errors import UsageError
from benchlint.core.options import as_path

Matrix = NDArray[np.floating | np.integer | np.bool_]


def load_array(data: object, name: str) -> Matrix:
    """From a path, the bytes of a .npy file, or anything that numpy takes for an array."""
    if hasattr(data, "columns"):  # its labels might disagree with the ids and concepts, and nothing would notice
        raise UsageError(f"{name} is a data frame; pass its .to_numpy(), with its labels as ids and concepts")
    if (path := as_path(data)) is not None:
        name, data = path, Source(path).read()
    try:
        array = (
            np.lib.format.read_array(BytesIO(data), allow_pickle=False) if isinstance(data, bytes) else np.asarray(data)
        )
    except Exception as error:  # a damaged header passes on whatever Python's own parser raises
        raise UsageError(f"{name} is no readable array of numbers (pickles are never loaded): {error}") from None
    if array.dtype.kind not in "biuf":
        raise UsageError(f"{name} holds {array.dtype}, not plain numbers")
    return array


def is_binary(matrix: Matrix) -> bool:
    return bool(((matrix == 0) | (matrix == 1)).all())


def check_shape(matrix: Matrix, name: str, shape: tuple[int, int]) -> None:
    if matrix.shape != shape or not matrix.size:
        hint = "; is it transposed?" if matrix.shape == shape[::-1] else ""
        raise UsageError(
            f"{name} has the shape {matrix.shape}, but there are {shape[0]:,} ids and {shape[1]:,} concepts{hint}"
        )
