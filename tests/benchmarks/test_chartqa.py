import pytest

import benchlint
from support import put, records

HUMAN = [{"imgname": "a.png", "query": "How many bars?", "label": "14"}]
AUGMENTED = [{"imgname": "b.png", "query": "Which year?", "label": "[2014, 2016]"}]


@pytest.mark.parametrize("files", ["test_*.json", ["test_augmented.json", "test_human.json"]])
def test_the_human_half_comes_first_and_both_are_shown(files):
    put("test_human.json", HUMAN), put("test_augmented.json", AUGMENTED)
    result = benchlint.score(records("14.5", "2016", first=0), files)
    assert (result.benchmark, result["per_split"]) == ("chartqa", {"test_human": 100, "test_augmented": 0})
    assert result["other_protocols"] == {"vlmevalkit": 100}


@pytest.mark.parametrize("keys", [{}, {"question_id": 0}])
def test_a_run_that_has_questions_must_pass_the_proof(keys):
    run = [{"query": "How many bars?", "answer": "14", **keys}]
    assert benchlint.score(run, HUMAN + AUGMENTED, partial=True)["accuracy"] == 100
    with pytest.raises(benchlint.UsageError, match="same order"):
        benchlint.score(run, AUGMENTED + HUMAN if keys else AUGMENTED, partial=True)


def test_bare_rows_need_files_whose_order_is_known():
    run = records("14", "[2014, 2016]", first=0)
    assert benchlint.score(run, [put("part-0.json", HUMAN), put("part-1.json", AUGMENTED)])["accuracy"] == 100
    with pytest.raises(benchlint.UsageError, match="which part of the reference comes first"):
        benchlint.score(run, [put("machine.json", AUGMENTED), put("people.json", HUMAN)])


@pytest.mark.parametrize("name", ["set/test.{}.json", "set/{}/test.json", "set/human/{}.json"])
def test_the_halves_are_told_by_what_differs_in_their_paths(name):
    files = [put(name.format("augmented"), AUGMENTED), put(name.format("Human"), HUMAN)]
    result = benchlint.score(records("14", "[2014, 2016]", first=0), files)
    assert list(result["per_split"].values()) == [100, 100]


def test_an_image_that_is_another_items_disproves_a_row():
    run = [
        {"question_id": 0, "imgname": "b.png", "answer": "1"},
        {"question_id": 1, "imgname": "a.png", "answer": "14"},
    ]
    with pytest.raises(benchlint.UsageError, match="another image"):
        benchlint.score(run, HUMAN + AUGMENTED)
