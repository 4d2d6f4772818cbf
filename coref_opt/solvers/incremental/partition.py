"""Partitions that grow by consistent merges, and can take merges back. A beam keeps one in each slot."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.kernels import in_place, inner
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import ANY, Agreement, Constraints, Edges, Ints, Needs
from coref_opt.solvers.primitives import NONE, disagree, filled, group_by

MAX_CELLS = 50_000_000  # slots × mentions; a cell takes 56 bytes


class Incidence(NamedTuple):
    """The pairs at each mention. Entry k stands for pair `entries[k] // 2`, whose other end is `others[k]`."""

    starts: Ints
    entries: Ints
    others: Ints


class Rules(NamedTuple):
    """What no cluster may hold."""

    exclusive_with: Incidence
    agreement: Agreement
    next_bearer: Ints  # at attribute · mentions + mention: a ring through all with its distinct value, and a few more


class Partitions(NamedTuple):
    """Arrays by slot, then by mention or by step of the slot's trail of merges."""

    parent: Ints  # a union–find forest without path compression, so that a merge can be undone
    size: Ints
    next_member: Ints  # a ring through each cluster
    next_witness: Ints  # a ring through enough members to show all of the cluster's agreement values
    next_valued: Ints  # a ring through the members that have a distinct value, and perhaps a few others
    absorbed: Ints  # by step: the root that was hung under another
    stamp: Ints  # by step: equal stamps mean equal trails up to that step
    steps: Ints


@inner
def incidence(mentions: int, left: Ints, right: Ints) -> Incidence:
    ends = filled(2 * len(left), 0)
    for pair in range(len(left)):
        ends[2 * pair], ends[2 * pair + 1] = left[pair], right[pair]
    starts, entries = group_by(ends, mentions)
    others = filled(len(ends), 0)
    for k in range(len(ends)):
        others[k] = ends[entries[k] ^ 1]
    return Incidence(starts, entries, others)


@inner
def rules_of(mentions: int, constraints: Constraints) -> Rules:
    exclusive, value_set = constraints.exclusive, constraints.agreement.value_set
    attributes = 0  # up to the last that has a distinct value
    for attribute in range(len(value_set)):
        for mention in range(mentions):
            attributes = attribute + 1 if value_set[attribute, mention] < ANY else attributes
    next_bearer = filled(attributes * mentions, 0)
    for attribute in range(attributes):
        ring, first_in = next_bearer[attribute * mentions :], filled(mentions, NONE)
        for mention in range(mentions):
            ring[mention], value = mention, value_set[attribute, mention]
            if value < ANY:
                bucket = value % mentions  # A piece of a problem keeps the values of the whole.
                first = first_in[bucket] = mention if first_in[bucket] == NONE else first_in[bucket]
                ring[mention], ring[first] = ring[first], mention
    return Rules(incidence(mentions, exclusive[:, 0], exclusive[:, 1]), constraints.agreement, next_bearer)


def check_width(width: int, mentions: int, slots_per_state: int = 1) -> None:
    if slots_per_state * width * mentions > MAX_CELLS:
        raise InputError(f"a beam of width {width} over {mentions} mentions is too large; narrow it")


def singletons(slots: int, mentions: int) -> Partitions:
    parent, members, witnesses, valued = (np.tile(np.arange(mentions), (slots, 1)) for _ in range(4))
    absorbed, stamp, steps = np.empty_like(parent), np.empty_like(parent), np.zeros(slots, np.int64)
    return Partitions(parent, np.ones_like(parent), members, witnesses, valued, absorbed, stamp, steps)


@in_place
def root_of(parent: Ints, slot: int, mention: int) -> int:
    while parent[slot, mention] != mention:
        mention = parent[slot, mention]
    return mention


@in_place
def roots_by_size(partitions: Partitions, slot: int, first: int, second: int) -> tuple[int, int]:
    """Return the roots of two mentions, that of the smaller cluster first."""
    first, second = root_of(partitions.parent, slot, first), root_of(partitions.parent, slot, second)
    return (first, second) if partitions.size[slot, first] < partitions.size[slot, second] else (second, first)


@in_place
def may_merge(partitions: Partitions, rules: Rules, slot: int, small: int, large: int) -> bool:
    """Tell whether every pair in the product of two clusters, given by their roots, is valid."""
    starts, _, others = rules.exclusive_with
    member = small
    for _ in range(partitions.size[slot, small]):
        for k in range(starts[member], starts[member + 1]):
            if root_of(partitions.parent, slot, others[k]) == large:
                return False
        member = partitions.next_member[slot, member]
    one, other = small, large
    while not disagree(rules.agreement, one, other):
        other = partitions.next_witness[slot, other]
        if other == large:
            one = partitions.next_witness[slot, one]
            if one == small:
                return len(rules.next_bearer) == 0 or _are_distinct(partitions, rules, slot, small, large)
    return False


@in_place
def merge(partitions: Partitions, value_set: Ints, slot: int, small: int, large: int, serial: int) -> None:
    """Merge two clusters. No other merge may have the same `serial`, unless it is a replay of this one."""
    adds_witnesses = _shows_new_values(partitions.next_witness, value_set, slot, small, large)
    adds_valued = partitions.next_valued[slot, small] != small
    for attribute in range(len(value_set)):
        adds_valued |= value_set[attribute, small] < ANY
    _attach(partitions, slot, small, large, 4 * serial + 2 * adds_valued + adds_witnesses)


