import os
import shlex

import pytest

import benchlint
from support import cli, cli_json, put, records, truth

ANSWERS = ["cat", "red", "2", "yes"]
TRUTH = truth({key: [answer] * 10 for key, answer in enumerate(ANSWERS, 1)})
WRAPPED = ["<think>a dog?</think>cat", "**red**", "2", "no"]


@pytest.fixture(autouse=True)
def _truth(_empty_folder):
    put("truth.json", TRUTH)


def test_a_clean_run_gets_no_remark():
    report = benchlint.score(records("cat", "red", "3", "no"), TRUTH).to_dict()
    assert (report["warnings"], report["remarks"], report["advice"]) == ({}, [], None)


def test_the_costliest_cause_comes_first():
    report = benchlint.score(records("", *WRAPPED[1:2], "**2**", "yes"), TRUTH).to_dict()
    assert report["warnings"] == {"empty-answer": 1, "wrapped-answer": 2}
    assert "cost 50.00 points" in report["remarks"][0]
    assert "miss 25.00 points" in report["remarks"][1]


def test_tidy_is_in_the_signature_and_ignores_ignore():
    put("benchlint.toml", 'ignore = ["wrapped-answer"]')
    put("run.json", records(*WRAPPED))
    plain, tidied = (cli_json(f"score run.json --truth truth.json {flag}") for flag in ("", "--tidy"))
    assert (plain["accuracy"], plain["warnings"], tidied["accuracy"]) == (25, {}, 75)
    assert "|tidy|" in tidied["signature"]
    assert "tidy" not in plain["signature"]
    cli(plain["advice"].removeprefix("benchlint"))
    assert cli_json("score run.json --truth truth.json")["accuracy"] == 75


def test_the_advice_for_a_harness_file_is_the_same_command_tidied():
    log = [
        {"question_id": key, "prompt": "?", "text": text, "answer_id": "x", "model_id": "m"}
        for key, text in enumerate(WRAPPED, 1)
    ]
    put("my run.json", log)
    advice = cli_json("score 'my run.json' --truth truth.json --protocol mmf")["advice"]
    assert advice == "benchlint score 'my run.json' --truth truth.json --protocol mmf --tidy"
    assert cli_json(advice.removeprefix("benchlint"))["accuracy"] == 75


def test_the_advice_for_a_read_only_file_writes_a_copy():
    os.chmod(put("run.json", records(*WRAPPED)), 0o444)
    advice = cli_json("score run.json --truth truth.json")["advice"]
    assert cli(advice.removeprefix("benchlint")).code == 0
    assert cli_json(f"score {shlex.split(advice)[-1]} --truth truth.json")["accuracy"] == 75


def test_the_advice_names_a_benchmark_that_the_run_cannot_tell():
    put("charts.json", [{"imgname": "a.png", "label": "Peru"}, {"imgname": "b.png", "label": "14"}])
    put("run.json", records("Peru.", "14.", first=0))
    cli(cli_json("score run.json --truth charts.json")["advice"].removeprefix("benchlint"))
    assert benchlint.read("run.json").predictions == ["Peru", "14"]


def test_references_inside_sentences_are_counted_but_not_scored():
    result = benchlint.score(
        records("it is a Cat, I think", "it is a bored one", "there are 2.5 of them", "yes"), TRUTH
    )
    assert result["accuracy"] == 25
    assert any("in 1 wrong answer, so shorter answers might win up to 25.00" in it for it in result["remarks"])


def test_what_stemmed_references_cost():
    stemmed = truth(
        {1: [{"answer": "race", "raw_answer": "racing"}] * 10, 2: [{"answer": "red", "raw_answer": "red"}] * 10}
    )
    result = benchlint.score(records("racing", "red"), put("okvqa.json", stemmed))
    assert result["accuracy"] == 50
    assert "costs 50.00 points: against raw_answer the run would score 100.00" in result["remarks"][0]


def test_tidy_does_not_apply_to_concepts():
    with pytest.raises(benchlint.UsageError, match="--tidy does not apply"):
        benchlint.score(put("run.txt", "a 0.9 1\n"), put("truth.txt", "a sky\n"), concepts=["sky"], tidy=True)


def test_each_run_is_advised_a_copy_of_its_own():
    for name in ("a/model.v1.csv", "a/model.v2.csv", "b/model.v1.csv"):
        put(name, "question_id,answer\n1,**cat**\n2,red\n3,2\n4,yes\n")
    results = benchlint.compare(["a/model.v1.csv", "a/model.v2.csv", "b/model.v1.csv"], TRUTH)
    assert len({result["advice"].split()[-1] for result in results}) == 3
