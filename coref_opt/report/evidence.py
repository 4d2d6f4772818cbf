"""The figures that the finding is worked out from: a solver as it is, and with the optimum wherever it misses that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.wording import amount, counted, listed, signed
from coref_opt.plumbing.errors import printable
from coref_opt.report.parts import missed_parts


def evidence_rows(analysis: Analysis, name: str) -> list[list[str]]:
    """Return a header, and a row for each figure of the finding."""
    rows = [[f"for {printable(name)}", "as it is", "at the optimum"], _misses_row(analysis, name)]
    if analysis.totals[name].gap:
        rows += _cost_rows(analysis, name)
    if analysis.causes is None:
        return rows

    gain = analysis.causes.solvers[name].gain["conll"].times(100)
    before, after = f_before_and_after(analysis, name)
    rows[0].append("change")
    rows.append(["CoNLL F", amount(before), amount(after), signed(gain.value)])
    if gain.low is not None and gain.high is not None:
        rows[0].append("95% interval")
        rows[-1].append(f"{signed(gain.low)} to {signed(gain.high)}")
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


def f_before_and_after(analysis: Analysis, name: str) -> tuple[float, float]:
    """Return a solver's CoNLL F in points, and what that becomes if the optimum replaces each of its misses."""
    scores = analysis.totals[name].scores
    assert scores is not None
    assert analysis.causes is not None
    gain = analysis.causes.solvers[name].gain["conll"].value
    return 100 * scores.conll, 100 * (scores.conll + gain)


def reading_aids(analysis: Analysis, names: Sequence[str]) -> Iterator[str]:
    """Say why these solvers' figures may seem not to agree with the others, where a reader would wonder."""
    if analysis.causes is None:
        return
    figures = [f_before_and_after(analysis, name) for name in names]
    reaching = [name for name, totals in analysis.totals.items() if totals.at_optimum == analysis.proved]
    reached = {amount(after) for _, after in figures}
    others = [name for name in reaching if {amount(f_before_and_after(analysis, name)[0])} != reached]
    if figures and others and not analysis.unproved:
        yield (
            "Different clusterings can tie for the optimal cost, so the F at the optimum need not equal "
            f"that of {listed([printable(name) for name in others], conjunction='or')}."
        )
    if any(_is_off_by_rounding(before, after) for before, after in figures):
        yield "Changes are worked out before rounding."


def _is_off_by_rounding(before: float, after: float) -> bool:
    return signed(round(after, 2) - round(before, 2)) != signed(after - before)


def _misses_row(analysis: Analysis, name: str) -> list[str]:
    if analysis.parts and name in analysis.parts.solvers:
        return ["parts missed", f"{missed_parts(analysis, name):,} of {analysis.parts.total:,}", "0"]
    misses = analysis.proved - analysis.totals[name].at_optimum
    return ["documents missed", f"{misses:,} of {analysis.proved:,}", "0"]


def _cost_rows(analysis: Analysis, name: str) -> list[list[str]]:
    """Return the costs of the documents on which the solver has a gap, and the gap as a share of their optimum."""
    totals = analysis.totals[name]
    optimum = sum(each.optimum or 0 for each in analysis.profiles if each.entries[name].gap is not None)
    label = f"cost of {counted(totals.with_gap)}" if totals.with_gap < len(analysis.profiles) else "cost"
    rows = [[label, amount(optimum + (totals.gap or 0)), amount(optimum)]]
    if totals.relative_gap is not None:
        rows.append(["gap", f"{amount(100 * totals.relative_gap)}%", "0"])
    return rows
