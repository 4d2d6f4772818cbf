"""What the charts show, apart from how they are drawn. Each solver has a panel, so none is told by colour."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coref_opt.analysis.profiles import Entry, Profile
from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.analysis.wording import UNCOMPILED
from coref_opt.comparison.rows import relative
from coref_opt.metrics.scores import LABELS
from coref_opt.problem.result import Status
from coref_opt.report.axes import Axis, linear_axis, log_axis

MOST_POINTS = 600

_GAP_LIMITS = (0, 0.01, 0.02, 0.05, 0.1, 0.2)
_GAP_LABELS = ("0", "≤1", "≤2", "≤5", "≤10", "≤20", ">20", "n/a")
_SHORTEST_MILLISECONDS = 0.001


class Mark(NamedTuple):
    x: float
    y: float
    is_flagged: bool = False  # drawn as a cross, or as a hollow bar
    document: str | None = None


class Panel(NamedTuple):
    title: str
    x: Axis
    y: Axis
    marks: list[Mark]


class Chart(NamedTuple):
    name: str
    kind: str  # bars, points or line
    title: str
    caption: str
    x_label: str
    y_label: str
    panels: list[Panel]


def charts_of(analysis: Analysis, sweep: SweepData | None) -> dict[str, Chart]:
    """Return the charts that this run has something to put in."""
    # These have a mark for each document, and so say nothing of one large problem.
    charts = [] if analysis.parts else [_gaps(analysis), _gap_and_f(analysis), _time(analysis)]
    if sweep:
        charts.append(sweep_chart(sweep))
    return {chart.name: chart for chart in charts if chart.panels}


def sweep_chart(sweep: SweepData) -> Chart:
    curves = {
        name: [Mark(x, 100 * y, x == own.best) for x, y in zip(sweep.thresholds, own.curve, strict=True)]
        for name, own in sweep.solvers.items()
    }
    x, y = linear_axis(sweep.thresholds), linear_axis(mark.y for curve in curves.values() for mark in curve)
    panels = [Panel(name, x, y, curve) for name, curve in curves.items()]
    scope = "on dev" if sweep.is_tuned_on_dev else "over all documents"
    caption = f"F {scope}. The ring marks the best threshold; the faint lines are the other solvers."
    caption += " Each is under its best objective." * sweep.chooses_objective
    return Chart("thresholds", "line", "F by threshold", caption, "Threshold", f"{LABELS[sweep.metric]} F", panels)


def _gaps(analysis: Analysis) -> Chart:
    counts = {
        name: Counter(_gap_class(profile, name) for profile in analysis.profiles)
        for name, totals in analysis.totals.items()
        if totals.gap
    }
    last = len(_GAP_LABELS) - 1
    classes = range(last + any(count[last] for count in counts.values()))
    x = Axis(-0.6, len(classes) - 0.4, {float(place): _GAP_LABELS[place] for place in classes})
    y = Axis(0, 1.14 * max((max(count.values()) for count in counts.values()), default=1), {})
    panels = [
        Panel(name, x, y, [Mark(place, count[place], place == last) for place in classes])
        for name, count in counts.items()
    ]
    caption = "The bars count documents by the size of their gap. Solvers without a gap are left out."
    if last in classes:
        caption += " The hollow bar counts those where the answer is inconsistent or missing, or no optimum is proved."
    return Chart("gaps", "bars", "Distribution of gaps", caption, "Gap, % of the optimum", "Documents", panels)


def _gap_class(profile: Profile, solver: str) -> int:
    gap = profile.entries[solver].gap
    if gap is None:
        return len(_GAP_LIMITS) + 1
    share = relative(gap, profile.optimum)
    return len(_GAP_LIMITS) if share is None else bisect_left(_GAP_LIMITS, share)


def _gap_and_f(analysis: Analysis) -> Chart:
    shown = _thinned(analysis.profiles)
    misses = {name: marks for name in analysis.totals if (marks := list(_misses(shown, name)))}
    y = linear_axis([0, *(mark.y for marks in misses.values() for mark in marks)])
    panels = [Panel(name, linear_axis([0, *(mark.x for mark in marks)]), y, marks) for name, marks in misses.items()]
    caption = (
        "Each mark is a document on which the solver misses the optimum. Above the line, the optimum has the "
        f"higher F. At a cross, the solver breaks a constraint, so it may cost less than the optimum. "
        f"Choose a mark to open its document.{_thinning(analysis)}"
    )
    labels = "Cost minus the optimum", "Optimum's gain in CoNLL F"
    return Chart("gap-and-f", "points", "Gap against change in F", caption, *labels, panels)


def _misses(profiles: Sequence[Profile], solver: str) -> Iterator[Mark]:
    for profile in profiles:
        own, best = profile.entries[solver], profile.repaired(solver)
        if own is best or own.cost is None or best.cost is None or own.conll is None or best.conll is None:
            continue
        yield Mark(own.cost - best.cost, 100 * (best.conll - own.conll), not own.is_consistent, profile.id)


def _time(analysis: Analysis) -> Chart:
    shown = _thinned(analysis.profiles)
    limit = analysis.settings.time_limit

    def mark(profile: Profile, entry: Entry) -> Mark:
        is_cut_short = entry.status == Status.ERROR or (limit is not None and entry.seconds >= limit)
        milliseconds = max(1000 * entry.seconds, _SHORTEST_MILLISECONDS)
        return Mark(max(profile.mentions, 1), milliseconds, is_cut_short, profile.id)

    runs = {
        name: [mark(profile, profile.entries[name]) for profile in shown]
        for name in analysis.totals
        if name not in analysis.settings.answers and len(shown) > 1
    }
    marks = [mark for own in runs.values() for mark in own]
    x, y = log_axis([mark.x for mark in marks] or [1]), log_axis([mark.y for mark in marks] or [1])
    caption = "Each mark is a document; both scales are logarithmic."
    caption += " At a cross, the solver failed or ran out of time." * any(mark.is_flagged for mark in marks)
    if slowed := [name for name in runs if analysis.totals[name].uncompiled]:
        caption += f" {UNCOMPILED.removesuffix('.')}: {', '.join(slowed)}."
    panels = [Panel(name, x, y, own) for name, own in runs.items()]
    return Chart(
        "time",
        "points",
        "Time against size",
        caption + _thinning(analysis),
        "Mentions",
        "Milliseconds",
        panels,
    )


def _thinned(profiles: Sequence[Profile]) -> Sequence[Profile]:
    return profiles[:: _step(profiles)]


def _thinning(analysis: Analysis) -> str:
    step = _step(analysis.profiles)
    return f" One document in {step} is drawn." if step > 1 else ""


def _step(profiles: Sequence[Profile]) -> int:
    return (len(profiles) - 1) // MOST_POINTS + 1
