import math
import random
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest

import coref_opt as co
from coref_opt.compiling.kernels import compiling
from coref_opt.problem.judge import clusters_of
from coref_opt.solvers import exact
from coref_opt.solvers.dense.incumbent import Incumbent
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.graphs.branch_and_bound import Ingredients
from coref_opt.solvers.graphs.solve import solve_on_graph
from coref_opt.solvers.pricing import dolls, search
from coref_opt.solvers.pricing.branches import SCALE, Branch
from coref_opt.solvers.pricing.dolls import BARRED, ExactPricing
from coref_opt.solvers.pricing.master import Master
from coref_opt.solvers.pricing.ordering import strongest_first
from coref_opt.solvers.pricing.pool import pool_of
from coref_opt.solvers.pricing.tabu import profitable_clusters
from coref_opt.solvers.pricing.triples import NO_TRIPLES, violated_triples
from tests.solvers.matrices import all_gains, part_of, random_matrix
from tests.solvers.random_problems import frustrated_problem, optimum, random_problem


def all_clusters(matrix):
    members = np.array(list(product([False, True], repeat=len(matrix.weights))))
    is_allowed = ~((members @ matrix.is_forbidden) & members).any(axis=1)
    return pool_of(members[is_allowed], matrix.weights)


def pricing_weights(matrix):
    return np.where(matrix.is_forbidden, BARRED, matrix.weights)


def with_twins(seed):
    """Eight nodes of four kinds, which mostly repel their own kind."""
    draw = np.random.default_rng(seed)
    between_kinds = np.triu(draw.integers(-3, 6, (4, 4)), 1) - np.diag(draw.integers(0, 9, 4))
    kinds = draw.integers(0, 4, 8)
    weights = np.triu((between_kinds + between_kinds.T)[np.ix_(kinds, kinds)], 1)
    is_forbidden = weights < -13
    weights[is_forbidden] = 0
    return Matrix(weights + weights.T, is_forbidden | is_forbidden.T)


def any_triple(size, draw):
    return draw.permutation(size)[None, :3] if size >= 3 else NO_TRIPLES


