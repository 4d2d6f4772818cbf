"""The textbook ILP in OR-Tools' CP-SAT."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from ortools.sat.python import cp_model

from coref_opt.compiling.clock import now, seconds_left
from coref_opt.solvers.textbook.model import NOT_WRITTEN_OUT, Answer, Model, name_of

_BUILDING_SHARE = 0.5  # of the time limit. CP-SAT cannot be stopped while it loads the model.


def solve(model: Model, deadline: float) -> Answer:
    """Solve the model with each row as a clause. CP-SAT works in whole numbers, so its bound is exact."""
    unit = model.cost_divisor()
    start = now()
    building_deadline = start + _BUILDING_SHARE * (deadline - start)
    program = cp_model.CpModel()
    literal_of = {}
    for variable in model.costs:
        if now() > building_deadline:
            return NOT_WRITTEN_OUT
        literal_of[variable] = program.new_bool_var(name_of(variable))
    costs = [cost // unit for cost in model.costs.values()]
    program.minimize(cp_model.LinearExpr.weighted_sum(list(literal_of.values()), costs))
    for premises, conclusions in model.rows():
        if now() > building_deadline:
            return NOT_WRITTEN_OUT
        # An implication holds if a premise is false or a conclusion is true.
        clause = [~literal_of[variable] for variable in premises]
        clause += [literal_of[variable] for variable in conclusions]
        program.add_bool_or(clause)

    solver = _solver(deadline)
    status = _solve_interruptibly(solver, program)
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {program.validate()}")
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Answer(is_infeasible=status == cp_model.INFEASIBLE)
    ones = [variable for variable, literal in literal_of.items() if solver.boolean_value(literal)]
    return Answer(ones, bound=solver.response_proto.inner_objective_lower_bound * unit)


def _solver(deadline: float) -> Any:
    """Return a solver that uses one core, as all of ours do, and stops only at a proof or at the deadline."""
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(seconds_left(deadline), 0.01)
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2  # This puts the clauses into its LP relaxation, for the lower bound.
    solver.parameters.absolute_gap_limit = 0
    solver.parameters.catch_sigint_signal = False
    return solver


def _solve_interruptibly(solver: Any, program: Any) -> Any:
    """Solve in a thread, so that this one can take a Ctrl-C."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(solver.solve, program)
        try:
            return running.result()
        finally:
            while not running.done():
                solver.stop_search()
                wait([running], timeout=0.05)
