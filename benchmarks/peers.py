"""What `exact` is compared with from outside. Neither peer is charged for preparing its input."""

from __future__ import annotations

import time
from itertools import combinations

import highspy
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

import coref_opt as co
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.result import judge_labels

TOLERANCE = 1e-6


def weight_matrix(problem: co.Problem) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights above the diagonal, and each mention's component of links and must-links.

    Within a component, a pair that may not corefer weighs −∞, and a must-link ∞.
    """
    if problem.needs or problem.distinct or problem.need_anchor or problem.objective == "ranking":
        raise SystemExit(f"{problem.id}: the peers know no needs, anchors, distinct or ranking")
    edges, weights = problem.edges, np.zeros((problem.mentions, problem.mentions))
    weights[edges.left, edges.right] = (edges.apart - edges.together) / 1e6
    for pair in problem.must_link:
        weights[pair] = np.inf
    exclusive, component_of = set(problem.exclusive), connected_components(csr_array(weights > 0), directed=False)[1]
    for group in clusters_of(component_of.astype(np.int64)):
        for i, j in combinations(group, 2):
            if (i, j) in exclusive or any(c[i] and c[j] and set(c[i]).isdisjoint(c[j]) for c in problem.agree.values()):
                weights[i, j] = -np.inf
    return np.where(component_of[:, None] == component_of, weights, 0), component_of


def kernighan_lin(problem: co.Problem, time_limit: float) -> co.Result:
    """Run bioimage-cpp's greedy contraction plus Kernighan–Lin, with constraints as weights that nothing outweighs."""
    from bioimage_cpp.graph import UndirectedGraph, multicut

    weights, _ = weight_matrix(problem)
    barrier = 1 + np.abs(weights[np.isfinite(weights)]).sum()
    ends, costs = np.argwhere(weights).astype(np.uint64, order="C"), weights[weights != 0].clip(-barrier, barrier)
    method = multicut.ChainedMulticutSolvers([multicut.GreedyAdditiveMulticut(), multicut.KernighanLinMulticut()])
    start = time.perf_counter()
    labels = method.optimize(multicut.MulticutObjective(UndirectedGraph.from_edges(len(weights), ends), costs))
    return judge_labels(problem, labels, seconds=time.perf_counter() - start)


def lazy_rows(problem: co.Problem, time_limit: float) -> co.Result:
    """Run the usual exact method on each component that has a conflict. `optimal` is HiGHS's word."""
    weights, labels = weight_matrix(problem)
    blocks = [(group, weights[np.ix_(group, group)]) for group in clusters_of(labels.astype(np.int64))]
    start = time.perf_counter()
    for group, block in blocks:
        if block.min() < 0:
            if (within := _cut_cycles(block, start + time_limit)) is None:
                return co.Result("unknown", seconds=time.perf_counter() - start)
            labels[group] = labels.max() + 1 + within
    seconds, labels = time.perf_counter() - start, labels.astype(np.int64)
    return judge_labels(problem, labels, bound_units=problem.judge.cost(labels), seconds=seconds)


def _cut_cycles(weights: np.ndarray, deadline: float) -> np.ndarray | None:
    """Add violated cycle rows to an LP whose variables cut edges, and turn to integers if it stays fractional."""
    left, right = np.nonzero(weights)
    costs, count = weights[left, right], len(left)
    variable = np.zeros(weights.shape, np.int32)
    variable[left, right] = variable[right, left] = np.arange(count)
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": 1e-7}.items():
        highs.setOptionValue(option, value)
    highs.addVars(count, (costs == -np.inf) * 1.0, (costs != np.inf) * 1.0)
    highs.changeColsCost(count, np.arange(count), np.where(np.isfinite(costs), costs, 0))
    cut, is_whole = (costs < 0) * 1.0, False
    while (left_over := deadline - time.perf_counter()) > 0:
        if rows := _violated_cycles(left, right, cut, variable):
            starts = np.cumsum([0, *map(len, rows)])
            values = np.ones(starts[-1])
            values[starts[:-1]] = -1
            limits = np.zeros(len(rows)), np.full(len(rows), np.inf)
            highs.addRows(len(rows), *limits, len(values), starts[:-1], np.concatenate(rows), values)
        elif np.abs(cut - cut.round()).max() > TOLERANCE:
            highs.changeColsIntegrality(count, np.arange(count), np.ones(count, np.uint8))
            is_whole = True
        else:
            return connected_components(csr_array((cut < 0.5)[variable] & (weights != 0)), directed=False)[1]
        # The time limit of an LP counts from the first run.
        highs.setOptionValue("time_limit", left_over + (0 if is_whole else highs.getRunTime()))
        highs.run()
        if highs.getModelStatus() == highspy.HighsModelStatus.kTimeLimit:
            break
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS ended with {highs.getModelStatus()}")
        cut = np.array(highs.getSolution().col_value).clip(0, 1)
    return None


def _violated_cycles(left: np.ndarray, right: np.ndarray, cut: np.ndarray, variable: np.ndarray) -> list[list[int]]:
    """Return each edge that is cut further than the shortest path between its ends, followed by that path."""
    lengths = csr_array((cut + 1e-10, (left, right)), variable.shape)  # Of equal paths, the one with fewest edges.
    distance, before = dijkstra(lengths, directed=False, return_predecessors=True, limit=1)
    rows = []
    for edge in np.flatnonzero(cut > distance[left, right] + TOLERANCE):
        row, source, node = [edge], left[edge], right[edge]
        while node != source:
            row.append(variable[node, before[source, node]])
            node = before[source, node]
        rows.append(row)
    return rows


PEERS = {"kernighan-lin": kernighan_lin, "lazy-rows": lazy_rows}
