"""Paragraphs and tables, laid out for the terminal, or as Markdown or LaTeX."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from benchlint.core.wording import shortened
from benchlint_cli.terminal import Line, can_show, line_width, visible, width_of, wrapped

BAR_CELLS, LABEL_CELLS, TITLE_CELLS = 24, 32, 9
LATEX_LETTERS = 120  # Shrunk to an article's width, a longer line has type under about 6 points.
_LATEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
        "↓": r"$\downarrow$",
        # In braces, these start no argument of the line break before them, and no ligature.
        **{mark: f"{{{mark}}}" for mark in "[]*`'"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)
# Its default encoding has most of Latin-1, dashes and quotes, but no guillemets, eth or thorn.
_beyond_pdflatex = re.compile(r"[^\0-\xff–—‘’“”…†‡]|[«»ÐÞðþ]").search
_FLOAT = r"""\begin{table}
\centering
%s\smallskip
\providecommand{\resizebox}[3]{#3} %% Load booktabs, and graphicx to shrink a wide table to the page.
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\shortstack[l]{%%
%s}}
\end{table}"""


class Paragraph(NamedTuple):
    text: str
    style: str = ""
    is_code: bool = False


class Grid(NamedTuple):
    """The first column holds labels, the others figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    bars: Sequence[float] = ()
    """A percentage for each row, drawn on a terminal."""
    is_headline: bool = False


class Marked(NamedTuple):
    text: str
    marks: str = ""
    is_bold: bool = False


class Exhibit(NamedTuple):
    """A captioned table, which continues below if it is too wide. A terminal also puts what is bold in brackets."""

    labels: Sequence[str]
    """The first is the title of the others."""
    columns: Sequence[Sequence[Marked]]
    """Each has a title, then a figure for each row."""
    caption: str

    def rows(self, spelt: Callable[[Marked], str]) -> list[list[str]]:
        return [list(map(spelt, row)) for row in zip(map(Marked, self.labels), *self.columns, strict=True)]


class Remarks(NamedTuple):
    """For the terminal only. Each text starts a line, and commands are never wrapped."""

    texts: Sequence[str]
    commands: Sequence[str] = ()
    style: str = "cyan"


Block = Paragraph | Grid | Exhibit


def terminal(blocks: Iterable[Block | Remarks]) -> Iterator[Line]:
    return inert(_lines(blocks))


def inert(lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        text = "".join(piece if isinstance(piece, str) else piece[0] for piece in line)
        yield ["'", *line] if text.lstrip().startswith("::") else line  # or a CI runner would obey it


def _lines(blocks: Iterable[Block | Remarks]) -> Iterator[Line]:
    for number, block in enumerate(blocks):
        if number:
            yield []
        if isinstance(block, Grid):
            yield from _grid_lines(block)
        elif isinstance(block, Exhibit):
            yield from _exhibit_lines(block)
        elif isinstance(block, Remarks):
            yield from (line for text in block.texts for line in wrapped(text))
            yield from ([(command, block.style)] for command in block.commands)
        else:
            yield from ([[(block.text, block.style)]] if block.is_code else wrapped(block.text, style=block.style))


def _grid_lines(grid: Grid) -> Iterator[Line]:
    rows = [grid.header, *([shortened(row[0], LABEL_CELLS) if grid.bars else row[0], *row[1:]] for row in grid.rows)]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        gaps = [" " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True)]
        text = "  ".join([row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))])
        bar = f"  {_bar(grid.bars[number - 1])}".rstrip() if number and grid.bars else ""
        yield [(text.rstrip(), "dim" if not number else "bold" if grid.is_headline else ""), (bar, "cyan")]


def _exhibit_lines(exhibit: Exhibit) -> Iterator[Line]:
    titles = [folded(title.text, TITLE_CELLS) for title, *_ in exhibit.columns]
    height = max(map(len, titles), default=1)
    labels = [[""]] * (height - 1) + [folded(label, LABEL_CELLS) for label in exhibit.labels]
    labels = [[first, *(f" {line}" for line in rest)] for first, *rest in labels]
    margin = max(width_of(line) for label in labels for line in label)
    columns = [
        _aligned([""] * (height - len(title)) + title, heading.marks, figures)
        for title, (heading, *figures) in zip(titles, exhibit.columns, strict=True)
    ]
    for part in _parts([width_of(column[0][0]) for column in columns], line_width() - margin):
        for (*above, label), *cells in zip(labels, *columns[part], strict=True):
            yield from ([line] for line in above)
            yield from _trimmed([(label + " " * (margin - width_of(label)), ""), *cells])
        yield []
    yield from wrapped(exhibit.caption, style="dim") if exhibit.caption else ()


