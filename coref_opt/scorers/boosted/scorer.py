"""The boosted scorer: rank each mention's antecedents, then judge each pair in the light of that ranking."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit

from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.arrays import Flags
from coref_opt.scorers.boosted.booster import Growth, Trees
from coref_opt.scorers.boosted.cluster_features import cluster_features
from coref_opt.scorers.boosted.lexicon import Lexicon
from coref_opt.scorers.boosted.ranker import Candidates, Ranker, TrainingDocument, candidates_of, features, instructive
from coref_opt.scorers.boosted.ranking import choice_probabilities
from coref_opt.scorers.columns import Columns, take
from coref_opt.scorers.protocols import NO_PAIRS, Example, ScoredPairs, Scorer, Settings

_JUDGE_GROWTH = Growth(trees=70, leaves=31, learning_rate=0.15)
_LEAST_TOGETHERNESS = 0.02
_FEWEST_JUDGED = 3  # of a mention's candidates
# The ranking has weighed the rest of a mention's features already.
_SHOWN_TO_THE_JUDGE = (
    *("kind", "word", "tag", "pronoun_class", "agreement", "determiner", "function", "content_words"),
    *("is_quoted", "has_speaker", "core_gap_before", "lemma_documents", "lemma_person", "lemma_anaphoric"),
)


@dataclass(frozen=True)
class Boosted(Scorer[TrainingDocument | None]):
    """A judge learns from what each half of the ranker makes of the documents of the other half.

    The judge so learns how far to trust a ranking of unseen text, which makes its probabilities calibrated.
    """

    ranker: Ranker
    judge: Trees

    @classmethod
    def instances(cls, example: Example, settings: Settings) -> TrainingDocument | None:
        return Ranker.instances(example, settings)

    @classmethod
    def fit(cls, instances: Sequence[TrainingDocument | None], settings: Settings) -> Self:
        ranker = Ranker.fit(instances, settings)
        tables, labels = [], []
        for number, (candidates, is_positive, own) in enumerate(instructive(instances)):
            other_half = replace(ranker, halves=[ranker.halves[1 - number % 2]])
            is_judged, table = _judges_table(candidates, other_half, own)
            tables.append(table)
            labels.append(is_positive[is_judged])
        return cls(ranker, Trees.fit(tables, np.concatenate(labels), _JUDGE_GROWTH))

    def score(self, discourse: Discourse) -> ScoredPairs:
        if len(discourse.phrases) < 2:
            return NO_PAIRS
        candidates = candidates_of(discourse, self.ranker.window)
        is_judged, table = _judges_table(candidates, self.ranker, None)
        return ScoredPairs(candidates.left[is_judged], candidates.right[is_judged], expit(self.judge.margins(table)))

    def to_data(self) -> dict[str, Any]:
        return {**self.ranker.to_data(), "judge": self.judge.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        return cls(Ranker.from_data(data, settings), Trees.from_data(data["judge"]))


def _judges_table(candidates: Candidates, ranker: Ranker, without: Lexicon | None) -> tuple[Flags, Columns]:
    """Return which pairs the ranking leaves a chance, and their features."""
    table = features(candidates, ranker.lexicon, without)
    choice = choice_probabilities(ranker.margins(table), candidates.right)
    names = [f"{side}_{name}" for side in ("antecedent", "anaphor") for name in _SHOWN_TO_THE_JUDGE]
    table = {name: table[name] for name in (*names, *candidates.relations, "synonymy")}
    table |= cluster_features(candidates.mentions, table, candidates.left, candidates.right, choice)
    is_judged = (table["togetherness"] >= _LEAST_TOGETHERNESS) | (table["choice_rank"] < _FEWEST_JUDGED)
    return is_judged, take(table, is_judged)
