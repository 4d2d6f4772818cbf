"""The pair classifier of Klenner and Ailloud (2008, sections 3 and 4)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from coref_opt.linguistics.candidates import Pairs, back_to_closest, preceding_pairs, window_pairs
from coref_opt.linguistics.constraints import restrictions
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.features import FEATURES, pair_features
from coref_opt.problem.arrays import Ints
from coref_opt.scorers.memory_based.ib1 import Classifier, Memory, memorise
from coref_opt.scorers.protocols import Example, ScoredPairs, Scorer, Settings


class Ib1(Scorer[Memory]):
    """A pair's probability is the share of positive instances among its nearest neighbours."""

    def __init__(self, memory: Memory, settings: Settings) -> None:
        self.memory, self.settings = memory, settings

    @classmethod
    def instances(cls, example: Example, settings: Settings) -> Memory:
        left, right = valid_candidates(example.discourse, settings)
        if settings.candidates == "soon":
            is_kept = back_to_closest((left, right), example.corefer(left, right), or_all=False)
            left, right = left[is_kept], right[is_kept]
        is_positive = example.corefer(left, right)
        counts = np.column_stack([~is_positive, is_positive]).astype(np.int64)
        return Memory(pair_features(example.discourse, left, right), counts)

    @classmethod
    def fit(cls, instances: Sequence[Memory], settings: Settings) -> Self:
        vectors, counts = zip(*instances, strict=True)
        return cls(memorise(np.concatenate(vectors), np.concatenate(counts)), settings)

    def score(self, discourse: Discourse) -> ScoredPairs:
        return self._score_together([discourse])[0]

    def to_data(self) -> dict[str, Any]:
        """Each feature lists its values once, and the vectors give their positions in those lists."""
        columns = [np.unique(column, return_inverse=True) for column in self.memory.vectors.T]
        return {
            "values": [values.tolist() for values, _ in columns],
            "positions": [positions.tolist() for _, positions in columns],
            "counts": self.memory.counts.T.tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        columns = zip(data["values"], data["positions"], strict=True)
        vectors = np.column_stack([np.array(values, np.int64)[positions] for values, positions in columns])
        counts = np.array(data["counts"], np.int64).T
        if vectors.shape[1] != FEATURES or counts.shape != (len(vectors), 2):
            raise ValueError("the instances have the wrong shape")
        if (counts < 0).any() or not counts.any(axis=1).all():
            raise ValueError("an instance has an impossible count")
        return cls(memorise(vectors, counts), settings)

    def _score_together(self, discourses: Sequence[Discourse]) -> list[ScoredPairs]:
        candidates = [valid_candidates(discourse, self.settings) for discourse in discourses]
        tables = [pair_features(d, *pairs) for d, pairs in zip(discourses, candidates, strict=True)]
        vectors = np.concatenate(tables)
        p = np.zeros(len(vectors))
        if len(vectors) and len(self.memory.vectors):
            counts = self._class_counts(vectors)
            p = counts[:, 1] / counts.sum(axis=1)
        by_document = np.split(p, np.cumsum([len(table) for table in tables])[:-1])
        return [self._kept(ScoredPairs(*pairs, p)) for pairs, p in zip(candidates, by_document, strict=True)]

    def _kept(self, scored: ScoredPairs) -> ScoredPairs:
        if self.settings.candidates != "soon":
            return scored
        is_kept = back_to_closest((scored.left, scored.right), scored.p >= 0.5, or_all=True)
        return ScoredPairs(scored.left[is_kept], scored.right[is_kept], scored.p[is_kept])

    def _class_counts(self, vectors: Ints) -> Ints:
        return self._classifier.class_counts(vectors)

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self.memory, self.settings.k)


def valid_candidates(discourse: Discourse, settings: Settings) -> Pairs:
    """As in the paper, all three constraints filter the classifier's pairs, whatever the clustering uses.

    Under semantic agreement, nouns that do not match are scored too, and their classes are left to the clustering.
    """
    is_soon = settings.candidates == "soon"
    left, right = preceding_pairs(discourse) if is_soon else window_pairs(discourse, settings.window)
    is_valid = restrictions(discourse, "II" if settings.semantic else "III").allows(left, right)
    return left[is_valid], right[is_valid]
