"""The sentences that open the report and the summary. One that calls something higher or lower has a test behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.analysis.wording import amount, counted, listed, signed, where_consistent
from coref_opt.comparison.plan import PROVER
from coref_opt.metrics.scores import LABELS
from coref_opt.plumbing.errors import printable
from coref_opt.problem.result import Status
from coref_opt.solvers.registry import CLASSIC_DECODERS

NAME_START, NAME_END = "\x02", "\x03"
"""These enclose a name, for the page to set it off. No name holds them, since names are made printable."""

COMMAND_START, COMMAND_END = "\x0e", "\x0f"
"""Likewise for a command, which is there to be copied."""

_ARGMAX = "best-first"


class Findings(NamedTuple):
    headline: str
    answers: dict[str, str]  # by question
    cautions: list[str]


def findings_of(analysis: Analysis, sweep: SweepData | None) -> Findings:
    answers = {
        "How far from the optimum?": _distance(analysis),
        "Does it matter?": _effect(analysis),
        "Which solver?": _ranking(analysis, is_tuned=sweep is not None),
        "Search or model?": _blame(analysis),
        "Do ties matter?": _ties(analysis),
        "With tuned thresholds?": _tuning(sweep) if sweep else (),
    }
    paragraphs = {question: " ".join(sentences) for question, sentences in answers.items()}
    given = {question: text for question, text in paragraphs.items() if text}
    return Findings(_headline(analysis), given, [*misfit(analysis), *_cautions(analysis)])


def opening(analysis: Analysis) -> Iterator[str]:
    """Yield the headline, with the size of its solver's gap and of the effect that is still possible."""
    yield f"{_headline(analysis)}."
    if not analysis.proved:
        yield from _distance(analysis)
    if name := subject(analysis):
        statuses = Counter(profile.entries[name].status for profile in analysis.profiles if profile.optimum is not None)
        faults = {
            "breaks a constraint on {}": statuses[Status.INCONSISTENT],
            "has no clustering of {}, which scores as empty": statuses[Status.UNKNOWN] + statuses[Status.ERROR],
        }
        if told := listed([words.format(counted(count)) for words, count in faults.items() if count]):
            yield f"It {told}."
        if analysis.totals[name].gap:
            yield f"The gap, which is the cost above the optimum, is {_excess(analysis, name)}."
        gain = analysis.causes.solvers[name].gain["conll"] if analysis.causes else None
        if gain and gain.low is not None and gain.high is not None and (gain.low or gain.high):
            low, high = signed(100 * gain.low), signed(100 * gain.high)
            cause = "Reaching the optimum" if told else "Closing it"
            yield f"{cause} changes F by {low} to {high} points (95% interval)."


def subject(analysis: Analysis) -> str | None:
    """Return the solver whose misses are the finding. None are, if a ranking model's own decoder has none."""
    missing = _missing(analysis)
    if not missing or (analysis.settings.is_built_in(missing[0]) and _is_argmax_optimal(analysis)):
        return None
    return missing[0]


def _is_argmax_optimal(analysis: Analysis) -> bool:
    settings, argmax = analysis.settings, analysis.totals.get(_ARGMAX)
    is_ranked = settings.objective == "ranking" and not settings.has_only_weights and settings.is_built_in(_ARGMAX)
    return is_ranked and argmax is not None and argmax.at_optimum == analysis.proved


