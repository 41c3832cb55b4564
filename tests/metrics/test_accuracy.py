import gzip
import json
import math
import pickle
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
import naive
from benchlint.benchmarks.vqa import PROTOCOLS
from benchlint.core.wording import percent
from strategies import answers
from support import RECORDS, ROOT, cli, cli_json, put, put_examples, records, truth

VECTORS = [json.loads(line) for line in (ROOT / "tests/vectors/vqa-accuracy.jsonl").read_bytes().splitlines()]


def accuracies(predictions, references, protocol):
    result = benchlint.score(records(*predictions), truth(dict(enumerate(references, 1))), protocol=protocol)
    return [item["accuracy"] for item in result.per_item()]


@pytest.mark.parametrize("protocol", VECTORS[0]["accuracy"])
@pytest.mark.usefixtures("blank_references")
def test_the_reference_scorers_vectors(protocol):
    assert len(VECTORS) == 306
    ours = accuracies([v["prediction"] for v in VECTORS], [v["references"] for v in VECTORS], protocol)
    assert ours == pytest.approx([vector["accuracy"][protocol] for vector in VECTORS], abs=1e-4)


@st.composite
def questions(draw):
    pool = draw(st.lists(answers.filter(str.strip), min_size=1, max_size=3))
    variants = st.sampled_from([form for text in pool for form in (text, text.upper(), f"the {text}.", f" {text}")])
    references = st.lists(variants, min_size=2, max_size=11) | variants.map(lambda text: [text] * 10)
    return draw(st.lists(st.tuples(variants, references), min_size=1, max_size=4))


@given(questions(), st.sampled_from(list(PROTOCOLS)))
def test_equals_the_naive_scorer(pairs, protocol):
    expected = [naive.accuracy(*pair, protocol) for pair in pairs]
    assert accuracies(*zip(*pairs, strict=True), protocol) == pytest.approx(expected)


@given(questions(), st.randoms())
def test_order_changes_nothing_and_figures_stay_in_bounds(pairs, random):
    def shuffled(items):
        return random.sample(items, len(items))

    run, references = records(*(text for text, _ in pairs)), dict(enumerate((texts for _, texts in pairs), 1))
    result = benchlint.score(run, truth(references))
    other = benchlint.score(shuffled(run), shuffled(truth({key: shuffled(it) for key, it in references.items()})))
    low, high = result.intervals["accuracy"]
    assert 0 <= low <= result["accuracy"] <= high <= 100
    assert (other.measures, other["other_protocols"], other.signature) == (
        result.measures,
        result["other_protocols"],
        result.signature,
    )


def annotation(key, answer, kind):
    people = [{"answer": answer}] * 10  # no answer_id: people are left out by position
    return {"question_id": key, "question_type": f"is {kind}", "answer_type": kind, "answers": people}


def test_accuracy_by_type_and_in_part():
    annotations = {
        "annotations": [annotation(1, "yes", "yes/no"), annotation(2, "no", "yes/no"), annotation(3, "2", "number")]
    }
    result = benchlint.score(records("yes", "yes", "two"), annotations)
    assert result["per_answer_type"] == {"number": 100, "yes/no": 50}
    assert result["per_question_type"] == {"is number": 100, "is yes/no": 50}
    part = benchlint.score(records("no", "3", first=2), annotations, partial=True)
    assert (part.items, part["per_answer_type"]) == (2, {"number": 0, "yes/no": 100})
    assert "|partial|" in part.signature


def test_partial_waives_only_missing_ids():
    with pytest.raises(benchlint.InvalidRunError, match="unknown-id"):
        benchlint.score(records("yes", first=9), truth(), partial=True)


