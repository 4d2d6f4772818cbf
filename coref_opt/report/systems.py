"""The table of several systems on one key."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.systems import Contest
from coref_opt.metrics.scores import LABELS
from coref_opt.plumbing.errors import printable
from coref_opt.plumbing.text_table import aligned
from coref_opt.report.cells import INTERVALS, PART_INTERVALS, TESTS, Cell, Table, points, tested
from coref_opt.report.markup import latex

_IN_A_PAPER = ("muc", "bcub", "ceafe", "pairs")
_WIDTH = 100


def systems_text(contest: Contest, terms: str, metrics: Sequence[str]) -> str:
    """Return a line for each metric and system."""
    rows = [["", "system", "recall", "precision", "F1", "", "difference", "", "p"]]
    for metric in metrics:
        for place, name in enumerate(contest.totals):
            shares = [cell.text for cell in _recall_and_precision(contest, name, metric)]
            f1, (change, p) = points(contest.f1[name][metric]), _against_first(contest, name, metric)
            figures = [*shares, f1.text, f1.interval, change.text, change.interval, p.text]
            rows.append(["" if place else LABELS[metric], printable(name), *figures])
    table = "\n".join(line.rstrip() for line in aligned(rows, labels=2).splitlines())
    return f"{terms}\n{table}\n\n{textwrap.fill(printable(_notes(contest, 'F1')), _WIDTH)}"


def systems_latex(contest: Contest, terms: str, metrics: Sequence[str]) -> str:
    """Return a row for each system, with those of the metrics that papers give, and the CoNLL mean."""
    given = [metric for metric in metrics if metric in _IN_A_PAPER]
    header = ["System", *(title for metric in given for title in (f"{LABELS[metric]} R", "P", "F")), "CoNLL F"]
    rows = []
    for name, scores in contest.totals.items():
        rows.append([Cell(name)])
        for metric in given:
            rows[-1] += [*_recall_and_precision(contest, name, metric), points(Estimate(scores.f1(metric)))]
        rows[-1].append(points(contest.f1[name]["conll"]))
        rows[-1] += _against_first(contest, name, "conll") if contest.differences else []
    header += ["Difference", "p"] if contest.differences else []
    return latex(Table("systems", f"Coreference scores ({terms})", _notes(contest, "CoNLL F"), header, rows))


def _recall_and_precision(contest: Contest, name: str, metric: str) -> list[Cell]:
    if metric == "conll":
        return [Cell(""), Cell("")]
    counts = getattr(contest.totals[name], metric)
    return [points(Estimate(counts.recall)), points(Estimate(counts.precision))]


def _against_first(contest: Contest, name: str, metric: str) -> list[Cell]:
    changes = contest.differences.get((name, next(iter(contest.totals))))
    return list(tested(changes[metric])) if changes else [Cell(""), Cell("")]


def _notes(contest: Contest, figure: str) -> str:
    first = next(iter(contest.totals))
    difference = f"A difference is the system's {figure} less that of {first}. " * bool(contest.differences)
    if contest.f1[first]["conll"].low is None:
        return f"{difference}One document gives no interval and no test."
    intervals = PART_INTERVALS if contest.of_parts else INTERVALS
    return f"{difference}{intervals} {TESTS}" if difference else intervals
