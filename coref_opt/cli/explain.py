"""`coref-opt explain`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from coref_opt.plumbing.errors import InputError

_SOLVERS = (
    "The two solvers to set side by side. Name only one to set it beside the optimum. The name 'key' stands for the "
    "correct clusters. [default: the solver with the largest gap to the optimum]"
)


def explain(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of results that compare wrote.")],
    document: Annotated[
        str | None, typer.Argument(metavar="DOCUMENT", help="The document's id. Leave it out if there is only one.")
    ] = None,
    solvers: Annotated[str | None, typer.Option(metavar="A,B", help=_SOLVERS)] = None,
) -> None:
    """Show where two solvers differ on one document, and why.

    It lists the pairs of mentions that only one of them joins, what each pair costs, and any constraint that is
    involved. If no clustering can keep all of the document's constraints, it shows a few that conflict.

    \b
    Example:
      coref-opt explain run chess-final --solvers beam,ilp
    """
    from coref_opt.api import explanation
    from coref_opt.api.comparison import read_results

    names = [] if solvers is None else [name.strip() for name in solvers.split(",")]
    if len(names) > 2 or not all(names):
        raise InputError(f"--solvers takes one name or two, not {solvers!r}")
    print(explanation.explain(read_results(folder), document, *names))
