"""Runs that carry their references, or lack their ids."""

import pytest

import benchlint
from support import put, truth

OWN = {"answer_key": "out", "truth_key": "gold"}
ROWS = [
    {"question": "Is it on?", "out": "yes", "gold": ["yes"] * 4},
    {"question": "How many?", "out": "3", "gold": ["2"] * 4},
]
TRUTH = [{"question_id": 70 + row, "question": it["question"], "answers": it["gold"]} for row, it in enumerate(ROWS)]


def test_a_run_is_scored_by_its_own_references_under_nested_keys():
    run = [{"item": {"id": 1, "gold": ["yes"] * 4}, "out": {"text": "yes"}}]
    assert benchlint.score(run, id_key="item.id", answer_key="out.text", truth_key="item.gold")["accuracy"] == 100
    table = put("run.csv", "out,gold\nyes,\"['yes', 'yes', 'yes', 'yes']\"\n")
    assert benchlint.score(table, **OWN)["accuracy"] == 100


@pytest.mark.parametrize(
    ("options", "reason"), [({"truth_key": "answer"}, "own key"), ({"truth_key": "gould"}, "gold")]
)
def test_a_truth_key_that_cannot_be_meant(options, reason):
    with pytest.raises(benchlint.UsageError, match=reason):
        benchlint.score([{"question_id": 1, "answer": "a", "gold": ["a", "a"]}], **options)


def test_a_given_truth_wins_and_the_differences_are_counted():
    run = [row | {"question_id": key} for key, row in enumerate(ROWS)]
    result = benchlint.score(run, truth({0: ["yes"] * 4, 1: ["3"] * 4}), **OWN)
    assert (result["accuracy"], result["remarks"][0].startswith("On 1 of 2 items")) == (100, True)


def test_rows_become_ids_only_with_proof():
    assert benchlint.read(ROWS, questions=TRUTH, **OWN).ids == [70, 71]
    assert benchlint.read(ROWS, questions=TRUTH[::-1], **OWN).ids == [70, 71]
    for options, reason in (
        ({"questions": [item | {"question": "Why?"} for item in TRUTH]}, 'not about the question "Why'),
        ({"questions": [{"question_id": 70}, {"question_id": 71}]}, "their texts"),
        ({}, "pass --questions"),
    ):
        with pytest.raises(benchlint.UsageError, match=reason):
            benchlint.write(ROWS, "out.json", **OWN, **options)


def test_runs_without_ids_are_merged_and_compared_only_with_proof():
    assert [result["accuracy"] for result in benchlint.compare([ROWS, ROWS], **OWN)] == [50, 50]
    with pytest.raises(benchlint.UsageError, match="cannot be matched"):
        benchlint.compare([ROWS, [row | {"question": "Why?", OWN["truth_key"]: "x"} for row in ROWS]], **OWN)
    with pytest.raises(benchlint.UsageError, match="cannot be merged"):
        benchlint.convert([ROWS[:1], ROWS[1:]], "out.json", **OWN)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_where_questions_repeat_the_references_choose_the_join(order):
    dates = ["1 May", "2 June", "3 July", "4 March"]
    truth = [{"questionId": key, "question": "What is the date?", "answers": [it]} for key, it in enumerate(dates)]
    run = [
        {"index": index, "question": "What is the date?", "answer": str([dates[row]]), "prediction": dates[row]}
        for index, row in enumerate(order, 1)
    ]
    assert benchlint.score(run, truth, partial=True)["anls"] == 100


def without_ids(rows, **more):
    return [{"question": f"What is on sign {row}?", "answer": f"w{row}", **more} for row in rows]


def signs(rows):
    return [{"question_id": 50 + n, "question": f"What is on sign {n}?", "answers": [f"w{n}"] * 4} for n in rows]


@pytest.mark.parametrize("rows", [[0, 1, 2], [2, 0, 1]])
def test_a_run_without_ids_is_joined_by_row_or_question(rows):
    assert benchlint.score(without_ids(rows), signs(range(3)))["accuracy"] == 100
    assert benchlint.check(without_ids(rows), questions=signs(range(3))).counts == {"missing-key": 1}


def test_or_by_image_where_questions_repeat():
    truth = [item | {"question": "What is it?", "image_id": row} for row, item in enumerate(signs(range(3)))]
    run = [{"question": "What is it?", "image_id": row, "answer": f"w{row}"} for row in (1, 2, 0)]
    assert benchlint.score(run, truth)["accuracy"] == 100


def test_such_runs_are_merged_by_the_files_of_the_questions():
    same = {"question": "What is it?"}
    files = [
        put(name, [item | same for item in signs(rows[:1])] + signs(rows[1:]))
        for name, rows in [("a.json", [0, 1]), ("b.json", [2, 3])]
    ]
    runs = [put(f"run{row}.json", without_ids([row], **same) + without_ids([row + 1])) for row in (2, 0)]
    benchlint.convert(runs, "both.json", questions=files)
    assert benchlint.read("both.json").records() == [{"question_id": 50 + n, "answer": f"w{n}"} for n in (2, 3, 0, 1)]


def test_the_id_key_also_names_the_truths():
    truth = [{"i": 3, "answers": ["a"] * 4}]
    assert benchlint.score([{"i": 3, "answer": "a"}], truth, id_key="i")["accuracy"] == 100
