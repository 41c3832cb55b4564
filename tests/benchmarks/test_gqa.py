import json

import pytest

import benchlint
from support import cli, found, put, text_of

TRUTH = {
    "0712": {"answer": "dog", "imageId": "1", "isBalanced": True, "types": {"structural": "query", "semantic": "cat"}},
    "88": {"answer": "no", "imageId": "2", "isBalanced": True, "types": {"structural": "verify", "semantic": "cat"}},
    "9": {"answer": "red", "imageId": "2", "isBalanced": False, "types": {"structural": "query", "semantic": "attr"}},
}
RUN = [{"questionId": "0712", "prediction": "dog"}, {"questionId": "88", "prediction": "yes"}]


def test_ids_are_text():
    assert found("run.json", [{"questionId": 88, "prediction": "no"}]) == [("id-type", 1, 17, "safe")]
    cli("check run.json --fix")
    assert json.loads(text_of("run.json")) == [{"questionId": "88", "prediction": "no"}]


def test_only_balanced_questions_are_scored_but_an_upload_needs_all():
    put("truth.json", TRUTH), put("run.json", RUN)
    assert benchlint.check("run.json", questions="truth.json").ok
    assert benchlint.check("run.json", questions="truth.json", submission=True).counts == {"missing-id": 1}
    benchlint.convert("run.json", "all.json", questions="truth.json", pad="truth.json")
    assert benchlint.check("all.json", questions="truth.json", submission=True).ok
    for name in ("run.json", "all.json"):
        result = benchlint.score(name, "truth.json")
        assert (result.items, result["per_semantic_type"]) == (2, {"cat": 50})
        assert result["per_structural_type"] == {"query": 100, "verify": 0}


def test_keys_that_fit_docvqa_as_well_need_the_flag():
    with pytest.raises(benchlint.UsageError, match=r"docvqa or gqa.*--benchmark"):
        benchlint.check([RUN[0] | {"answer": "dog"}])


@pytest.mark.parametrize("name", ["isBalanced", "is_balanced", "Is Balanced"])
def test_the_balanced_column_however_it_is_spelt(name):
    put("truth.csv", f"id,imageId,answer,{name}\n0712,1,dog,True\n88,2,no,False\n")
    assert benchlint.score(RUN, "truth.csv")["accuracy"] == 100
