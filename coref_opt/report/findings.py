"""The sentences that open the report and the summary. One that calls something higher or lower has a test behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.sweep import SweepData
from coref_opt.analysis.wording import amount, counted, listed, signed, where_consistent
from coref_opt.problem.result import Status
from coref_opt.report import parts, questions
from coref_opt.report.cautions import limits, misfit
from coref_opt.report.phrases import all_of, gap_size, marked_name, some_of
from coref_opt.report.subject import ARGMAX, solvers_that_miss, subject


class Findings(NamedTuple):
    headline: str
    answers: dict[str, str]  # by question
    cautions: list[str]


def findings_of(analysis: Analysis, sweep: SweepData | None) -> Findings:
    """Return what opens the report. A question that the run cannot answer is left out."""
    sentences_by_question = {
        "How far from the optimum?": questions.distance_from_optimum(analysis),
        "Where?": parts.dearest_parts(analysis),
        "Does it matter?": questions.effect_on_f(analysis),
        "Which solver?": questions.best_solver(analysis, is_tuned=sweep is not None),
        "Search or model?": questions.search_or_model(analysis),
        "Do ties matter?": questions.effect_of_ties(analysis),
    }
    if sweep is not None:
        sentences_by_question["With tuned thresholds?"] = questions.effect_of_tuning(sweep)

    answers = {}
    for question, sentences in sentences_by_question.items():
        if paragraph := " ".join(sentences):
            answers[question] = paragraph
    cautions = [*misfit(analysis), *limits(analysis)]
    return Findings(_headline(analysis), answers, cautions)


def opening(analysis: Analysis) -> Iterator[str]:
    """Yield what opens the summary: the headline, its solver's gap, and the effect on F that is still possible."""
    yield f"{_headline(analysis)}."
    if not analysis.proved:
        yield from questions.distance_from_optimum(analysis)
    name = subject(analysis)
    if name is not None:
        yield from _misses(analysis, name)
    yield from parts.dearest_parts(analysis)


def _misses(analysis: Analysis, name: str) -> Iterator[str]:
    faults = _faults(analysis, name)
    if faults:
        yield f"It {listed(faults)}."
    if analysis.totals[name].gap:
        scope = where_consistent(analysis.totals[name].with_gap, analysis.proved)
        yield f"Its gap, which is its cost above the optimum, is {gap_size(analysis, name)}{scope}."

    gain = _gain(analysis, name)
    if gain is None or gain.low is None or gain.high is None:
        return
    if gain.low != 0 or gain.high != 0:
        yield f"The change in F has a 95% interval of {signed(100 * gain.low)} to {signed(100 * gain.high)} points."


def _headline(analysis: Analysis) -> str:
    """Say how often the report's subject misses the optimum and, if that can be tested, what it does to CoNLL F."""
    if not analysis.proved:
        return "No optimum was proved" if analysis.unproved else "No consistent clustering exists"
    noun = "proved document" if analysis.proved < len(analysis.profiles) else "document"
    name = subject(analysis)
    if name is None:
        who = f"{marked_name(ARGMAX)}, the model's own argmax," if solvers_that_miss(analysis) else "Every solver"
        if analysis.parts:
            return f"{who} reaches the optimum in {all_of(analysis.parts.total, 'part')}"
        return f"{who} reaches the optimum on {all_of(analysis.proved, noun)}"

    misses = analysis.proved - analysis.totals[name].at_optimum
    scope = f"on {some_of(misses, analysis.proved, noun)}"
    if analysis.parts and name in analysis.parts.solvers:
        scope = f"in {some_of(parts.missed_parts(analysis, name), analysis.parts.total, 'part')}"
    distance = f"{marked_name(name)} misses the optimum {scope}"
    gain = _gain(analysis, name)
    if gain is None or gain.low is None:
        return distance
    if analysis.is_within_ties(name):
        return f"{distance}, but its CoNLL F lies within the spread over optima"
    if not gain.is_significant:
        return f"{distance}, with no clear effect on CoNLL F"
    verb = "raises" if gain.value > 0 else "lowers"
    return f"{distance}; reaching it {verb} CoNLL F by {amount(100 * abs(gain.value))} points"


def _gain(analysis: Analysis, name: str) -> Estimate | None:
    """Return the CoNLL F that the solver would gain at the optimum, or None if it misses none that has a key."""
    if analysis.causes is None:
        return None
    losses = analysis.causes.solvers[name]
    return losses.gain["conll"] if losses.misses else None


def _faults(analysis: Analysis, name: str) -> list[str]:
    """Word the solver's misses that have no gap: where the optimum is proved, and its answer is invalid or absent."""
    proved = [profile for profile in analysis.profiles if profile.optimum is not None]
    statuses = Counter(profile.entries[name].status for profile in proved)
    faults = []
    if inconsistent := statuses[Status.INCONSISTENT]:
        faults.append(f"breaks a constraint on {counted(inconsistent)}")
    if absent := statuses[Status.UNKNOWN] + statuses[Status.ERROR]:
        faults.append(f"gives no clustering for {counted(absent)}, which is scored as an empty answer")
    return faults
