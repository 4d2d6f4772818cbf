"""What the training documents tell about words: which pronouns take them up, and which other words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.scorers.boosted.mention_features import class_flags
from coref_opt.scorers.columns import Column, Columns, categories, positions
from coref_opt.scorers.protocols import NO_ENTITY, Example

_TRAITS = ("masculine", "feminine", "neuter", "plural", "person", "corefers", "anaphoric")
_TRAITS_BY_KEY = {"lemma": _TRAITS, "slot": ("neuter", "person", "corefers"), "ending": ("neuter", "person")}
_MOST_LEMMAS = 12  # of one entity


class Keys(NamedTuple):
    """What each mention is looked up by."""

    lemma: Ints
    slot: Ints  # its function and the word that governs it, as in "subject of say"
    ending: Ints  # for words that were never seen


class Tally(NamedTuple):
    """Sums by key. In the first column, the number of documents that have the key."""

    keys: Ints  # sorted
    sums: Floats

    @classmethod
    def of(cls, keys: Ints, values: Column) -> Self:
        distinct, inverse = np.unique(keys, return_inverse=True)
        sums = np.zeros((len(distinct), values.shape[1]))
        np.add.at(sums, inverse, values)
        return cls(distinct, sums)

    def look_up(self, keys: Ints) -> Floats:
        position = positions(keys, self.keys)
        found = np.zeros((len(keys), self.sums.shape[1]))
        found[position >= 0] = self.sums[position[position >= 0]]
        return found


class Lexicon(NamedTuple):
    """Every document has one vote on each key, however often it repeats it.

    A training document is described `without` its own votes, or the trees would trust the lexicon too much.
    """

    traits: Tally
    synonyms: Tally  # pairs of different lemmas in one entity

    @classmethod
    def of_document(cls, example: Example, features: Columns, keys: Keys) -> Self:
        traits = np.column_stack([np.ones(len(keys.lemma)), _traits(example.entity_of, class_flags(features))])
        counted = Tally.of(np.concatenate(keys), np.tile(traits, (len(keys), 1)))
        # Sixteenths add up exactly, in any order, and keep the model file short.
        votes = np.round(counted.sums / counted.sums[:, :1] * 16) / 16
        synonyms = np.unique(_synonym_keys(example, keys.lemma))
        return cls(Tally(counted.keys, votes), Tally(synonyms, np.ones((len(synonyms), 1))))

    @classmethod
    def merged(cls, lexicons: Sequence[Lexicon]) -> Self:
        def merge(tallies: Sequence[Tally]) -> Tally:
            return Tally.of(*map(np.concatenate, zip(*tallies, strict=True)))

        return cls(*map(merge, zip(*lexicons, strict=True)))

    def describe(self, keys: Keys, without: Lexicon | None) -> Columns:
        """Return how often each mention's keys went with each trait."""
        columns = {}
        for name, own in keys._asdict().items():
            sums = self.traits.look_up(own) - (without.traits.look_up(own) if without else 0)
            seen = sums[:, 0]
            columns[f"{name}_documents"] = np.floor(np.log2(seen + 1))
            for trait in _TRAITS_BY_KEY[name]:
                # Coarse, so that the trees cannot read a document's own vote from what is left without it.
                share = np.round(sums[:, 1 + _TRAITS.index(trait)] / (seen + 0.5), 1)
                columns[f"{name}_{trait}"] = np.where(seen > 0, share, np.nan)
        return {name: column.astype(np.float32) for name, column in columns.items()}

    def synonymy(self, one: Ints, other: Ints, without: Lexicon | None) -> Column:
        """Count for each pair of lemmas the documents in which they name one entity."""
        keys = _pair_key(one, other)
        counts = self.synonyms.look_up(keys) - (without.synonyms.look_up(keys) if without else 0)
        return np.floor(np.log2(counts[:, 0] + 1)).astype(np.float32)

    def to_data(self) -> dict[str, Any]:
        return {name: [tally.keys.tolist(), tally.sums.T.tolist()] for name, tally in self._asdict().items()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        def tally(name: str, width: int) -> Tally:
            keys, sums = data[name]
            return Tally(np.array(keys, np.int64), np.array(sums, np.float64).reshape(width, len(keys)).T)

        return cls(tally("traits", 1 + len(_TRAITS)), tally("synonyms", 1))


def keys_of(discourse: Discourse, features: Columns) -> Keys:
    phrases = discourse.phrases
    slots = zip(phrases, features["governor"].tolist(), features["preposition"].tolist(), strict=True)
    words = (
        (f"lemma {phrase.lemma}" for phrase in phrases),
        (f"slot {phrase.function} {governor} {preposition}" for phrase, governor, preposition in slots),
        (f"ending {phrase.kind} {phrase.lemma[-3:]}" for phrase in phrases),
    )
    return Keys(*(categories(column).astype(np.int64) for column in words))


def _traits(entity_of: Ints, classes: Column) -> Column:
    """Return a row of `_TRAITS` for each mention. The first five tell of its entity's pronouns."""
    corefers = entity_of != NO_ENTITY
    _, first, entity = np.unique(entity_of, return_index=True, return_inverse=True)
    has_class = np.zeros((len(first), classes.shape[1]), np.bool_)
    np.logical_or.at(has_class, entity[corefers], classes[corefers])
    masculine, feminine, neuter, plural, *deictic = has_class[entity].T
    is_person = np.logical_or.reduce([masculine, feminine, *deictic])
    is_anaphoric = corefers & (first[entity] != np.arange(len(entity)))
    return np.column_stack([masculine, feminine, neuter, plural, is_person, corefers, is_anaphoric])


def _synonym_keys(example: Example, lemmas: Ints) -> Ints:
    lemmas_of: defaultdict[int, dict[int, None]] = defaultdict(dict)
    for entity, lemma in zip(example.entity_of.tolist(), lemmas.tolist(), strict=True):
        if entity != NO_ENTITY:
            lemmas_of[entity][lemma] = None
    pairs = [pair for own in lemmas_of.values() for pair in combinations(list(own)[:_MOST_LEMMAS], 2)]
    return _pair_key(*np.array(pairs, np.int64).reshape(-1, 2).T)


def _pair_key(one: Ints, other: Ints) -> Ints:
    """48 bits, which every reader of JSON keeps exactly."""
    key: Ints = np.minimum(one, other) << 16 ^ np.maximum(one, other)
    return key
