import math
import random
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array

import coref_opt as co
from coref_opt.compiling.kernels import compiling
from coref_opt.problem.judge import clusters_of
from coref_opt.solvers import exact
from coref_opt.solvers.dense import search
from coref_opt.solvers.dense.annealing import anneal
from coref_opt.solvers.dense.fixing import forced_pairs
from coref_opt.solvers.dense.incumbent import Incumbent
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.dense.relaxation import StarRelaxation
from coref_opt.solvers.graphs.branch_and_bound import Ingredients
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.solve import solve_on_graph
from tests.solvers.matrices import all_gains, part_of, random_matrix
from tests.solvers.random_problems import frustrated_problem, optimum, random_problem


def test_each_round_bounds_every_clustering_and_forces_no_good_one_out():
    tight = joins_seen = cuts_seen = 0
    for seed in range(120):
        matrix = random_matrix(seed)
        together, gains = all_gains(matrix)
        relaxation = StarRelaxation(matrix, np.random.default_rng(0))
        for _ in range(4):
            relaxation.improve(math.inf)
            bound = relaxation.bound()
            assert bound.upper_bound >= gains.max(), seed
            for cutoff in np.unique(gains[gains >= 0])[-3:] - 1:
                joins, cuts = forced_pairs(bound, int(cutoff), math.inf)
                assert together[gains > cutoff][:, joins].all(), seed
                assert not together[gains > cutoff][:, cuts].any(), seed
                joins_seen, cuts_seen = joins_seen + joins.any(), cuts_seen + (cuts & ~matrix.is_forbidden).any()
        tight += bound.upper_bound == gains.max()
    assert min(tight, joins_seen, cuts_seen) > 50


def test_stars_stay_valid_when_nodes_are_contracted():
    for seed in range(120):
        matrix, draw = random_matrix(seed), np.random.default_rng(seed)
        relaxation = StarRelaxation(matrix, draw)
        relaxation.improve(math.inf)
        group_of = np.unique(draw.integers(0, 7, len(matrix.weights)), return_inverse=True)[1]
        child = relaxation.restricted(matrix.contracted(group_of), group_of)
        for _ in range(2):
            assert child.bound().upper_bound >= all_gains(child.matrix)[1].max(), seed
            child.improve(math.inf)


@pytest.mark.filterwarnings("error")
def test_a_star_that_contraction_empties_has_a_price_that_fits():
    weights = np.kron(np.eye(2, dtype=np.int64), [[0, 10**9], [10**9, 0]])
    matrix, group_of = Matrix(weights, np.zeros((4, 4), bool)), np.array([0, 0, 1, 1])
    relaxation = StarRelaxation(matrix, np.random.default_rng(0))
    relaxation._add(csr_array([[1, -1, 1, -1]]), np.ones(1))
    assert relaxation.restricted(matrix.contracted(group_of), group_of).bound().upper_bound == 0


def test_stars_bound_what_triangles_cannot():
    # Triangles let the hub be half joined to each of six leaves, but it can keep only one.
    weights, is_forbidden = np.zeros((7, 7), np.int64), ~np.eye(7, dtype=bool)
    weights[0, 1:] = weights[1:, 0] = 1
    relaxation = StarRelaxation(Matrix(weights, is_forbidden & (weights == 0)), np.random.default_rng(0))
    for _ in range(10):
        relaxation.improve(math.inf)
    assert relaxation.bound().upper_bound == 1


def test_annealing_parts_forbidden_pairs_and_mostly_finds_the_optimum():
    hits = 0
    for seed in range(100):
        matrix = random_matrix(seed)
        start, draw = np.zeros(len(matrix.weights), np.int64), np.random.default_rng(0)
        assert matrix.gain_of(anneal(matrix, start, 1, draw, -math.inf, is_hot=True)) != FORBIDDEN, seed
        hits += matrix.gain_of(anneal(matrix, start, 50, draw, math.inf, is_hot=True)) == all_gains(matrix)[1].max()
    assert hits >= 90