@in_place
def join(partitions: Partitions, rules: Rules, slot: int, first: int, second: int, serial: int) -> bool:
    """Put two mentions into one cluster, unless that breaks a rule."""
    small, large = roots_by_size(partitions, slot, first, second)
    if small != large:
        if not may_merge(partitions, rules, slot, small, large):
            return False
        merge(partitions, rules.agreement.value_set, slot, small, large, serial)
    return True


@in_place
def make_equal(partitions: Partitions, slot: int, source: int) -> None:
    """Give `slot` the partition of `source`, in time linear in the steps since their trails parted."""
    steps, stamp, absorbed = partitions.steps, partitions.stamp, partitions.absorbed
    while steps[slot] > steps[source] or (
        steps[slot] and stamp[slot, steps[slot] - 1] != stamp[source, steps[slot] - 1]
    ):
        steps[slot] -= 1
        small = absorbed[slot, steps[slot]]
        large = partitions.parent[slot, small]
        partitions.parent[slot, small] = small
        partitions.size[slot, large] -= partitions.size[slot, small]
        _toggle_rings(partitions, slot, small, large, stamp[slot, steps[slot]])
    for step in range(steps[slot], steps[source]):
        small = absorbed[source, step]
        _attach(partitions, slot, small, partitions.parent[source, small], stamp[source, step])


@in_place
def merge_must_links(partitions: Partitions, rules: Rules, must_link: Ints) -> bool:
    """Merge the must-links in slot 0, with serials below 0. False if they break a constraint."""
    for pair in range(len(must_link)):
        if not join(partitions, rules, 0, must_link[pair, 0], must_link[pair, 1], -1 - pair):
            return False
    return True


@in_place
def is_met(parent: Ints, slot: int, edges: Edges, needs: Needs, need: int) -> bool:
    for k in range(needs.starts[need], needs.starts[need + 1]):
        pair = needs.edges[k]
        if root_of(parent, slot, edges.left[pair]) == root_of(parent, slot, edges.right[pair]):
            return True
    return False


def labels_in(partitions: Partitions, slot: int) -> Ints:
    labels: Ints = partitions.parent[slot]
    while not np.array_equal(labels, above := labels[labels]):
        labels = above
    return labels


@in_place
def _are_distinct(partitions: Partitions, rules: Rules, slot: int, small: int, large: int) -> bool:
    value_set, member = rules.agreement.value_set, small
    while True:
        for attribute in range(len(value_set)):
            if value_set[attribute, member] < ANY and _has_bearer(partitions, rules, slot, large, attribute, member):
                return False
        member = partitions.next_valued[slot, member]
        if member == small:
            return True


@in_place
def _has_bearer(partitions: Partitions, rules: Rules, slot: int, root: int, attribute: int, mention: int) -> bool:
    """Tell whether a cluster has the distinct value of a mention outside it.

    Either ring alone would tell, and either can be long, so they are read in step until one ends.
    """
    value_set, member, bearer = rules.agreement.value_set, root, mention
    value = value_set[attribute, mention]
    while value_set[attribute, member] != value:
        member = partitions.next_valued[slot, member]
        bearer = rules.next_bearer[attribute * value_set.shape[1] + bearer]
        if value_set[attribute, bearer] == value and root_of(partitions.parent, slot, bearer) == root:
            break
        if member == root or bearer == mention:
            return False
    return True


@in_place
def _attach(partitions: Partitions, slot: int, small: int, large: int, stamp: int) -> None:
    partitions.parent[slot, small] = large
    partitions.size[slot, large] += partitions.size[slot, small]
    _toggle_rings(partitions, slot, small, large, stamp)
    step = partitions.steps[slot]
    partitions.absorbed[slot, step], partitions.stamp[slot, step] = small, stamp
    partitions.steps[slot] = step + 1


@in_place
def _toggle_rings(partitions: Partitions, slot: int, small: int, large: int, stamp: int) -> None:
    """Swapping two successors joins two rings, and swapping them again parts them."""
    ring = partitions.next_member
    ring[slot, small], ring[slot, large] = ring[slot, large], ring[slot, small]
    if stamp & 1:
        ring = partitions.next_witness
        ring[slot, small], ring[slot, large] = ring[slot, large], ring[slot, small]
    if stamp & 2:
        ring = partitions.next_valued
        ring[slot, small], ring[slot, large] = ring[slot, large], ring[slot, small]


@in_place
def _shows_new_values(next_witness: Ints, value_set: Ints, slot: int, small: int, large: int) -> bool:
    """Tell whether some witness of `small` has no equal among the witnesses of `large`."""
    one, other = small, large
    while True:
        are_equal = True
        for attribute in range(len(value_set)):
            are_equal &= max(value_set[attribute, one], ANY) == max(value_set[attribute, other], ANY)
        if are_equal:
            one, other = next_witness[slot, one], large
            if one == small:
                return False
        else:
            other = next_witness[slot, other]
            if other == large:
                return True
