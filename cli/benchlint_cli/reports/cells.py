"""How the reports of `score` and `compare` word names and figures."""

import os
import re
from collections.abc import Sequence

from benchlint import Score
from benchlint.core.wording import as_shown, counted, natural_order, percent
from benchlint.metrics.contrast import Contrast
from benchlint.metrics.evaluation import Breakdown
from benchlint_cli.reports.layout import Grid

# Each folder is one part, and a file's name has one for each _ and suffix.
_parts_of_name = re.compile(r"[^/\\]*+[/\\]|.(?:[^_.]|\.(?![a-z]))*+", re.DOTALL).findall


def run_names(scores: Sequence[Score]) -> list[str]:
    """The paths without the folders and the endings that they all share."""
    names = [_parts_of_name(score.path) for score in scores]
    if all(name == names[0] for name in names):
        return [os.path.basename(score.path) for score in scores]
    while all(len(name) > 1 and name[0] == names[0][0] for name in names) and names[0][0].endswith(("/", os.sep)):
        names = [name[1:] for name in names]
    while all(len(name) > 1 and name[-1] == names[0][-1] for name in names):
        names = [name[:-1] for name in names]
    return ["".join(name).rstrip(f"/{os.sep}") for name in names]


def scope(score: Score) -> str:
    items = counted(score.items, score.unit)
    if score.partial:
        items = f"partial, {score.items:,} of {counted(score.of_items, score.unit)}"
    return f"{items} of {score.benchmark}, {' '.join(score.evaluation.setting)}{', tidied' if score.tidy else ''}"


def interval_title(score: Score) -> str:
    return f"95% interval by {score.unit if score.clusters is None else 'image'}"


def figure(score: Score, measure: str) -> list[str]:
    return [percent(score.measures[measure]), " to ".join(map(percent, score.intervals.get(measure, ())))]


def signed(difference: float) -> str:
    return ("+" if as_shown(difference) > 0 else "") + percent(difference)


def change_titles(scores: Sequence[Score]) -> list[str]:
    """With one test, Holm's correction changes nothing."""
    return ["change", "95% interval", "p", "p (Holm)"] if len(scores) > 2 else ["change", "95% interval", "p"]


def change(contrast: Contrast, scores: Sequence[Score]) -> list[str]:
    p_values = [contrast.p_value, contrast.p_holm] if len(scores) > 2 else [contrast.p_value]
    bound = "<" if contrast.p_is_bound else ""
    interval = " to ".join(map(signed, contrast.interval or ()))
    return [signed(contrast.difference), interval, *(f"{bound}{p_value:.4f}" for p_value in p_values)]


def side_by_side(breakdowns: Sequence[Breakdown], names: Sequence[str], unit: str) -> Grid:
    """One breakdown of several runs. Where it is by a column of their own, their groups may differ."""
    runs = [{group.name: group for group in breakdown.groups} for breakdown in breakdowns]
    rows = []
    for name in sorted({name for groups in runs for name in groups}, key=natural_order):
        figures = [percent(groups[name].value) if name in groups else "" for groups in runs]
        sizes = [f"{groups[name].items if name in groups else 0:,}" for groups in runs]
        rows.append([name, *figures, sizes[0] if len(set(sizes)) == 1 else " / ".join(sizes)])
    return Grid([breakdowns[0].title, *names, f"{unit}s"], rows)
