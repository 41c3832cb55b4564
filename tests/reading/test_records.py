import gzip
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import benchlint
from support import GOOD_JSON, RECORDS, found, only_finding, put, records

ONE, TWO = '{"question_id": 1, "answer": "yes"}', '{"question_id": 2, "answer": "no"}'
QUESTIONS = {"questions": [{"question_id": key, "question": "?"} for key in (1, 2, 3)]}


def test_a_clean_run_passes_and_says_what_was_not_checked():
    report = benchlint.check(put("run.json", GOOD_JSON))
    assert (report.ok, report.format, report.records, report.findings) == (True, "vqa", 3, ())
    assert report.unchecked == ("ids not checked: pass --questions or --split",)


@pytest.mark.parametrize(
    ("written", "fix"),
    [('"12"', "safe"), ("12.0", "safe"), ('" 12"', "safe")]
    + [
        (it, None)
        for it in ("true", "null", '"007"', '"a1"', "2.62E+08", "1.5", '"1_0"', '"٣"', "[1]", "9007199254740993.0")
    ],
)
def test_id_type(written, fix):
    assert found("run.json", f'[{{"question_id": {written}, "answer": "x"}}]') == [("id-type", 1, 18, fix)]


@pytest.mark.parametrize(
    ("written", "fix"),
    [("2", "safe"), ('["yes"]', "safe")] + [(it, None) for it in ("null", "true", "1.50", '["a", "b"]', "[]", "{}")],
)
def test_answer_type(written, fix):
    assert found("run.json", f'[{{"question_id": 1, "answer": {written}}}]') == [("answer-type", 1, 31, fix)]


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        (f"[{ONE}", "cut off", 37),
        (f"[{ONE},", "cut off", 38),
        (f'[{ONE}, {{"question_id": 2, "answer": "é', "cut off", 70),
        (f"[{ONE},]", "trailing comma", 37),
        ('[{"question_id": 1, "answer": "yes",}]', "trailing comma", 36),
        ("[{'question_id': 1}]", "single quotes", 3),
        ('[{"question_id": 1, "answer": NaN}]', "NaN", 31),
        ('[{"question_id": 1, "answer": "x", "p": -Infinity}]', "-Infinity", 41),
        ('[{"question_id": 1, "answer": None}]', "Python", 31),
        (f"[{ONE}, // note\n{TWO}]", "comment", 39),
        (f"[{ONE} {TWO}]", "comma is missing", 38),
        (f"[{ONE}]]", "more text", 38),
        ('[{"question_id": 1, "answer": “yes”}]', "curly", 31),
    ],
)
def test_invalid_json_names_its_cause(text, cause, column):
    (finding,) = benchlint.check(put("run.json", text), ignore=["unknown-key"]).findings
    assert (finding.rule, finding.line, finding.column) == ("invalid-json", 1, column)
    assert cause in finding.message


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (f"{ONE}\n{TWO}\n", "safe"),
        (f"{ONE}{TWO}", "safe"),
        (ONE, "safe"),
        (f"[{ONE}]\n[{TWO}]", "safe"),
        (f"[[{ONE}], [{TWO}]]", "safe"),
        (f'{{"results": [{ONE}]}}', "safe"),
        ('{"1": "yes", "2": "no"}', "safe"),
        ('{"1": "yes", "1": "yes"}', None),
        (f'{{"model": "m", "results": [{ONE}]}}', None),
        (f'{{"results": [{ONE}], "results": [{TWO}]}}', None),
        ('{"question_id": {"0": 1}, "answer": {"0": "yes"}}', None),
        ('"yes"', None),
    ],
)
def test_not_an_array(text, fix):
    assert [(it[0], it[3]) for it in found("run.json", text, ignore=["duplicate-id"])] == [("not-an-array", fix)]


@pytest.mark.parametrize("text", ["", " \n", "[]", "[ ]\n", "\ufeff[]"])
def test_empty_file(text):
    assert found("run.json", text, questions=QUESTIONS) == [("empty-file", 1, 1, None)]


@pytest.mark.parametrize(("key", "flag"), [("text", "--answer-key text"), ("Answer", "--answer-key Answer")])
def test_missing_key_points_to_a_lookalike(key, flag):
    finding = only_finding("run.json", [{"question_id": 1, key: "yes"}])
    assert (finding.rule, flag in finding.message) == ("missing-key", True)


def test_other_keys_can_be_named():
    run = put("run.jsonl", '{"qid": 1, "answer": ["a", "b"], "prediction": "yes"}\n')
    assert benchlint.check(run, id_key="qid").counts == {"ambiguous-answer": 1}
    assert benchlint.read(run, id_key="qid", answer_key="prediction").records() == RECORDS[:1]


