"""Made-up inputs, with the results of the real scorers."""

import json

import pytest

import benchlint
from benchlint.benchmarks import BUILT_IN
from support import ROOT


def vectors(name):
    return [json.loads(line) for line in (ROOT / f"tests/vectors/{name}.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize(("name", "count"), [("vizwiz", 300), ("docvqa", 300), ("gqa", 60), ("chartqa", 300)])
@pytest.mark.usefixtures("blank_references")
def test_each_protocol_gives_its_scorers_results(name, count):
    benchmark, cases = BUILT_IN.benchmarks[name], vectors(name)
    id_key, answer_key = benchmark.schema.required_keys
    ids = [number if benchmark.schema.id.base is int else f"{number}.jpg" for number in range(count)]
    run = [{id_key: key, answer_key: case["prediction"]} for key, case in zip(ids, cases, strict=True)]
    truth = [{id_key: key, "answers": case["references"]} for key, case in zip(ids, cases, strict=True)]
    assert set(benchmark.metric.protocols) - set(cases[0]["score"]) == ({"vlmevalkit"} if name == "gqa" else set())
    for protocol in cases[0]["score"]:
        items = benchlint.score(run, truth, benchmark=name, protocol=protocol).per_item()
        expected = [case["score"][protocol] for case in cases]
        assert [item[benchmark.metric.measure] for item in items] == pytest.approx(expected, abs=1e-4)
