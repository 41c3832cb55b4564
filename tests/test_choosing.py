"""Which benchmark a run is taken for."""

import pytest

import benchlint
from support import RECORDS, put, records, truth

VIZWIZ_RUN = [{"image": "VizWiz_val_00000000.jpg", "answer": "yes"}]
VIZWIZ_TRUTH = [{"image": "VizWiz_val_00000000.jpg", "answers": ["yes"] * 10}]


@pytest.mark.parametrize(
    ("run", "options", "expected"),
    [
        (RECORDS, {}, "vqa"),
        (VIZWIZ_RUN, {}, "vizwiz"),
        ([RECORDS[0] | VIZWIZ_RUN[0]], {}, "vqa"),
        ([{"name": "a.jpg", "answer": "yes"}], {"id_key": "name", "questions": VIZWIZ_TRUTH}, "vizwiz"),
        (VIZWIZ_RUN, {"questions": [{"question_id": "VizWiz_val_00000000"}]}, "vizwiz"),
        (RECORDS, {"questions": [{"question_id": 1, "image_id": "VizWiz_val_00000000.jpg"}]}, "vqa"),
        (RECORDS, {"split": "textvqa-val"}, "textvqa"),
        (RECORDS, {"questions": {"data": truth(), "dataset_name": "textvqa"}}, "textvqa"),
        (RECORDS, {"questions": [{"question_id": 34602 + number} for number in range(20)]}, "textvqa"),
        (RECORDS, {"questions": [{"question_id": 34602 + number} for number in range(19)]}, "vqa"),
        (RECORDS, {"benchmark": "vizwiz"}, "vizwiz"),
    ],
)
def test_the_first_sign_that_tells(run, options, expected):
    assert benchlint.check(run, **options).benchmark == expected


@pytest.mark.parametrize(
    ("run", "references", "options"),
    [(RECORDS, VIZWIZ_TRUTH, {}), (VIZWIZ_RUN, truth(), {}), (VIZWIZ_RUN, VIZWIZ_TRUTH, {"split": "vqa2-val"})],
)
def test_signs_that_disagree_name_the_flag(run, references, options):
    with pytest.raises(benchlint.UsageError, match="--benchmark"):
        benchlint.score(run, references, **options)


def test_textvqa_has_its_organisers_protocol_also_where_its_name_follows_the_records():
    put("truth.json", {"data": truth({1: ["joe's"] * 10}), "dataset_name": "textvqa"})
    result = benchlint.score(records("joe 's"), "truth.json")
    assert (result["protocol"], result["accuracy"], result["other_protocols"]["standard"]) == ("mmf", 100, 0)
