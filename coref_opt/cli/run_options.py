"""What `compare` and `solve` share: their options, and who does the work."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from coref_opt.plumbing.errors import warn

if TYPE_CHECKING:
    from coref_opt.comparison.sources import Source
    from coref_opt.workers.dispatch import Workers

_DECISIONS = "A file of questions with answers: yes joins two mentions, and no keeps them apart. Repeatable."

ThresholdOption = Annotated[float, typer.Option(metavar="T", help="The probability at which a link starts.")]
DecisionsOption = Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_DECISIONS)]
JobsOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Worker processes on this machine. [default: 1]")
]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")]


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
