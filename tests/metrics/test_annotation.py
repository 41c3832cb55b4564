import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
import naive
from support import CONCEPTS, GOOD_LINES, LABELS, ROOT, put

VECTORS = [json.loads(line) for line in (ROOT / "tests/vectors/imageclef-measures.jsonl").read_bytes().splitlines()]


def score(lines, labels=LABELS, concepts=CONCEPTS, **options):
    return benchlint.score(put("run.txt", lines), labels, concepts=concepts, **options)


def test_the_organisers_vectors():
    assert len(VECTORS) == 40
    for vector in VECTORS:
        result = score("\n".join(vector["run"]), put("truth.txt", "\n".join(vector["truth"])), vector["concepts"])
        assert result.measures == pytest.approx({name: vector[name] for name in result.measures}, abs=1e-6)


@given(st.lists(st.tuples(st.sampled_from([-1, 0, 0.5]), st.booleans()), min_size=1, max_size=6))
def test_expected_ap_is_the_mean_over_all_orders(pairs):
    scores, true = [value for value, _ in pairs], {n for n, (_, holds) in enumerate(pairs) if holds} or {0}
    line = "a " + " ".join(f"{value} 0" for value in scores)
    result = score(line, {"a": [f"c{n}" for n in true]}, [f"c{n}" for n in range(len(scores))])
    assert result["map"] == pytest.approx(naive.average_precision(scores, true))


@given(st.integers(0, 2**32), st.sampled_from(["expected", "random"]))
def test_order_changes_nothing_and_figures_stay_in_bounds(seed, ties):
    random = np.random.default_rng(seed)
    scores, decisions, true = random.integers(3, size=(6, 4)), random.random((6, 4)) < 0.4, random.random((6, 4)) < 0.4
    true[0, 0] = True
    ids, names = np.array(list("abcdef")), np.array(list("wxyz"))

    def scored(rows, columns):
        run, chosen, labels = (matrix[rows][:, columns] for matrix in (scores, decisions, true))
        return benchlint.score(run, labels, decisions=chosen, ids=ids[rows], concepts=names[columns], ties=ties)

    result, other = scored(np.arange(6), np.arange(4)), scored(random.permutation(6), random.permutation(4))
    assert (other.measures, other.intervals, other.signature) == (result.measures, result.intervals, result.signature)
    assert all(0 <= low <= result[name] <= high <= 100 for name, (low, high) in result.intervals.items())


def test_random_ties_draw_one_order_for_each_seed():
    draws = [score("a 0 0 0 0 0 0\n", {"a": ["sky"]}, ties="random", seed=seed)["map"] for seed in (*range(30), 0)]
    assert sorted(set(draws)) == pytest.approx([100 / 3, 50, 100])
    assert draws[0] == draws[-1]


def test_per_concept_and_unseen_figures():
    result = score(GOOD_LINES, seen=["sky", "not in this run"])
    assert result["per_concept"]["sea"] == {"precision": 100, "recall": 50, "f": pytest.approx(200 / 3), "support": 2}
    assert result["mf_concepts_unseen"] == pytest.approx(100 / 3)


def test_what_has_no_truth_counts_for_f_but_not_for_map():
    result = score(GOOD_LINES, {"a": [], "-b": ["sea"]})
    assert (result["mf_samples"], result["map"], result["images_without_truth"]) == (50, 100, 1)
    assert result["concepts_without_truth"] == 2
    assert result.per_item()[1] == {"image_id": "a", "precision": 0, "recall": 0, "f": 0, "ap": None}


def test_a_run_without_scores_gets_chance_and_a_remark():
    result = score("a 0 1 0 0 0 0\n", {"a": ["sky"]})
    assert result["map"] == pytest.approx(100 * (1 + 1 / 2 + 1 / 3) / 3)
    assert "chance" in result["remarks"][-1]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ("a sky\n-b seas\n", 'truth.txt:2:1: .*unknown concept "seas"; did you mean "sea"'),
        ("a sky\n-b sea\na sea\n", 'truth.txt:3:1: .* the id "a" is repeated from truth.txt:1:1'),
        (GOOD_LINES, "wrong way round"),
        ("a\n-b\n", "no line has an id, a space and a concept"),
        ("", "empty"),
    ],
)
def test_a_bad_truth_is_named_with_its_line(labels, reason):
    with pytest.raises(benchlint.UsageError, match=reason):
        score(GOOD_LINES, put("truth.txt", labels))


@pytest.mark.parametrize(
    "content", ["# name\ttype\nsky\tn\nsea\tn\n\nsun\tn", "\ufeffsky \r\nsea\r\nsun\r\n", CONCEPTS]
)
def test_concept_lists_in_every_form(content):
    assert list(score(GOOD_LINES, concepts=put("concepts.txt", content))["per_concept"]) == CONCEPTS


def test_lines_need_concept_names_and_a_table_has_them():
    benchlint.convert(put("run.txt", GOOD_LINES), "run.csv", concepts=CONCEPTS)
    assert benchlint.score("run.csv", LABELS)["mf_samples"] == 75
    with pytest.raises(benchlint.UsageError, match="--concepts"):
        benchlint.score("run.txt", LABELS)


def test_whatever_changes_a_figure_is_in_the_signature():
    choices = [{}, {"seen": ["sky"]}, {"seen": ["sea"]}, {"top_k": 1}, {"top_k": 2}, {"concepts": ["sky", "sea", "x"]}]
    assert len({score(GOOD_LINES, **choice).signature for choice in choices}) == len(choices)
