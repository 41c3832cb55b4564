import json

import pytest

from benchlint.metrics import scorers
from support import ROOT, text_of

READERS = {"vlmevalkit": scorers.vlmevalkit, "vlmevalkit-2024": scorers.vlmevalkit_2024, "mmmu": scorers.mmmu_official}


def vectors(name):
    return [json.loads(line) for line in text_of(ROOT / f"tests/vectors/{name}.jsonl").splitlines()]


@pytest.mark.parametrize("name", READERS)
def test_each_reader_gives_its_scorers_letters(name):
    # An empty option is none here, as it is once a harness has loaded its table.
    for case in (case for case in vectors("choice") if all(case["options"].values())):
        options = [case["options"].get(letter, "") for letter in "ABCDEFGHIJ"]
        assert READERS[name](case["answer"], options) == case[name], case


@pytest.mark.parametrize("read", READERS.values())
def test_unknown_options_are_ten_letters_with_no_text(read):
    answers = ["J", "(C)", "K", "it is none of those in the list"]
    assert [read(answer, ()) for answer in answers] == ["J", "C", None, None]
    assert read("B", ["fig", "", "plum"]) is None


def test_open_answers_get_mmmus_verdicts():
    for case in vectors("mmmu-open"):
        assert scorers.is_right_open_answer(case["answer"], case["references"]) == case["right"], case


def test_texts_get_ocrbenchs_verdicts():
    for case in vectors("ocrbench"):
        assert scorers.contains_reference(case["answer"], case["references"], case["type"]) == case["right"], case
