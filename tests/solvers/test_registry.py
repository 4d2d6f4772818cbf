import signal

import pytest

import coref_opt as co
from coref_opt.problem.constraints import Constraint, ConstraintKind
from coref_opt.problem.objectives import OBJECTIVES, UNITS, Objective
from coref_opt.solvers.registry import _KINDS, parse_solver
from tests.solvers.random_problems import frustrated_problem

PAIR = co.Problem(3, pairs=[(0, 1, 0.9)])


@pytest.mark.parametrize("solver", _KINDS)
@pytest.mark.parametrize("mentions", [0, 1, 3])
def test_a_problem_without_pairs(solver, mentions):
    result = co.solve(co.Problem(mentions, pairs=[]), solver)
    assert (result.clusters, result.cost) == ([[m] for m in range(mentions)], 0)


def test_options_follow_colons():
    solver = parse_solver("beam:width=4:order=reversed")
    assert (solver.name, solver.options) == ("beam:width=4:order=reversed", {"width": 4, "order": "reversed"})


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bean", "unknown solver 'bean'"),
        ("beam:wide=3", "unknown option 'wide' of beam: its options are width, order"),
        ("balas:width=3", "it has none"),
        ("beam:width=0", "whole number from 1"),
        ("beam:width", "whole number from 1"),
        ("beam:width=2:width=3", "given twice"),
        ("ilp-full:backend=gurobi", "one of cbc, cp-sat"),
    ],
)
def test_a_bad_name_is_refused(spec, cause):
    with pytest.raises(co.InputError, match=cause):
        co.solve(PAIR, spec)


@pytest.mark.parametrize("limit", [-1, float("nan"), "10"])
def test_a_bad_time_limit_is_refused(limit):
    with pytest.raises(co.InputError, match="time limit"):
        co.solve(PAIR, time_limit=limit)


class FewestClusters(Objective):
    """It does not add up over pairs, and no solver knows it."""

    edges = OBJECTIVES["all"].edges

    def cost(self, edges, labels):
        return UNITS * len(set(labels.tolist()))


class NoPairs(ConstraintKind):
    field, stated = "no_pairs", True

    def breaches(self, labels):
        return (Constraint(self.field, (m,)) for m in range(len(labels)) if (labels == labels[m]).sum() == 2)

    def complaint(self, breach):
        return "a cluster of two"


@pytest.mark.parametrize("solver", _KINDS)
def test_an_objective_that_a_solver_does_not_declare_is_refused_or_merely_priced(solver, monkeypatch):
    monkeypatch.setitem(OBJECTIVES, "fewest", FewestClusters())
    problem = PAIR.with_objective("fewest")
    assert not parse_solver(solver).minimises("fewest")
    if parse_solver(solver).proves:
        with pytest.raises(co.InputError, match=f"{solver} does not handle the objective fewest"):
            co.solve(problem, solver)
    else:
        result = co.solve(problem, solver)
        assert (result.status, result.cost, result.bound) == ("feasible", 2, None)


@pytest.mark.parametrize("solver", _KINDS)
def test_a_constraint_that_a_solver_does_not_declare_is_refused_or_judged(solver):
    problem = PAIR.replace()
    problem.judge.kinds["no_pairs"] = NoPairs()
    if solver in ("aggressive-merge", "best-first", "closest-first"):
        assert co.solve(problem, solver).message == "a cluster of two"
    else:
        with pytest.raises(co.InputError, match=f"{solver} does not handle the constraint no_pairs"):
            co.solve(problem, solver)


def test_a_function_is_priced_but_proves_nothing():
    result = co.solve(PAIR, lambda problem: [{i, j} for i, j, _ in problem.pairs])
    assert (result.status, result.clusters, result.cost, result.bound) == (
        "feasible",
        [[0, 1], [2]],
        0.1,
        None,
    )


def test_a_function_that_returns_no_partition_is_refused():
    with pytest.raises(co.InputError, match="mention 1 is listed twice"):
        co.solve(PAIR, lambda problem: [[0, 1], [1, 2]])


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
@pytest.mark.parametrize("solver", ["balas", "ilp", "exact", "ilp-full", "ilp-full:backend=cp-sat"])
def test_ctrl_c_ends_a_search_that_would_never_end(solver):
    problem = frustrated_problem(0, 30 if "full" in solver else 80)
    co.solve(PAIR, solver)
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.7)
    try:
        with pytest.raises(KeyboardInterrupt):
            co.solve(problem, solver, time_limit=60)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
