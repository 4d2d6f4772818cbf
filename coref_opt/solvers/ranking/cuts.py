"""A lower bound under `ranking`, by dual ascent on cuts (after Wong 1984, for Steiner trees).

A *cut* is a set of options of which every consistent forest takes at least one. Each cut takes the same amount from
the regrets of all its options, so every forest pays what the cuts took. An option with nothing left is *tight*.

Two exclusive mentions need paths to different roots. If all tight paths from the two meet in one mention, the options
that leave these paths before it are a cut. That holds a long chain's many near-equal antecedents in one row.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Constraints, Ints
from coref_opt.solvers.cutting.rows import Rows, add_term, end_row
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
from coref_opt.solvers.primitives import NONE, copied, filled
from coref_opt.solvers.ranking.choices import BARRED, FLOATS, OPENS, Choices, first_mentions

GROUPS, TRIAL, _BLANK = 0, 1, 2
"""The slots of the partitions: what must be together; room to build on that; and singletons, to start again."""

_STEPS_BETWEEN_CLOCK_READS = 256
_MOST_RIVALS = 64  # of one mention, in one round


class Node(NamedTuple):
    """The options under a set of constraints."""

    choices: Choices
    reduced: Ints  # by option: the regret that no cut has taken, or BARRED
    partitions: Partitions
    rules: Rules


class _Sweep(NamedTuple):
    side: Ints  # by mention; 0 between sweeps
    reached: Ints
    cut: Ints


def blank_partitions(mentions: int) -> Partitions:
    return singletons(3, mentions)


@kernel
def restrict(choices: Choices, partitions: Partitions, constraints: Constraints) -> tuple[Node, int]:
    """Bar the options that break a constraint by themselves, and take from each mention the least that it pays."""
    mentions = len(choices.starts) - 1
    node = Node(choices, copied(choices.regret), partitions, rules_of(mentions, constraints))
    make_equal(partitions, TRIAL, _BLANK)
    make_equal(partitions, GROUPS, _BLANK)
    if not merge_must_links(partitions, node.rules, constraints.must_link):
        return node, BARRED
    first, bound = first_mentions(partitions, GROUPS), 0
    for mention in range(mentions):
        least = BARRED
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            other = choices.antecedent[option]
            if (other == OPENS and first[mention] != mention) or (other >= 0 and are_apart(node, other, mention)):
                node.reduced[option] = BARRED
            else:
                least = min(least, choices.regret[option])
                node.reduced[option] -= least
        bound = min(bound + least, BARRED)
    return node, bound


@in_place
def are_apart(node: Node, first: int, second: int) -> bool:
    small, large = roots_by_size(node.partitions, GROUPS, first, second)
    return small != large and not may_merge(node.partitions, node.rules, GROUPS, small, large)


@kernel
def ascend(node: Node, must_link: Ints, room: int, rows: Rows, deadline: float) -> int:
    """Pack cuts, the smallest first, and return what they took. Stop at `room`. Write the cuts into `rows`."""
    choices, mentions = node.choices, len(node.choices.starts) - 1
    sweep = _Sweep(filled(mentions, 0), filled(mentions, 0), filled(len(node.reduced), 0))
    needs, taken, before, tried = len(choices.need_starts) - 1, 0, NONE, 0
    while before < taken:
        # An entry is a cut's last known size, with two exclusive mentions, or with NONE and a need or a must-link.
        before, heap = taken, _meeting_pairs(node, deadline)
        for demand in range(needs + len(must_link)):
            heapq.heappush(heap, (0, NONE, demand))
        while heap:
            tried += 1
            if taken >= room or (tried % _STEPS_BETWEEN_CLOCK_READS == 0 and is_past(deadline)):
                return taken
            _, first, second = heapq.heappop(heap)
            if first != NONE:
                size = _parting_cut(node, sweep, first, second)
            elif second < needs:
                members = choices.need_members[choices.need_starts[second] : choices.need_starts[second + 1]]
                size = _joining_cut(node, sweep, members)
            else:
                size = _joining_cut(node, sweep, must_link[second - needs])
            if size != NONE:
                if not heap or size <= heap[0][0]:
                    taken += _take(node.reduced, sweep.cut[:size], rows)
                heapq.heappush(heap, (size, first, second))
    return taken


@inner
def _meeting_pairs(node: Node, deadline: float) -> list[tuple[int, int, int]]:
    """Find exclusive pairs whose tight paths must meet: those under the same highest dominator."""
    choices, mentions = node.choices, len(node.choices.starts) - 1
    top = filled(mentions, NONE)
    pairs = [(mentions, mentions, mentions) for _ in range(0)]
    make_equal(node.partitions, TRIAL, GROUPS)
    for mention in range(mentions):
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            if node.reduced[option] == 0:
                other = choices.antecedent[option]
                is_alike = other >= 0 and (top[mention] == NONE or top[mention] == top[other])
                top[mention] = top[other] if is_alike else mention
        if not join(node.partitions, node.rules, TRIAL, mention, top[mention], mention):
            most = len(pairs) + _MOST_RIVALS
            for other in range(mention - 1, top[mention] - 1, -1):
                if top[other] == top[mention] and are_apart(node, other, mention):
                    heapq.heappush(pairs, (0, other, mention))
                    if len(pairs) == most:
                        break
        if (mention + 1) % _STEPS_BETWEEN_CLOCK_READS == 0 and is_past(deadline):
            break
    return pairs


@in_place
def _take(reduced: Ints, cut: Ints, rows: Rows) -> int:
    amount = BARRED
    for option in cut:
        amount = min(amount, reduced[option])
    for option in cut:
        reduced[option] -= amount
        add_term(rows, option, -1)
    end_row(rows, -1)
    return amount


@in_place
def _parting_cut(node: Node, sweep: _Sweep, first: int, second: int) -> int:
    """Follow the tight paths of two mentions back until they have met. Return the cut's size, or NONE if they part."""
    choices, side, reached = node.choices, sweep.side, sweep.reached
    reached[0], reached[1], side[first], side[second] = first, second, 1, 1
    count, open_paths, mention, size = 2, 2, second + 1, 0
    while open_paths > 1 and size != NONE:
        mention -= 1
        if side[mention]:
            open_paths -= 1
            for option in range(choices.starts[mention], choices.starts[mention + 1]):
                other = choices.antecedent[option]
                if node.reduced[option] == 0 and other < 0:
                    size = NONE
                elif node.reduced[option] == 0 and not side[other]:
                    side[other], reached[count] = 1, other
                    count, open_paths = count + 1, open_paths + 1
    if size != NONE:
        for member in reached[:count]:
            if member >= mention:
                for option in range(choices.starts[member], choices.starts[member + 1]):
                    other = choices.antecedent[option]
                    if node.reduced[option] != BARRED and (other < 0 or not side[other]):
                        sweep.cut[size] = option
                        size += 1
    for member in reached[:count]:
        side[member] = 0
    return size


