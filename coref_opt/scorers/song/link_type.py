"""Section 3: a maximum-entropy model of pairs of pre-clusters for each type of link."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from rapidfuzz import distance, process

from coref_opt.linguistics.candidates import back_to_closest
from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.scorers.columns import NO_CATEGORY, Columns, take
from coref_opt.scorers.protocols import NO_ENTITY, NO_PAIRS, Example, ScoredPairs, Scorer, Settings
from coref_opt.scorers.song.features import TABLE_1, mention_features, number_and_gender
from coref_opt.scorers.song.genders import Genders, read_genders
from coref_opt.scorers.song.maxent import Maxent
from coref_opt.scorers.song.preclusters import Preclusters, precluster, precluster_pairs, sentences_apart

LINK_TYPES = ("NP-NP", "NP-PRP", "PRP-PRP")  # by the number of pronouns
UNIFIED = "unified"

_DISTANCE_BINS = (1, 2, 3, 4, 5, 8, 16, 32)
_LONGEST_STRING = 80  # characters that are compared


class Links(NamedTuple):
    """The training pairs of one document."""

    table: Columns
    is_positive: Flags


@dataclass(frozen=True)
class LinkType(Scorer[Links | None]):
    models: dict[str, Maxent]
    genders: Genders
    window: int

    @classmethod
    def instances(cls, example: Example, settings: Settings) -> Links | None:
        discourse = example.discourse
        genders = read_genders(settings.gender_file)
        if not discourse.phrases:
            return None
        preclusters = precluster(discourse)
        left, right = precluster_pairs(discourse, preclusters, settings.window)
        is_positive = Example(discourse, _majority_entities(example, preclusters)).corefer(left, right)
        is_kept = back_to_closest((left, right), is_positive, or_all=True)
        table = _link_features(discourse, preclusters, genders, left[is_kept], right[is_kept])
        return Links(table, is_positive[is_kept])

    @classmethod
    def fit(cls, instances: Sequence[Links | None], settings: Settings) -> Self:
        documents = [links for links in instances if links]
        models = {}
        for name in (UNIFIED,) if settings.unified else LINK_TYPES:
            chosen = [(links, _is_of_type(links.table, name)) for links in documents]
            labels = np.concatenate([np.empty(0, np.bool_), *(links.is_positive[rows] for links, rows in chosen)])
            models[name] = Maxent.fit([take(links.table, rows) for links, rows in chosen], labels)
        return cls(models, read_genders(settings.gender_file), settings.window)

    def score(self, discourse: Discourse) -> ScoredPairs:
        if not discourse.phrases:
            return NO_PAIRS
        preclusters = precluster(discourse)
        left, right = precluster_pairs(discourse, preclusters, self.window)
        table = _link_features(discourse, preclusters, self.genders, left, right)
        p = np.zeros(len(left))
        for name, model in self.models.items():
            rows = _is_of_type(table, name)
            p[rows] = model.probabilities(take(table, rows))
        # As certain pairs too, the must-links reach the classic decoders, which ignore constraints.
        earlier, later = preclusters.chain.T
        p = np.append(p, np.ones(len(later)))
        return ScoredPairs(np.append(left, earlier), np.append(right, later), p, preclusters.chain)

    def to_data(self) -> dict[str, Any]:
        models = {name: model.to_data() for name, model in self.models.items()}
        return {"models": models, "genders": self.genders.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self:
        names = (UNIFIED,) if settings.unified else LINK_TYPES
        models = {name: Maxent.from_data(data["models"][name]) for name in names}
        return cls(models, Genders.from_data(data["genders"]), settings.window)


def _majority_entities(example: Example, preclusters: Preclusters) -> Ints:
    """Give every mention the entity that most of its pre-cluster belong to; of equals, the earliest."""
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for first, entity in zip(preclusters.first.tolist(), example.entity_of.tolist(), strict=True):
        if entity != NO_ENTITY:
            votes[first][entity] += 1
    winner = {first: counts.most_common(1)[0][0] for first, counts in votes.items()}
    return np.array([winner.get(first, NO_ENTITY) for first in preclusters.first.tolist()], np.int64)


def _is_of_type(table: Columns, name: str) -> Flags:
    pronouns = table["earlier_is_pronoun"].astype(np.int64) + table["later_is_pronoun"]
    return np.isin(pronouns, range(len(LINK_TYPES)) if name == UNIFIED else LINK_TYPES.index(name))


def _link_features(
    discourse: Discourse, preclusters: Preclusters, genders: Genders, left: Ints, right: Ints
) -> Columns:
    """Table 1 for the two mentions that stand for the pre-clusters, and Table 2."""
    mentions = mention_features(discourse) | number_and_gender(discourse, genders)
    own = {name: mentions[name] for name in TABLE_1}

    def is_same(name: str) -> Flags:
        column = mentions[name]
        same: Flags = (column[left] == column[right]) & (column[left] != NO_CATEGORY)
        return same

    def agreement(name: str) -> Ints:
        """1 for yes, 0 for no, -1 if either is unknown."""
        is_known = mentions[name] != NO_CATEGORY
        return np.where(is_known[left] & is_known[right], is_same(name), -1).astype(np.int8)

    return {
        **take(own, left, "earlier_"),
        **take(own, right, "later_"),
        **_string_features(discourse, left, right),
        "distance": np.digitize(sentences_apart(discourse, preclusters, left, right), _DISTANCE_BINS),
        "number_agreement": agreement("number"),
        "gender_agreement": agreement("gender"),
        "number_and_gender_agreement": is_same("number") & is_same("gender"),
        "both_pronouns": mentions["is_pronoun"][left] & mentions["is_pronoun"][right],
        **{f"{name}_agreement": is_same(name) for name in ("verb", "role", "position")},
    }


def _string_features(discourse: Discourse, left: Ints, right: Ints) -> Columns:
    # With spaces around them, "he" is no part of "the".
    texts = np.array([f" {phrase.text[:_LONGEST_STRING]} " for phrase in discourse.phrases], object)
    earlier, later = texts[left], texts[right]
    edits = process.cpdist(earlier, later, scorer=distance.Levenshtein.normalized_distance)
    return {
        "string_match": earlier == later,
        "substring_match": np.array([a in b or b in a for a, b in zip(earlier, later, strict=True)], np.bool_),
        "levenshtein": np.floor(np.ravel(edits) * 10),
    }
