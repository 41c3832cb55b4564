import os

import numpy as np
import pytest

import benchlint
from support import CONCEPTS, RECORDS, put, put_examples, records, truth


def test_it_scores_as_its_file_does_even_when_that_is_gone():
    put_examples()
    loaded, expected = benchlint.read_truth("truth.json"), benchlint.score(RECORDS, "truth.json").to_dict()
    os.remove("truth.json")
    assert benchlint.score(RECORDS, loaded).to_dict() == expected
    assert benchlint.score(records("no"), loaded, partial=True)["accuracy"] == 0
    assert benchlint.compare([RECORDS, records("no", "2", "t-shirt")], loaded)[1].versus_first["accuracy"].lost == 1


def test_its_faults_show_when_it_is_read():
    with pytest.raises(benchlint.UsageError, match="has no answers"):
        benchlint.read_truth(put("questions.json", [{"question_id": 1, "question": "Why?"}]))


def test_its_benchmark_holds_for_its_scores():
    assert benchlint.score(RECORDS, benchlint.read_truth(truth(), benchmark="textvqa")).benchmark == "textvqa"


def test_concepts_as_lines_or_as_a_matrix():
    put_examples()
    expected = benchlint.score("good.txt", "truth.txt", concepts=CONCEPTS).measures
    matrix = benchlint.read_truth(np.array([[1, 1, 0], [0, 1, 0]]), concepts=CONCEPTS, ids=["a", "-b"])
    assert benchlint.score("good.txt", matrix).measures == expected
    assert benchlint.score("good.txt", benchlint.read_truth("truth.txt"), concepts=CONCEPTS).measures == expected


def test_medical_concepts():
    put("truth.csv", "ID,CUIs\na,C0000001;C0000002\n")
    run = put("submission.csv", "ID,CUIs\na,C0000001\n")
    assert benchlint.score(run, benchlint.read_truth("truth.csv"))["f1"] == pytest.approx(200 / 3)
