"""Sharing the time among the parts that are still open, so that a hard one does not starve the rest.

In each *round*, every open part's search goes on up to the same effort, which grows from round to round. Effort is
counted in work, not in seconds, so that the same input gives the same clusters.

A *part* is a component of the graph, with the *gain* of its best clustering and an upper bound on that. The bound is
FORBIDDEN if it has no solution. `merged_into` holds the best clustering as a union–find forest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol, TypeAlias

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints
from coref_opt.solvers.graphs.branch_and_bound import Part
from coref_opt.solvers.graphs.graph import FORBIDDEN

FIRST_EFFORT = 2_000_000  # arcs that the branch and bound may see: about a twentieth of a second
GROWTH = 4  # of the effort, from one round to the next
UNLIMITED = 2**62

# Paused searches hold memory, so only those of the smallest parts are kept. The others start again in each round,
# from their best solution and bound. All earlier rounds together are only a third of the work of the next.
_MOST_PAUSED = 32
_MOST_ARCS_PAUSED = 2_000_000


class PartSearch(Protocol):
    """The search of one part, which can be paused. It writes each new incumbent into `merged_into`."""

    def run(self, effort: int) -> Part:
        """Go on until the proof, the deadline, or the end of the round that has this effort."""


StartSearch: TypeAlias = Callable[[Part, Ints, float], PartSearch]
"""Sets up the search of a part, given `merged_into` and the deadline."""


def searched_in_rounds(parts: list[Part], start: StartSearch, merged_into: Ints, deadline: float) -> list[Part]:
    """Return the parts once all are solved, one is infeasible, or the time is up. The smallest go first in a round."""
    parts = sorted(parts, key=_arcs)
    paused: dict[int, PartSearch] = {}  # by place in `parts`
    effort = FIRST_EFFORT
    while effort < UNLIMITED:
        open_places = [place for place, part in enumerate(parts) if _is_open(part)]
        # A part that is alone can starve no other, so it needs no pause.
        effort = min(GROWTH * effort, UNLIMITED) if len(open_places) > 1 else UNLIMITED
        for place in open_places:
            if is_past(deadline):
                return parts
            search = paused.pop(place, None) or start(parts[place], merged_into, deadline)
            parts[place] = search.run(effort)
            if parts[place].upper_bound == FORBIDDEN:
                return parts
            if _is_open(parts[place]) and _has_room([parts[other] for other in paused]):
                paused[place] = search
    return parts


def _is_open(part: Part) -> bool:
    """Tell whether the part may still have a better solution."""
    return part.gain < part.upper_bound


def _arcs(part: Part) -> int:
    """Measure a part by its arcs, of which each edge has two."""
    return len(part.graph.weights)


def _has_room(paused: list[Part]) -> bool:
    """Tell whether one more search may be kept beside those of these parts."""
    return len(paused) < _MOST_PAUSED and sum(map(_arcs, paused)) < _MOST_ARCS_PAUSED
