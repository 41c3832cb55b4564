"""Paragraphs and tables, laid out for the terminal, or as Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from benchlint.core.wording import shortened
from benchlint_cli.terminal import Line, can_show, visible, width_of, wrapped

BAR_CELLS, LABEL_CELLS = 24, 32
_LATEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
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
_beyond_pdflatex = re.compile(r"[^\0-\xff–—‘’“”…†]|[«»ÐÞðþ]").search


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


class Remarks(NamedTuple):
    """For the terminal only. Each text starts a line, and commands are never wrapped."""

    texts: Sequence[str]
    commands: Sequence[str] = ()
    style: str = "cyan"


Block = Paragraph | Grid


def terminal(blocks: Iterable[Block | Remarks]) -> Iterator[Line]:
    for line in _lines(blocks):
        text = "".join(piece if isinstance(piece, str) else piece[0] for piece in line)
        yield ["'", *line] if text.lstrip().startswith("::") else line  # or a CI runner would obey it


def _lines(blocks: Iterable[Block | Remarks]) -> Iterator[Line]:
    for number, block in enumerate(blocks):
        if number:
            yield []
        if isinstance(block, Grid):
            yield from _grid_lines(block)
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


def _bar(percent: float) -> str:
    whole, eighths = divmod(round(percent / 100 * BAR_CELLS * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths] if can_show("█▏") else "#" * whole


def markdown(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_markdown_block, blocks))


def _markdown_block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"{_code(block.text) if block.is_code else _literal(block.text)}\n"
    header, *rows = ([_literal(cell) for cell in row] for row in (block.header, *block.rows))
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
    return "\n".join(f"% {visible(it.text)}\n" if isinstance(it, Paragraph) else _tabular(it) for it in blocks)


def _tabular(grid: Grid) -> str:
    header, *rows = (" & ".join(map(_latex_text, row)) + r" \\" for row in (grid.header, *grid.rows))
    columns = "l" + "r" * (len(grid.header) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    if beyond := _beyond_pdflatex("".join(lines)):
        lines.insert(0, f"% pdflatex cannot set {beyond[0]}: use lualatex or xelatex, with a font that has it.")
    return "\n".join([*lines, r"\end{tabular}", ""])


def _latex_text(text: str) -> str:
    escaped = re.sub(r"-(?=-)", "-{}", visible(text).translate(_LATEX_ESCAPES))
    escaped = re.sub(r"^(?=\s*::)", "{}", escaped)  # or a CI runner would obey it
    return re.sub(r"(?:^|(?<= ))-(?=\d)", "$-$", escaped)
