"""References as people keep them."""

import json

import numpy as np
import pandas as pd
import pytest

import benchlint
from support import GOOD_LINES, RECORDS, cli, cli_json, put, truth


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


ANSWERS = [record["answers"] for record in truth()]
KEPT = {
    "lavis.json": [{"question_id": record["question_id"], "answer": record["answers"]} for record in truth()],
    "mmf.json": [{"dataset_name": "x", "has_answer": True}, *truth()],
    "text-ids.json": [record | {"question_id": str(record["question_id"])} for record in truth()],
    "keyed.json": {record["question_id"]: {"answers": record["answers"]} for record in truth()},
    "lists.json": {record["question_id"]: record["answers"] for record in truth()},
    "lines.jsonl": "\n".join(
        json.dumps({"answers": [{"answer": text} for text in it["answers"]], "question_id": it["question_id"]})
        for it in truth()
    ),
    "pandas.csv": pd.DataFrame(truth()).to_csv(),
    "numpy.csv": pd.DataFrame({"Question ID": [1, 2, 3], "answers": list(np.array(ANSWERS))}).to_csv(sep=";"),
}


@pytest.mark.parametrize("name", KEPT)
def test_every_shape_gives_the_same_score_and_digest(name):
    ours, plain = benchlint.score(RECORDS, put(name, KEPT[name])), benchlint.score(RECORDS, truth())
    assert (ours.measures, ours.signature) == (plain.measures, plain.signature)
    assert benchlint.check(RECORDS, questions=name).ok


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"sent": "On?", "label": {"yes": 1}}, "soft scores"),
        ({"question": "On?"}, "has no answers"),
        ({"question": "On?", "answers": None}, "has no answers"),
        ({"question": "On?", "answers": [""] * 10}, "has no answers"),
        ({"question": "On?", "answer": "yes"}, "--benchmark"),
    ],
)
def test_what_is_no_truth_is_refused_in_plain_words_and_serves_as_questions(more, reason):
    put("t.json", [{"question_id": key, **more} for key in (1, 2, 3)])
    with pytest.raises(benchlint.UsageError, match=reason):
        benchlint.score(RECORDS, "t.json")
    assert benchlint.check(RECORDS, questions="t.json").ok


@pytest.mark.parametrize(
    "labels",
    [
        "image,sun,bare soil,sky\na,0,1,1\n-b,0,1,0\n",
        ",image_id,sky,bare soil,sun\r\n0,a,True,True,False\r\n1,-b,False,True,False\r\n",
        "filename;sky;bare soil;sun\na;1;1;0\n-b;0;1;0\n",
        "a 1 1 0\n-b 0 1 0\n",
        "a\tsky\tbare soil\n-b\tbare soil\n",
        {"a": ["sky", "bare soil"], "-b": ["bare soil"]},
        [{"image_id": "a", "labels": ["sky", "bare soil"]}, {"image_id": "-b", "labels": ["bare soil"]}],
    ],
)
def test_the_true_concepts_in_every_shape(labels):
    result = benchlint.score(put("run.txt", GOOD_LINES), put("truth", labels), concepts=["sky", "bare soil", "sun"])
    assert (result["mf_samples"], round(result["map"], 2)) == (75, 91.67)


@pytest.mark.parametrize(("row", "reason"), [("a,1,,0", "truth.csv:2: .* a 0 or a 1"), (None, 'no column for "sun"')])
def test_a_table_of_flags_with_a_gap(row, reason):
    table = f"image,sky,sea,sun\n{row}\n-b,0,1,0\n" if row else "image,sky,sea\na,1,1\n-b,0,1\n"
    with pytest.raises(benchlint.UsageError, match=reason):
        benchlint.score(put("run.txt", GOOD_LINES), put("truth.csv", table), concepts=["sky", "sea", "sun"])


