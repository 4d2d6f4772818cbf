"""`beam-strict` under `ranking`: a state's children place the next mention in each cluster open to it, or a new one."""

from __future__ import annotations

import heapq

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import in_place, kernel
from coref_opt.problem.arrays import Constraints, Ints
from coref_opt.solvers.incremental.partition import (
    Partitions,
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


def search_beam(piece: Piece, start: Found, width: int, deadline: float) -> Found:
    check_width(width, piece.mentions, slots_per_state=2)
    cost, labels = _place_mentions(
        choices_of(piece), singletons(2 * width, piece.mentions), piece.constraints, deadline
    )
    return Found(labels, cost) if cost < start.cost else start


@kernel
def _place_mentions(
    choices: Choices, partitions: Partitions, constraints: Constraints, deadline: float
) -> tuple[int, Ints]:
    """The states and their children take turns in the two halves of the slots."""
    width, mentions = partitions.parent.shape[0] // 2, partitions.parent.shape[1]
    rules = rules_of(mentions, constraints)
    merge_must_links(partitions, rules, constraints.must_link)
    count, old, new = 1, 0, width
    first, scores, seen = first_mentions(partitions, old), filled(width, 0), filled(mentions, NONE)
    last_members = filled(len(choices.need_starts) - 1, 0)
    for need in range(len(last_members)):
        for member in choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]]:
            last_members[need] = max(last_members[need], member)
    due_starts, due = group_by(last_members, mentions)
    for mention in range(mentions):
        children = [(mention, mention, mention) for _ in range(0)]
        for slot in range(old, old + count):
            for option in range(choices.starts[mention], choices.starts[mention + 1]):
                other = choices.antecedent[option]
                target = mention if other < 0 else other
                small, large = roots_by_size(partitions, slot, mention, target)
                if first[mention] == mention:
                    fits = other != FLOATS and (other == OPENS or may_merge(partitions, rules, slot, small, large))
                else:  # A must-link has placed it already.
                    fits = other != OPENS and small == large
                cluster, visit = root_of(partitions.parent, slot, target), 2 * width * mention + slot
                if fits and seen[cluster] != visit:
                    seen[cluster] = visit
                    needs = due[due_starts[mention] : due_starts[mention + 1]]
                    if _meets(choices, partitions.parent, slot, needs, small, large):
                        heapq.heappush(children, (scores[slot - old] + choices.regret[option], slot, target))
        count = min(len(children), width)
        if count == 0 or is_past(deadline):
            return BARRED, first
        for rank in range(count):
            scores[rank], slot, target = heapq.heappop(children)
            make_equal(partitions, new + rank, slot)
            join(partitions, rules, new + rank, mention, target, mention * width + rank)
        old, new = new, old
    labels = first_mentions(partitions, old)
    return cost_of(choices, labels), labels


@in_place
def _meets(choices: Choices, parent: Ints, slot: int, needs: Ints, small: int, large: int) -> bool:
    """Tell whether all these needs are met once the two clusters are merged."""
    for need in needs:
        members, together = choices.need_members[choices.need_starts[need] : choices.need_starts[need + 1]], 0
        own = root_of(parent, slot, members[0])
        for member in members:
            root = root_of(parent, slot, member)
            together += root == own or (min(root, own) == min(small, large) and max(root, own) == max(small, large))
        if together < 2:
            return False
    return True
