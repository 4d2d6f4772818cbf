"""Search error against model error: would a better search help, or only better scores?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from coref_opt.analysis.estimates import counts_of
from coref_opt.analysis.profiles import Profile, are_parts
from coref_opt.analysis.resampling import Estimate, difference, resample
from coref_opt.analysis.significance import f1_differences, f_score

KEY_VERDICTS = ("optimal", "dearer", "inconsistent", "undecided")


class Losses(NamedTuple):
    """What stands between one solver and the key. Its CoNLL F, gain, `model` and `mentions` add up to 1."""

    misses: int  # documents on which it does not reach the proved optimum
    key_is_cheaper: int  # documents on which the key is consistent and beats its consistent clustering
    gain: dict[str, Estimate]  # by metric, the change in F if the optimum replaced each miss
    model: Estimate  # the CoNLL F that the key's clustering would add to that
    mentions: float  # what even that lacks, since the problem's mentions are not the key's


class Causes(NamedTuple):
    key: dict[str, int]  # documents by `key_verdict`
    solvers: dict[str, Losses]


def causes_of(profiles: Sequence[Profile], solvers: Sequence[str]) -> Causes | None:
    """Return None if no document has a key."""
    keyed = [profile for profile in profiles if profile.key]
    if not keyed:
        return None
    verdicts = Counter(map(key_verdict, keyed))
    losses = {name: _losses(keyed, name) for name in solvers}
    return Causes({verdict: verdicts[verdict] for verdict in KEY_VERDICTS}, losses)


def _losses(keyed: Sequence[Profile], solver: str) -> Losses:
    steps = ((profile.entries[solver], profile.repaired(solver), profile.key) for profile in keyed)
    own, repaired, key = resample([counts_of(step) for step in zip(*steps, strict=True)], of_parts=are_parts(keyed))
    conll = f_score("conll")
    return Losses(
        misses=sum(profile.is_missed_by(solver) for profile in keyed),
        key_is_cheaper=sum(_key_is_cheaper(profile, solver) for profile in keyed),
        gain=f1_differences(repaired, own),
        model=difference(conll, key, repaired),
        mentions=round(1 - float(conll(key.observed)), 12),
    )


def key_verdict(profile: Profile) -> str | None:
    """Tell what the model makes of the key. If it is `dearer` or `inconsistent`, no search can find it."""
    key = profile.key
    if key is None or key.cost is None:
        return None
    if not key.is_consistent:
        return "inconsistent"
    if key.cost == profile.optimum:
        return "optimal"
    best = profile.entries[profile.best].cost if profile.best else None
    return "dearer" if best is not None and best < key.cost else "undecided"


def _key_is_cheaper(profile: Profile, solver: str) -> bool:
    key, entry = profile.key, profile.entries[solver]
    return bool(key and key.is_consistent and entry.is_consistent and (key.cost or 0) < (entry.cost or 0))
