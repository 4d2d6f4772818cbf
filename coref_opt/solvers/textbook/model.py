"""The textbook ILP: a 0–1 variable for each pair within a component, and three rows for each triangle."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.problem import Problem
from coref_opt.solvers.outcome import OUT_OF_TIME
from coref_opt.solvers.primitives import components

MAX_ROWS = 1_000_000

Pair = tuple[int, int]
Row = tuple[tuple[Pair, ...], tuple[Pair, ...], int]
"""The variables added, those subtracted, and the limit that the sum may not exceed."""


class TooLargeError(Exception):
    """The model has more rows than can be written out."""


class Model(NamedTuple):
    """Minimise `constant` + Σ cost · joined, in millionths."""

    groups: list[list[int]]
    costs: dict[Pair, int]
    constant: int
    restrictions: list[Row]  # the problem's constraints

    def rows(self) -> Iterator[Row]:
        yield from self.restrictions
        for group in self.groups:
            for i, j, k in combinations(group, 3):
                yield ((i, j), (j, k)), ((i, k),), 1
                yield ((i, j), (i, k)), ((j, k),), 1
                yield ((i, k), (j, k)), ((i, j),), 1


class Answer(NamedTuple):
    """What a backend found. The bound is on Σ cost · joined."""

    joined: list[Pair] | None = None
    bound: int | None = None
    is_infeasible: bool = False
    message: str = OUT_OF_TIME  # in case this is no proof


NOT_WRITTEN_OUT = Answer(message="the time limit is too short to write the model out and solve it")


def textbook_model(problem: Problem) -> Model:
    """Write the problem out. Some optimum keeps apart what no links, must-links or needs connect."""
    edges = problem.edges
    need_pairs = [(min(i, j), max(i, j)) for j, candidates in problem.needs for i in candidates]
    links = np.column_stack([edges.left, edges.right])[edges.is_link]
    component = labels_joining(problem.mentions, [*map(tuple, links.tolist()), *problem.must_link, *need_pairs])
    groups = [group for group in clusters_of(component) if len(group) > 1]
    rows = sum(3 * comb(len(group), 3) for group in groups)
    if rows > MAX_ROWS:
        raise TooLargeError(
            f"the model would have {rows:,} transitivity rows (largest component: {max(map(len, groups)):,} "
            f"mentions), and at most {MAX_ROWS:,} are written out"
        )
    costs = {pair: 0 for group in groups for pair in combinations(group, 2)}
    inside = component[edges.left] == component[edges.right]
    scored = zip(edges.left[inside].tolist(), edges.right[inside].tolist(), strict=True)
    costs.update(zip(scored, (edges.together - edges.apart)[inside].tolist(), strict=True))
    return Model(groups, costs, int(edges.apart.sum()), list(_restrictions(problem, costs)))


def labels_joining(mentions: int, pairs: list[Pair]) -> Ints:
    left, right = np.array(pairs, np.int64).reshape(-1, 2).T
    return components(mentions, left.copy(), right.copy(), np.ones(len(pairs), np.bool_))


def _restrictions(problem: Problem, pairs: dict[Pair, int]) -> Iterator[Row]:
    exclusive, columns = set(problem.exclusive), problem.agree.values()
    for i, j in pairs:
        disagree = any(c[i] and c[j] and set(c[i] or ()).isdisjoint(c[j] or ()) for c in columns)
        if disagree or (i, j) in exclusive or any(c[i] is not None and c[i] == c[j] for c in problem.distinct.values()):
            yield ((i, j),), (), 0
    for pair in problem.must_link:
        yield (), (pair,), -1
    for j, candidates in problem.needs:
        yield (), tuple((min(i, j), max(i, j)) for i in candidates), -1
