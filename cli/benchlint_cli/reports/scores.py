"""What `score` and `compare` say on a terminal, and for a paper."""

from collections.abc import Iterator, Sequence

from benchlint import Score
from benchlint.core.wording import as_shown, listed, percent, shortened
from benchlint.metrics.evaluation import Breakdown, Group
from benchlint_cli.reports import cells
from benchlint_cli.reports.layout import Block, Grid, Paragraph, Remarks

EXTREMES = 3
MOST_GROUPS = 10
FEWEST_IN_A_GROUP = 20
NAME_CELLS, LEGEND_CELLS, REFERENCES_CELLS = 16, 39, 62


def single(score: Score, show_all: bool) -> Iterator[Block | Remarks]:
    yield Paragraph(f"{score.path}: {cells.scope(score)}")
    rows = [[score.labels[name], *cells.figure(score, name)] for name in score.measures]
    yield Grid(["measure", "score", cells.interval_title(score)], rows, is_headline=True)
    yield from diagnosis([score], [score.path])
    yield from _examples(score, "missed", ["answer"])
    headline = percent(next(iter(score.measures.values())))
    others = [f"{name} {percent(value)}" for name, value in score.other_protocols.items() if percent(value) != headline]
    if others:
        yield Paragraph(f"Other protocols: {', '.join(others)}.")
    for breakdown in score.by:
        yield from _breakdown(breakdown, score.unit, show_all=True)
    for breakdown in score.breakdowns:
        if len(breakdown.groups) > 1 and (show_all or not score.by):
            yield from _breakdown(breakdown, score.unit, show_all=show_all)
    if score.sources:
        yield Paragraph(" ".join(score.sources), "dim")
    yield Paragraph(score.signature, "dim", is_code=True)


def comparison(scores: Sequence[Score], show_all: bool) -> Iterator[Block | Remarks]:
    first, names, legend = scores[0], _labels(scores), cells.run_names(scores)
    if legend != names:
        short = [shortened(name, LEGEND_CELLS) for name in legend]
        legend = short if len(set(short)) == len(short) else legend
        legend = [f"{label}: {name}" for label, name in zip(names, legend, strict=True)]
    others = list(zip(names[1:], scores[1:], strict=True))
    yield Paragraph(f"{len(scores)} runs: {cells.scope(first)}")
    for measure in first.measures:
        rows = [[name, *cells.figure(score, measure)] for name, score in zip(legend, scores, strict=True)]
        yield Grid([first.labels[measure], "score", cells.interval_title(first)], rows, is_headline=True)
        rows = []
        for name, score in others:
            contrast = score.versus_first[measure]
            rows.append([name, *cells.change(contrast, scores), f"{contrast.won}/{contrast.tied}/{contrast.lost}"])
        yield Grid(["vs the first", *cells.change_titles(scores), "won/tied/lost"], rows, is_headline=True)
    yield from diagnosis(scores, names)
    for breakdowns in zip(*(score.by for score in scores), strict=True):
        yield cells.side_by_side(breakdowns, names, first.unit)
    # To stay on one screen, the details are for the run that differs most.
    sizes = [abs(next(iter(score.versus_first.values())).difference) for _, score in others]
    for name, score in others if show_all else [others[sizes.index(max(sizes))]]:
        yield from _moved(score, name, show_all)
        yield from _examples(score, f"lost and won by {name}", [names[0], name])
    sources = dict.fromkeys(source for score in scores for source in score.sources)
    if sources:
        yield Paragraph(" ".join(sources), "dim")
    yield Paragraph(first.signature, "dim", is_code=True)


def diagnosis(scores: Sequence[Score], names: Sequence[str]) -> Iterator[Remarks]:
    """Nothing for clean runs. Among many runs, warnings that cost nothing share a line."""
    lines, harmless = list[str](), dict[str, list[str]]()
    shared = [remark for remark in scores[0].remarks if all(remark in score.remarks for score in scores)]
    for name, score in zip(names, scores, strict=True):
        prefix = f"{name}: " if len(scores) > 1 else ""
        for cause in score.diagnosis.causes:
            if len(scores) > 2 and cause.rule and cause.points is not None and not as_shown(cause.points):
                harmless.setdefault(cause.rule, []).append(name)
            else:
                lines.append(prefix + cause.in_words())
        lines += [prefix + remark for remark in score.remarks if remark not in shared]
    lines += shared
    lines += [f"warning[{rule}] costs nothing here: {', '.join(runs)}." for rule, runs in harmless.items()]
    if lines:
        yield Remarks(lines)
    commands = list(dict.fromkeys(score.diagnosis.advice for score in scores if score.diagnosis.advice))
    if commands:
        yield Remarks(["To win back what tidying can:"], commands)