@pytest.mark.parametrize("rounds", [0, 2])
def test_branching_alone_finds_the_optimum_and_every_pause_has_a_valid_bound(monkeypatch, rounds):
    monkeypatch.setattr(search.DenseSearch, "_round", lambda self, branch: None)
    monkeypatch.setattr(search.DenseSearch, "_has_stalled", lambda self, branch: len(branch.estimates) > rounds)
    for seed in range(50):
        matrix = random_matrix(seed)
        best = all_gains(matrix)[1].max()
        part, merged_into = part_of(matrix), np.arange(len(matrix.weights))
        incumbent = Incumbent(part, merged_into, math.inf)
        searcher = search.DenseSearch(incumbent, incumbent.resume_from(part), math.inf)
        while part.gain < part.upper_bound:
            part = incumbent.report(part, searcher.prove(search._WORK_OF_A_ROUND))
            assert matrix.gain_of(merged_into) == part.gain <= best <= part.upper_bound, seed


def test_the_turns_equal_brute_force_under_every_constraint(monkeypatch):
    monkeypatch.setattr(exact, "FIRST_EFFORT", 50)
    monkeypatch.setattr(exact, "_LEAST_DENSITY", 0)
    nothing = Ingredients(reductions=False, starts=0, packing=False)
    for seed in range(150):
        problem = random_problem(seed)
        outcome, best = solve_on_graph(problem, math.inf, nothing, 0, exact._Turns), optimum(problem)
        assert (None if outcome.is_infeasible else outcome.bound / 1e6) == best, seed
        assert best is None or problem.cost(clusters_of(outcome.labels)) == best, seed


def test_the_search_over_stars_agrees_with_balas_beyond_brute_force(monkeypatch):
    monkeypatch.setattr(exact, "FIRST_EFFORT", 50)
    for seed in range(8):
        problem = frustrated_problem(seed, 20, spread=[1, 1000][seed % 2])
        problem = problem.replace(exclusive=random.Random(seed).sample(list(combinations(range(20), 2)), seed))
        result = co.solve(problem, "exact")
        assert (result.status, result.cost) == ("optimal", co.solve(problem, "balas").cost), seed
        assert co.solve(problem, "exact").clusters == result.clusters


def test_weights_of_very_different_sizes(monkeypatch):
    monkeypatch.setattr(exact, "FIRST_EFFORT", 50)
    for seed in range(8):
        draw = random.Random(seed)
        sizes = [(*pair, round(10 ** draw.uniform(-5, 6), 6)) for pair in combinations(range(22), 2)]
        problem = co.Problem(22, weights=[(i, j, draw.choice([-w, w])) for i, j, w in sizes])
        result = co.solve(problem, "exact")
        assert (result.status, result.cost) == ("optimal", co.solve(problem, "balas").cost), seed


def test_plain_python_takes_the_same_steps():
    def steps(mode, seed):
        matrix, draw = random_matrix(seed), np.random.default_rng(0)
        relaxation = StarRelaxation(matrix, draw)
        with compiling(mode):
            estimates = [relaxation.improve(math.inf) for _ in range(5)]
            labels = anneal(matrix, np.arange(len(matrix.weights)), 5, draw, math.inf, is_hot=True)
            return estimates, labels.tolist(), np.array(forced_pairs(relaxation.bound(), 0, math.inf)).tolist()

    for seed in range(20):
        assert steps("never", seed) == steps("always", seed), seed


@pytest.mark.parametrize("density", [0, 1])
def test_a_part_that_the_first_turn_cannot_afford_to_bound(monkeypatch, density):
    # Five groups of 40, any two of which a few pairs would join.
    draw = random.Random(0)
    weights = [(i, j, 2 if i % 5 == j % 5 else draw.choice([-3] * 49 + [1])) for i, j in combinations(range(200), 2)]
    problem, least = co.Problem(200, weights=weights), sum(w == 1 for _, _, w in weights)
    unreduced = Ingredients(reductions=False)
    assert solve_on_graph(problem, math.inf, unreduced, 50).bound == 0
    monkeypatch.setattr(exact, "_LEAST_DENSITY", density)
    outcome = solve_on_graph(problem, math.inf, unreduced, 50, exact._Turns)
    assert problem.cost(clusters_of(outcome.labels)) == outcome.bound / 1e6 == least
