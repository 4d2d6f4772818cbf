"""`coref-opt compile`."""

from __future__ import annotations


def compile() -> None:
    """Compile all kernels now, for an image or before timing solvers.

    Otherwise small work runs uncompiled, and large work compiles what it needs.
    """
    from coref_opt.api.compiling import compile_ahead

    print(f"The machine code is in {compile_ahead()}")
