import numpy as np
import pytest
from scipy import stats

import coref_opt as co
from coref_opt.analysis.resampling import Estimate, difference, interval, resample


def systems(documents, seed=1):
    """Two noisy copies of a key, the second a little noisier."""
    rng = np.random.default_rng(seed)
    scores = [], []
    for _ in range(documents):
        key = rng.integers(4, size=rng.integers(8, 40))
        for own, noise in zip(scores, (0.2, 0.27), strict=True):
            response = np.where(rng.random(len(key)) < noise, rng.integers(4, size=len(key)), key)
            own.append(co.score(*([np.flatnonzero(side == k).tolist() for k in set(side)] for side in (key, response))))
    return scores


def muc_difference(first, second):
    """The statistic for SciPy, on row numbers of both systems' counts, with F worked out anew."""
    counts = np.array([scores.muc.counts for scores in first + second])

    def f1(rows):
        correct, key, _, response = np.moveaxis(counts[rows.astype(int)].sum(axis=-2), -1, 0)
        return 2 * correct / (key + response)

    rows = np.arange(2 * len(first)).reshape(2, -1)
    return tuple(rows), lambda one, other, axis=-1: f1(one) - f1(other)


def test_the_interval_is_that_of_scipys_paired_bootstrap():
    first, second = systems(60)
    data, statistic = muc_difference(first, second)
    theirs = stats.bootstrap(data, statistic, paired=True, method="percentile", n_resamples=20_000, rng=5)
    ours = co.paired_difference(first, second, metric="muc", resamples=20_000)
    assert ours.value == pytest.approx(statistic(*data))
    # Both ends are random, with a standard error of about 0.02 of the statistic's.
    assert [ours.low, ours.high] == pytest.approx(theirs.confidence_interval, abs=0.08 * theirs.standard_error)


@pytest.mark.parametrize("documents", [2, 5, 13])
def test_with_few_documents_p_is_exactly_that_of_scipy(documents):
    first, second = systems(documents)
    theirs = stats.permutation_test(*muc_difference(first, second), permutation_type="samples", n_resamples=np.inf)
    assert co.paired_difference(first, second, metric="muc").p == pytest.approx(theirs.pvalue, abs=1e-12)


def test_with_many_documents_p_is_near_that_of_scipy():
    first, second = systems(26)
    first, second = first[:9] + second[9:], second[:9] + first[9:]  # so that p is far from 0
    theirs = stats.permutation_test(
        *muc_difference(first, second), permutation_type="samples", n_resamples=40_000, rng=5
    )
    assert 0.02 < theirs.pvalue < 0.9
    assert co.paired_difference(first, second, metric="muc", resamples=40_000).p == pytest.approx(
        theirs.pvalue, abs=0.015
    )


def test_a_sum_has_the_interval_that_theory_gives():
    values = np.random.default_rng(0).normal(size=(2000, 1))
    total = interval(lambda sums: sums[0], *resample([values], resamples=4000))
    assert (total.high - total.low) / 2 == pytest.approx(1.96 * values.std() * 2000**0.5, rel=0.05)


def test_under_the_null_hypothesis_few_differences_are_significant():
    rng = np.random.default_rng(0)
    trials = [resample(list(rng.exponential(size=(2, 30, 1))), resamples=400) for _ in range(400)]
    assert 8 <= sum(difference(lambda sums: sums[0], *trial).is_significant for trial in trials) <= 30


def test_a_seed_fixes_the_result():
    first, second = systems(20)
    assert co.paired_difference(first, second) == co.paired_difference(first, second, seed=0)
    assert co.paired_difference(first, second) != co.paired_difference(first, second, seed=1)


def test_equal_systems_do_not_differ_and_one_document_has_no_interval():
    first, second = systems(20)
    assert co.paired_difference(first, first) == Estimate(0, 0, 0, 1)
    assert co.paired_difference(first[:1], second[:1])[1:] == (None, None, 1)


def test_an_interval_that_leaves_out_zero_is_not_enough():
    right, wrong = co.score([[0, 1]], [[0, 1]]), co.score([[0, 1]], [[0], [1]])
    five, six = (co.paired_difference([right] * count, [wrong] * count) for count in (5, 6))
    assert five.low > 0
    assert (five.is_significant, six.is_significant) == (False, True)


def test_documents_are_paired_by_id():
    first, second = (dict(zip("abcdef", side, strict=True)) for side in systems(6))
    assert co.paired_difference(first, dict(reversed(second.items()))) == co.paired_difference(first, second)
    with pytest.raises(co.InputError, match="only one of the two has the document 'z'"):
        co.paired_difference(first, second | {"z": second["a"]})


@pytest.mark.parametrize(
    ("sizes", "options", "cause"),
    [
        ((2, 3), {}, "have 2 and 3"),
        ((0, 0), {}, "have 0"),
        ((2, 2), {"metric": "f"}, "unknown metric"),
        ((2, 2), {"resamples": 0}, "at least 1"),
    ],
)
def test_bad_arguments_are_refused(sizes, options, cause):
    with pytest.raises(co.InputError, match=cause):
        co.paired_difference(*(systems(size)[0] for size in sizes), **options)
