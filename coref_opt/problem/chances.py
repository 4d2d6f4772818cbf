"""The chance that two mentions end in one cluster, and which of these chances are worth listing."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Floats
from coref_opt.problem.scores import Scores

MAX_MENTIONS = 5000  # The chances of all pairs then take 200 MB.
_LEAST_LISTED = 0.001
_LEAST_CONNECTING = 0.1


def check_size(mentions: int) -> None:
    if mentions > MAX_MENTIONS:
        raise InputError(
            f"consensus and combine take documents of up to {MAX_MENTIONS:,} mentions, not {mentions:,}: "
            "split the document, or use the objective ranking"
        )


def no_chances(mentions: int) -> Floats:
    """Return a matrix of zeros for all pairs, unless the document is too long for one."""
    check_size(mentions)
    return np.zeros((mentions, mentions))


def ranked_chances(scores: Scores) -> Floats:
    """Return the symmetric matrix of chances if each mention draws an antecedent, or none, by a softmax.

    The recursion is that of Le and Titov (2017): j is with i as often as the antecedent that it draws is.
    """
    chances, log_odds = no_chances(scores.mentions), scores.log_odds()
    np.fill_diagonal(chances, 1)
    by_anaphor = np.argsort(scores.right, kind="stable")
    starts = np.searchsorted(scores.right[by_anaphor], np.arange(scores.mentions + 1))
    for j in np.unique(scores.right):
        pairs = by_anaphor[starts[j] : starts[j + 1]]
        draws = np.exp(log_odds[pairs] - np.logaddexp.reduce(log_odds[pairs], initial=0))
        chances[j, :j] = chances[:j, j] = draws @ chances[scores.left[pairs], :j]
    return chances


def listed(chances: Floats, needs: Iterable[tuple[int, Iterable[int]]]) -> Scores:
    """List what is not negligible, and every pair of a likely component, so that joining a sure non-pair costs."""
    from scipy.sparse.csgraph import connected_components

    component = connected_components(chances >= _LEAST_CONNECTING, directed=False)[1]
    is_listed = (chances >= _LEAST_LISTED) | (component[:, np.newaxis] == component)
    for mention, candidates in needs:
        for other in candidates:
            is_listed[min(mention, other), max(mention, other)] = True
    left, right = np.nonzero(np.triu(is_listed, 1))
    return Scores("pairs", len(chances), left.copy(), right.copy(), chances[left, right].clip(0, 1))
