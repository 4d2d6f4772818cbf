"""Figures for papers: as wide as a page of text, and legible in greyscale."""

from __future__ import annotations

import io
import math
import warnings
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.figure import Figure

from coref_opt.analysis.error_attribution import Causes
from coref_opt.analysis.optima import Spread
from coref_opt.metrics.scores import LABELS
from coref_opt.plumbing.errors import printable
from coref_opt.report.axes import Axis
from coref_opt.report.charts import Chart, Mark, Panel

GAINS_CAPTION = (
    "The change in F if the optimum replaced every miss, with the 95% interval of a paired bootstrap over "
    "documents. A filled mark is significant and, if optima were drawn, outside their spread."
)

_INCHES_WIDE = 6.3
_COLUMNS = 3
_BLUE, _ORANGE, _GREY = "#22599b", "#b4530f", "#c4c8ce"
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # A $ in a solver's name is a $.
    "text.usetex": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "coref-opt",
}


@rc_context(_STYLE)
def small_multiples(chart: Chart) -> Figure:
    count = len(chart.panels)
    columns = 2 if count == 4 else min(count, _COLUMNS)
    rows = math.ceil(count / columns)
    figure = Figure((_INCHES_WIDE if count > 1 else _INCHES_WIDE / 2, 0.3 + 1.75 * rows), layout="constrained")
    draw = {"bars": _bars, "points": _points, "line": _line}[chart.kind]
    for number, panel in enumerate(chart.panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.set(xscale="log" if panel.x.is_log else "linear", yscale="log" if panel.y.is_log else "linear")
        draw(axes, panel, chart)
        _ticks(axes.xaxis, panel.x)
        _ticks(axes.yaxis, panel.y)
        axes.set(title=printable(panel.title), xlim=panel.x[:2], ylim=panel.y[:2])
    figure.supxlabel(chart.x_label)
    figure.supylabel(chart.y_label)
    return figure


@rc_context(_STYLE)
def gains(causes: Causes, spread: Spread | None) -> Figure:
    missing = {name: losses.gain for name, losses in causes.solvers.items() if losses.misses}
    metrics = ("muc", "bcub", "ceafe", "conll")
    figure = Figure((_INCHES_WIDE, 0.9 + 0.24 * len(missing)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, len(metrics), sharey=True), metrics, strict=True):
        axes.axvline(0, color=_GREY, linewidth=0.8)
        for place, (name, own) in enumerate(missing.items()):
            gain = own[metric].times(100)
            if gain.low is not None:
                axes.plot([gain.low, gain.high], [place, place], color=_BLUE, linewidth=1.2)
            face = _BLUE if gain.is_significant and not (spread and spread.covers(name, metric)) else "white"
            axes.plot(gain.value, place, "o", color=_BLUE, markerfacecolor=face, markersize=4)
        axes.locator_params("x", nbins=4)
        axes.set_yticks(range(len(missing)), map(printable, missing))
        axes.set(title=LABELS[metric], ylim=(len(missing) - 0.4, -0.6))
    figure.supxlabel("Change in F on reaching the optimum, in points")
    return figure


@rc_context(_STYLE)
def encode(figure: Figure, kind: str, settings: str) -> bytes:
    """Return the figure's file, which holds the run's settings and no date."""
    metadata: dict[str, dict[str, Any]] = {
        "pdf": {"Subject": settings, "CreationDate": None},
        "svg": {"Description": settings, "Date": None},
        "png": {"Description": settings},
    }
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=kind, dpi=300, metadata=metadata[kind])
    return content.getvalue()


def _ticks(drawn: DrawnAxis, axis: Axis) -> None:
    drawn.set_ticks(list(axis.ticks), list(axis.ticks.values()))
    drawn.set_ticks([], minor=True)


def _bars(axes: Axes, panel: Panel, chart: Chart) -> None:
    faces = ["white" if mark.is_flagged else _BLUE for mark in panel.marks]
    edges = [_ORANGE if mark.is_flagged else _BLUE for mark in panel.marks]
    bars = axes.bar(*_coordinates(panel.marks), width=0.72, color=faces, edgecolor=edges, linewidth=0.8)
    axes.bar_label(bars, fontsize=6.5, padding=1)
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=6, length=0)


def _points(axes: Axes, panel: Panel, chart: Chart) -> None:
    if not panel.y.is_log:
        axes.axhline(0, color=_GREY, linewidth=0.8, zorder=0)
    plain, flagged = ([mark for mark in panel.marks if mark.is_flagged == flag] for flag in (False, True))
    axes.scatter(*_coordinates(plain), s=9, color=_BLUE, alpha=0.6, linewidths=0, zorder=3)
    axes.scatter(*_coordinates(flagged), s=10, color=_ORANGE, alpha=0.75, marker="x", linewidths=0.7)


def _line(axes: Axes, panel: Panel, chart: Chart) -> None:
    for other in chart.panels:
        axes.plot(*_coordinates(other.marks), color=_GREY, linewidth=0.7)
    axes.plot(*_coordinates(panel.marks), "o-", color=_BLUE, linewidth=1.3, markersize=2.5)
    best = [mark for mark in panel.marks if mark.is_flagged]
    axes.plot(*_coordinates(best), "o", color=_ORANGE, markerfacecolor="none", markersize=7)


def _coordinates(marks: list[Mark]) -> tuple[list[float], list[float]]:
    return [mark.x for mark in marks], [mark.y for mark in marks]
