"""`coref-opt compile`."""

from __future__ import annotations

from typing import Annotated

import typer

_USEFUL_JOBS = 4  # With more, all would wait for the largest kernel.
_JOBS = f"Processes that share the work, of 400 MB each. [default: one a core, up to {_USEFUL_JOBS}]"


def compile(jobs: Annotated[int | None, typer.Option(metavar="N", min=1, help=_JOBS)] = None) -> None:
    """Compile all kernels now, for an image or before timing solvers.

    Otherwise small work runs uncompiled, and large work compiles what it needs.
    """
    from coref_opt.api.compiling import compile_ahead
    from coref_opt.workers.dispatch import usable_cores

    print(f"The machine code is in {compile_ahead(jobs or min(usable_cores(), _USEFUL_JOBS))}")
