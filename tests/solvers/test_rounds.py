import math
from itertools import combinations

import pytest

import coref_opt as co
from coref_opt.solvers import exact
from coref_opt.solvers.graphs import rounds
from coref_opt.solvers.graphs.branch_and_bound import Ingredients
from coref_opt.solvers.graphs.solve import solve_on_graph
from tests.solvers.random_problems import frustrated_problem

NOTHING = Ingredients(reductions=False, starts=1, packing=False)


def side_by_side(problems):
    weights, mentions = [], 0
    for problem in problems:
        weights += [(mentions + i, mentions + j, weight) for i, j, weight in problem.weights]
        mentions += problem.mentions
    return co.Problem(mentions, weights=weights)


def efforts_and_starts(sizes):
    """Run searches that never get anywhere. Return (nodes, effort) of each run, and the nodes of each start."""
    runs, starts = [], []

    class Stuck:
        def __init__(self, part, merged_into, deadline):
            self.part = part
            starts.append(len(part.graph.names))

        def run(self, effort):
            runs.append((len(self.part.graph.names), effort))
            return self.part

    def clique_with_a_conflict(size):
        return co.Problem(size, weights=[(i, j, -1 if j == 1 else 1) for i, j in combinations(range(size), 2)])

    solve_on_graph(side_by_side(map(clique_with_a_conflict, sizes)), math.inf, NOTHING, 0, Stuck)
    return runs, starts


def test_a_hard_part_waits_for_the_others_before_it_gets_more():
    runs, starts = efforts_and_starts([5, 3, 4])
    first = rounds.FIRST_EFFORT * rounds.GROWTH
    assert runs[:4] == [(3, first), (4, first), (5, first), (3, first * rounds.GROWTH)]
    assert starts == [3, 4, 5]


def test_a_lone_part_is_not_interrupted():
    assert efforts_and_starts([3]) == ([(3, rounds.UNLIMITED)], [3])


def test_searches_that_there_is_no_room_for_start_again(monkeypatch):
    monkeypatch.setattr(rounds, "_MOST_PAUSED", 1)
    _, starts = efforts_and_starts([5, 3, 4])
    assert starts[:5] == [3, 4, 5, 4, 5]


@pytest.mark.parametrize("solver", ["exact", "balas", "ilp"])
def test_paused_and_restarted_searches_reach_the_optimum(solver, monkeypatch):
    parts = [frustrated_problem(seed, 16, spread=1000) for seed in range(4)]
    best = sum(co.solve(part, "balas").cost for part in parts)
    monkeypatch.setattr(rounds, "_MOST_PAUSED", 1)
    monkeypatch.setattr(rounds, "FIRST_EFFORT", 10)
    monkeypatch.setattr(exact, "FIRST_EFFORT", 10)
    result = co.solve(side_by_side(parts), solver)
    assert (result.status, result.cost) == ("optimal", best)
