"""The solvers by name, their options, and the timing and judging of a run."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import NamedTuple, TypeAlias

from coref_opt.compiling.kernels import timed
from coref_opt.plumbing.errors import InputError, check_choice
from coref_opt.problem.judge import labels_of
from coref_opt.problem.objectives import OBJECTIVES, UNITS, Ranking
from coref_opt.problem.problem import Clusters, Problem
from coref_opt.problem.result import Result, Status, judge_labels
from coref_opt.solvers import classic, exact
from coref_opt.solvers.anchors.exact import by_cuts
from coref_opt.solvers.anchors.mending import by_mending, mended
from coref_opt.solvers.capabilities import CLASSIC, EXACT, HEURISTIC, ON_ANTECEDENTS, ON_LINKS, ON_MEANS, Capabilities
from coref_opt.solvers.graphs.solve import local_search
from coref_opt.solvers.incremental import greedy
from coref_opt.solvers.incremental.average_link import average_link
from coref_opt.solvers.incremental.beam import beam, final_states
from coref_opt.solvers.outcome import Outcome
from coref_opt.solvers.pieces import whole
from coref_opt.solvers.ranking import solve as ranking
from coref_opt.solvers.textbook.solver import ilp_full

Decoder: TypeAlias = Callable[[Problem], Clusters]
Options: TypeAlias = Mapping[str, int | str]

DEFAULT_TIME_LIMIT = 60.0


class _Kind(NamedTuple):
    """A built-in solver, before it is given options."""

    function: Callable[..., Outcome]  # of the problem, the deadline and the options
    handles: Capabilities
    options: Mapping[str, range | tuple[str, ...]] = {}
    under_ranking: Callable[..., Outcome] | None = None  # takes the place of `function`, with a piece for the problem
    with_anchors: Callable[..., Outcome] | None = None  # how to keep them, given the solver that does not

    def solve(self, problem: Problem, deadline: float, /, **options: int | str) -> Outcome:
        """Keep `need_anchor`, if the problem has it, by wrapping the solver that knows nothing of it."""
        if self.with_anchors and problem.need_anchor:
            return self.with_anchors(partial(self.without_anchors, **options), problem, deadline)
        return self.without_anchors(problem, deadline, **options)

    def without_anchors(self, problem: Problem, deadline: float, /, **options: int | str) -> Outcome:
        """Call the function that suits the problem's objective."""
        if self.under_ranking and isinstance(problem.judge.objective, Ranking):
            return self.under_ranking(whole(problem), deadline, **options)
        return self.function(problem, deadline, **options)


_BEAM_OPTIONS: Mapping[str, range | tuple[str, ...]] = {
    "width": range(1, 100_001),
    "order": ("balas", "reversed", "text"),
}

_exact = partial(_Kind, handles=EXACT, with_anchors=by_cuts)
_heuristic = partial(_Kind, with_anchors=by_mending)

EXACT_KIND = _exact(exact.exact, under_ranking=ranking.branch_and_bound)

_KINDS = {
    "beam": _heuristic(beam, ON_LINKS, _BEAM_OPTIONS),
    "beam-strict": _heuristic(partial(beam, is_strict=True), HEURISTIC, _BEAM_OPTIONS, under_ranking=ranking.beam),
    "balas": _exact(exact.balas, under_ranking=ranking.branch_and_bound),
    "balas-first": _heuristic(greedy.balas_first, ON_LINKS),
    "ilp": _exact(exact.ilp, under_ranking=ranking.branch_and_cut),
    "ilp-full": _Kind(ilp_full, EXACT, {"backend": ("cbc", "cp-sat")}),
    "exact": EXACT_KIND,
    "local-search": _heuristic(local_search, HEURISTIC, under_ranking=ranking.local_search),
    "left-to-right": _heuristic(greedy.left_to_right, ON_ANTECEDENTS),
    "average-link": _heuristic(average_link, ON_MEANS),
    "aggressive-merge": _Kind(classic.aggressive_merge, CLASSIC),
    "best-first": _Kind(classic.best_first, CLASSIC),
    "closest-first": _Kind(classic.closest_first, CLASSIC),
}
CLASSIC_DECODERS = tuple(name for name, kind in _KINDS.items() if kind.handles is CLASSIC)


@dataclass(frozen=True)
class Solver:
    """One of our solvers with its options, or a user's function."""

    name: str
    method: str | Decoder
    options: Options = field(default_factory=dict)

    @property
    def proves(self) -> bool:
        """Whether this solver can prove an optimum."""
        return isinstance(self.method, str) and _KINDS[self.method].handles.proves

    @property
    def works_by_parts(self) -> bool:
        """Whether parts that no link connects can be solved apart. A beam's states, though, span the whole problem."""
        return isinstance(self.method, str) and "width" not in _KINDS[self.method].options

    def minimises(self, objective: str) -> bool:
        """False if this solver is merely priced by `objective`. A user's function is taken to minimise it."""
        if callable(self.method):
            return True
        return isinstance(OBJECTIVES[objective], _KINDS[self.method].handles.minimises)

    def run(self, problem: Problem, time_limit: float = DEFAULT_TIME_LIMIT) -> Result:
        """Solve, then price and verify the answer. Only the solving is timed."""
        check_time_limit(time_limit)
        if isinstance(self.method, str):
            _KINDS[self.method].handles.check(self.name, problem)
            function = partial(_KINDS[self.method].solve, **self.options)
        else:
            function = partial(_decode, self.method)
        may_repeat = isinstance(self.method, str)  # A user's function may have side effects.
        outcome, timing = timed(partial(function, problem), time_limit, may_repeat=may_repeat)
        return replace(judged(problem, outcome, timing.seconds), uncompiled=timing.uncompiled)


