"""What holds for every metric of answers, and for F1."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
import naive
from benchlint.benchmarks import BUILT_IN
from strategies import cell_texts
from support import cli, put

ORACLES = {
    "textvqa": naive.accuracy,
    "vizwiz": naive.vizwiz_accuracy,
    "docvqa": naive.anls,
    "gqa": naive.exact_match,
    "chartqa": naive.relaxed_accuracy,
}
PIECES = [*"ab B.%-0159ß İ\n,", "100", "104.9", "two", "the ", "e3", "nan"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)

pytestmark = pytest.mark.usefixtures("blank_references")


@st.composite
def items(draw, name):
    pool = st.sampled_from(draw(st.lists(texts.filter(str.strip), min_size=1, max_size=3)))
    least, most = {"gqa": (1, 1), "chartqa": (1, 1), "docvqa": (1, 3)}.get(name, (2, 6))
    references = st.lists(pool, min_size=least, max_size=most)
    return draw(st.lists(st.tuples(pool | pool.map(" {}.".format) | texts, references), min_size=1, max_size=4))


def files(name, pairs):
    id_key, answer_key = BUILT_IN.benchmarks[name].schema.required_keys
    ids = [row if BUILT_IN.benchmarks[name].schema.id.base is int else f"0{row}.jpg" for row in range(len(pairs))]
    run = [{id_key: key, answer_key: pair[0]} for key, pair in zip(ids, pairs, strict=True)]
    return run, [{id_key: key, "answers": pair[1]} for key, pair in zip(ids, pairs, strict=True)]


@pytest.mark.parametrize("name", ORACLES)
@given(data=st.data(), random=st.randoms())
def test_equals_the_oracle_whatever_the_order_and_stays_in_bounds(name, data, random):
    pairs = data.draw(items(name))
    protocol = data.draw(st.sampled_from(list(BUILT_IN.benchmarks[name].metric.protocols)))
    run, truth = files(name, pairs)
    result, measure = (
        benchlint.score(run, truth, benchmark=name, protocol=protocol),
        BUILT_IN.benchmarks[name].metric.measure,
    )
    assert [item[measure] for item in result.per_item()] == pytest.approx(
        [ORACLES[name](*it, protocol) for it in pairs]
    )
    low, high = result.intervals[measure]
    assert 0 <= low <= result[measure] <= high <= 100
    random.shuffle(run), random.shuffle(truth)
    other = benchlint.score(run, truth, benchmark=name, protocol=protocol)
    assert (other.measures, other.signature) == (result.measures, result.signature)


@pytest.mark.parametrize("name", ORACLES)
@given(data=st.data())
def test_a_safe_fix_never_changes_a_score(name, data):
    run, truth = files(name, data.draw(items(name)))
    answer_key = BUILT_IN.benchmarks[name].schema.prediction.name
    put("run.json", "\n".join(json.dumps(it | {answer_key: [it[answer_key]]}) for it in [*run, run[0]]))
    before = benchlint.score("run.json", truth, benchmark=name)
    assert cli(f"check run.json --benchmark {name} --fix").code == 0
    for fixed in ("run.json", run):
        assert benchlint.score(fixed, truth, benchmark=name).measures == before.measures


@pytest.mark.parametrize("target", ["run.csv", "run.xlsx"])
@given(st.dictionaries(st.from_regex(r"[-0-9a.=]{1,5}", fullmatch=True), cell_texts, min_size=1, max_size=4))
def test_text_ids_come_back_exactly(target, answers):
    run = [{"questionId": key, "prediction": answer} for key, answer in answers.items()]
    benchlint.write(run, target)
    assert benchlint.read(target).records() == run


concept_sets = st.lists(st.sampled_from(["C1", "C02", "C3", "C0040405"]), unique=True)


@given(st.lists(st.tuples(concept_sets, concept_sets), max_size=4), st.sampled_from(["a.zip", "a.xlsx", "a.json"]))
def test_f1_after_a_round_trip(pairs, target):
    pairs = [*pairs, (["C1"], ["C3", "C1"])]
    run, truth = ([{"ID": f"i{row}", "CUIs": pair[side]} for row, pair in enumerate(pairs)] for side in (0, 1))
    benchlint.write(run, target)
    assert benchlint.read(target).records() == run
    each = [200 * sum(it in true for it in ours) / len(ours + true) if ours + true else 100 for ours, true in pairs]
    assert benchlint.score(target, truth[::-1])["f1"] == pytest.approx(sum(each) / len(each))
