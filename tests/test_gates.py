"""What must hold of the items, whatever their benchmark, harness and container."""

import contextlib
import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import benchlint
from support import put, records

PLAIN = ["yes", "red car", "2", "é"]
TRICKY = [
    "007",
    "25%",
    "1.50",
    "None",
    "nan",
    "",
    " x ",
    "11-Jul",
    "#NAME?",
    "=1",
    "a, b",
    "it's",
    "[12]",
    "TRUE",
    "a\nb",
]
# The keys of the id, the answer and the references, the type of the id, and how many references there are.
LAYOUTS = {
    "vqa": ("question_id", "answer", "answers", int, 4),
    "vizwiz": ("image", "answer", "answers", "{}.jpg".format, 4),
    "docvqa": ("questionId", "answer", "answers", int, 2),
    "gqa": ("questionId", "prediction", "answer", "0{}".format, None),
    "chartqa": ("question_id", "answer", "label", int, None),
}


def copies(rows, name):
    """The same table in each container, and in frames that have been through CSV."""
    frame = pd.DataFrame(rows)
    as_text = frame.map(lambda cell: str(cell) if isinstance(cell, list) else cell)
    frame.to_parquet(f"{name}.parquet")
    as_text.to_parquet(f"{name}-text.parquet")
    as_text.to_excel(f"{name}.xlsx", index=False, engine="openpyxl")
    return [
        put(f"{name}.json", rows),
        put(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows)),
        put(f"{name}.csv", frame.to_csv(index=False)),
        put(f"{name}.tsv", frame.to_csv(sep="\t")),
        *(f"{name}{ending}" for ending in (".parquet", "-text.parquet", ".xlsx")),
        rows,
        frame,
        as_text,
        frame.to_dict("list"),
        pa.Table.from_pylist(rows),
    ]


@st.composite
def tables(draw, texts):
    benchmark, harness = draw(st.sampled_from(list(LAYOUTS))), draw(st.sampled_from([None, "lmms-eval", "VLMEvalKit"]))
    id_key, answer_key, truth_key, id_of, count = LAYOUTS[benchmark]
    run, reference = [], []
    for row in range(draw(st.integers(1, 4))):
        answer, question = draw(texts), f"Question {row}?"
        right = draw(texts if count is None else st.lists(texts, min_size=count, max_size=count))
        reference.append({id_key: id_of(row), "question": question, truth_key: right})
        if harness == "lmms-eval":
            run.append({"doc_id": row, "input": question, "target": right, "filtered_resps": [answer]})
        elif harness:
            run.append({"index": row, "question": question, "answer": right, "prediction": answer})
        else:
            run.append({id_key: id_of(row), answer_key: answer})
    return benchmark, run, None if harness else reference


def outcomes(benchmark, run, reference):
    """Each copy's scores and the truth's digest, or None for a refusal."""
    pairs = [(copy, reference) for copy in copies(run, "run")]
    pairs += [(run, copy) for copy in copies(reference, "truth")] if reference else []
    results = []
    for pair in pairs:
        results.append(None)
        with contextlib.suppress(benchlint.BenchlintError):
            score = benchlint.score(*pair, benchmark=benchmark)
            results[-1] = (
                tuple(item["prediction"] for item in score.per_item()),
                score.signature,
                *score.measures.values(),
            )
    return results


@given(tables(st.sampled_from(PLAIN + TRICKY)))
def test_a_table_has_one_result_in_every_container_or_is_refused(table):
    assert len(set(outcomes(*table)) - {None}) <= 1


@settings(max_examples=20)
@given(tables(st.sampled_from(PLAIN)))
def test_and_a_plain_one_is_never_refused(table):
    results = outcomes(*table)
    assert None not in results
    assert len(set(results)) == 1


@pytest.mark.parametrize("cell", ["11-Jul", "#NAME?", "2.62E+08"])
def test_a_retyped_cell_is_refused_in_a_harnesss_table_too(cell):
    report = benchlint.check(put("m_ChartQA_TEST.csv", f"index,question,answer,prediction\n0,Q?,7,{cell}\n"))
    assert report.counts["answer-type"] == 1


@pytest.mark.parametrize("name", ["truth.json", "truth.xlsx", "truth.parquet"])
def test_a_number_is_a_label_on_chartqa(name):
    frame = pd.DataFrame({"query": ["a?", "b?", "c?"], "label": [14, 0.57, 0]})
    {"json": lambda path: frame.to_json(path, orient="records"), "xlsx": frame.to_excel, "parquet": frame.to_parquet}[
        name.split(".")[1]
    ](name)
    score = benchlint.score(records("14", "0.57", "0", first=0), name)
    assert [item["references"] for item in score.per_item()] == [["14"], ["0.57"], ["0"]]


def test_no_concepts_may_be_a_gap():
    frame = pd.read_csv(io.StringIO("ID,CUIs\na,C1;C2\nb,\n"))
    assert benchlint.score(frame, frame)["f1"] == 100
