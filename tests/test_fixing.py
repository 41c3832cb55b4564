import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from strategies import answers
from support import GOOD_LINES, cli, cli_json, needs_git, put, text_of, truth

ONE, TWO = '{"question_id": 1, "answer": "yes"}', '{"question_id": 2, "answer": "no"}'
REPAIRS = [
    (
        "a.json",
        '[ {"p": 1.50e0,\r\n "question_id" : "1", "answer":[ "\\u00e9" ]} ]',
        '[ {"p": 1.50e0,\r\n "question_id" : 1, "answer":"\\u00e9"} ]',
    ),
    ("a.json", f"[\n  {ONE},\n  {ONE},\n  {TWO},\n  {ONE}\n]\n", f"[\n  {ONE},\n  {TWO}\n]\n"),
    ("a.json", f"{ONE}\n{TWO}\n{ONE}\n", f"[{ONE},\n{TWO}]\n"),
    ("a.json", f"[{ONE}]\n[]\n[{TWO}]", f"[{ONE},\n\n{TWO}]"),
    ("a.json", f"[[{ONE}], [{TWO}, {ONE}]]", f"[{ONE}, {TWO}]"),
    ("a.json", f'{{"results": [\n {ONE}\n]}}\n', f"[\n {ONE}\n]\n"),
    ("a.json", '{\n "1": "yes",\n "2": 2\n}', f'[\n {ONE},\n {{"question_id": 2, "answer": "2"}}\n]'),
    ("a.jsonl", f'{ONE}\n\n{ONE}\n{{"question_id": 2.0, "answer": "no"}}\n', f"{ONE}\n{TWO}\n"),
    ("a.txt", "id s d\r\na\t0,50  1.0 \r\n\r\nb,1e-1,False\r\na 0.5 1\r\n", "a\t0.50  1 \nb 1e-1 0\n"),
    ("a.txt", "a;0,5;1;\nb;0,25;0;\n  ", "a 0.5 1\nb 0.25 0\n"),
]
UNSAFE_REPAIRS = [
    ("a.json", '[{"question_id": 1, "answer": "É Yes. </s>"}]', '[{"question_id": 1, "answer": "é yes"}]'),
    ("a.json", f'[{ONE}, {ONE[:-1]}, "gpu": 1}}]', f"[{ONE}]"),
    ("a.txt", "a 1 0. 0 0.2\na 1 0. 0 0.2\n", "a 0. 1 0.2 0\n"),
    ("a.txt", "a 1 0.90 0\t0.2\n", "a 0.90 1 0.2\t0\n"),
    ("a.txt", "a 0.9 0.2 0.5 1 0 1\n-b 0.1 0.8 0.3 0 1 0\n", GOOD_LINES),
]


@needs_git
@pytest.mark.parametrize(("name", "before", "after"), REPAIRS)
def test_a_fix_changes_only_what_is_wrong_and_the_diff_shows_it(name, before, after):
    put(name, before)
    diff = cli(f"check {name} --diff")
    assert (diff.code, text_of(name)) == (1, before)
    assert cli(f"check {name} --fix").code == 0
    assert text_of(name) == after
    put(name, before)
    subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=diff.out.encode(), check=True)
    assert text_of(name) == after


@pytest.mark.parametrize(("name", "before", "after"), UNSAFE_REPAIRS)
def test_an_unsafe_fix_needs_its_flag(name, before, after):
    cli(f"check {put(name, before)} --fix")
    assert text_of(name) == before
    assert cli(f"check {name} --fix --unsafe-fixes").code == 0
    assert text_of(name) == after


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", f"[{ONE}]"),
        ("a.json", '[{"question_id": "1", "answer": "a"}, {"question_id": 1, "answer": "b"}]'),
        ("a.json", '[{"question_id": "1", "answer": "a"}, {"question_id": 2, "answer": null}]'),
        ("a.json", '[{"question_id": "1", "answer": "a"}, {"question_id": 2, "ans'),
        ("a.jsonl", ONE + TWO),
        ("a.txt", "a 0,5 1\nb nan 0\n"),
        ("a.csv", "question_id,answer\n1.0,Yes\n"),
    ],
)
def test_these_files_are_not_touched(name, content):
    before = os.stat(put(name, content))
    assert cli_json(f"check {name} --fix --unsafe-fixes")["files"][0]["fixed"] == {}
    assert (os.stat(name).st_ino, os.stat(name).st_mtime_ns, text_of(name)) == (
        before.st_ino,
        before.st_mtime_ns,
        content,
    )


