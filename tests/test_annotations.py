"""What GitHub gets: workflow commands and SARIF."""

import json
from unittest import mock

import pytest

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
    with mock.patch("benchlint_cli.commands.check.write_notes", side_effect=ClosedPipeError):
        done = cli("check good.json --output-format sarif")
    assert (done.code, "results" in sarif_run(done)) == (2, False)
