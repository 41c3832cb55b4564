"""What belongs in a paper: figures and how they were made, with no advice."""

from collections.abc import Iterator, Sequence

from benchlint import Score
from benchlint_cli.reports import cells
from benchlint_cli.reports.layout import Block, Grid, Paragraph

MOST_GROUPS = 10


def tables(scores: Sequence[Score], show_all: bool) -> Iterator[Block]:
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
