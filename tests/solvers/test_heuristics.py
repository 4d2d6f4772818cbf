import numpy as np
import pytest

import coref_opt as co
from coref_opt.problem.judge import clusters_of
from coref_opt.solvers.incremental.greedy import repaired
from tests.solvers.random_problems import anchored_problem, is_held_together, optimum, random_problem, ranked_problem


@pytest.mark.parametrize(
    "solver", ["local-search", "balas-first", "beam", "beam-strict", "left-to-right", "average-link"]
)
@pytest.mark.parametrize(("draw", "count"), [(random_problem, 600), (ranked_problem, 200), (anchored_problem, 150)])
def test_a_heuristic_is_consistent_and_claims_nothing_false(solver, draw, count):
    for seed in range(count):
        problem = draw(seed)
        if solver == "average-link" and problem.has_weights:
            continue
        best, result = optimum(problem), co.solve(problem, solver)
        if best is None:
            assert result.status in ("infeasible", "unknown"), seed
        elif result.status != "unknown" or not (problem.needs or (problem.need_anchor and problem.must_link)):
            assert (result.status, result.bound) == ("feasible", None), seed
            assert result.cost >= best
            reads_own_scores = solver == "left-to-right" and problem.objective == "consensus"
            seen = problem.with_objective("positive", 0.5) if reads_own_scores else problem
            if solver == "average-link" and problem.objective == "consensus":
                seen = problem.with_objective("average")
            assert is_held_together(seen, result.clusters), seed


def test_balas_first_is_the_beam_of_width_1_where_there_are_no_needs():
    for seed in range(300):
        problem = random_problem(seed, most=14).replace(needs=())
        assert co.solve(problem, "balas-first").clusters == co.solve(problem, "beam", width=1).clusters


def test_local_search_takes_back_a_greedy_merge():
    # Greed joins 0 and 1 for 5, and is then stuck. Moving 1 to the others gains 4 + 4 instead.
    problem = co.Problem(4, weights=[(0, 1, 5), (1, 2, 4), (1, 3, 4), (2, 3, 1)], exclusive=[(0, 2), (0, 3)])
    assert co.solve(problem, "balas-first").cost == 8
    assert co.solve(problem, "local-search").cost == 5


@pytest.mark.parametrize(
    ("solver", "clusters"),
    [
        ("aggressive-merge", [[0, 1, 2, 4], [3]]),
        ("best-first", [[0], [1, 4], [2], [3]]),
        ("closest-first", [[0], [1], [2, 4], [3]]),
    ],
)
def test_classic_decoders(solver, clusters):
    problem = co.Problem(5, pairs=[(0, 4, 0.9), (1, 4, 0.9), (2, 4, 0.5), (3, 4, 0.4)])
    assert co.solve(problem, solver).clusters == clusters


def test_a_classic_decoder_ignores_constraints():
    result = co.solve(co.Problem(2, pairs=[(0, 1, 0.9)], exclusive=[(0, 1)]), "aggressive-merge")
    assert (result.status, result.cost) == ("inconsistent", 0.1)
    assert "0 and 1 are exclusive" in result.message


def test_a_repair_keeps_the_links_around_a_need_that_must_go_first():
    # 4 needs 1, which excludes 5. So the need costs 1, and the link from 4 to 5 must go: 6 in all.
    chain = [(i, i + 1, 5) for i in range(7)]
    problem = co.Problem(8, weights=[*chain, (1, 4, -1)], exclusive=[(1, 5)], needs=[(4, [1])])
    labels = repaired(problem, np.array([0, 0, 0, 0, 4, 4, 4, 4])).labels
    assert clusters_of(labels) == [[0, 1, 2, 3, 4], [5, 6, 7]]
