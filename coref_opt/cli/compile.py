"""`coref-opt compile`."""

from __future__ import annotations

from typing import Annotated

import typer

_USEFUL_JOBS = 4  # With more, all would wait for the largest kernel.
_JOBS = f"How many processes compile at once. Each needs 400 MB. [default: one per core, up to {_USEFUL_JOBS}]"


def compile(jobs: Annotated[int | None, typer.Option(metavar="N", min=1, help=_JOBS)] = None) -> None:
    """Compile the solvers to machine code now.

    This is optional: small problems are solved without compiling, and large ones compile what they need, once.
    Run it before you time the solvers, or when you build a container image.
    """
    from coref_opt.api.compiling import compile_ahead
    from coref_opt.workers.dispatch import usable_cores

    print(f"The machine code is in {compile_ahead(jobs or min(usable_cores(), _USEFUL_JOBS))}")
