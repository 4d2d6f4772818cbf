"""The pieces of the graph search, each held to brute force. They run here as plain Python."""

import numpy as np
import pytest

import coref_opt as co
from coref_opt.solvers.graphs import conflict_bound
from coref_opt.solvers.graphs.from_problem import graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN, gain_of
from coref_opt.solvers.graphs.reductions import reduce
from coref_opt.solvers.graphs.regrouping import split
from tests.solvers.random_problems import all_partitions, random_problem


def graph_and_solution(problem):
    return graph_of(problem.mentions, problem.edges, problem.constraints, problem.constraints.exclusive)[:3]


def small_graphs(count):
    for seed in range(count):
        graph, merged_into, cost = graph_and_solution(random_problem(seed, most=5))
        if cost != FORBIDDEN:
            yield graph, merged_into


def best_gain(graph):
    return max(gain_of(graph, labels) for labels in all_partitions(len(graph.names)))


def test_reductions_keep_the_best_gain():
    shrunk = 0
    for graph, merged_into in small_graphs(1000):
        smaller, gain = reduce(graph, merged_into, True)
        shrunk += len(smaller.names) < len(graph.names)
        rest = FORBIDDEN if gain == FORBIDDEN else best_gain(smaller)
        assert best_gain(graph) == (FORBIDDEN if rest == FORBIDDEN else gain + rest)
    assert shrunk > 300


def test_splitting_keeps_the_best_gain():
    for graph, _ in small_graphs(300):
        gains = [best_gain(part) for part in split(graph)]
        assert best_gain(graph) == (FORBIDDEN if FORBIDDEN in gains else sum(gains))


def test_a_clustering_loses_the_slack_of_each_edge_that_it_does_not_honour():
    for graph, _ in small_graphs(300):
        upper_bound, slack = conflict_bound.pack(graph, True, np.inf)
        tails = np.repeat(np.arange(len(graph.names)), np.diff(graph.starts))
        assert (slack >= 0).all()
        for labels in all_partitions(len(graph.names)):
            if (gain := gain_of(graph, labels)) != FORBIDDEN:
                is_broken = (labels[tails] == labels[graph.neighbours]) != (graph.weights > 0)
                assert gain <= upper_bound - slack[is_broken].sum() // 2


@pytest.mark.parametrize(
    ("fields", "nodes"),
    [
        ({"weights": [(0, 1, 5), (1, 2, 3), (0, 2, -1)]}, 1),  # a dominant edge
        (
            {"weights": [(0, 1, 1), (0, 2, 9), (1, 2, 9), (0, 3, 8), (1, 3, 8)], "exclusive": [(2, 3)]},
            2,
        ),  # twins
        ({"weights": [(0, 1, -1)], "needs": [(1, [0])]}, 1),  # a need's last candidate
        ({"weights": [(0, 1, 9), (0, 2, -1), (1, 3, -1), (0, 3, -1), (1, 2, -1)], "needs": [(2, [0, 1])]}, 4),
    ],
)
def test_what_each_rule_contracts(fields, nodes):
    size = 1 + max(j for _, j, _ in fields["weights"])
    graph, merged_into, _ = graph_and_solution(co.Problem(size, **fields))
    assert len(reduce(graph, merged_into, True)[0].names) == nodes