def test_a_truth_scores_and_signs_alike_however_it_is_stored():
    text = json.dumps({"info": {"annotations": [1]}, "data": truth(), "license": "x"}, indent=2)
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.writestr("a.json", text)
        archive.writestr("b.json", "{}")
    stored = [put("t.json", text), put("t.gz", gzip.compress(text.encode())), put("u.json", text.encode("utf-16"))]
    results = [benchlint.score(RECORDS, it) for it in (truth(), *stored, "two.zip::a.json")]
    assert len({(result["accuracy"], result.signature) for result in results}) == 1
    assert (
        benchlint.score(RECORDS, truth({1: ["a", "b"], 2: ["a", "b"], 3: ["a", "b"]})).signature != results[0].signature
    )
    with pytest.raises(benchlint.UsageError, match=r'"a.json", "b.json".*two.zip::MEMBER'):
        benchlint.score(RECORDS, "two.zip")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (RECORDS, "t.json: .* wrong way round"),
        (
            '{"data": [\n{"question_id": 1, "answers": ["a", "b"]},\n{"question_id": 1, "answers": ["a", "b"]}]}',
            "t.json:3:1: .* repeated",
        ),
        ({"data": [{"question_id": 1, "answers": ["a"]}]}, "two or more answers"),
        ({"data": [{"question_id": 1, "answers": "ab"}]}, "pass --benchmark"),
        ({"data": [{"question_id": 1, "answers": ["a", None]}]}, "answers holds null"),
        ({"data": [{"question_id": "a1", "answers": ["a", "b"]}]}, "it must be an integer"),
        ({"annotations": [{"question_id": 1, "answers": [{"answer": "a"}, {}]}]}, "holds nothing"),
        ({"annotations": [annotation(1, "a", [{}])]}, "holds records, not names"),
        ({"questions": [{"question_id": 1, "question": "On?"}]}, "has no answers"),
        ({"annotations": []}, "no records"),
        (json.dumps({"data": truth()})[:-1], "cut off"),
        (b"\x89PNG\0\0\xff", "binary"),
    ],
)
def test_a_bad_truth_is_named_with_its_place(content, reason):
    with pytest.raises(benchlint.UsageError, match=reason):
        benchlint.score(RECORDS, put("t.json", content))


@pytest.mark.parametrize(("name", "command"), [("run.json", "check"), ("run.csv", "convert")])
def test_the_named_command_wins_the_lost_points_back(name, command):
    put_examples()
    benchlint.write(records("Yes.", "2</s>", "t-shirt"), name)
    before = benchlint.score(name, "truth.json", protocol="official-2021")
    assert before["points_lost"]["style"] == {"official-2021": pytest.approx(100 / 3)}
    assert before["points_lost"]["model_tokens"]["standard"] == pytest.approx(30)
    advice = before["advice"]
    assert advice.startswith(f"benchlint {command} {name}")
    assert cli(advice.removeprefix("benchlint")).code == 0
    after = benchlint.score(name if command == "check" else "run.tidy.json", "truth.json", protocol="official-2021")
    assert after["accuracy"] == pytest.approx(before["accuracy"] + 100 / 3 + 30)


def test_per_item_shows_the_form_that_was_compared():
    result = benchlint.score(records("Yes", "Two", "t-shirt"), truth(), protocol="official-2021")
    assert [(it["normalized"], it["matches"]) for it in result.per_item()] == [("Yes", 0), ("2", 3), ("t-shirt", 10)]


@pytest.mark.parametrize(("value", "shown"), [(3.125, "3.13"), (1.005, "1.01"), (-3.125, "-3.13"), (-0.001, "0.00")])
def test_display_rounds_half_away_from_zero(value, shown):
    assert percent(value) == shown


def test_types_that_differ_only_in_case_are_one():
    annotations = [annotation(1, "a", "other"), annotation(2, "b", "OTHER"), annotation(3, "c", "other")]
    assert benchlint.score(records("a", "b", "c"), annotations)["per_answer_type"] == {"other": 100}


@pytest.mark.parametrize("name", ["run.json", "run.jsonl"])
def test_nan_under_a_key_that_is_ignored_blocks_nothing(name):
    run = [json.dumps(record | {"logprob": -math.inf}) for record in RECORDS]
    put(name, "\n".join(run) if name.endswith("l") else f"[{','.join(run)}]")
    put("truth.json", {"data": [record | {"weight": math.nan, "question": math.nan} for record in truth()]})
    assert benchlint.check(name).counts["invalid-json"] == 3
    assert benchlint.score(name, "truth.json").items == 3


def test_part_of_a_named_split():
    assert benchlint.score(RECORDS, truth(), split="okvqa-val", partial=True).items == 3


def test_a_score_can_be_pickled():
    for result in benchlint.compare([RECORDS, records("Yes", "2", "x")], truth()):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy.to_dict(), copy.per_item()) == (result.to_dict(), result.per_item())


def test_each_run_in_memory_keeps_its_notes():
    assert [len(result.notes) for result in benchlint.compare([RECORDS + RECORDS] * 2, truth())] == [1, 1]


def test_the_advice_works_where_the_configuration_ignores_the_rule():
    put_examples(), put("benchlint.toml", 'ignore = ["answer-style"]'), put("run.json", records("Yes", "2", "t-shirt"))
    cli(cli_json("score run.json --truth truth.json --protocol official-2021")["advice"].removeprefix("benchlint"))
    assert benchlint.read("run.json").records() == RECORDS
