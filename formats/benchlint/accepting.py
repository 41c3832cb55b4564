"""Loading runs for use: any run whose errors all have a safe fix stands for the fixed run."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from benchlint import registry
from benchlint.benchmark import Adjustments
from benchlint.core.errors import InvalidRunError, UnreadableError, UsageError
from benchlint.core.findings import Findings, Place
from benchlint.core.options import Job
from benchlint.core.runs import Locator, Part, Reading
from benchlint.core.wording import counted, unknown
from benchlint.loading import Loaded, RunInput, check_references, input_name, load
from benchlint.rules import ids


class Accepted:
    """One run, or several merged, with what has been found in them so far."""

    def __init__(self, inputs: Sequence[RunInput], job: Job, on_conflict: ids.OnConflict | None = None) -> None:
        if on_conflict not in (None, "first", "last"):
            raise UsageError(unknown("on_conflict", on_conflict, ("first", "last")))
        self._job, job.on_conflict = job, on_conflict
        self._parts = [Findings(input_name(run)) for run in inputs]
        self.findings = self._parts[0] if len(inputs) == 1 else Findings("<merged>")
        shards = [load(run, job, findings) for run, findings in zip(inputs, self._parts, strict=True)]
        readable = [shard for shard in shards if shard]
        if len(readable) < len(shards) or (len(shards) > 1 and self._is_blocked()):
            raise self._refusal()
        self.benchmark = readable[0].benchmark
        reading = readable[0].reading if len(shards) == 1 else self._merged(readable)
        self.reading = ids.check_repeats(reading, self.findings, on_conflict)

    def require(self, truth: ids.ExpectedIds | None = None, *, partial: bool = False) -> None:
        """Raise unless the run agrees with the references, and nothing else is wrong with it."""
        check_references(self.benchmark, self.reading, self._job, self.findings, truth=truth, partial=partial)
        self.raise_if_blocked()
        if len(self._parts) > 1 and (repeats := self.findings.counts["duplicate-id"]):
            self._job.note(f"collapsed {counted(repeats, 'identical repeat')}")
        for findings in self._parts:
            if mended := [f"{name} ({n:,})" for name, n in findings.counts.items() if _is_mended(name)]:
                self._job.note(f"{findings.path}: read as if fixed, with no change to the input: {', '.join(mended)}")

    def adjusted(self, adjustments: Adjustments) -> Reading[Any]:
        """The required run, with the changes that the options ask for."""
        return replace(self.reading, run=self.benchmark.adjusted(self.reading, adjustments, self._job))

    def release_text(self) -> None:
        """Once nothing more can be found, the file's text need not stay in memory for finding places."""
        place = Place(self.findings.path)
        self.reading = replace(self.reading, locator=Locator(lambda *_: place))

    def raise_if_blocked(self) -> None:
        if self._is_blocked():
            raise self._refusal()

    def count(self, rule: str) -> int:
        return sum(findings.counts[rule] for findings in self._all())

    def left_out(self) -> list[str]:
        return list(dict.fromkeys(what for findings in self._all() for what in findings.left_out))

    def _all(self) -> list[Findings]:
        return list(dict.fromkeys([*self._parts, self.findings]))

    def _is_blocked(self) -> bool:
        return any(findings.blocking for findings in self._all())

    def _refusal(self) -> InvalidRunError:
        blocked = (findings for findings in self._all() if findings.blocking)
        return InvalidRunError([it.report("unknown", 0, hidden=it.counts.keys() - it.blocking) for it in blocked])

    def _merged(self, shards: list[Loaded]) -> Reading[Any]:
        if any(shard.benchmark is not self.benchmark for shard in shards):
            raise UsageError("the inputs are runs for different benchmarks; convert them one at a time")
        try:
            runs = self.benchmark.aligned([shard.reading for shard in shards])
        except UnreadableError as error:
            error.report_to(self.findings)
            raise self._refusal() from None
        starts = list(accumulate(map(len, runs), initial=0))

        def place(index: int, part: Part) -> Place:
            number = bisect_right(starts, index) - 1
            return shards[number].reading.locator.place(index - starts[number], part)

        run = replace(
            runs[0],
            ids=list(chain.from_iterable(run.ids for run in runs)),
            predictions=list(chain.from_iterable(run.predictions for run in runs)),
        )
        return Reading(run, "merged", Locator(place))


def _is_mended(rule: str) -> bool:
    return registry.RULES[rule].severity == "error" and rule != "conflicting-id"
