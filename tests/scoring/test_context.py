import pickle

import pytest

import benchlint
from support import RECORDS, cli_json, put, records, truth

ITEMS = 200
TRUTH = truth({key: ["yes"] * 4 for key in range(1, ITEMS + 1)})
RUN = records(*["yes"] * 100, *["no"] * 100)


def with_images(items, each):
    return [item | {"image_id": number // each} for number, item in enumerate(items)]


def width(result):
    low, high = result.intervals["accuracy"]
    return high - low


def test_questions_about_one_image_are_one_sample():
    by_item, by_image = benchlint.score(RUN, TRUTH), benchlint.score(RUN, with_images(TRUTH, 10))
    assert (by_item["clusters"], by_image["clusters"]) == (None, 20)
    assert width(by_image) > 2.5 * width(by_item)
    assert "sample:20-images" in by_image.signature
    assert "sample:items" in by_item.signature


def test_the_questions_may_name_the_images():
    questions = with_images([{"question_id": item["question_id"]} for item in TRUTH], 10)[::-1]
    assert (
        benchlint.score(RUN, TRUTH, questions=questions).intervals
        == benchlint.score(RUN, with_images(TRUTH, 10)).intervals
    )


def test_too_few_images_leave_the_items_as_the_sample():
    assert benchlint.score(RUN, with_images(TRUTH, 20))["clusters"] is None


def test_a_gain_on_one_image_is_no_finding():
    better = records(*["yes"] * 110, *["no"] * 90)
    assert benchlint.compare([RUN, better], TRUTH)[1].versus_first["accuracy"].p_value < 0.01
    assert benchlint.compare([RUN, better], with_images(TRUTH, 10))[1].versus_first["accuracy"].p_value == 1


def test_holm_counts_the_runs_that_are_tested():
    runs = [records(*["yes"] * right, *["no"] * (ITEMS - right)) for right in (100, 106, 103)]
    contrasts = [result.versus_first["accuracy"] for result in benchlint.compare(runs, TRUTH)]
    assert [(it.p_value, it.p_holm) for it in contrasts] == [(1, 1), (1 / 32, 1 / 16), (1 / 4, 1 / 4)]


def test_by_a_key_of_the_truth_or_of_the_run():
    extras = [{"meta": {"light": "day"}, "tags": ["a", "b"]}, {"meta": {"light": "night"}, "tags": ["b"]}, {}]
    put("truth.json", [item | extra for item, extra in zip(TRUTH, extras, strict=False)])
    put("run.json", [item | {"sure": item["answer"] == "yes"} for item in records("yes", "no", "yes")][::-1])
    assert cli_json("score run.json --truth truth.json --by meta.light --by tags --by sure")["by"] == {
        "meta.light": {"day": 100, "night": 0, "(none)": 100},
        "tags": {"a": 100, "b": 50, "(none)": 100},
        "sure": {"true": 100, "false": 0},
    }


@pytest.mark.parametrize(("key", "message"), [("ligth", "light"), ("meta", "a dot reaches")])
def test_by_what_cannot_group(key, message):
    with pytest.raises(benchlint.UsageError, match=message):
        benchlint.score(RUN, [item | {"light": "day", "meta": {"a": 1}} for item in TRUTH], by=key)


def test_each_item_has_its_question_and_its_change():
    asked = [item | {"question": f"Is it {item['question_id']}?"} for item in TRUTH[:2]]
    items = benchlint.compare([records("yes", "no"), records("no", "no")[::-1]], asked)[1].per_item()
    assert [(item["question"], item["change"]) for item in items] == [("Is it 1?", -100), ("Is it 2?", 0)]


def test_a_partial_score_counts_against_the_split():
    assert benchlint.score(RUN, TRUTH, split="okvqa-val", partial=True).of_items == 5046


def test_by_a_type_that_some_items_lack():
    items = [TRUTH[0] | {"answer_type": "yes/no"}, TRUTH[1]]
    assert benchlint.score(records("yes", "no"), items, by="answer_type")["by"] == {
        "answer_type": {"yes/no": 100, "(none)": 0}
    }


def test_partial_scores_of_other_items_have_other_signatures():
    assert len({benchlint.score(part, TRUTH, partial=True).signature for part in (RUN[:100], RUN[100:])}) == 2


def test_a_harnesss_rows_are_not_called_question_ids():
    log = [{"doc_id": 0, "filtered_resps": ["a"], "target": "['a']", "input": "What?"}]
    assert next(iter(benchlint.score(log, benchmark="docvqa").per_item()[0])) == "doc_id"


def test_runs_in_memory_whose_references_differ_are_remarked_on():
    runs = [[{"question_id": 1, "answer": it, "gt": [it] * 4}] for it in ("yes", "no")]
    first, second = benchlint.compare(runs, truth_key="gt")
    assert (first.remarks, len(second.remarks)) == ([], 1)


def test_partial_runs_of_other_items_are_not_told_to_pass_partial():
    with pytest.raises(benchlint.InvalidRunError) as refusal:
        benchlint.compare([RUN[:-1], RUN[1:]], TRUTH, partial=True)
    (remedy,) = {finding.remedy for finding in refusal.value.reports[0].findings}
    assert "the same ids" in remedy


def test_a_runs_own_references_say_which_questions_are_scored():
    run = put("run.csv", "id,answer,isBalanced,prediction\n01,a,True,a\n02,a,False,b\n")
    result = benchlint.score(run, benchmark="gqa", id_key="id", truth_key="answer")
    assert (result.items, result.measures["accuracy"]) == (1, 100)


def test_the_advice_for_a_run_without_ids_works():
    put("run.csv", "question,output\nHow much?,<answer>62</answer>\n")
    put("truth.json", [{"imgname": "a.png", "query": "How much?", "label": "62"}])
    advice = cli_json("score run.csv --answer-key output --truth truth.json")["advice"]
    assert cli_json(advice.removeprefix("benchlint "))["accuracy"] == 100


@pytest.mark.parametrize("flags", [("True", "False", ""), ("1.0", "0.0", "")])
def test_runs_without_ids_are_compared_on_their_scored_questions(flags):
    rows = [f"Is it {row}?,a,{flag},a" for row, flag in enumerate(flags)]
    run = put("run.csv", "\n".join(["question,gold,isBalanced,prediction", *rows]))
    assert [result.items for result in benchlint.compare([run, run], benchmark="gqa", truth_key="gold")] == [2, 2]


def test_a_truth_can_go_to_a_worker():
    loaded = benchlint.read_truth(put("truth.json", TRUTH))
    assert benchlint.score(RUN, pickle.loads(pickle.dumps(loaded))).measures == {"accuracy": 50}


def test_runs_to_compare_may_come_from_a_generator():
    assert len(benchlint.compare((run for run in (RUN, RUN)), TRUTH)) == 2


def test_a_whole_number_is_one_group_however_it_is_typed():
    run = [record | {"level": [1, 1.0][number % 2]} for number, record in enumerate(RUN)]
    assert benchlint.score(run, TRUTH, by="level")["by"] == {"level": {"1": 50}}


def test_a_score_is_a_mapping():
    score = benchlint.score(RECORDS, truth())
    assert ("accuracy" in score, "anls" in score, score.items) == (True, False, 3)
    assert dict(score) == score.to_dict()
    assert repr(score) == "<Score of <memory> on 3 questions of vqa: accuracy 96.67>"
