"""Compiling every kernel ahead of its use. Only a call tells a kernel's types, so each is reached by a tiny input."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from coref_opt.compiling.cache import roots
from coref_opt.compiling.kernels import SWITCH, compiling, is_switched_off
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import Problem
from coref_opt.scorers.memory_based.ib1 import Classifier, memorise
from coref_opt.solvers.alternatives.k_best import k_best
from coref_opt.solvers.dense import search as dense_search
from coref_opt.solvers.pricing import search as pricing_search
from coref_opt.solvers.registry import solve
from coref_opt.workers.dispatch import Workers


def compile_ahead(jobs: int = 1) -> Path:
    """Compile what is not on disk yet, and return the machine code's folder."""
    if is_switched_off():
        raise InputError(f"compiling is switched off, by {SWITCH} or NUMBA_DISABLE_JIT")
    _, folder = roots()
    if folder is None:
        raise InputError("no folder for the machine code can be written: name one in NUMBA_CACHE_DIR")
    # The largest kernel goes first. Those that need it go last, since they would wait for it.
    warm_ups: list[Callable[[], object]] = [
        partial(_solve_wheel, "balas"),
        partial(_solve_wheel, "beam"),
        partial(_solve_wheel, "left-to-right"),
        partial(_solve_wheel, "average-link"),
        partial(_solve_wheel, "best-first"),
        partial(_solve_ranked_wheel, "beam-strict"),
        partial(_solve_ranked_wheel, "ilp"),
        partial(_solve_ranked_wheel, "exact"),
        dense_search.warm_up,
        pricing_search.warm_up,
        _classify,
        partial(_solve_wheel, "ilp"),
        _solve_long_chain,
        _list_two_best,
    ]
    Workers(jobs).map(_run_compiled, warm_ups)
    return folder


def _run_compiled(warm_up: Callable[[], object]) -> None:
    with compiling("always"):
        warm_up()


def _solve_wheel(solver: str) -> None:
    """An odd wheel is settled only by the last kind of cutting plane."""
    spokes = [(i, 5, 0.9 + i / 997) for i in range(5)]
    rim = [(i, (i + 1) % 5) for i in range(5)]
    solve(Problem(6, pairs=spokes, exclusive=rim), solver)


def _solve_ranked_wheel(solver: str) -> None:
    """Here the hub comes first, so that the mentions on the rim choose it."""
    spokes = [(0, i + 1, 1 + i / 997) for i in range(5)]
    rim = [(i + 1, (i + 1) % 5 + 1) for i in range(5)]
    solve(Problem(6, logits=spokes, exclusive=rim, objective="ranking"), solver)


def _solve_long_chain() -> None:
    """This component is too large for all its disagreements and unlisted pairs to be written out."""
    size = 5000
    links = [(i - 1, i, 1) for i in range(1, size)]
    solve(Problem(size, pairs=links, agree={"number": [0] * size}, objective="average"), "local-search")


def _list_two_best() -> None:
    k_best(Problem(2, pairs=[(0, 1, 1)]), 2)


def _classify() -> None:
    vectors = np.eye(2, dtype=np.int64)
    Classifier(memorise(vectors, vectors), 1).class_counts(vectors)