@pytest.mark.parametrize("key", ['"answer"', '"\\u0061nswer"'])
@pytest.mark.parametrize("answer", ["yes", "12:30", "\\u003a"])
def test_duplicate_key(key, answer):
    text = f'[{{"answer": "no",\n{key} : "{answer}", "question_id": 1}}]'
    assert found("run.json", text) == [("duplicate-key", 2, 1, None)]


def test_a_repeated_key_inside_another_value_is_not_the_records():
    assert found("run.json", '[{"question_id": 1, "answer": "a", "m": {"x": 1, "x": 2}}]') == [
        ("unknown-key", 1, 36, None)
    ]


def test_repeated_ids():
    assert found("run.json", f"[{ONE},\n{ONE}]") == [("duplicate-id", 2, 17, "safe")]
    annotated = [RECORDS[0] | {"gpu": 0}, RECORDS[0] | {"gpu": 1}]
    assert [it[3] for it in found("run.json", annotated, ignore=["unknown-key"])] == ["unsafe"]
    conflict = only_finding("run.json", f"[{ONE},\n{ONE.replace('yes', 'no')}]")
    assert (conflict.rule, conflict.line, conflict.message) == (
        "conflicting-id",
        2,
        "id 1 has another prediction at run.json:1:18",
    )


@pytest.mark.parametrize("ids", [("a1", "a1"), (1, "1")])
def test_conflicts_among_ids_of_the_wrong_type(ids):
    run = [{"question_id": key, "answer": answer} for key, answer in zip(ids, "xy", strict=True)]
    assert benchlint.check(run).counts["conflicting-id"] == 1


def test_an_unreadable_record_hides_no_conflict():
    run = [{"question_id": 1, "answer": answer} for answer in (None, "a", "b")]
    assert benchlint.check(run).counts == {"answer-type": 1, "conflicting-id": 1}


def test_ids_against_questions():
    report = benchlint.check(records("a", "b", "c", first=3), questions=QUESTIONS)
    assert report.counts == {"unknown-id": 2, "missing-id": 2}
    assert [finding.message for finding in report.findings] == [
        "2 of the 3 ids in <questions> missing: 1, 2",
        "2 ids not in <questions>: 4, 5; is the run for another split?",
    ]


def test_one_cause_gives_one_finding():
    assert benchlint.check([*RECORDS[:2], {"question_id": "003", "answer": "x"}], questions=QUESTIONS).counts == {
        "id-type": 1
    }
    assert benchlint.check(put("run.json", GOOD_JSON[:50]), questions=QUESTIONS, split="vqa2-val").counts == {
        "invalid-json": 1
    }


def test_one_bad_record_does_not_hide_the_others():
    lines = f'{ONE}\n{{"question_id": 2, "ans\n{{"question_id": "3", "answer": "x"}}\n7\n'
    assert [it[:2] for it in found("run.jsonl", lines)] == [("invalid-json", 2), ("id-type", 3), ("missing-key", 4)]
    array = '[{"question_id": 1, "answer": NaN},\n{"question_id": "2", "answer": "NaN"},\n{oops}]'
    assert [it[:2] for it in found("run.json", array)] == [("invalid-json", 1), ("id-type", 2), ("invalid-json", 3)]


def test_record_count_names_the_split_that_fits():
    (finding,) = benchlint.check(records(*["yes", "no"] * 2523), split="textvqa-val").findings
    assert finding.message == "the run has 5,046 ids, but textvqa-val has 5,000; that is the size of okvqa-val"


def test_test_dev_alone_and_padded():
    run = put("run.json", records(*["yes", "no"] * 53_697))
    assert benchlint.check(run).counts == {"test-dev-only": 1}
    assert benchlint.check(run, split="vqa2-test-dev", submission=True).counts == {"not-uploadable": 1}
    assert benchlint.check(records(*["yes", "no"] * 53_697, "", "")).counts == {}
    assert benchlint.check(records(*["yes", "no"] * 53_696, "no", "", " ")).counts == {"empty-answer": 2}


def test_submission_takes_only_the_organisers_format():
    for name in ("run.json", "run.jsonl", "run.csv", "run.json.gz"):
        benchlint.write(RECORDS, name)
        assert benchlint.check(name, questions=QUESTIONS, submission=True).ok == (name == "run.json")
    with pytest.raises(benchlint.UsageError, match="pass --questions"):
        benchlint.check("run.json", submission=True)


