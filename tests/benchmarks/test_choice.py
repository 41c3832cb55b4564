"""Multiple choice, yes or no, and OCRBench."""

import json

import pandas as pd
import pytest

import benchlint
from support import cli, cli_json, put, records, text_of

OPTIONS = ["fig", "plum", "lime"]
ANSWERS = ["The answer is (B).", "lime", "A or B", "C"]


def letters(*right, **more):
    return [{"question_id": row, "answer": it, "options": OPTIONS, **more} for row, it in enumerate(right, 1)]


def log(task, rows):
    return put(
        f"1_samples_{task}.jsonl", "".join(json.dumps({"doc_id": n, **row}) + "\n" for n, row in enumerate(rows))
    )


def table(name, rows):
    pd.DataFrame([{"index": n, "question": f"Question {n}?", **row} for n, row in enumerate(rows, 1)]).to_excel(
        name, index=False
    )
    return name


def harness_files():
    prompt = "Question {}?\nA. fig\nB. plum\nC. lime\nAnswer with the letter."
    pairs = list(zip(ANSWERS, "BCAA", strict=True))
    logged = [
        {"input": prompt.format(n), "filtered_resps": it, "target": right} for n, (it, right) in enumerate(pairs, 1)
    ]
    rows = [
        {**dict(zip("ABCD", [*OPTIONS, None], strict=True)), "prediction": it, "answer": right} for it, right in pairs
    ]
    return log("scienceqa_img", logged), table("m_ScienceQA_TEST.xlsx", rows)


def test_what_was_read_and_what_was_not():
    score = benchlint.score(records(*ANSWERS), letters(*"BCAA"))
    assert (score.benchmark, score["accuracy"], score["unread"]) == ("choice", 50, 1)
    assert [item["read"] for item in score.per_item()] == ["B", "C", None, "C"]
    assert score["warnings"] == {"unread-answer": 1}
    assert 'such as "A or B": 1 of 4. They count as wrong, which costs at most 25.00' in score["remarks"][0]


def test_the_likely_cause_of_unread_answers():
    assert "cut off" in benchlint.score(records("<think>The fig is"), letters("A"))["remarks"][0]


def test_both_harnesses_with_no_flags():
    first, second = harness_files()
    assert [run["accuracy"] for run in cli_json(f"compare {first} {second} --partial")["runs"]] == [50, 50]
    assert [run["accuracy"] for run in cli_json(f"compare {second} {first} --partial")["runs"]] == [50, 50]
    assert cli(f"convert {first} --partial -o run.json").code == 0
    assert json.loads(text_of("run.json")) == records(*ANSWERS, first=0)


def test_a_runs_own_list_of_options():
    run = [{"id": "a", "said": "lime", "gold": "C", "offered": str([OPTIONS])}]
    keys = {"id_key": "id", "answer_key": "said", "truth_key": "gold", "benchmark": "choice"}
    assert [benchlint.score(run, **keys, options_key=key)["accuracy"] for key in ("offered", None)] == [100, 0]


def test_a_truth_of_numbers_is_refused():
    with pytest.raises(benchlint.UsageError, match=r'<truth>:1:1: .* no options. letters, such as "0"'):
        benchlint.score(records("A", "B"), letters(0, 1))


def test_rotations_need_a_name_and_then_all_must_be_right():
    rows = [
        {"index": index, "A": "x", "B": "y", "answer": "A", "prediction": it}
        for index, it in [(1, "A"), (1_000_001, "B"), (2, "A")]
    ]
    assert "--benchmark mmbench" in cli(f"score {table('m.xlsx', rows)}").err
    report = cli_json("score m.xlsx --benchmark mmbench")
    assert (report["accuracy"], report["accuracy_by_row"]) == (50, pytest.approx(200 / 3))


def test_a_log_without_the_index_of_its_rotations():
    done = cli(f"score {log('mmbench_en_dev', [{'target': 'A', 'filtered_resps': 'A'}])} --partial")
    assert (done.code, "lacks the integer index" in done.err) == (2, True)


