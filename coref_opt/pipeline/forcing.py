"""Forced pronouns and bound reflexives (Klenner and Ailloud 2008, sections 9.3 and 10), as `needs`."""

from __future__ import annotations

from collections import defaultdict

from coref_opt.linguistics.constraints import Restrictions
from coref_opt.linguistics.discourse import Discourse
from coref_opt.scorers.protocols import ScoredPairs


def needs_of(discourse: Discourse, pairs: ScoredPairs, rules: Restrictions, force: str) -> list[tuple[int, list[int]]]:
    """Return who must share a cluster with one of whom. A mention without a valid candidate is let be."""
    if force == "none":
        return []
    is_valid = rules.allows(pairs.left, pairs.right)
    valid = list(zip(pairs.left[is_valid].tolist(), pairs.right[is_valid].tolist(), strict=True))
    needs: dict[int, list[int]] = {}
    if force in ("pronouns", "both"):
        needs |= _unattached_pronouns(discourse, valid, set(pairs.right[pairs.p >= 0.5].tolist()))
    if force in ("reflexives", "both"):
        needs |= _reflexives(discourse, valid)
    return sorted(needs.items())


def _unattached_pronouns(
    discourse: Discourse, pairs: list[tuple[int, int]], attached: set[int]
) -> dict[int, list[int]]:
    antecedents = defaultdict(list)
    for earlier, later in pairs:
        if discourse.phrases[later].is_personal and later not in attached:
            antecedents[later].append(earlier)
    return antecedents


def _reflexives(discourse: Discourse, pairs: list[tuple[int, int]]) -> dict[int, list[int]]:
    """The binder may follow, as a subject often follows "sich"."""
    binders = defaultdict(list)
    for pair in pairs:
        for number, binder in (pair, pair[::-1]):
            phrase, other = discourse.phrases[number], discourse.phrases[binder]
            if phrase.is_reflexive and not other.is_reflexive and phrase.sentence == other.sentence:
                binders[number].append(binder)
    return binders
