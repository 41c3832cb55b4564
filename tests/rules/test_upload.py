"""--submission says yes only when everything was checked and no error exists."""

import pytest

import benchlint
from support import GOOD_JSON, RECORDS, cli, put, put_examples, records


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        ("good.json --questions truth.json", 0, "no problems"),
        ("good.txt --concepts concepts.txt --ids ids.txt", 0, "no problems"),
        ("cut.json --questions truth.json --select answer-style", 1, "invalid-json"),
        ("short.json --questions truth.json --ignore missing-id", 1, "missing-id"),
        ("good.txt --concepts concepts.txt", 2, "--ids"),
        ("good.txt --ids ids.txt", 2, "--concepts"),
        ("rows.json --split okvqa-val", 2, "--questions"),
        ("empty --questions truth.json", 2, "no run"),
        ("--only-runs empty/notes.md --questions truth.json", 0, "No runs"),
    ],
)
def test_the_verdict(arguments, code, says):
    put_examples()
    put("cut.json", GOOD_JSON[:50]), put("short.json", RECORDS[:1]), put("empty/notes.md", "nothing yet")
    put("rows.json", records(*["yes", "no"] * 2523))
    done = cli(f"check --submission {arguments}")
    assert (done.code, says in done.out + done.err) == (code, True)


def gqa_questions(*balanced):
    return [{"id": f"q{row}", "imageId": "i", "isBalanced": flag} for row, flag in enumerate(balanced)]


def gqa_run(*answers):
    return [{"questionId": f"q{row}", "prediction": answer} for row, answer in enumerate(answers)]


@pytest.mark.parametrize(
    ("answers", "balanced", "message"),
    [
        (["Yes", "no", "no", ""], [True] * 3 + [False], "1 of 3 answers have capitals"),
        (["<answer>no</answer>", "no", ""], [True, True, False], "1 of 2 answers are wrapped"),
        (["no", "no"], [True, True], "only the balanced questions"),
        (["no", "no"], [True, True, False], "only the balanced questions"),
    ],
)
def test_an_upload_that_would_earn_little_or_be_refused(answers, balanced, message):
    report = benchlint.check(gqa_run(*answers), questions=gqa_questions(*balanced), submission=True)
    (error,) = (finding for finding in report.findings if finding.severity == "error")
    assert message in error.message
    assert "--pad" in error.remedy or "--tidy" in error.remedy


def test_a_few_such_answers_pass():
    questions = gqa_questions(*[True] * 5, False)
    assert benchlint.check(gqa_run("Yes", *["no"] * 4, ""), questions=questions, submission=True).ok


def test_convert_shows_the_warnings():
    (note,) = benchlint.convert(gqa_run("<answer>no</answer>"), "out.json").notes
    assert note == "warning[wrapped-answer] answers inside reasoning or markup: 1 of 1; --tidy repairs them"
