"""The files of lmms-eval, VLMEvalKit and LLaVA, with no flags."""

import json

import pandas as pd
import pytest

import benchlint
from support import cli, cli_json, put, text_of

QUESTIONS = ["Is it on?", "How many?", "How many dogs?"]
ANSWERS = ["yes", "2", "3"]
PREDICTIONS = ["Yes", "2", "nan"]
PANELS = [
    {"question_id": 70 + row, "image_id": "ab"[row > 0], "question": QUESTIONS[row].lower(), "answers": [text] * 10}
    for row, text in enumerate(ANSWERS)
]
GQA = {f"0{row}": {"imageId": "n1", "question": QUESTIONS[row], "answer": text} for row, text in enumerate(ANSWERS)}


def lines(name, records):
    return put(name, "".join(json.dumps(record) + "\n" for record in records))


def log(name, more=lambda row: {}, rows=(2, 0, 1)):
    common = [{"doc_id": row, "target": "answer", "input": f"Q: {QUESTIONS[row]}\nBe brief."} for row in rows]
    return lines(name, [it | {"filtered_resps": [PREDICTIONS[it["doc_id"]]]} | more(it["doc_id"]) for it in common])


def llava(name, ids, rows=(0, 1, 2)):
    extra = {"answer_id": "x", "model_id": "m", "metadata": {}}
    return lines(
        name,
        [
            {"question_id": ids[row], "prompt": f"{QUESTIONS[row]}\nBe brief.", "text": PREDICTIONS[row], **extra}
            for row in rows
        ],
    )


def workbook(name, index, answers=ANSWERS):
    frame = pd.DataFrame({"index": index, "question": QUESTIONS, "answer": answers, "prediction": PREDICTIONS})
    if name.endswith("xlsx"):
        frame.to_excel(name, index=False, engine="openpyxl")
    else:
        put(name, frame.to_json(orient="records") if name.endswith("json") else frame.to_csv(sep="\t", index=False))
    return name


def with_targets(row):
    return {"target": ANSWERS[row], "exact_match": 1.0}


@pytest.mark.parametrize(
    "more",
    [
        lambda row: {"submission": {"question_id": 70 + row, "answer": "normalized"}},
        lambda row: {"submission": {"image": f"{70 + row}.jpg"}, "filtered_resps": PREDICTIONS[row]},
        lambda row: {"doc": {"question_id": 70 + row}},
        lambda row: {},
    ],
    ids=["submission", "OK-VQA from 0.7", "up to 0.3.5", "by row"],
)
def test_lmms_eval_in_its_versions(more):
    run = benchlint.read(log("1_samples_vqav2_val_lite.jsonl", more), questions=PANELS)
    assert dict(zip(run.ids, run.answers, strict=True)) == {70: "Yes", 71: "2", 72: "nan"}


def test_a_log_is_scored_by_its_own_references_and_says_what_it_logged():
    report = cli_json(f"score {log('1_samples_gqa_lite.jsonl', with_targets)} --per-item items.json")
    assert (report["benchmark"], round(report["accuracy"], 2)) == ("gqa", 66.67)
    assert report["logged"] == {"value": 100, "differing": 1}
    assert [(it["accuracy"], it["logged"]) for it in json.loads(text_of("items.json"))][2] == (0, 100)


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        ("score 1_samples_gqa.jsonl", 1, "12,578"),
        ("score 1_samples_gqa.jsonl --partial", 0, "partial"),
        ("score 1_samples_gqa_ru.jsonl", 2, "--benchmark"),
        ("score gap_samples_gqa_lite.jsonl", 1, "missing-id"),
        ("score 1_samples_vqav2_val_lite.jsonl", 2, "--truth"),
        ("score 1_samples_vqav2_val_lite.jsonl --truth reversed.json", 2, "not about the question"),
        ("score 1_samples_gqa.jsonl --truth reversed.json", 2, "--benchmark"),
        ("convert 1_samples_gqa_ru.jsonl --benchmark gqa -o out.json", 2, "--questions"),
    ],
)
def test_without_proof_or_completeness_there_is_no_score_and_no_upload(arguments, code, says):
    log("1_samples_gqa.jsonl", with_targets), log("1_samples_gqa_ru.jsonl", with_targets)
    log("gap_samples_gqa_lite.jsonl", with_targets, rows=(0, 2)), log("1_samples_vqav2_val_lite.jsonl")
    put("reversed.json", PANELS[::-1])
    done = cli(arguments)
    assert (done.code, says in done.out + done.err) == (code, True)


