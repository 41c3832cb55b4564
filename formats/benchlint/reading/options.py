"""What the user asks for: the keywords of the public functions, and the settings that they become."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypedDict, get_args

from benchlint.benchmarks import BUILT_IN
from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.declaration import Benchmark
from benchlint.core.errors import UsageError
from benchlint.core.findings import DEFAULT_MAX_FINDINGS
from benchlint.core.options import Data, OnConflict, Ties, flag_of
from benchlint.core.wording import unknown
from benchlint.rules.catalog import hidden_rules


class OptionsButConcepts(TypedDict, total=False):
    benchmark: str | Benchmark | None
    split: str | None
    questions: Data | None
    ids: Data | None
    format: str | None
    id_key: str | None
    answer_key: str | None
    truth_key: str | None
    options_key: str | None
    encoding: str | None
    guard: bool
    decisions: Data | None
    threshold: float | None
    top_k: int | None


class Options(OptionsButConcepts, total=False):
    """Keyword arguments of the public functions, named like the flags. `format` is `--from`."""

    concepts: Data | None


class ScoreOptions(Options, total=False):
    protocol: str | None
    ties: Ties
    seed: int
    seen: Data | None
    manual: Data | None
    partial: bool
    on_conflict: OnConflict | None
    tidy: bool
    by: str | Iterable[str]
    examples: int | None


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
    options_key: str | None = None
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
    is_scoring: bool = False
    protocol: str | None = None
    ties: Ties = "expected"
    seed: int = 0
    partial: bool = False
    tidy: bool = False
    by: tuple[str, ...] = ()
    examples: int | None = None

    catalog: Catalog = BUILT_IN
    truths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By split or benchmark, for a score that is given none."""
    lenient: frozenset[str] = frozenset()
    """Options that may be meant for runs of another kind, as in a configuration, and are then passed over."""

    def __post_init__(self) -> None:
        if self.on_conflict not in (None, *get_args(OnConflict)):
            raise UsageError(unknown("on_conflict", str(self.on_conflict), get_args(OnConflict)))
        if self.ties not in get_args(Ties):
            raise UsageError(unknown("tie mode", self.ties, get_args(Ties)))
        if self.partial and self.submission:
            raise UsageError("--submission cannot vouch for a part of a run: drop --partial")
        if self.seed < 0 or (self.examples or 0) < 0:
            raise UsageError(f"the {'seed' if self.seed < 0 else 'number of examples'} must not be negative")

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: type = Options, **more: Any) -> "Settings":
        for name in options:
            if name not in allowed.__annotations__:
                raise UsageError(unknown("option", name, allowed.__annotations__))
        given = {**options, **more}
        if isinstance(benchmark := given.get("benchmark"), Benchmark):
            given |= {"benchmark": benchmark.name, "catalog": BUILT_IN.including([benchmark])}
        return cls(**given)

    @property
    def candidates(self) -> list[Benchmark]:
        """The benchmarks that a file may be for."""
        named = [self.catalog.named(self.benchmark)] if self.benchmark else []
        return list(dict.fromkeys([*self.catalog.inferred, *named]))

    def hidden_rules(self) -> set[str]:
        return hidden_rules(self.select, self.ignore, submission=self.submission)

    def foreign_options(self, benchmarks: Sequence[Benchmark]) -> set[str]:
        """The given options that none of these benchmarks takes."""
        special = {option for benchmark in self.catalog.inferred for option in benchmark.options}
        foreign = self.given() & (special - {option for benchmark in benchmarks for option in benchmark.options})
        if self.split is not None and self.catalog.of_split(self.split) not in benchmarks:
            foreign.add("split")
        return foreign

    def refuse(self, options: Iterable[str], subject: str) -> None:
        flags = [f"--split {self.split}" if option == "split" else flag_of(option) for option in sorted(options)]
        if flags:
            raise UsageError(f"{' and '.join(flags)} {'do' if flags[1:] else 'does'} not apply to {subject}")

    def given(self) -> set[str]:
        return {name for name, default in _DEFAULTS.items() if _differs(getattr(self, name), default)}

    def without(self, names: Iterable[str]) -> "Settings":
        defaults: dict[str, Any] = {name: _DEFAULTS[name] for name in names}
        return replace(self, **defaults)


_DEFAULTS = {it.name: it.default for it in fields(Settings) if it.name not in ("catalog", "truths", "lenient")}


def _differs(value: object, default: object) -> bool:
    return value is not None if default is None else value != default
