"""A benchmark declared here, in a few lines, is obeyed by every command."""

import json
from typing import Annotated, NotRequired

import pytest
from pydantic import Field
from typing_extensions import TypedDict

import benchlint
from benchlint.benchmarks import BUILT_IN, imageclef
from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.declaration import Benchmark
from benchlint.metrics import accuracy
from benchlint.schema.annotations import Category, Panel
from benchlint.schema.concepts import Decisions, ImageId, Score, ScoresType
from benchlint.schema.fields import Answer
from benchlint.schema.ids import IntegerId
from support import cli, cli_json, found, only_finding, put, text_of


class Reply(TypedDict):
    riddle: Annotated[IntegerId, Field(ge=0)]
    reply: Answer
    confidence: Annotated[float, Field(ge=0, le=1)]


class Solution(TypedDict):
    riddle: IntegerId
    solutions: Panel
    topic: NotRequired[Category]


RIDDLES = Benchmark("riddles", "Riddles", Reply, Solution, accuracy.VqaAccuracy({"usual": accuracy.STANDARD}))
RUN = [{"riddle": 0, "reply": "An egg", "confidence": 0.5}, {"riddle": 1, "reply": "time", "confidence": 1}]


def register(benchmark, monkeypatch):
    for name, value in vars(Catalog([*BUILT_IN.inferred, benchmark])).items():
        monkeypatch.setattr(BUILT_IN, name, value)


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    register(RIDDLES, monkeypatch)


@pytest.mark.parametrize(
    ("record", "rule", "message"),
    [
        (RUN[0] | {"riddle": -1}, "id-type", "riddle is the number -1; it must be greater than or equal to 0"),
        (RUN[0] | {"riddle": "-1"}, "id-type", "riddle is the number -1; it must be greater than or equal to 0"),
        (
            RUN[0] | {"confidence": 7.5},
            "field-value",
            "confidence is the number 7.5; it must be less than or equal to 1",
        ),
        (RUN[0] | {"confidence": "high"}, "field-value", 'confidence is the string "high"; it must be a valid number'),
        ({"riddle": 0, "reply": "x"}, "missing-key", 'the record has no key "confidence"'),
    ],
)
def test_check(record, rule, message):
    finding = only_finding("run.json", [RUN[1], record])
    assert (finding.rule, finding.message, finding.fix) == (rule, message, None)


def test_fix():
    put("run.json", [RUN[0] | {"riddle": "0"}, RUN[1], RUN[1]])
    assert (cli("check run.json --fix").code, json.loads(text_of("run.json"))) == (0, RUN)
    assert found("run.json", [RUN[0], RUN[0] | {"confidence": 0}])[0][0] == "conflicting-id"


@pytest.mark.parametrize("name", ["run.csv", "run.xlsx", "run.jsonl"])
def test_convert(name):
    benchlint.write(RUN, name)
    benchlint.convert(name, "back.json")
    assert json.loads(text_of("back.json")) == RUN
    assert "less than or equal to 1" in only_finding("a.csv", "riddle,reply,confidence\n0,x,7.5\n").message


def test_score():
    put("truth.json", [{"riddle": key, "solutions": ["egg"] * 4, "topic": f"t{key}"} for key in (0, 1)])
    report = cli_json(f"score {put('run.json', RUN)} --truth truth.json")
    assert (report["benchmark"], report["accuracy"], report["per_topic"]) == ("riddles", 50, {"t0": 100, "t1": 0})


def test_schema():
    items = json.loads(cli("schema riddles").out)["items"]
    assert (items["required"], items["properties"]["riddle"]["minimum"]) == (["riddle", "reply", "confidence"], 0)


@pytest.mark.parametrize("content", ["a 7.5 1\n", "image_id,x_score,x_decision\na,7.5,1\n"])
def test_a_constraint_on_scores_holds_too(content, monkeypatch):
    class Line(TypedDict):
        image_id: ImageId
        scores: Annotated[list[Annotated[Score, Field(le=1)]], ScoresType()]
        decisions: Decisions

    bounded = Benchmark("bounded", "Bounded", Line, imageclef.Annotation, imageclef.IMAGECLEF.metric, unit="image")
    register(bounded, monkeypatch)
    assert only_finding("run", content, benchmark="bounded").message.endswith("it must be less than or equal to 1")


def test_a_constraint_on_the_ids_of_lines_holds_too(monkeypatch):
    class Line(imageclef.Line):
        image_id: Annotated[ImageId, Field(max_length=2)]

    short = Benchmark("short", "Short", Line, imageclef.Annotation, imageclef.IMAGECLEF.metric, unit="image")
    register(short, monkeypatch)
    assert found("run", "a 0.5 1\nlong 0.5 1\n", benchmark="short") == [("id-type", 2, 1, None)]
