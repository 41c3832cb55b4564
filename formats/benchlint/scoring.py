"""`score` and `compare`: runs against the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from benchlint.accepting import Accepted
from benchlint.benchmark import Adjustments
from benchlint.core.collector import collection_paused
from benchlint.core.errors import InvalidRunError, UsageError
from benchlint.core.findings import Report
from benchlint.core.options import Data, Job, Options
from benchlint.core.version import __version__
from benchlint.core.wording import listed, unknown
from benchlint.loading import RunInput
from benchlint.metrics.evaluation import Contrast, Evaluation, Group, Method, Ties
from benchlint.rules.ids import ExpectedIds


@dataclass(frozen=True)
class Score:
    """One run's figures, in percent and unrounded. `score[key]` gives any key of the JSON report."""

    path: str
    items: int
    of_items: int
    """How many the truth has; more than `items` only with `partial`."""
    partial: bool
    measures: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]]
    signature: str
    notes: tuple[str, ...]
    """What was mended or left out in reading the run."""
    evaluation: Evaluation = field(repr=False, compare=False)
    versus_first: Mapping[str, Contrast] = field(default_factory=dict)
    moved: Sequence[Group] = ()
    """The groups that differ from the first run, most first; a group's value is that difference."""

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def to_dict(self) -> dict[str, Any]:
        evaluation = self.evaluation
        report = {
            "path": self.path,
            "items": self.items,
            "partial": self.partial,
            **dict([evaluation.setting]),
            **self.measures,
            **{key: value for key, value in evaluation.details.items() if key not in self.measures},
            "intervals": {name: list(interval) for name, interval in self.intervals.items()},
            "remarks": list(evaluation.remarks),
            "advice": evaluation.advice,
            "signature": self.signature,
        }
        if self.versus_first:
            report["versus_first"] = {name: contrast._asdict() for name, contrast in self.versus_first.items()}
            report["moved"] = {group.name: group.value for group in self.moved}
        return report

    def per_item(self) -> list[dict[str, Any]]:
        names, rows = self.evaluation.per_item()
        return [dict(zip(names, row, strict=True)) for row in rows]


def score(
    run: RunInput,
    truth: Data,
    *,
    protocol: str = "standard",
    ties: Ties = "expected",
    seed: int = 0,
    seen: Data | None = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> Score:
    """Score a run. Raises InvalidRunError if it has errors that no safe fix repairs."""
    return score_runs([run], truth, Method(protocol, ties, seed, seen, partial), Job(options))[0]


def compare(
    runs: Sequence[RunInput],
    truth: Data,
    *,
    protocol: str = "standard",
    ties: Ties = "expected",
    seed: int = 0,
    seen: Data | None = None,
    partial: bool = False,
    **options: Unpack[Options],
) -> list[Score]:
    """Score several runs against a truth that is loaded once, and test each against the first."""
    return compare_runs(runs, truth, Method(protocol, ties, seed, seen, partial), Job(options))


def compare_runs(runs: Sequence[RunInput], truth: Data, method: Method, job: Job) -> list[Score]:
    if isinstance(runs, str) or len(runs) < 2:
        raise UsageError("compare needs two or more runs")
    scores = score_runs(runs, truth, method, job)
    return [_versus(result, scores[0], method.seed) for result in scores]


@collection_paused()
def score_runs(runs: Sequence[RunInput], truth: Data, method: Method, job: Job) -> list[Score]:
    if method.ties not in ("expected", "random"):
        raise UsageError(unknown("tie mode", method.ties, ("expected", "random")))
    if method.seed < 0:
        raise UsageError("the seed must not be negative")
    scores: list[Score] = []
    refusals: list[Report] = []
    first: Accepted | None = None
    for run in runs:
        try:
            notes_before = len(job.notes)
            accepted = Accepted([run], job)
            first = first or accepted
            scores.append(_score(accepted, first, truth, method, job))
            scores[-1] = replace(scores[-1], notes=tuple(job.notes[notes_before:]))
        except InvalidRunError as error:
            refusals += error.reports
    if refusals:
        raise InvalidRunError(refusals)
    return scores


def _score(accepted: Accepted, first: Accepted, truth_data: Data, method: Method, job: Job) -> Score:
    benchmark, path = accepted.benchmark, accepted.findings.path
    if benchmark is not first.benchmark:
        raise UsageError(f"{path} and {first.findings.path} are runs for different benchmarks")
    truth = benchmark.read_truth(truth_data, job)
    accepted.require(truth.expected, partial=method.partial)
    if method.partial and accepted is not first and not first.findings.blocking:
        accepted.require(ExpectedIds(first.findings.path, dict.fromkeys(first.reading.run.ids)))
    accepted.release_text()
    evaluation = benchmark.evaluate(accepted.adjusted(Adjustments()), truth, method, job)
    parts = [",".join(evaluation.measures), ":".join(evaluation.setting), f"items:{evaluation.items}"]
    parts += ["partial"] * method.partial + [f"truth:{truth.digest}", f"seed:{method.seed}", f"benchlint:{__version__}"]
    intervals = {name: measure.interval() for name, measure in evaluation.measures.items()}
    return Score(
        path=path,
        items=evaluation.items,
        of_items=len(truth.expected.ids),
        partial=method.partial,
        measures={name: measure.value for name, measure in evaluation.measures.items()},
        intervals={name: interval for name, interval in intervals.items() if interval is not None},
        signature="|".join(parts),
        notes=(),
        evaluation=evaluation,
    )


def _versus(result: Score, first: Score, seed: int) -> Score:
    ours, theirs = (it.evaluation.finest().groups for it in (result, first))
    if differing := sorted({group.name for group in ours} ^ {group.name for group in theirs}):
        raise UsageError(f"{result.path} and {first.path} do not share {listed(differing)}")
    moved = [new._replace(value=new.value - old.value) for new, old in zip(ours, theirs, strict=True)]
    measures = result.evaluation.measures
    return replace(
        result,
        versus_first={
            name: measure.versus(first.evaluation.measures[name], seed) for name, measure in measures.items()
        },
        moved=sorted((it for it in moved if abs(it.value) > 1e-9), key=lambda it: -abs(it.value)),
    )
