"""What the reports of `score` and `compare` say."""

from collections.abc import Iterator, Sequence

from benchlint import Score
from benchlint.core.wording import counted, percent
from benchlint.metrics.evaluation import Breakdown, Group
from benchlint_cli.reports.layout import Block, Grid, Paragraph

EXTREMES = 5


def single(score: Score, show_all: bool) -> Iterator[Block]:
    evaluation = score.evaluation
    yield Paragraph(f"{score.path}: {scope(score)}")
    rows = [[score.labels[name], *_figure(score, name)] for name in score.measures]
    yield Grid(["measure", "score", "95% interval"], rows, is_headline=True)
    headline = percent(next(iter(score.measures.values())))
    if others := [
        [name, percent(value)] for name, value in score.other_protocols.items() if percent(value) != headline
    ]:
        yield Grid([f"other {evaluation.setting[0]}s", "score"], others)
    yield from _remarks(score)
    for breakdown in score.breakdowns:
        yield from _breakdown(breakdown, score.unit, show_all)
    yield Paragraph(score.signature, "dim", is_code=True)


def comparison(scores: Sequence[Score], show_all: bool) -> Iterator[Block]:
    first = scores[0]
    yield Paragraph(f"{len(scores)} runs: {scope(first)}")
    for name in first.measures:
        rows = [[first.path, *_figure(first, name), "", "", ""]]
        for score in scores[1:]:
            difference, p_value, *items = score.versus_first[name][:5]
            outcome = [_signed(difference), f"{p_value:.4f}", "/".join(map(str, items))]
            rows.append([score.path, *_figure(score, name), *outcome])
        yield Grid(
            [first.labels[name], "score", "95% interval", "change", "p", "won/tied/lost"],
            rows,
            is_headline=True,
        )
    for score in scores[1:]:
        moved, breakdown = score.moved if show_all else score.moved[:EXTREMES], score.finest()
        if moved and len(breakdown.groups) > 1:
            rows = [[group.name, _signed(group.value), f"{group.items:,}"] for group in moved]
            yield Grid([f"{breakdown.title}s that moved most in {score.path}", "change", f"{first.unit}s"], rows)
    for score in scores:
        yield from _remarks(score, f"{score.path}: ")
    yield Paragraph(first.signature, "dim", is_code=True)


def scope(score: Score) -> str:
    items = counted(score.of_items, score.unit)
    return (
        f"partial, {score.items:,} of {items}" if score.partial else items
    ) + f" of {score.benchmark}, {' '.join(score.evaluation.setting)}"


def _figure(score: Score, measure: str) -> list[str]:
    return [percent(score.measures[measure]), " to ".join(map(percent, score.intervals.get(measure, ())))]


def _signed(difference: float) -> str:
    return ("+" if difference > 0 else "") + percent(difference)


def _remarks(score: Score, prefix: str = "") -> Iterator[Block]:
    remarks, advice = [*score.remarks, *score.diagnosis.remarks], score.diagnosis.advice
    if remarks:
        yield Paragraph(prefix + " ".join([*remarks, "This wins them back:"] if advice else remarks))
    if advice:
        yield Paragraph(advice, "cyan", is_code=True)


def _breakdown(breakdown: Breakdown, unit: str, show_all: bool) -> Iterator[Block]:
    def grid(title: str, groups: Sequence[Group]) -> Grid:
        rows = [[group.name, percent(group.value), f"{group.items:,}"] for group in groups]
        return Grid([title, breakdown.measure, f"{unit}s"], rows, [group.value for group in groups])

    ranked = sorted(breakdown.groups, key=lambda group: (-group.value, -group.items))
    if len(ranked) > 2 * EXTREMES and not show_all:
        shown = ranked[:EXTREMES] + ranked[-EXTREMES:]
        yield grid(f"{breakdown.title}: best and worst {EXTREMES}", shown)
        yield Paragraph(f"--all lists the {len(ranked) - len(shown):,} between them.", "dim")
    elif len(ranked) > 1:
        yield grid(breakdown.title, ranked)