@pytest.mark.parametrize("gap", ["", "n/a"])
def test_a_gap_in_the_last_row_of_flags_with_no_concept_list(gap):
    benchlint.convert(put("run.txt", GOOD_LINES), "run.csv", concepts=["sky", "sea", "sun"])
    with pytest.raises(benchlint.UsageError, match=r"truth\.csv:3: .* a 0 or a 1"):
        benchlint.score("run.csv", put("truth.csv", f"image,sky,sea,sun\na,1,1,0\n-b,{gap},1,0\n"))


@pytest.mark.parametrize(
    ("benchmark", "cells"),
    [("chartqa", [("14",), ("it's",)]), ("docvqa", [("a", "b"), ("c",)]), ("docvqa", [{"a", "b"}, {"c"}])],
)
def test_answers_that_a_table_has_left_in_brackets(benchmark, cells):
    put("truth.csv", pd.DataFrame({"question_id": [1, 2], "answers": cells}).to_csv(index=False))
    with pytest.raises(benchlint.UsageError, match=r"truth\.csv:2:3: .* brackets and quotes"):
        benchlint.score({1: "a", 2: "c"}, "truth.csv", benchmark=benchmark)


def test_no_part_of_a_reference_is_passed_over():
    put("ids/a.txt", "a\n"), put("ids/b.txt", "b\n")
    with pytest.raises(benchlint.UsageError, match="--ids takes one file"):
        benchlint.check(put("run.txt", "a 0.5 1\n"), ids="ids/*.txt")
    item = {"question_id": 1, "answers": ["a", "a"]}
    with pytest.raises(benchlint.UsageError, match="all paths"):
        benchlint.score([{"question_id": 1, "answer": "a"}], [put("a.json", [item]), [item]])


def test_a_reference_in_brackets_is_text_unless_it_has_quotes():
    items = [{"questionId": 1, "answer": "[12]"}, {"questionId": 2, "answer": "['a', '[3]']"}]
    run = [{"questionId": 1, "answer": "[12]"}, {"questionId": 2, "answer": "[3]"}]
    assert benchlint.score(run, items, benchmark="docvqa")["anls"] == 100


def chart_parts(count):
    return [
        pd.DataFrame({"imgname": [f"{n}.png"], "query": [f"Bar {n}?"], "label": [str(10 * n)]}) for n in range(count)
    ]


def chart_run(count):
    return [{"question_id": n, "answer": str(10 * n)} for n in range(count)]


def test_numbered_parts_go_by_their_numbers():
    names = [put(f"parts/part-{n}.csv", part.to_csv(index=False)) for n, part in enumerate(chart_parts(12))]
    for parts in ("parts", sorted(names), names[::-1]):
        assert benchlint.score(chart_run(12), parts).measures["accuracy"] == 100


def test_a_part_that_is_given_twice_is_refused():
    name = put("human.csv", chart_parts(1)[0].to_csv(index=False))
    with pytest.raises(benchlint.UsageError, match="given twice"):
        benchlint.score(chart_run(2), [name, f"./{name}"])


def test_a_truth_may_be_several_frames():
    assert benchlint.score(chart_run(3), chart_parts(3)).measures["accuracy"] == 100
    with pytest.raises(benchlint.UsageError, match="cannot be used as the truth"):
        benchlint.score(chart_run(2), [*chart_parts(1), {"question_id": 1}])


@pytest.mark.parametrize("header", [True, False])
def test_lists_that_pandas_saved_with_their_index(header):
    ids = put("ids.csv", pd.Series(["a", "-b"], index=[7, 3]).to_csv(header=header))
    concepts = put("concepts.csv", pd.Series(["sky", "sea, calm"]).to_csv(header=header))
    run = benchlint.read(np.array([[1, 0], [0, 1]]), ids=ids, concepts=concepts)
    assert (run.ids, run.concepts) == (["a", "-b"], ("sky", "sea, calm"))


