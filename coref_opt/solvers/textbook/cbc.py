"""The textbook ILP in PuLP, solved by CBC."""

from __future__ import annotations

import math
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pulp

from coref_opt.compiling.clock import is_past, now, seconds_left
from coref_opt.solvers.textbook.model import NOT_WRITTEN_OUT, Answer, Model, Variable, name_of

_BUILDING_SHARE = 0.3  # of the time limit. Saving the model takes longer than building it, and cannot be stopped.
_GRACE_SECONDS = 0.3  # for CBC to stop by itself and write its answer
_BOUND_IN_LOG = re.compile(r"^Lower bound:\s+(\S+)", re.MULTILINE)
_LOG_PRECISION = 1e-6  # The log rounds to about eight digits.
_TOLERANCE = 0.01  # in units of cost


def solve(model: Model, deadline: float) -> Answer:
    """Save the model to a file, have CBC solve it, and read its solution and bound.

    We run CBC ourselves, since PuLP would neither stop it at the deadline nor report its bound.
    """
    unit = model.cost_divisor()
    start = now()
    building_deadline = start + _BUILDING_SHARE * (deadline - start)
    program = pulp_program(model, unit, building_deadline)
    if program is None:
        return NOT_WRITTEN_OUT
    with tempfile.TemporaryDirectory(prefix="coref-opt-") as folder:
        program.writeMPS(str(Path(folder, "model.mps")))
        log = _run_cbc(folder, seconds_left(deadline))
        if log is None:
            return Answer()
        verdict, *solution = Path(folder, "solution").read_text().splitlines()

    if verdict.startswith(("Infeasible", "Integer infeasible")):
        # CBC says the same when its preprocessing is cut short, so it is a proof only if there was time left.
        had_time_left = not is_past(deadline - _GRACE_SECONDS)
        return Answer(is_infeasible=had_time_left)
    ones = _ones(model, solution)
    if verdict.startswith("Optimal"):
        return Answer(ones, bound=sum(model.costs[variable] for variable in ones))
    return Answer(ones, bound=_logged_bound(log, unit))


def pulp_program(model: Model, unit: int, deadline: float) -> Any | None:
    """Return the model as a `pulp.LpProblem` that counts costs in `unit` millionths, or None if time runs out."""
    program = pulp.LpProblem("coreference", pulp.LpMinimize)
    in_pulp = {}
    for variable in model.costs:
        if is_past(deadline):
            return None
        in_pulp[variable] = program.add_variable(name_of(variable), cat=pulp.LpBinary)
    cost_terms = [(in_pulp[variable], cost / unit) for variable, cost in model.costs.items()]
    program.setObjective(pulp.LpAffineExpression(cost_terms))
    for premises, conclusions in model.rows():
        if is_past(deadline):
            return None
        added = [(in_pulp[variable], 1) for variable in premises]
        subtracted = [(in_pulp[variable], -1) for variable in conclusions]
        # If all premises are 1, this row can only be kept by a conclusion that is 1.
        left_side = pulp.LpAffineExpression(added + subtracted)
        program.addConstraint(pulp.LpConstraint(left_side, pulp.LpConstraintLE, rhs=len(premises) - 1))
    return program


def _ones(model: Model, solution: list[str]) -> list[Variable]:
    """Return the variables that are 1. Each line of CBC's solution ends in a name, a value and a reduced cost."""
    names = set()
    for line in solution:
        name, value, _ = line.split()[-3:]
        if float(value) > 0.5:
            names.add(name)
    return [variable for variable in model.costs if name_of(variable) in names]


def _logged_bound(log: str, unit: int) -> int | None:
    """Return the last lower bound in CBC's log, in millionths.

    It is first lowered by more than rounding can have raised it. Then it is rounded up, as every cost is whole units.
    """
    bounds = _BOUND_IN_LOG.findall(log)
    if not bounds:
        return None
    logged = float(bounds[-1])
    safe = logged - _LOG_PRECISION * abs(logged) - _TOLERANCE
    return math.ceil(safe) * unit


def _run_cbc(folder: str, seconds: float) -> str | None:
    """Return CBC's log, or None if it had to be stopped. File names are relative, as CBC splits at spaces."""
    seconds = min(max(seconds, 0.01), 1e6)  # The limit must be positive and finite.
    arguments = f"model.mps -sec {seconds} -timeMode elapsed -ratio 0 -allow 0 -solve -solution solution".split()
    pulps_own = pulp.COIN_CMD(path=pulp.apis.coin_api.pulp_cbc_path).path
    # PuLP's own CBC may be missing, or be built for another processor.
    for program in (pulps_own, "cbc"):
        try:
            return subprocess.run(
                [program, *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=True,
                timeout=seconds + _GRACE_SECONDS,
            ).stdout
        except subprocess.TimeoutExpired:
            return None
        except OSError:
            continue
    advice = "`brew install cbc`, `apt install coinor-cbc`, or use ilp-full:backend=cp-sat"
    raise OSError(f"PuLP has no CBC that runs on this machine, and no cbc is on the PATH: {advice}")
