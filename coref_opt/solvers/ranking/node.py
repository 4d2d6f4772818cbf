"""A node of the search under `ranking`: the options that are left once some pairs are decided.

A *group* is a set of mentions that must-links hold together. The *reduced cost* of an option is its regret, less what
the lower bound has counted of it already. It is never negative, and an option whose reduced cost is 0 is *tight*.
"""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Constraints, Ints
from coref_opt.solvers.incremental.partition import (
    Partitions,
    Rules,
    make_equal,
    may_merge,
    merge_must_links,
    roots_by_size,
    rules_of,
    singletons,
)
from coref_opt.solvers.primitives import copied
from coref_opt.solvers.ranking.choices import BARRED, FLOATS, OPENS, Choices, first_mentions

# The slots of a node's partitions.
GROUPS = 0  # what must be together
TRIAL = 1  # room to build a clustering from the groups
_BLANK = 2  # singletons, to start again


class Node(NamedTuple):
    """The options under a set of constraints."""

    choices: Choices
    reduced: Ints  # by option: its reduced cost, or BARRED
    partitions: Partitions
    rules: Rules


def blank_partitions(mentions: int) -> Partitions:
    """Return the three slots that a node works in. The nodes of a search use the same ones, one after the other."""
    return singletons(3, mentions)


@kernel
def restrict(choices: Choices, partitions: Partitions, constraints: Constraints) -> tuple[Node, int]:
    """Return the node of these constraints, and a lower bound: the regret of each mention's cheapest valid option.

    The bound is BARRED if the must-links break a constraint, or a mention has no valid option.
    """
    mentions = len(choices.starts) - 1
    node = Node(choices, copied(choices.regret), partitions, rules_of(mentions, constraints))
    make_equal(partitions, TRIAL, _BLANK)
    make_equal(partitions, GROUPS, _BLANK)
    if not merge_must_links(partitions, node.rules, constraints.must_link):
        return node, BARRED
    first_of_group = first_mentions(partitions, GROUPS)
    lower_bound = 0
    for mention in range(mentions):
        least_regret = _reduce_options(node, mention, first_of_group[mention] == mention)
        lower_bound = min(lower_bound + least_regret, BARRED)
    return node, lower_bound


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
    """Tell whether the constraints forbid the groups of two mentions to share a cluster."""
    small, large = roots_by_size(node.partitions, GROUPS, first, second)
    return small != large and not may_merge(node.partitions, node.rules, GROUPS, small, large)
