"""Forests within a node of the search: one to keep as a solution, and one whose faults say where to branch.

Both are built in the node's TRIAL partition. It starts as the GROUPS that must-links make, and `join` merges two of
its clusters unless that breaks a constraint. Its last argument is a number that no other merge of the trial may have.
Each mention makes at most one merge, so its own number serves.

In a *forest* each mention takes one *option*: an earlier mention, OPENS for a new cluster, or FLOATS for a cluster in
which it scores no earlier mention. An option's *regret* is what the mention pays for it. Its *reduced cost* is what the
lower bound has not counted of that, or BARRED if the option breaks a constraint. A *need* asks that a mention share its
cluster with one of its *candidates*.
"""

from __future__ import annotations

import heapq

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.incremental.partition import join, make_equal, root_of
from coref_opt.solvers.primitives import NONE, filled
from coref_opt.solvers.ranking.choices import BARRED, FLOATS, OPENS, Choices, cost_of, first_mentions, is_need_met
from coref_opt.solvers.ranking.node import GROUPS, TRIAL, Node, are_apart


@kernel
def follow_cuts(node: Node) -> tuple[int, Ints]:
    """Let each mention in turn take its valid option of least reduced cost. Return cost and labels.

    Reduced costs know of the conflicts ahead, which regrets do not. The cost is BARRED if a need is left unmet.
    """
    make_equal(node.partitions, TRIAL, GROUPS)
    for mention in range(len(node.choices.starts) - 1):
        if not _take(node, mention, _cheapest_option(node.choices, node.reduced, mention)):
            _take_cheapest_valid(node, mention)
    labels = first_mentions(node.partitions, TRIAL)
    return cost_of(node.choices, labels), labels


@inner
def _take_cheapest_valid(node: Node, mention: int) -> None:
    """Try a mention's options by rising reduced cost, until one is taken. Few get here, so only they pay for a heap."""
    starts = node.choices.starts
    untried = [(node.reduced[option], option) for option in range(starts[mention], starts[mention + 1])]
    heapq.heapify(untried)
    while untried:
        _, option = heapq.heappop(untried)
        if _take(node, mention, option):
            return


@in_place
def _take(node: Node, mention: int, option: int) -> bool:
    """Join a mention to the antecedent of an option, if it has one. False if that breaks a constraint.

    A mention with only barred options left joins no one. The clustering is priced afterwards, whatever was taken.
    """
    antecedent = node.choices.antecedent[option]
    is_out_of_options = node.reduced[option] == BARRED  # Barred ones are tried last.
    if is_out_of_options or antecedent in (OPENS, FLOATS):
        return True
    return join(node.partitions, node.rules, TRIAL, mention, antecedent, mention)


@in_place
def _cheapest_option(choices: Choices, costs: Ints, mention: int) -> int:
    """Return the first of a mention's options with the least of these costs."""
    cheapest: int = choices.starts[mention]
    for option in range(cheapest + 1, choices.starts[mention + 1]):
        if costs[option] < costs[cheapest]:
            cheapest = option
    return cheapest


@kernel
def follow_scores(node: Node, pairs: Ints) -> tuple[int, Ints, int]:
    """Let each mention take its option of least regret, and fill `pairs` with undecided ones that bear on the faults.

    A fault is an antecedent that cannot be joined, a mention that opens a cluster but ends up with earlier ones, or an
    unmet need. Return cost, labels and the number of pairs. With no pair, this is the node's optimum or it has none:
    without a fault each mention pays the least that it can, and an unmet need with no undecided pair cannot be met.
    """
    mentions = len(node.choices.starts) - 1
    chosen = filled(mentions, NONE)
    count = 0
    make_equal(node.partitions, TRIAL, GROUPS)
    for mention in range(mentions):
        antecedent = _best_antecedent(node, mention)
        chosen[mention] = antecedent
        if antecedent in (OPENS, FLOATS):
            continue
        if not join(node.partitions, node.rules, TRIAL, mention, antecedent, mention):
            count = _add_pairs_of_conflict(node, chosen, mention, pairs, count)
    labels = first_mentions(node.partitions, TRIAL)
    for mention in range(mentions):
        if chosen[mention] == OPENS:  # If it is the first of its cluster, this is no pair.
            count = _add_if_undecided(node, labels[mention], mention, pairs, count)
    count = _add_pairs_of_unmet_needs(node, labels, pairs, count)
    return cost_of(node.choices, labels), labels, count


@in_place
def _best_antecedent(node: Node, mention: int) -> int:
    """Return what the mention's first option that is not barred chooses. A node with a finite bound has one."""
    option = node.choices.starts[mention]
    while node.reduced[option] == BARRED:
        option += 1
    return int(node.choices.antecedent[option])


@in_place
def _add_pairs_of_conflict(node: Node, chosen: Ints, mention: int, pairs: Ints, count: int) -> int:
    """Add pairs that bear on why a mention could not join its chosen antecedent, and return the new count.

    A *rival* in the antecedent's cluster keeps it out. Their paths of chosen antecedents meet in a common ancestor,
    and at least one of the two must part from that.
    """
    antecedent = chosen[mention]
    count = _add_if_undecided(node, antecedent, mention, pairs, count)
    if count == len(pairs):
        return count
    rival = _nearest_rival(node, mention, antecedent)
    ancestor = _common_ancestor(chosen, rival, antecedent)
    for first, second in ((ancestor, mention), (ancestor, rival), (rival, antecedent)):
        count = _add_if_undecided(node, first, second, pairs, count)
    return count


@in_place
def _add_pairs_of_unmet_needs(node: Node, labels: Ints, pairs: Ints, count: int) -> int:
    """Pair the mention of each unmet need with each of its candidates, and return the new count."""
    choices = node.choices
    for need in range(len(choices.need_starts) - 1):
        if not is_need_met(choices, labels, need):
            members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
            for candidate in members[1:]:
                count = _add_if_undecided(node, candidate, members[0], pairs, count)
    return count


@in_place
def _add_if_undecided(node: Node, first: int, second: int, pairs: Ints, count: int) -> int:
    """Add a pair to the `count` in `pairs`, if there is room and it is not decided yet. Return the new count.

    It is written as the roots of its two groups, so that pairs which mean the same decision are equal.
    """
    first = root_of(node.partitions.parent, GROUPS, first)
    second = root_of(node.partitions.parent, GROUPS, second)
    if count == len(pairs) or first == second or are_apart(node, first, second):
        return count
    pairs[count, 0] = min(first, second)
    pairs[count, 1] = max(first, second)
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
def _common_ancestor(chosen: Ints, first: int, second: int) -> int:
    """Return the mention in which two paths of chosen antecedents meet, or else the later of their roots.

    Antecedents are earlier, so stepping back from the later of the two cannot miss the meeting.
    """
    while first != second:
        later = max(first, second)
        if chosen[later] in (OPENS, FLOATS):
            return later
        first = min(first, second)
        second = chosen[later]
    return first
