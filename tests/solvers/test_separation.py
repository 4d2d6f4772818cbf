import math

import numpy as np

import coref_opt as co
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.graphs.from_problem import graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN, gain_of
from tests.solvers.random_problems import all_partitions, random_problem


def separator_of(problem):
    graph, _, cost, _ = graph_of(problem.mentions, problem.edges, problem.constraints, problem.constraints.exclusive)
    return Separator(graph) if cost != FORBIDDEN and (graph.weights != FORBIDDEN).any() else None


def rows_for(separator, joined):
    for rows in (separator.cycle_rows, separator.two_partition_rows, separator.tree_rows, separator.wheel_rows):
        relaxation = Relaxation(separator.weights)
        relaxation.add(rows(joined, math.inf))
        yield relaxation.matrix, relaxation.limits


def test_rows_cut_off_the_point_and_no_consistent_clustering():
    found = np.zeros(4, int)
    for seed in range(250):
        if separator := separator_of(random_problem(seed, fewest=5, most=6)):
            joined = np.random.default_rng(seed).choice([0, 0, 0.45, 0.5, 0.6, 1], len(separator.weights))
            labels = np.array([p for p in all_partitions(separator.size) if gain_of(separator.graph, p) != FORBIDDEN])
            labels = labels.reshape(-1, separator.size).astype(int)
            corners = (labels[:, separator.left] == labels[:, separator.right]).astype(float)
            for kind, (matrix, limits) in enumerate(rows_for(separator, joined)):
                found[kind] += len(limits)
                assert (matrix @ joined > limits).all(), (seed, kind)
                assert (matrix @ corners.T <= limits[:, None]).all(), (seed, kind)
    assert (found > 20).all()


def test_only_a_wheel_row_cuts_off_half_of_each_spoke():
    rim = [(i, (i + 1) % 5) for i in range(5)]
    separator = separator_of(co.Problem(6, weights=[(i, 5, 1) for i in range(5)], exclusive=rim))
    cycles, two_partitions, trees, wheels = (limits.tolist() for _, limits in rows_for(separator, np.full(5, 0.5)))
    assert (cycles, two_partitions, trees, wheels) == ([], [], [], [2])