@pytest.mark.parametrize("suffix", ["xlsx", "tsv", "json"])
def test_vlmevalkit_in_its_containers(suffix):
    name = workbook(f"my_model_TextVQA_VAL.{suffix}", [70, 71, 72], [str([text] * 10) for text in ANSWERS])
    result = benchlint.score(name, partial=True)
    assert [(it["question_id"], it["accuracy"]) for it in result.per_item()] == [(70, 100), (71, 100), (72, 0)]


@pytest.mark.parametrize("index", [[0, 1, 2], [1, 2, 3], [9, 5, 7]])
def test_vlmevalkits_index_is_proved_or_gives_way_to_the_question(index):
    assert benchlint.read(workbook("run.xlsx", index), questions=GQA).ids == ["00", "01", "02"]


def test_llavas_ids_are_real_or_counters_or_images():
    assert benchlint.read(llava("a.jsonl", list(GQA)), questions=GQA).ids == list(GQA)
    names = [f"VizWiz_test_{number}.jpg" for number in (7, 5, 3)]
    asked = [{"question_id": row, "image": names[row], "text": f"{QUESTIONS[row]}\nBe brief."} for row in (2, 1, 0)]
    assert benchlint.read(llava("a.jsonl", [0, 1, 2]), questions=asked).ids == names
    shards = [llava("0.jsonl", "abb", rows=[2]), llava("1.jsonl", "abb", rows=[0, 1])]
    benchlint.convert(shards, "out.json", questions=PANELS)
    assert benchlint.read("out.json").ids == [72, 70, 71]


def test_llava_needs_something_to_tell_its_benchmark():
    llava("a.jsonl", [1, 2, 3])
    assert (cli("check a.jsonl").code, cli("convert a.jsonl --answer-key text -o out.json").code) == (2, 0)
    questions = lines("q.jsonl", [{"question_id": str(key), "image": "n1.jpg", "text": "?"} for key in (1, 2, 3)])
    assert "--benchmark" in cli(f"check a.jsonl --questions {questions}").err


def test_image_ids_are_named_as_such():
    bare = [{key: record[key] for key in ("question_id", "image_id", "answers")} for record in PANELS]
    with pytest.raises(benchlint.UsageError, match=r"ids of images.*--questions"):
        benchlint.score(llava("a.jsonl", "abb"), bare, benchmark="textvqa")
    run = [{"question_id": 7, "answer": text} for text in ANSWERS]
    (finding,) = benchlint.check(run, questions=[record | {"image_id": 7} for record in PANELS]).findings
    assert ("images" in finding.message, "--on-conflict" in finding.remedy) == (True, False)


def test_harnesses_are_compared_without_a_reference():
    runs = [workbook("m_ChartQA_TEST.xlsx", [1, 2, 3]), log("1_samples_chartqa.jsonl", with_targets)]
    for order in (runs, runs[::-1]):
        assert benchlint.compare(order, partial=True)[1].versus_first["accuracy"].tied == 3


def test_a_hook_needs_a_glob_for_them_and_never_rewrites_them():
    before = text_of(log("logs/1_samples_gqa_lite.jsonl", with_targets, rows=(0, 0, 1)))
    assert cli_json("check --only-runs .")["files"] == []
    put("benchlint.toml", '[[runs]]\nfiles = ["logs/*.jsonl"]\n')
    assert cli_json("check . --fix --unsafe-fixes")["files"][0]["counts"] == {"duplicate-id": 1, "answer-style": 2}
    assert text_of("logs/1_samples_gqa_lite.jsonl") == before


