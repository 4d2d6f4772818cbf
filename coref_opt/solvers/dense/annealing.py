"""Simulated annealing, in which a node tries only the best cluster other than its own (after Gao et al. 2022).

A *sweep* gives each node one try. A move is made if it loses no more than its *tolerance*, which is the temperature
times an exponential random number. That is Metropolis's rule: a loss is accepted with chance exp(−loss / temperature).

The *gain*, which is maximised, is the sum of the weights within clusters. A *forbidden* pair may not share one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.primitives import add_row

_HOTTEST = 0.25  # of a node's mean positive weight in all
_COLDEST = 0.15  # of the mean positive weight
_SETTLING_SWEEPS = 3
_CELLS_BETWEEN_CLOCK_READS = 1_000_000


class _Clustering(NamedTuple):
    """Clusters are numbered from 0 without gaps. The number after the last stands for a new, empty one."""

    labels: Ints  # by node
    sizes: Ints  # by cluster
    weight_to: Ints  # by cluster and node: the sum of the weights between the two


def anneal(
    matrix: Matrix, labels: Ints, sweeps: int, random: np.random.Generator, deadline: float, *, is_hot: bool
) -> Ints:
    """Return the best labels that are met on the way from `labels`. Only the start may join forbidden pairs.

    A run that `is_hot` forgets where it started. Any other stays near.
    """
    positive_by_node = matrix.weights.clip(min=0).sum(axis=1)
    cold = _COLDEST * matrix.typical_weight()
    hot = _HOTTEST * positive_by_node.mean() if is_hot else 0.0
    temperatures = _cooling(max(hot, 2 * cold), cold, sweeps)
    tolerances = temperatures[:, None] * random.standard_exponential((len(temperatures), len(labels)))

    # No cluster attracts a node by more than `most`, and no tolerance is larger. The two together cannot make up
    # for the weight of a forbidden pair, so one sweep parts all such pairs for good.
    most = int(positive_by_node.max())
    whole_tolerances = tolerances.clip(max=most).astype(np.int64)
    weights = np.where(matrix.is_forbidden, -2 * most - 1, matrix.weights)

    best = np.empty(len(labels), np.int64)
    _run_sweeps(weights, whole_tolerances, _clustering_of(labels), best, deadline)
    return best


def _cooling(hot: float, cold: float, sweeps: int) -> Floats:
    """Return a temperature for each sweep. They fall geometrically. The last few are 0, to reach a local optimum."""
    return np.append(np.geomspace(hot, cold, sweeps), np.zeros(_SETTLING_SWEEPS))


def _clustering_of(labels: Ints) -> _Clustering:
    """Number the clusters without gaps. `weight_to` is left at 0, for the kernel to fill."""
    size = len(labels)
    _, numbered = np.unique(labels, return_inverse=True)
    sizes = np.bincount(numbered, minlength=size + 1)
    return _Clustering(numbered.astype(np.int64), sizes.astype(np.int64), np.zeros((size + 1, size), np.int64))


@kernel
def _run_sweeps(weights: Ints, tolerances: Ints, clustering: _Clustering, best: Ints, deadline: float) -> None:
    """Make each move that loses no more than its tolerance, which is given by sweep and node.

    `best` gets the best labels that any sweep ends with.
    """
    labels, sizes, weight_to = clustering
    size = len(labels)
    sweeps_between_clock_reads = 1 + _CELLS_BETWEEN_CLOCK_READS // size**2
    clusters = 0
    for node in range(size):
        clusters = max(clusters, labels[node] + 1)
        add_row(weight_to[labels[node]], weights[node], 1)
    gain = 0  # since the start
    best_gain = 0
    for sweep in range(len(tolerances)):
        for node in range(size):
            own = labels[node]
            target = _best_other_cluster(weight_to, node, own, sizes[own] == 1, clusters)
            change = weight_to[target, node] - weight_to[own, node]
            if change >= -tolerances[sweep, node]:
                gain += change
                clusters = _move(clustering, weights, node, target, clusters)
        if sweep == 0 or gain > best_gain:
            best_gain = gain
            for node in range(size):
                best[node] = labels[node]
        if sweep % sweeps_between_clock_reads == 0 and is_past(deadline):
            break


@in_place
def _best_other_cluster(weight_to: Ints, node: int, own: int, is_alone: bool, clusters: int) -> int:
    """Return the cluster, other than its own, to which the node has most weight.

    That may be a new one, unless the node is alone already, in which case the move would change nothing.
    """
    best = clusters
    if is_alone:
        best = 1 if own == 0 else 0
    for cluster in range(clusters):
        if weight_to[cluster, node] > weight_to[best, node] and cluster != own:
            best = cluster
    return best


@in_place
def _move(clustering: _Clustering, weights: Ints, node: int, target: int, clusters: int) -> int:
    """Move a node into `target`, and return the new number of clusters."""
    labels, sizes, weight_to = clustering
    own = labels[node]
    add_row(weight_to[own], weights[node], -1)
    add_row(weight_to[target], weights[node], 1)
    sizes[own] -= 1
    sizes[target] += 1
    labels[node] = target
    clusters = max(clusters, target + 1)
    if sizes[own] == 0:  # The last cluster fills the gap.
        clusters -= 1
        _renumber(clustering, clusters, own)
    return clusters


@in_place
def _renumber(clustering: _Clustering, cluster: int, unused: int) -> None:
    """Give a cluster the number of an empty one, and leave its old number empty."""
    labels, sizes, weight_to = clustering
    sizes[unused] = sizes[cluster]
    sizes[cluster] = 0
    for node in range(len(labels)):
        weight_to[unused, node] = weight_to[cluster, node]
        weight_to[cluster, node] = 0
        if labels[node] == cluster:
            labels[node] = unused
