"""Partitions that grow by consistent merges, and can take merges back. A beam keeps one in each *slot*.

A slot's *trail* lists its merges in order. Sets of mentions are kept as *rings*, circular linked lists, since one
swap joins two rings or parts them again. A *distinct value* is a value of a `distinct` attribute, numbered below
ANY. No two of its *bearers* may share a cluster.

The caller gives each merge a *serial*, a number that no other merge has. A copy of a merge keeps it. So two trails with
the same serial at some step are equal up to there, and `make_equal` need only redo what comes after.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import ANY, Agreement, Constraints, Edges, Ints, Needs
from coref_opt.solvers.primitives import NONE, Incidence, disagree, filled, incidence

MAX_CELLS = 50_000_000  # slots × mentions; a cell takes 56 bytes

# A stamp is a merge's serial number, followed by two bits that say which rings the merge has joined.
_JOINS_WITNESSES = 1
_JOINS_VALUED = 2
_STAMPS_PER_SERIAL = 4

_FEW_MEMBERS = 4
_FEW_PAIRS = 64
_HASH_FACTOR = 40_503


class Rules(NamedTuple):
    """What no cluster may hold."""

    exclusive_with: Incidence
    agreement: Agreement
    next_bearer: Ints  # at attribute · mentions + mention: a ring through all with its distinct value, and a few more
    suspects: Ints  # by `suspect_cell`: the member that was last found to keep two clusters apart


class Partitions(NamedTuple):
    """Arrays by slot, then by mention or by step of the slot's trail of merges."""

    parent: Ints  # a union–find forest without path compression, so that a merge can be undone
    size: Ints
    next_member: Ints  # a ring through each cluster
    next_witness: Ints  # a ring through its *witnesses*: enough members to show all of its agreement values
    next_valued: Ints  # a ring through the members that have a distinct value, and perhaps a few others
    absorbed: Ints  # by step: the root that was hung under another
    stamp: Ints  # by step: equal stamps mean equal trails up to that step
    steps: Ints  # by slot: the length of its trail


@inner
def rules_of(mentions: int, constraints: Constraints) -> Rules:
    """Index the constraints that a merge can break by mention, for `may_merge`."""
    exclusive_with = incidence(mentions, constraints.exclusive[:, 0], constraints.exclusive[:, 1])
    value_set = constraints.agreement.value_set
    attributes = 0  # up to the last that has a distinct value
    for attribute in range(len(value_set)):
        for mention in range(mentions):
            if value_set[attribute, mention] < ANY:
                attributes = attribute + 1
    next_bearer = filled(attributes * mentions, 0)
    for attribute in range(attributes):
        _link_bearers(value_set[attribute], next_bearer[attribute * mentions :])
    return Rules(exclusive_with, constraints.agreement, next_bearer, filled(mentions, 0))


@inner
def _link_bearers(value_of: Ints, ring: Ints) -> None:
    """Put the bearers of each distinct value of one attribute on one ring, and every other mention on its own.

    A piece of a problem keeps the values of the whole, which may be more than its mentions. So values are hashed
    into buckets, and those of one bucket share a ring.
    """
    mentions = len(value_of)
    first_in = filled(mentions, NONE)
    for mention in range(mentions):
        ring[mention] = mention
        if value_of[mention] >= ANY:
            continue
        bucket = value_of[mention] % mentions
        first = first_in[bucket]
        if first == NONE:
            first_in[bucket] = mention
        else:
            ring[mention] = ring[first]
            ring[first] = mention


def check_width(width: int, mentions: int, slots_per_state: int = 1) -> None:
    """Refuse a beam whose partitions would take too much memory."""
    if slots_per_state * width * mentions > MAX_CELLS:
        raise InputError(f"a beam of width {width} over {mentions} mentions is too large; narrow it")


