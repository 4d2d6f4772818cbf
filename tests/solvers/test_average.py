"""The objective `average` and the solver `average-link`. Other files hold all solvers to brute force under it."""

import random
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

import coref_opt as co
from coref_opt.problem.judge import clusters_of
from tests.solvers.random_problems import anchored_problem, consistent_partitions, may_corefer, random_problem

CHAIN = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.7)], objective="average", threshold=0.4)


def sparse_table(seed, size):
    """No two probabilities are equal, so neither are two means."""
    draw = random.Random(seed)
    density = draw.choice([0.1, 0.4, 1])
    pairs = [(i, j, draw.random()) for i, j in combinations(range(size), 2) if draw.random() < density]
    return co.Problem(size, pairs=pairs, objective="average", threshold=draw.choice([0.1, 0.3, 0.5]))


def merged_by_the_definition(problem):
    p = {(i, j): p for i, j, p in problem.pairs}
    labels = np.arange(problem.mentions)
    for i, j in problem.must_link:
        labels[labels == labels[j]] = labels[i]
    while True:
        merges = []
        for one, other in combinations(clusters_of(labels), 2):
            between = [(min(i, j), max(i, j)) for i in one for j in other]
            if all(may_corefer(problem, *pair) for pair in between):
                merges.append((np.mean([p.get(pair, 0) for pair in between]), one, other))
        if not merges or max(merges)[0] < problem.threshold:
            return clusters_of(labels)
        _, one, other = max(merges)
        labels[other] = labels[one[0]]


def test_a_pair_weighs_p_less_the_threshold_and_an_unlisted_one_has_p_0():
    assert CHAIN.cost([]) == 0.8
    assert CHAIN.cost([[0, 1]]) == 0.3
    assert CHAIN.cost([[0, 1, 2]]) == 0.4
    assert CHAIN.cost([[0, 2]]) == 1.2


def test_logits_go_through_the_sigmoid_and_are_not_shifted():
    problem = co.Problem(2, logits=[(0, 1, 0.0)], objective="average", threshold=0.2)
    assert problem.cost([]) == 0.3


def test_one_huge_cluster_is_priced_without_listing_its_pairs():
    size = 200_000
    assert co.Problem(size, pairs=[], objective="average").cost([range(size)]) == size * (size - 1) / 4


def test_average_link_equals_scipy():
    for seed in range(60):
        problem = sparse_table(seed, 25)
        p = {(i, j): p for i, j, p in problem.pairs}
        distances = [1 - p.get(pair, 0) for pair in combinations(range(25), 2)]
        labels = fcluster(linkage(distances, "average"), 1 - problem.threshold, "distance")
        assert co.solve(problem, "average-link").clusters == clusters_of(labels), seed


def test_average_link_passes_over_merges_that_break_a_constraint():
    compared = 0
    for seed in range(200):
        constrained = random_problem(seed, fewest=4)
        table = sparse_table(seed, constrained.mentions)
        problem = constrained.replace(pairs=table.pairs, needs=(), objective="average", threshold=table.threshold)
        result = co.solve(problem, "average-link")
        if result.status != "infeasible":
            assert result.clusters == merged_by_the_definition(problem), seed
            compared += 1
    assert compared > 150


def test_a_mean_that_equals_the_threshold_merges():
    pairs = [(i, j, 0.7 if j == 3 else 1) for i, j in combinations(range(4), 2)]  # In floats, 3 · 0.7 / 3 < 0.7.
    assert co.solve(co.Problem(4, pairs=pairs, threshold=0.7), "average-link").clusters == [[0, 1, 2, 3]]


def test_average_link_meets_needs_last_or_else_first():
    last = CHAIN.replace(needs=[(2, [1])])
    assert co.solve(last, "average-link").clusters == [[0, 1, 2]]
    assert co.solve(last.replace(exclusive=[(0, 2)]), "average-link").clusters == [[0], [1, 2]]


@pytest.mark.parametrize("objective", ["positive", "all", "log-odds", "ranking", "consensus"])
def test_average_link_decodes_alike_under_other_objectives(objective):
    problem = sparse_table(1, 25)
    expected = co.solve(problem, "average-link").clusters
    assert co.solve(problem.with_objective(objective), "average-link").clusters == expected


def test_average_link_refuses_weights():
    with pytest.raises(co.InputError, match="average-link needs probabilities or logits"):
        co.solve(co.Problem(2, weights=[(0, 1, 1)]), "average-link")


@pytest.mark.parametrize("solver", ["beam:width=3", "aggressive-merge", "best-first", "closest-first"])
def test_the_decoders_of_links_decode_as_under_all(solver):
    for seed in range(60):
        problem = random_problem(seed, fewest=6)
        under_all = co.solve(problem.with_objective("all"), solver)
        assert co.solve(problem.with_objective("average"), solver).clusters == under_all.clusters, seed


def test_margins_of_all_pairs_equal_brute_force_with_anchors():
    for seed in range(40):
        problem = anchored_problem(seed, most=5).with_objective("average")
        labels, costs = consistent_partitions(problem)
        if len(costs) == 0:
            continue
        for (i, j), margin in co.margins(problem, combinations(range(problem.mentions), 2)).items():
            is_together = labels[:, i] == labels[:, j]
            together, apart = (min(costs[side], default=np.inf) for side in (is_together, ~is_together))
            assert margin == abs(together - apart) / 1e6, (seed, i, j)


def test_joining_an_unlisted_pair_needs_no_anchor():
    # The optimum is all singletons. Joining 0 and 3 ties nothing, so it costs just the threshold.
    problem = co.Problem(4, pairs=[(0, 1, 0.51), (1, 2, 0.4)], need_anchor=[0, 1], objective="average")
    assert co.margins(problem, [(0, 3)]) == {(0, 3): 0.5}


def test_a_long_chain_is_proved_from_few_of_its_unlisted_pairs():
    # Two links gain 0.8 and pay 0.5, which is less than one gains. So every other link is cut, at 0.4.
    size = 5000
    result = co.solve(co.Problem(size, pairs=[(i - 1, i, 0.9) for i in range(1, size)], objective="average"))
    assert (result.status, result.cost) == ("optimal", 999.6)
