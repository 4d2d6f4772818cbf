"""The tables of a comparison."""

from __future__ import annotations

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.analysis.wording import NOTHING, UNCOMPILED, amount, counted, on_some, signed
from coref_opt.metrics.scores import LABELS, listed_metrics
from coref_opt.problem.result import Status
from coref_opt.report.cells import INTERVALS, PART_INTERVALS, TESTS, Cell, Table, estimate_cell, p_cell, points, tested
from coref_opt.report.evidence import f_before_and_after, reading_aids
from coref_opt.report.parts import missed_parts
from coref_opt.report.sweep_tables import sweep_tables

_KEY_VERDICTS = {
    "optimal": ("is optimal", "a search that reaches the optimum"),
    "dearer": ("costs more than a solver's answer", "better scores"),
    "inconsistent": ("breaks a constraint", "looser constraints"),
    "undecided": ("is neither beaten nor proved optimal", "more time"),
}


def shown_metrics(has_names: bool) -> list[str]:
    """Return the columns of a table of F-scores. All solvers have the same mentions, so those are not scored."""
    return [metric for metric in listed_metrics(has_names) if metric != "mentions"]


def unlabelled_note(count: int) -> str:
    return f"The F-scores leave out {counted(count, 'mention')} that the key does not label."


def tables_of(analysis: Analysis, sweep: SweepData | None) -> dict[str, Table]:
    """Return the tables that this run has something to put in."""
    makers = (_overview, _costs, _scores, _precision_and_recall, _differences, _key, _causes, _ties, spread_table)
    tables = [*(make(analysis) for make in makers), *(sweep_tables(sweep) if sweep else ())]
    return {table.name: table for table in tables if table.rows}


def _overview(analysis: Analysis) -> Table:
    """Return the table that the finding can be worked out from."""
    header = ["Solver", "At optimum", "Inconsistent", "Gap %" if analysis.proved else "Gap"]
    if analysis.causes:
        header += ["CoNLL F", "F at the optimum", "Change", "p"]
    rows = [
        [
            _solver(analysis, name),
            Cell(_reached(analysis, name)),
            Cell(f"{totals.statuses[Status.INCONSISTENT]:,}"),
            _gap(analysis, name),
            *_effect_on_f(analysis, name),
        ]
        for name, totals in analysis.totals.items()
    ]
    caption = _overview_caption(analysis, marks={cell.mark for row in rows for cell in row})
    plotted = header.index("Change") if analysis.causes else 3
    return Table("overview", "Overview", caption, header, rows, plotted=plotted)


def _gap(analysis: Analysis, name: str) -> Cell:
    totals = analysis.totals[name]
    relative_gap = analysis.intervals[name].relative_gap
    gap = points(relative_gap) if analysis.proved else _bracket(analysis, name)
    if totals.gap and relative_gap is None:  # An optimum of 0 has no per cent.
        gap = Cell(f"{amount(totals.gap)} above 0")
    is_partial = 0 < totals.with_gap < analysis.proved
    return _covering(gap, totals.with_gap, analysis.proved)._replace(mark="‡" * is_partial)


def _effect_on_f(analysis: Analysis, name: str) -> list[Cell]:
    """Return a solver's F, its F with the optimum in place of each miss, the change, and its p."""
    f1 = analysis.intervals[name].f1
    if analysis.causes is None or f1 is None:
        return []
    losses = analysis.causes.solvers[name]
    if not losses.misses:
        return [points(f1["conll"]), Cell(NOTHING), *tested(None)]
    change, p = tested(losses.gain["conll"])
    if analysis.is_within_ties(name):
        change = Cell(change.text, change.interval, "§")  # and is not drawn
    _, after = f_before_and_after(analysis, name)
    return [points(f1["conll"]), Cell(amount(after)), change, p]


def _overview_caption(analysis: Analysis, marks: set[str]) -> str:
    sentences = ["The gap is the cost above the optimum. An inconsistent clustering breaks a constraint."]
    if analysis.causes:
        sentences.append("For the F at the optimum, the optimum replaces a solver's clusters only where it misses.")
        missing = [name for name, losses in analysis.causes.solvers.items() if losses.misses]
        sentences += reading_aids(analysis, missing)
    sentences.append(f"{_intervals(analysis)}{_marks(analysis)}")
    if "‡" in marks:
        sentences.append('‡ "On N" means that the gap covers only the N documents where the solver is consistent.')
    if "§" in marks:
        sentences.append("§ No gain is claimed, since the choice among tied optima alone could give this solver's F.")
    return " ".join(sentences)