def test_an_ignored_rule_is_not_fixed():
    put("a.json", '\ufeff[{"question_id": "1", "answer": 2}]')
    assert cli_json("check a.json --fix --ignore encoding,answer-type")["files"][0]["fixed"] == {"id-type": 1}
    assert text_of("a.json") == '\ufeff[{"question_id": 1, "answer": 2}]'


def test_a_fix_with_nothing_to_edit_does_not_hold_up_the_others():
    put("a.json", '[{"question_id": "1", "answer": "Yes</s>"}]')
    assert cli_json("check a.json --fix --unsafe-fixes --ignore model-token")["files"][0]["fixed"] == {"id-type": 1}


def test_a_named_encoding_is_fixed_once():
    put("a.json", '[{"question_id": 1, "answer": "é"}]'.encode("cp1252"))
    for code in (0, 1):
        assert cli("check a.json --fix --encoding cp1252").code == code
        assert text_of("a.json") == '[{"question_id": 1, "answer": "é"}]'


@st.composite
def mendable_runs(draw):
    texts = draw(st.lists(answers | st.integers(0, 9).map(str), min_size=1, max_size=4))
    written, indent = [], draw(st.sampled_from([None, 1]))
    for key in [*range(len(texts)), *draw(st.lists(st.integers(0, len(texts) - 1), max_size=2))]:
        spellings = [texts[key], [texts[key]], *([int(texts[key])] if texts[key] in set("0123456789") else [])]
        record = {
            "question_id": draw(st.sampled_from([key, str(key), float(key)])),
            "answer": draw(st.sampled_from(spellings)),
        }
        written.append(json.dumps(record, indent=indent, ensure_ascii=draw(st.booleans())))
    layout, gap = draw(st.sampled_from([("[{}]", ","), ("{}", "\n"), ("[{}]", "]["), ('{{"r": [{}]}}', ", ")]))
    return texts, layout.format(gap.join(written)).encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@given(mendable_runs())
def test_a_safe_fix_keeps_the_score_and_fixing_twice_is_fixing_once(run):
    texts, content = run
    references = truth({key: [text, text, "x"] for key, text in enumerate(texts)})
    before = benchlint.score(put("a.json", content), references)
    assert cli("check a.json --fix").code == 0
    once = text_of("a.json")
    assert json.loads(once) == [{"question_id": key, "answer": text} for key, text in enumerate(texts)]
    assert benchlint.score("a.json", references).measures == before.measures
    cli("check a.json --fix")
    assert text_of("a.json") == once


@pytest.mark.parametrize(
    "ahead",
    [
        "",
        '"note": "\\", \\"question_id\\": \\"1\\"", ',
        '"meta": {"question_id": "1"}, ',
        '"list": ["question_id"], "n" : 1e3 ,\n',
        '"my_question_id": "1", ',
    ],
)
@pytest.mark.parametrize("key", ["question_id", "question\\u005fid"])
def test_only_the_records_own_value_is_edited(ahead, key):
    put("run.json", f'[{{{ahead}"{key}": "1", "answer": "a"}}]')
    cli("check run.json --fix")
    assert text_of("run.json") == f'[{{{ahead}"{key}": 1, "answer": "a"}}]'


def test_commas_that_only_semicolons_show_to_be_decimal():
    put("run.txt", "a;1,234;1;2,345;0\nb;3,456;0;1,111;1\n")
    assert cli("check run.txt --fix").code == 0
    assert text_of("run.txt") == "a 1.234 1 2.345 0\nb 3.456 0 1.111 1\n"
