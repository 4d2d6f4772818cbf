"""Forests within a node of the search: one to keep as a solution, and one whose faults say where to branch."""

from __future__ import annotations

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.incremental.partition import join, make_equal, root_of
from coref_opt.solvers.primitives import NONE, copied, filled, identity
from coref_opt.solvers.ranking.choices import BARRED, OPENS, cost_of, first_mentions, is_need_met
from coref_opt.solvers.ranking.cuts import GROUPS, TRIAL, Node, are_apart


@kernel
def follow_cuts(node: Node) -> tuple[int, Ints]:
    """Let each mention take the valid option of which the cuts have left least. Return cost and labels."""
    choices, left = node.choices, copied(node.reduced)
    make_equal(node.partitions, TRIAL, GROUPS)
    for mention in range(len(choices.starts) - 1):
        while True:
            best = choices.starts[mention]
            for option in range(best, choices.starts[mention + 1]):
                if left[option] < left[best]:
                    best = option
            other = choices.antecedent[best]
            if left[best] == BARRED or other < 0 or join(node.partitions, node.rules, TRIAL, mention, other, mention):
                break
            left[best] = BARRED
    labels = first_mentions(node.partitions, TRIAL)
    return cost_of(choices, labels), labels


@kernel
def follow_scores(node: Node, pairs: Ints) -> tuple[int, Ints, int]:
    """Let each mention take its cheapest option, and fill `pairs` with undecided ones that bear on what goes wrong.

    Return cost, labels and the number of pairs. With no pair, this is the node's optimum or it has no solution.
    """
    choices, mentions, count = node.choices, len(node.choices.starts) - 1, 0
    chosen, parent = filled(mentions, NONE), identity(mentions)
    make_equal(node.partitions, TRIAL, GROUPS)
    for mention in range(mentions):
        option = choices.starts[mention]
        while node.reduced[option] == BARRED:
            option += 1
        other = chosen[mention] = choices.antecedent[option]
        if other < 0:
            continue
        parent[mention] = other
        if not join(node.partitions, node.rules, TRIAL, mention, other, mention):
            count = _offer(node, pairs, count, other, mention)
            if count < len(pairs):
                rival = _nearest_rival(node, mention, other)
                fork = _fork(parent, rival, other)
                for first, second in ((fork, mention), (fork, rival), (rival, other)):
                    count = _offer(node, pairs, count, first, second)
    labels = first_mentions(node.partitions, TRIAL)
    for mention in range(mentions):
        if chosen[mention] == OPENS:
            count = _offer(node, pairs, count, labels[mention], mention)
    for need in range(len(choices.need_starts) - 1):
        if not is_need_met(choices, labels, need):
            members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
            for candidate in members:
                count = _offer(node, pairs, count, candidate, members[0])
    return cost_of(choices, labels), labels, count


@in_place
def _offer(node: Node, pairs: Ints, count: int, first: int, second: int) -> int:
    first, second = root_of(node.partitions.parent, GROUPS, first), root_of(node.partitions.parent, GROUPS, second)
    if count == len(pairs) or first == second or are_apart(node, first, second):
        return count
    pairs[count, 0], pairs[count, 1] = min(first, second), max(first, second)
    return count + 1


@in_place
def _nearest_rival(node: Node, mention: int, antecedent: int) -> int:
    """Return the last earlier mention that keeps this one out of its antecedent's cluster, or else the antecedent."""
    cluster = root_of(node.partitions.parent, TRIAL, antecedent)
    for other in range(mention - 1, -1, -1):
        if root_of(node.partitions.parent, TRIAL, other) == cluster and are_apart(node, other, mention):
            return other
    return antecedent


@in_place
def _fork(parent: Ints, first: int, second: int) -> int:
    """Return the mention in which two paths meet, or else the later of their roots."""
    while first != second and parent[max(first, second)] != max(first, second):
        first, second = parent[max(first, second)], min(first, second)
    return max(first, second)