def test_mmmu_has_open_questions_and_worked_examples():
    kinds = [
        ("dev", "multiple-choice", "A", "B"),
        ("validation", "open", "1.5", "So it is 1.50"),
        ("validation", "multiple-choice", "B", "y"),
    ]
    rows = [
        {
            "id": f"{split}_{n}",
            "split": split,
            "question_type": kind,
            "A": "x",
            "B": "y",
            "answer": right,
            "prediction": said,
        }
        for n, (split, kind, right, said) in enumerate(kinds)
    ]
    report = cli_json(f"score {table('m_MMMU_DEV_VAL.xlsx', rows)} --partial")
    assert (report["items"], report["accuracy"], report["other_protocols"]["official"]) == (2, 100, 50)
    assert cli("convert m_MMMU_DEV_VAL.xlsx --partial -o run.json").code == 0
    assert json.loads(text_of("run.json")) == {"validation_1": "So it is 1.50", "validation_2": "y"}


def test_f1_is_pooled_in_every_breakdown_and_a_row_counts_for_each_category():
    cases = [
        ("yes", "Yes.", "random,popular"),
        ("yes", "I cannot tell", "random"),
        ("no", "yes", "popular"),
        ("no", "no", "popular"),
    ]
    rows = [{"answer": right, "prediction": said, "category": names} for right, said, names in cases]
    report = cli_json(f"score {table('m_POPE.xlsx', rows)} --partial")
    figures = [report[name] for name in ("f1", "accuracy", "precision", "recall", "yes_share")]
    assert figures == pytest.approx([200 / 3, 60, 200 / 3, 200 / 3, 60])
    assert report["per_category"] == pytest.approx({"popular": 200 / 3, "random": 200 / 3})


def mme(*cases):
    rows = []
    for category, image, right, said in cases:
        key = "mme_cognition_score" if category == "code_reasoning" else "mme_perception_score"
        rows.append(
            {"target": right, "filtered_resps": said, key: {"category": category, "question_id": image, "score": 1.0}}
        )
    return log("mme", rows)


PAIRS = [
    ("count", "1.png", "Yes", "yes"),
    ("count", "1.png", "No", "no"),
    ("count", "2.png", "Yes", "no"),
    ("count", "2.png", "No", "no"),
]


def test_mme_adds_up_its_categories():
    name = mme(*PAIRS, ("code_reasoning", "1.png", "Yes", "yes"), ("code_reasoning", "1.png", "No", "yes"))
    report = cli_json(f"score {name} --partial")
    assert [report[name] for name in ("total", "perception", "cognition", "clusters")] == [175, 125, 50, 3]
    assert (report["per_category"], report["logged"]["value"]) == ({"code_reasoning": 50, "count": 125}, 400)
    assert 0 <= report["intervals"]["total"][0] < 175 < report["intervals"]["total"][1] <= 400


def test_an_mme_image_with_one_question():
    put("run.jsonl", text_of(mme(*PAIRS[:3])))
    done = cli("score run.jsonl --benchmark mme")
    assert (done.code, "run.jsonl:3:1: this image has 1 question" in done.err) == (2, True)


def test_ocrbench_keeps_the_case_of_formulas():
    kinds = ["Regular Text Recognition", "Handwritten Mathematical Expression Recognition"]
    rows = [{"answer": "['a B']", "prediction": "It says a b.", "category": kind} for kind in kinds]
    assert cli_json(f"score {table('m_OCRBench.xlsx', rows)} --partial")["per_category"] == dict(
        zip(kinds, [100, 0], strict=True)
    )


def test_normalize_shows_what_is_read():
    assert [
        benchlint.normalize("So, **(C)** it is: the answer is C.", benchmark="choice"),
        benchlint.normalize("No, never.", benchmark="pope"),
    ] == ["C", "no"]


def test_the_unsafe_fixes_leave_the_letters_of_a_run_that_is_taken_for_vqa():
    put("run.json", records("B. a cat", "The answer is C, as A needs a clear sky.", "The circle.", "(C)"))
    before = text_of("run.json")
    assert cli("check run.json --fix --unsafe-fixes")[0] == 0
    assert text_of("run.json") == before
    cli("check run.json --fix --unsafe-fixes --benchmark vqa")
    assert "b. a cat" in text_of("run.json")
