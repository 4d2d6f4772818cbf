"""The tables of a sweep."""

from __future__ import annotations

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.sweep import SweepData, Tuned
from coref_opt.analysis.wording import NOTHING, amount, counted, signed
from coref_opt.metrics.scores import LABELS
from coref_opt.report.cells import INTERVALS, PART_INTERVALS, TESTS, Cell, Table, points, tested


def sweep_tables(sweep: SweepData) -> list[Table]:
    tables = [_thresholds(sweep), _objectives(sweep), _differences(sweep)]
    return [_scores(sweep), *tables] if sweep.is_tuned_on_dev else tables


def _scores(sweep: SweepData) -> Table:
    """Return the table for a paper. It has a column for each solver, since the metrics would not fit in a row."""
    solvers = sweep.solvers.values()
    metrics = [metric for metric in next(iter(solvers)).f1 if metric != "mentions"]
    rows = [
        [Cell("Threshold"), *(_choice(sweep, own) for own in solvers)],
        *([Cell(LABELS[metric]), *(points(own.f1[metric]) for own in solvers)] for metric in metrics),
        [Cell("Cost"), *(Cell(amount(own.cost)) for own in solvers)],
        [Cell("Gap"), *map(_gap, solvers)],
        [Cell("Gap %"), *map(_relative_gap, solvers)],
    ]
    singletons = "kept" if sweep.singletons == "keep" else "dropped"
    caption = (
        f"F on test at each solver's {_what_is_chosen(sweep)} from dev, singletons {singletons}. {_intervals(sweep)} "
        "The gap is the cost above the optimum at that threshold, so costs compare only where thresholds are equal."
    )
    if sweep.parts:
        caption += " BLANC does not add up over parts, and has no interval."
    if any(own.gap is None for own in solvers):
        caption += " A gap is a range where the optimum is not proved. It is missing where a constraint is broken."
    return Table("tuned-scores", "Tuned on dev, scored on test", caption + _marks(sweep), ["", *sweep.solvers], rows)


def _thresholds(sweep: SweepData) -> Table:
    label = LABELS[sweep.metric]
    choice = _what_is_chosen(sweep)
    rows = [
        [
            Cell(name),
            _choice(sweep, own),
            points(Estimate(max(own.curve))) if sweep.is_tuned_on_dev else _range_of_folds(own),
            points(Estimate(own.held_out.value - own.gain.value)),
            points(Estimate(own.held_out.value))._replace(mark="?" * (name in sweep.unsettled)),
            *tested(own.gain),
        ]
        for name, own in sweep.solvers.items()
    ]
    if sweep.is_tuned_on_dev:
        basis = "On dev"
        caption = (
            f"Best is the {choice} with the highest {label} F on dev. The later columns are on test. "
            "The intervals take that choice as given."
        )
    else:
        basis = "By fold"
        scope = counted(sweep.parts, "part") if sweep.parts else counted(sweep.documents)
        caption = (
            f"Cross-validation over {scope}: each fold is scored at the {choice} that did "
            "best on the other folds. The intervals take that choice as given. For new documents, use Best."
        )
    caption += _marks(sweep)
    if sweep.unsettled:
        caption += " ? Some runs ended without a clustering or a proof."
    header = ["Solver", "Best", basis, f"{label} at {sweep.baseline:g}", "Held out", "Change", "p"]
    return Table("thresholds", f"Each solver at its own {choice}", caption, header, rows, plotted=5)


def _objectives(sweep: SweepData) -> Table:
    def best(curve: list[float]) -> float:
        tops = (threshold for threshold, f1 in zip(sweep.thresholds, curve, strict=True) if f1 == max(curve))
        return min(tops, key=lambda threshold: abs(threshold - sweep.baseline))

    def chosen(own: Tuned, objective: str) -> str:
        if sweep.is_tuned_on_dev:
            return "yes" if objective == own.objective else "no"
        return f"{own.objective_by_fold.count(objective)} of {len(own.by_fold)}"

    rows = [
        [
            Cell(name),
            Cell(objective),
            Cell(f"{best(curve):g}"),
            points(Estimate(max(curve))),
            Cell(chosen(own, objective)),
        ]
        for name, own in sweep.solvers.items()
        for objective, curve in own.curves.items()
        if sweep.chooses_objective
    ]
    caption = "Each objective at its best threshold. This F is not held out. A solver's first row has the run's own."
    chooser = "Chosen on dev" if sweep.is_tuned_on_dev else "Chosen by folds"
    header = ["Solver", "Objective", "Threshold", LABELS[sweep.metric], chooser]
    return Table("objectives", "Which objective suits the scores", caption, header, rows, labels=2)


def _differences(sweep: SweepData) -> Table:
    rows = [
        [Cell(each.first), Cell(each.second), points(each.at_baseline, signed), *tested(each.held_out)]
        for each in sweep.differences
    ]
    caption = f"The first solver's {LABELS[sweep.metric]} F less the second's. {_intervals(sweep)} {TESTS}"
    header = ["First", "Second", f"Both at {sweep.baseline:g}", "Each at its own", "p"]
    title = "Solvers against each other, after tuning"
    return Table("tuned-differences", title, caption, header, rows, labels=2, plotted=3)


def _what_is_chosen(sweep: SweepData) -> str:
    return "objective and threshold" if sweep.chooses_objective else "threshold"


def _choice(sweep: SweepData, own: Tuned) -> Cell:
    text = f"{own.objective} {own.best:g}" if sweep.chooses_objective else f"{own.best:g}"
    return Cell(text, mark="!" if _is_at_an_end(sweep, own) else "")


def _is_at_an_end(sweep: SweepData, own: Tuned) -> bool:
    return len(sweep.thresholds) > 1 and own.best in (sweep.thresholds[0], sweep.thresholds[-1])


def _marks(sweep: SweepData) -> str:
    if any(_is_at_an_end(sweep, own) for own in sweep.solvers.values()):
        return " ! At the end of the range that was tried: a better one may lie beyond."
    return ""


def _range_of_folds(own: Tuned) -> Cell:
    ends = sorted({min(own.by_fold), max(own.by_fold)})
    return Cell(" to ".join(f"{end:g}" for end in ends))


def _gap(own: Tuned) -> Cell:
    if own.gap is None and own.gap_lower is not None:
        return Cell(f"{amount(own.gap_lower)} to {amount(own.gap_upper)}")
    return Cell(amount(own.gap))


def _relative_gap(own: Tuned) -> Cell:
    return Cell(NOTHING if own.relative_gap is None else amount(100 * own.relative_gap))


def _intervals(sweep: SweepData) -> str:
    return PART_INTERVALS if sweep.parts else INTERVALS
