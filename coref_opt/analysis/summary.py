"""All analyses of a comparison, and the form that they take in `summary.json`."""

from __future__ import annotations

from typing import Any, NamedTuple

from coref_opt.analysis.error_attribution import Causes, causes_of, key_verdict
from coref_opt.analysis.estimates import Difference, Intervals, estimate
from coref_opt.analysis.optima import Spread, spread_of
from coref_opt.analysis.parts import Division, divided
from coref_opt.analysis.profiles import Profile, profiles_of
from coref_opt.analysis.resampling import CONFIDENCE, RESAMPLES, SEED
from coref_opt.analysis.ties import Ties, ties_of
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.totals import Totals
from coref_opt.workers.dispatch import Workers


class Analysis(NamedTuple):
    settings: Settings
    totals: dict[str, Totals]
    profiles: list[Profile]
    intervals: dict[str, Intervals]
    differences: list[Difference]
    causes: Causes | None
    ties: list[Ties]
    spread: Spread | None  # on request
    parts: Division | None = None  # of one large problem

    @property
    def proved(self) -> int:
        return sum(profile.optimum is not None for profile in self.profiles)

    @property
    def infeasible(self) -> int:
        return sum(profile.is_infeasible for profile in self.profiles)

    @property
    def solvable(self) -> int:
        """The documents that are not known to be infeasible."""
        return len(self.profiles) - self.infeasible

    @property
    def unproved(self) -> int:
        return self.solvable - self.proved

    @property
    def has_names(self) -> bool:
        return any(profile.has_names for profile in self.profiles)

    @property
    def unlabelled(self) -> int:
        """The mentions that the F-scores leave out, as the key says nothing of them."""
        return sum(profile.unlabelled for profile in self.profiles if profile.key)

    def is_within_ties(self, solver: str) -> bool:
        """Whether the choice among optima alone could give the solver's CoNLL F, so that no gain can be claimed."""
        return self.spread is not None and self.spread.covers(solver)

    def to_dict(self) -> dict[str, Any]:
        return {
            "resampling": {"resamples": RESAMPLES, "seed": SEED, "confidence": CONFIDENCE},
            **{name: plain(getattr(self, name)) for name in ("intervals", "differences", "causes", "ties")},
            **({"spread": plain(self.spread)} if self.spread else {}),
            **({"parts": {"count": self.parts.total, "largest": self.parts.largest}} if self.parts else {}),
            "by_document": {profile.id: _costs(profile) for profile in self.profiles},
        }


def analyse(
    comparison: ComparisonData, optima: int | None = None, *, jobs: int | None = None, progress: bool = False
) -> Analysis:
    """With `optima`, draw that many of each document too."""
    settings = comparison.settings
    solvers = comparison.solvers
    profiles = profiles_of(comparison)
    parts = None
    if problem := comparison.lone_problem:
        rows = comparison.documents[problem.id]
        profiles[0], parts = divided(profiles[0], problem, rows, settings.singletons)
    intervals, differences = estimate(profiles, solvers)
    causes, ties = causes_of(profiles, solvers), ties_of(profiles, solvers)
    spread = None if optima is None else spread_of(comparison, profiles, optima, Workers(jobs), progress)
    return Analysis(settings, comparison.totals, profiles, intervals, differences, causes, ties, spread, parts)


def plain(value: Any) -> Any:
    """Turn named tuples into dictionaries, at any depth."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def _costs(profile: Profile) -> dict[str, Any]:
    key = profile.key
    return {
        "optimum": profile.optimum,
        "key": key and {"cost": key.cost, "verdict": key_verdict(profile), "violation": key.message},
        "costs": {name: entry.cost for name, entry in profile.entries.items()},
    }
