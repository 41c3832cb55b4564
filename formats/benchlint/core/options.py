"""What the user asks for: the keywords of the public functions, and the settings that they become."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypedDict, get_args

from benchlint.core.errors import UsageError
from benchlint.core.findings import DEFAULT_MAX_FINDINGS
from benchlint.core.wording import unknown

StrPath = str | os.PathLike[str]
Data = StrPath | Iterable[object]
"""A path, or the same content in memory."""
Ties = Literal["expected", "random"]
OnConflict = Literal["first", "last"]


class Options(TypedDict, total=False):
    """Keyword arguments of the public functions, named like the flags. `format` is `--from`."""

    benchmark: str | None
    split: str | None
    questions: Data | None
    concepts: Data | None
    ids: Data | None
    format: str | None
    id_key: str | None
    answer_key: str | None
    truth_key: str | None
    encoding: str | None
    guard: bool
    decisions: Data | None
    threshold: float | None
    top_k: int | None


class ScoreOptions(Options, total=False):
    protocol: str | None
    ties: Ties
    seed: int
    seen: Data | None
    manual: Data | None
    partial: bool
    tidy: bool
    by: str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """Every option of every command, resolved once."""

    benchmark: str | None = None
    split: str | None = None
    # How to read a run
    format: str | None = None
    id_key: str | None = None
    answer_key: str | None = None
    truth_key: str | None = None
    encoding: str | None = None
    guard: bool = True
    on_conflict: OnConflict | None = None
    decisions: Data | None = None
    threshold: float | None = None
    top_k: int | None = None
    # References
    truth: object = None
    questions: Data | None = None
    concepts: Data | None = None
    ids: Data | None = None
    seen: Data | None = None
    manual: Data | None = None
    pad: Data | None = None
    # Checking
    submission: bool = False
    strict: bool = False
    select: Collection[str] | None = None
    ignore: Collection[str] = ()
    max_findings: int = DEFAULT_MAX_FINDINGS
    # Scoring and converting
    protocol: str | None = None
    ties: Ties = "expected"
    seed: int = 0
    partial: bool = False
    tidy: bool = False
    by: tuple[str, ...] = ()

    lenient: frozenset[str] = frozenset()
    """Options that may be meant for runs of another kind, as in a configuration, and are then passed over."""

    def __post_init__(self) -> None:
        if self.on_conflict not in (None, *get_args(OnConflict)):
            raise UsageError(unknown("on_conflict", str(self.on_conflict), get_args(OnConflict)))
        if self.ties not in get_args(Ties):
            raise UsageError(unknown("tie mode", self.ties, get_args(Ties)))
        if self.seed < 0:
            raise UsageError("the seed must not be negative")

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: type = Options, **more: Any) -> "Settings":
        for name in options:
            if name not in allowed.__annotations__:
                raise UsageError(unknown("option", name, allowed.__annotations__))
        return cls(**options, **more)

    def given(self) -> set[str]:
        return {name for name, default in _DEFAULTS.items() if _differs(getattr(self, name), default)}

    def without(self, names: Iterable[str]) -> "Settings":
        defaults: dict[str, Any] = {name: _DEFAULTS[name] for name in names}
        return replace(self, **defaults)


_DEFAULTS = {field.name: field.default for field in fields(Settings) if field.name != "lenient"}


def _differs(value: object, default: object) -> bool:
    return value is not None if default is None else value != default


def flag_of(option: str) -> str:
    return {"format": "--from", "guard": "--no-guard"}.get(option, f"--{option.replace('_', '-')}")


def as_path(data: object) -> str | None:
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None