def singletons(slots: int, mentions: int) -> Partitions:
    """Return partitions in which every mention of every slot is a cluster, and a ring, of its own."""
    itself = np.tile(np.arange(mentions), (slots, 1))
    return Partitions(
        parent=itself,
        size=np.ones_like(itself),
        next_member=itself.copy(),
        next_witness=itself.copy(),
        next_valued=itself.copy(),
        absorbed=np.empty_like(itself),
        stamp=np.empty_like(itself),
        steps=np.zeros(slots, np.int64),
    )


@in_place
def root_of(parent: Ints, slot: int, mention: int) -> int:
    """Return the mention that stands for a mention's cluster in a slot."""
    while parent[slot, mention] != mention:
        mention = parent[slot, mention]
    return mention


@in_place
def roots_by_size(partitions: Partitions, slot: int, first: int, second: int) -> tuple[int, int]:
    """Return the roots of two mentions, that of the smaller cluster first."""
    first_root = root_of(partitions.parent, slot, first)
    second_root = root_of(partitions.parent, slot, second)
    if partitions.size[slot, first_root] < partitions.size[slot, second_root]:
        return first_root, second_root
    return second_root, first_root


@in_place
def may_merge(partitions: Partitions, rules: Rules, slot: int, small: int, large: int) -> bool:
    """Tell whether each member of one cluster may corefer with each of another. They are given by their roots."""
    if _witnesses_disagree(partitions.next_witness, rules.agreement, slot, small, large):
        return False
    has_exclusive_pairs = len(rules.exclusive_with.others) > 0
    has_distinct_values = len(rules.next_bearer) > 0
    if not (has_exclusive_pairs or has_distinct_values):
        return True
    read, other = reading_order(partitions, rules.exclusive_with, slot, small, large)
    member = first_suspect(partitions, rules, slot, read, other)
    for _ in range(partitions.size[slot, read]):
        if _is_barred_from(partitions, rules, slot, member, other):
            rules.suspects[suspect_cell(rules, read, other)] = member
            return False
        member = partitions.next_member[slot, member]
    return True


@in_place
def reading_order(partitions: Partitions, pairs_at: Incidence, slot: int, small: int, large: int) -> tuple[int, int]:
    """The pairs between two clusters can be found from either. Return the root of the one to read, then the other.

    That is the smaller, unless it is little more than a hub, whose many pairs would be read for each cluster it meets.
    """
    if partitions.size[slot, small] <= _FEW_MEMBERS:
        work = _work_of_reading(partitions, pairs_at, slot, small, len(pairs_at.others))
        if work > _FEW_PAIRS and _work_of_reading(partitions, pairs_at, slot, large, work) < work:
            return large, small
    return small, large


@in_place
def _work_of_reading(partitions: Partitions, pairs_at: Incidence, slot: int, root: int, enough: int) -> int:
    """Count a cluster's members and their pairs, until there are `enough`."""
    work = 0
    member = root
    while True:
        work += 1 + int(pairs_at.starts[member + 1] - pairs_at.starts[member])
        member = partitions.next_member[slot, member]
        if member == root or work >= enough:
            return work


@in_place
def first_suspect(partitions: Partitions, rules: Rules, slot: int, root: int, other: int) -> int:
    """Return the member of a cluster at which to begin a search for one that cannot join the cluster `other`.

    Two large clusters may be offered to each other by thousands of pairs. To begin with the member that was in the
    way last time spares a pass over the cluster for each. Any member will do, so a stale cell does no harm.
    """
    if partitions.size[slot, root] <= _FEW_MEMBERS:
        return root
    suspect: int = rules.suspects[suspect_cell(rules, root, other)]
    return suspect if root_of(partitions.parent, slot, suspect) == root else root


@in_place
def suspect_cell(rules: Rules, root: int, other: int) -> int:
    """Return the cell of `rules.suspects` for two clusters, by a hash of their roots."""
    return (root * _HASH_FACTOR + other) % len(rules.suspects)