def _costs(analysis: Analysis) -> Table:
    rows = [
        [
            _solver(analysis, name),
            Cell(f"{totals.proved:,}"),
            _covering(Cell(amount(totals.cost)), totals.with_cost, analysis.solvable),
            estimate_cell(analysis.intervals[name].gap, amount),
            Cell(counted(totals.with_gap)),
            *([_bracket(analysis, name)] if analysis.unproved else []),
            Cell(NOTHING)
            if name in analysis.settings.answers
            else Cell(f"{totals.seconds:,.3f}", mark="~" * bool(totals.uncompiled)),
        ]
        for name, totals in analysis.totals.items()
    ]
    unproved = ["With the unproved"] if analysis.unproved else []
    header = ["Solver", "Proved", "Cost", "Gap", "Gap covers", *unproved, "Seconds"]
    caption = (
        "Figures are summed over documents. Proved counts the documents on which the solver itself proved the optimum. "
        "An inconsistent clustering has a cost, "
        f"which may lie below the optimum, but no gap. {_intervals(analysis)}{_marks(analysis)}"
    )
    caption += f" ~ {UNCOMPILED}" * any(totals.uncompiled for totals in analysis.totals.values())
    return Table("costs", "Costs", caption, header, rows)


def _scores(analysis: Analysis) -> Table:
    metrics = shown_metrics(analysis.has_names)
    rows = [
        [_solver(analysis, name), *(points(own.f1[metric]) for metric in metrics)]
        for name, own in analysis.intervals.items()
        if own.f1
    ]
    singletons = "kept" if analysis.settings.singletons == "keep" else "dropped"
    caption = f"F from counts summed over documents, singletons {singletons}. {_intervals(analysis)}{_marks(analysis)}"
    if analysis.unlabelled:
        caption += f" {unlabelled_note(analysis.unlabelled)}"
    if analysis.parts:
        caption += " BLANC does not add up over parts, and has no interval."
    return Table("scores", "F-scores", caption, ["Solver", *(LABELS[metric] for metric in metrics)], rows)


def _precision_and_recall(analysis: Analysis) -> Table:
    """Return the table that papers on coreference give."""
    metrics = [metric for metric in shown_metrics(analysis.has_names) if metric in ("muc", "bcub", "ceafe", "pairs")]
    rows = []
    for name, totals in analysis.totals.items():
        if scores := totals.scores:
            counts = [getattr(scores, metric) for metric in metrics]
            figures = [*(figure for own in counts for figure in (own.precision, own.recall, own.f1)), scores.conll]
            rows.append([_solver(analysis, name), *(Cell(f"{100 * figure:.1f}") for figure in figures)])
    header = ["Solver", *(word for metric in metrics for word in (f"{LABELS[metric]} P", "R", "F")), "CoNLL"]
    caption = f"Precision, recall and F from counts summed over documents.{_marks(analysis)}"
    return Table("precision-recall", "Precision and recall", caption, header, rows)


def _differences(analysis: Analysis) -> Table:
    rows = []
    for first, second, gap, f1 in analysis.differences:
        shared = sum(
            each.entries[first].is_consistent and each.entries[second].is_consistent for each in analysis.profiles
        )
        excess = _covering(estimate_cell(gap, signed), shared, analysis.solvable)
        rows.append([Cell(first), Cell(second), excess, p_cell(gap), *(tested(f1["conll"]) if f1 else [])])
    caption = (
        "Each figure is the first solver's minus the second's. Gaps are compared only on the documents where both "
        'are consistent, and "on N" counts these. '
        f"{_intervals(analysis)} {TESTS}"
    )
    header = ["First", "Second", "Gap", "p", *(["CoNLL F", "p"] if analysis.causes else [])]
    plotted = 4 if analysis.causes else 2
    return Table("differences", "Solvers against each other", caption, header, rows, labels=2, plotted=plotted)


def _key(analysis: Analysis) -> Table:
    verdicts = analysis.causes.key if analysis.causes else {}
    rows = [
        [*map(Cell, _KEY_VERDICTS[verdict]), Cell(f"{count:,} of {sum(verdicts.values()):,}")]
        for verdict, count in verdicts.items()
        if count
    ]
    caption = "The key is priced and checked like a solver's answer. An exact search can find it only if it is optimal."
    return Table("key", "How the key fares", caption, ["The key", "What would help", "Documents"], rows, labels=2)


