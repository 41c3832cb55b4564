"""What differs on Windows, imitated so that these tests run anywhere."""

import contextlib
import io
import os
import shutil
import subprocess
from unittest import mock

import pytest

from benchlint_cli import app
from support import GOOD_JSON, ROOT, cli, cli_json, needs_git, process, put, put_examples, records, text_of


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


class Nul(io.BytesIO):
    """Like every character device on Windows, it claims to be a terminal."""

    def isatty(self):
        return True

    def fileno(self):
        return 1


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("check bad.json", 1),
        ("score good.txt --truth truth.txt --concepts concepts.txt", 0),
        ("convert good.json -o - --to xlsx", 0),
    ],
)
def test_output_may_go_to_nul(arguments, code):
    put("bad.json", records(1))
    with (
        contextlib.redirect_stdout(io.TextIOWrapper(Nul(), "utf-8")),
        mock.patch("os.isatty", return_value=True),
        mock.patch("os.get_terminal_size", side_effect=OSError("The handle is invalid")),
    ):
        assert app.run(arguments.split()) == code


@pytest.mark.parametrize(("chosen", "shown"), [("", "é猫"), (":strict", "é猫"), ("ascii", "\\xe9\\u732b")])
def test_piped_output_is_utf8_unless_another_encoding_is_chosen(chosen, shown):
    code_page = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": chosen}
    put("bad.json", [{"question_id": "é猫", "answer": "yes"}])
    assert shown in process("check bad.json", env=os.environ | code_page).out
    assert shown in process("convert bad.json -o out.csv", env=os.environ | code_page).err


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        ("--output-format github", "file=runs/bad.json,"),
        ("--output-format sarif", '"uri": "runs/bad.json"'),
        ("--diff", "--- runs/bad.json\n"),
    ],
)
def test_paths_for_other_programs_have_forward_slashes(flag, expected):
    put("runs\\bad.json", records(1))
    with mock.patch("os.sep", "\\"):
        assert expected in cli(f"check 'runs\\bad.json' {flag}").out


@needs_git
def test_autocrlf_spares_our_scripts_and_data(monkeypatch):
    def git(*arguments):
        subprocess.run(["git", "-c", "core.autocrlf=true", *arguments], check=True, capture_output=True)

    for variable in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):  # set while one of git's hooks runs
        monkeypatch.delenv(variable, raising=False)
    contents = {
        ".ci/run": "a\n",
        "docs/rules.md": "a\n",
        "docs/examples/run.txt": "a\n",
        "docs/examples/crlf.res": "a\r\n",
        "tests/vectors/crlf.jsonl": "a\r\n",
        "tests/released/crlf.txt": "a\r\n",
        "samples/crlf.csv": "a\r\n",
    }
    for name, content in contents.items():
        put(name, content)
    shutil.copy(ROOT / ".gitattributes", ".")
    git("init")
    git("add", ".")
    git("checkout-index", "--all", "--prefix=copy/")
    assert {name: text_of(f"copy/{name}") for name in contents} == contents
