"""Clusterings that cost the same and still differ, so that the objective leaves their F to chance."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from coref_opt.analysis.estimates import counts_of
from coref_opt.analysis.profiles import Profile
from coref_opt.analysis.significance import f_score


class Ties(NamedTuple):
    """Where two solvers tie. Differences are the first one's CoNLL F less the second's, given a key."""

    first: str
    second: str
    documents: dict[str, float | None]  # each with its difference
    corpus: float | None  # what the first one's F over all documents owes to these

    @property
    def largest(self) -> tuple[str, float | None]:
        return max(self.documents.items(), key=lambda item: abs(item[1] or 0))


def ties_of(profiles: Sequence[Profile], solvers: Sequence[str]) -> list[Ties]:
    ties = []
    for first, second in combinations(solvers, 2):
        tied = [profile for profile in profiles if profile.is_tie(first, second)]
        if tied:
            documents = {profile.id: _difference(profile, first, second) for profile in tied}
            ties.append(Ties(first, second, documents, _corpus_difference(profiles, first, second)))
    return ties


def _difference(profile: Profile, first: str, second: str) -> float | None:
    one, other = profile.entries[first].conll, profile.entries[second].conll
    return None if one is None or other is None else one - other


def _corpus_difference(profiles: Sequence[Profile], first: str, second: str) -> float | None:
    keyed = [profile for profile in profiles if profile.key]
    if not keyed:
        return None
    own = counts_of(profile.entries[first] for profile in keyed)
    other = counts_of(profile.entries[second if profile.is_tie(first, second) else first] for profile in keyed)
    conll = f_score("conll")
    return float(conll(own.sum(axis=0)) - conll(other.sum(axis=0)))
