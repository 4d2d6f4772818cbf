"""The orders in which pairs are decided.

A pair's *strength* is its probability, or its weight if the problem has weights.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Edges, Flags, Ints


def ordered(edges: Edges, is_queued: Flags, order: str = "balas") -> Ints:
    """Return the numbers of the queued pairs, in the order of their decision.

    `balas` is by falling strength, with ties by earlier mention, then later; `reversed` is its mirror
    image; `text` is by later mention, then earlier. The sorts are stable, and edges come by earlier mention.
    """
    pairs = np.flatnonzero(is_queued)
    if order == "text":
        return pairs[np.argsort(edges.right[pairs], kind="stable")]

    # The last key counts first. The price orders large logits, whose probabilities are all 1.
    price = edges.together[pairs] - edges.apart[pairs]
    strongest_first = pairs[np.lexsort([price, -edges.strength[pairs]])]
    if order == "reversed":
        return strongest_first[::-1].copy()
    return strongest_first
