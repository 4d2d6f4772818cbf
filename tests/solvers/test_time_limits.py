"""No stretch between two looks at the clock grows faster than the input.

The clock here counts the lines of Python that have run, kernels included, so a test means the same on any machine.
"""

import random
import sys
from itertools import combinations, pairwise

import pytest

import coref_opt as co
from coref_opt.compiling.kernels import SWITCH
from coref_opt.solvers.graphs import conflict_bound, greedy_contraction, local_search, reductions, timer


class LineClock:
    def __init__(self):
        self.lines = 0
        self.looks = [0]

    def now(self):
        self.looks.append(self.lines)
        return self.lines

    def trace(self, frame, event, argument):
        self.lines += 1
        return self.trace

    def run(self, call, problem, time_limit):
        self.__init__()
        before = sys.gettrace()
        sys.settrace(self.trace)
        try:
            call(problem, time_limit=time_limit)
        finally:
            sys.settrace(before)
        self.now()


@pytest.fixture
def clock(monkeypatch):
    """Plain kernels, with the sizes at which they turn to their methods for large graphs scaled down."""
    clock = LineClock()
    monkeypatch.setenv(SWITCH, "never")
    monkeypatch.setattr("coref_opt.compiling.clock.now", clock.now)
    monkeypatch.setattr(timer, "_MOST_ARCS_OF_SMALL_GRAPH", 0)
    monkeypatch.setattr(timer, "_WORK_BETWEEN_CLOCK_READS", 500)
    monkeypatch.setattr(greedy_contraction, "_HUB", 10)
    monkeypatch.setattr(conflict_bound, "_MOST_ARCS_FOR_INSERTION_SORT", 10)
    monkeypatch.setattr(reductions, "_HUB", 5)
    return clock


def hub(size):
    """Each leaf is exclusive with the next two, so the hub has many stars to pack."""
    draw = random.Random(0)
    links = [(0, leaf, draw.uniform(1, 5)) for leaf in range(1, size)]
    return co.Problem(size, weights=links, exclusive=[(i, i + step) for i in range(1, size - 2) for step in (1, 2)])


def two_camps(size):
    """Two chains, with a weak link at every rung and one exclusive pair in the middle."""
    half = size // 2
    chains = [(i, i + 1, 1000) for i in range(size - 1) if i + 1 != half]
    rungs = [(i, half + i, 1) for i in range(half)]
    return co.Problem(size, weights=chains + rungs, exclusive=[(half // 2, half + half // 2 + 1)])


def wide_need(size):
    """The last mention needs one of all others, and is exclusive with the half that it likes best."""
    last = size - 1
    weights = [(i, last, -1 - i) for i in range(last)]
    exclusive = [(i, last) for i in range(size // 2)]
    return co.Problem(size, weights=weights, needs=[(last, list(range(last)))], exclusive=exclusive)


def triangles(size):
    pairs = [(first + i, first + j, 0.8) for first in range(0, size - 2, 3) for i, j in combinations(range(3), 2)]
    return co.Problem(size, pairs=pairs, objective="all")


def solver(name):
    return lambda problem, time_limit: co.solve(problem, name, time_limit=time_limit)


@pytest.mark.parametrize("shape", [hub, two_camps, wide_need])
@pytest.mark.parametrize("name", ["balas", "local-search", "beam", "beam-strict", "balas-first", "left-to-right"])
def test_the_work_after_the_deadline_is_linear(clock, shape, name):
    clock.run(solver(name), shape(20), 0)  # Whatever is done once in a process is done now.
    lines = []
    for size in (150, 600):
        clock.run(solver(name), shape(size), 0)
        lines.append(clock.lines)
    assert lines[1] < 5 * lines[0]


def test_the_bound_of_a_hub_looks_at_the_clock(clock):
    longest = []
    for size in (60, 240):
        clock.run(solver("balas"), hub(size), 5000 * size)
        longest.append(max(later - earlier for earlier, later in pairwise(clock.looks)))
    assert longest[1] < 5 * longest[0]


def test_local_search_does_not_start_again_after_the_deadline(clock, monkeypatch):
    starts = []
    contract = local_search.contract_greedily
    monkeypatch.setattr(local_search, "contract_greedily", lambda *given: starts.append(1) or contract(*given))
    co.solve(wide_need(20), "local-search", time_limit=0)
    assert len(starts) == 1


def test_local_search_does_not_look_at_the_clock_for_each_pair_of_clusters(clock):
    chain = co.Problem(
        600, weights=[(i, i + 1, 2 - i % 2) for i in range(599)], exclusive=[(i, i + 2) for i in range(598)]
    )
    clock.run(solver("local-search"), chain, 10**9)
    assert len(clock.looks) < 150  # Each of three starts has 300 clusters.


def test_k_best_stops_preparing_components_at_the_deadline(clock):
    problem = triangles(900)
    clock.run(lambda problem, time_limit: co.k_best(problem, 1, time_limit=time_limit), problem, 10**9)
    one_solve = clock.lines
    clock.run(lambda problem, time_limit: co.k_best(problem, 2, time_limit=time_limit), problem, one_solve)
    assert clock.lines < 1.2 * one_solve
