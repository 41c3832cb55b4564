import tracemalloc

import numpy as np
import pytest
from scipy import stats

import benchlint
from benchlint.metrics.measures import NO_INTERVAL, RARE_BELOW, CategorySum, MacroF, Mean, Ratio
from benchlint.metrics.permutation import holm
from speed.coverage import COGNITION, Annotations, Categories, Circular, Questions, YesOrNo
from support import RECORDS, records, truth

VQA_VALUES = [0.0, 30, 60, 90, 100]


@np.errstate(over="ignore")  # scipy 1.16 overflows as it counts the permutations
def scipy_p(statistic, size, resamples):
    """scipy swaps the numbers of the items, which run from 0 for one run and from `size` for the other."""
    items = (np.arange(size), np.arange(size) + size)
    return stats.permutation_test(
        items, statistic, permutation_type="samples", n_resamples=resamples, vectorized=False, random_state=1
    ).pvalue


def test_a_proportion_gets_wilsons_interval():
    expected = stats.binomtest(180, 200).proportion_ci(method="wilson")
    assert Mean(np.repeat([100.0, 0], [180, 20])).interval() == pytest.approx(100 * np.array(expected), abs=0.02)


def test_a_perfect_score_on_few_items_is_not_certain():
    assert Mean(np.full(10, 100.0)).interval() == pytest.approx((72.247, 100), abs=1e-3)


def test_the_interval_of_a_mean_agrees_with_the_bootstrap():
    values = np.random.default_rng(0).choice(VQA_VALUES, 2000)
    expected = stats.bootstrap((values,), np.mean, n_resamples=3000, method="percentile", random_state=0)
    assert Mean(values).interval() == pytest.approx(tuple(expected.confidence_interval), abs=0.15)


@pytest.mark.parametrize("size", [30, 1000])
def test_the_interval_of_a_mean_covers(size):
    shares = [0.2, 0.05, 0.05, 0.05, 0.65]
    samples = np.random.default_rng(0).choice(VQA_VALUES, (1000, size), p=shares)
    covered = [low <= np.dot(VQA_VALUES, shares) <= high for low, high in (Mean(it).interval() for it in samples)]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize(
    ("images", "setting"),
    [
        (2000, (116, "Zipf", "middling")),
        (100, (56, "a rare tail", "high")),  # concepts that the sample lacks
        (1000, (56, "a rare tail", "high")),  # concepts with one image, which the jackknife overcorrects
        (2000, (10, "a rare tail", "low")),  # a concept without hits, and so without variance
        (100, (56, "all 20%", "low", True)),  # a few images hold most hits
    ],
)
def test_the_interval_of_mf_concepts_is_shown_and_covers(images, setting):
    covered = Annotations(*setting).covered(images, 150)
    assert len(covered) >= 140
    assert np.mean(covered) >= 0.9


def test_the_interval_of_mf_concepts_is_not_much_wider_than_the_figure_varies():
    population = Annotations(10, "all 20%", "middling")
    samples = [MacroF(population.true[rows], population.selected[rows]) for rows in np.arange(15_000).reshape(50, -1)]
    low, high = samples[0].interval()
    assert high - low < 1.5 * 2 * 1.96 * np.std([sample.value for sample in samples])


@pytest.mark.parametrize("images", [100, 200])
def test_mf_concepts_has_no_interval_with_many_rare_concepts(images):
    assert Annotations(116, "Zipf", "middling").covered(images, 20) == []


@pytest.mark.parametrize(("counts", "is_shown"), [([3] * 9 + [0], True), ([3] * 8 + [2], False)])
def test_a_tenth_of_the_concepts_may_be_rare(counts, is_shown):
    true = np.arange(30)[:, None] < counts
    assert (MacroF(true, true).interval() is not None) == is_shown
    assert f"fewer than {RARE_BELOW} true images" in NO_INTERVAL


