"""Which solver a report is about: the one whose misses of the optimum tell the reader most."""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.analysis.summary import Analysis
from coref_opt.solvers.registry import CLASSIC_DECODERS

ARGMAX = "best-first"
"""The decoder that a ranking model comes with: each mention takes its best antecedent."""


class _Rank(NamedTuple):
    """What puts a solver ahead as the subject, most important first. Lower is earlier, and False before True."""

    is_built_in: bool  # Users care most about their own.
    has_other_objective: bool  # Its gap is not search error alone.
    documents_without_gap: int
    cost: float
    at_optimum: int


def subject(analysis: Analysis) -> str | None:
    """Return the solver whose misses are the finding.

    There is none if no solver misses, or if only built-in ones do and a ranking model's own decoder does not.
    """
    missing = solvers_that_miss(analysis)
    if not missing:
        return None
    first = missing[0]
    if analysis.settings.is_built_in(first) and _is_argmax_optimal(analysis):
        return None
    return first


def solvers_that_miss(analysis: Analysis) -> list[str]:
    """Return the solvers that miss a proved optimum: first the user's own, then those with plain search errors."""
    missing = [name for name, totals in analysis.totals.items() if totals.at_optimum < analysis.proved]
    return sorted(missing, key=lambda name: _rank(analysis, name))


def _rank(analysis: Analysis, name: str) -> _Rank:
    totals = analysis.totals[name]
    has_other_objective = name in analysis.settings.other_objective
    # Of the solvers that do not search for this optimum the cheapest comes first, as the dearest would be a straw man.
    cost = 0.0
    if has_other_objective or name in CLASSIC_DECODERS:
        cost = totals.cost or 0.0
    return _Rank(
        is_built_in=analysis.settings.is_built_in(name),
        has_other_objective=has_other_objective,
        documents_without_gap=analysis.proved - totals.with_gap,
        cost=cost,
        at_optimum=totals.at_optimum,
    )


def _is_argmax_optimal(analysis: Analysis) -> bool:
    """Tell whether the run is of a ranking model whose own decoder reaches every proved optimum."""
    settings = analysis.settings
    if settings.objective != "ranking" or settings.has_only_weights:
        return False
    if ARGMAX not in analysis.totals or not settings.is_built_in(ARGMAX):
        return False
    return analysis.totals[ARGMAX].at_optimum == analysis.proved
