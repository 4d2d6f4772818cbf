"""The solvers under `ranking`. All start from `left-to-right`, and go on only in the components where that pays."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Ints
from coref_opt.problem.objectives import Ranking
from coref_opt.solvers.incremental.greedy import antecedent_steps, follow, need_steps
from coref_opt.solvers.outcome import INFEASIBLE, OTHER_LIMIT, OUT_OF_TIME, UNMET_NEED, Outcome
from coref_opt.solvers.pieces import Cutter, Piece, connected
from coref_opt.solvers.ranking.choices import BARRED
from coref_opt.solvers.ranking.search import Found, Search


def branch_and_bound(piece: Piece, deadline: float) -> Outcome:
    return _by_component(piece, deadline, lambda part, start: Search(part, start, deadline).run(), proves=True)


def branch_and_cut(piece: Piece, deadline: float) -> Outcome:
    from coref_opt.solvers.ranking.linear import LinearSearch

    return _by_component(piece, deadline, lambda part, start: LinearSearch(part, start, deadline).run(), proves=True)


def local_search(piece: Piece, deadline: float) -> Outcome:
    return _by_component(piece, deadline, lambda part, start: _reorder(part, start, deadline), proves=False)


def beam(piece: Piece, deadline: float, width: int = 16, order: str = "") -> Outcome:
    """A mention's cost is known once those before it are placed, so the order is always that of the text."""
    from coref_opt.solvers.ranking.beam import search_beam

    return _by_component(piece, deadline, lambda part, start: search_beam(part, start, width, deadline), proves=False)


def _by_component(piece: Piece, deadline: float, improve: Callable[[Piece, Found], Found], proves: bool) -> Outcome:
    labels = _greedy(piece, np.arange(piece.mentions), needs_first=False)
    if labels is None:
        return INFEASIBLE
    component, needs = _components(piece), piece.constraints.needs
    costs = np.zeros(piece.mentions, np.int64)
    np.add.at(costs, component, Ranking().regrets(piece.edges, labels))
    costs[component[needs.mentions[~needs.met_by(labels[piece.edges.left] == labels[piece.edges.right])]]] = BARRED
    paying, bounds = np.flatnonzero(costs), np.zeros_like(costs)
    cutter = Cutter(piece, component) if len(paying) else None
    for label in paying[np.argsort(np.bincount(component)[paying], kind="stable")].tolist():
        if cutter is None or is_past(deadline):
            break
        part = cutter.cut(label)
        start = Found(np.searchsorted(part.members, labels[part.members]), int(costs[label]))
        found = improve(part, start)
        if found.bound >= BARRED:
            return INFEASIBLE
        labels[part.members], costs[label], bounds[label] = part.members[found.labels], found.cost, found.bound
    # Parting what no pair holds together never costs more.
    labels = connected(piece, piece.edges.counts, labels)
    kept = None if (costs == BARRED).any() else labels
    if not proves:
        return Outcome(kept, message=UNMET_NEED if kept is None else None)
    message = OUT_OF_TIME if is_past(deadline) else OTHER_LIMIT
    return Outcome(kept, int(bounds.sum()), message, is_proved=(costs == bounds)[component])


def _components(piece: Piece) -> Ints:
    """Links alone connect mentions, except near a must-link or a need, which can make any scored pair worth taking."""
    edges, constraints = piece.edges, piece.constraints
    forcing = np.append(constraints.must_link[:, 0], constraints.needs.mentions)
    if not len(forcing):
        return connected(piece, edges.is_link)
    scored = connected(piece, edges.counts)
    return connected(piece, edges.is_link | np.isin(scored[edges.left], scored[forcing]))


def _greedy(piece: Piece, turn_of: Ints, needs_first: bool) -> Ints | None:
    steps = antecedent_steps(piece.edges, turn_of), need_steps(piece, np.zeros_like(piece.edges.is_link))
    return follow(piece, *(reversed(steps) if needs_first else steps))


def _reorder(piece: Piece, best: Found, deadline: float) -> Found:
    """Let a mention that pays choose before all others, and keep that order if the clustering gets cheaper."""
    edges, needs, turn_of = piece.edges, piece.constraints.needs, np.arange(piece.mentions)
    untried = set(np.flatnonzero(Ranking().regrets(edges, best.labels)).tolist()) | {0}
    while untried and not is_past(deadline):
        changed = turn_of.copy()
        changed[untried.pop()] = turn_of.min() - 1
        for needs_first in (False, True) if len(needs.mentions) else (False,):
            labels = _greedy(piece, changed, needs_first)
            if labels is not None and needs.met_by(labels[edges.left] == labels[edges.right]).all():
                regrets = Ranking().regrets(edges, labels)
                if regrets.sum() < best.cost:
                    best, turn_of = Found(labels, int(regrets.sum())), changed
                    untried = set(np.flatnonzero(regrets).tolist())
    return best