def misfit(analysis: Analysis, folder: str = "DIR") -> Iterator[str]:
    """Yield the signs that the optimum is that of the wrong problem, and the command that finds out."""
    settings, losses = analysis.settings, analysis.causes.solvers if analysis.causes else {}
    gains = {
        name: losses[name].gain["conll"] for name in losses if name in CLASSIC_DECODERS and settings.is_built_in(name)
    }
    ahead = {name: -gain.value for name, gain in gains.items() if gain.is_significant and gain.value < 0}
    is_plain = settings.objective not in ("ranking", "consensus")
    looks_ranked = is_plain and 2 * sum(profile.looks_ranked for profile in analysis.profiles) > len(analysis.profiles)
    suited = ("all", "ranking", "consensus") if looks_ranked or not is_plain else ("positive", "all", "log-odds")
    tried = ",".join(objective for objective in suited if objective != settings.objective)
    name = max(ahead, key=lambda name: ahead[name], default=_ARGMAX)
    # The run's own solvers may need their whole time limit under the other objectives.
    words = f"coref-opt report {folder} --sweep --objectives {tried} --solvers {name},{PROVER}"
    command = f"{COMMAND_START}{printable(words)}{COMMAND_END}"
    can_sweep = analysis.causes is not None and sum(analysis.causes.key.values()) > 1 and not settings.has_only_weights
    if ahead:
        finding = (
            f"{_name(name)} scores {amount(100 * ahead[name])} points of CoNLL F above the optimum, so the objective "
            "or the constraints do not fit these scores."
        )
        breaks_some = analysis.totals[name].statuses[Status.INCONSISTENT] and settings.setup
        checks = ["compare again with --constraints none"] if breaks_some else []
        checks += [f"try other objectives and thresholds: {command}"] * can_sweep
        yield finding + f" To find out, {', and '.join(checks)}." * bool(checks)
    if looks_ranked:
        hint = "" if ahead else f" To try them: {command}." if can_sweep else " To try one, compare with --objective."
        yield f"These look like a ranking model's scores, which the objectives ranking and consensus suit.{hint}"


def _headline(analysis: Analysis) -> str:
    if not analysis.proved:
        return "No optimum was proved" if analysis.unproved else "No consistent clustering exists"
    scope = "proved document" if analysis.proved < len(analysis.profiles) else "document"
    if (name := subject(analysis)) is None:
        who = f"{_name(_ARGMAX)}, the model's own argmax," if _missing(analysis) else "Every solver"
        return f"{who} reaches the optimum on {_all(analysis.proved, scope)}"
    misses = analysis.proved - analysis.totals[name].at_optimum
    distance = f"{_name(name)} misses the optimum on {_share(misses, analysis.proved, scope)}"
    if analysis.causes is None or not analysis.causes.solvers[name].misses:
        return distance
    gain = analysis.causes.solvers[name].gain["conll"]
    if gain.low is None:
        return distance
    if analysis.is_within_ties(name):
        return f"{distance}, but its CoNLL F lies within the spread over optima"
    if not gain.is_significant:
        return f"{distance}, with no clear effect on CoNLL F"
    verb = "raises" if gain.value > 0 else "lowers"
    return f"{distance}; reaching it {verb} CoNLL F by {amount(100 * abs(gain.value))} points"


def _missing(analysis: Analysis) -> list[str]:
    """Return the solvers that miss an optimum: first the user's own, then those with plain search errors."""
    settings, totals = analysis.settings, analysis.totals

    def rank(name: str) -> tuple[bool, bool, int, float, int]:
        own, is_blind = totals[name], name in settings.other_objective
        # Of those that do not search for this optimum, the dearest would be a straw man.
        cost = (own.cost or 0) if is_blind or name in CLASSIC_DECODERS else 0
        return settings.is_built_in(name), is_blind, -own.with_gap, cost, own.at_optimum

    return sorted((name for name in totals if totals[name].at_optimum < analysis.proved), key=rank)


def _distance(analysis: Analysis) -> Iterator[str]:
    if not analysis.proved:
        if brackets := [
            f"between {amount(own.gap_lower)} and {amount(own.gap_upper)} for {_name(name)}"
            + where_consistent(own.consistent, analysis.solvable)
            for name, own in analysis.totals.items()
            if own.gap_lower is not None
        ]:
            yield f"The gap lies {listed(brackets)}."
        return
    missing = _missing(analysis)
    if excesses := [_excess(analysis, name) for name in missing if analysis.totals[name].gap]:
        yield f"The cost lies above the optimum by {listed(excesses)}."
    if exact := [name for name in analysis.totals if name not in missing]:
        extent = "wherever it is proved" if analysis.unproved else "every time"
        yield f"{_names(exact)} {'reach' if len(exact) > 1 else 'reaches'} the optimum {extent}."
    broken = {name: own.statuses[Status.INCONSISTENT] for name, own in analysis.totals.items()}
    if counts := [f"{_name(name)} on {counted(count)}" for name, count in broken.items() if count]:
        yield f"Constraints are broken by {listed(counts)}."


