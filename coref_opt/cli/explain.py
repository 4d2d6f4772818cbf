"""`coref-opt explain`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.plumbing.errors import InputError

_SOLVERS = "One or two solvers, or key. [default: the one with the largest gap, and the optimum]"


def explain(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of compare.")],
    document: Annotated[
        str | None, typer.Argument(metavar="[DOCUMENT]", help="The document's id, unless the run has only one.")
    ] = None,
    solvers: Annotated[str | None, typer.Option(metavar="A,B", help=_SOLVERS)] = None,
) -> None:
    """Show the links on which two solvers differ, what each costs, and the constraint behind it.

    For an infeasible problem, show a small set of constraints that conflict.
    """
    from coref_opt.api import explanation
    from coref_opt.api.comparison import read_results

    names = [] if solvers is None else [name.strip() for name in solvers.split(",")]
    if len(names) > 2 or not all(names):
        raise InputError(f"--solvers takes one name or two, not {solvers!r}")
    print(explanation.explain(read_results(folder), document, *names))
