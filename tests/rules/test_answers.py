"""Habits, which each benchmark warns of only where they cost points."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from benchlint.benchmarks import BUILT_IN
from benchlint.rules.answers import is_ordinary


def docvqa(*answers):
    return [{"questionId": key, "answer": answer} for key, answer in enumerate(answers)]


@pytest.mark.parametrize(
    ("answers", "counts"),
    [
        (["ITC Ltd."] + ["Paul"] * 9, {}),
        (["Paul."] * 3 + ["Paul"] * 7, {"answer-style": 3}),
        (["a  b"] + ["a\nb", "c"] * 50, {}),
        (["no  ", " a  b"] + ["a", "b"] * 50, {"spare-whitespace": 2}),
    ],
)
def test_docvqa(answers, counts):
    assert benchlint.check(docvqa(*answers)).counts == counts


@given(st.lists(st.sampled_from(["a", "e", "answer", "is", "think", "assistant", "model", "boxed"]), max_size=5))
def test_no_habit_would_show_in_an_ordinary_answer(words):
    answer = " ".join(words)
    habits = [
        habit
        for benchmark in BUILT_IN.benchmarks.values()
        for habit in benchmark.habits
        if habit.shows_in or habit.repair
    ]
    shown = [it for it in habits if (it.shows_in(answer) if it.shows_in else it.repair(answer) != answer)]
    assert not (is_ordinary(answer) and shown)