def _excess(analysis: Analysis, name: str) -> str:
    totals, share = analysis.totals[name], analysis.totals[name].relative_gap
    excess = amount(totals.gap) if share is None else f"{amount(100 * share)}%"
    return f"{excess} for {_name(name)}{where_consistent(totals.with_gap, analysis.proved)}"


def _effect(analysis: Analysis) -> Iterator[str]:
    if analysis.causes is None:
        yield "There is no key, so the effect on F is unknown."
        return
    losses = analysis.causes.solvers
    gains = {name: losses[name].gain["conll"] for name in _missing(analysis) if losses[name].misses}
    if level := [name for name in gains if analysis.is_within_ties(name)]:
        yield f"The CoNLL F of {_names(level)} lies within the spread over optima, so no gain is claimed."
        gains = {name: gain for name, gain in gains.items() if name not in level}
    if any(gain.low is None for gain in gains.values()):
        changes = listed([_with_change(name, gain) for name, gain in gains.items()])
        yield f"Reaching the optimum changes CoNLL F for {changes}. One document allows no test."
    else:
        yield from _verdicts("Reaching the optimum", "CoNLL F", gains)


def _verdicts(cause: str, measure: str, changes: dict[str, Estimate]) -> Iterator[str]:
    clear = {name: change for name, change in changes.items() if change.is_significant}
    groups = {
        "raises": [name for name in clear if clear[name].value > 0],
        "lowers": [name for name in clear if clear[name].value < 0],
        "makes no clear change to": [name for name in changes if name not in clear],
    }
    for verb, names in groups.items():
        if names:
            solvers = listed([_with_change(name, changes[name]) for name in names])
            yield f"{cause} {verb} {measure} for {solvers}."
            cause, measure = "It", "F"


def _ranking(analysis: Analysis, *, is_tuned: bool) -> Iterator[str]:
    f1 = {name: own.f1["conll"] for name, own in analysis.intervals.items() if own.f1}
    if len(f1) < 2:
        return
    best = max(f1, key=lambda name: f1[name].value)
    level = [name for name in f1 if f1[name].value == f1[best].value]
    have = "share" if len(level) > 1 else "has"
    yield f"{_names(level)} {have} the highest CoNLL F, {amount(100 * f1[best].value)}."
    if tied := [name for name in f1 if name not in level and all(map(analysis.is_within_ties, (best, name)))]:
        yield f"The lead over {_names(tied)} lies within the spread over optima."
    leads = {
        first if second == best else second: lead["conll"]
        for first, second, _, lead in analysis.differences
        if lead and best in (first, second) and not {first, second} <= {*level, *tied}
    }
    if close := [name for name, lead in leads.items() if not lead.is_significant]:
        rest = ", unlike that over the rest" * (len(close) < len(leads))
        yield f"The lead over {_names(close)} is not significant{rest}."
    elif leads:
        yield f"The lead over {'the rest' if tied else 'each other solver'} is significant."
    if len(close) < len(leads) and not is_tuned and not analysis.settings.has_only_weights:
        yield "A sweep of thresholds may change that."


def _blame(analysis: Analysis) -> Iterator[str]:
    if analysis.causes is None:
        return
    verdicts = analysis.causes.key
    keyed = sum(verdicts.values())
    wording = {
        "optimal": "is optimal",
        "dearer": "costs more than a solver's answer",
        "inconsistent": "breaks a constraint",
    }
    if parts := [f"{words} on {_share(verdicts[kind], keyed)}" for kind, words in wording.items() if verdicts[kind]]:
        yield f"The key {listed(parts)}."
    name = subject(analysis) or max(analysis.totals, key=lambda name: analysis.totals[name].at_optimum)
    loss = analysis.causes.solvers[name].model.value
    if loss > 0 and not analysis.unproved:
        lost = f"{amount(100 * loss)} points to the scores and constraints"
        yield f"With a perfect search, {_name(name)} would still lose {lost}."


