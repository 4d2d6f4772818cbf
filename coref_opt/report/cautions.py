"""The cautions of a report: signs that the wrong problem was solved, and what the figures leave out."""

from __future__ import annotations

from collections.abc import Iterator

from coref_opt.analysis.summary import Analysis
from coref_opt.analysis.wording import amount, counted
from coref_opt.comparison.plan import PROVER
from coref_opt.problem.objectives import FOR_RANKING_MODELS
from coref_opt.problem.result import Status
from coref_opt.report.parts import dominant_part
from coref_opt.report.phrases import marked_command, marked_name, marked_names, some_of
from coref_opt.report.subject import ARGMAX
from coref_opt.solvers.registry import CLASSIC_DECODERS

_AVERAGE_MAY_SUIT = (
    "Under this objective, a pair that the table does not list is free to join. If pairs were left out because they "
    f"are unlikely to match, or if most scores are near 0 or 1, compare with {marked_command('--objective average')}."
)


def misfit(analysis: Analysis, folder: str = "DIR") -> Iterator[str]:
    """Yield the signs that the optimum is that of the wrong problem, and the command that finds out.

    One sign is a classic decoder whose F is above the optimum's. The other is a ranking model's scores under an
    objective that reads them pair by pair. The command stands once, after the first. A table with ids is also told
    when the objective `average` would suit it.
    """
    leads = _leads_over_optimum(analysis)
    decoder = max(leads, key=lambda name: leads[name], default=ARGMAX)
    command = _sweep_command(analysis, folder, decoder) if _can_sweep(analysis) else None
    if leads:
        yield _decoder_is_ahead(analysis, decoder, leads[decoder], command)
    if _misreads_ranking_scores(analysis):
        sign = "These look like a ranking model's scores, which the objectives ranking and consensus suit."
        if leads:
            yield sign
        elif command:
            yield f"{sign} To try them: {command}."
        else:
            yield f"{sign} To try one, compare with --objective."
    if analysis.has_names and analysis.settings.objective != "average" and not analysis.settings.has_only_weights:
        yield _AVERAGE_MAY_SUIT


def limits(analysis: Analysis) -> Iterator[str]:
    """Yield what the figures leave out, or count in a way that the reader might not expect."""
    documents = len(analysis.profiles)
    if analysis.unproved and analysis.proved:
        yield f"Gaps leave out {some_of(analysis.unproved, documents)}, where no optimum is proved."
    if analysis.infeasible:
        yield f"No consistent clustering exists for {some_of(analysis.infeasible, documents)}."
    for status, words in ((Status.ERROR, "failed"), (Status.UNKNOWN, "gave no clustering")):
        for name, totals in analysis.totals.items():
            if count := totals.statuses[status]:
                yield f"{marked_name(name)} {words} on {counted(count)}, which counts as an empty answer."
    if analysis.settings.other_objective:
        names = marked_names(analysis.settings.other_objective)
        yield f"Not every solver tries to minimise this objective, so more search need not close the gap of {names}."
    yield from dominant_part(analysis)
    keyed = _keyed_documents(analysis)
    if 0 < keyed < documents:
        yield f"F-scores cover the {keyed:,} of {documents:,} documents that have a key."


def _leads_over_optimum(analysis: Analysis) -> dict[str, float]:
    """Return the classic decoders whose CoNLL F is significantly above the optimum's, each with its lead."""
    if analysis.causes is None:
        return {}
    leads = {}
    for name, losses in analysis.causes.solvers.items():
        is_classic = name in CLASSIC_DECODERS and analysis.settings.is_built_in(name)
        gain = losses.gain["conll"]
        if is_classic and gain.is_significant and gain.value < 0:
            leads[name] = -gain.value
    return leads


def _decoder_is_ahead(analysis: Analysis, decoder: str, lead: float, command: str | None) -> str:
    """Word a decoder's lead over the optimum, with the checks that can tell its cause."""
    sign = (
        f"{marked_name(decoder)} scores {amount(100 * lead)} points of CoNLL F above the optimum, so the objective "
        "or the constraints do not fit these scores."
    )
    checks = []
    breaks_constraints = analysis.totals[decoder].statuses[Status.INCONSISTENT] > 0
    if breaks_constraints and analysis.settings.setup:  # Only a run that made its own problems has that flag.
        checks.append("compare again with --constraints none")
    if command:
        checks.append(f"try other objectives and thresholds: {command}")
    if not checks:
        return sign
    return f"{sign} To find out, {', and '.join(checks)}."


def _misreads_ranking_scores(analysis: Analysis) -> bool:
    """Tell whether most documents seem to have a ranking model's scores, though the objective is not for these."""
    if analysis.settings.objective in FOR_RANKING_MODELS:
        return False
    ranked = sum(profile.looks_ranked for profile in analysis.profiles)
    return ranked > len(analysis.profiles) / 2


def _can_sweep(analysis: Analysis) -> bool:
    """A sweep needs scores that a threshold can shift, and two documents or parts with a key, to hold one out."""
    needed = 1 if analysis.parts else 2
    return _keyed_documents(analysis) >= needed and not analysis.settings.has_only_weights


def _sweep_command(analysis: Analysis, folder: str, decoder: str) -> str:
    """Return the command that tries the other objectives that suit these scores."""
    own = analysis.settings.objective
    if own in FOR_RANKING_MODELS or _misreads_ranking_scores(analysis):
        suited = ["all", *FOR_RANKING_MODELS]
    else:
        suited = ["positive", "all", "log-odds"]
    if analysis.has_names:
        suited.append("average")
    others = ",".join(objective for objective in suited if objective != own)
    # The run's own solvers may need their whole time limit under the other objectives, so two quick ones are named.
    return marked_command(f"coref-opt report {folder} --sweep --objectives {others} --solvers {decoder},{PROVER}")


def _keyed_documents(analysis: Analysis) -> int:
    return 0 if analysis.causes is None else sum(analysis.causes.key.values())
