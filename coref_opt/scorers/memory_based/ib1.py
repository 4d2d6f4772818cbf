"""IB1 as TiMBL runs it by default: overlap metric, gain-ratio weights, the k nearest distances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import inner, kernel
from coref_opt.problem.arrays import Floats, Ints

# Weights are whole numbers, so that two sums of them are equal or not whatever their order.
_WEIGHT_UNITS = 2**50
_FAR = 2**62
# Between two calls of the kernel, Python can notice Ctrl-C and change over to machine code.
_QUERIES_A_CALL = 100


class Memory(NamedTuple):
    """Distinct feature vectors, and how often each was seen as negative and as positive."""

    vectors: Ints
    counts: Ints  # by vector: negative, positive


class Trie(NamedTuple):
    """One level a feature. Node 0 is the root; the last nodes are the leaves, one a vector."""

    value: Ints
    first_child: Ints  # the children of n are first_child[n] up to first_child[n + 1], by rising value
    leaf_counts: Ints
    weights: Ints  # by level


def memorise(vectors: Ints, counts: Ints) -> Memory:
    """Merge equal vectors, adding up their counts."""
    distinct, inverse = distinct_rows(vectors)
    merged = np.zeros((len(distinct), 2), np.int64)
    np.add.at(merged, inverse, counts)
    return Memory(distinct, merged)


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """Return the distinct rows in order, and where each row is among them. Faster than `np.unique`."""
    order = np.lexsort(rows.T[::-1])
    ordered = rows[order]
    is_new = np.ones(len(rows), np.bool_)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    inverse = np.empty(len(rows), np.int64)
    inverse[order] = is_new.cumsum() - 1
    return ordered[is_new], inverse


def gain_ratio(values: Ints, counts: Ints) -> float:
    """Return a feature's information gain over the entropy of its own values."""
    _, value_of = np.unique(values, return_inverse=True)
    joint = np.column_stack([np.bincount(value_of, column) for column in counts.T]).astype(np.float64)
    split = _entropy(joint.sum(axis=1))
    gain = _entropy(joint.sum(axis=0)) + split - _entropy(joint.ravel())
    return max(gain, 0) / split if len(joint) > 1 else 0


class Classifier:
    """Gives the class counts that `timbl -k K +v db` prints. The memory must not be empty."""

    def __init__(self, memory: Memory, k: int) -> None:
        weights = np.array([gain_ratio(column, memory.counts) for column in memory.vectors.T])
        # Heavy features with few values go first: there a mismatch prunes the most.
        branching = np.array([len(np.unique(column)) for column in memory.vectors.T])
        self._order = np.argsort(-weights / branching, kind="stable")
        self._trie = _trie(memorise(memory.vectors[:, self._order], memory.counts), weights[self._order])
        self._k = k

    def class_counts(self, vectors: Ints) -> Ints:
        """Return for each vector the negative and the positive instances among its neighbours."""
        queries, inverse = distinct_rows(vectors[:, self._order])
        queries = np.ascontiguousarray(queries)
        counts = np.empty((len(queries), 2), np.int64)
        for start in range(0, len(queries), _QUERIES_A_CALL):
            batch = slice(start, start + _QUERIES_A_CALL)
            _classify(self._trie, queries[batch], self._k, counts[batch])
        return counts[inverse]


def _entropy(frequencies: Floats) -> float:
    shares = np.sort(frequencies[frequencies > 0]) / frequencies.sum()
    return float(-(shares * np.log2(shares)).sum())


def _trie(memory: Memory, weights: Floats) -> Trie:
    """A node is a run of sorted vectors that agree down to its level."""
    starts_node = np.zeros(len(memory.vectors), np.bool_)
    starts_node[0] = True
    values, first_children = [np.zeros(1, np.int64)], []
    nodes = 1
    for column in memory.vectors.T:
        starts_parent = starts_node.copy()
        starts_node[1:] |= column[1:] != column[:-1]
        first_children.append(nodes + np.flatnonzero(starts_parent[starts_node]))
        values.append(column[starts_node])
        nodes += len(values[-1])
    units = np.rint(weights * _WEIGHT_UNITS).astype(np.int64)
    return Trie(np.concatenate(values), np.concatenate([*first_children, [nodes]]), memory.counts, units)


@kernel
def _classify(trie: Trie, queries: Ints, k: int, counts: Ints) -> None:
    """On a tie TiMBL widens to k + 1 distances, and keeps that only if it breaks the tie."""
    path = np.empty((4, len(trie.weights)), np.int64)
    nearest = np.empty((k + 1, 3), np.int64)
    for row in range(len(queries)):
        negative, positive = _neighbours(trie, queries[row], nearest[:k], path)
        if negative == positive:
            wider = _neighbours(trie, queries[row], nearest, path)
            if wider[0] != wider[1]:
                negative, positive = wider
        counts[row, 0], counts[row, 1] = negative, positive


@inner
def _neighbours(trie: Trie, query: Ints, nearest: Ints, path: Ints) -> tuple[int, int]:
    """Search depth first, the matching child before the others, and no further than the last distance.

    `nearest` receives rows of distance, negatives and positives, by rising distance.
    """
    value, first_child, leaf_counts, weights = trie
    distance_at, matched_at, next_at, stop_at = path[0], path[1], path[2], path[3]
    nearest[:, 0], nearest[:, 1:] = _FAR, 0
    first_leaf = len(first_child) - 1
    node, level, distance = 0, 0, 0
    while True:
        while 0 <= node < first_leaf:
            next_at[level], stop_at[level] = first_child[node], first_child[node + 1]
            node = _find(value, next_at[level], stop_at[level], query[level])
            distance_at[level], matched_at[level] = distance, node
            level += 1
        if node >= 0:
            _record(nearest, distance, leaf_counts[node - first_leaf, 0], leaf_counts[node - first_leaf, 1])
        node = -1
        while node < 0:
            if level == 0:
                return nearest[:, 1].sum(), nearest[:, 2].sum()
            above = level - 1
            distance = distance_at[above] + weights[above]
            next_at[above] += next_at[above] == matched_at[above]
            if next_at[above] < stop_at[above] and distance <= nearest[-1, 0]:
                node = next_at[above]
                next_at[above] += 1
            else:
                level = above


@inner
def _find(values: Ints, start: int, stop: int, wanted: int) -> int:
    while stop - start > 1:
        middle = (start + stop) // 2
        if values[middle] <= wanted:
            start = middle
        else:
            stop = middle
    return start if values[start] == wanted else -1


@inner
def _record(nearest: Ints, distance: int, negative: int, positive: int) -> None:
    """The search never goes beyond the last distance, so there is a row for this one."""
    rank = 0
    while nearest[rank, 0] < distance:
        rank += 1
    if nearest[rank, 0] > distance:
        for row in range(len(nearest) - 1, rank, -1):
            for column in range(3):
                nearest[row, column] = nearest[row - 1, column]
        nearest[rank, 0], nearest[rank, 1], nearest[rank, 2] = distance, 0, 0
    nearest[rank, 1] += negative
    nearest[rank, 2] += positive
