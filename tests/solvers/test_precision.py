"""No solver may claim anything false, or fail, where weights differ by many orders of magnitude."""

import math
import random
from functools import partial
from itertools import combinations

import pytest

import coref_opt as co
from coref_opt.solvers import exact
from coref_opt.solvers.graphs.branch_and_bound import Ingredients
from coref_opt.solvers.graphs.solve import solve_on_graph
from coref_opt.solvers.registry import _KINDS, parse_solver
from tests.solvers.random_problems import optimum

SOLVERS = [*_KINDS, "ilp-full:backend=cp-sat"]
SOLVERS.remove("average-link")  # It refuses weights.


def wide_problem(seed):
    draw = random.Random(seed)
    size, base = draw.randint(3, 7), 10 ** draw.uniform(-5, 7)
    pairs = [pair for pair in combinations(range(size), 2) if draw.random() < 0.8]
    # Either sizes from all over the range, or large ones that differ in their last millionths.
    sizes = [10 ** draw.uniform(-5, 7) if seed % 2 else base + draw.randint(0, 3) / 1e6 for _ in pairs]
    scores = [(i, j, draw.choice([-1, 1, 1]) * round(w, 6)) for (i, j), w in zip(pairs, sizes, strict=True)]
    exclusive = [pair for pair in combinations(range(size), 2) if draw.random() < 0.15]
    kind = {"logits": scores, "objective": "ranking"} if seed % 5 == 0 else {"weights": scores}
    return co.Problem(size, exclusive=exclusive, **kind)


@pytest.mark.parametrize("solver", SOLVERS)
def test_weights_over_twelve_orders_of_magnitude(solver):
    for seed in range(60 if "full" in solver else 300):
        problem = wide_problem(seed)
        best, result = optimum(problem), co.solve(problem, solver)
        assert "time limit" not in (result.message or ""), seed
        assert result.status == "inconsistent" or (result.bound or 0) <= best <= result.cost, seed
        assert result.status != "optimal" or result.cost == best, seed
        assert result.status == "optimal" or solver == "ilp" or not parse_solver(solver).proves, seed


@pytest.mark.parametrize("solver", ["ilp-full", "exact"])
def test_the_last_millionth_of_a_large_weight_counts(solver):
    problem = co.Problem(5, weights=[(0, 1, 190000000.000001), (0, 4, 190000000), (1, 4, -190000000.000002)])
    result = co.solve(problem, solver)
    assert (result.status, result.cost) == ("optimal", 190000000)


def test_exact_closes_the_gaps_that_floating_point_leaves_to_branch_and_cut():
    cutting_alone = partial(exact._Turns, methods=["cutting"])
    nothing = Ingredients(reductions=False, starts=0, packing=False)
    for seed in range(10):
        draw = random.Random(seed)
        sizes = [(*pair, 2e8 + draw.randint(0, 3) / 1e6) for pair in combinations(range(8), 2)]
        problem = co.Problem(8, weights=[(i, j, draw.choice([-size, size])) for i, j, size in sizes])
        best = round(optimum(problem) * 1e6)
        assert solve_on_graph(problem, math.inf, nothing, 0, exact._Cuts).bound < best, seed
        assert solve_on_graph(problem, math.inf, nothing, 0, cutting_alone).bound == best, seed
