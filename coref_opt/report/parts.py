"""What the summary and the report say of the parts of one large problem."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from coref_opt.analysis.parts import Deviation, Part
from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.wording import counted, listed, signed
from coref_opt.report.phrases import marked_name, some_of
from coref_opt.report.subject import subject

_PARTS_NAMED = 3
_DOMINANT_SHARE = 0.2  # of the mentions


class Listing(NamedTuple):
    """The parts in which one clustering differs from the best one."""

    name: str
    best: str
    summary: str
    parts: list[Part]


def deviations(analysis: Analysis) -> list[Listing]:
    """Return a listing for each solver that differs from the best one, the finding's first, and then the key's."""
    if analysis.parts is None:
        return []
    listings = [_listing(analysis, name, analysis.parts.solvers[name]) for name in _differing_solvers(analysis)]
    if analysis.parts.key:
        listings.append(_listing(analysis, "key", analysis.parts.key))
    return listings


def dearest_parts(analysis: Analysis) -> Iterator[str]:
    """Name the parts in which the finding's solver is farthest from the best clustering."""
    if analysis.parts is None or not analysis.parts.solvers:
        return
    name = _differing_solvers(analysis)[0]
    parts = [part for part in analysis.parts.solvers[name].dearest[:_PARTS_NAMED] if part.cost]
    if parts:
        named = listed([f"{marked_name(part.name)} ({signed(part.cost)})" for part in parts])
        where = "parts" if len(parts) > 1 else "part"
        yield f"The cost of {marked_name(name)} differs most from {_best(analysis)} in the {where} of {named}."


def missed_parts(analysis: Analysis, name: str) -> int:
    """Count the parts in which a solver costs more than the optimum or, if it is inconsistent, differs from it."""
    if analysis.parts is None or name not in analysis.parts.solvers:
        return 0
    deviation = analysis.parts.solvers[name]
    return deviation.dearer if analysis.totals[name].consistent else deviation.differing


def dominant_part(analysis: Analysis) -> Iterator[str]:
    """Warn of a part so large that resampling cannot show how it would vary."""
    mentions = analysis.profiles[0].mentions
    if analysis.parts and analysis.parts.largest > _DOMINANT_SHARE * mentions:
        share = f"{analysis.parts.largest:,} of the {counted(mentions, 'mention')}"
        yield f"One part holds {share}, so the intervals are rough."


def _differing_solvers(analysis: Analysis) -> list[str]:
    """Return the solvers that differ from the best one: the finding's, and then those that cost more before ties."""
    solvers = analysis.parts.solvers if analysis.parts else {}
    first = subject(analysis)
    return sorted(solvers, key=lambda name: (name != first, solvers[name].dearer == 0))


def _listing(analysis: Analysis, name: str, deviation: Deviation) -> Listing:
    assert analysis.parts is not None
    extent = some_of(deviation.differing, analysis.parts.total, "part")
    summary = f"{marked_name(name)} differs from {_best(analysis)} in {extent}, and costs more in {deviation.dearer:,}"
    if len(deviation.dearest) < deviation.differing:
        summary += f". These are the first {len(deviation.dearest)}"
    return Listing(name, analysis.profiles[0].best or "", f"{summary}.", deviation.dearest)


def _best(analysis: Analysis) -> str:
    return "the optimum" if analysis.proved else "the best known"
