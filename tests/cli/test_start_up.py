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
def test_a_hook_that_meets_no_run_imports_nothing_heavy(flags):
    imported = imported_by("check", "--only-runs", *flags, put("package.json", {"name": "x"}))
    assert not imported & {"msgspec", "numpy", "pydantic", "rich"}


@pytest.mark.parametrize("flags", ["", "--fix"])
def test_the_hooks_command_does_what_any_other_order_of_its_words_does(flags):
    results = []
    for words in (f"--only-runs {flags} a.json b.json", f"a.json b.json {flags} --only-runs"):
        put("a.json", GOOD_JSON.replace("1", '"1"'))
        put("b.json", {"name": "x"})
        results.append((cli(f"check {words}"), text_of("a.json")))
    assert results[0] == results[1]


def test_reading_parquet_does_not_import_pandas():
    pd.DataFrame(truth()).to_parquet("truth.parquet")
    assert "pandas" not in imported_by("score", put("run.json", GOOD_JSON), "--truth", "truth.parquet")
