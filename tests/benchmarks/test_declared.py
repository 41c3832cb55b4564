"""A benchmark from the configuration, or from `declare`, goes through every command."""

import json
from typing import Annotated

import pytest
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

import benchlint
from benchlint.benchmarks import vqa
from benchlint.schema.fields import Answer
from benchlint.schema.ids import IntegerId
from support import cli, cli_json, put, text_of

CONFIGURATION = """
[benchmarks.xray]
like = "choice"
id = "uid"
answer = "finding"
references = "gold"
options = "offered"
groups = ["modality"]

[truth]
xray = "val.json"

[tasks]
xray_val = "xray"
docvqa_val_reasoning = "docvqa-val"

[[runs]]
files = ["runs/*"]
benchmark = "xray"
questions = "val.json"
"""
TRUTH = [
    {"uid": "007", "question": "Which side?", "offered": ["left", "right"], "gold": "B", "modality": "xr"},
    {"uid": "s-2", "question": "Which lobe?", "offered": ["upper", "lower"], "gold": "A", "modality": "ct"},
]
RUN = [{"uid": "007", "finding": "right"}, {"uid": "s-2", "finding": "B"}]


@pytest.fixture
def lab():
    put("benchlint.toml", CONFIGURATION), put("val.json", TRUTH), put("runs/a.json", RUN)


@pytest.mark.usefixtures("lab")
def test_score_finds_the_benchmark_and_its_truth():
    report = cli_json("score runs/a.json")
    assert (report["accuracy"], report["per_modality"], report["sources"]) == (
        50,
        {"ct": 0, "xr": 100},
        ["The truth is val.json."],
    )
    assert "benchmark:xray|like:choice|" in report["signature"]


@pytest.mark.usefixtures("lab")
def test_check_fix_convert_and_schema():
    put("runs/b.json", [*RUN, RUN[0]])
    assert [cli(f"check --only-runs runs/b.json {flag}").code for flag in ("", "--fix")] == [1, 0]
    assert cli("convert runs/b.json -o runs/b.csv").code == 0
    assert json.loads(cli("convert runs/b.csv -o -").out) == RUN == json.loads(text_of("runs/b.json"))
    assert json.loads(cli("schema xray").out)["items"]["required"] == ["uid", "finding"]
    assert cli("normalize '(B)' --benchmark xray").out == "B\n"


@pytest.mark.usefixtures("lab")
def test_a_harnesss_name_for_it():
    rows = [{"doc_id": n, "input": item["question"], "filtered_resps": "B"} for n, item in enumerate(TRUTH)]
    assert cli_json(f"score {put('1_samples_xray_val.json', rows)}")["accuracy"] == 50
    put("samples_docvqa_val_reasoning.json", [{"doc_id": 0, "target": "['a']", "filtered_resps": "a"}])
    assert "split:docvqa-val" in cli_json("score samples_docvqa_val_reasoning.json --partial")["signature"]


@pytest.mark.usefixtures("lab")
def test_it_is_never_inferred():
    assert cli_json(f"check {put('elsewhere.json', RUN)}")["files"][0]["benchmark"] == "vqa"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '"choice"',
            '"choise"',
            'benchlint.toml:2: benchmarks.xray: like: unknown benchmark of questions "choise"; did',
        ),
        ("benchmarks.xray", "benchmarks.vqa", 'benchmarks.vqa: the name "vqa" is taken'),
        ('"finding"', '"uid"', "each field needs a key of its own"),
        ("references =", "refs =", 'benchmarks.xray: unknown key "refs"'),
        ('"choice"', '"gqa"', "options: gqa has none"),
        ('xray_val = "xray"', 'xray_val = "xrai"', 'benchlint.toml:13: tasks: unknown benchmark or split "xrai"'),
        ('"offered"', '"offerd"', 'does not suit the declaration of xray: unknown key "offerd"'),
        ('"gold"', '"golden"', "it has no answers"),
    ],
)
@pytest.mark.usefixtures("lab")
def test_a_mistake_has_its_place(old, new, message):
    put("benchlint.toml", CONFIGURATION.replace(old, new))
    done = cli("score runs/a.json")
    assert (done.code, message in done.err) == (2, True), done.err


def test_in_the_library():
    receipts = benchlint.declare(
        "receipts", like="docvqa", id="n", id_type="integer", answer="text", references="totals"
    )
    run = benchlint.read([{"n": "1", "text": "nina"}], benchmark=receipts)
    assert benchlint.score(run, benchlint.read_truth([{"n": 1, "totals": ["nine"]}], benchmark=receipts))["anls"] == 75


def declared(record):
    return benchlint.Benchmark("mine", "Mine", record, vqa.Annotation, vqa.VQA.metric)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"answer": Answer}, "has the role id"),
        ({"key": IntegerId, "answer": Annotated[Answer, Field(alias="said")]}, "aliases or settings"),
    ],
)
def test_a_bad_schema_is_refused_as_it_is_declared(fields, message):
    with pytest.raises(benchlint.UsageError, match=message):
        declared(TypedDict("Record", fields))


def test_a_schema_that_forbids_other_keys():
    record = with_config(ConfigDict(extra="forbid"))(TypedDict("Record", {"question_id": IntegerId, "answer": Answer}))
    report = benchlint.check([{"question_id": 1, "answer": "a", "seed": 1}], benchmark=declared(record))
    assert (report.errors, report.counts) == (1, {"unknown-key": 1})
