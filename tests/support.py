"""Small inputs, and short ways to make files and run commands."""

import contextlib
import io
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import benchlint
from benchlint_cli import app

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "benchlint_cli"]
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

RECORDS = [
    {"question_id": 1, "answer": "yes"},
    {"question_id": 2, "answer": "2"},
    {"question_id": 3, "answer": "t-shirt"},
]
GOOD_JSON = json.dumps(RECORDS)
REFERENCES = {1: ["yes"] * 10, 2: ["2"] * 3 + ["3"] * 7, 3: ["t-shirt"] * 10}
GOOD_LINES = "a 0.9 1 0.2 0 0.5 1\n-b 0.1 0 0.8 1 0.3 0\n"
CONCEPTS = ["sky", "sea", "sun"]
LABELS = {"a": ["sky", "sea"], "-b": ["sea"]}


class Done(NamedTuple):
    code: int
    out: str
    err: str


def put(name, content):
    """Write bytes, text, or anything else as JSON."""
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)
    return name


def text_of(name):
    return Path(name).read_bytes().decode()


def records(*answers, first=1):
    return [{"question_id": key, "answer": answer} for key, answer in enumerate(answers, first)]


def truth(references=REFERENCES):
    return [{"question_id": key, "answers": answers} for key, answers in references.items()]


def put_examples():
    put("good.json", GOOD_JSON)
    put("truth.json", {"data": truth()})
    put("good.txt", GOOD_LINES)
    put("truth.txt", "a sky sea\n-b sea\n")
    put("concepts.txt", "\n".join(CONCEPTS))
    put("ids.txt", "a\n-b\n")


def found(name, content, **options):
    """Each finding of a file as (rule, line, column, fix)."""
    report = benchlint.check(put(name, content), **options)
    return [(finding.rule, finding.line, finding.column, finding.fix) for finding in report.findings]


def only_finding(name, content, **options):
    (finding,) = benchlint.check(put(name, content), **options).findings
    return finding


def cli(arguments):
    """Run a command in this process, which is far quicker than starting one."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = app.run(shlex.split(arguments))
    return Done(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def cli_json(arguments):
    return json.loads(cli(f"{arguments} --output-format json").out)


def process(arguments, **more):
    done = subprocess.run(COMMAND + shlex.split(arguments), capture_output=True, timeout=60, **more)
    return Done(done.returncode, done.stdout.decode(), done.stderr.decode())
