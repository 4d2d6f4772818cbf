"""`beam-strict` under `ranking`: a state's children place the next mention in each cluster open to it, or a new one.

A state is a partition, kept in a slot. The states fill one half of the slots, and their children are built in the
other half. Then the halves change roles. A *slot* is one row of the arrays of `Partitions`.

A mention's *options* are to choose an earlier mention, to open a cluster, or to *float*: to be with earlier mentions of
which it scores none. It pays the *regret* of its option, which is its best score less that option's. A *need* asks that
a mention share its cluster with one of its *candidates*.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Constraints, Ints
from coref_opt.solvers.incremental.partition import (
    Partitions,
    Rules,
    check_width,
    join,
    make_equal,
    may_merge,
    merge_must_links,
    root_of,
    roots_by_size,
    rules_of,
    singletons,
)
from coref_opt.solvers.pieces import Piece
from coref_opt.solvers.primitives import NONE, filled, group_by
from coref_opt.solvers.ranking.choices import BARRED, FLOATS, OPENS, Choices, choices_of, cost_of, first_mentions
from coref_opt.solvers.ranking.search import Found


class _Beam(NamedTuple):
    """What the search keeps from one mention to the next."""

    partitions: Partitions
    rules: Rules
    costs: Ints  # by slot: the regrets of the mentions placed so far
    first_of_group: Ints  # by mention: the first that must-links join it to
    last_visit: Ints  # by root: the last visit, of one mention to one state, that has tried its cluster


def search_beam(piece: Piece, start: Found, width: int, deadline: float) -> Found:
    """Return the beam's best clustering, or `start` if that is no dearer."""
    check_width(width, piece.mentions, slots_per_state=2)
    partitions = singletons(2 * width, piece.mentions)
    cost, labels = _place_mentions(choices_of(piece), partitions, piece.constraints, deadline)
    return Found(labels, cost) if cost < start.cost else start


@kernel
def _place_mentions(
    choices: Choices, partitions: Partitions, constraints: Constraints, deadline: float
) -> tuple[int, Ints]:
    """Place the mentions in order, and keep the cheapest children each time. Return the best state's cost and labels.

    The cost is BARRED if no state has a valid child, or if the deadline comes first.
    """
    slots, mentions = partitions.parent.shape
    width = slots // 2
    rules = rules_of(mentions, constraints)
    merge_must_links(partitions, rules, constraints.must_link)
    states_at = 0
    states = 1
    beam = _Beam(partitions, rules, filled(slots, 0), first_mentions(partitions, states_at), filled(mentions, NONE))
    due_starts, due_needs = group_by(_last_members(choices), mentions)
    for mention in range(mentions):
        needs = due_needs[due_starts[mention] : due_starts[mention + 1]]
        children = _children(choices, beam, states_at, states, mention, needs)
        if len(children) == 0 or is_past(deadline):
            return BARRED, beam.first_of_group
        states_at = width - states_at  # the other half
        states = min(len(children), width)
        for rank in range(states):
            cost, parent_slot, partner = heapq.heappop(children)
            slot = states_at + rank
            beam.costs[slot] = cost
            make_equal(partitions, slot, parent_slot)
            serial = mention * width + rank  # `make_equal` tells merges apart by this number, so each has its own.
            join(partitions, rules, slot, mention, partner, serial)
    labels = first_mentions(partitions, states_at)
    return cost_of(choices, labels), labels


@inner
def _last_members(choices: Choices) -> Ints:
    """Return the last mention of each need. The need falls due when that one is placed."""
    last = filled(len(choices.need_starts) - 1, 0)
    for need in range(len(last)):
        for member in choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]:
            last[need] = max(last[need], member)
    return last


@inner
def _children(
    choices: Choices, beam: _Beam, states_at: int, states: int, mention: int, due_needs: Ints
) -> list[tuple[int, int, int]]:
    """Return a heap of the valid ways to place a mention, each as its cost, its state's slot, and a partner to join.

    A mention that joins no one is its own partner. Options come cheapest first, so of those that lead to the same
    cluster only the first makes a child.
    """
    partitions = beam.partitions
    is_placed = beam.first_of_group[mention] != mention  # by a must-link with an earlier mention
    children = [(mention, mention, mention) for _ in range(0)]  # empty, but with a type that numba can infer
    for slot in range(states_at, states_at + states):
        visit = mention * len(beam.costs) + slot
        for option in range(choices.starts[mention], choices.starts[mention + 1]):
            antecedent = choices.antecedent[option]
            partner = antecedent if antecedent >= 0 else mention
            cluster = root_of(partitions.parent, slot, partner)
            if beam.last_visit[cluster] == visit:
                continue
            if not _is_valid(partitions, beam.rules, slot, mention, antecedent, is_placed):
                continue
            beam.last_visit[cluster] = visit
            if _would_meet(choices, partitions.parent, slot, due_needs, mention, partner):
                heapq.heappush(children, (beam.costs[slot] + choices.regret[option], slot, partner))
    return children


@in_place
def _is_valid(partitions: Partitions, rules: Rules, slot: int, mention: int, antecedent: int, is_placed: bool) -> bool:
    """Tell whether a mention can make this choice in a state.

    One that a must-link has placed with an earlier mention stays in that cluster, and may float there. Any other
    opens a cluster, or joins one that the constraints allow.
    """
    if antecedent == OPENS:
        return not is_placed
    if antecedent == FLOATS:
        return is_placed
    small, large = roots_by_size(partitions, slot, mention, antecedent)
    if is_placed:
        return small == large
    return may_merge(partitions, rules, slot, small, large)


@in_place
def _would_meet(choices: Choices, parent: Ints, slot: int, needs: Ints, mention: int, partner: int) -> bool:
    """Tell whether all these needs would be met if the mention's cluster joined its partner's.

    The members of a need are the mention in need, and then its candidates.
    """
    for need in needs:
        members = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]
        own_cluster = _root_after_joining(parent, slot, members[0], mention, partner)
        is_met = False
        for candidate in members[1:]:
            is_met |= _root_after_joining(parent, slot, candidate, mention, partner) == own_cluster
        if not is_met:
            return False
    return True


@in_place
def _root_after_joining(parent: Ints, slot: int, member: int, mention: int, partner: int) -> int:
    """Return the root that `member` would have if the mention's cluster were hung under its partner's."""
    root = root_of(parent, slot, member)
    if root == root_of(parent, slot, mention):
        return root_of(parent, slot, partner)
    return root
