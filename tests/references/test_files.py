"""References as people keep them."""

import pytest

import benchlint
from support import RECORDS, cli, cli_json, put, truth


@pytest.mark.parametrize("flags", ["--truth t/1.json --truth t/2.json", "--truth 't/*.json'", "--truth t"])
def test_several_files_a_pattern_or_a_folder(flags):
    put("t/1.json", truth()[:2]), put("t/2.json", truth()[2:]), put("t/README.md", "notes")
    report = cli_json(f"score {put('run.json', RECORDS)} {flags}")
    assert report["signature"] == benchlint.score(RECORDS, truth()).signature
    assert cli(f"score run.json {flags} --per-item t/2.json").code == 2


def test_an_id_in_two_files_names_both():
    with pytest.raises(benchlint.UsageError, match=r"2.json:1:2: .* 3 is repeated from 1.json"):
        benchlint.score(RECORDS, [put("1.json", truth()), put("2.json", truth()[2:])])


def test_configured_questions_may_be_several():
    put("1.json", truth()[:2]), put("2.json", truth()[2:]), put("run.json", RECORDS[:2])
    put("benchlint.toml", '[[runs]]\nfiles = ["run.json"]\nquestions = ["1.json", "2.json"]\n')
    assert cli_json("check run.json")["files"][0]["counts"] == {"missing-id": 1}
