import math
import pickle

import numpy as np
import pytest

import coref_opt as co
from coref_opt.problem.result import judge_labels
from tests.solvers.random_problems import all_partitions, may_corefer, random_problem

TRIANGLE = co.Problem(3, pairs=[(0, 1, 0.9), (2, 1, 0.6), (0, 2, 0.2)])


@pytest.mark.parametrize(
    ("objective", "together", "apart"),
    [
        ("positive", 0.1 + 0.4, 0.9 + 0.6),
        ("all", 0.1 + 0.4 + 0.8, 0.9 + 0.6 + 0.2),
        ("log-odds", -math.log(0.9 * 0.6 * 0.2), -math.log(0.1 * 0.4 * 0.8)),
    ],
)
def test_objectives(objective, together, apart):
    problem = TRIANGLE.with_objective(objective)
    assert (problem.cost([[0, 1, 2]]), problem.cost([])) == pytest.approx((together, apart), abs=2e-6)


def test_log_odds_clips_certainty():
    assert co.Problem(2, pairs=[(0, 1, 1)], objective="log-odds").cost([]) == 13.815511


def test_a_threshold_shifts_the_log_odds():
    # The odds 9, 1.5 and 0.25 are divided by 1.5, which leaves 6/7, exactly 1/2, and 1/7.
    shifted = TRIANGLE.with_objective(threshold=0.6)
    assert shifted.cost([]) == 0.857143 + 0.5
    assert shifted.pairs == TRIANGLE.pairs
    assert TRIANGLE.threshold == 0.5


def test_under_positive_the_pairs_of_a_need_count_only_if_it_has_no_link():
    assert TRIANGLE.replace(needs=[(2, [0])]).cost([[0, 1, 2]]) == 1.3
    assert TRIANGLE.replace(needs=[(2, [0, 1])]).cost([[0, 1, 2]]) == 0.5


def test_weights_ignore_objective_and_threshold():
    problem = co.Problem(3, weights=[(0, 1, 2), (1, 2, -3)], objective="log-odds", threshold=0.9)
    assert (problem.cost([]), problem.cost([[0, 1, 2]])) == (2, 3)


def test_agreement_is_not_transitive():
    problem = co.Problem(3, pairs=[], agree={"name": ["Woody", ["Woody", "Allen"], "Allen"]})
    assert problem.is_consistent([[0, 1]])
    assert problem.is_consistent([[1, 2]])
    assert problem.price([[0, 1, 2]]).violation == "mentions 0 and 2 disagree in name, but share a cluster"


def test_consistency_follows_the_definitions():
    for seed in range(100):
        problem = random_problem(seed, most=5)
        for labels in all_partitions(problem.mentions):
            clusters = [np.flatnonzero(labels == label) for label in set(labels)]
            expected = (
                all(may_corefer(problem, i, j) for cluster in clusters for i in cluster for j in cluster)
                and all(labels[i] == labels[j] for i, j in problem.must_link)
                and all(labels[j] in labels[list(candidates)] for j, candidates in problem.needs)
            )
            assert problem.is_consistent(clusters) == expected


def test_arrays_generators_and_repeats_are_accepted():
    rows = [*TRIANGLE.pairs, (1, 0, 0.9)]
    assert co.Problem(np.int64(3), pairs=np.array(rows)) == co.Problem(3, pairs=map(np.array, rows)) == TRIANGLE
    assert pickle.loads(pickle.dumps(TRIANGLE)) == TRIANGLE


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pairs": [(0, 1, 1.5)]}, "1.5 of .0, 1. is not a probability"),
        ({"pairs": [(0, 1, math.nan)]}, "NaN"),
        ({"pairs": [(0, 3, 0.5)]}, "mention 3 is out of range"),
        ({"pairs": [(-1, 1, 0.5)]}, "mention -1 is out of range"),
        ({"pairs": [(0.5, 1, 0.5)]}, "whole number"),
        ({"pairs": [(1, 1, 0.5)]}, "paired with itself"),
        ({"pairs": [(0, 1, 0.5), (1, 0, 0.6)]}, "two different scores"),
        ({"pairs": [(0, 1)]}, r"expected \[i, j, p\]"),
        ({"pairs": [(0, 1, "0.5")]}, "as numbers"),
        ({"pairs": [(0, True, 0.5)]}, "as numbers"),
        ({"pairs": 7}, "expected a list"),
        ({"pairs": None}, "exactly one"),
        ({"weights": []}, "exactly one"),
        ({"pairs": None, "weights": [(0, 1, math.inf)]}, "finite"),
        ({"pairs": None, "weights": [(0, 1, 1e308), (1, 2, 1e308)]}, "scale them down"),
        ({"exclusive": [(2, 2)]}, "exclusive: mention 2 is paired with itself"),
        ({"agree": {"gender": ["Fem"]}}, "1 entries for 3 mentions"),
        ({"agree": ["Fem"]}, "expected attributes"),
        ({"needs": [(1, [])]}, "is empty"),
        ({"needs": [(1, [0])]}, "is not scored"),
        ({"needs": [1]}, "expected a list"),
        ({"gold": [[0, 1], [1]]}, "listed twice"),
        ({"texts": ["a"]}, "1 entries for 3 mentions"),
        ({"sentences": [["a"]], "spans": [[[0, 0]], [[0, 0]], [[0, 1]]]}, "token 1 is out of range"),
        ({"id": "\ud800"}, "surrogate"),
        ({"objective": "best"}, "unknown objective"),
        ({"threshold": 1}, "strictly between"),
    ],
)
def test_bad_fields_are_named(fields, cause):
    with pytest.raises(co.InputError, match=cause):
        co.Problem(3, **{"pairs": [], **fields})


def test_optimal_needs_a_bound_that_meets_the_price():
    assert judge_labels(TRIANGLE, np.zeros(3, int), bound_units=500_000).status == "optimal"
    assert judge_labels(TRIANGLE, np.zeros(3, int), bound_units=499_999).status == "feasible"
    with pytest.raises(AssertionError, match="above the cost"):
        judge_labels(TRIANGLE, np.zeros(3, int), bound_units=500_001)


def test_a_problem_refuses_every_change():
    problem = co.Problem(2, pairs=[(0, 1, 0.9)], agree={"gender": ["Fem", "Fem"]})
    for version in problem, problem.with_objective("all"), pickle.loads(pickle.dumps(problem)):
        for name in "exclusive", "pairs", "threshold", "id":
            with pytest.raises(AttributeError, match="immutable"):
                setattr(version, name, ((0, 1),))
            with pytest.raises(AttributeError, match="immutable"):
                delattr(version, name)
        with pytest.raises(TypeError, match="immutable"):
            version.agree["number"] = ["Sing", "Plur"]
        assert version.agree == {"gender": (("Fem",), ("Fem",))}
