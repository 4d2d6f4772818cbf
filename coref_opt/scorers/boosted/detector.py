"""Mention detection in two steps: the boundaries of each head's phrase, then whether it may corefer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit

from coref_opt.corpus.document import Document, Mention, Token
from coref_opt.corpus.heads import find_head
from coref_opt.linguistics.discourse import Discourse, describe
from coref_opt.linguistics.morphology import is_possessive
from coref_opt.linguistics.tree import Tree
from coref_opt.problem.arrays import Flags
from coref_opt.scorers.boosted.booster import Growth, Trees
from coref_opt.scorers.boosted.boundaries import Outline, conjuncts_of, likeliest_mentions, outline_of, piece_features
from coref_opt.scorers.boosted.mention_features import profile
from coref_opt.scorers.columns import Columns
from coref_opt.scorers.protocols import Labeller, Settings

_BOUNDARY_GROWTH = Growth(trees=80, leaves=31, learning_rate=0.2)
_FILTER_GROWTH = Growth(trees=80, leaves=31, learning_rate=0.1)
# Low, since the scorer can still leave a mention alone but cannot bring one back.
_LEAST_PROBABILITY = 0.1

_HEAD_TAGS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "DET", "SYM", "X"})
_NEVER_HEADS = frozenset({"det", "fixed", "goeswith", "case", "mark", "punct"})


@dataclass(frozen=True)
class BoostedDetector:
    boundaries: Trees
    filter: Trees
    language: str

    @classmethod
    def fit(cls, documents: Sequence[Document], coreferent: Labeller, settings: Settings) -> Self:
        tables, labels = zip(*map(_boundary_instances, documents), strict=True)
        boundaries = Trees.fit(tables, np.concatenate(labels), _BOUNDARY_GROWTH)
        features, corefers = [], []
        for document in documents:
            discourse = _candidates(document, boundaries, settings.language)
            if discourse.phrases:
                features.append(profile(discourse).features)
                corefers += coreferent(document, discourse)
        return cls(boundaries, Trees.fit(features, np.array(corefers), _FILTER_GROWTH), settings.language)

    def detect(self, document: Document) -> list[Mention]:
        discourse = _candidates(document, self.boundaries, self.language)
        if not discourse.phrases:
            return []
        p = expit(self.filter.margins(profile(discourse).features))
        return [discourse.phrases[number].mention for number in np.flatnonzero(p >= _LEAST_PROBABILITY)]

    def to_data(self) -> dict[str, Any]:
        return {"boundaries": self.boundaries.to_data(), "filter": self.filter.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        return cls(Trees.from_data(data["boundaries"]), Trees.from_data(data["filter"]), settings.language)


def _boundary_instances(document: Document) -> tuple[Columns, Flags]:
    """Every mention teaches boundaries, a singleton too."""
    tree = Tree(document)
    outlines, labels = [], []
    for spans in sorted(mention.spans for entity in document.entities for mention in entity.mentions):
        head, first, last = find_head(tree.tokens, spans), spans[0][0], spans[-1][1]
        if _may_head(tree.tokens[head], tree.relation[head]):
            is_coordination = any(conjunct <= last for conjunct in conjuncts_of(head, tree))
            outlines.append(outline_of(head, tree, is_coordination=is_coordination))
            labels += [first <= piece.token <= last for piece in outlines[-1].pieces]
    return piece_features(outlines, tree), np.array(labels, np.bool_)


def _candidates(document: Document, boundaries: Trees, language: str) -> Discourse:
    tree = Tree(document)
    outlines = list(_outlines(tree))
    margins = boundaries.margins(piece_features(outlines, tree))
    return describe(document, likeliest_mentions(outlines, margins), language)


def _outlines(tree: Tree) -> Iterator[Outline]:
    for head, token in enumerate(tree.tokens):
        if _may_head(token, tree.relation[head]):
            yield outline_of(head, tree, is_coordination=False)
            if conjuncts_of(head, tree):
                yield outline_of(head, tree, is_coordination=True)


def _may_head(token: Token, relation: str) -> bool:
    if token.is_empty:
        return token.upos == "PRON"
    return is_possessive(token) or (token.upos in _HEAD_TAGS and relation not in _NEVER_HEADS)
