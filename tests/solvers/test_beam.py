import random

import pytest

import coref_opt as co
from coref_opt.solvers.registry import final_beam
from tests.solvers.random_problems import is_held_together, may_corefer, optimum, random_problem

EXAMPLE = co.Problem(4, pairs=[(0, 1, 1.0), (1, 2, 0.9), (1, 3, 0.9), (2, 3, 0.8)], exclusive=[(0, 2), (0, 3)])


def queue(problem, order):
    """The links, then the pairs of needs without a link, each as (i, j, cost to take, cost to discard)."""
    edges = problem.edges
    strength = dict(
        zip(zip(edges.left.tolist(), edges.right.tolist(), strict=True), edges.strength.tolist(), strict=True)
    )
    links = {pair for pair, s in strength.items() if (s > 0 if problem.weights is not None else s >= 0.5)}
    needs = [{(min(i, j), max(i, j)) for i in candidates} for j, candidates in problem.needs]
    for group in links, {pair for need in needs if not need & links for pair in need}:
        pairs = sorted(group, key=lambda pair: pair[::-1] if order == "text" else (-strength[pair], pair))
        for pair in reversed(pairs) if order == "reversed" else pairs:
            s = strength[pair]
            costs = (max(-s, 0), max(s, 0)) if problem.weights is not None else (1 - s, s)
            yield *pair, *(round(cost * 1e6) for cost in costs)


def merged(problem, partition, i, j):
    """Lines 3 to 9: the partition with both coreference sets merged, or None if some pair is not valid."""
    [first], [second] = ([cluster for cluster in partition if m in cluster] for m in (i, j))
    if all(may_corefer(problem, u, v) for u in first for v in second):
        return partition - {first, second} | {first | second}
    return None


def figure_1(problem, width, order):
    if problem.objective == "average":  # Figure 1 reads the shifted probabilities, which this objective lacks.
        problem = problem.with_objective("all")
    start = {frozenset([m]) for m in range(problem.mentions)}
    for i, j in problem.must_link:
        start = start and merged(problem, start, i, j)
    svc = [] if start is None else [(0, start)]
    for i, j, take, discard in queue(problem, order):
        expanded = []
        for score, partition in svc:
            if (joined := merged(problem, partition, i, j)) is not None:
                expanded.append((score + take, joined))
            expanded.append((score + discard, partition))
        svc = sorted(expanded, key=lambda state: state[0])[:width]
    partitions = [sorted(map(sorted, partition)) for _, partition in svc]
    return [p for p in partitions if all(any(j in c and i in c for c in p for i in some) for j, some in problem.needs)]


@pytest.mark.parametrize("order", ["balas", "reversed", "text"])
def test_beam_is_figure_1(order):
    for seed in range(300):
        problem, width = random_problem(seed, most=13), random.Random(seed).choice([1, 2, 3, 16])
        expected = figure_1(problem, width, order)
        assert [state.clusters for state in final_beam(problem, width=width, order=order)] == expected, seed
        assert co.solve(problem, "beam", width=width, order=order).clusters == next(iter(expected), None), seed


def test_a_narrow_beam_misses_what_a_wide_one_finds():
    assert [co.solve(EXAMPLE, "beam", width=width).cost for width in (1, 16)] == [2.0, 1.4]


def test_the_final_beam_holds_copies():
    partitions = [str(state.clusters) for state in final_beam(EXAMPLE)]
    assert len(set(partitions)) < len(partitions)


@pytest.mark.parametrize("solver", ["beam", "beam-strict"])
def test_out_of_time_it_finishes_at_width_1(solver):
    result = co.solve(EXAMPLE, solver, time_limit=0)
    assert (result.status, result.cost) == ("feasible", 2.0)
    assert "width 1" in result.message


def test_a_beam_that_prunes_every_state_with_a_met_need_is_unknown():
    problem = co.Problem(2, pairs=[(0, 1, 0.1)], needs=[(1, [0])])
    assert co.solve(problem, "beam", width=1).status == "unknown"
    assert co.solve(problem, "beam", width=2).clusters == [[0, 1]]
    assert co.solve(problem, "beam-strict", width=1).clusters == [[0, 1]]


def test_a_strict_beam_as_wide_as_the_number_of_partitions_is_exact():
    for seed in range(300):
        problem = random_problem(seed, most=6).replace(needs=())
        result = co.solve(problem, "beam-strict", width=203)
        assert result.cost == optimum(problem), seed
        assert is_held_together(problem, result.clusters or [])


def test_a_beam_too_large_for_memory_is_refused():
    with pytest.raises(co.InputError, match="too large"):
        co.solve(co.Problem(1000, pairs=[]), "beam", width=100_000)
