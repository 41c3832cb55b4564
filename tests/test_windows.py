"""What differs on Windows, imitated so that these tests run anywhere."""

import os

import pytest

from benchlint_cli import app
from support import GOOD_JSON, cli, cli_json, put, put_examples


@pytest.fixture(autouse=True)
def _examples(_empty_folder):
    put_examples()


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("runs/*.json", ["a.json", "b.json"]),
        ("runs/?.json", ["a.json", "b.json"]),
        ("runs/**/c*.json", ["c[1].json"]),
        ("runs/old/c[1].*", ["c[1].json"]),
        ("runs/old/c[1].json", ["c[1].json"]),
    ],
)
def test_wildcards_are_expanded_where_no_shell_does(pattern, names, monkeypatch):
    monkeypatch.setattr(app, "SHELL_EXPANDS_WILDCARDS", False)
    for name in ("b.json", "a.json", "old/c[1].json"):
        put(f"runs/{name}", GOOD_JSON)
    assert [os.path.basename(file["path"]) for file in cli_json(f"check {pattern}")["files"]] == names


def test_text_and_wildcards_without_a_match_stay(monkeypatch):
    monkeypatch.setattr(app, "SHELL_EXPANDS_WILDCARDS", False)
    assert "cannot read *.jsonl" in cli("check *.jsonl").err
    assert '"good.*"' in cli("normalize --explain good.*").out


def test_wildcards_that_a_shell_has_left_alone_stay(monkeypatch):
    monkeypatch.setattr(app, "SHELL_EXPANDS_WILDCARDS", True)
    assert "cannot read *.json" in cli("check *.json").err
