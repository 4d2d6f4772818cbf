import itertools
import math
import random
from itertools import combinations

import pytest

import coref_opt as co
from coref_opt.compiling import clock
from coref_opt.solvers import exact
from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut
from coref_opt.solvers.graphs import from_problem
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, Ingredients, search
from tests.solvers.random_problems import (
    anchored_problem,
    frustrated_problem,
    is_held_together,
    optimum,
    random_problem,
    ranked_problem,
)

EXACT = ["balas", "ilp", "exact", "ilp-full", "ilp-full:backend=cp-sat"]


@pytest.mark.parametrize("solver", EXACT)
@pytest.mark.parametrize(("draw", "count"), [(random_problem, 1500), (ranked_problem, 800), (anchored_problem, 400)])
def test_equals_brute_force(solver, draw, count):
    statuses = set()
    for seed in range(count // 10 if "full" in solver else count):
        problem = draw(seed)
        best, result = optimum(problem), co.solve(problem, solver)
        statuses.add(result.status)
        assert (result.status, result.cost, result.bound) == (
            "infeasible" if best is None else "optimal",
            best,
            best,
        ), seed
        assert is_held_together(problem, result.clusters or []), seed
    assert statuses == {"optimal", "infeasible"}


@pytest.mark.parametrize("dropped", Ingredients._fields)
def test_balas_is_exact_without_any_one_ingredient(dropped):
    uses = Ingredients(**{dropped: 0 if dropped == "starts" else False})
    for seed in range(300):
        problem = random_problem(seed)
        outcome, best = exact.balas(problem, float("inf"), uses), optimum(problem)
        assert (None if outcome.is_infeasible else outcome.bound / 1e6) == best, seed


def test_the_methods_agree_beyond_brute_force():
    for seed in range(150):
        problem = random_problem(seed, fewest=10, most=18)
        searched, cut = co.solve(problem, "balas"), co.solve(problem, "ilp")
        assert searched.status in ("optimal", "infeasible")
        assert (cut.status, cut.cost) == (searched.status, searched.cost), seed


@pytest.mark.parametrize("seed", range(3))
def test_ilp_branches_where_rows_are_not_enough(seed):
    problem = frustrated_problem(seed, 19, spread=1000)
    cut = co.solve(problem, "ilp")
    assert (cut.status, cut.cost) == ("optimal", co.solve(problem, "balas").cost)


def test_exact_takes_turns(monkeypatch):
    monkeypatch.setattr(exact, "FIRST_EFFORT", 50)
    monkeypatch.setattr(exact, "_LEAST_DENSITY", 1)
    for seed in range(4):
        problem = frustrated_problem(seed, 19, spread=1000)
        result = co.solve(problem, "exact")
        assert (result.status, result.cost) == ("optimal", co.solve(problem, "balas").cost)


@pytest.mark.parametrize("solver", EXACT)
def test_a_conflict_without_a_scored_triangle(solver):
    # 0 and 3 are exclusive, so one of the three certain links must go.
    path = co.Problem(4, pairs=[(0, 1, 1), (1, 2, 1), (2, 3, 1)], exclusive=[(0, 3)])
    assert co.solve(path, solver).cost == 1


@pytest.mark.parametrize("solver", EXACT)
def test_out_of_time_leaves_a_consistent_clustering_and_a_valid_bound(solver):
    problem = frustrated_problem(0, 20)
    result = co.solve(problem, solver, time_limit=0)
    assert result.status == "feasible"
    assert "time limit" in result.message
    assert 0 <= result.bound <= co.solve(problem, "balas").cost <= result.cost


@pytest.mark.parametrize("solver", ["balas", "ilp", "exact"])
def test_a_deadline_in_mid_search(solver, monkeypatch):
    readings = itertools.count()
    monkeypatch.setattr(clock, "now", lambda: next(readings) / 100)
    result = co.solve(frustrated_problem(0, 70), solver, time_limit=0.3)
    assert result.status == "feasible"
    assert 0 < result.bound < result.cost


@pytest.mark.parametrize("solver", ["balas", "ilp", "exact", "local-search", "beam", "beam-strict", "balas-first"])
def test_a_very_long_chain_whose_far_ends_disagree(solver):
    size = 20_000
    pairs = [(i, i + 1, 0.6 if i == 12_345 else 1.0) for i in range(size - 1)]
    problem = co.Problem(size, pairs=pairs, agree={"gender": ["Fem", *[None] * (size - 2), "Masc"]})
    assert not from_problem.graph_of(size, problem.edges, problem.constraints, problem.constraints.exclusive)[-1]
    result = co.solve(problem, solver)
    assert (result.cost, result.clusters[1][0]) == (0.6, 12_346)
    assert result.status == ("optimal" if solver in EXACT else "feasible")


@pytest.mark.parametrize("solver", ["balas", "ilp", "exact"])
def test_the_same_input_gives_the_same_clusters(solver):
    problem = frustrated_problem(5, 16, spread=1)
    assert co.solve(problem, solver).clusters == co.solve(problem, solver).clusters


@pytest.mark.parametrize("scale", [1e-6, 1e6])
@pytest.mark.parametrize("solver", ["balas", "ilp", "exact"])
def test_the_scale_of_the_weights_does_not_matter(solver, scale):
    problem = frustrated_problem(1, 14)
    scaled = problem.replace(weights=[(i, j, w * scale) for i, j, w in problem.weights])
    result = co.solve(scaled, solver)
    assert result.status == "optimal"
    assert problem.cost(result.clusters) == co.solve(problem, "balas").cost


def test_a_turn_of_the_search_leaves_the_cutting_planes_valid():
    # The search reorders the arcs of its graph, and rows over a reordered graph would prove anything.
    draw, pairs = random.Random(2), list(combinations(range(36), 2))
    weights = [(i, j, draw.randint(500, 1000)) for i, j in pairs if draw.random() < 0.25]
    problem = co.Problem(36, weights=weights, exclusive=[pair for pair in pairs if draw.random() < 0.15])
    graph, merged_into, _, _ = from_problem.graph_of(
        36, problem.edges, problem.constraints, problem.constraints.exclusive
    )
    [part] = search(graph, merged_into, EVERYTHING, 0, math.inf)[1]
    cutter = BranchAndCut(part, merged_into, math.inf)
    numbered = cutter._separator.graph.neighbours.tolist()
    exact._search_again(cutter.run(work=0), merged_into, 100, math.inf)
    assert cutter._separator.graph.neighbours.tolist() == numbered
