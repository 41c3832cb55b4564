"""What holds for every registered benchmark."""

import json
from typing import NamedTuple

import jsonschema
import pytest

import benchlint
from benchlint.benchmarks import BUILT_IN
from support import cli, cli_json, put, text_of


class Example(NamedTuple):
    name: str
    perfect: str
    fixable: str
    """The same run, with a fault that has a safe fix."""
    truth: str
    flags: str = ""


def answers(id_key, answer_key, ids, truth_keys, texts=("=yes", "007")):
    run = [{id_key: key, answer_key: text} for key, text in zip(ids, texts, strict=True)]
    truth = [{id_key: record[id_key], **truth_keys(record[answer_key])} for record in run]
    return Example("run.json", json.dumps(run), json.dumps([*run, run[0]]), json.dumps(truth))


def panel(text):
    return {"answers": [text.strip("=")] * 10}


LETTERS, VERDICTS = ("B", "C"), ("yes", "no")
EXAMPLES = {
    "vqa": answers("question_id", "answer", [7, 3], panel),
    "textvqa": answers("question_id", "answer", [7, 3], panel),
    "vizwiz": answers("image", "answer", ["VizWiz_val_00000007.jpg", "VizWiz_val_00000003.jpg"], panel),
    "docvqa": answers("questionId", "answer", [7, 3], lambda text: {"answers": ["other", text]}),
    "gqa": answers("questionId", "prediction", ["07", "3"], lambda text: {"answer": text, "imageId": "n1"}),
    "chartqa": answers("question_id", "answer", [1, 0], lambda text: {"label": text}),
    "choice": answers("question_id", "answer", [7, "x3"], lambda text: {"answer": text}, LETTERS),
    "mmbench": answers("question_id", "answer", [7, 1_000_007], lambda text: {"answer": text}, LETTERS),
    "mmmu": Example(
        "run.json",
        '{\n"v_7": "B",\n"v_3": "12"\n}\n',
        '{\n"v_7": "B",\n"v_3": 12\n}\n',
        {
            "v_7": {"question_type": "multiple-choice", "ground_truth": "B"},
            "v_3": {"question_type": "open", "ground_truth": 12},
        },
    ),
    "pope": answers("question_id", "answer", [7, 3], lambda text: {"label": text}, VERDICTS),
    "mme": answers(
        "question_id", "answer", [7, 3], lambda text: {"answer": text, "image": "a", "category": "count"}, VERDICTS
    ),
    "ocrbench": answers("question_id", "answer", [7, 3], lambda text: {"answers": [text], "category": "Digits"}),
    "imageclef": Example(
        "run.txt",
        "a 0.9 1 0.2 0\n-b 0.1 0 0.8 1\n",
        "a 0,9 1 0.2 0\n-b 0.1 0 0.8 1\n",
        "a sky\n-b sea\n",
        "--concepts names",
    ),
    "imageclef-medical": Example(
        "run.csv", "ID,CUIs\nb,C2;C1\na,\n", "ID,CUIs\nb,c2;C1;\na,\n", "ID\tcuis\na\t\nb\tC1;C2\n"
    ),
}


@pytest.fixture(params=list(BUILT_IN.benchmarks))
def example(request, _empty_folder):
    example = EXAMPLES[request.param]
    put(example.name, example.perfect), put("truth", example.truth), put("names", "sky\nsea\n")
    return example._replace(flags=f"{example.flags} --benchmark {request.param}")


def written(example, *inputs):
    """In the organisers' format."""
    done = cli(f"convert {' '.join(inputs)} -o - {example.flags}")
    assert done.code == 0, done.err
    return done.out


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv", "tsv", "xlsx", "parquet", "csv.gz", "tsv.zip"])
def test_a_round_trip(example, suffix):
    if example.name.endswith(".txt") and suffix.startswith("json"):
        pytest.skip("for a matrix, JSON is the way to another benchmark")
    assert cli(f"convert {example.name} -o copy.{suffix} {example.flags}").code == 0
    assert cli(f"check copy.{suffix} {example.flags}").code == 0
    assert written(example, f"copy.{suffix}") == written(example, example.name)


def test_a_fix(example):
    put(example.name, example.fixable)
    assert [cli(f"check {example.name} {example.flags} {more}").code for more in ("", "--fix")] == [1, 0]
    assert text_of(example.name) == example.perfect


def test_a_merge(example):
    run = benchlint.read(example.name, benchmark=example.flags.split()[-1])
    shards = [f"{number}{example.name}" for number in (0, 1)]
    benchlint.write(run.take([0]), shards[0]), benchlint.write(run.take([1, 0]), shards[1])
    assert written(example, *shards) == written(example, example.name)


def test_a_perfect_score_that_follows_its_schema(example):
    report = cli_json(f"score {example.name} --truth truth {example.flags} --per-item items.csv --plot a.svg")
    assert (report[BUILT_IN.benchmarks[report["benchmark"]].metric.measure], report["items"]) == (
        200 if report["benchmark"] == "mme" else 100,
        2,
    )
    jsonschema.validate(report, json.loads(cli("schema score-report").out))
    assert cli(f"compare {example.name} {example.name} --truth truth {example.flags}").code == 0
