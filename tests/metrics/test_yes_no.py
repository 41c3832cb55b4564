import json

import pytest

from benchlint.metrics import yes_no
from support import ROOT, text_of

VECTORS = [json.loads(line) for line in text_of(ROOT / "tests/vectors/yes-no.jsonl").splitlines()]


@pytest.mark.parametrize(
    ("key", "read"), [("pope", yes_no.pope_official), ("mme", yes_no.mme_official), ("vlmevalkit", yes_no.vlmevalkit)]
)
def test_each_reader_gives_its_scorers_results(key, read):
    assert [read(case["answer"]) for case in VECTORS] == [case[key] for case in VECTORS]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("YES", "yes"),
        ("**No**", "no"),
        ("Yes. There is no other ladder.", "yes"),
        ("Yes, there is a **dog**.", "yes"),
        ("No cat, but a dog.\n**Answer:** yes", "yes"),
        ("There is no ladder.", "no"),
        ("<think>no</think> Yes</s>", "yes"),
        ("Yes or no? I would say no.", "no"),
        ("<|channel|>analysis<|message|>no<|end|><|start|>assistant<|channel|>final<|message|>Yes<|return|>", "yes"),
        ("<|channel|>analysis<|message|>Yes, it may", None),
        ("<think>Yes, it may", None),
        ("Yes and no.", None),
        ("yes/no", None),
        ("Maybe yes, maybe no.", None),
        ("Snow covers a no-parking sign.", None),
        ("Not sure", None),
        ("", None),
    ],
)
def test_the_standard_reader_never_guesses(answer, verdict):
    assert yes_no.standard(answer) == verdict
