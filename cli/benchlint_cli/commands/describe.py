"""benchlint normalize, rule and schema: the commands that describe the product itself."""

from typing import Annotated

import typer

from benchlint.benchmarks import BUILT_IN
from benchlint.config import Configs
from benchlint.jobs.describe import explain as explained
from benchlint.jobs.describe import json_schema, schema_names
from benchlint.reading.options import Settings
from benchlint.rules.catalog import RULES, rule_named
from benchlint_cli import flags
from benchlint_cli.reports.findings import rule_explanation, rules_overview, rules_page
from benchlint_cli.terminal import write_json, write_lines, write_text


def normalize(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT", help="Answers; each gives one line.")],
    protocol: flags.Protocol = None,
    benchmark: flags.Benchmark = None,
    explain: Annotated[bool, flags.switch("--explain", "Show the text after each step.")] = False,
) -> None:
    """Show answers as the scorer compares them.

    Example: benchlint normalize --explain "The Two-dogs."
    """
    for text in texts:
        steps = explained(text, protocol, Configs().of("-").catalog.named(benchmark or "vqa"))
        if explain:
            write_lines([(f"{name:<11} ", "dim"), f'"{result}"'] for name, result in steps)
        else:
            write_lines([[steps[-1][1]]])


def rule(
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="Without one, all are listed.", autocompletion=flags.completing(RULES)),
    ] = None,
    markdown: Annotated[bool, flags.switch("--markdown", "Write the manual's page on all rules.")] = False,
) -> None:
    """Explain a rule, or list them all.

    Example: benchlint rule answer-style
    """
    if markdown:
        write_text(rules_page())
    else:
        write_lines(rule_explanation(rule_named(name)) if name else rules_overview())


def schema(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help=", ".join(schema_names(BUILT_IN)),
            autocompletion=flags.completing(schema_names(BUILT_IN)),
        ),
    ],
    concepts: flags.Concepts = None,
    split: flags.Split = None,
) -> None:
    """Write a JSON Schema, for editors and other validators.

    Example: benchlint schema imageclef --concepts concepts.txt
    """
    write_json(
        json_schema(
            name, Settings(**flags.given({"concepts": concepts, "split": split}), catalog=Configs().of("-").catalog)
        )
    )