def test_choices_must_be_verbatim_and_dictate_the_style():
    questions = {"questions": [{"question_id": key, "multiple_choices": ["Yes", "No"]} for key in (1, 2)]}
    assert benchlint.check(records("Yes", "no"), questions=questions).counts == {"not-a-choice": 1}


@pytest.mark.parametrize(
    ("answers", "counts"),
    [
        (["Yes", "no."] + ["yes", "no"] * 50, {"answer-style": 2}),
        (["Yes"] + ["yes", "no"] * 50, {}),
        (["yes<|im_end|>", "[PAD]no", "a <b> [x]"], {"model-token": 2}),
        (["there are two dogs", "no"], {"sentence-answer": 1}),
    ],
)
def test_warnings_pass_unless_strict(answers, counts):
    assert benchlint.check(records(*answers)).counts == counts
    assert benchlint.check(records(*answers)).ok
    assert benchlint.check(records(*answers), strict=True).ok == (not counts)


@pytest.mark.parametrize("indent", [None, 2])
def test_the_place_is_true_far_into_a_file(indent):
    run = records(*['猫 }, {"question_id": '] * 20_000)
    run[17_000]["question_id"] = "x"
    text = json.dumps(run, ensure_ascii=False, indent=indent)
    finding, before = only_finding("run.json", text, select=["id-type"]), text[: text.index('"x"')].split("\n")
    assert (finding.line, finding.column) == (len(before), len(before[-1]) + 1)
    assert finding.excerpt[slice(*finding.mark)] == '"x"'


def test_counts_are_exact_and_what_has_no_fix_is_always_listed():
    run = [{"question_id": key, "answer": f"a{key}"} for key in [*map(str, range(1000)), "x"]]
    report = benchlint.check(run)
    assert (report.counts, [finding.fix for finding in report.findings]) == ({"id-type": 1001}, ["safe"] * 5 + [None])
    assert len(benchlint.check(run, max_findings=0).findings) == 1001


def test_undecodable_bytes_have_their_line():
    text = f"[{ONE},\n{TWO.replace('no', 'é')}]".encode("cp1252")
    assert found("run.json", text) == [("encoding", 2, 31, None)]
    assert found("run.json", text, encoding="cp1252") == [("encoding", 1, 1, "safe")]


def test_a_damaged_archive_is_never_read_as_whole():
    packed = gzip.compress(GOOD_JSON.encode())
    for content in (packed[:-4], packed[:-8] + bytes(4) + packed[-4:]):
        assert "archive is cut off, damaged" in only_finding("run.json.gz", content).message


def test_records_in_memory_may_hold_numpy_values():
    report = benchlint.check(
        [{"question_id": np.int64(1), "answer": np.str_("a")}, {"question_id": 2, "answer": object()}]
    )
    assert [(finding.rule, finding.line) for finding in report.findings] == [("answer-type", 2)]


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(benchlint.UsageError, match='did you mean "questions"'):
        benchlint.check(RECORDS, question=QUESTIONS)


def test_an_id_that_float32_may_have_rounded_has_no_fix():
    (finding,) = benchlint.check([{"question_id": np.float32(262148001), "answer": "a"}]).findings
    assert (finding.rule, finding.fix) == ("id-type", None)


def test_a_damaged_lzma_zip_is_a_finding():
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("a.json", GOOD_JSON * 50)
    packed = Path("a.zip").read_bytes()
    assert "damaged" in only_finding("a.zip", packed[:45] + b"\xff" * 20 + packed[65:]).message


def test_a_packed_workbook_or_matrix_is_read():
    benchlint.write(RECORDS, "a.xlsx")
    np.save("a.npy", np.eye(2))
    for name in ("a.xlsx", "a.npy"):
        put(f"{name}.gz", gzip.compress(Path(name).read_bytes()))
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            archive.write(name)
    for suffix in ("gz", "zip"):
        assert benchlint.read(f"a.xlsx.{suffix}").records() == RECORDS
        assert benchlint.read(f"a.npy.{suffix}", ids=["a", "b"]).decisions.tolist() == [[1, 0], [0, 1]]


def test_json_lines_may_begin_with_a_numeric_key():
    assert found("a.jsonl", f'{{"0": 0, {ONE[1:]}\n{{"0": 1, {TWO[1:]}\n') == [("unknown-key", 1, 2, None)]


def test_a_few_empty_answers_are_blamed_on_articles_and_many_on_a_shard():
    few, many = (benchlint.check(records(*[""] * count, *["a"] * 40)).findings[0] for count in (1, 20))
    assert ("article" in few.remedy, "shard" in many.remedy) == (True, True)
