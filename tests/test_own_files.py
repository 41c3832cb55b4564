"""Runs and truths as people's own scripts write them, which must give the right figure or none."""

import pytest

import benchlint

OPTIONS = ["fig", "plum", "lime"]


def rows(*answers, **more):
    return [{"question_id": row, "answer": it, **more} for row, it in enumerate(answers, 1)]


@pytest.mark.parametrize("packed", ["fig|plum|lime", "fig; plum; lime", "A. fig\nB. plum\nC. lime"])
def test_options_in_one_text_are_refused(packed):
    with pytest.raises(benchlint.UsageError, match=r"<truth>:1:.* only one option.*JSON list"):
        benchlint.score(rows(*"ABC"), rows(*"ABC", options=packed), benchmark="choice")