def solve(
    problem: Problem,
    solver: str | Decoder = "exact",
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    **options: int | str,
) -> Result:
    """Cluster the mentions of `problem`, and return a `Result`.

    Args:
        problem: It is solved under its own objective and threshold.
        solver: One that proves an optimum: "exact", "balas", "ilp", "ilp-full". A heuristic: "local-search", "beam",
            "beam-strict", "balas-first", "left-to-right", "average-link". A classic decoder, which ignores
            constraints: "aggressive-merge", "best-first", "closest-first". Or a function from a problem to clusters.
        time_limit: In seconds. When they are up, the best clustering so far is returned.
        options: The beams take `width` (16) and `order` ("balas", "reversed" or "text"); "ilp-full" takes `backend`
            ("cbc" or "cp-sat").

    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])
    >>> best = solve(problem)
    >>> best.status, best.cost, best.clusters
    ('optimal', 0.9, [[0, 1], [2]])
    """
    check_problem("solve", problem)
    return parse_solver(solver, options).run(problem, time_limit)


def final_beam(problem: Problem, *, width: int = 16, order: str = "balas") -> list[Result]:
    """Return every consistent state that `beam` ends with on `problem`, by rising path score, copies included.

    The beam holds `width` states, and decides the links in the `order` "balas", "reversed" or "text".
    """
    parse_solver("beam", {"width": width, "order": order})
    ON_LINKS.check("beam", problem)
    without_anchors = problem.replace(need_anchor=()) if problem.need_anchor else problem

    def search(deadline: float) -> list[Outcome]:
        states = list(final_states(without_anchors, deadline, int(width), order, is_strict=False))
        if not problem.need_anchor:
            return states
        return [mended(problem, state.labels, deadline) for state in states if state.labels is not None]

    states, _ = timed(search, math.inf, may_repeat=True)
    return [judge_labels(problem, state.labels) for state in states if state.labels is not None]


def parse_solver(spec: str | Decoder, options: Options | None = None) -> Solver:
    """Check a name such as `beam:width=4:order=text`."""
    if callable(spec):
        if options:
            raise InputError(f"a function as solver takes no options, but got {', '.join(options)}")
        return Solver(getattr(spec, "__name__", type(spec).__name__), spec)
    kind, *settings = (part.strip() for part in str(spec).split(":"))
    check_choice("solver", kind, _KINDS)
    given: list[tuple[str, int | str]] = []
    for setting in settings:
        name, _, text = setting.partition("=")
        given.append((name, text))
    given.extend((options or {}).items())
    checked: dict[str, int | str] = {}
    for name, value in given:
        if name in checked:
            raise InputError(f"the option {name} of {kind} is given twice")
        checked[name] = _check_option(kind, name, str(value))
    return Solver(spec.strip(), kind, checked)


def check_problem(function: str, problem: object) -> None:
    """Raise a `TypeError` that names `function`, if it was given something other than a `Problem`."""
    if not isinstance(problem, Problem):
        raise TypeError(f"{function} takes a Problem, not {type(problem).__name__}")


def check_time_limit(seconds: float) -> None:
    """Refuse a limit that is not a number, is negative, or is NaN, which fails every comparison."""
    if not isinstance(seconds, Real) or not float(seconds) >= 0:
        raise InputError(f"the time limit must be a number of seconds, not {seconds!r}")


def _check_option(kind: str, name: str, value: str) -> int | str:
    """Return the value of a solver's option, as a number if it is one, or say what is allowed."""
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


def _decode(decoder: Decoder, problem: Problem, deadline: float) -> Outcome:
    """Call a user's function as a solver. It is not told the deadline."""
    return Outcome(labels_of(decoder(problem), problem.mentions))


def judged(problem: Problem, outcome: Outcome, seconds: float) -> Result:
    """Turn what a solver says into a result, whose cost and status the judge has checked."""
    if outcome.labels is not None:
        return judge_labels(
            problem,
            outcome.labels,
            bound_units=outcome.bound,
            seconds=seconds,
            message=outcome.message,
            is_proved=outcome.is_proved,
        )
    status = Status.INFEASIBLE if outcome.is_infeasible else Status.UNKNOWN
    bound = None if outcome.bound is None else outcome.bound / UNITS
    return Result(status, bound=bound, seconds=seconds, message=outcome.message)
