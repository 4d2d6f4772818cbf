"""What the commands that solve share: their options, and who does the work."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from coref_opt.cli.help import Heading, option
from coref_opt.plumbing.errors import warn

if TYPE_CHECKING:
    from coref_opt.comparison.sources import Source
    from coref_opt.workers.dispatch import Workers

INPUTS_HELP = (
    "Tables of scores (such as a CSV file with the columns id1,id2,probability), problem files written by build or "
    "combine, annotated corpora, graphs in the CP-Lib or PACE format, or folders of these."
)
THRESHOLD_HELP = "A score speaks for joining two mentions if their probability is at least T."
# A paragraph that begins with \b keeps its lines. These fit beside the options at 80 columns.
_OBJECTIVES = """\b
positive   counts only the pairs whose probability
           reaches the threshold
all        counts every pair that has a score
log-odds   is those pairs' negative log-likelihood
average    gives a pair without a score the
           probability 0; this suits records, and
           mentions across documents
ranking    is a mention-ranking model's own cost
consensus  is the expected number of wrong pairs
           under a mention-ranking model"""
_SOLVERS = """\b
These prove the optimum:
  exact (the fastest), balas, ilp, ilp-full
These search for a good clustering, without proof:
  local-search, beam, beam-strict, balas-first,
  left-to-right, average-link
These follow the links, and ignore constraints:
  aggressive-merge, best-first, closest-first"""
_DECISIONS = (
    "A file that solve --questions wrote, with a person's answers filled in. Yes joins the two mentions, and no "
    "keeps them apart. Give the option once for each file."
)
_JOBS = "How many processes work at once on this machine. [default: 1]"
_SCHEDULER = "Send the work to the Dask cluster whose scheduler has this address."

ThresholdOption = Annotated[float, option("T", THRESHOLD_HELP, Heading.SOLVING)]
DecisionsOption = Annotated[list[Path] | None, option("FILE", _DECISIONS, Heading.SOLVING)]
JobsOption = Annotated[int | None, option("N", _JOBS, Heading.WORKERS, least=1)]
SchedulerOption = Annotated[str | None, option("ADDRESS", _SCHEDULER, Heading.WORKERS)]


def objective_help(default: str) -> str:
    """Return the help of `--objective`, with what the command says about its default."""
    return f"How the cost of a clustering is counted.\n\n{_OBJECTIVES}\n\n{default}"


def solver_help(opening: str, ending: str = "") -> str:
    """Return the list of solvers, between what the command has to say about them."""
    return f"{opening}\n\n{_SOLVERS}\n\nA solver's options follow colons, as in beam:width=4. {ending}"


def chosen_workers(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    """Return the workers of the cluster, or else processes on this machine."""
    from coref_opt.workers.dask_cluster import cluster_workers
    from coref_opt.workers.dispatch import Workers

    if scheduler is None:
        return nullcontext(Workers(jobs or 1))
    if jobs is not None:
        warn("--jobs has no effect with --scheduler: all the cluster's workers are used")
    return cluster_workers(scheduler)


def decided(source: Source, decisions: list[Path] | None) -> Source:
    """Return the source with the answers in these files as constraints."""
    if not decisions:
        return source
    from coref_opt.deciding.source import DecidedSource

    return DecidedSource(source, decisions)
