"""Compiling every kernel ahead of its use."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from coref_opt.compiled import SWITCH, compiling, is_switched_off
from coref_opt.errors import InputError
from coref_opt.kernels.store import roots
from coref_opt.problem.problem import Problem
from coref_opt.scorers.memory_based.ib1 import Classifier, memorise
from coref_opt.solvers.alternatives.k_best import k_best
from coref_opt.solvers.registry import warm_up_all


def compile_ahead() -> Path:
    """Reach each kernel with a tiny input, since only a call tells its types. Return the machine code's folder."""
    if is_switched_off():
        raise InputError(f"compiling is switched off, by {SWITCH} or NUMBA_DISABLE_JIT")
    _, folder = roots()
    if folder is None:
        raise InputError("no folder for the machine code can be written: name one in NUMBA_CACHE_DIR")
    with compiling("always"):
        warm_up_all()
        k_best(Problem(2, pairs=[(0, 1, 1)]), 2)
        vectors = np.eye(2, dtype=np.int64)
        Classifier(memorise(vectors, vectors), 1).class_counts(vectors)
    return folder
