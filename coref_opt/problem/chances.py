"""The chance that two mentions end in one cluster, and which of these chances are worth listing."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Floats
from coref_opt.problem.scores import Scores

MAX_MENTIONS = 5000  # The chances of all pairs then take 200 MB.
_LEAST_LISTED = 0.001  # A lower chance is negligible.
_LEAST_CONNECTING = 0.1  # A pair with this chance may well end in one cluster.


def check_size(mentions: int) -> None:
    """Raise `InputError` if the document is too long for a matrix of all pairs."""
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

    The recursion is that of Le and Titov (2017). Mention j is with an earlier i exactly if the antecedent that it draws
    is with i. So j's chances are the mean of its candidates' chances, weighted by how often it draws each.
    """
    chances = no_chances(scores.mentions)
    np.fill_diagonal(chances, 1)
    log_odds = scores.log_odds()
    # The pairs of j with its candidates are by_anaphor[starts[j]:starts[j + 1]].
    by_anaphor = np.argsort(scores.right, kind="stable")
    starts = np.searchsorted(scores.right[by_anaphor], np.arange(scores.mentions + 1))
    for j in np.unique(scores.right):
        pairs = by_anaphor[starts[j] : starts[j + 1]]
        candidates = scores.left[pairs]
        with_earlier = _softmax_with_dummy(log_odds[pairs]) @ chances[candidates, :j]
        chances[j, :j] = with_earlier
        chances[:j, j] = with_earlier
    return chances


def listed_pairs(chances: Floats, needs: Iterable[tuple[int, Iterable[int]]]) -> Scores:
    """Return the pairs that are worth listing, with their chances as probabilities.

    A negligible chance is left out, unless likely pairs connect the two mentions. An unlisted pair costs nothing, so
    a solver could then join for free two mentions that surely do not corefer. The pairs of `needs` are always listed.
    """
    from scipy.sparse.csgraph import connected_components

    _, component = connected_components(chances >= _LEAST_CONNECTING, directed=False)
    is_connected = component[:, np.newaxis] == component
    is_listed = (chances >= _LEAST_LISTED) | is_connected
    for mention, candidates in needs:
        for other in candidates:
            is_listed[min(mention, other), max(mention, other)] = True
    left, right = np.nonzero(np.triu(is_listed, 1))
    probabilities = chances[left, right].clip(0, 1)  # Rounding may take a sum past 1.
    # `nonzero` gives strided views, and kernels are compiled for contiguous arrays.
    return Scores("pairs", len(chances), left.copy(), right.copy(), probabilities)


def _softmax_with_dummy(log_odds: Floats) -> Floats:
    """Return the chance of drawing each candidate, where drawing none has the score 0."""
    log_total = np.logaddexp.reduce(log_odds, initial=0)
    return np.asarray(np.exp(log_odds - log_total))
