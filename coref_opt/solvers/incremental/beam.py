"""Beam search over pairs: Figure 1 of Klenner and Ailloud (2008), and a strict form of it.

Each state has up to two children, "take the pair" and then "discard it". Children with equal scores keep
that order, and the order of their parents.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Constraints, Edges, Ints, Needs
from coref_opt.problem.objectives import to_units
from coref_opt.problem.problem import Problem
from coref_opt.solvers.incremental.ordering import ordered
from coref_opt.solvers.incremental.partition import (
    Incidence,
    Partitions,
    Rules,
    check_width,
    incidence,
    is_met,
    labels_in,
    make_equal,
    may_merge,
    merge,
    merge_must_links,
    root_of,
    roots_by_size,
    rules_of,
    singletons,
)
from coref_opt.solvers.outcome import INFEASIBLE, OUT_OF_TIME, Outcome
from coref_opt.solvers.primitives import NONE, copied, filled, group_by, identity

_BARRED = 2**62  # the price of a child that does not exist
_DOOMED = 2**60  # the score of a strict state that has passed over the last pair of an unmet need
_STATES_BETWEEN_CLOCK_READS = 512


class Queue(NamedTuple):
    """The pairs in the order of their decision, and what each decision costs."""

    pairs: Ints
    take: Ints
    discard: Ints
    # The rest is for the strict beam.
    is_strict: bool
    turn_of: Ints  # by scored pair; len(pairs) if it is not queued
    last_turn_of_need: Ints


class Beam(NamedTuple):
    """The states, best first."""

    slots: Ints  # a permutation of all slots, the used ones first
    scores: Ints


def beam(problem: Problem, deadline: float, width: int = 16, order: str = "balas", is_strict: bool = False) -> Outcome:
    """Figure 1 sees links alone. The strict form keeps discarded pairs apart, and prices merges by the objective."""
    states = final_states(problem, deadline, width, order, is_strict)
    return next(states, Outcome(message="every state left in the beam has an unmet need"))


def final_states(problem: Problem, deadline: float, width: int, order: str, is_strict: bool) -> Iterator[Outcome]:
    """Yield the consistent states that the search ends with, by rising score."""
    check_width(width, problem.mentions)
    edges, constraints = problem.edges, problem.constraints
    partitions, states = singletons(width, problem.mentions), Beam(np.arange(width), np.zeros(width, np.int64))
    count, is_cut_short = _search(partitions, states, edges, constraints, _queue(problem, order, is_strict), deadline)
    if count == 0:
        yield INFEASIBLE
    for slot in states.slots[:count]:
        labels = labels_in(partitions, slot)
        if not problem.needs or problem.judge.accepts(labels):
            yield Outcome(labels, message=f"{OUT_OF_TIME}; finished at width 1" if is_cut_short else None)


def _queue(problem: Problem, order: str, is_strict: bool) -> Queue:
    edges, needs = problem.edges, problem.constraints.needs
    pairs = np.append(ordered(edges, edges.is_link, order), ordered(edges, needs.forced(edges.is_link), order))
    take, discard = edges.together[pairs], edges.apart[pairs]
    if not is_strict and not problem.has_weights:
        take, discard = to_units(1 - edges.strength[pairs]), to_units(edges.strength[pairs])
    turn_of = np.full(len(edges.left), len(pairs))
    turn_of[pairs] = np.arange(len(pairs))
    last_turn_of_need = np.zeros(len(problem.needs), np.int64)
    turns = turn_of[needs.edges]
    np.maximum.at(last_turn_of_need, needs.owners(), np.where(turns < len(pairs), turns, 0))
    return Queue(pairs, take, discard, is_strict, turn_of, last_turn_of_need)


@kernel
def _search(
    partitions: Partitions, states: Beam, edges: Edges, constraints: Constraints, queue: Queue, deadline: float
) -> tuple[int, bool]:
    """Run the beam. Return how many states are left, and whether the time ran out."""
    width, mentions = partitions.parent.shape
    rules = rules_of(mentions, constraints)
    if not merge_must_links(partitions, rules, constraints.must_link):
        return 0, False
    priced = len(edges.left) if queue.is_strict else 0
    scored_with = incidence(mentions, edges.left[:priced], edges.right[:priced])
    due_starts, due_needs = group_by(queue.last_turn_of_need, len(queue.pairs) + 1)
    child_scores, survivors = filled(2 * width, 0), identity(width)
    count, since_clock_read, is_cut_short = 1, _STATES_BETWEEN_CLOCK_READS, False
    for turn in range(len(queue.pairs)):
        if since_clock_read >= _STATES_BETWEEN_CLOCK_READS:
            since_clock_read, is_cut_short = 0, is_past(deadline)
        since_clock_read += count
        due = due_needs[due_starts[turn] : due_starts[turn + 1 if queue.is_strict else turn]]
        for rank in range(count):
            slot = states.slots[rank]
            take, discard = _price_children(partitions, rules, edges, scored_with, queue, slot, turn)
            child_scores[2 * rank] = states.scores[rank] + take
            child_scores[2 * rank + 1] = states.scores[rank] + discard
            if len(due) and discard < _BARRED and _fails_a_need(partitions, edges, constraints.needs, due, slot):
                child_scores[2 * rank + 1] = _DOOMED
        kept = _prune(child_scores[: 2 * count], survivors[: 1 if is_cut_short else width])
        pair = queue.pairs[turn]
        slots = states.slots[: count if is_cut_short else width]
        _advance(partitions, rules, slots, survivors[:kept], edges.left[pair], edges.right[pair], turn)
        for rank in range(kept):
            states.scores[rank] = child_scores[survivors[rank]]
        count = kept
    return count, is_cut_short


@in_place
def _price_children(
    partitions: Partitions, rules: Rules, edges: Edges, scored_with: Incidence, queue: Queue, slot: int, turn: int
) -> tuple[int, int]:
    """Return what taking and what discarding this turn's pair add to the state's score."""
    pair = queue.pairs[turn]
    small, large = roots_by_size(partitions, slot, edges.left[pair], edges.right[pair])
    if small != large and not may_merge(partitions, rules, slot, small, large):
        return _BARRED, 0 if queue.is_strict else queue.discard[turn]
    if not queue.is_strict:
        return queue.take[turn], queue.discard[turn]
    if small == large:
        return 0, _BARRED
    # A strict score is the partition's cost, less that of the partition that the search began with.
    change, member = 0, small
    for _ in range(partitions.size[slot, small]):
        for k in range(scored_with.starts[member], scored_with.starts[member + 1]):
            if root_of(partitions.parent, slot, scored_with.others[k]) == large:
                joined = scored_with.entries[k] // 2
                if queue.turn_of[joined] < turn:  # It had its turn and is apart, so it was discarded.
                    return _BARRED, 0
                change += edges.together[joined] - edges.apart[joined]
        member = partitions.next_member[slot, member]
    return change, 0


@in_place
def _fails_a_need(partitions: Partitions, edges: Edges, needs: Needs, due: Ints, slot: int) -> bool:
    """Tell whether one of the needs whose last pair is now being decided is still unmet."""
    met = 0
    for need in due:
        met += is_met(partitions.parent, slot, edges, needs, need)
    return met < len(due)


@inner
def _prune(child_scores: Ints, survivors: Ints) -> int:
    """Fill `survivors` with the best children, and return how many there are."""
    heap = [(child_scores[child], child) for child in range(len(child_scores))]
    heapq.heapify(heap)
    kept = 0
    while kept < len(survivors) and heap and heap[0][0] < _BARRED // 2:
        survivors[kept] = heapq.heappop(heap)[1]
        kept += 1
    return kept


@inner
def _advance(partitions: Partitions, rules: Rules, slots: Ints, survivors: Ints, i: int, j: int, turn: int) -> None:
    """Replace the states by the surviving children. One child of each keeps its parent's slot."""
    width = len(slots)
    children, old_slots, free = filled(width, 0), copied(slots), filled(width, 0)
    for child in survivors:
        children[child // 2] += 1
    free_count = 0
    for rank in range(width - 1, -1, -1):
        if children[rank] == 0:
            free[free_count] = old_slots[rank]
            free_count += 1
    for rank in range(width):
        parent = survivors[rank] // 2 if rank < len(survivors) else NONE
        if parent != NONE and children[parent] == 1:
            slots[rank] = old_slots[parent]
            continue
        free_count -= 1
        slots[rank] = free[free_count]
        if parent != NONE:
            children[parent] = 1
            make_equal(partitions, free[free_count], old_slots[parent])
    for rank in range(len(survivors)):
        if survivors[rank] % 2 == 0:
            slot = slots[rank]
            small, large = roots_by_size(partitions, slot, i, j)
            if small != large:
                merge(partitions, rules.agreement.value_set, slot, small, large, turn * width + rank)
