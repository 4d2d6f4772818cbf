"""Beam search over pairs: Figure 1 of Klenner and Ailloud (2008), and a strict form of it.

Each state has up to two children, "take the pair" and then "discard it". Children with equal scores keep
that order, and the order of their parents. The state of rank r has the children 2r and 2r + 1. A score is a
cost, so the lowest is best.

A *state* is a partition, kept in a *slot*: one row of the arrays of `Partitions`. A *link* is a pair whose score
favours coreference. A *need* asks that a mention share its cluster with one of its *candidates*.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Constraints, Edges, Ints, Needs
from coref_opt.problem.objectives import Average, to_units
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.ordering import ordered
from coref_opt.solvers.incremental.partition import (
    Partitions,
    Rules,
    check_width,
    first_suspect,
    is_met,
    labels_in,
    make_equal,
    may_merge,
    merge,
    merge_must_links,
    reading_order,
    root_of,
    roots_by_size,
    rules_of,
    singletons,
    suspect_cell,
)
from coref_opt.solvers.outcome import INFEASIBLE, OUT_OF_TIME, Outcome
from coref_opt.solvers.primitives import Incidence, copied, filled, group_by, identity, incidence

_BARRED = 2**62  # the price of a child that does not exist
_DOOMED = 2**60  # the score of a strict state that has passed over the last pair of an unmet need
_STATES_BETWEEN_CLOCK_READS = 512


class Queue(NamedTuple):
    """The pairs in the order of their decision, and what each decision costs."""

    pairs: Ints  # by position in the queue, as are the next two
    take: Ints
    discard: Ints
    # The rest is for the strict beam.
    is_strict: bool
    position_of: Ints  # by scored pair; len(pairs) if it is not queued
    last_position_of_need: Ints  # by need: that of its last queued pair


class Beam(NamedTuple):
    """The states, best first."""

    slots: Ints  # by rank: where its partition is; a permutation of all slots, the used ones first
    scores: Ints  # by rank


def beam(problem: Problem, deadline: float, width: int = 16, order: str = "balas", is_strict: bool = False) -> Outcome:
    """Return the best consistent state that the beam ends with.

    Figure 1 sees links alone. The strict form keeps discarded pairs apart, and prices merges by the objective.
    """
    states = final_states(problem, deadline, width, order, is_strict)
    return next(states, Outcome(message="every state left in the beam has an unmet need"))


def final_states(problem: Problem, deadline: float, width: int, order: str, is_strict: bool) -> Iterator[Outcome]:
    """Yield the consistent states that the search ends with, by rising score."""
    check_width(width, problem.mentions)
    if not is_strict and isinstance(problem.judge.objective, Average):  # Figure 1 reads shifted probabilities.
        problem = problem.with_objective("all")
    partitions = singletons(width, problem.mentions)
    states = Beam(slots=np.arange(width), scores=np.zeros(width, np.int64))
    queue = _queue(problem, order, is_strict)
    count, is_cut_short = _search(partitions, states, problem.edges, problem.constraints, queue, deadline)
    if count == 0:
        yield INFEASIBLE
    message = f"{OUT_OF_TIME}; finished at width 1" if is_cut_short else None
    for slot in states.slots[:count]:
        labels = labels_in(partitions, slot)
        if not problem.needs or problem.judge.accepts(labels):  # The search keeps every other constraint.
            yield Outcome(labels, message=message)


def _queue(problem: Problem, order: str, is_strict: bool) -> Queue:
    """Queue the links, and after them the pairs of the needs that no link can meet."""
    edges = problem.edges
    needs = problem.constraints.needs
    links = ordered(edges, edges.is_link, order)
    for_needs = ordered(edges, needs.forced(edges.is_link), order)
    pairs = np.append(links, for_needs)

    if is_strict or problem.has_weights:
        take = edges.together[pairs]
        discard = edges.apart[pairs]
    else:  # Figure 1 prices a pair by its probability, whatever the objective.
        take = to_units(1 - edges.strength[pairs])
        discard = to_units(edges.strength[pairs])

    position_of = np.full(len(edges.left), len(pairs))
    position_of[pairs] = np.arange(len(pairs))
    return Queue(pairs, take, discard, is_strict, position_of, _last_positions(needs, position_of, len(pairs)))


def _last_positions(needs: Needs, position_of: Ints, queued: int) -> Ints:
    """Return for each need the position of its last pair among the `queued` ones, or 0 if it has none."""
    positions = position_of[needs.edges]
    is_queued = positions < queued
    last = np.zeros(len(needs.mentions), np.int64)
    np.maximum.at(last, needs.owners()[is_queued], positions[is_queued])
    return last


@kernel
def _search(
    partitions: Partitions, states: Beam, edges: Edges, constraints: Constraints, queue: Queue, deadline: float
) -> tuple[int, bool]:
    """For each queued pair, score the children of all states, and keep the best.

    Return how many states are left, and whether the time ran out. From then on only one state is kept.
    """
    width, mentions = partitions.parent.shape
    rules = rules_of(mentions, constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return 0, False
    priced = len(edges.left) if queue.is_strict else 0  # Only the strict beam looks beyond the queued pair.
    scored_with = incidence(mentions, edges.left[:priced], edges.right[:priced])
    due_starts, due_needs = group_by(queue.last_position_of_need, len(queue.pairs) + 1)
    child_scores = filled(2 * width, 0)
    survivors = identity(width)
    count = 1
    since_clock_read = _STATES_BETWEEN_CLOCK_READS
    is_cut_short = False
    for position in range(len(queue.pairs)):
        if since_clock_read >= _STATES_BETWEEN_CLOCK_READS:
            since_clock_read = 0
            is_cut_short = is_past(deadline)
        since_clock_read += count

        due = due_needs[due_starts[position] : due_starts[position + 1]]  # This pair is their last chance.
        checks_needs = queue.is_strict and len(due) > 0
        for rank in range(count):
            slot = states.slots[rank]
            take, discard = _price_children(partitions, rules, edges, scored_with, queue, slot, position)
            child_scores[2 * rank] = states.scores[rank] + take
            child_scores[2 * rank + 1] = states.scores[rank] + discard
            if checks_needs and discard < _BARRED and _fails_a_need(partitions, edges, constraints.needs, due, slot):
                child_scores[2 * rank + 1] = _DOOMED

        most_kept = 1 if is_cut_short else width
        slots_in_play = count if is_cut_short else width
        count = _prune(child_scores[: 2 * count], survivors[:most_kept])
        kept = survivors[:count]
        _give_slots(partitions, states.slots[:slots_in_play], kept)
        pair = queue.pairs[position]
        _take_pair(partitions, rules, states.slots, kept, edges.left[pair], edges.right[pair], position * width)
        for rank in range(count):
            states.scores[rank] = child_scores[kept[rank]]
    return count, is_cut_short


@in_place
def _price_children(
    partitions: Partitions, rules: Rules, edges: Edges, scored_with: Incidence, queue: Queue, slot: int, position: int
) -> tuple[int, int]:
    """Return what taking and what discarding the pair at `position` add to a state's score. Either may be _BARRED.

    A strict score is the partition's cost, less that of the partition that the search began with. So only a merge
    changes it, by the price of all pairs between the two clusters.
    """
    pair = queue.pairs[position]
    small, large = roots_by_size(partitions, slot, edges.left[pair], edges.right[pair])
    if not queue.is_strict:
        may_take = small == large or may_merge(partitions, rules, slot, small, large)
        take = queue.take[position] if may_take else _BARRED
        return take, queue.discard[position]
    if small == large:  # The pair is together already, so it cannot be kept apart.
        return 0, _BARRED

    # At first all pairs are taken to be unlisted.
    price = edges.unlisted * partitions.size[slot, small] * partitions.size[slot, large]
    read, other = reading_order(partitions, scored_with, slot, small, large)
    # Go round one cluster, from the member that last kept the two apart, and correct the price for each listed pair.
    member = first_suspect(partitions, rules, slot, read, other)
    for _ in range(partitions.size[slot, read]):
        for entry in range(scored_with.starts[member], scored_with.starts[member + 1]):
            if root_of(partitions.parent, slot, scored_with.others[entry]) == other:
                between = scored_with.pairs[entry]
                if queue.position_of[between] < position:  # It was decided and is apart, so it was discarded.
                    rules.suspects[suspect_cell(rules, read, other)] = member
                    return _BARRED, 0
                price += edges.together[between] - edges.apart[between] - edges.unlisted
        member = partitions.next_member[slot, member]
    if not may_merge(partitions, rules, slot, small, large):  # This comes last, since a discarded pair is commoner.
        return _BARRED, 0
    return price, 0


@in_place
def _fails_a_need(partitions: Partitions, edges: Edges, needs: Needs, due: Ints, slot: int) -> bool:
    """Tell whether one of the needs in `due` is still unmet in a slot."""
    for need in due:  # noqa: SIM110 (numba compiles no generators here)
        if not is_met(partitions.parent, slot, edges, needs, need):
            return True
    return False


@inner
def _prune(child_scores: Ints, survivors: Ints) -> int:
    """Fill `survivors` with the best children that exist, best first, and return how many there are."""
    heap = [(child_scores[child], child) for child in range(len(child_scores))]
    heapq.heapify(heap)
    kept = 0
    while heap and kept < len(survivors):
        score, child = heapq.heappop(heap)
        if score >= _BARRED // 2:  # It is barred, even if its parent's score was below 0.
            break
        survivors[kept] = child
        kept += 1
    return kept


@inner
def _give_slots(partitions: Partitions, slots: Ints, survivors: Ints) -> None:
    """Reorder `slots` so that the one at each survivor's rank holds the partition of its parent.

    A parent's last child inherits its slot. Its other child, if that survives too, gets a copy in a slot that
    no child inherits. The slots that are still free come last.
    """
    width = len(slots)
    slot_of_parent = copied(slots)
    children_left = filled(width, 0)
    for child in survivors:
        children_left[child // 2] += 1

    free = filled(width, 0)  # a stack, with the best rank on top: its merges are likely to differ least
    free_count = 0
    for parent in range(width - 1, -1, -1):
        if children_left[parent] == 0:
            free[free_count] = slot_of_parent[parent]
            free_count += 1

    for rank in range(len(survivors)):
        parent = survivors[rank] // 2
        children_left[parent] -= 1
        if children_left[parent] == 0:
            slots[rank] = slot_of_parent[parent]
        else:
            free_count -= 1
            slots[rank] = free[free_count]
            make_equal(partitions, slots[rank], slot_of_parent[parent])
    for rank in range(len(survivors), width):
        free_count -= 1
        slots[rank] = free[free_count]


@in_place
def _take_pair(
    partitions: Partitions, rules: Rules, slots: Ints, survivors: Ints, i: int, j: int, first_serial: int
) -> None:
    """Merge the clusters of the mentions i and j in each survivor that takes the pair, which an even child does.

    Slots are copied by comparing the *serial* numbers of their merges, so each merge gets its own, from `first_serial`
    on.
    """
    for rank in range(len(survivors)):
        if survivors[rank] % 2 == 0:
            slot = slots[rank]
            small, large = roots_by_size(partitions, slot, i, j)
            if small != large:
                merge(partitions, rules.agreement.value_set, slot, small, large, first_serial + rank)