def test_a_score_leaves_out_an_interval_that_is_withheld():
    true = np.eye(2, dtype=bool)
    result = benchlint.score(true.astype(float), true, decisions=true, ids=["a", "b"], concepts=["cat", "dog"])
    assert set(result.measures) - set(result.intervals) == {"mf_concepts"}


@pytest.mark.parametrize(
    ("size", "values", "tolerance"), [(10, VQA_VALUES, 1e-12), (60, range(100), 0.03), (2500, [0, 100], 0.03)]
)
def test_the_p_value_of_a_mean_agrees_with_scipy(size, values, tolerance):
    both = np.random.default_rng(3).choice(values, 2 * size).astype(float)
    expected = scipy_p(lambda a, b: both[b].mean() - both[a].mean(), size, 5000)
    assert Mean(both[size:]).versus(Mean(both[:size]), 0).p_value == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(("size", "tolerance"), [(9, 1e-12), (60, 0.03)])
def test_the_p_value_of_mf_concepts_agrees_with_scipy(size, tolerance):
    random = np.random.default_rng(5)
    true, both = random.random((size, 5)) < [0.5, 0.3, 0.2, 0.1, 0.05], random.random((2 * size, 5)) < 0.3
    expected = scipy_p(lambda a, b: MacroF(true, both[b]).value - MacroF(true, both[a]).value, size, 5000)
    assert MacroF(true, both[size:]).versus(MacroF(true, both[:size]), 0).p_value == pytest.approx(
        expected, abs=tolerance
    )


@pytest.mark.parametrize(
    ("p_values", "expected"),
    [
        ([], []),
        ([0.03], [0.03]),
        ([0.01, 0.04, 0.03, 0.005], [0.03, 0.06, 0.06, 0.02]),
        ([0.02, 0.02], [0.04, 0.04]),
        ([0.7, 0.6], [1, 1]),
    ],
)
def test_holm_keeps_the_order_of_p_values_and_stops_at_one(p_values, expected):
    assert holm(p_values) == pytest.approx(expected)


