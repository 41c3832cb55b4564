"""The commands and Python examples of the README and the manual, each page in a copy of docs/examples.

UPDATE_DOCS=1 writes the commands' output into the pages.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from benchlint.config import config_schema
from benchlint.schema.columns import adapter
from support import ROOT, cli, put, text_of

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def output_of(command):
    """In the order of a terminal: notes come before results, but after a diff or a table."""
    if command.startswith("benchlint ") and not re.search(r"[|>*]", command):
        _, out, err = cli(command.removeprefix("benchlint"))
        return out + err if "--diff" in command or command.startswith("benchlint table") else err + out
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PATH": path},
        check=True,
    )
    return done.stdout.decode()


@pytest.fixture(params=PAGES, ids=lambda page: page.name)
def page(request, _empty_folder):
    shutil.copytree(ROOT / "docs/examples", ".", dirs_exist_ok=True)
    return request.param


def test_commands_give_the_output_shown(page):
    text = current = text_of(page)
    for block in blocks(text, "console"):
        commands = re.findall(r"^\$ (.*)$", block, re.MULTILINE)
        current = current.replace(block, "".join(f"$ {command}\n{output_of(command)}" for command in commands), 1)
    if os.environ.get("UPDATE_DOCS"):
        put(page, current)
    assert text_of(page) == current


def test_python_and_configuration_examples_hold(page):
    text = text_of(page)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(text, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0
    for block in blocks(text, "toml"):
        table = tomllib.loads(block)["tool"]["benchlint"]
        assert adapter(config_schema()).validate_python(table) == table


def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_declaration_shown_is_the_real_one():
    shown = blocks(text_of(ROOT / "docs/architecture.md"), "python")[0]
    assert shown in text_of(ROOT / "formats/benchlint/benchmarks/docvqa.py")
