"""Simulated annealing, in which a node is offered the best cluster other than its own (after Gao et al. 2022)."""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.dense.matrix import Matrix

_HOTTEST = 0.25  # of a node's mean positive weight in all
_COLDEST = 0.15  # of the mean positive weight
_SETTLING_SWEEPS = 3
_CELLS_BETWEEN_CLOCK_READS = 1_000_000


def anneal(
    matrix: Matrix, labels: Ints, sweeps: int, random: np.random.Generator, deadline: float, *, is_hot: bool
) -> Ints:
    """Return the best labels that are met on the way from `labels`, which may join forbidden pairs. These do not."""
    positive, cold = matrix.weights.clip(min=0).sum(axis=1), _COLDEST * matrix.typical_weight()
    temperatures = np.geomspace(max(_HOTTEST * positive.mean() * is_hot, 2 * cold), cold, sweeps)
    temperatures = np.append(temperatures, np.zeros(_SETTLING_SWEEPS))
    tolerances = temperatures[:, None] * random.standard_exponential((len(temperatures), len(labels)))
    # No pull and tolerance together make up for this weight, so one sweep parts all forbidden pairs for good.
    most = int(positive.max())
    weights = np.where(matrix.is_forbidden, -2 * most - 1, matrix.weights)
    labels = np.unique(labels, return_inverse=True)[1].astype(np.int64)
    best = np.empty_like(labels)
    pull, sizes = np.zeros((len(labels) + 1, len(labels)), np.int64), np.bincount(labels, minlength=len(labels) + 1)
    _sweep(weights, tolerances.clip(max=most).astype(np.int64), labels, sizes.astype(np.int64), pull, best, deadline)
    return best


@kernel
def _sweep(weights: Ints, tolerances: Ints, labels: Ints, sizes: Ints, pull: Ints, best: Ints, deadline: float) -> None:
    """Make each move that loses no more than its tolerance, which is given by sweep and node.

    Clusters are numbered without gaps, and `pull` holds the weight between each cluster and each node.
    """
    size, clusters = len(labels), 0
    for node in range(size):
        clusters = max(clusters, labels[node] + 1)
        _add(pull[labels[node]], weights[node], 1)
    gain = best_gain = 0  # since the start
    for sweep in range(len(tolerances)):
        for node in range(size):
            own = labels[node]
            target = clusters if sizes[own] > 1 else int(own == 0)
            for cluster in range(clusters):
                if pull[cluster, node] > pull[target, node] and cluster != own:
                    target = cluster
            change = pull[target, node] - pull[own, node]
            if change >= -tolerances[sweep, node]:
                gain, clusters = gain + change, max(clusters, target + 1)
                _move(node, target, weights, labels, sizes, pull)
                if sizes[own] == 0:
                    clusters -= 1
                    _renumber(clusters, own, labels, sizes, pull)
        if sweep == 0 or gain > best_gain:
            best_gain = gain
            for node in range(size):
                best[node] = labels[node]
        if sweep % (1 + _CELLS_BETWEEN_CLOCK_READS // size**2) == 0 and is_past(deadline):
            break


@in_place
def _move(node: int, target: int, weights: Ints, labels: Ints, sizes: Ints, pull: Ints) -> None:
    _add(pull[labels[node]], weights[node], -1)
    _add(pull[target], weights[node], 1)
    sizes[labels[node]] -= 1
    sizes[target] += 1
    labels[node] = target


@in_place
def _renumber(cluster: int, unused: int, labels: Ints, sizes: Ints, pull: Ints) -> None:
    sizes[unused], sizes[cluster] = sizes[cluster], 0
    for node in range(len(labels)):
        pull[unused, node], pull[cluster, node] = pull[cluster, node], 0
        if labels[node] == cluster:
            labels[node] = unused


@in_place
def _add(total: Ints, row: Ints, sign: int) -> None:
    for node in range(len(total)):
        total[node] += row[node] if sign > 0 else -row[node]
