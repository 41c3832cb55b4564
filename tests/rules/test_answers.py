"""Habits, which each benchmark warns of only where they cost points."""

import pytest

import benchlint


def docvqa(*answers):
    return [{"questionId": key, "answer": answer} for key, answer in enumerate(answers)]


@pytest.mark.parametrize(
    ("answers", "counts"),
    [
        (["ITC Ltd."] + ["Paul"] * 9, {}),
        (["Paul."] * 3 + ["Paul"] * 7, {"answer-style": 3}),
        (["a  b"] + ["a\nb"] * 100, {}),
        (["no  ", " a  b"] + ["a"] * 100, {"spare-whitespace": 2}),
    ],
)
def test_docvqa(answers, counts):
    assert benchlint.check(docvqa(*answers)).counts == counts