@pytest.mark.parametrize("clusters", [None, np.arange(100_000) % 40_000])
def test_memory_does_not_grow_with_items_times_resamples(clusters):
    first, second = np.random.default_rng(0).random((2, 100_000))
    tracemalloc.start()
    Mean(second, clusters).versus(Mean(first, clusters), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # the whole matrix of swaps would take 1,600 MB


@pytest.mark.parametrize(("images", "sizes"), [(20, "unequal"), (50, "very unequal"), (400, "unequal")])
def test_the_interval_of_a_mean_covers_only_if_images_are_the_sample(images, sizes):
    population = Questions(sizes)
    assert 0.92 <= population.covered(images, 400) <= 0.985
    assert population.covered(images, 100, by_image=False) < 0.75


def test_a_high_score_allows_for_an_image_that_fails_as_a_whole():
    assert Questions("unequal", accuracy=0.95).covered(20, 400) >= 0.95


@pytest.mark.parametrize("images", [20, 50])
def test_equally_good_runs_rarely_differ_only_if_whole_images_are_swapped(images):
    population = Questions("unequal")
    assert 0.01 <= population.false_findings(images, 200) <= 0.09
    assert population.false_findings(images, 50, by_image=False) > 0.2


def test_copies_of_an_item_on_its_image_add_no_evidence():
    first, second = np.random.default_rng(0).choice(VQA_VALUES, (2, 500))
    clusters = np.repeat(np.arange(500), 4)
    single = Mean(second).versus(Mean(first), 0)
    copied = Mean(second[clusters], clusters).versus(Mean(first[clusters], clusters), 0)
    assert Mean(second[clusters], clusters).interval() == pytest.approx(Mean(second).interval(), abs=0.02)
    assert copied.p_value == single.p_value
    assert (copied.won, copied.tied, copied.lost) == (4 * single.won, 4 * single.tied, 4 * single.lost)


def test_few_images_widen_the_interval_as_students_t_does():
    means = 50 + np.array([-0.2, -0.1, 0, 0.1, 0.2])
    clusters = np.repeat(np.arange(5), 3)
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert Mean(means[clusters], clusters).interval() == pytest.approx(tuple(expected), abs=1e-3)


def test_a_perfect_score_counts_each_image_once():
    assert Mean(np.full(80, 100.0), np.arange(80) % 10).interval() == Mean(np.full(10, 100.0)).interval()


@pytest.mark.parametrize("sizes", [[2] * 20, [40], [962] + [2] * 19])
def test_images_that_agree_by_luck_do_not_narrow_the_interval(sizes):
    values = np.resize([0.0, 100], sum(sizes))
    low, high = Mean(values, np.repeat(np.arange(len(sizes)), sizes)).interval()
    item_low, item_high = Mean(values).interval()
    assert 0 <= low < item_low < item_high < high <= 100


def test_neither_the_order_of_items_nor_the_numbering_of_images_matters():
    random = np.random.default_rng(0)
    first, second = 100 * random.random((2, 3000))
    clusters = Questions("unequal").clusters(400)[:3000]

    def results(order, numbers):
        old, new = (Mean(values[order], numbers[clusters][order]) for values in (first, second))
        return new.value, new.interval(), new.versus(old, 0)

    images = clusters.max() + 1
    expected = results(np.arange(3000), np.arange(images))
    for _ in range(5):
        assert results(random.permutation(3000), random.permutation(images)) == expected


@pytest.mark.parametrize(("won", "lost", "size"), [(0, 0, 10), (1, 0, 30), (12, 5, 200)])
def test_a_difference_of_proportions_gets_bonett_and_prices_interval(won, lost, size):
    counts = [won, lost, size - won - lost]
    first, second = np.repeat([0.0, 100, 100], counts), np.repeat([100.0, 0, 100], counts)
    up, down = (won + 1) / (size + 2), (lost + 1) / (size + 2)
    expected = stats.norm.interval(0.95, up - down, np.sqrt((up + down - (up - down) ** 2) / (size + 2)))
    assert Mean(second).versus(Mean(first), 0).interval == pytest.approx(100 * np.array(expected), rel=0.02)


@pytest.mark.parametrize("size", [1, 2, 5, 100])
@pytest.mark.parametrize("change", [-100, 0, 30, 100])
def test_the_interval_of_a_difference_holds_it_and_is_never_a_point(size, change):
    first = np.full(size, 100.0 if change < 0 else 0.0)
    for clusters in (None, np.arange(size) // 2):
        low, high = Mean(first + change, clusters).versus(Mean(first, clusters), 0).interval
        assert -100 <= low <= change <= high <= 100
        assert low < high


@pytest.mark.parametrize("images", [20, 50, 400])
def test_the_interval_of_a_difference_covers_only_if_images_are_the_sample(images):
    population = Questions("unequal")
    assert 0.91 <= population.gain_covered(images, 300, redone=0.5) <= 0.99
    assert population.gain_covered(images, 100, redone=0.5, by_image=False) < 0.8


def test_the_interval_of_a_difference_covers_when_few_images_change():
    assert Questions("very unequal").gain_covered(50, 300, redone=0.03) >= 0.93


@pytest.mark.parametrize("setting", [(10, "Zipf", "middling"), (56, "a rare tail", "low")])
def test_the_interval_of_a_difference_in_mf_concepts_covers(setting):
    assert np.mean(Annotations(*setting).gain_covered(300, 150)) >= 0.92


def test_the_interval_of_a_difference_in_mf_concepts_is_paired():
    population = Annotations(10, "all 20%", "middling")
    run = MacroF(population.true, population.selected)
    low, high = run.versus(run, 0).interval
    assert low < 0 < high < np.ptp(run.interval()) / 5


def test_a_difference_in_mf_concepts_has_no_interval_if_the_figure_has_none():
    true = np.eye(4, dtype=bool)
    assert MacroF(true, true).versus(MacroF(true, ~true), 0).interval is None


@pytest.mark.parametrize(("won", "lost", "is_bound"), [(40, 0, True), (22, 18, False), (13, 0, False), (0, 0, False)])
def test_p_is_a_bound_only_if_no_random_swap_is_as_extreme(won, lost, is_bound):
    second = np.repeat([100.0, 0, 50], [won, lost, 5])
    contrast = Mean(second).versus(Mean(100 - second), 0)
    assert contrast.p_is_bound is is_bound
    assert (contrast.p_value == 1 / 10_000) is is_bound
    assert contrast.p_holm == contrast.p_value


def test_compare_gives_later_minus_first_and_items_won():
    _, same, other = benchlint.compare([RECORDS, RECORDS, records("no", "3", "t-shirt")], truth())
    assert same.versus_first["accuracy"][:5] == (0, 1, 0, 3, 0)
    assert other.versus_first["accuracy"][:5] == pytest.approx((-30, 1, 1, 1, 1))


def test_compare_needs_equal_ids_even_in_part():
    with pytest.raises(benchlint.InvalidRunError, match="missing-id"):
        benchlint.compare([RECORDS, RECORDS[:2]], truth(), partial=True)


def random_measure(kind, rows, seed):
    """A measure that is made from these rows of 60 items, and from no others."""
    draws = np.random.default_rng(seed).random((60, 3))[rows] < 0.6
    true = np.random.default_rng(0).random((60, 3))[rows] < 0.5
    images = np.unique(rows // 2, return_inverse=True)[1]
    if kind is MacroF:
        return MacroF(true, draws)
    if kind is Ratio:
        return Ratio(2.0 * (true & draws)[:, 0], (1.0 * true + draws)[:, 0], images)
    if kind is CategorySum:
        return CategorySum(100.0 * draws[:, :2].sum(axis=1), rows // 24, images)
    return Mean(100.0 * draws[:, 0], images)


@pytest.mark.parametrize("kind", [Mean, MacroF, Ratio, CategorySum])
@pytest.mark.parametrize("rows", [[7], [40, 41], [0, 1, 59], range(24, 60), range(0, 60, 3)])
def test_a_subset_is_the_measure_of_those_items_alone(kind, rows):
    def figures(first, second):
        contrast = second.versus(first, 0)
        return second.value, second.scale, *(second.interval() or ()), *contrast[:5], *(contrast.interval or ())

    subsets = [random_measure(kind, np.arange(60), seed).subset(np.array(rows)) for seed in (1, 2)]
    alone = [random_measure(kind, np.array(rows), seed) for seed in (1, 2)]
    assert figures(*subsets) == pytest.approx(figures(*alone))


def test_a_subset_counts_each_unit_of_its_items_once():
    mean = Mean(np.array([100.0, 0, 40]), np.array([0, 0, 1]), unit_of=np.array([2, 2, 2, -1, 0, 1]))
    part = mean.subset(np.arange(5))
    assert (part.value, part.interval()) == (70, Mean(np.array([100.0, 40]), np.arange(2)).interval())
    assert part.subset(np.array([0, 3])).value == 40


def test_a_measure_that_counts_no_item_is_zero_and_could_be_anything():
    no_units = Mean(np.array([100.0]), np.array([0]), unit_of=np.array([0, -1])).subset(np.array([1]))
    for measure in (no_units, Ratio(np.zeros(4), np.zeros(4), np.arange(4) // 2)):
        contrast = measure.versus(measure, 0)
        assert (measure.value, measure.interval()) == (0, (0, 100))
        assert (contrast.p_value, contrast.interval) == (1, (-100, 100))


@pytest.mark.parametrize("weight", [0.001, 1, 3])
@pytest.mark.parametrize("clusters", [None, np.arange(90) // 3])
def test_a_ratio_with_equal_denominators_is_a_mean(weight, clusters):
    right = np.random.default_rng(0).random((2, 90)) < 0.7
    ratios = [Ratio(weight * 1.0 * run, np.full(90, float(weight)), clusters) for run in right]
    means = [Mean(100.0 * run, clusters) for run in right]
    actual, expected = (second.versus(first, 0) for first, second in (ratios, means))
    assert ratios[0].interval() == pytest.approx(means[0].interval())
    assert actual.interval == pytest.approx(expected.interval)
    assert actual[:5] == pytest.approx(expected[:5], abs=0.02)


def test_a_perfect_ratio_rests_only_on_the_items_that_it_counts():
    counted = np.repeat([2.0, 0], [10, 990])
    assert Ratio(counted, counted).interval() == Mean(np.full(10, 100.0)).interval()


def test_f1_is_won_by_a_yes_found_or_a_false_yes_dropped():
    true, first, second = np.array([[1.0, 0, 1, 1, 0], [0, 1, 1, 1, 0], [1, 0, 0, 1, 0]])
    contrast = Ratio(2 * true * second, true + second).versus(Ratio(2 * true * first, true + first), 0)
    assert (contrast.won, contrast.tied, contrast.lost) == (2, 2, 1)


def test_a_sum_weighs_categories_equally_and_its_scale_counts_those_present():
    total = CategorySum(np.array([200.0, 200, 100, 0, 100, 0]), np.array([0, 0, 0, 0, 5, 5]), np.arange(6) // 2)
    part = total.subset(np.arange(4))
    assert (total.value, total.scale, part.value, part.scale) == (175, 400, 125, 200)


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        (Circular, (200, 0.85)),
        (YesOrNo, (30, 0.6)),
        (YesOrNo, (1000, 0.97)),
        (YesOrNo, (50, 0.85, 6)),
        (Categories, (COGNITION, 0.6)),
        (Categories, (COGNITION, 0.97)),
    ],
)
def test_circular_accuracy_f1_and_sums_hold_in_simulation(kind, setting):
    rates = kind(*setting).rates(200)
    assert min(rates.covered, rates.no_gain_covered, rates.large_gain_covered, rates.small_gain_covered) >= 0.91
    assert rates.false_findings <= 0.08
    assert rates.width < 1.3


def test_a_sum_allows_for_a_failure_that_a_small_category_does_not_show():
    images = np.arange(440) // 2
    values = np.where(images == 0, 0, 200.0)
    low, _ = CategorySum(values, (images >= 200).astype(int), images).interval()
    assert low < 400 - 2 * 200 / 20


@pytest.mark.parametrize(("size", "tolerance"), [(10, 1e-12), (60, 0.03), (1500, 0.03)])
def test_the_p_value_of_f1_agrees_with_scipy(size, tolerance):
    random = np.random.default_rng(2)
    true, both = 1.0 * (random.random(size) < 0.5), random.random(2 * size) < 0.5
    weights = random.choice([1, 2], size, p=[0.9, 0.1])

    def f1(items):
        return Ratio(2 * weights * true * both[items], weights * (true + both[items]))

    expected = scipy_p(lambda a, b: f1(b).value - f1(a).value, size, 3000)
    first, second = (f1(items) for items in np.arange(2 * size).reshape(2, -1))
    assert second.versus(first, 0).p_value == pytest.approx(expected, abs=tolerance)


def test_the_p_value_of_a_sum_agrees_with_scipy():
    both = np.random.default_rng(1).choice([0.0, 50, 200], 24)
    images = np.arange(24) // 2

    def total(picked):
        return CategorySum(both[picked][images], (images >= 3).astype(int), images)

    expected = scipy_p(lambda a, b: total(b).value - total(a).value, 12, 5000)
    assert total(np.arange(12, 24)).versus(total(np.arange(12)), 0).p_value == pytest.approx(expected)
