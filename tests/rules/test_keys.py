"""The truth is never taken for the run."""

import contextlib
import datetime

import numpy as np
import pandas as pd
import pytest

import benchlint
from support import only_finding, put, records, truth

OUTPUTS = ["pred", "Predicted", "pred_answer", "model_answer", "response", "output", "modelOutput", "generated_text"]


@pytest.mark.parametrize("key", OUTPUTS)
def test_answer_beside_a_models_output_is_ambiguous(key):
    run = [{"question_id": 1, "answer": "yes", key: "no"}]
    for name, content in (("run.json", run), ("run.csv", f"question_id,answer,{key}\n1,yes,no\n")):
        finding = only_finding(name, content)
        assert (finding.rule, f"--answer-key {key}" in finding.message) == ("ambiguous-answer", True)
        assert benchlint.read(name, answer_key=key).answers == ["no"]
        assert benchlint.read(name, answer_key="answer").answers == ["yes"]


@pytest.mark.parametrize(("key", "value"), [("model_id", "m"), ("pred_score", 0.5), ("model", "m")])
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
    assert message.count(" --") == len(offered)
    assert all(flag in message for flag in offered)


@pytest.mark.parametrize(("key", "is_refused"), [("llava_7b", True), ("question", False), ("constant", False)])
def test_an_answer_that_is_always_right_beside_other_text_gets_no_score(key, is_refused):
    references = truth({number: [f"a{number}"] * 4 for number in range(20)})
    run = [{"question_id": n, "answer": f"a{n}", key: "x" if key == "constant" else f"b{n}"} for n in range(20)]
    assert benchlint.score(run, references, answer_key="answer")["accuracy"] == 100
    assert benchlint.score([*run[1:], run[0] | {"answer": "wrong"}], references)["accuracy"] == 95
    with pytest.raises(benchlint.InvalidRunError, match=key) if is_refused else contextlib.nullcontext():
        assert benchlint.score(run, references).items == 20


def test_a_date_is_no_answer():
    days = [datetime.date(2026, 7, 11), pd.Timestamp("2026-07-11"), np.datetime64("2026-07-11T00:00:00.000000000")]
    assert benchlint.check(records(*days)).counts == {"answer-type": 3}


@pytest.mark.parametrize(("text", "is_offered"), [("a cat", True), ("What is it?\nAnswer in a word.", False)])
def test_a_question_under_text_is_not_offered_as_the_answer(text, is_offered):
    assert ("--answer-key text" in only_finding("run.json", [{"question_id": 1, "text": text}]).message) == is_offered


@pytest.mark.parametrize("key", ["prediction", "pred_CUIs", "resnet"])
def test_true_concepts_beside_a_models_get_no_score(key):
    true = pd.DataFrame({"ID": [f"img_{n}" for n in range(20)], "CUIs": "C1;C2"})
    put("both.csv", true.assign(**{key: ["C1", "C3"] * 10}).to_csv(index=False))
    with pytest.raises(benchlint.InvalidRunError, match=f"pass --answer-key {key} or --answer-key CUIs"):
        benchlint.score("both.csv", true)
    assert benchlint.score("both.csv", true, answer_key=key).measures["f1"] == pytest.approx(100 / 3)


@pytest.mark.parametrize(
    ("key", "nest", "offered"),
    [
        ("response", lambda text: {"text": text}, "response.text"),
        ("llava", lambda text: {"model_id": "m", "text": text}, "llava.text"),
        ("choices", lambda text: [{"message": {"role": "assistant", "content": text}}], "choices.0.message.content"),
    ],
)
def test_a_nested_output_beside_the_truth_gets_no_score(key, nest, offered):
    references = truth({number: ["yes"] * 4 for number in range(1, 21)})
    run = [record | {key: nest(text)} for record, text in zip(records(*["yes"] * 20), ["yes", "no"] * 10, strict=True)]
    with pytest.raises(benchlint.InvalidRunError, match=f"pass --answer-key {offered} or"):
        benchlint.score(run, references)
    assert benchlint.score(run, references, answer_key=offered).measures["accuracy"] == 50
