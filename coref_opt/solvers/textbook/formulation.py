"""The textbook ILP: a 0–1 variable for each pair within a component, and three rows for each triangle.

Constraints are further rows on these variables. Anchors and the objective "ranking" need auxiliary variables too.

A *link* is a pair whose score favours coreference. A *need* asks that a mention share its cluster with one of its
*candidates*. A mention is *listed* if it is in `need_anchor`, and an *anchor* if not. A *tie* is a pair that the
objective counts, a must-link, or a pair of a need.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from math import comb

import numpy as np

from coref_opt.problem.judge import clusters_of
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.pieces import connected, whole
from coref_opt.solvers.textbook.model import Model, Pair, Row, Variable, implication, not_all

MAX_ROWS = 1_000_000


class TooLargeError(Exception):
    """The model has more rows than can be written out."""


def textbook_model(problem: Problem) -> Model:
    """Write the problem out as an ILP whose least objective is the optimum's cost, or raise `TooLargeError`."""
    components = _components(problem)
    transitivity_rows = sum(3 * comb(len(component), 3) for component in components)
    if transitivity_rows > MAX_ROWS:
        largest = max(map(len, components))
        raise TooLargeError(
            f"the model would have {transitivity_rows:,} transitivity rows (largest component: {largest:,} "
            f"mentions), and at most {MAX_ROWS:,} are written out"
        )

    pairs = [(i, j) for component in components for i, j in combinations(component, 2)]
    restrictions = list(_constraint_rows(problem, pairs))
    if problem.need_anchor:
        room = MAX_ROWS - transitivity_rows
        restrictions.extend(islice(_anchor_rows(problem, components), room + 1))
        if len(restrictions) > room:
            raise TooLargeError(
                f"with its anchors the model would have more than the {MAX_ROWS:,} rows that are written out"
            )

    costs: dict[Variable, int] = dict.fromkeys(pairs, 0)
    weights = _weights(problem, components)
    if isinstance(problem.judge.objective, Ranking):
        constant = _add_ranking(problem, components, weights, costs, restrictions)
    else:
        # Every edge pays its cost for being apart, and a pair that is together gets its weight back.
        constant = int(problem.edges.apart.sum())
        for pair in pairs:
            costs[pair] = -weights[pair] if pair in weights else problem.edges.unlisted

    for premises, conclusions in restrictions:
        for variable in (*premises, *conclusions):
            costs.setdefault(variable, 0)
    return Model(components, costs, constant, restrictions)


def _components(problem: Problem) -> list[list[int]]:
    """Return the sets of two or more mentions that links, must-links and needs connect.

    Some optimum has no cluster that crosses these: to split it along them breaks no constraint, and parts no link.
    But an anchor, and under "ranking" a must-link or a need, can make a pair that is no link worth joining. Then all
    pairs that count connect.
    """
    is_ranking = isinstance(problem.judge.objective, Ranking)
    forces_joins = bool(problem.must_link or problem.needs)
    may_join_non_links = bool(problem.need_anchor) or (is_ranking and forces_joins)
    is_connecting = problem.edges.counts if may_join_non_links else problem.edges.is_link
    component_of = connected(whole(problem), is_connecting)

    sizes = np.bincount(component_of)
    not_alone = np.flatnonzero(sizes[component_of] > 1)
    return [not_alone[places].tolist() for places in clusters_of(component_of[not_alone])]


def _weights(problem: Problem, components: list[list[int]]) -> dict[Pair, int]:
    """Return, for each scored pair within a component, its cost apart less its cost together."""
    component_of = np.arange(problem.mentions)
    for component in components:
        component_of[component] = component[0]
    edges = problem.edges
    is_inside = component_of[edges.left] == component_of[edges.right]
    pairs = zip(edges.left[is_inside].tolist(), edges.right[is_inside].tolist(), strict=True)
    weights = edges.apart[is_inside] - edges.together[is_inside]
    return dict(zip(pairs, weights.tolist(), strict=True))


