"""The textbook ILP: a 0–1 variable for each pair within a component, and three rows for each triangle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice, pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.objectives import Ranking
from coref_opt.problem.problem import Problem
from coref_opt.solvers.outcome import OUT_OF_TIME
from coref_opt.solvers.pieces import connected, whole
from coref_opt.solvers.primitives import components

MAX_ROWS = 1_000_000

Pair = tuple[int, int]
Variable = tuple[int, int] | tuple[str, *tuple[int, ...]]
"""A pair, which is 1 if it shares a cluster, or the name and the indices of a helping variable."""

Row = tuple[tuple[Variable, ...], tuple[Variable, ...], int]
"""The variables added, those subtracted, and the limit that the sum may not exceed: one less than there are added."""


class TooLargeError(Exception):
    """The model has more rows than can be written out."""


class Model(NamedTuple):
    """Minimise `constant` + Σ cost · variable, in millionths."""

    groups: list[list[int]]
    costs: dict[Variable, int]
    constant: int
    restrictions: list[Row]  # all but those of transitivity

    def rows(self) -> Iterator[Row]:
        yield from self.restrictions
        for group in self.groups:
            for i, j, k in combinations(group, 3):
                yield ((i, j), (j, k)), ((i, k),), 1
                yield ((i, j), (i, k)), ((j, k),), 1
                yield ((i, k), (j, k)), ((i, j),), 1


class Answer(NamedTuple):
    """What a backend found. The bound is on Σ cost · variable."""

    ones: list[Variable] | None = None
    bound: int | None = None
    is_infeasible: bool = False
    message: str = OUT_OF_TIME  # in case this is no proof


NOT_WRITTEN_OUT = Answer(message="the time limit is too short to write the model out and solve it")


def textbook_model(problem: Problem) -> Model:
    """Write the problem out. Some optimum keeps apart what no links, must-links or needs connect.

    Under `ranking` a must-link or a need, and under any objective an anchor, can make any pair that counts a link.
    """
    edges, is_ranking = problem.edges, isinstance(problem.judge.objective, Ranking)
    is_forcing = problem.need_anchor or (is_ranking and (problem.must_link or problem.needs))
    component = connected(whole(problem), edges.counts if is_forcing else edges.is_link)
    linked = np.flatnonzero(np.bincount(component)[component] > 1)
    groups: list[list[int]] = [linked[places].tolist() for places in clusters_of(component[linked])]
    rows = sum(3 * comb(len(group), 3) for group in groups)
    if rows > MAX_ROWS:
        raise TooLargeError(
            f"the model would have {rows:,} transitivity rows (largest component: {max(map(len, groups)):,} "
            f"mentions), and at most {MAX_ROWS:,} are written out"
        )
    pairs = [(i, j) for group in groups for i, j in combinations(group, 2)]
    costs: dict[Variable, int] = dict.fromkeys(pairs, 0)
    inside = component[edges.left] == component[edges.right]
    scored = zip(edges.left[inside].tolist(), edges.right[inside].tolist(), strict=True)
    weights = dict(zip(scored, (edges.apart - edges.together)[inside].tolist(), strict=True))
    restrictions = [*_restrictions(problem, pairs), *islice(_anchor_rows(problem, groups), MAX_ROWS - rows + 1)]
    if problem.need_anchor and rows + len(restrictions) > MAX_ROWS:
        raise TooLargeError(
            f"with its anchors the model would have more than the {MAX_ROWS:,} rows that are written out"
        )
    if is_ranking:
        constant = _add_ranking(problem, groups, weights, costs, restrictions)
    else:
        constant = int(edges.apart.sum())
        costs.update((pair, -weight) for pair, weight in weights.items())
    helping = (variable for row in restrictions for variable in (*row[0], *row[1]) if variable not in costs)
    return Model(groups, costs | dict.fromkeys(helping, 0), constant, restrictions)


def _add_ranking(
    problem: Problem, groups: list[list[int]], weights: dict[Pair, int], costs: dict[Variable, int], rows: list[Row]
) -> int:
    """Each mention pays down to its least score, and gets back the step to each level that an option of its reaches."""
    best, least = Ranking().score_range(problem.edges, problem.mentions)
    constant = 0
    for group in groups:
        for place, j in enumerate(group):
            constant += int(best[j] - least[j])
            rows += [((("opens", j), (i, j)), (), 1) for i in group[:place]]
            options: list[tuple[int, Variable]] = [(weights[i, j], (i, j)) for i in group[:place] if (i, j) in weights]
            options = sorted([*options, (0, ("opens", j))], key=lambda option: -option[0])
            higher: tuple[Variable, ...] = ()
            for level, ((score, option), (lower, _)) in enumerate(pairwise([*options, (int(least[j]), ("",))])):
                costs["given", j, level] = lower - score
                rows.append(((("given", j, level),), (option, *higher), 0))
                higher = (("given", j, level),)
    return constant


def _anchor_rows(problem: Problem, groups: list[list[int]]) -> Iterator[Row]:
    """`near_p_d` needs an anchor within d ties of p, and `via_p_q_d` that the first of them leads to q."""
    listed, neighbours = set(problem.need_anchor), defaultdict(list)
    for i, j in np.unique(problem.anchors.ties, axis=0).tolist():
        neighbours[i].append((j, (i, j)))
        neighbours[j].append((i, (i, j)))
    for group in groups:
        own = [mention for mention in group if mention in listed]
        for p in own:
            direct = tuple(pair for q, pair in neighbours[p] if q not in listed)
            onward = [(q, pair) for q, pair in neighbours[p] if q in listed]
            yield from (((pair,), (("near", p, len(own)),), 0) for _, pair in onward)
            yield (("near", p, 1),), direct, 0
            for depth in range(2, len(own) + 1):
                yield (("near", p, depth),), (*direct, *(("via", p, q, depth) for q, _ in onward)), 0
                for q, pair in onward:
                    yield (("via", p, q, depth),), (pair,), 0
                    yield (("via", p, q, depth),), (("near", q, depth - 1),), 0


def name_of(variable: Variable) -> str:
    return "_".join(map(str, variable if isinstance(variable[0], str) else ("x", *variable)))


def labels_joining(mentions: int, ones: list[Variable]) -> Ints:
    pairs = [variable for variable in ones if not isinstance(variable[0], str)]
    left, right = np.array(pairs, np.int64).reshape(-1, 2).T
    return components(mentions, left.copy(), right.copy(), np.ones(len(pairs), np.bool_))


def _restrictions(problem: Problem, pairs: list[Pair]) -> Iterator[Row]:
    exclusive, columns = set(problem.exclusive), problem.agree.values()
    for i, j in pairs:
        disagree = any(c[i] and c[j] and set(c[i] or ()).isdisjoint(c[j] or ()) for c in columns)
        if disagree or (i, j) in exclusive or any(c[i] is not None and c[i] == c[j] for c in problem.distinct.values()):
            yield ((i, j),), (), 0
    for pair in problem.must_link:
        yield (), (pair,), -1
    for j, candidates in problem.needs:
        yield (), tuple((min(i, j), max(i, j)) for i in candidates), -1
