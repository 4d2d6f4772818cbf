"""The textbook ILP in OR-Tools' CP-SAT."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from ortools.sat.python import cp_model

from coref_opt.compiling.clock import now, seconds_left
from coref_opt.solvers.textbook.model import NOT_WRITTEN_OUT, Answer, Model, name_of

_BUILDING_SHARE = 0.5  # of the time limit. CP-SAT cannot be stopped while it loads the model.


def solve(model: Model, deadline: float) -> Answer:
    step, start = math.gcd(*model.costs.values()) or 1, now()
    program = cp_model.CpModel()
    variables = {variable: program.new_bool_var(name_of(variable)) for variable in model.costs}
    program.minimize(
        cp_model.LinearExpr.weighted_sum(list(variables.values()), [c // step for c in model.costs.values()])
    )
    for added, subtracted, _ in model.rows():
        if now() - start > _BUILDING_SHARE * (deadline - start):
            return NOT_WRITTEN_OUT
        # Each row rules out one thing only: all added variables at 1, with all subtracted ones at 0.
        program.add_bool_or([~variables[pair] for pair in added] + [variables[pair] for pair in subtracted])
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(seconds_left(deadline), 0.01)
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.absolute_gap_limit = 0
    solver.parameters.catch_sigint_signal = False
    status = _solve_interruptibly(solver, program)
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {program.validate()}")
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Answer(is_infeasible=status == cp_model.INFEASIBLE)
    ones = [key for key, variable in variables.items() if solver.boolean_value(variable)]
    return Answer(ones, solver.response_proto.inner_objective_lower_bound * step)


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
