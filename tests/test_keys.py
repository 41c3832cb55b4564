"""The truth is never taken for the run."""

import pytest

import benchlint
from support import only_finding, put

OUTPUTS = ["pred", "Predicted", "pred_answer", "model_answer", "response", "output", "modelOutput", "generated_text"]


@pytest.mark.parametrize("key", OUTPUTS)
def test_answer_beside_a_models_output_is_ambiguous(key):
    run = [{"question_id": 1, "answer": "yes", key: "no"}]
    for name, content in (("run.json", run), ("run.csv", f"question_id,answer,{key}\n1,yes,no\n")):
        finding = only_finding(name, content)
        assert (finding.rule, f"--answer-key {key}" in finding.message) == ("ambiguous-answer", True)
        assert benchlint.read(name, answer_key=key).answers == ["no"]
        assert benchlint.read(name, answer_key="answer").answers == ["yes"]


@pytest.mark.parametrize(("key", "value"), [("model_id", "m"), ("pred_score", 0.5), ("output", 0.5), ("model", "m")])
def test_other_keys_are_merely_unknown(key, value):
    assert benchlint.check([{"question_id": 1, "answer": "yes", key: value}]).counts == {"unknown-key": 1}
    assert benchlint.check(put("a.csv", f"question_id,answer,{key}\n1,yes,{value}\n")).counts == {"unknown-key": 1}


@pytest.mark.parametrize(
    ("keys", "offered"),
    [
        (["question_id", "gt_answer", "predicted_answer"], ["--answer-key predicted_answer"]),
        (["question_id", "answers"], []),
        (["question_id", "gt_answer", "question"], []),
        (["question", "answer"], []),
        (["qid", "anwser"], ["--id-key qid", "--answer-key anwser"]),
    ],
)
def test_hints_never_offer_the_truth_or_the_question(keys, offered):
    message = only_finding(
        "run.json", [dict.fromkeys(keys, 1) | {"answer": "a"} if "answer" in keys else dict.fromkeys(keys, 1)]
    ).message
    assert message.count("pass --") == len(offered)
    assert all(flag in message for flag in offered)
