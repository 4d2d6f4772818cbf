"""Section 2: which noun phrases are mentions, by one model for pronouns and one for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coref_opt.corpus.document import Document, Mention
from coref_opt.linguistics.discourse import Discourse, describe
from coref_opt.linguistics.languages import language_of
from coref_opt.linguistics.mentions import noun_phrases
from coref_opt.scorers.columns import Columns, take
from coref_opt.scorers.protocols import Labeller, Settings
from coref_opt.scorers.song.features import SECTION_2, mention_features
from coref_opt.scorers.song.maxent import Maxent


@dataclass(frozen=True)
class MaxentDetector:
    pronouns: Maxent
    others: Maxent
    language: str

    @classmethod
    def fit(cls, documents: Sequence[Document], coreferent: Labeller, settings: Settings) -> Self:
        tables, labels = [], []
        for document in documents:
            discourse = _noun_phrases(document, settings.language)
            if discourse.phrases:
                tables.append(_features(discourse))
                labels += coreferent(document, discourse)

        def fit_to(is_pronoun: bool) -> Maxent:
            rows = [table["is_pronoun"] == is_pronoun for table in tables]
            chosen = np.concatenate([np.empty(0, np.bool_), *rows])
            return Maxent.fit(list(map(take, tables, rows)), np.array(labels, np.bool_)[chosen])

        return cls(fit_to(is_pronoun=True), fit_to(is_pronoun=False), settings.language)

    def detect(self, document: Document) -> list[Mention]:
        discourse = _noun_phrases(document, self.language)
        if not discourse.phrases:
            return []
        table = _features(discourse)
        p = np.where(table["is_pronoun"], self.pronouns.probabilities(table), self.others.probabilities(table))
        return [discourse.phrases[number].mention for number in np.flatnonzero(p >= 0.5)]

    def to_data(self) -> dict[str, Any]:
        return {"pronouns": self.pronouns.to_data(), "others": self.others.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        return cls(Maxent.from_data(data["pronouns"]), Maxent.from_data(data["others"]), settings.language)


def _noun_phrases(document: Document, language: str) -> Discourse:
    return describe(document, noun_phrases(document, language_of(document, language)), language)


def _features(discourse: Discourse) -> Columns:
    features = mention_features(discourse)
    return {name: features[name] for name in SECTION_2}
