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
    for options, reason in (
        ({"questions": TRUTH[::-1]}, 'not about the question "How many'),
        ({"questions": [{"question_id": 70}, {"question_id": 71}]}, "their texts"),
        ({}, "pass --questions"),
    ):
        with pytest.raises(benchlint.UsageError, match=reason):
            benchlint.write(ROWS, "out.json", **OWN, **options)


def test_runs_without_ids_are_never_merged_and_compared_only_with_proof():
    assert [result["accuracy"] for result in benchlint.compare([ROWS, ROWS], **OWN)] == [50, 50]
    with pytest.raises(benchlint.UsageError, match="cannot be matched"):
        benchlint.compare([ROWS, ROWS[::-1]], **OWN)
    with pytest.raises(benchlint.UsageError, match="cannot be merged"):
        benchlint.convert([ROWS[:1], ROWS[1:]], "out.json", questions=TRUTH, **OWN)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_where_questions_repeat_the_references_choose_the_join(order):
    dates = ["1 May", "2 June", "3 July", "4 March"]
    truth = [{"questionId": key, "question": "What is the date?", "answers": [it]} for key, it in enumerate(dates)]
    run = [
        {"index": index, "question": "What is the date?", "answer": str([dates[row]]), "prediction": dates[row]}
        for index, row in enumerate(order, 1)
    ]
    assert benchlint.score(run, truth, partial=True)["anls"] == 100
