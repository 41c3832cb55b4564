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
from support import cli, cli_json, put, records, truth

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


def gqa(*references):
    run = [{"questionId": f"q{row}", "prediction": "oak"} for row in range(len(references))]
    return run, [{"questionId": f"q{row}", "imageId": "i", "answer": it} for row, it in enumerate(references)]


@pytest.mark.parametrize("gap", [float("nan"), None, "", "  "])
def test_a_gap_is_no_reference_but_only_where_it_is_scored(gap):
    run, reference = gqa("oak", gap, "elm")
    put("truth.json", json.dumps(reference).replace("}, ", "},\n"))
    with pytest.raises(benchlint.UsageError, match=r"truth\.json:2:\d+: .* this record has no answers"):
        benchlint.score(run, "truth.json")
    assert benchlint.score(run[::2], "truth.json", partial=True)["accuracy"] == 50


@pytest.mark.parametrize("word", ["N/A", "None", "null", "nan"])
def test_a_column_of_placeholders_is_no_truth(word):
    with pytest.raises(benchlint.UsageError, match=f'all "{word}"'):
        benchlint.score(*gqa(word, word))
    assert benchlint.score(*gqa(word, "oak"))["accuracy"] == 50


@pytest.mark.parametrize(
    ("cells", "spelling"),
    [
        (["[oak, an oak]"] * 5, "in brackets"),
        (["{oak}"] * 9 + ["oak"], "in brackets"),
        (['c("oak", "an oak")'] * 2 + ["oak"] * 8, "as R spells"),
        (["oak|an oak"] * 2 + ["oak"] * 8, r"joined by \|"),
    ],
)
def test_lists_in_a_spelling_that_is_not_read(cells, spelling):
    with pytest.raises(benchlint.UsageError, match=f"seem to be lists {spelling}"):
        benchlint.score(*gqa(*cells))


@pytest.mark.parametrize(
    "cells", [["oak, elm; ash"] * 9, ["<b>oak</b>"] * 9, ["[1]"] * 4 + ["x"] * 5, ["a|b"] + ["x"] * 8]
)
def test_what_is_no_packing(cells):
    assert benchlint.score(*gqa(*cells, "oak"))["accuracy"] == 10


def test_answers_in_a_databases_brackets():
    put("samples_chartqa_lite.csv", "doc_id,target,filtered_resps\n" + "".join(f"{n},{n},[{n}]\n" for n in range(5)))
    done = cli("score samples_chartqa_lite.csv")
    assert (done.code, "seem to be lists" in done.err) == (1, True)
    assert cli_json("score samples_chartqa_lite.csv --answer-key filtered_resps")["accuracy"] == 0


def asked(order, prompt="{} Answer briefly."):
    questions = [f"What is on sign {row}?" for row in range(6)]
    run = [
        {"question_id": row, "prompt": prompt.format(questions[other]), "answer": "a"}
        for row, other in enumerate(order)
    ]
    return run, [{"question_id": row, "question": text, "answers": ["a"] * 4} for row, text in enumerate(questions)]


def test_ids_are_tested_against_the_runs_own_prompts():
    with pytest.raises(benchlint.UsageError, match="many records are about other questions"):
        benchlint.score(*asked([5, 4, 3, 2, 1, 0]))
    assert benchlint.score(*asked([1, 0, 2, 3, 4, 5]))["accuracy"] == 100
    assert benchlint.score(*asked([5, 4, 3, 2, 1, 0], "Was steht da?"))["accuracy"] == 100


def test_bare_rows_against_one_file_that_begins_with_the_second_part():
    parts = [{"type": f"{kind}_test", "question": "Q?", "answer": kind} for kind in ("human", "augmented")]
    run = records("human", "augmented", first=0)
    assert benchlint.score(run, parts)["accuracy"] == 100
    with pytest.raises(benchlint.UsageError, match="which part of the reference comes first"):
        benchlint.score(run, parts[::-1])


@pytest.mark.parametrize("other", [{"pred": 9}, {"pred": "9.5"}, {"result": "no"}, {"qwen_ans": "no"}, {"out": "no"}])
@pytest.mark.parametrize("flags", ["", "--truth-key gold"])
def test_an_answer_beside_an_output_may_be_the_truth(other, flags):
    put("run.json", [{"question_id": 1, "answer": "yes", "gold": ["yes"] * 4, **other}])
    done = cli(f"convert run.json {flags} -o -")
    assert (done.code, f"--answer-key {next(iter(other))} " in done.err) == (1, True)
    assert cli(f"convert run.json {flags} --answer-key answer -o -").code == 0


@pytest.mark.parametrize("key", ["gt_answer", "multiple_choice_answer", "fullAnswer", "answer_id", "layout", "timeout"])
def test_keys_that_are_no_outputs(key):
    assert benchlint.check([{"question_id": 1, "answer": "yes", key: "no"}]).counts == {"unknown-key": 1}


@pytest.mark.parametrize(
    "command",
    [
        "score run.json --truth-key gold",
        "convert run.json --truth-key gold -o -",
        "convert run.json --questions t.json -o -",
    ],
)
def test_an_answer_that_is_always_right(command):
    put("t.json", truth({row: [f"w{row}"] * 4 for row in range(20)}))
    put("run.json", [{"question_id": n, "answer": f"w{n}", "gold": [f"w{n}"] * 4, "llava": f"x{n}"} for n in range(20)])
    done = cli(command)
    assert (done.code, "among the references every time" in done.err) == (1, True)


def about_images(images, types):
    rows = enumerate(zip(images, types, strict=True))
    reference = [
        {"question_id": n, "answers": ["a"] * 4, "image_id": image, "answer_type": kind} for n, (image, kind) in rows
    ]
    return records(*["a"] * len(reference), first=0), reference


def test_images_and_types_are_used_however_they_are_spelt():
    images = [spell(500 + n) for n in range(20) for spell in (int, float, "{}.0".format)]
    score = benchlint.score(*about_images(images, [1, 1.0, "1"] * 20))
    assert (score.clusters, score["per_answer_type"], score.notes) == (20, {"1": 100}, ())


def test_a_column_that_only_some_items_have_is_named():
    score = benchlint.score(*about_images([None, *range(29)], [*["x"] * 28, None, ""]))
    assert [note.partition(",")[0] for note in score.notes] == [
        "1 of 30 items have no readable image_id",
        "2 of 30 items have no readable answer_type",
    ]


def test_types_that_are_null_in_the_first_record():
    run, reference = gqa("oak", "oak")
    reference[0]["types"], reference[1]["types"] = None, {"structural": "query", "semantic": "obj"}
    assert benchlint.score(run, put("truth.json", reference))["per_structural_type"] == {"query": 100}


def test_a_sheet_that_is_passed_over_is_named():
    with pd.ExcelWriter("run.xlsx") as book:
        pd.DataFrame(records("a")).to_excel(book, sheet_name="first")
        pd.DataFrame([{"qid": 2, "text": "b"}]).to_excel(book, sheet_name="second")
    assert 'and not sheet "second"' in cli("convert run.xlsx -o -").err
