"""Which pairs of mentions are put to a classifier. Pairs come ordered by their later mention."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from coref_opt.linguistics.discourse import Discourse

Pairs: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64]]

# Keeps the pairs linear in the length of a document, even of one that is a single sentence.
MAX_MENTIONS_BACK = 250


def window_pairs(discourse: Discourse, sentences: int) -> Pairs:
    """Return the pairs that fit into a window of this many sentences."""
    sentence_of = np.array([discourse.tree.sentence_of[phrase.first] for phrase in discourse.phrases])
    return _pairs_from(np.searchsorted(sentence_of, sentence_of - sentences + 1))


def preceding_pairs(discourse: Discourse) -> Pairs:
    """Return the pairs of each mention with those before it, whatever their sentence."""
    return _pairs_from(np.zeros(len(discourse.phrases), np.int64))


def back_to_closest(pairs: Pairs, is_positive: NDArray[np.bool_], *, or_all: bool) -> NDArray[np.bool_]:
    """Mark each mention's pairs back to its closest positive one (Soon, Ng and Lim 2001).

    A mention without a positive pair keeps all its pairs if `or_all`, and none otherwise.
    """
    left, right = pairs
    closest = np.full(right.max(initial=0) + 1, -1)
    np.maximum.at(closest, right[is_positive], left[is_positive])
    return np.where(closest[right] < 0, or_all, left >= closest[right])


def _pairs_from(earliest: NDArray[np.int64]) -> Pairs:
    mentions = np.arange(len(earliest))
    counts = np.minimum(mentions - earliest, MAX_MENTIONS_BACK)
    right = np.repeat(mentions, counts)
    return right - (np.repeat(counts.cumsum(), counts) - np.arange(len(right))), right
