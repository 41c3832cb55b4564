"""Runs and truths as people's own scripts write them, which must give the right figure or none."""

import pytest

import benchlint
from support import put

OPTIONS = ["fig", "plum", "lime"]


def rows(*answers, **more):
    return [{"question_id": row, "answer": it, **more} for row, it in enumerate(answers, 1)]


@pytest.mark.parametrize("packed", ["fig|plum|lime", "fig; plum; lime", "A. fig\nB. plum\nC. lime"])
def test_options_in_one_text_are_refused(packed):
    with pytest.raises(benchlint.UsageError, match=r"(?s)<truth>:1:.* only one option.*JSON list"):
        benchlint.score(rows(*"ABC"), rows(*"ABC", options=packed), benchmark="choice")


@pytest.mark.parametrize("label", ["{}. ", "({}) ", "{}) ", "{}: "])
def test_options_may_carry_their_own_labels(label):
    labelled = [label.format(letter) + text for letter, text in zip("ABC", OPTIONS, strict=True)]
    run = rows("fig", "It is a plum.", labelled[2])
    assert benchlint.score(run, rows(*"ABC", options=labelled), benchmark="choice")["accuracy"] == 100


def test_an_initial_in_some_options_is_no_label():
    truth = rows("A", options=["A. thaliana", "E. coli"])
    assert benchlint.score(rows("thaliana"), truth, benchmark="choice")["unread"] == 1


def test_a_run_that_shuffled_the_options_is_refused():
    with pytest.raises(benchlint.UsageError, match=r"<memory>:1:.* options in another order"):
        benchlint.score(rows(*"CBA", options=OPTIONS[::-1]), rows(*"ABC", options=OPTIONS), benchmark="choice")
    run = rows(*"ABC", options=OPTIONS)
    assert benchlint.score(run, rows(*"ABC", options=OPTIONS), benchmark="choice")["accuracy"] == 100


def test_ids_are_not_trusted_against_the_runs_own_images():
    truth = [{**row, "image": f"{row['question_id']}.jpg"} for row in rows(*"ABCA")]
    run = [{**row, "image": f"{5 - row['question_id']}.jpg"} for row in rows(*"ACBA")]
    with pytest.raises(benchlint.UsageError, match=r"<memory>:1:.* other images than their ids"):
        benchlint.score(run, truth, benchmark="choice")


@pytest.mark.parametrize("key", ["label", "image", "category"])
@pytest.mark.parametrize("on_conflict", [None, "last"])
def test_two_items_under_one_id_are_no_repeat(key, on_conflict):
    first = {"question_id": 1, "answer": "yes", "label": "yes", "image": "a.jpg", "category": "random"}
    with pytest.raises(benchlint.InvalidRunError, match="id 1 is also that of another item"):
        benchlint.score([first, {**first, key: "no"}], benchmark="pope", truth_key="label", on_conflict=on_conflict)


def test_one_answer_to_two_prompts_is_a_conflict():
    run = [{"question_id": 1, "answer": "yes", "label": "yes", "prompt": it} for it in ("A dog?", "A cat?")]
    with pytest.raises(benchlint.InvalidRunError, match="id 1 has another question"):
        benchlint.score(run, benchmark="pope", truth_key="label")
    assert benchlint.score(run, benchmark="pope", truth_key="label", on_conflict="last")["items"] == 1


def test_a_question_that_never_changes_proves_no_order():
    truth = [{**row, "image": f"{row['question_id']}.jpg"} for row in rows(*"ABCA", question="What is it?")]
    run = [{"question": "What is it?", "answer": it} for it in "ACBA"]
    with pytest.raises(benchlint.UsageError, match="cannot prove their order"):
        benchlint.score(run, truth, benchmark="choice")
    with_images = [{**row, "image": f"{4 - at}.jpg"} for at, row in enumerate(run)]
    assert benchlint.score(with_images, truth, benchmark="choice")["accuracy"] == 100


def test_a_blank_reference_is_in_every_answer():
    truth = [{"question_id": 1, "answers": ["exit", " "], "category": "signs"}]
    with pytest.raises(benchlint.UsageError, match=r"<truth>:1:.* blank"):
        benchlint.score(rows("stop"), truth, benchmark="ocrbench")


