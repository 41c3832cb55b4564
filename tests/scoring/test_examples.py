import benchlint
from support import cli, put, records, truth

TRUTH = [item | {"question": f"Q{item['question_id']}?"} for item in truth()]


def test_missed_items_are_shown_on_request_or_for_a_score_near_zero():
    assert benchlint.score(records("no", "2", "t-shirt"), TRUTH)["examples"] == []
    assert benchlint.score(records("no", "2", "t-shirt"), TRUTH, examples=5)["examples"] == [
        {"id": 1, "question": "Q1?", "answers": ["no"], "references": ["yes"], "scores": [0]},
        {"id": 2, "question": "Q2?", "answers": ["2"], "references": ["3", "2"], "scores": [90]},
    ]
    assert len(benchlint.score(records("x", "y", "z"), TRUTH)["examples"]) == 3
    assert benchlint.score(records("x", "y", "z"), TRUTH, examples=0)["examples"] == []


def test_changed_answers_are_cut_where_they_differ():
    lead = "a " * 100
    _, second = benchlint.compare(
        [records(lead + "yes", "2", "x"), records(lead + "no", "2", "t-shirt")], TRUTH, examples=1
    )
    assert [example["answers"] for example in second["examples"]] == [["...a a a a a a yes", "...a a a a a a no"]]


def test_the_report_shows_them():
    put("run.json", records("x\x1b[2J", "y", "z")), put("truth.json", TRUTH)
    out = cli("score run.json --truth truth.json --examples 1").out
    assert '  question_id 1: 0.00\n    question    Q1?\n    answer      "x\\x1b[2J"\n    references  "yes"\n' in out


def test_a_habit_that_costs_nothing_takes_one_line_and_no_command():
    put("run.json", records("Yes", "2", "t-shirt")), put("truth.json", TRUTH)
    out = cli("score run.json --truth truth.json").out
    assert "warning[answer-style] These cost nothing here, 33.33 under official-2021.\n" in out
    assert "To win back" not in out


def test_the_help_has_imageclefs_flags_last():
    text = cli("score --help").out
    assert (
        text.index("--truth-key") < text.index("--per-item") < text.index("Only for ImageCLEF") < text.index("--ties")
    )