def test_a_matrix_against_a_medical_truth_is_told_to_convert():
    with pytest.raises(benchlint.UsageError, match="convert --to imageclef-medical"):
        benchlint.score(put("run.txt", GOOD_LINES), put("t.csv", "ID,CUIs\na,C1\n-b,C2\n"), concepts=["C1", "C2", "C3"])


def test_objects_in_a_cell_as_numpy_writes_them():
    answers = np.array([{"answer": text, "answer_id": 1} for text in ["} {", "} {", "} {", "it's"]])
    put("truth.csv", pd.DataFrame({"question_id": [1], "answers": [answers]}).to_csv())
    result = benchlint.score([{"question_id": 1, "answer": "it's"}], "truth.csv")
    assert result.item_columns()["references"] == [["} {", "} {", "} {", "it's"]]


def test_sole_references_that_were_all_lists_of_one():
    labels = pd.DataFrame({"imgname": ["a", "b"], "label": [["14"], ["it's"]]})
    run = [{"question_id": 0, "answer": "14"}, {"question_id": 1, "answer": "it's"}]
    assert benchlint.score(run, put("truth.csv", labels.to_csv())).measures["accuracy"] == 100


def test_a_long_first_record_of_metadata_costs_no_item_and_shifts_no_place():
    items = [{"question_id": key, "answers": ["a"] * 40} for key in (1, 2, 3)]
    lines = list(map(json.dumps, [{"dataset": "x" * 240}, *items]))
    assert benchlint.score(RECORDS, put("truth.json", "[" + ",\n".join(lines) + "]")).items == 3
    with pytest.raises(benchlint.UsageError, match=r"truth.json:5:1: .* repeated from truth.json:4:1"):
        benchlint.score(RECORDS, put("truth.json", "[" + ",\n".join([*lines, lines[-1]]) + "]"))


def test_a_truth_by_row_that_is_keyed_goes_by_its_keys():
    truth = pd.concat(chart_parts(12), ignore_index=True).sample(frac=1, random_state=0)
    assert benchlint.score(chart_run(12), put("truth.json", truth.to_json(orient="index"))).measures["accuracy"] == 100


def test_shards_with_a_hash_in_their_names():
    names = ["test-00000-of-00002-e2cd0b7a0f9eb20d.csv", "test-00001-of-00002-9a1c33b7a0f9eb2f.csv"]
    paths = [put(name, part.to_csv(index=False)) for name, part in zip(names, chart_parts(2), strict=True)]
    assert benchlint.score(chart_run(2), paths[::-1]).measures["accuracy"] == 100


def test_questions_in_the_right_order_do_not_vouch_for_the_truth():
    questions = pd.concat(chart_parts(3))
    run = [record | {"question": f"Bar {row}?"} for row, record in enumerate(chart_run(3))]
    with pytest.raises(benchlint.UsageError, match="cannot be matched"):
        benchlint.score(run, questions[::-1], questions=questions)


def test_parquet_without_any_wanted_column_still_has_its_rows():
    pd.concat(chart_parts(2)).to_parquet("truth.parquet", index=False)
    run = [record | {"lang": "en"} for record in chart_run(2)]
    assert benchlint.score(run, "truth.parquet", by="lang")["by"] == {"lang": {"en": 100}}
    pd.DataFrame({"type": "human_test", "question": ["a?", "b?"], "answer": "1"}).to_parquet("hub.parquet")
    assert benchlint.check(chart_run(2), questions="hub.parquet").ok


def test_a_byte_of_another_encoding_in_an_unused_key_hides_no_fault():
    record = b'{"imageId": "n1", "answer": "a", "note": "caf\xe9"}'
    clean = b", ".join(b'"%d": {"imageId": "n1", "answer": "a"}' % key for key in range(20))
    with pytest.raises(benchlint.UsageError, match=r"is repeated|not valid UTF-8"):
        benchlint.read_truth(put("truth.json", b'{%b, "77": %b, "77": %b, "78": %b}' % (clean, *[record] * 3)))
