"""Dealing the parts of one large problem into shares, which are solved apart, and putting their results together.

A part is a connected component of the links, must-links and needs. Joining two parts gains nothing, so the optima
of the shares make an optimum of the whole. The shares depend on the problem alone, and never on who solves them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.problem.judge import labels_of
from coref_opt.problem.objectives import FOR_RANKING_MODELS, UNITS
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Result, Status, judge_labels
from coref_opt.solvers.pieces import ComponentIndex, connected, restated, whole

_FEWEST_SHARES = 16
_PAIRS_IN_SHARE = 100_000  # about; a larger problem gets more shares


class Share(NamedTuple):
    """Some parts of a problem."""

    members: Ints  # the numbers that its mentions have in the whole
    keywords: dict[str, Any]  # of the `Problem` that it is


def shares_of(problem: Problem) -> list[Share]:
    """Return the shares, beginning with that of the largest part. There are none if the problem stays whole."""
    if problem.objective in FOR_RANKING_MODELS and not problem.has_weights:
        return []  # A pair's price depends on the mention's other scores.
    share_of = _dealt(problem)
    if not share_of.any():
        return []

    # A share keeps the scores as they were given, since some solvers read these and not the costs.
    with_own_scores = whole(problem)._replace(edges=problem.edges._replace(strength=problem.scores.values))
    index = ComponentIndex(with_own_scores, share_of)
    shares = []
    for number in range(share_of.max() + 1):
        piece = index.piece_of(number)
        keywords = restated(problem, piece) | {"pairs": None, "weights": None}
        keywords[problem.scores.field] = np.column_stack([piece.edges.left, piece.edges.right, piece.edges.strength])
        keywords["objective"] = problem.objective
        keywords["threshold"] = problem.threshold
        shares.append(Share(piece.members, keywords))
    return shares


def combined(problem: Problem, shares: Sequence[Share], results: Sequence[Result]) -> Result:
    """Return the result of the whole, priced and verified anew. It took as long as the slowest of `results`."""
    outcome = _without_clusters(problem, shares, results) or _with_clusters(problem, shares, results)
    seconds = max(result.seconds for result in results)
    return replace(outcome, seconds=seconds, uncompiled=any(result.uncompiled for result in results))


def _dealt(problem: Problem) -> Ints:
    """Return each mention's share. The parts are dealt in turn, the largest first."""
    part_of = connected(whole(problem), problem.is_tie)
    sizes = np.bincount(part_of, minlength=problem.mentions)
    wanted = max(_FEWEST_SHARES, len(problem.scores.values) // _PAIRS_IN_SHARE)
    count = np.clip(np.count_nonzero(sizes > 1), 1, wanted)
    largest_first = np.argsort(-sizes, kind="stable")
    rank_of = np.argsort(largest_first)
    share_of: Ints = rank_of[part_of] % count
    return share_of


def _without_clusters(problem: Problem, shares: Sequence[Share], results: Sequence[Result]) -> Result | None:
    """Return why the whole has no clustering, if a share has none."""
    for status in (Status.ERROR, Status.INFEASIBLE, Status.UNKNOWN):
        for result in results:
            if result.status == status:
                bound = _bound_units(problem, shares, results)
                return Result(status, bound=None if bound is None else bound / UNITS, message=result.message)
    return None


def _with_clusters(problem: Problem, shares: Sequence[Share], results: Sequence[Result]) -> Result:
    """Put the shares' clusters together, and have the judge price and verify them.

    Each label is a mention of its own share, so the labels of two shares never clash.
    """
    labels = np.empty(problem.mentions, np.int64)
    is_proved = np.zeros(problem.mentions, np.bool_)
    for (members, _), result in zip(shares, results, strict=True):
        labels[members] = members[labels_of(result.clusters or [], len(members))]
        is_proved[members[_proved_mentions(result)]] = True
    bound = _bound_units(problem, shares, results)
    messages = (result.message for result in results if result.message)
    return judge_labels(
        problem,
        labels,
        bound_units=bound,
        message=next(messages, None),
        is_proved=None if bound is None else is_proved,
    )


def _proved_mentions(result: Result) -> list[int]:
    """Return the mentions whose clusters are proved to stand in an optimum: all of them, if the result is optimal."""
    clusters = result.clusters or []
    if result.status != Status.OPTIMAL:
        clusters = [clusters[place] for place in result.proved_clusters or ()]
    return [mention for cluster in clusters for mention in cluster]


def _bound_units(problem: Problem, shares: Sequence[Share], results: Sequence[Result]) -> int | None:
    """Add up the shares' bounds, and what the pairs between shares cost apart, which is the least they can."""
    bounds = [result.bound for result in results if result.bound is not None]
    if len(bounds) < len(results):
        return None
    share_of = np.empty(problem.mentions, np.int64)
    for number, share in enumerate(shares):
        share_of[share.members] = number
    edges = problem.edges
    between = int(edges.apart[share_of[edges.left] != share_of[edges.right]].sum())
    return between + sum(round(bound * UNITS) for bound in bounds)