@in_place
def merge(partitions: Partitions, value_set: Ints, slot: int, small: int, large: int, serial: int) -> None:
    """Merge two clusters. No other merge may have the same `serial`, unless it is a replay of this one.

    The rings of witnesses and of valued members are joined only if `small` adds to them, which keeps them short.
    """
    stamp = _STAMPS_PER_SERIAL * serial
    if _shows_new_values(partitions.next_witness, value_set, slot, small, large):
        stamp += _JOINS_WITNESSES
    if _has_distinct_value(partitions.next_valued, value_set, slot, small):
        stamp += _JOINS_VALUED
    _attach(partitions, slot, small, large, stamp)


@in_place
def join(partitions: Partitions, rules: Rules, slot: int, first: int, second: int, serial: int) -> bool:
    """Put two mentions into one cluster, unless that breaks a rule. Tell whether they now share one."""
    small, large = roots_by_size(partitions, slot, first, second)
    if small == large:
        return True
    if not may_merge(partitions, rules, slot, small, large):
        return False
    merge(partitions, rules.agreement.value_set, slot, small, large, serial)
    return True


@in_place
def make_equal(partitions: Partitions, slot: int, source: int) -> None:
    """Give `slot` the partition of `source`: undo its merges back to where their trails part, then replay the rest."""
    while not _trail_begins(partitions, slot, source):
        _undo_last_merge(partitions, slot)
    for step in range(partitions.steps[slot], partitions.steps[source]):
        small = partitions.absorbed[source, step]
        large = partitions.parent[source, small]
        _attach(partitions, slot, small, large, partitions.stamp[source, step])


@in_place
def merge_must_links(partitions: Partitions, rules: Rules, must_link: Ints) -> bool:
    """Merge the must-links in slot 0, with serials below 0. False if they break a constraint.

    The serials are −1, −2, and so on, which leaves those from 0 up to the caller.
    """
    for pair in range(len(must_link)):
        if not join(partitions, rules, 0, must_link[pair, 0], must_link[pair, 1], -1 - pair):
            return False
    return True


@in_place
def is_met(parent: Ints, slot: int, edges: Edges, needs: Needs, need: int) -> bool:
    """Tell whether one of a need's pairs shares a cluster in a slot."""
    for entry in range(needs.starts[need], needs.starts[need + 1]):
        pair = needs.edges[entry]
        if root_of(parent, slot, edges.left[pair]) == root_of(parent, slot, edges.right[pair]):
            return True
    return False


def labels_in(partitions: Partitions, slot: int) -> Ints:
    """Return each mention's root in a slot. Each round replaces every ancestor by the ancestor of that one."""
    ancestors: Ints = partitions.parent[slot]
    while True:
        higher = ancestors[ancestors]
        if np.array_equal(higher, ancestors):
            return ancestors
        ancestors = higher


@in_place
def _is_barred_from(partitions: Partitions, rules: Rules, slot: int, mention: int, root: int) -> bool:
    """Tell whether a cluster has a member that is exclusive with a mention, or that has a distinct value of it."""
    exclusive_with = rules.exclusive_with
    for entry in range(exclusive_with.starts[mention], exclusive_with.starts[mention + 1]):
        if root_of(partitions.parent, slot, exclusive_with.others[entry]) == root:
            return True
    value_set = rules.agreement.value_set
    for attribute in range(len(value_set)):
        if value_set[attribute, mention] < ANY and _has_bearer(partitions, rules, slot, root, attribute, mention):
            return True
    return False


@in_place
def _witnesses_disagree(next_witness: Ints, agreement: Agreement, slot: int, small: int, large: int) -> bool:
    """Try each witness of one cluster with each of another. Every other member agrees just as some witness does."""
    one = small
    other = large
    while not disagree(agreement, one, other):
        other = next_witness[slot, other]
        if other == large:  # Once round the inner ring is one step on the outer.
            one = next_witness[slot, one]
            if one == small:
                return False
    return True