@in_place
def _joining_cut(node: Node, sweep: _Sweep, members: Ints) -> int:
    """Follow the tight paths of the first member, and of the others, until those of one side have ended in roots.

    The sides can then only meet if one leaves its paths, the other side not later than that last root. Return the
    cut's size, or NONE if they meet already.
    """
    choices, side, reached = node.choices, sweep.side, sweep.reached
    count, mention, size, own_paths, other_paths = len(members), 0, 0, 1, len(members) - 1
    for k in range(count):
        reached[k], side[members[k]], mention = members[k], -1 if k else 1, max(mention, members[k] + 1)
    while own_paths and other_paths and size != NONE:
        mention -= 1
        if side[mention]:
            before = count + 1
            for option in range(choices.starts[mention], choices.starts[mention + 1]):
                other = choices.antecedent[option]
                if node.reduced[option] == 0 and other != OPENS:
                    if other == FLOATS or side[other] == -side[mention]:
                        size = NONE
                    elif not side[other]:
                        side[other], reached[count] = side[mention], other
                        count += 1
            if side[mention] > 0:
                own_paths += count - before
            else:
                other_paths += count - before
    if size != NONE:
        for member in reached[:count]:
            if member >= mention:
                earliest = 0 if side[member] == side[mention] else mention
                for option in range(choices.starts[member], choices.starts[member + 1]):
                    other = choices.antecedent[option]
                    leaves = other == FLOATS or (other >= earliest and side[other] != side[member])
                    if leaves and node.reduced[option] != BARRED:
                        sweep.cut[size] = option
                        size += 1
    for member in reached[:count]:
        side[member] = 0
    return size
