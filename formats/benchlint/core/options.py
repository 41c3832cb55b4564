"""The kinds of value that options take, and their names as flags."""

import os
from collections.abc import Iterable
from typing import Literal

StrPath = str | os.PathLike[str]
Data = StrPath | Iterable[object]
"""A path, or the same content in memory."""
Ties = Literal["expected", "random"]
OnConflict = Literal["first", "last"]


def flag_of(option: str) -> str:
    return {"format": "--from", "guard": "--no-guard"}.get(option, f"--{option.replace('_', '-')}")


def as_path(data: object) -> str | None:
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None
