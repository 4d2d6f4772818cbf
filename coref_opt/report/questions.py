"""The answers to a report's questions. Each public function yields the sentences of one, or none if it has no answer.

A sentence that calls something higher or lower has a test behind it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.analysis.wording import amount, counted, listed, signed, where_consistent
from coref_opt.metrics.scores import LABELS
from coref_opt.problem.result import Status
from coref_opt.report.phrases import gap_of, marked_name, marked_names, some_of
from coref_opt.report.subject import solvers_that_miss, subject
from coref_opt.solvers.registry import CLASSIC_DECODERS

_KEY_VERDICTS = {
    "optimal": "is optimal",
    "dearer": "costs more than a solver's answer",
    "inconsistent": "breaks a constraint",
}


def distance_from_optimum(analysis: Analysis) -> Iterator[str]:
    """Say who misses the optimum and by how much, who reaches it, and who breaks constraints."""
    if not analysis.proved:
        yield from _gap_ranges(analysis)
        return

    missing = solvers_that_miss(analysis)
    gaps = [gap_of(analysis, name) for name in missing if analysis.totals[name].gap]
    if gaps:
        yield f"The cost lies above the optimum by {listed(gaps)}."

    reaching = [name for name in analysis.totals if name not in missing]
    if reaching:
        reach = "reach" if len(reaching) > 1 else "reaches"
        extent = "wherever it is proved" if analysis.unproved else "every time"
        yield f"{marked_names(reaching)} {reach} the optimum {extent}."

    breaking = []
    for name, totals in analysis.totals.items():
        if count := totals.statuses[Status.INCONSISTENT]:
            breaking.append(f"{marked_name(name)} on {counted(count)}")
    if breaking:
        yield f"Constraints are broken by {listed(breaking)}."


def effect_on_f(analysis: Analysis) -> Iterator[str]:
    """Say how CoNLL F would change if each solver reached the optimum where it misses it."""
    if analysis.causes is None:
        yield "There is no key, so the effect on F is unknown."
        return
    losses = analysis.causes.solvers
    missing = [name for name in solvers_that_miss(analysis) if losses[name].misses]

    within_ties = [name for name in missing if analysis.is_within_ties(name)]
    if within_ties:
        yield f"The CoNLL F of {marked_names(within_ties)} lies within the spread over optima, so no gain is claimed."

    gains = {name: losses[name].gain["conll"] for name in missing if name not in within_ties}
    have_intervals = all(gain.low is not None for gain in gains.values())
    if have_intervals:
        yield from _verdicts("Reaching the optimum", "CoNLL F", gains)
    else:
        changes = listed([_with_change(name, gain) for name, gain in gains.items()])
        yield f"Reaching the optimum changes CoNLL F for {changes}. One document allows no test."


def best_solver(analysis: Analysis, *, is_tuned: bool) -> Iterator[str]:
    """Say which solver has the highest CoNLL F, and over which others its lead is significant."""
    f1 = {name: intervals.f1["conll"].value for name, intervals in analysis.intervals.items() if intervals.f1}
    if len(f1) < 2:
        return
    highest = max(f1.values())
    leaders = [name for name in f1 if f1[name] == highest]
    have = "share" if len(leaders) > 1 else "has"
    yield f"{marked_names(leaders)} {have} the highest CoNLL F, {amount(100 * highest)}."

    best = leaders[0]
    within_ties = []
    if analysis.is_within_ties(best):
        within_ties = [name for name in f1 if name not in leaders and analysis.is_within_ties(name)]
    if within_ties:
        yield f"The lead over {marked_names(within_ties)} lies within the spread over optima."

    differences = _f_differences(analysis, best, left_out=[*leaders, *within_ties])
    close = [name for name, difference in differences.items() if not difference.is_significant]
    has_clear_lead = len(close) < len(differences)
    if close and has_clear_lead:
        yield f"The lead over {marked_names(close)} is not significant. The lead over the rest is significant."
    elif close:
        yield f"The lead over {marked_names(close)} is not significant."
    elif has_clear_lead:
        others = "the rest" if within_ties else "each other solver"
        yield f"The lead over {others} is significant."
    if has_clear_lead and not is_tuned and not analysis.settings.has_only_weights:
        yield "Tuning each solver's threshold may change this ranking."


def search_or_model(analysis: Analysis) -> Iterator[str]:
    """Say how the objective judges the key, and how much F a perfect search would still lose."""
    if analysis.causes is None:
        return
    documents_by_verdict = analysis.causes.key
    keyed = sum(documents_by_verdict.values())
    verdicts = []
    for verdict, words in _KEY_VERDICTS.items():
        if count := documents_by_verdict[verdict]:
            verdicts.append(f"{words} on {some_of(count, keyed)}")
    if verdicts:
        yield f"The key {listed(verdicts)}."

    name = subject(analysis)
    if name is None:
        name = max(analysis.totals, key=lambda name: analysis.totals[name].at_optimum)
    model_error = analysis.causes.solvers[name].model.value
    if model_error > 0 and not analysis.unproved:
        lost = f"{amount(100 * model_error)} points to the scores and constraints"
        yield f"With a perfect search, {marked_name(name)} would still lose {lost}."


def effect_of_ties(analysis: Analysis) -> Iterator[str]:
    """Say how much CoNLL F differs between clusterings of equal cost: random optima, and the solvers' own."""
    if spread := analysis.spread:
        scope = some_of(spread.tied, spread.documents) if spread.tied else "no document"
        yield f"Random draws found more than one optimum on {scope}."
        if spread.tied:
            f1 = spread.f1["conll"].times(100)
            yield f"The choice among optima alone puts CoNLL F between {amount(f1.low)} and {amount(f1.high)}."
    if not analysis.ties:
        return

    tied = {document for ties in analysis.ties for document in ties.documents}
    yield f"On {counted(len(tied))}, solvers reach the same cost with different clusters."
    if analysis.causes:
        by_document = [difference for ties in analysis.ties for difference in ties.documents.values()]
        most_in_document = max(abs(difference or 0) for difference in by_document)
        most_in_corpus = max(abs(ties.corpus or 0) for ties in analysis.ties)
        yield (
            f"That moves CoNLL F by up to {amount(100 * most_in_document)} points in a document, "
            f"and by up to {amount(100 * most_in_corpus)} in the corpus."
        )


