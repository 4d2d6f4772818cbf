"""The orders in which pairs are decided."""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Edges, Flags, Ints


def ordered(edges: Edges, is_queued: Flags, order: str = "balas") -> Ints:
    """Return the queued pairs.

    `balas` is by falling strength, with ties by earlier mention, then later; `reversed` is its mirror
    image; `text` is by later mention, then earlier.
    """
    pairs = np.flatnonzero(is_queued)
    if order == "text":
        pairs = pairs[np.argsort(edges.right[pairs], kind="stable")]
    else:  # The weight orders large logits, whose probabilities are all 1.
        pairs = pairs[np.lexsort([edges.together[pairs] - edges.apart[pairs], -edges.strength[pairs]])]
    return pairs[::-1].copy() if order == "reversed" else pairs
