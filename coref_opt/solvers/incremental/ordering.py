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
    # The weight orders large logits, whose probabilities are all 1.
    keys = [edges.right] if order == "text" else [edges.together - edges.apart, -edges.strength]
    pairs = pairs[np.lexsort([key[pairs] for key in keys])]
    return pairs[::-1].copy() if order == "reversed" else pairs