def effect_of_tuning(sweep: SweepData) -> Iterator[str]:
    """Say what each solver gains by a sweep, which objective suits best, and what is left of the largest difference."""
    gains = {name: tuned.gain for name, tuned in sweep.solvers.items()}
    choice = "A choice of objective and threshold" if sweep.chooses_objective else "A threshold of its own"
    yield from _verdicts(choice, f"held-out {LABELS[sweep.metric]} F", gains)

    # A classic decoder does not look at the objective, so its choice says nothing.
    searchers = [name for name in sweep.solvers if name not in CLASSIC_DECODERS]
    if sweep.chooses_objective and searchers:
        name = max(searchers, key=lambda name: sweep.solvers[name].held_out.value)
        tuned = sweep.solvers[name]
        yield f"The objective that suits best is {tuned.objective} at {tuned.best:g}, with {marked_name(name)}."

    significant = [contrast for contrast in sweep.differences if contrast.at_baseline.is_significant]
    if significant:
        largest = max(significant, key=lambda contrast: abs(contrast.at_baseline.value))
        before = signed(100 * largest.at_baseline.value)
        after = signed(100 * largest.held_out.value)
        doubt = "" if largest.held_out.is_significant else ", which is not significant"
        yield (
            f"The largest difference, {marked_name(largest.first)} minus {marked_name(largest.second)}, "
            f"goes from {before} to {after}{doubt}."
        )


def _gap_ranges(analysis: Analysis) -> Iterator[str]:
    """Without a proved optimum, say between which bounds each solver's gap lies."""
    ranges = []
    for name, totals in analysis.totals.items():
        if totals.gap_lower is not None:
            bounds = f"between {amount(totals.gap_lower)} and {amount(totals.gap_upper)}"
            scope = where_consistent(totals.consistent, analysis.solvable)
            ranges.append(f"{bounds} for {marked_name(name)}{scope}")
    if ranges:
        yield f"The gap lies {listed(ranges)}."


def _f_differences(analysis: Analysis, name: str, left_out: Collection[str]) -> dict[str, Estimate]:
    """Return, by other solver, the difference in CoNLL F from this one. Its sign may be either way round."""
    differences = {}
    for difference in analysis.differences:
        if not difference.f1 or name not in (difference.first, difference.second):
            continue
        other = difference.second if difference.first == name else difference.first
        if other not in left_out:
            differences[other] = difference.f1["conll"]
    return differences


def _verdicts(cause: str, measure: str, changes: dict[str, Estimate]) -> Iterator[str]:
    """Yield a sentence each for the solvers for which `cause` raises `measure`, lowers it, or does neither clearly."""
    significant = [name for name, change in changes.items() if change.is_significant]
    solvers_by_verb = {
        "raises": [name for name in significant if changes[name].value > 0],
        "lowers": [name for name in significant if changes[name].value < 0],
        "makes no clear change to": [name for name in changes if name not in significant],
    }
    for verb, names in solvers_by_verb.items():
        if names:
            solvers = listed([_with_change(name, changes[name]) for name in names])
            yield f"{cause} {verb} {measure} for {solvers}."
            # The sentences after the first refer back to it.
            cause = "It"
            measure = "F"


def _with_change(name: str, change: Estimate) -> str:
    """Return the name with its change in points. One that is not clear is given as its interval, if it has one."""
    value, low, high, p = change.times(100)
    if change.is_significant or low is None or high is None or low == high == 0:
        return f"{marked_name(name)} ({signed(value)})"
    if low > 0 or high < 0:  # The interval leaves out 0, so it would look significant.
        return f"{marked_name(name)} ({signed(value)}, but p = {p:.2f})"
    return f"{marked_name(name)} (between {signed(low)} and {signed(high)})"
