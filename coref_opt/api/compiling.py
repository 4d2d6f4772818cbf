"""Compiling every kernel ahead of its use."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from coref_opt.compiling.kernels import SWITCH, compiling, is_switched_off
from coref_opt.compiling.store import roots
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import Problem
from coref_opt.scorers.memory_based.ib1 import Classifier, memorise
from coref_opt.solvers.alternatives.k_best import k_best
from coref_opt.solvers.registry import warm_up_all
from coref_opt.workers.dispatch import Workers


def compile_ahead(jobs: int = 1) -> Path:
    """Compile what is not on disk yet, and return the machine code's folder."""
    if is_switched_off():
        raise InputError(f"compiling is switched off, by {SWITCH} or NUMBA_DISABLE_JIT")
    _, folder = roots()
    if folder is None:
        raise InputError("no folder for the machine code can be written: name one in NUMBA_CACHE_DIR")
    if jobs > 1:
        Workers(jobs).map(_reach_every_kernel, ["shared"] * jobs)
    _reach_every_kernel("always")
    return folder


def _reach_every_kernel(mode: str) -> None:
    """Tiny inputs are needed, since only a call tells a kernel's types."""
    with compiling(mode):
        warm_up_all()
        k_best(Problem(2, pairs=[(0, 1, 1)]), 2)
        vectors = np.eye(2, dtype=np.int64)
        Classifier(memorise(vectors, vectors), 1).class_counts(vectors)
