"""What GitHub gets: workflow commands and SARIF."""

import gzip
import json
import re
import zipfile
from unittest import mock

import pandas as pd
import pytest

from benchlint_cli.reports import layout
from benchlint_cli.terminal import ClosedPipeError
from support import cli, put, put_examples

BAD = '[\n{"question_id": "1", "answer": "yes"}]'


@pytest.fixture(autouse=True)
def _examples(_empty_folder):
    put_examples()
    put("bad.json", BAD)


def sarif_run(done):
    (run,) = json.loads(done.out)["runs"]
    return run


@pytest.mark.parametrize(("name", "results"), [("good.json", 0), ("bad.json", 1)])
def test_a_check_that_ran_is_a_successful_invocation(name, results):
    run = sarif_run(cli(f"check {name} --output-format sarif"))
    assert (run["invocations"], len(run["results"])) == ([{"executionSuccessful": True}], results)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("nowhere.json", "cannot read nowhere.json"),
        ("bad.json nowhere.json --diff", "cannot read nowhere.json"),
        ("good.json --questions nowhere.json", "cannot read nowhere.json"),
        ("good.json --ignore unkown-key", "unknown rule"),
        ("configured/run.json", "unknown key"),
        ("good.json --unsafe-fixes", "command line"),
        ("good.json --max-findings many", "command line"),
        ("--no-such-flag", "command line"),
    ],
)
@pytest.mark.parametrize("flag", ["--output-format sarif", "--output-format=sarif"])
def test_a_check_that_could_not_run_has_no_results(arguments, reason, flag):
    put("configured/run.json", BAD)
    put("configured/benchlint.toml", "ignroe = []")
    done = cli(f"check {arguments} {flag}")
    run = sarif_run(done)
    (invocation,) = run["invocations"]
    assert (done.code, invocation["executionSuccessful"], "results" in run) == (2, False, False)
    assert reason in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_a_check_that_runs_out_of_memory_has_no_results():
    with mock.patch("os.walk", side_effect=MemoryError):
        assert "results" not in sarif_run(cli("check . --output-format sarif"))


def test_findings_that_a_failed_report_leaves_out_go_to_stderr():
    done = cli("check bad.json nowhere.json --output-format sarif")
    assert "bad.json:2:17: error[id-type]" in done.err
    assert "error: cannot read nowhere.json" in done.err


@pytest.mark.parametrize(
    "arguments",
    [
        "check nowhere.json --output-format sarif --output-format concise",
        "check -- --output-format sarif",
        "score good.json --output-format sarif",
    ],
)
def test_no_sarif_unless_it_was_asked_of_check(arguments):
    assert cli(arguments)[:2] == (2, "")


def test_a_check_whose_stderr_broke_still_writes_its_failure():
    with mock.patch("benchlint_cli.checking.write_notes", side_effect=ClosedPipeError):
        done = cli("check good.json --output-format sarif")
    assert (done.code, "results" in sarif_run(done)) == (2, False)


def commands(arguments):
    """Each workflow command as its severity, properties and message."""
    out = cli(f"check {arguments} --output-format github").out
    found = re.findall(r"^::(\w+) (.*?)::(.*)$", out, re.MULTILINE)
    return [(level, dict(pair.split("=") for pair in pairs.split(",")), text) for level, pairs, text in found]


def test_the_ten_annotations_of_each_severity_are_spread_over_the_files():
    names = [f"runs/{letter}.json" for letter in "abcd"]
    for name in names:
        put(name, [{"question_id": str(key), "answer": "Yes"} for key in range(12)])
    found = commands("runs --max-findings 0")
    errors = [properties["file"] for level, properties, _ in found if level == "error"]
    assert errors[:10] == (names * 3)[:10]
    assert errors[10:] == sorted(errors[10:])
    assert [properties["file"] for level, properties, _ in found if level == "warning"] == names
    assert len(found) == len(re.findall(r"(?:error|warning)\[", cli("check runs --max-findings 0").out))


def packed(name):
    if name.endswith(".gz"):
        put(name, gzip.compress(BAD.encode()))
    elif name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("inner/run.json", BAD)
    else:
        pd.DataFrame({"question_id": ["x"], "answer": ["yes"]}).to_excel(name, sheet_name="val", index=False)


@pytest.mark.parametrize("path", ["a.zip::inner/run.json", "a.zip", "a.json.gz", "a.xlsx::val", "a.xlsx"])
def test_a_place_inside_a_packed_file_is_told_in_the_message(path):
    name = path.partition("::")[0]
    packed(name)
    (result,) = sarif_run(cli(f"check {path} --output-format sarif"))["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": name},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2},
    }
    assert result["message"]["text"].startswith(f"{path}:2:")
    ((_, properties, text),) = commands(path)
    assert (properties["file"], properties["line"], text.startswith(f"{path}:2:")) == (name, "1", True)


@pytest.mark.parametrize(
    ("content", "region"), [(BAD, (2, 17, 2, 20)), (BAD.replace("1", "猫猫"), (2, 17, 2, 21)), ("", (1, 1, 1, 2))]
)
def test_a_sarif_region_ends_after_the_offending_text(content, region):
    (result,) = sarif_run(cli(f"check {put('run.json', content)} --output-format sarif"))["results"]
    found = result["locations"][0]["physicalLocation"]["region"]
    assert found == dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))


@pytest.mark.parametrize(("value", "shown"), [("[1] {a}", "[1] {{a}}"), ("[a](1)", r"\[a\](1)")])
def test_sarif_doubles_braces_and_escapes_brackets_only_against_links(value, shown):
    put("run.json", [{"question_id": value, "answer": "yes"}])
    run = sarif_run(cli("check run.json --output-format sarif"))
    assert shown in run["results"][0]["message"]["text"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert "`{{id: answer}}`" in rules["not-an-array"]["shortDescription"]["text"]


def scored_by_group(group, output_format):
    put(
        "typed.json",
        [{"questionId": at, "answers": ["a"], "question_types": [it]} for at, it in enumerate([group, "b"])],
    )
    put("run.json", [{"questionId": at, "answer": "a"} for at in range(2)])
    return cli(f"score run.json --truth typed.json --output-format {output_format}").out


@pytest.mark.parametrize(("group", "is_beyond"), [("≥5 words", True), ("表格", True), ("café – “à”", False)])
def test_latex_names_the_engine_that_its_text_needs(group, is_beyond):
    out = scored_by_group(group, "latex")
    assert group in out
    assert bool(re.search("^%.*lualatex", out, re.MULTILINE)) == is_beyond


@pytest.mark.parametrize("output_format", ["table", "markdown", "latex", "json"])
@pytest.mark.parametrize("group", ["::error::x", " ::error::x", "a\n::error::x"])
def test_a_group_starts_no_workflow_command(group, output_format):
    out = scored_by_group(group, output_format)
    assert "error" in out
    assert not re.search(r"^\s*::", out, re.MULTILINE)


def test_a_paragraph_starts_no_workflow_command():
    assert list(layout.terminal([layout.Paragraph("::error::x")])) == [["'", ("::error::x", "")]]