def _causes(analysis: Analysis) -> Table:
    rows = [
        [
            Cell(name),
            points(Estimate(1 - own.gain["conll"].value - own.model.value - own.mentions)),
            points(own.gain["conll"], signed),
            points(own.model, signed),
            points(Estimate(own.mentions), signed),
            Cell(counted(own.key_is_cheaper)),
        ]
        for name, own in (analysis.causes.solvers.items() if analysis.causes else ())
    ]
    caption = (
        "Three steps lead from each solver's CoNLL F to 100. A perfect search puts the optimum in place of every miss. "
        "A perfect model then clusters the same mentions as the key does. Perfect mentions are the key's own. "
        "Where the key is consistent and cheaper "
        f"than the solver's clustering, the search is surely at fault. {_intervals(analysis)}"
    )
    header = ["Solver", "CoNLL F", "Perfect search", "Perfect model", "Perfect mentions", "Key is cheaper on"]
    return Table("causes", "Where the points are lost", caption, header, rows)


def _ties(analysis: Analysis) -> Table:
    rows = [
        [
            Cell(ties.first),
            Cell(ties.second),
            Cell(counted(len(ties.documents))),
            *(Cell(_signed_points(value)) for value in (ties.corpus, ties.largest[1]) if analysis.causes),
        ]
        for ties in analysis.ties
    ]
    header = ["First", "Second", "Tied on"]
    caption = "Two solvers tie where their clusterings differ, but are both consistent and cost the same."
    if analysis.causes:
        header += ["Effect on CoNLL F", "Largest in a document"]
        caption += " The effect is the first solver's F minus the second's, as far as it comes from these ties."
    if len(rows) > 1:
        tied = {document for ties in analysis.ties for document in ties.documents}
        rows.append([Cell(text) for text in ("any two", "", counted(len(tied)), "", "")[: len(header)]])
    return Table("ties", "Ties", caption, header, rows, labels=2)


def spread_table(analysis: Analysis) -> Table:
    spread, caption = analysis.spread, ""
    rows = []
    if spread:
        rows = [[Cell("random optima"), points(spread.f1["conll"]), Cell(NOTHING), Cell(NOTHING)]] + [
            [
                Cell(name),
                points(Estimate(f1["conll"])),
                points(spread.gain(name), signed),
                Cell("yes" if spread.covers(name) else "no"),
            ]
            for name, f1 in spread.solvers.items()
        ]
        caption = (
            f"On the {counted(spread.documents)} with a key and a proved optimum, {spread.draws:,} optima each were "
            "drawn by adding noise to the scores, so some optima are likelier than others. Brackets hold the middle "
            "95% of the F-scores that come of picking one draw for each document. They are not intervals over "
            "documents. No gain is claimed for a solver whose F lies within them."
        )
        caption += f" Draws are missing for {counted(len(spread.unfinished))}." * bool(spread.unfinished)
    header = ["Solver", "CoNLL F", "Gain of the optima", "Within the spread"]
    return Table("optima", "The spread over optima", caption, header, rows)


def _reached(analysis: Analysis, name: str) -> str:
    """Count the documents, or the parts of one large problem, in which the solver has the optimum."""
    if not analysis.proved:
        return NOTHING
    if analysis.parts and analysis.totals[name].with_cost:
        return f"{analysis.parts.total - missed_parts(analysis, name):,} of {counted(analysis.parts.total, 'part')}"
    return f"{analysis.totals[name].at_optimum:,} of {analysis.proved:,}"


def _intervals(analysis: Analysis) -> str:
    return PART_INTERVALS if analysis.parts else INTERVALS


def _solver(analysis: Analysis, name: str) -> Cell:
    is_blind = name in analysis.settings.other_objective
    return Cell(name, mark="*" * is_blind + "†" * _lacks_clusterings(analysis, name))


def _bracket(analysis: Analysis, name: str) -> Cell:
    totals = analysis.totals[name]
    text = NOTHING if totals.gap_lower is None else f"{amount(totals.gap_lower)} to {amount(totals.gap_upper)}"
    return _covering(Cell(text), totals.consistent, analysis.solvable)


def _covering(cell: Cell, documents: int, out_of: int) -> Cell:
    return cell._replace(text=cell.text + on_some(documents, out_of))


def _lacks_clusterings(analysis: Analysis, name: str) -> bool:
    statuses = analysis.totals[name].statuses
    return statuses[Status.UNKNOWN] + statuses[Status.ERROR] + statuses[Status.INFEASIBLE] > 0


def _marks(analysis: Analysis) -> str:
    notes = ""
    if analysis.settings.other_objective:
        notes += " * This solver does not try to minimise the objective."
    if any(_lacks_clusterings(analysis, name) for name in analysis.totals):
        notes += " † This solver has no clustering for some documents, which are scored as empty answers."
        notes += f" No consistent one exists for {counted(analysis.infeasible)}." * bool(analysis.infeasible)
    if analysis.unproved and analysis.proved:
        notes += f" Gaps leave out {counted(analysis.unproved)} whose optimum is not proved."
    return notes


def _signed_points(value: float | None) -> str:
    return NOTHING if value is None else signed(100 * value)