def test_a_category_is_known_however_its_words_are_joined():
    score = benchlint.score(
        rows("yes", "no"), rows("yes", "no", image="a.jpg", category="Code Reasoning"), benchmark="mme"
    )
    assert (score["cognition"], score["perception"]) == (200, None)


def test_choices_under_another_name_are_not_marked_as_open():
    def score(kind):
        truth = [{"id": key, "answer": "B", "question_type": kind} for key in ("x", "y")]
        return benchlint.score({"x": "A or B", "y": "B"}, truth, benchmark="mmmu")

    assert score("Multiple_choice")["accuracy"] == 50
    with pytest.raises(benchlint.UsageError, match='no question_type is "multiple-choice"'):
        score("mcq")


def test_truths_that_no_answer_can_match_are_counted():
    truth = rows("A", "A,B", "D", "C", options=OPTIONS)
    score = benchlint.score(rows(*"AADC"), truth, benchmark="choice")
    assert score["accuracy"] == 50
    assert 'no option of their question, such as "A,B": 2 of 4' in " ".join(score["remarks"])


def test_unread_answers_are_put_down_to_unknown_options():
    score = benchlint.score(rows(*OPTIONS), rows(*"ABC", option_a="fig", option_b="plum"), benchmark="choice")
    assert "No options are known" in " ".join(score["remarks"])


def test_the_columns_of_options_may_be_in_small_letters(tmp_path):
    truth = tmp_path / "truth.csv"
    truth.write_text("question_id,a,b,c,answer\n1,fig,plum,lime,B\n")
    assert benchlint.score(rows("plum"), truth, benchmark="choice")["accuracy"] == 100


def test_a_circular_figure_without_rotations_says_so():
    def remarks(*ids):
        run = [{"question_id": key, "answer": "A"} for key in ids]
        return " ".join(benchlint.score(run, run.copy(), benchmark="mmbench")["remarks"])

    assert "not circular" in remarks(1, 2)
    assert "not circular" not in remarks(1, 1_000_001)


def table(path, *answers):
    path.write_text("question_id,answer\n" + "".join(f"{row},{it}\n" for row, it in enumerate(answers, 1)))
    return path


def test_whole_numbers_that_pandas_wrote_as_floats(tmp_path):
    exact, lenient = benchlint.declare("exact", like="gqa"), benchlint.declare("lenient", like="chartqa")
    floats, plain = table(tmp_path / "floats.csv", "1.0", "2.5"), rows("1", "2.5")
    for run, truth in ((floats, plain), (plain, floats)):
        with pytest.raises(benchlint.UsageError, match=r'floats.csv: every whole number is written like "1.0"'):
            benchlint.score(run, truth, benchmark=exact)
        assert benchlint.score(run, truth, benchmark=lenient)["accuracy"] == 100
    assert benchlint.score(floats, rows("1.0", "2.5"), benchmark=exact)["accuracy"] == 100
    assert benchlint.score(table(tmp_path / "own.csv", "1.0", "2"), rows("1", "2"), benchmark=exact)["accuracy"] == 50


def test_an_option_that_pandas_wrote_as_a_float():
    run, truth = rows("40", "The answer is 40.", "40.0", "4"), rows(*"AAAA", options=["40.0", "40.5"])
    score = benchlint.score(run, truth, benchmark="choice")
    assert (score["accuracy"], score["unread"]) == (75, 1)


def test_the_numbers_of_classes_are_no_answers():
    counts = rows(*"ABC", options=["1", "2", "3"])
    for answers, truth, name in (("012", counts, "choice"), (["True", "False"], rows("yes", "no"), "pope")):
        with pytest.raises(benchlint.UsageError, match="every answer is a class's number or a truth value"):
            benchlint.score(rows(*answers), truth, benchmark=name)
    assert benchlint.score(rows(*"123"), counts, benchmark="choice")["accuracy"] == 100


