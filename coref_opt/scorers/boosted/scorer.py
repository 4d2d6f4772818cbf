"""The boosted scorer: rank each mention's antecedents, then judge each pair in the light of that ranking."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from coref_opt.errors import InputError
from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.scorers.boosted.booster import Growth, Trees
from coref_opt.scorers.boosted.candidates import candidate_pairs
from coref_opt.scorers.boosted.cluster_features import cluster_features
from coref_opt.scorers.boosted.lexicon import Keys, Lexicon, keys_of
from coref_opt.scorers.boosted.mention_features import profile
from coref_opt.scorers.boosted.pair_features import relate
from coref_opt.scorers.boosted.ranking import choice_probabilities, ranking_loss
from coref_opt.scorers.columns import Columns, take
from coref_opt.scorers.protocols import NO_PAIRS, Example, ScoredPairs, Scorer, Settings

_RANKER_GROWTH = Growth(trees=100, leaves=31, learning_rate=0.2, samples_rows=True)
_JUDGE_GROWTH = Growth(trees=70, leaves=31, learning_rate=0.15)
_LEAST_TOGETHERNESS = 0.02
_FEWEST_JUDGED = 3  # of a mention's candidates
# The ranking has weighed the rest of a mention's features already.
_SHOWN_TO_THE_JUDGE = (
    *("kind", "word", "tag", "pronoun_class", "agreement", "determiner", "function", "content_words"),
    *("is_quoted", "has_speaker", "core_gap_before", "lemma_documents", "lemma_person", "lemma_anaphoric"),
)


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
class Boosted(Scorer[TrainingDocument | None]):
    """Two rankers learn from half the documents each, and a judge from what each makes of the other half.

    The judge so learns how far to trust a ranking of unseen text, which makes its probabilities calibrated.
    """

    lexicon: Lexicon
    rankers: Sequence[Trees]
    judge: Trees
    window: int

    @classmethod
    def instances(cls, example: Example, settings: Settings) -> TrainingDocument | None:
        if len(example.discourse.phrases) < 2:
            return None
        candidates = _candidates(example.discourse, settings.window)
        lexicon = Lexicon.of_document(example, candidates.mentions, candidates.keys)
        return TrainingDocument(candidates, example.corefer(candidates.left, candidates.right), lexicon)

    @classmethod
    def fit(cls, instances: Sequence[TrainingDocument | None], settings: Settings) -> Self:
        documents = [document for document in instances if document and document.is_positive.any()]
        if not documents:
            raise InputError("the training documents have no two mentions that corefer")
        lexicon = Lexicon.merged([document.lexicon for document in documents])
        halves = [documents[::2], documents[1::2] or documents]
        rankers = [_fit_ranker(half, lexicon) for half in halves]
        tables, labels = [], []
        for number, (candidates, is_positive, own) in enumerate(documents):
            is_judged, table = _judges_table(candidates, [rankers[1 - number % 2]], lexicon, own)
            tables.append(table)
            labels.append(is_positive[is_judged])
        return cls(lexicon, rankers, Trees.fit(tables, np.concatenate(labels), _JUDGE_GROWTH), settings.window)

    def score(self, discourse: Discourse) -> ScoredPairs:
        if len(discourse.phrases) < 2:
            return NO_PAIRS
        candidates = _candidates(discourse, self.window)
        is_judged, table = _judges_table(candidates, self.rankers, self.lexicon, None)
        return ScoredPairs(candidates.left[is_judged], candidates.right[is_judged], expit(self.judge.margins(table)))

    def to_data(self) -> dict[str, Any]:
        return {
            "lexicon": self.lexicon.to_data(),
            "rankers": [ranker.to_data() for ranker in self.rankers],
            "judge": self.judge.to_data(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        rankers = [Trees.from_data(ranker) for ranker in data["rankers"]]
        return cls(Lexicon.from_data(data["lexicon"]), rankers, Trees.from_data(data["judge"]), settings.window)


def _candidates(discourse: Discourse, window: int) -> Candidates:
    profiles = profile(discourse)
    left, right = candidate_pairs(discourse, profiles.words, window)
    relations = relate(discourse, profiles, left, right)
    return Candidates(left, right, profiles.features, relations, keys_of(discourse, profiles.features))


def _rankers_table(candidates: Candidates, lexicon: Lexicon, without: Lexicon | None) -> Columns:
    left, right, mentions, relations, keys = candidates
    mentions = mentions | lexicon.describe(keys, without)
    synonymy = lexicon.synonymy(keys.lemma[left], keys.lemma[right], without)
    return {
        **take(mentions, left, "antecedent_"),
        **take(mentions, right, "anaphor_"),
        **relations,
        "synonymy": synonymy,
    }


def _fit_ranker(documents: Sequence[TrainingDocument], lexicon: Lexicon) -> Trees:
    tables = [_rankers_table(document.candidates, lexicon, document.lexicon) for document in documents]
    offsets = np.cumsum([0, *(len(document.candidates.keys.lemma) for document in documents[:-1])])
    right = np.concatenate([document.candidates.right + n for document, n in zip(documents, offsets, strict=True)])
    is_positive = np.concatenate([document.is_positive for document in documents])
    return Trees.fit(tables, ranking_loss(right, is_positive), _RANKER_GROWTH)


def _judges_table(
    candidates: Candidates, rankers: Sequence[Trees], lexicon: Lexicon, without: Lexicon | None
) -> tuple[Flags, Columns]:
    """Return which pairs the ranking leaves a chance, and their features."""
    table = _rankers_table(candidates, lexicon, without)
    margins: Floats = np.mean([ranker.margins(table) for ranker in rankers], axis=0)
    choice = choice_probabilities(margins, candidates.right)
    names = [f"{side}_{name}" for side in ("antecedent", "anaphor") for name in _SHOWN_TO_THE_JUDGE]
    table = {name: table[name] for name in (*names, *candidates.relations, "synonymy")}
    table |= cluster_features(candidates.mentions, table, candidates.left, candidates.right, choice)
    is_judged = (table["togetherness"] >= _LEAST_TOGETHERNESS) | (table["choice_rank"] < _FEWEST_JUDGED)
    return is_judged, take(table, is_judged)