def _labels(scores: Sequence[Score]) -> list[str]:
    """Numbers, if the names would make the tables too wide."""
    names = cells.run_names(scores)
    if max(map(len, names)) <= NAME_CELLS and len(set(names)) == len(names):
        return names
    return [f"run {number}" for number in range(1, len(scores) + 1)]


def _moved(score: Score, name: str, show_all: bool) -> Iterator[Block]:
    moved = score.moved if show_all else [group for group in score.moved if group.items >= FEWEST_IN_A_GROUP][:EXTREMES]
    breakdown = score.finest()
    if moved and len(breakdown.groups) > 1:
        rows = [[group.name, cells.signed(group.value), f"{group.items:,}"] for group in moved]
        yield Grid([f"moved most in {name}, by {breakdown.title}", "change", f"{score.unit}s"], rows)


def _examples(score: Score, title: str, runs: Sequence[str]) -> Iterator[Remarks]:
    width = max(map(len, (*runs, "references")))
    lines = []
    for example in score.examples:
        lines.append(f"  {score.id_key} {example['id']}: {' to '.join(map(percent, example['scores']))}")
        texts = {"question": example["question"] and " ".join(example["question"].split())}
        texts |= {name: f'"{answer}"' for name, answer in zip(runs, example["answers"], strict=False)}
        texts["references"] = shortened(listed(example["references"], 4), REFERENCES_CELLS)
        lines += (f"    {name:<{width}}  {text}" for name, text in texts.items() if text)
    if lines:
        yield Remarks([f"{title[0].upper()}{title[1:]}:"], lines, style="")


def _breakdown(breakdown: Breakdown, unit: str, *, show_all: bool) -> Iterator[Block]:
    def grid(title: str, groups: Sequence[Group]) -> Grid:
        rows = [[group.name, percent(group.value), f"{group.items:,}"] for group in groups]
        return Grid([title, breakdown.measure, f"{unit}s"], rows, [100 * group.value / group.scale for group in groups])

    ranked = sorted(breakdown.groups, key=_rank)
    if len(ranked) > 2 * EXTREMES + 1 and not show_all:
        shown = ranked[:EXTREMES] + ranked[-EXTREMES:]
        yield grid(f"{breakdown.title}: best and worst {EXTREMES}", shown)
        yield Paragraph(f"--all lists the {len(ranked) - len(shown):,} between them.", "dim")
    else:
        yield grid(breakdown.title, ranked)


def _rank(group: Group) -> tuple[float, int]:
    return -group.value, -group.items


def for_a_paper(scores: Sequence[Score], show_all: bool) -> Iterator[Block]:
    """The figures and how they were made, with no advice."""
    first, names = scores[0], cells.run_names(scores)
    yield Paragraph(cells.scope(first))
    for measure in first.measures:
        yield _measure(scores, names, measure)
    for breakdowns in zip(*(score.breakdowns for score in scores), strict=True):
        if 1 < len(breakdowns[0].groups) <= MOST_GROUPS or (show_all and breakdowns[0].groups):
            yield cells.side_by_side(breakdowns, names, first.unit)
    for breakdowns in zip(*(score.by for score in scores), strict=True):
        yield cells.side_by_side(breakdowns, names, first.unit)
    yield Paragraph(first.signature, is_code=True)


def _measure(scores: Sequence[Score], names: Sequence[str], measure: str) -> Grid:
    first = scores[0]
    titles = cells.change_titles(scores) if len(scores) > 1 else []
    rows = [[names[0], *cells.figure(first, measure), *[""] * len(titles)]]
    for name, score in zip(names[1:], scores[1:], strict=True):
        rows.append([name, *cells.figure(score, measure), *cells.change(score.versus_first[measure], scores)])
    return Grid(["run", first.labels[measure], cells.interval_title(first), *titles], rows)