def test_exact_pricing_bounds_every_clustering_at_every_pause_whatever_the_prices():
    for seed in range(150):
        matrix, draw = random_matrix(seed), np.random.default_rng(seed)
        size, best = len(matrix.weights), all_gains(matrix)[1].max()
        prices = draw.integers(0, best // size + 2, size) * draw.integers(0, 3, size)
        pricing = ExactPricing(pricing_weights(matrix), draw.permutation(size), prices, -int(draw.integers(-2, 5)))
        while pricing.tails_left:
            assert pricing.upper_bound() >= best, seed
            pricing.advance(3)
        assert pricing.upper_bound() >= best, seed
        pool = all_clusters(matrix)
        assert pricing.is_list_complete == (pool.gains <= pool.members @ prices).all(), seed


def test_exact_pricing_lists_exactly_the_clusters_that_come_close():
    listed = 0
    for seed in range(150):
        matrix = random_matrix(seed)
        pool = all_clusters(matrix)
        size = len(matrix.weights)
        prices = Master(pool, NO_TRIPLES, np.zeros(size, np.int64)).solve(math.inf).prices
        least = -int(prices.sum()) // (1 + seed % 5)
        pricing = ExactPricing(pricing_weights(matrix), strongest_first(matrix), prices, least)
        pricing.advance(10**6)
        has_misplaced_member = ((pool.members @ matrix.weights < 0) & pool.members).any(axis=1)
        wanted = pool.where((pool.gains - pool.members @ prices >= least) & ~has_misplaced_member)
        found = pricing.clusters()
        assert pricing.is_list_complete, seed
        assert sorted(np.column_stack(found).tolist()) == sorted(np.column_stack(wanted).tolist()), seed
        listed += len(found.gains)
    assert listed > 500


def test_tabu_search_returns_only_profitable_clusters_and_the_same_as_plain_python():
    found = 0
    for seed in range(60):
        matrix = random_matrix(seed)
        size = len(matrix.weights)
        prices = matrix.weights.clip(min=0).sum(axis=1) // 4
        arguments = pricing_weights(matrix), prices, np.eye(size, dtype=bool), 3 * size
        clusters = profitable_clusters(*arguments)
        with compiling("never"):
            assert (profitable_clusters(*arguments) == clusters).all(), seed
        pool = pool_of(clusters, matrix.weights)
        assert (pool.gains > pool.members @ prices).all(), seed
        assert not ((clusters @ matrix.is_forbidden) & clusters).any(), seed
        found += len(clusters)
    assert found > 100


def test_a_triple_cuts_off_three_pairs_that_are_each_half_chosen():
    # Any two of three nodes gain 2, so the LP gains 3 by half of each pair. A clustering has room for one.
    pairs = pool_of(~np.eye(3, dtype=bool), 2 * SCALE * (1 - np.eye(3, dtype=np.int64)))
    loose = Master(pairs, NO_TRIPLES, np.zeros(3, np.int64)).solve(math.inf)
    triples = violated_triples(loose)
    tight = Master(pairs, triples, np.zeros(4, np.int64)).solve(math.inf)
    assert (loose.prices.sum() // SCALE, triples.tolist(), tight.prices.sum() // SCALE) == (3, [[0, 1, 2]], 2)


def test_prices_are_valid_for_the_pool_even_if_the_lp_has_no_time():
    for seed in range(20):
        pool = all_clusters(random_matrix(seed))
        prices = Master(pool, NO_TRIPLES, np.zeros(pool.members.shape[1], np.int64)).solve(-math.inf).prices
        assert (pool.gains <= pool.members @ prices).all(), seed


@pytest.fixture(params=["whole", "no list", "no tabu search", "triples"])
def _crippled(request, monkeypatch):
    """Without a good incumbent the search has to branch. Each variant leans on another of its parts."""
    monkeypatch.setattr(search.BranchAndPrice, "_round", lambda self, branch, solution: None)
    if request.param == "no list":
        monkeypatch.setattr(dolls, "_MOST_LISTED", 0)
    if request.param == "no tabu search":
        monkeypatch.setattr(search, "profitable_clusters", lambda weights, prices, starts, steps: starts[:0])
    if request.param == "triples":
        # Any triple gives a valid row. Small problems violate too few for branching to meet one.
        draw = np.random.default_rng(0)
        monkeypatch.setattr(search, "_POOL_WORTH_TRIPLES", 0)
        monkeypatch.setattr(Branch, "drop_slack_triples", lambda self: None)
        monkeypatch.setattr(search, "violated_triples", lambda solution: any_triple(solution.clusters.shape[1], draw))


@pytest.mark.usefixtures("_crippled")
def test_branching_finds_the_optimum_and_every_pause_has_a_valid_bound():
    for seed in range(40):
        matrix = with_twins(seed) if seed % 2 else random_matrix(seed // 2)
        best = all_gains(matrix)[1].max()
        part, merged_into = part_of(matrix), np.arange(len(matrix.weights))
        incumbent = Incumbent(part, merged_into, math.inf)
        if not search.can_be_priced(incumbent.matrix):
            continue
        searcher = search.BranchAndPrice(incumbent, incumbent.resume_from(part), math.inf)
        while part.gain < part.upper_bound:
            part = incumbent.report(part, searcher.prove(20_000))
            assert matrix.gain_of(merged_into) == part.gain <= best <= part.upper_bound, seed


@pytest.fixture
def by_pricing(monkeypatch):
    """Solve a problem with branch and price as the only method."""
    monkeypatch.setattr(exact, "_has_trivial_bound", lambda part: False)
    nothing = Ingredients(reductions=False, starts=0, packing=False)
    return lambda problem: solve_on_graph(problem, math.inf, nothing, 0, partial(exact._Turns, methods=["pricing"]))


def test_it_equals_brute_force_under_the_constraints_that_it_takes(by_pricing):
    for seed in range(150):
        problem = random_problem(seed).replace(needs=())
        outcome, best = by_pricing(problem), optimum(problem)
        assert (None if outcome.is_infeasible else outcome.bound / 1e6) == best, seed
        assert best is None or problem.cost(clusters_of(outcome.labels)) == best, seed


def test_it_agrees_with_cp_sat_beyond_brute_force(by_pricing):
    for seed in range(6):
        problem = frustrated_problem(seed, 13, spread=[1, 1000][seed % 2])
        problem = problem.replace(exclusive=random.Random(seed).sample(list(combinations(range(13), 2)), seed))
        outcome, other = by_pricing(problem), co.solve(problem, "ilp-full", backend="cp-sat")
        assert (other.status, other.cost) == ("optimal", outcome.bound / 1e6), seed
        assert problem.cost(clusters_of(outcome.labels)) == other.cost, seed


@pytest.mark.parametrize(("name", "cost"), [("boc_1", 63), ("ce50-40", 385), ("neg-c-40", 892)])
def test_published_optima_that_need_it(test_data, name, cost):
    [problem] = co.read_problems(test_data / "cp-lib-hard" / f"{name}.txt")
    result = co.solve(problem, time_limit=600)
    assert (result.status, result.cost) == ("optimal", cost)
