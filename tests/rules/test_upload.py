"""--submission says yes only when everything was checked and no error exists."""

import pytest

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
    put("rows.json", records(*["yes"] * 5046))
    done = cli(f"check --submission {arguments}")
    assert (done.code, says in done.out + done.err) == (code, True)