def test_a_partial_run_has_all_rotations_of_its_questions():
    truth = [{"question_id": key, "answer": "A"} for key in (1, 1_000_001, 2, 1_000_002)]
    with pytest.raises(benchlint.UsageError, match="only some rotations of question 2: it lacks 1000002"):
        benchlint.score(truth[:3], truth, benchmark="mmbench", partial=True)
    assert benchlint.score(truth[:2], truth, benchmark="mmbench", partial=True)["accuracy"] == 100


def test_categories_with_rules_of_their_own_under_other_spellings():
    truth = [{"question_id": 1, "answers": ["x ^ 2"], "category": "handwritten mathematical expression recognition"}]
    assert benchlint.score(rows("x^2"), truth, benchmark="ocrbench")["accuracy"] == 100
    truth = rows("yes", "no", image="a.jpg", category="commonsense")
    assert benchlint.score(rows("yes", "no"), truth, benchmark="mme")["cognition"] == 200


def test_a_truth_that_is_no_log_is_not_told_of_a_harness():
    with pytest.raises(benchlint.UsageError, match="category, on which the score depends; add it"):
        benchlint.score(rows("yes", "no"), rows("yes", "no", image="a.jpg"), benchmark="mme")


def test_an_object_of_ids_to_answers(tmp_path):
    run = tmp_path / "run.json"
    run.write_text('{"validation_Art_1": "A"}')
    assert benchlint.check(run).benchmark == "mmmu"
    run.write_text('{"a": "A", "a": "A", "b": "B"}')
    truth = [{"id": key, "answer": "A", "question_type": "multiple-choice"} for key in "ab"]
    assert benchlint.score(run, truth, benchmark="mmmu")["accuracy"] == 50


def test_a_second_name_for_choices_is_not_marked_as_open():
    truth = [{"id": it, "answer": "B", "question_type": it} for it in ("multiple-choice", "mcq")]
    with pytest.raises(benchlint.UsageError, match=r'<truth>:2.* "mcq" would be marked as open'):
        benchlint.score({"multiple-choice": "B", "mcq": "A or B"}, truth, benchmark="mmmu")


def test_runs_with_other_true_letters_are_not_compared():
    runs = [[{**row, "gold": row["answer"]} for row in rows(*letters)] for letters in ("ABC", "BAC")]
    with pytest.raises(benchlint.UsageError, match="other true letters"):
        benchlint.compare(runs, benchmark="choice", truth_key="gold")


def test_a_float_among_words_is_the_models_own():
    put("truth.json", [{"questionId": "1", "answer": "2"}, {"questionId": "2", "answer": "cat"}])
    put("run.csv", "questionId,prediction\n1,2.0\n2,cat\n")
    assert benchlint.score("run.csv", "truth.json", benchmark="gqa", protocol="official")["accuracy"] == 50


@pytest.mark.parametrize("key", ["question", "image", "options"])
def test_a_counter_that_skipped_an_item_is_refused(key):
    said = [{"question": f"Is it {n}?", "image": f"{n}.jpg", "options": [f"{n} m", f"{n} s"]} for n in range(20)]
    truth = [row | more for row, more in zip(rows(*"AB" * 10), said, strict=True)]
    run = [{name: row[name] for name in ("question_id", "answer", key)} for row in truth[:14] + truth[15:]]
    assert benchlint.score(run, truth, benchmark="choice", partial=True)["accuracy"] == 100
    counted = [row | {"question_id": number} for number, row in enumerate(run, 1)]
    with pytest.raises(benchlint.UsageError, match=r"<memory>:15:.* many records"):
        benchlint.score(counted, truth, benchmark="choice", partial=True)


@pytest.mark.parametrize(("benchmark", "truths"), [("pope", ["yes", "no"] * 4), ("gqa", OPTIONS * 3)])
def test_runs_that_counted_in_other_orders_are_not_compared(benchmark, truths):
    runs = [[{**row, "gold": row["answer"]} for row in rows(*order)] for order in (truths, sorted(truths))]
    with pytest.raises(benchlint.UsageError, match="questions are shuffled"):
        benchlint.compare(runs, benchmark=benchmark, truth_key="gold", id_key="question_id", answer_key="answer")
