"""Each run's score beside the first's."""

from collections.abc import Sequence
from dataclasses import replace

from benchlint.core.errors import UsageError
from benchlint.core.wording import listed
from benchlint.jobs.score.result import Score
from benchlint.metrics.evaluation import Contrast, Group
from benchlint.metrics.permutation import holm
from benchlint.metrics.statistics import ROUNDING


def versus_first(scores: Sequence[Score], seed: int) -> list[Score]:
    first = scores[0]
    moved = [_moved(score, first) for score in scores]
    contrasts = {name: _contrasts(scores, name, seed) for name in first.measures}
    return [
        replace(
            score,
            versus_first={name: of_runs[number] for name, of_runs in contrasts.items()},
            moved=moved[number],
            item_context={**score.item_context, "change": (score.evaluation.values - first.evaluation.values).tolist()},
        )
        for number, score in enumerate(scores)
    ]


def _contrasts(scores: Sequence[Score], name: str, seed: int) -> list[Contrast]:
    """The first run against itself is no test, so Holm's correction does not count it."""
    measures = [score.evaluation.measures[name] for score in scores]
    itself, *others = (measure.versus(measures[0], seed) for measure in measures)
    corrected = holm([contrast.p_value for contrast in others])
    return [
        itself._replace(interval=(0.0, 0.0)),
        *(contrast._replace(p_holm=p_holm) for contrast, p_holm in zip(others, corrected, strict=True)),
    ]


def _moved(score: Score, first: Score) -> list[Group]:
    ours, theirs = score.finest().groups, first.finest().groups
    differing = sorted({group.name for group in ours} ^ {group.name for group in theirs})
    if differing:
        raise UsageError(f"{score.path} and {first.path} do not share {listed(differing)}")
    changes = [new._replace(value=new.value - old.value) for new, old in zip(ours, theirs, strict=True)]
    return sorted((group for group in changes if abs(group.value) > ROUNDING), key=_size_of_change, reverse=True)


def _size_of_change(group: Group) -> float:
    return abs(group.value)
