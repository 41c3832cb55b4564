"""Short names for what a score depends on, whatever its order, layout and compression."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from benchlint.core.texts import TextLists


def digest_of_lines(lines: Iterable[str]) -> str:
    return _digest("\n".join(sorted(lines)).encode())


def digest_of_lists(ids: Sequence[object], references: TextLists) -> str:
    checksums = np.array(list(map(zlib.crc32, map(str.encode, references.vocabulary))), np.uint32)
    sums, filled = np.zeros(len(references), np.uint32), references.sizes > 0
    sums[filled] = np.add.reduceat(checksums[references.codes], references.starts[filled], dtype=np.uint32)
    if set(map(type, ids)) != {int}:
        return digest_of_lines(f"{key} {total}" for key, total in zip(ids, sums.tolist(), strict=True))
    numbers = np.array(ids, "<i8")
    order = numbers.argsort()
    return _digest(numbers[order].tobytes() + sums[order].astype("<u4").tobytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
