"""The solvers under `ranking`. All start from `left-to-right`, and go on only in the components where that pays.

A mention *pays* its best score less the score that it gets, and a component pays what its mentions do. A *need* asks
that a mention share its cluster with one of its *candidates*. BARRED stands for an infinite cost.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past, paused
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.solvers.outcome import INFEASIBLE, OTHER_LIMIT, OUT_OF_TIME, UNMET_NEED, Outcome
from coref_opt.solvers.pieces import ComponentIndex, Piece, connected
from coref_opt.solvers.ranking.beam import search_beam
from coref_opt.solvers.ranking.choices import BARRED
from coref_opt.solvers.ranking.feasibility import with_needs_met
from coref_opt.solvers.ranking.local_search import greedy_labels, needs_met, reordered
from coref_opt.solvers.ranking.search import Found, Search


class _Solution(NamedTuple):
    """The incumbents of all components."""

    labels: Ints | None  # None if a component has no consistent clustering yet
    component: Ints  # by mention
    costs: Ints  # by component
    lower_bounds: Ints  # by component


def branch_and_bound(piece: Piece, deadline: float) -> Outcome:
    """Solve exactly, with lower bounds from dual ascent."""
    return _solve_exactly(piece, deadline, Search)


def branch_and_cut(piece: Piece, deadline: float) -> Outcome:
    """Solve exactly, with lower bounds from an LP."""
    with paused():
        from coref_opt.solvers.ranking.linear import LinearSearch

    return _solve_exactly(piece, deadline, LinearSearch)


def local_search(piece: Piece, deadline: float) -> Outcome:
    """Improve the greedy clustering by changing the order in which the mentions choose."""
    return _solve_heuristically(piece, deadline, lambda part, start: reordered(part, start, deadline))


def beam(piece: Piece, deadline: float, width: int = 16, order: str = "") -> Outcome:
    """Improve the greedy clustering by a beam search that keeps `width` states.

    `order` is ignored. A mention's cost is known once those before it are placed, so the order is that of the text.
    """
    return _solve_heuristically(piece, deadline, lambda part, start: search_beam(part, start, width, deadline))


def _solve_exactly(piece: Piece, deadline: float, method: type[Search]) -> Outcome:
    """Search each component that pays with `method`, and return the clustering with its lower bound.

    The needs are met first, since one component that cannot meet them makes the search of all others pointless.
    """
    labels = _left_to_right(piece)
    if labels is not None:
        labels = with_needs_met(piece, labels, deadline)
    solution = _by_component(piece, labels, deadline, lambda part, start: method(part, start, deadline).run())
    return _exact_outcome(solution, deadline)


def _solve_heuristically(piece: Piece, deadline: float, improve: Callable[[Piece, Found], Found]) -> Outcome:
    """Hand back the labels without a bound. The only constraint that a heuristic can fail to keep is a need."""
    solution = _by_component(piece, _left_to_right(piece), deadline, improve)
    if solution is None:
        return INFEASIBLE
    if solution.labels is None:
        return Outcome(message=UNMET_NEED)
    return Outcome(solution.labels)


def _left_to_right(piece: Piece) -> Ints | None:
    """Decode greedily, which may leave needs unmet. None if the must-links break a constraint."""
    return greedy_labels(piece, np.arange(piece.mentions), needs_first=False)


def _exact_outcome(solution: _Solution | None, deadline: float) -> Outcome:
    """Add up the lower bounds, and mark the mentions of the components whose cost meets their bound."""
    if solution is None:
        return INFEASIBLE
    is_optimal = solution.costs == solution.lower_bounds
    message = OUT_OF_TIME if is_past(deadline) else OTHER_LIMIT  # why a gap remains, if one does
    lower_bound = int(solution.lower_bounds.sum())
    return Outcome(solution.labels, lower_bound, message, is_proved=is_optimal[solution.component])


def _by_component(
    piece: Piece, labels: Ints | None, deadline: float, improve: Callable[[Piece, Found], Found]
) -> _Solution | None:
    """Improve each component that pays under these labels, while there is time. None if the piece is infeasible.

    No cost is negative, so a component that pays nothing is optimal already.
    """
    if labels is None:
        return None
    component = _components(piece)
    costs = _costs_by_component(piece, component, labels)
    lower_bounds = np.zeros_like(costs)
    for label, part in _paying_components(piece, component, costs):
        if is_past(deadline):
            break
        # Labels are mentions, and the part numbers its own from 0.
        labels_in_part = np.searchsorted(part.members, labels[part.members])
        found = improve(part, Found(labels_in_part, int(costs[label])))
        if found.bound >= BARRED:  # The part is proved to have no consistent clustering.
            return None
        labels[part.members] = part.members[found.labels]
        costs[label] = found.cost
        lower_bounds[label] = found.bound
    if (costs == BARRED).any():
        return _Solution(None, component, costs, lower_bounds)
    # Parting what no pair holds together never costs more.
    labels = connected(piece, piece.edges.counts, labels)
    return _Solution(labels, component, costs, lower_bounds)


def _components(piece: Piece) -> Ints:
    """Label each mention with the first of its component. Components can be solved apart.

    A *link* is a pair that scores no less than opening a cluster, so a mention that is free to open one takes no
    other pair. But a must-link or a need can make any scored pair worth taking. So wherever scored pairs lead to one of
    those, they all connect.
    """
    edges = piece.edges
    forcing = piece.forcing_mentions()
    if len(forcing) == 0:
        return connected(piece, edges.is_link)
    by_any_score = connected(piece, edges.counts)
    is_near_forcing = np.isin(by_any_score[edges.left], by_any_score[forcing])
    return connected(piece, edges.is_link | is_near_forcing)


def _costs_by_component(piece: Piece, component: Ints, labels: Ints) -> Ints:
    """Return what the mentions of each component pay in this clustering, or BARRED if one has an unmet need."""
    costs = np.zeros(piece.mentions, np.int64)
    np.add.at(costs, component, Ranking().regrets(piece.edges, labels))
    still_in_need = piece.constraints.needs.mentions[~needs_met(piece, labels)]
    costs[component[still_in_need]] = BARRED
    return costs


def _paying_components(piece: Piece, component: Ints, costs: Ints) -> Iterator[tuple[int, Piece]]:
    """Yield the label and piece of each component with a cost. Small ones go first, lest a hard one take all time."""
    paying = np.flatnonzero(costs)
    if len(paying) == 0:  # Then no index need be built.
        return
    index = ComponentIndex(piece, component)
    sizes = np.bincount(component)[paying]
    for label in paying[np.argsort(sizes, kind="stable")].tolist():
        yield label, index.piece_of(label)
