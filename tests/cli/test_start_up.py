"""What a command imports decides how long a small job takes."""

import subprocess
import sys

import pandas as pd
import pytest

from support import GOOD_JSON, cli, put, text_of, truth


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "benchlint_cli", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.parametrize("flags", [[], ["--fix"]])
def test_a_hook_imports_nothing_heavy(flags):
    files = put("x.json", {"name": "x"}), put("run.json", GOOD_JSON), put("run.txt", "a" + " 0.5 1" * 116 + "\n")
    imported = imported_by("check", "--only-runs", *flags, *files)
    assert "pydantic_core" in imported
    assert not imported & {"msgspec", "numpy", "pydantic", "rich", "typer"}


@pytest.mark.parametrize("flags", ["", "--fix", "--only-runs", "--fix --only-runs"])
def test_a_check_that_does_without_the_parser_does_the_same(flags):
    results = []
    for words in (f"{flags} a.json b.json", f"a.json b.json {flags} --output-format full"):
        put("a.json", GOOD_JSON.replace("1", '"1"'))
        put("b.json", {"name": "x"})
        results.append((cli(f"check {words}"), text_of("a.json")))
    assert results[0] == results[1]


def test_reading_parquet_does_not_import_pandas():
    pd.DataFrame(truth()).to_parquet("truth.parquet")
    assert "pandas" not in imported_by("score", put("run.json", GOOD_JSON), "--truth", "truth.parquet")