def _parts(widths: Sequence[int], room: int) -> list[slice]:
    """The fewest stretches of about equally many columns that each fit the room."""
    parts = [slice(0)]
    for count in range(1, len(widths) + 1):
        size = -(-len(widths) // count)
        parts = [slice(start, start + size) for start in range(0, len(widths), size)]
        if all(sum(widths[part]) <= room for part in parts):
            break
    return parts


def _trimmed(pieces: list[tuple[str, str]]) -> Iterator[Line]:
    """The line without its last spaces, unless it is blank."""
    while pieces and not pieces[-1][0].strip():
        pieces.pop()
    if pieces:
        yield [*pieces[:-1], (pieces[-1][0].rstrip(), pieces[-1][1])]


def _aligned(title: Sequence[str], marks: str, figures: Sequence[Marked]) -> list[tuple[str, str]]:
    """Texts of one width, with their styles. What follows a figure does not move its decimal point."""
    endings = ["]" * figure.is_bold + figure.marks for figure in figures]
    overhang = max(map(width_of, endings), default=0)
    cells = [(f"  {line}", "dim") for line in (*title[:-1], title[-1] + marks)]
    for figure, ending in zip(figures, endings, strict=True):
        text = figure.text + ending + " " * (overhang - width_of(ending))
        cells.append((f" [{text}", "bold") if figure.is_bold else (f"  {text}", ""))
    width = max(width_of(text) for text, _ in cells)
    return [(" " * (width - width_of(text)) + text, style) for text, style in cells]


def folded(name: str, width: int) -> list[str]:
    """The lines of a name. A word may be wider than asked, up to the width of a label."""
    choices = (
        rf".{{1,{width}}}$",  # all that is left
        rf".{{1,{width}}}/",  # whole folders
        rf".{{1,{width}}}[-_: ]",  # whole words
        rf".[^-_:/ ]{{0,{LABEL_CELLS - 2}}}.?",  # one long word
    )
    return re.findall("|".join(choices), visible(name)) or [""]


def _bar(percent: float) -> str:
    whole, eighths = divmod(round(percent / 100 * BAR_CELLS * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths] if can_show("█▏") else "#" * whole


def markdown(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_markdown_block, blocks))


def _markdown_block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"{_code(block.text) if block.is_code else _literal(block.text)}\n"
    if isinstance(block, Exhibit):
        return f"{_pipe_table(*block.rows(_markdown_marked))}\n{_literal(block.caption)}\n"
    return _pipe_table(*([_literal(cell) for cell in row] for row in (block.header, *block.rows)))


def _markdown_marked(cell: Marked) -> str:
    return (f"**{_literal(cell.text)}**" if cell.is_bold else _literal(cell.text)) + _literal(cell.marks)


def _pipe_table(header: Sequence[str], *rows: Sequence[str]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, [":--"] + ["--:"] * (len(header) - 1), *rows))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{visible(text)}{fence}" if len(fence) == 1 else f"{fence} {visible(text)} {fence}"


def _literal(text: str) -> str:
    """Nothing may become emphasis, HTML, mathematics, a link, an emoji or a mention."""
    text = visible(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"[\\`*_\[\]|~$#!]|:(?=\S)|(?<=www)\.|^[-+](?= )", r"\\\g<0>", text)
    return text.replace("@", "@&#8203;")


def latex(blocks: Iterable[Block]) -> str:
    """Tables for the booktabs package. Paragraphs become comments."""
    return "\n".join(map(_latex_block, blocks))


def _latex_block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"% {visible(block.text)}\n"
    if isinstance(block, Exhibit):
        text = _float(block)
    else:
        text = _tabular([list(map(_latex_text, row)) for row in (block.header, *block.rows)])
    if beyond := _beyond_pdflatex(text):
        return f"% pdflatex cannot set {beyond[0]}: use lualatex or xelatex, with a font that has it.\n{text}\n"
    return f"{text}\n"


def _float(exhibit: Exhibit) -> str:
    widths = [max(len(cell.text) for cell in column) + 2 for column in exhibit.columns]
    parts = _parts(widths, LATEX_LETTERS - min(max(map(len, exhibit.labels)), LATEX_LETTERS // 2))
    tabulars = [_tabular(exhibit._replace(columns=exhibit.columns[part]).rows(_latex_marked)) for part in parts]
    caption = rf"\caption{{{_latex_text(exhibit.caption)}}}" if exhibit.caption else ""
    return _FLOAT % (caption, "\\\\[1ex]\n".join(tabulars))


def _tabular(cells: Sequence[Sequence[str]]) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    columns = "l" + "r" * (len(cells[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}"])


def _latex_marked(cell: Marked) -> str:
    """Marks take no room, so that decimal points stay in line."""
    text = rf"\textbf{{{_latex_text(cell.text)}}}" if cell.is_bold else _latex_text(cell.text)
    return rf"{text}\rlap{{\textsuperscript{{{_latex_text(cell.marks)}}}}}" if cell.marks else text


def _latex_text(text: str) -> str:
    escaped = re.sub(r"-(?=-)", "-{}", visible(text).translate(_LATEX_ESCAPES))
    escaped = re.sub(r"^(?=\s*::)", "{}", escaped)  # or a CI runner would obey it
    return re.sub(r"(?:^|(?<= ))-(?=\d)", "$-$", escaped)
