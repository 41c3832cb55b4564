"""benchlint normalize, rule and schema: the commands that describe the product itself."""

from typing import Annotated

import typer

import benchlint
from benchlint import registry
from benchlint.metrics import normalizer
from benchlint.schemas import SCHEMA_NAMES, json_schema
from benchlint_cli import flags
from benchlint_cli.reports import rules
from benchlint_cli.terminal import write_json, write_lines, write_text


def normalize(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT", help="Answers; each gives one line.")],
    protocol: flags.Protocol = "standard",
    explain: Annotated[bool, flags.switch("--explain", help="Show the text after each step.")] = False,
) -> None:
    """Show VQA answers as the scorer compares them.

    Example: benchlint normalize --explain "The Two-dogs."
    """
    for text in texts:
        if explain:
            steps = [("input", text), *normalizer.explain(text, protocol)]
            write_lines([(f"{name:<12}", "dim"), f'"{result}"'] for name, result in steps)
        else:
            write_lines([[benchlint.normalize(text, protocol)]])


def rule(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME", help="Without one, all are listed.", autocompletion=flags.completing(registry.RULES)
        ),
    ] = None,
    markdown: Annotated[bool, flags.switch("--markdown", help="Write the manual's page on all rules.")] = False,
) -> None:
    """Explain a rule, or list them all.

    Example: benchlint rule answer-style
    """
    if markdown:
        write_text(rules.manual_page())
    else:
        write_lines(rules.explanation(registry.rule_named(name)) if name else rules.overview())


def schema(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help=", ".join(SCHEMA_NAMES), autocompletion=flags.completing(SCHEMA_NAMES))
    ],
    concepts: flags.Concepts = None,
    split: flags.Split = None,
) -> None:
    """Write a JSON Schema, for editors and other validators.

    Example: benchlint schema imageclef --concepts concepts.txt
    """
    write_json(json_schema(name, concepts=concepts, split=split))
