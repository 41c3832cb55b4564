"""What a released version wrote opens, whole, in every later one."""

import json

import pytest

import benchlint
from benchlint.benchmarks import BUILT_IN
from support import ROOT, cli_json, text_of

RELEASED = ROOT / "tests/data/released/0.1.0"
SECOND = ROOT / "tests/data/released/0.2.0"


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "json.gz", "csv.zip"])
def test_answers(suffix):
    assert benchlint.read(RELEASED / f"answers.{suffix}").records() == json.loads(text_of(RELEASED / "source.json"))


@pytest.mark.parametrize(
    "name", ["concepts.csv", "concepts.xlsx", "concepts.txt.gz", "long.csv", "../0.2.0/concepts.parquet"]
)
def test_scores_and_decisions_to_the_last_bit(name):
    run = benchlint.read(RELEASED / name)
    lines = [line.split() for line in text_of(RELEASED / "source.txt").splitlines()]
    assert run.ids == [line[0] for line in lines]
    assert repr(run.scores.tolist()) == repr([list(map(float, line[1::2])) for line in lines])
    assert run.decisions.tolist() == [list(map(int, line[2::2])) for line in lines]


@pytest.mark.parametrize(
    "name", sorted(path.name for path in SECOND.iterdir() if path.stem in ("docvqa", "gqa", "medical", "vizwiz"))
)
def test_records_of_0_2_0(name):
    source = (SECOND / name).with_suffix(".json")
    assert benchlint.read(SECOND / name).records() == json.loads(text_of(source))


def test_configuration_of_0_2_0(monkeypatch):
    monkeypatch.chdir(SECOND)
    (report,) = cli_json("check gqa.csv")["files"]
    assert (report["benchmark"], report["unchecked"], report["ok"]) == ("gqa", [], True)


def test_configuration(monkeypatch):
    monkeypatch.chdir(RELEASED)
    (report,) = cli_json("check source.json")["files"]
    assert (report["records"], report["unchecked"], report["counts"]) == (22, [], {})


def test_split_sizes():
    sizes = {
        "vqa2-train": 443_757,
        "vqa2-val": 214_354,
        "vqa2-test": 447_793,
        "vqa2-test-dev": 107_394,
        "vqa1-train": 248_349,
        "vqa1-val": 121_512,
        "vqa1-test": 244_302,
        "vqa1-test-dev": 60_864,
        "okvqa-val": 5_046,
        "textvqa-val": 5_000,
        "textvqa-test": 5_734,
        "imageclef2013-devel": 1_000,
        "imageclef2013-test": 2_000,
    }
    assert {name: BUILT_IN.of_split(name).splits[name].records for name in sizes} == sizes
    assert [split.concepts for split in BUILT_IN.of_split("imageclef2013-test").splits.values()] == [95, 116]