def _ties(analysis: Analysis) -> Iterator[str]:
    if spread := analysis.spread:
        _, low, high, _ = spread.f1["conll"].times(100)
        scope = _share(spread.tied, spread.documents) if spread.tied else "no document"
        yield f"Random draws found more than one optimum on {scope}."
        if spread.tied:
            yield f"The choice among optima alone puts CoNLL F between {amount(low)} and {amount(high)}."
    if not analysis.ties:
        return
    tied = {document for ties in analysis.ties for document in ties.documents}
    yield f"On {counted(len(tied))}, solvers reach the same cost with different clusters."
    if analysis.causes:
        largest = max(abs(ties.largest[1] or 0) for ties in analysis.ties)
        corpus = max(abs(ties.corpus or 0) for ties in analysis.ties)
        yield (
            f"That moves CoNLL F by up to {amount(100 * largest)} points in a document, "
            f"and by up to {amount(100 * corpus)} in the corpus."
        )


def _tuning(sweep: SweepData) -> Iterator[str]:
    gains = {name: tuned.gain for name, tuned in sweep.solvers.items()}
    choice = "A choice of objective and threshold" if sweep.chooses_objective else "A threshold of its own"
    yield from _verdicts(choice, f"held-out {LABELS[sweep.metric]} F", gains)
    # A classic decoder does not look at the objective, so its choice says nothing.
    if sweep.chooses_objective and (searchers := [name for name in sweep.solvers if name not in CLASSIC_DECODERS]):
        name = max(searchers, key=lambda name: sweep.solvers[name].held_out.value)
        top = sweep.solvers[name]
        yield f"The objective that suits best is {top.objective} at {top.best:g}, with {_name(name)}."
    if clear := [contrast for contrast in sweep.differences if contrast.at_baseline.is_significant]:
        first, second, before, after = max(clear, key=lambda contrast: abs(contrast.at_baseline.value))
        doubt = "" if after.is_significant else ", which is not significant"
        yield (
            f"The largest difference, {_name(first)} less {_name(second)}, "
            f"goes from {signed(100 * before.value)} to {signed(100 * after.value)}{doubt}."
        )


def _cautions(analysis: Analysis) -> Iterator[str]:
    documents = len(analysis.profiles)
    if analysis.unproved and analysis.proved:
        yield f"Gaps leave out {_share(analysis.unproved, documents)}, where no optimum is proved."
    if analysis.infeasible:
        yield f"No consistent clustering exists for {_share(analysis.infeasible, documents)}."
    for status, words in ((Status.ERROR, "failed"), (Status.UNKNOWN, "gave no clustering")):
        for name, totals in analysis.totals.items():
            if count := totals.statuses[status]:
                yield f"{_name(name)} {words} on {counted(count)}, which counts as an empty answer."
    if blind := analysis.settings.other_objective:
        yield f"More than the links is priced, so the gap of {_names(blind)} is not search error alone."
    if analysis.causes and (keyed := sum(analysis.causes.key.values())) < documents:
        yield f"F-scores cover the {keyed:,} of {documents:,} documents that have a key."


def _with_change(name: str, change: Estimate) -> str:
    """Give a change that is not clear as its interval, which tells how large it could be."""
    value, low, high, p = change.times(100)
    if change.is_significant or low is None or high is None or low == high == 0:
        return f"{_name(name)} ({signed(value)})"
    if low > 0 or high < 0:
        return f"{_name(name)} ({signed(value)}, but p = {p:.2f})"
    return f"{_name(name)} (between {signed(low)} and {signed(high)})"


def _share(count: int, total: int, noun: str = "document") -> str:
    return _all(total, noun) if count == total else f"{count:,} of {counted(total, noun)}"


def _all(total: int, noun: str) -> str:
    return f"the one {noun}" if total == 1 else f"both {noun}s" if total == 2 else f"all {counted(total, noun)}"


def _names(names: Iterable[str]) -> str:
    return listed([_name(name) for name in names])


def _name(name: str) -> str:
    return f"{NAME_START}{printable(name)}{NAME_END}"
