"""A lower bound under `ranking`, by dual ascent on cuts (after Wong 1984, for Steiner trees).

In a *forest* each mention takes one *option*: it chooses an earlier mention, opens a cluster, or *floats*, which is to
join earlier mentions of which it scores none. An option's *reduced cost* is what the bound has not yet counted of it.

A *cut* is a set of options of which every consistent forest takes at least one. Its *dual value* is taken from the
reduced costs of all its options, and none of these may fall below 0. So every forest pays the sum of the dual values.
An option whose reduced cost is 0 is *tight*.

Cuts come from *demands*: two mentions that must be apart, a need, or a must-link. A demand is stored as two numbers,
which are the two mentions, or else NONE and a place in the list of the needs followed by the must-links.
A *need* asks that a mention share its cluster with one of its *candidates*.
"""

from __future__ import annotations

import heapq

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, inner, kernel
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.rows import Rows, add_term, end_row, is_full
from coref_opt.solvers.incremental.partition import join, make_equal
from coref_opt.solvers.primitives import NONE, filled
from coref_opt.solvers.ranking.choices import BARRED, Choices
from coref_opt.solvers.ranking.cuts import Sweep, joining_cut, new_sweep, parting_cut
from coref_opt.solvers.ranking.node import GROUPS, TRIAL, Node, are_apart

_STEPS_BETWEEN_CLOCK_READS = 256
_MOST_CONFLICTS = 64  # of one mention, in one round


@kernel
def ascend(node: Node, must_link: Ints, enough: int, rows: Rows, deadline: float) -> int:
    """Give cuts their dual values, and return the sum. Stop once it is `enough`. Write the cuts into `rows`.

    The smallest cut goes first, since it uses up the fewest reduced costs. Each cut makes more options tight, which
    can bring new conflicts, so rounds follow each other until one gains nothing.
    """
    choices = node.choices
    reduced = node.reduced
    sweep = new_sweep(choices)
    total = 0
    steps = 0
    while True:
        total_before = total
        heap = _demands(node, len(must_link), deadline)
        while heap:
            steps += 1
            if total >= enough or _is_time_up(steps, deadline):
                return total
            _, first, second = heapq.heappop(heap)
            size = _cut_for(choices, reduced, must_link, sweep, first, second)
            if size == NONE:
                continue
            # The heap has each demand under the last known size of its cut, which may have grown since.
            is_smallest = len(heap) == 0 or size <= heap[0][0]
            if is_smallest:
                cut = sweep.cut[:size]
                total += _raise_dual_value(reduced, cut)
                _write_row(rows, cut)
            heapq.heappush(heap, (size, first, second))
        if total == total_before:
            return total


@in_place
def _is_time_up(steps: int, deadline: float) -> bool:
    """Tell whether the deadline has come, but look only every so many steps, since reading the clock is slow."""
    return steps % _STEPS_BETWEEN_CLOCK_READS == 0 and is_past(deadline)


@inner
def _demands(node: Node, must_links: int, deadline: float) -> list[tuple[int, int, int]]:
    """Return a heap of the demands that may yield a cut, each after the size 0: conflicts, needs and must-links."""
    heap = _conflicts(node, deadline)
    needs = len(node.choices.need_starts) - 1
    for place in range(needs + must_links):
        heapq.heappush(heap, (0, NONE, place))
    return heap


@inner
def _conflicts(node: Node, deadline: float) -> list[tuple[int, int, int]]:
    """Return a heap of (0, earlier, later) for mentions that must be apart, though all their tight paths meet.

    The paths of two mentions all meet if they have the same *dominator*: the earliest mention that lies on every tight
    path. Each mention is put into its dominator's cluster on trial, and only if that fails are its conflicts sought.
    """
    mentions = len(node.choices.starts) - 1
    dominator = filled(mentions, NONE)
    heap = [(mentions, mentions, mentions) for _ in range(0)]  # empty, but with a type that numba can infer
    make_equal(node.partitions, TRIAL, GROUPS)  # The trial starts from what must be together.
    for mention in range(mentions):
        dominator[mention] = _dominator_of(node.choices, node.reduced, dominator, mention)
        # The last argument numbers the merge, and no other of this trial may have the same number.
        if not join(node.partitions, node.rules, TRIAL, mention, dominator[mention], mention):
            _push_conflicts(node, dominator, mention, heap)
        if _is_time_up(mention + 1, deadline):
            break
    return heap


@in_place
def _dominator_of(choices: Choices, reduced: Ints, dominator: Ints, mention: int) -> int:
    """Return the earliest mention on all tight paths from this one, given the same for all earlier mentions.

    If its tight options all lead to antecedents with one dominator, it is that. Otherwise it is the mention itself.
    """
    shared = NONE
    for option in range(choices.starts[mention], choices.starts[mention + 1]):
        if reduced[option] != 0:
            continue
        antecedent = choices.antecedent[option]
        if antecedent < 0:  # The mention opens a cluster, or floats.
            return mention
        if shared != NONE and shared != dominator[antecedent]:
            return mention
        shared = dominator[antecedent]
    return shared


@inner
def _push_conflicts(node: Node, dominator: Ints, mention: int, heap: list[tuple[int, int, int]]) -> None:
    """Push the nearest earlier mentions that have the dominator of this one, and must be apart from it."""
    pushed = 0
    for earlier in range(mention - 1, dominator[mention] - 1, -1):
        if dominator[earlier] == dominator[mention] and are_apart(node, earlier, mention):
            heapq.heappush(heap, (0, earlier, mention))
            pushed += 1
            if pushed == _MOST_CONFLICTS:
                return


@in_place
def _cut_for(choices: Choices, reduced: Ints, must_link: Ints, sweep: Sweep, first: int, second: int) -> int:
    """Write the cut of a demand into `sweep.cut`. Return its size, or NONE if tight options can meet the demand."""
    is_conflict = first != NONE
    if is_conflict:
        return parting_cut(choices, reduced, sweep, first, second)
    needs = len(choices.need_starts) - 1
    if second < needs:
        members = choices.need_members[choices.need_starts[second] : choices.need_starts[second + 1]]
        return joining_cut(choices, reduced, sweep, members)
    return joining_cut(choices, reduced, sweep, must_link[second - needs])


@in_place
def _raise_dual_value(reduced: Ints, cut: Ints) -> int:
    """Take from all options of a cut the least of their reduced costs, and return it.

    No forest can take an option of an empty cut, and so its value is BARRED.
    """
    value = BARRED
    for option in cut:
        value = min(value, reduced[option])
    for option in cut:
        reduced[option] -= value
    return value


@in_place
def _write_row(rows: Rows, cut: Ints) -> None:
    """Write for an LP that at least one option of the cut is taken, in the form −Σ option ≤ −1."""
    if is_full(rows):  # A search without an LP gives no room at all.
        return
    for option in cut:
        add_term(rows, option, -1)
    end_row(rows, -1)