def test_a_suffix_in_capitals_does_not_hide_the_data_set():
    assert benchlint.score(log("1_samples_textvqa_val_lite.JSONL"), PANELS)["benchmark"] == "textvqa"


@pytest.mark.parametrize(("row", "rule"), [("x", "id-type"), (2**63, "limit"), (-(2**63) - 1, "limit")])
def test_a_row_that_is_no_row(row, rule):
    name = log("1_samples_gqa_lite.jsonl", lambda at: with_targets(at) | {"doc_id": row if at == 1 else at})
    with pytest.raises(benchlint.InvalidRunError, match=rf":3:12: {rule}"):
        benchlint.score(name)


def test_ids_of_a_harness_may_be_of_both_types_but_not_of_any_size():
    assert benchlint.score(workbook("a.json", [1, "b", 3]), benchmark="gqa").items == 3
    put("a.json", text_of("a.json").replace('"b"', "9" * 19))
    assert benchlint.check("a.json", benchmark="gqa").counts["limit"] == 1


def test_the_truth_is_never_taken_for_the_answer():
    rows = [{"index": 1, "question": "How many?", "answer": "14", "prediction": "3"}]
    with pytest.raises(benchlint.UsageError, match="keeps the truth"):
        benchlint.score(rows, benchmark="chartqa", answer_key="answer")


def test_an_answer_that_a_spreadsheet_made_a_date_is_refused():
    rows = {"index": [1], "question": ["When?"], "answer": ["3/4"], "prediction": [pd.Timestamp("2026-03-04")]}
    pd.DataFrame(rows).to_excel("m_ChartQA_TEST.xlsx", index=False)
    with pytest.raises(benchlint.InvalidRunError, match="a date"):
        benchlint.score("m_ChartQA_TEST.xlsx", partial=True)


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_excel])
def test_a_log_that_was_saved_as_a_table_scores_the_same(save):
    name = log("1_samples_gqa_lite.jsonl", with_targets)
    table = name.replace("jsonl", "csv" if save is pd.DataFrame.to_csv else "xlsx")
    save(pd.read_json(name, lines=True, dtype=False), table)
    report = cli_json(f"score {table}")
    assert (round(report["accuracy"], 2), report["logged"]) == (66.67, {"value": 100, "differing": 1})


@pytest.mark.parametrize("index", [[0, 1, 2], [2502, 2500, 2501]])
def test_an_index_that_only_counts_is_not_written_as_textvqas_ids(index):
    name = workbook("mine.tsv", index)
    done = cli(f"convert {name} --benchmark textvqa -o out.json")
    assert (done.code, "--questions" in done.err) == (2, True)
    assert benchlint.read(workbook("mine.tsv", [34602, 34603, 34604]), benchmark="textvqa").ids[0] == 34602


@pytest.mark.parametrize("inputs", ["real.json log.jsonl", "log.jsonl real.json"])
def test_rows_are_never_merged_with_real_ids(inputs):
    put("real.json", [{"question_id": 9001, "answer": "a"}]), log("log.jsonl")
    done = cli(f"convert {inputs} --benchmark vqa -o out.json")
    assert (done.code, "log.jsonl has rows of the split" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("image", "keys"), [("documents/a{}.png", "questionId"), ("test/VizWiz_test_0000000{}.jpg", "image")]
)
def test_the_images_in_llavas_questions_tell_the_benchmark(image, keys):
    asked = [{"question_id": row, "image": image.format(row), "text": text} for row, text in enumerate(QUESTIONS)]
    run = benchlint.read(llava("answers.jsonl", [0, 1, 2]), questions=lines("questions.jsonl", asked))
    assert run.keys == (keys, "answer")


def test_a_gqa_upload_is_checked_against_llavas_questions():
    asked = lines("questions.jsonl", [{"question_id": "01", "image": "n1.jpg", "text": "Is it on?"}])
    assert benchlint.check([{"questionId": "01", "prediction": "yes"}], questions=asked, submission=True).ok
