"""`ranking` where constraints ask for company: needs, must-links and anchors."""

import random
from itertools import combinations, pairwise
from pathlib import Path

import pytest

import coref_opt as co
from tests.solvers.random_problems import ranked_problem

SHAPES = Path(__file__).parent / "hard_shapes"
PROVERS = ["exact", "balas", "ilp"]


def hard_to_rank(size, needs, exclusive):
    """Random scores on all pairs, with neighbours exclusive up to the last eight mentions."""
    draw = random.Random(0)
    logits = [(i, j, round(draw.gauss(0, 2), 2)) for i, j in combinations(range(size), 2)]
    exclusive = [*exclusive, *pairwise(range(size - 8))]
    return co.Problem(size, logits=logits, needs=needs, exclusive=exclusive, objective="ranking")


@pytest.mark.parametrize("solver", PROVERS)
@pytest.mark.parametrize("size", [30, 100])
def test_a_contradiction_among_the_last_mentions_is_found(solver, size):
    a, b, c, d = range(size - 4, size)
    problem = hard_to_rank(size, needs=[(d, [c]), (c, [a, b])], exclusive=[(a, d), (b, d)])
    assert co.solve(problem, solver, time_limit=10).status == "infeasible"


@pytest.mark.parametrize("solver", PROVERS)
def test_so_is_one_that_takes_a_search(solver):
    # Four pigeons, of which no two may meet, each need one of three holes.
    holes = range(53, 56)
    pigeons = range(56, 60)
    problem = hard_to_rank(60, needs=[(pigeon, holes) for pigeon in pigeons], exclusive=combinations(pigeons, 2))
    assert co.solve(problem, solver, time_limit=10).status == "infeasible"


def test_needs_that_greed_leaves_unmet_are_met_before_the_search():
    # 2 would take 0, which is all that 3 can have.
    logits = [(0, 2, 5), (1, 2, 1), (0, 3, 1)]
    needs = [(2, [0, 1]), (3, [0])]
    problem = co.Problem(4, logits=logits, needs=needs, exclusive=[(2, 3)], objective="ranking")
    assert co.solve(problem, time_limit=0).clusters == [[0, 3], [1, 2]]


@pytest.mark.parametrize("solver", PROVERS)
@pytest.mark.parametrize(
    ("name", "cost"), [("ranking-needs-anchors", 0.000021), ("near-the-weight-limit", 1369230768.000002)]
)
def test_hard_shapes_get_the_optimum_that_cp_sat_proves(solver, name, cost):
    [problem] = co.read_problems(SHAPES / f"{name}.jsonl")
    result = co.solve(problem, solver, time_limit=10)
    assert (result.status, result.cost) == ("optimal", cost)


@pytest.mark.parametrize("objective", ["ranking", "log-odds"])
def test_a_threshold_may_shift_scores_past_the_limit_on_their_size(objective):
    logits = [(0, 1, 3e9), (1, 2, 3e9), (0, 2, 3e9)]
    problem = co.Problem(3, logits=logits, need_anchor=[1, 2], objective=objective, threshold=0.3)
    assert co.solve(problem).clusters == [[0, 1, 2]]
    assert len(co.k_best(problem, 2)) == 2
    assert not co.margins(problem).unproved


def test_the_methods_agree_with_anchors_beyond_brute_force():
    for seed in range(8):
        problem = ranked_problem(seed, fewest=10, most=12)
        listed = random.Random(seed).sample(range(problem.mentions), problem.mentions - 3)
        problem = problem.replace(need_anchor=listed)
        results = [co.solve(problem, solver) for solver in ("exact", "ilp", "ilp-full:backend=cp-sat")]
        assert results[0].status in ("optimal", "infeasible")
        assert len({(result.status, result.cost) for result in results}) == 1, seed