def _constraint_rows(problem: Problem, pairs: list[Pair]) -> Iterator[Row]:
    """Yield the rows of every constraint but `need_anchor`. `pairs` are those that have a variable."""
    exclusive = set(problem.exclusive)
    for pair in pairs:
        if pair in exclusive or _attributes_conflict(problem, *pair):
            yield not_all(pair)
    for pair in problem.must_link:
        yield implication(then_one_of=[pair])
    for mention, candidates in problem.needs:
        yield implication(then_one_of=[_pair(mention, candidate) for candidate in candidates])


def _attributes_conflict(problem: Problem, i: int, j: int) -> bool:
    """Tell whether `agree` or `distinct` keeps the two mentions apart."""
    for column in problem.agree.values():
        of_i = column[i]
        of_j = column[j]
        if of_i and of_j and set(of_i).isdisjoint(of_j):
            return True
    return any(values[i] is not None and values[i] == values[j] for values in problem.distinct.values())


def _anchor_rows(problem: Problem, components: list[list[int]]) -> Iterator[Row]:
    """Yield rows by which a listed mention that is tied to another within its cluster has a path of ties to an anchor.

    `near_p_d` may be 1 only if p has such a path of at most d ties: its first tie leads to an anchor, or, with
    `via_p_q_d`, to a listed q that has a path of d − 1. Counting the ties down rules out paths that run in a circle.
    A shortest path passes each listed mention of the component at most once, which limits d.
    """
    listed = set(problem.need_anchor)
    tied_to = defaultdict(list)
    for i, j in np.unique(problem.anchors.ties, axis=0).tolist():
        tied_to[i].append(j)
        tied_to[j].append(i)

    for component in components:
        in_need = [mention for mention in component if mention in listed]
        longest_path = len(in_need)
        for p in in_need:
            to_anchors = [_pair(p, q) for q in tied_to[p] if q not in listed]
            listed_neighbours = [q for q in tied_to[p] if q in listed]
            for q in listed_neighbours:
                yield implication(_pair(p, q), then_one_of=[("near", p, longest_path)])
            yield implication(("near", p, 1), then_one_of=to_anchors)
            for depth in range(2, longest_path + 1):
                detours = [("via", p, q, depth) for q in listed_neighbours]
                yield implication(("near", p, depth), then_one_of=[*to_anchors, *detours])
                for q, via_q in zip(listed_neighbours, detours, strict=True):
                    yield implication(via_q, then_one_of=[_pair(p, q)])
                    yield implication(via_q, then_one_of=[("near", q, depth - 1)])


def _add_ranking(
    problem: Problem,
    components: list[list[int]],
    weights: dict[Pair, int],
    costs: dict[Variable, int],
    rows: list[Row],
) -> int:
    """Add the objective "ranking" to `costs` and `rows`, and return its constant.

    A mention's options are its scored antecedents, and to open a cluster, which scores 0. In the constant, it pays its
    highest score less its lowest. `given_j_k` may be 1 if j has one of its k + 1 best options, and gives back the step
    from that option's score down to the next. So j gets back all that lies below the best option that it has.
    """
    highest, lowest = Ranking().score_range(problem.edges, problem.mentions)
    constant = 0
    for component in components:
        for place, j in enumerate(component):
            constant += int(highest[j] - lowest[j])
            earlier = component[:place]
            opens: Variable = ("opens", j)
            rows.extend(not_all(opens, (i, j)) for i in earlier)

            score_of: dict[Variable, int] = {(i, j): weights[i, j] for i in earlier if (i, j) in weights}
            score_of[opens] = 0
            best_first = sorted(score_of, key=lambda option: -score_of[option])
            scores = [score_of[option] for option in best_first]
            scores.append(int(lowest[j]))
            for level, option in enumerate(best_first):
                given: Variable = ("given", j, level)
                step = scores[level] - scores[level + 1]
                costs[given] = -step
                reasons = [option]
                if level > 0:
                    reasons.append(("given", j, level - 1))
                rows.append(implication(given, then_one_of=reasons))
    return constant


def _pair(one: int, other: int) -> Pair:
    """Return the variable of two mentions, which names the earlier first."""
    return min(one, other), max(one, other)
