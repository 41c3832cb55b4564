"""Problems as values, and the collector that readers report them to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")
Severity = Literal["error", "warning"]
Fix = Literal["safe", "unsafe"]
Span = tuple[int, int]
Edit = tuple[int, int, bytes]
"""Start and end in a document's bytes, and what replaces them."""

DEFAULT_MAX_FINDINGS = 5


class Rule(NamedTuple):
    """A rule with its documentation, from which `benchlint rule` and docs/rules.md are made."""

    name: str
    severity: Severity
    finds: str
    why: str
    example: str
    remedy: str
    fix: str = "None."
    # Unless it has a safe fix, such a finding leaves in doubt what the file says, and holds up all other fixes.
    stops_fixes: bool = False


class Place(NamedTuple):
    path: str
    line: int = 1
    column: int = 1
    excerpt: str = ""
    mark: Span = (0, 0)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class Finding(NamedTuple):
    """One problem. Line and column count from 1; `mark` is the offending part of `excerpt`."""

    rule: str
    severity: Severity
    message: str
    remedy: str
    fix: Fix | None
    path: str
    line: int
    column: int
    excerpt: str
    mark: Span


@dataclass(frozen=True)
class Report:
    """What is wrong with one run."""

    path: str
    benchmark: str | None
    """None if the file could not be read far enough to tell."""
    format: str
    records: int
    findings: tuple[Finding, ...]
    counts: dict[str, int]
    """Exact occurrences of each rule. One finding may sum up many, as for missing ids."""
    unlisted: dict[tuple[str, Fix | None], int]
    """Findings left out of `findings`, by rule and fix."""
    errors: int
    warnings: int
    ok: bool
    unchecked: tuple[str, ...]
    why_unfixable: str | None


class Findings:
    """Counts every problem, but describes only the first few and works out edits only on demand."""

    def __init__(self, path: str, cap: int = DEFAULT_MAX_FINDINGS, *, keep_edits: bool = False) -> None:
        self.path = path
        self.cap = cap
        self.keep_edits = keep_edits
        self.notes: list[str] = []
        """What was done on the way, for the user to know."""
        self.clear()

    def clear(self) -> None:
        self.listed: list[Finding] = []
        self.tally: Counter[tuple[Rule, Fix | None]] = Counter()
        self.counts: Counter[str] = Counter()
        self.edits: dict[tuple[Rule, Fix], list[Callable[[], Iterable[Edit]]]] = defaultdict(list)
        self.blocking: set[str] = set()
        """Rules that keep the run from being scored or converted."""
        self.left_out: list[str] = []
        """Keys and columns of the file that the typed run does not hold."""
        self.unchecked: list[str] = []
        self.why_unfixable: str | None = None

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add(
        self,
        rule: Rule,
        message: str,
        place: Place | None = None,
        *,
        covers: int = 1,
        remedy: str | None = None,
        fix: Fix | None = None,
        edits: Callable[[], Iterable[Edit]] = tuple,
        harmless: bool = False,
    ) -> None:
        """Report one finding, which may sum up `covers` occurrences."""
        described = (message, place or Place(self.path))
        self.add_each(
            rule, [described], lambda it: it, remedy=remedy, fix=fix, edits=lambda _: edits(), harmless=harmless
        )
        self.counts[rule.name] += covers - 1

    def add_each(
        self,
        rule: Rule,
        items: Sequence[T],
        describe: Callable[[T], tuple[str, Place]],
        *,
        remedy: str | None = None,
        fix: Fix | None = None,
        edits: Callable[[T], Iterable[Edit]] | None = None,
        harmless: bool = False,
    ) -> None:
        """Report a finding for each item. `harmless` errors have no safe fix, yet leave the meaning plain."""
        if not items:
            return
        # Each kind of fix has a cap of its own, so that fixable findings never crowd out the others.
        room = max(0, self.cap - self.tally[rule, fix]) if self.cap else len(items)
        for message, place in map(describe, items[:room]):
            self.listed.append(Finding(rule.name, rule.severity, message, remedy or rule.remedy, fix, *place))
        self.tally[rule, fix] += len(items)
        self.counts[rule.name] += len(items)
        if fix and edits and self.keep_edits:
            self.edits[rule, fix].append(lambda: (edit for item in items for edit in edits(item)))
        if rule.severity == "error" and fix != "safe" and not harmless:
            self.blocking.add(rule.name)
            if rule.stops_fixes and not fix:
                self.why_unfixable = self.why_unfixable or f"{rule.name} must be corrected by hand first"

    def absorb(self, other: "Findings") -> None:
        """Take over what was found in one of several inputs."""
        self.listed += other.listed
        self.tally += other.tally
        self.counts += other.counts
        self.blocking |= other.blocking
        self.left_out += other.left_out
        self.notes += other.notes

    def report(
        self,
        benchmark: str | None = None,
        format_name: str = "unknown",
        records: int = 0,
        *,
        hidden: Collection[str] = (),
        strict: bool = False,
    ) -> Report:
        tally = Counter({key: number for key, number in self.tally.items() if key[0].name not in hidden})
        errors = sum(number for (rule, _), number in tally.items() if rule.severity == "error")
        warnings = tally.total() - errors
        listed = [finding for finding in self.listed if finding.rule not in hidden]
        unlisted: Counter[tuple[str, Fix | None]] = Counter()
        for (rule, fix), number in tally.items():
            unlisted[rule.name, fix] += number
        return Report(
            path=self.path,
            benchmark=benchmark,
            format=format_name,
            records=records,
            findings=tuple(sorted(listed, key=attrgetter("path", "line", "column"))),
            counts={rule.name: self.counts[rule.name] for rule, _ in tally},
            unlisted=dict(unlisted - Counter((finding.rule, finding.fix) for finding in listed)),
            errors=errors,
            warnings=warnings,
            ok=not errors and not (strict and warnings),
            unchecked=tuple(self.unchecked),
            why_unfixable=self.why_unfixable,
        )
