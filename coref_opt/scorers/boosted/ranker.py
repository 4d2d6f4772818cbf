"""A mention-ranking model: a scorer by itself, and the first stage of the boosted one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from coref_opt.linguistics.discourse import Discourse
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.scorers.boosted.booster import Growth, Trees
from coref_opt.scorers.boosted.candidates import candidate_pairs
from coref_opt.scorers.boosted.lexicon import Keys, Lexicon, keys_of
from coref_opt.scorers.boosted.mention_features import profile
from coref_opt.scorers.boosted.pair_features import relate
from coref_opt.scorers.boosted.ranking import ranking_loss
from coref_opt.scorers.columns import Columns, take
from coref_opt.scorers.protocols import NO_PAIRS, Example, ScoredPairs, Scorer, Settings

_GROWTH = Growth(trees=100, leaves=31, learning_rate=0.2, samples_rows=True)


class Candidates(NamedTuple):
    """A document's candidate pairs, with all that can be said of them before training."""

    left: Ints
    right: Ints
    mentions: Columns
    relations: Columns
    keys: Keys


class TrainingDocument(NamedTuple):
    """A document's candidates, which of them corefer, and its share of the lexicon."""

    candidates: Candidates
    is_positive: Flags
    lexicon: Lexicon


@dataclass(frozen=True)
class Ranker(Scorer[TrainingDocument | None]):
    """Two sets of trees learn from half the documents each. A pair's logit is the mean of their margins."""

    lexicon: Lexicon
    halves: Sequence[Trees]
    window: int

    @classmethod
    def instances(cls, example: Example, settings: Settings) -> TrainingDocument | None:
        if len(example.discourse.phrases) < 2:
            return None
        candidates = candidates_of(example.discourse, settings.window)
        lexicon = Lexicon.of_document(example, candidates.mentions, candidates.keys)
        return TrainingDocument(candidates, example.corefer(candidates.left, candidates.right), lexicon)

    @classmethod
    def fit(cls, instances: Sequence[TrainingDocument | None], settings: Settings) -> Self:
        documents = instructive(instances)
        lexicon = Lexicon.merged([document.lexicon for document in documents])
        halves = [documents[::2], documents[1::2] or documents]
        return cls(lexicon, [_fit_trees(half, lexicon) for half in halves], settings.window)

    def score(self, discourse: Discourse) -> ScoredPairs:
        if len(discourse.phrases) < 2:
            return NO_PAIRS._replace(logits=np.empty(0))
        candidates = candidates_of(discourse, self.window)
        logits = self.margins(features(candidates, self.lexicon, None))
        return ScoredPairs(candidates.left, candidates.right, expit(logits), logits=logits)

    def margins(self, table: Columns) -> Floats:
        return np.asarray(np.mean([trees.margins(table) for trees in self.halves], axis=0))

    def to_data(self) -> dict[str, Any]:
        return {"lexicon": self.lexicon.to_data(), "rankers": [trees.to_data() for trees in self.halves]}

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        halves = [Trees.from_data(trees) for trees in data["rankers"]]
        return cls(Lexicon.from_data(data["lexicon"]), halves, settings.window)


def instructive(instances: Sequence[TrainingDocument | None]) -> list[TrainingDocument]:
    """Return the documents in which some candidates corefer."""
    documents = [document for document in instances if document and document.is_positive.any()]
    if not documents:
        raise InputError("the training documents have no two mentions that corefer")
    return documents


def candidates_of(discourse: Discourse, window: int) -> Candidates:
    profiles = profile(discourse)
    left, right = candidate_pairs(discourse, profiles.words, window)
    relations = relate(discourse, profiles, left, right)
    return Candidates(left, right, profiles.features, relations, keys_of(discourse, profiles.features))


def features(candidates: Candidates, lexicon: Lexicon, without: Lexicon | None) -> Columns:
    left, right, mentions, relations, keys = candidates
    mentions = mentions | lexicon.describe(keys, without)
    synonymy = lexicon.synonymy(keys.lemma[left], keys.lemma[right], without)
    return {
        **take(mentions, left, "antecedent_"),
        **take(mentions, right, "anaphor_"),
        **relations,
        "synonymy": synonymy,
    }


def _fit_trees(documents: Sequence[TrainingDocument], lexicon: Lexicon) -> Trees:
    tables = [features(document.candidates, lexicon, document.lexicon) for document in documents]
    offsets = np.cumsum([0, *(len(document.candidates.keys.lemma) for document in documents[:-1])])
    right = np.concatenate([document.candidates.right + n for document, n in zip(documents, offsets, strict=True)])
    is_positive = np.concatenate([document.is_positive for document in documents])
    return Trees.fit(tables, ranking_loss(right, is_positive), _GROWTH)
