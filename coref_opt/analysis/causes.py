"""Search error against model error: would a better search help, or only better scores?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from coref_opt.analysis.estimates import counts_of, f1_differences
from coref_opt.analysis.profiles import Profile
from coref_opt.analysis.resampling import Estimate, difference, resample
from coref_opt.analysis.significance import f_score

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
    own = [counts_of(profile.entries[name] for profile in keyed) for name in solvers]
    repaired = [counts_of(profile.repaired(name) for profile in keyed) for name in solvers]
    key, *sums = resample([counts_of(profile.key for profile in keyed), *own, *repaired])
    conll = f_score("conll")
    losses = {
        name: Losses(
            misses=sum(profile.is_missed_by(name) for profile in keyed),
            key_is_cheaper=sum(_key_is_cheaper(profile, name) for profile in keyed),
            gain=f1_differences(after, before),
            model=difference(conll, key, after),
            mentions=round(1 - float(conll(key.observed)), 12),
        )
        for name, before, after in zip(solvers, sums[: len(solvers)], sums[len(solvers) :], strict=True)
    }
    verdicts = Counter(map(key_verdict, keyed))
    return Causes({verdict: verdicts[verdict] for verdict in KEY_VERDICTS}, losses)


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
