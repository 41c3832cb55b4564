"""A refusal names the real cause, and a way out that works."""

import re

import pytest

import benchlint
from support import cli, cli_json, put, records, truth


def log(name, *rows, **more):
    lines = [{"doc_id": row, "target": "1", "filtered_resps": [answer], **more} for row, answer in rows]
    return put(f"{name}.json", lines)


def test_one_id_for_all_questions_of_an_image():
    reference = [
        item | {"image_id": f"im{item['question_id'] // 2}"} for item in truth({n: ["a"] * 4 for n in range(4)})
    ]
    run = [{"question_id": n - n % 2, "answer": f"w{n}"} for n in range(4)]
    with pytest.raises(benchlint.InvalidRunError, match="all the records about an image have the id of one"):
        benchlint.score(run, reference, on_conflict="first", partial=True)


def test_a_test_split_is_told_how_to_make_the_upload():
    done = cli(f"score {log('samples_infovqa_test', (0, 'a'), target='None')} --partial")
    assert (done.code, "not public; `benchlint convert`" in done.err) == (2, True)


def test_an_unknown_task_is_named():
    done = cli(f"score {log('samples_docvqa_val_reasoning', (0, 'a'))}")
    assert (done.code, '"docvqa_val_reasoning", a task that benchlint does not score' in done.err) == (2, True)


def test_score_settles_a_conflict_as_it_is_told():
    name = log("samples_chartqa_lite", (0, "1"), (0, "2"))
    assert [cli_json(f"score {name} --on-conflict {which}")["accuracy"] for which in ("first", "last")] == [100, 0]


def test_per_item_writes_only_what_its_name_says():
    done = cli(f"score {log('samples_chartqa_lite', (0, '1'))} --per-item items.html")
    assert (done.code, "not items.html" in done.err) == (2, True)


@pytest.mark.parametrize("flags", ["--id-key questionId --answer-key said", "--answer-key said"])
def test_the_key_of_the_id_tells_the_benchmark(flags):
    put("run.json", [{"questionId": 1, "said": "a"}])
    assert "is for docvqa or gqa" in cli(f"convert run.json {flags} -o -").err
    assert '"questionId": 1' in cli(f"convert run.json {flags} --benchmark docvqa -o -").out


def test_repeats_in_a_run_without_ids():
    run = [{"question": f"Q{row}?", "answer": "1", "gold": "1", "figure": row} for row in range(9)]
    options = {"benchmark": "chartqa", "truth_key": "gold", "select": ["repeated-records"]}
    assert benchlint.check([*run, run[0]], **options).counts == {"repeated-records": 1}
    assert benchlint.check([*run, run[0] | {"figure": 9}], **options).counts == {}


def test_partial_on_check_and_convert():
    put("run.json", records("a")), put("truth.json", truth())
    assert cli("check run.json --questions truth.json --partial").code == 0
    assert cli("convert run.json --questions truth.json --partial -o out.json").code == 0
    assert cli("check run.json --questions truth.json --partial --submission").code == 2
    assert cli("convert run.json --questions truth.json --partial --pad truth.json -o out.json").code == 2


def test_groups_that_are_numbers_go_by_size():
    reference = [item | {"level": level} for item, level in zip(truth(), [10, 9, "x"], strict=True)]
    assert list(benchlint.score(records("a", "b", "c"), reference, by="level")["by"]["level"]) == ["9", "10", "x"]


@pytest.mark.parametrize("cell", ["[{}{" + "\\'" * 200_000, "[{} {" + '\\"' * 200_000 + "]"], ids=["single", "double"])
def test_a_long_run_of_escapes_is_refused_in_good_time(cell):
    with pytest.raises(benchlint.UsageError, match="begins like a list"):
        benchlint.score(records("a"), truth({1: cell}))


def test_a_long_run_of_blanks_in_another_key():
    assert benchlint.check([{"question_id": 1, "answer": "a", "raw": " " * 400_000 + "x"}]).ok


BATCH = {
    "id": "r1",
    "custom_id": "1",
    "response": {
        "status": "ok",
        "body": {"model": "m", "choices": [{"message": {"role": "assistant", "content": "a"}}]},
    },
}


@pytest.mark.parametrize(
    ("record", "given"),
    [
        (BATCH, "--truth truth.json"),
        ({"qid": 1, "pred": "a", "gt": ["a"] * 4}, ""),
        ({"question_id": 1, "response": "a", "answers": ["a"]}, ""),
        ({"question": "Why?", "response": "a", "label": "a"}, ""),
        ({"question_id": 1, "answer": "a", "model_output": "a"}, ""),
    ],
)
def test_one_message_gives_flags_that_work(record, given):
    put("run.json", [record]), put("truth.json", truth({1: ["a"] * 4}))
    flags = re.search(r"(?:try|references:) (--[^,\n]*)", cli(f"score run.json {given}").err)[1]
    assert cli_json(f"score run.json {given} {flags}")["items"] == 1