@in_place
def _has_bearer(partitions: Partitions, rules: Rules, slot: int, root: int, attribute: int, mention: int) -> bool:
    """Tell whether a cluster has the distinct value of a mention outside it.

    The ring of the cluster's valued members would tell, and so would that of the value's bearers. Either can be
    long, so they are read in step until one ends.
    """
    value_set = rules.agreement.value_set
    value = value_set[attribute, mention]
    offset = attribute * value_set.shape[1]
    member = root
    bearer = mention
    while value_set[attribute, member] != value:
        member = partitions.next_valued[slot, member]
        bearer = rules.next_bearer[offset + bearer]
        if value_set[attribute, bearer] == value and root_of(partitions.parent, slot, bearer) == root:
            return True
        if member == root or bearer == mention:
            return False
    return True


@in_place
def _has_distinct_value(next_valued: Ints, value_set: Ints, slot: int, root: int) -> bool:
    """Tell whether a cluster has a distinct value: if its root has one, or a merge has added to the root's ring."""
    for attribute in range(len(value_set)):
        if value_set[attribute, root] < ANY:
            return True
    return bool(next_valued[slot, root] != root)


@in_place
def _shows_new_values(next_witness: Ints, value_set: Ints, slot: int, small: int, large: int) -> bool:
    """Tell whether some witness of `small` has no equal among the witnesses of `large`."""
    one = small
    other = large
    while True:
        if _agree_alike(value_set, one, other):  # This witness has its equal, so go on to the next.
            one = next_witness[slot, one]
            other = large
            if one == small:
                return False
        else:
            other = next_witness[slot, other]
            if other == large:
                return True


@in_place
def _agree_alike(value_set: Ints, one: int, other: int) -> bool:
    """Tell whether two mentions have the same values in every attribute. Distinct values count as none."""
    for attribute in range(len(value_set)):
        if max(value_set[attribute, one], ANY) != max(value_set[attribute, other], ANY):
            return False
    return True


@in_place
def _trail_begins(partitions: Partitions, slot: int, source: int) -> bool:
    """Tell whether the trail of `slot` is the beginning of that of `source`. Its last stamp speaks for all of it."""
    steps = partitions.steps[slot]
    if steps > partitions.steps[source]:
        return False
    return bool(steps == 0 or partitions.stamp[slot, steps - 1] == partitions.stamp[source, steps - 1])


@in_place
def _attach(partitions: Partitions, slot: int, small: int, large: int, stamp: int) -> None:
    """Hang the root `small` under the root `large`, and add that to the slot's trail."""
    partitions.parent[slot, small] = large
    partitions.size[slot, large] += partitions.size[slot, small]
    _toggle_rings(partitions, slot, small, large, stamp)
    step = partitions.steps[slot]
    partitions.absorbed[slot, step] = small
    partitions.stamp[slot, step] = stamp
    partitions.steps[slot] = step + 1


@in_place
def _undo_last_merge(partitions: Partitions, slot: int) -> None:
    """Take the last step off a slot's trail, and make the root that it absorbed a root again."""
    step = partitions.steps[slot] - 1
    partitions.steps[slot] = step
    small = partitions.absorbed[slot, step]
    large = partitions.parent[slot, small]
    partitions.parent[slot, small] = small
    partitions.size[slot, large] -= partitions.size[slot, small]
    _toggle_rings(partitions, slot, small, large, partitions.stamp[slot, step])


@in_place
def _toggle_rings(partitions: Partitions, slot: int, small: int, large: int, stamp: int) -> None:
    """Join the rings that a merge's stamp names, or part them again."""
    _swap_successors(partitions.next_member, slot, small, large)
    if stamp & _JOINS_WITNESSES:
        _swap_successors(partitions.next_witness, slot, small, large)
    if stamp & _JOINS_VALUED:
        _swap_successors(partitions.next_valued, slot, small, large)


@in_place
def _swap_successors(ring: Ints, slot: int, one: int, other: int) -> None:
    """Swapping the successors of two mentions joins their rings, and swapping them again parts them."""
    ring[slot, one], ring[slot, other] = ring[slot, other], ring[slot, one]
