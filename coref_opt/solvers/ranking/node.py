"""A node of the search under `ranking`: the options that are left once some pairs are decided.

A mention's *options* are an earlier mention, OPENS for a new cluster, or FLOATS for a cluster in which it scores no
earlier mention. The *regret* of an option is the mention's best score less that of the option.

A *need* asks that a mention share its cluster with one of its *candidates*.
A *group* is a set of mentions that must be together: by must-links, or since a need has one candidate left.

The *reduced cost* of an option is its regret, less what the lower bound has counted of it already. It is never
negative, and an option whose reduced cost is 0 is *tight*.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Constraints, Ints
from coref_opt.solvers.incremental.partition import (
    Partitions,
    Rules,
    join,
    make_equal,
    may_merge,
    merge_must_links,
    roots_by_size,
    rules_of,
    singletons,
)
from coref_opt.solvers.primitives import copied, filled
from coref_opt.solvers.ranking.choices import BARRED, FLOATS, OPENS, Choices, first_mentions

# A node keeps three partitions, each in a *slot*: one row of the arrays of `Partitions`.
GROUPS = 0  # what must be together
TRIAL = 1  # room to build a clustering from the groups
_BLANK = 2  # singletons, to start again

_MOST_PASSES = 8  # over the needs. A chain of them could take a pass for each; what is left, branching finds.


class Node(NamedTuple):
    """The options under a set of constraints."""

    choices: Choices  # Its needs list only candidates that are still possible.
    reduced: Ints  # by option: its reduced cost, or BARRED
    partitions: Partitions
    rules: Rules


def blank_partitions(mentions: int) -> Partitions:
    """Return the three slots that a node works in. The nodes of a search use the same ones, one after the other."""
    return singletons(3, mentions)


@kernel
def restrict(choices: Choices, partitions: Partitions, constraints: Constraints) -> tuple[Node, int]:
    """Return the node of these constraints, and a lower bound: the regret of each mention's cheapest valid option.

    The bound is BARRED if the groups break a constraint, a need has no candidate, or a mention has no valid option.
    """
    mentions = len(choices.starts) - 1
    node = Node(choices, copied(choices.regret), partitions, rules_of(mentions, constraints))
    # Both slots forget the last node's merges, so that none is mistaken for one of this node with the same number.
    make_equal(partitions, TRIAL, _BLANK)
    make_equal(partitions, GROUPS, _BLANK)
    if not merge_must_links(partitions, node.rules, constraints.must_link):
        return node, BARRED
    if len(constraints.needs.mentions) > 0:
        node, may_meet_needs = _propagate_needs(node, len(constraints.must_link))
        if not may_meet_needs:
            return node, BARRED
    first_of_group = first_mentions(partitions, GROUPS)
    lower_bound = 0
    for mention in range(mentions):
        least_regret = _reduce_options(node, mention, first_of_group[mention] == mention)
        lower_bound = min(lower_bound + least_regret, BARRED)
    return node, lower_bound


@inner
def _propagate_needs(node: Node, must_links: int) -> tuple[Node, bool]:
    """Drop the candidates that a mention in need must be apart from, and join it to its last one.

    Return the node with what is left, and False if a need cannot be met. A join can bar more, so this is repeated.

    Each merge has a *serial* number. `make_equal` takes two slots with the same serial at the same step to be equal up
    to there, so different merges must have different ones. Merges in TRIAL use the numbers from 0 up, and the
    must-links those from −1 down to −`must_links`. So the needs take those below, one each, as a need merges only once.
    """
    for _ in range(_MOST_PASSES):
        choices = _with_possible_candidates(node)
        node = Node(choices, node.reduced, node.partitions, node.rules)
        merges_before = node.partitions.steps[GROUPS]
        for need in range(len(choices.need_starts) - 1):
            members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
            candidates = len(members) - 1
            if candidates == 0:
                return node, False
            serial = -1 - must_links - need
            # The first member is the mention in need.
            if candidates == 1 and not join(node.partitions, node.rules, GROUPS, members[0], members[1], serial):
                return node, False
        if node.partitions.steps[GROUPS] == merges_before:
            break
    return node, True


@inner
def _with_possible_candidates(node: Node) -> Choices:
    """Return the node's choices, with only those candidates of each need that its mention may be together with."""
    choices = node.choices
    starts = filled(len(choices.need_starts), 0)
    kept = filled(len(choices.need_members), 0)
    count = 0
    for need in range(len(starts) - 1):
        members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
        for member in members:  # The first is the mention in need, which is never apart from itself.
            if not are_apart(node, members[0], member):
                kept[count] = member
                count += 1
        starts[need + 1] = count
    return Choices(choices.starts, choices.antecedent, choices.regret, starts, kept[:count])


@in_place
def _reduce_options(node: Node, mention: int, is_first_of_group: bool) -> int:
    """Bar the options of a mention that break a constraint by themselves, and reduce the others by their least regret.

    Return that regret, or BARRED if no option is left. The options come cheapest first, so one pass is enough.
    """
    choices = node.choices
    least_regret = BARRED
    for option in range(choices.starts[mention], choices.starts[mention + 1]):
        antecedent = choices.antecedent[option]
        if antecedent == OPENS:
            is_valid = is_first_of_group
        else:
            is_valid = antecedent == FLOATS or not are_apart(node, antecedent, mention)
        if is_valid:
            least_regret = min(least_regret, choices.regret[option])
            node.reduced[option] -= least_regret
        else:
            node.reduced[option] = BARRED
    return least_regret


@in_place
def are_apart(node: Node, first: int, second: int) -> bool:
    """Tell whether the constraints forbid the groups of two mentions to share a cluster.

    `may_merge` takes the roots of the two groups, that of the smaller first.
    """
    small, large = roots_by_size(node.partitions, GROUPS, first, second)
    return small != large and not may_merge(node.partitions, node.rules, GROUPS, small, large)
