"""The solvers by name, their options, and the harness that times and judges a run."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from numbers import Real
from typing import NamedTuple, TypeAlias

from coref_opt.errors import InputError, check_choice
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.pricing import clusters_of, labels_of
from coref_opt.problem.problem import Clusters, Problem
from coref_opt.problem.result import Result, Status, judge
from coref_opt.solvers.outcome import Outcome

Decoder: TypeAlias = Callable[[Problem], Clusters]
Options: TypeAlias = Mapping[str, int | str]

DEFAULT_TIME_LIMIT = 60.0
_WARM_UP_SECONDS = 3600


class _Kind(NamedTuple):
    function: str  # imported on first use
    options: Mapping[str, range | tuple[str, ...]] = {}
    proves: bool = False
    ignores_objective: bool = False
    falls_back_on: str = ""  # a solver whose kernels it may need, though its own warm-up does not


_BEAM_OPTIONS: Mapping[str, range | tuple[str, ...]] = {
    "width": range(1, 100_001),
    "order": ("balas", "reversed", "text"),
}

_KINDS = {
    "beam": _Kind("beam.beam", _BEAM_OPTIONS, ignores_objective=True),
    "beam-strict": _Kind("beam.beam_strict", _BEAM_OPTIONS),
    "balas": _Kind("exact.balas", proves=True, falls_back_on="balas-first"),
    "balas-first": _Kind("greedy.balas_first", ignores_objective=True),
    "ilp": _Kind("exact.ilp", proves=True, falls_back_on="balas-first"),
    "ilp-full": _Kind("textbook.solver.ilp_full", {"backend": ("cbc", "cp-sat")}, proves=True),
    "exact": _Kind("exact.exact", proves=True, falls_back_on="ilp"),
    "local-search": _Kind("local_search.local_search", falls_back_on="balas-first"),
    "aggressive-merge": _Kind("classic.aggressive_merge", ignores_objective=True),
    "best-first": _Kind("classic.best_first", ignores_objective=True),
    "closest-first": _Kind("classic.closest_first", ignores_objective=True),
}


@dataclass(frozen=True)
class Solver:
    """One of our solvers with its options, or a user's function."""

    name: str
    method: str | Decoder
    options: Options = field(default_factory=dict)

    @property
    def proves(self) -> bool:
        """Whether this solver can prove an optimum."""
        return isinstance(self.method, str) and _KINDS[self.method].proves

    def minimises(self, objective: str) -> bool:
        """False if this solver looks at links alone, while `objective` prices other pairs too."""
        is_blind = isinstance(self.method, str) and _KINDS[self.method].ignores_objective
        return objective == "positive" or not is_blind

    def run(self, problem: Problem, time_limit: float = DEFAULT_TIME_LIMIT) -> Result:
        """Solve, then price and verify the answer. Only the solving is timed."""
        check_time_limit(time_limit)
        try:
            if isinstance(self.method, str):
                function = _ready(self.method, tuple(self.options.items()))
            else:
                function = partial(_decode, self.method)
            start = time.perf_counter()
            outcome = function(problem, start + time_limit)
            return _judge(problem, outcome, time.perf_counter() - start)
        except SystemError as error:
            # This is how numba reports a Ctrl-C that comes while a kernel returns.
            if _was_interrupted(error):
                raise KeyboardInterrupt from None
            raise


def solve(
    problem: Problem,
    solver: str | Decoder = "exact",
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    **options: int | str,
) -> Result:
    """Cluster the mentions of `problem` with the named solver, or with a function from a problem to clusters.

    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])
    >>> best = solve(problem)
    >>> best.status, best.cost, best.clusters
    ('optimal', 0.9, [[0, 1], [2]])
    """
    if not isinstance(problem, Problem):
        raise TypeError(f"solve takes a Problem, not {type(problem).__name__}")
    return parse_solver(solver, options).run(problem, time_limit)


def parse_solver(spec: str | Decoder, options: Options | None = None) -> Solver:
    """Check a name such as `beam:width=4:order=text`, without loading the solver."""
    if callable(spec):
        if options:
            raise InputError(f"a function as solver takes no options, but got {', '.join(options)}")
        return Solver(getattr(spec, "__name__", type(spec).__name__), spec)
    kind, *settings = (part.strip() for part in str(spec).split(":"))
    check_choice("solver", kind, _KINDS)
    checked: dict[str, int | str] = {}
    for name, value in [*(setting.partition("=")[::2] for setting in settings), *(options or {}).items()]:
        if name in checked:
            raise InputError(f"the option {name} of {kind} is given twice")
        checked[name] = _check_option(kind, name, str(value))
    return Solver(spec.strip(), kind, checked)


def check_time_limit(seconds: float) -> None:
    if not isinstance(seconds, Real) or not float(seconds) >= 0:
        raise InputError(f"the time limit must be a number of seconds, not {seconds!r}")


def _check_option(kind: str, name: str, value: str) -> int | str:
    known = _KINDS[kind].options
    if name not in known:
        hint = f"its options are {', '.join(known)}" if known else "it has none"
        raise InputError(f"unknown option {name!r} of {kind}: {hint}")
    allowed = known[name]
    if isinstance(allowed, range):
        if value.isdecimal() and len(value) < 10 and int(value) in allowed:
            return int(value)
        raise InputError(f"{name} of {kind} is a whole number from {allowed[0]} to {allowed[-1]}, not {value!r}")
    if value not in allowed:
        raise InputError(f"{name} of {kind} is one of {', '.join(allowed)}, not {value!r}")
    return value


@cache
def _ready(kind: str, options: tuple[tuple[str, int | str], ...]) -> Callable[[Problem, float], Outcome]:
    """Load a solver and run it once, so that imports and compilation are never timed."""
    from coref_opt.compiled import first_use

    if fallback := _KINDS[kind].falls_back_on:
        _ready(fallback, ())
    module, _, name = f"coref_opt.solvers.{_KINDS[kind].function}".rpartition(".")
    function = partial(getattr(import_module(module), name), **dict(options))
    # An odd wheel, which only the last kind of cutting plane settles.
    ring = [(i, (i + 1) % 5) for i in range(5)]
    wheel = Problem(6, pairs=[(i, 5, 0.9 + i / 997) for i in range(5)], exclusive=ring)
    with first_use(module, kind):
        function(wheel, time.perf_counter() + _WARM_UP_SECONDS)
    return function


def _decode(decoder: Decoder, problem: Problem, deadline: float) -> Outcome:
    return Outcome(labels_of(decoder(problem), problem.mentions))


def _judge(problem: Problem, outcome: Outcome, seconds: float) -> Result:
    if outcome.labels is not None:
        clusters = clusters_of(outcome.labels)
        return judge(problem, clusters, bound_units=outcome.bound, seconds=seconds, message=outcome.message)
    status = Status.INFEASIBLE if outcome.is_infeasible else Status.UNKNOWN
    bound = None if outcome.bound is None else outcome.bound / UNITS
    return Result(status, bound=bound, seconds=seconds, message=outcome.message)


def _was_interrupted(error: BaseException | None) -> bool:
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
