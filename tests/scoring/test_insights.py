"""Habits and truths that cost points unmentioned."""

import pytest

import benchlint
from support import records


def chartqa(answers, labels, **options):
    truth = [{"imgname": "a.png", "query": "Q?", "label": label} for label in labels]
    return benchlint.score(records(*answers, first=0), truth, **options)


def test_even_one_closing_period_is_tidied_on_chartqa():
    answers, labels = ["Blue."] + ["Blue"] * 9, ["Blue"] * 10
    assert chartqa(answers, labels)["warnings"] == {"answer-style": 1}
    assert chartqa(answers, labels, tidy=True)["accuracy"] == 100


def test_the_form_of_numbers_and_wrong_years_are_priced_but_the_score_stays():
    score = chartqa(["11%", "1,200", "7 million tons", "9%", "2004"], ["11", "1200", "7", "20", "2001"])
    assert (score["accuracy"], score["remarks"]) == (
        20,
        [
            "Percent signs, thousands commas and units cost 60.00 points, in 3 answers.",
            "Wrong years that lie within 5% of the right one earn 20.00 of the points.",
        ],
    )


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["Fail to obtain answer."], "failure messages"),
        (["[LMMS_EVAL_REQUEST_FAILED after 2 retries] no reply"], "failure messages"),
        (["<think>".ljust(32_767, "x")], "cut at 32,767"),
        (["!!!"] * 10 + [""] * 90, 'no letter or digit, such as "!!!"'),
        (["yes"] * 95 + ["no"] * 5 + [""] * 200, 'the same text, such as "yes"'),
    ],
)
def test_what_is_no_answer(answers, message):
    (finding,) = benchlint.check(records(*answers), select=["not-an-answer"]).findings
    assert message in finding.message


@pytest.mark.parametrize("answers", [["yes"] * 94 + ["no"] * 6, ["yes"] + [""] * 200, ["yes"] * 50])
def test_what_is_no_degenerate_run(answers):
    assert benchlint.check(records(*answers), select=["not-an-answer"]).counts == {}


def test_one_reference_for_each_docvqa_question():
    run = [{"questionId": row, "answer": f"a{row}", "label": f"a{row}"} for row in range(50)]
    assert "--truth" in benchlint.score(run, truth_key="label")["remarks"][0]


def test_truth_and_manual_the_wrong_way_round():
    every, manual = [{"ID": "a", "CUIs": ["C0040405", "C1"]}], [{"ID": "a", "CUIs": ["C0040405"]}]
    assert benchlint.score(every, every, manual=manual)["f1"] == 100
    with pytest.raises(benchlint.UsageError, match="the wrong way round"):
        benchlint.score(every, manual, manual=every)


def test_which_questions_are_scored_is_in_the_signature():
    run = [{"questionId": key, "prediction": "yes"} for key in "ab"]
    truths = [
        [{"id": key, "imageId": "i", "answer": "yes", "isBalanced": key == kept} for key in "ab"] for kept in "ab"
    ]
    assert benchlint.score(run, truths[0]).signature != benchlint.score(run, truths[1]).signature


def test_gqa_as_vlmevalkit_scores_it():
    run = [{"questionId": "a", "prediction": " Yes"}, {"questionId": "b", "prediction": "yes."}]
    truth = [{"id": key, "imageId": "i", "answer": "yes"} for key in "ab"]
    assert benchlint.score(run, truth)["other_protocols"] == {"official": 0, "vlmevalkit": 50}
