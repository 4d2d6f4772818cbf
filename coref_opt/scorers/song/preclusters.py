"""Section 3's pre-clusters, and which pairs of them are classified."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coref_opt.linguistics.candidates import Pairs, preceding_pairs
from coref_opt.linguistics.constraints import restrictions
from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.arrays import Ints


class Preclusters(NamedTuple):
    """A pre-cluster is known by its first mention."""

    first: Ints  # by mention
    chain: Ints  # k × 2: each member but the first, after the member before it


def precluster(discourse: Discourse) -> Preclusters:
    """Group equal strings, pronouns aside. No group holds a pair that any constraint setting excludes."""
    rules = restrictions(discourse, "III")
    excluded = defaultdict(set)
    for i, j in rules.exclusive.tolist():
        excluded[j].add(i)
    first = np.arange(len(discourse.phrases))
    groups: defaultdict[object, list[list[int]]] = defaultdict(list)
    for number, phrase in enumerate(discourse.phrases):
        if not phrase.is_pronoun:
            # Mentions with the same values of every attribute agree, whatever those values are.
            alike = groups[phrase.text, *(column[number] for column in rules.agree.values())]
            group = next((g for g in alike if excluded[number].isdisjoint(g)), None)
            if group is None:
                alike.append(group := [])
            group.append(number)
            first[number] = group[0]
    chain = sorted(pair for alike in groups.values() for group in alike for pair in pairwise(group))
    return Preclusters(first, np.array(chain, np.int64).reshape(-1, 2))


def precluster_pairs(discourse: Discourse, preclusters: Preclusters, window: int) -> Pairs:
    """Pair each pre-cluster's first mention with the latest mention before it of each other pre-cluster.

    Closest-first over these pairs of mentions is closest-first over pre-clusters. A pair with a pronoun
    must fit into the window.
    """
    left, right = preceding_pairs(discourse)
    following = np.full(len(discourse.phrases), len(discourse.phrases))
    following[preclusters.chain[:, 0]] = preclusters.chain[:, 1]
    sentence = np.array([phrase.sentence for phrase in discourse.phrases])
    is_pronoun = np.array([phrase.is_pronoun for phrase in discourse.phrases])
    is_near = (sentence[right] - sentence[left] < window) | ~(is_pronoun[left] | is_pronoun[right])
    is_kept = (preclusters.first[right] == right) & (following[left] > right) & is_near
    return left[is_kept], right[is_kept]


def sentences_apart(discourse: Discourse, preclusters: Preclusters, left: Ints, right: Ints) -> Ints:
    """Return the fewest sentences between a mention of the one pre-cluster and one of the other."""
    sentence = np.array([phrase.sentence for phrase in discourse.phrases])
    places = np.sort(preclusters.first << 32 | sentence)
    following = np.full(len(sentence), -1)
    following[preclusters.chain[:, 0]] = preclusters.chain[:, 1]
    fewest: Ints = np.abs(sentence[right] - sentence[left])
    pairs, member = np.arange(len(left)), right
    while len(pairs):
        place = preclusters.first[left[pairs]] << 32 | sentence[member]
        after = np.searchsorted(places, place)
        for neighbour in (after - 1, after):
            # A neighbour in another pre-cluster is some 2³² away.
            gap = np.abs(places[neighbour.clip(0, len(places) - 1)] - place)
            fewest[pairs] = np.minimum(fewest[pairs], gap)
        goes_on = following[member] >= 0
        pairs, member = pairs[goes_on], following[member][goes_on]
    return fewest
