"""The textbook ILP in PuLP: solved by CBC, or saved as an LP or MPS file."""

from __future__ import annotations

import math
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pulp

from coref_opt.compiling.clock import is_past, now, seconds_left
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.plumbing.writing import write_whole
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.solvers.capabilities import EXACT
from coref_opt.solvers.textbook.model import (
    NOT_WRITTEN_OUT,
    Answer,
    Model,
    TooLargeError,
    Variable,
    name_of,
    textbook_model,
)

_BUILDING_SHARE = 0.3  # of the time limit. Saving the model takes longer than building it, and cannot be stopped.
_GRACE_SECONDS = 0.3
_BOUND_IN_LOG = re.compile(r"^Lower bound:\s+(\S+)", re.MULTILINE)
_LOG_PRECISION = 1e-6  # The log rounds to about eight digits.


def solve(model: Model, deadline: float) -> Answer:
    """Run CBC ourselves: PuLP would neither stop it at the deadline nor report its bound."""
    step, start = math.gcd(*model.costs.values()) or 1, now()
    built = _program(model, step, start + _BUILDING_SHARE * (deadline - start))
    if built is None:
        return NOT_WRITTEN_OUT
    program, variables = built
    with tempfile.TemporaryDirectory(prefix="coref-opt-") as folder:
        program.writeMPS(str(Path(folder, "model.mps")))
        log = _run_cbc(folder, seconds_left(deadline))
        if log is None:
            return Answer()
        verdict, *lines = Path(folder, "solution").read_text().splitlines()
    if verdict.startswith(("Infeasible", "Integer infeasible")):
        # CBC says the same when its preprocessing is cut short.
        return Answer(is_infeasible=not is_past(deadline - _GRACE_SECONDS))
    values = {name: float(value) for *_, name, value, _ in map(str.split, lines)}
    ones = [key for key, variable in variables.items() if values.get(variable.name, 0) > 0.5]
    if verdict.startswith("Optimal"):
        return Answer(ones, sum(model.costs[key] for key in ones))
    bounds = [float(bound) for bound in _BOUND_IN_LOG.findall(log)]
    return Answer(ones, math.ceil(bounds[-1] - _LOG_PRECISION * abs(bounds[-1]) - 0.01) * step if bounds else None)


def write_ilp(problem: Problem, path: AnyPath) -> None:
    """Save the textbook ILP of `problem` under `path`, which ends in `.lp` or `.mps`, or in these and `.gz`.

    Its objective is the cost; `x_i_j` is 1 if i and j corefer. More than a million rows raise `InputError`.
    """
    EXACT.check("write_ilp", problem)
    suffix = Path(path).name.removesuffix(".gz").rpartition(".")[2].lower()
    if suffix not in ("lp", "mps"):
        raise InputError("the name must end in .lp or .mps", path)
    try:
        model = textbook_model(problem)
    except TooLargeError as error:
        raise InputError(str(error), path) from None
    built = _program(model, UNITS, math.inf)
    assert built is not None
    program = built[0]
    # Readers disagree about a constant in the objective, but not about a fixed variable.
    program.objective += model.constant / UNITS * program.add_variable("one", 1, 1)
    with tempfile.TemporaryDirectory(prefix="coref-opt-") as folder:
        written = Path(folder, "model")
        (program.writeLP if suffix == "lp" else program.writeMPS)(str(written))
        with write_whole(path) as file:
            file.write(written.read_text())


def _program(model: Model, unit: int, deadline: float) -> tuple[Any, dict[Variable, Any]] | None:
    program = pulp.LpProblem("coreference", pulp.LpMinimize)
    variables = {key: program.add_variable(name_of(key), cat=pulp.LpBinary) for key in model.costs}
    program.setObjective(pulp.LpAffineExpression((variables[pair], cost / unit) for pair, cost in model.costs.items()))
    for added, subtracted, limit in model.rows():
        if is_past(deadline):
            return None
        terms = [(variables[pair], 1) for pair in added] + [(variables[pair], -1) for pair in subtracted]
        program.addConstraint(pulp.LpConstraint(pulp.LpAffineExpression(terms), pulp.LpConstraintLE, rhs=limit))
    return program, variables


def _run_cbc(folder: str, seconds: float) -> str | None:
    """Return CBC's log, or None if it had to be stopped. File names are relative, as CBC splits at spaces."""
    seconds = min(max(seconds, 0.01), 1e6)
    arguments = f"model.mps -sec {seconds} -timeMode elapsed -ratio 0 -allow 0 -solve -solution solution".split()
    # PuLP's own CBC may be missing, or be built for another processor.
    for program in (pulp.COIN_CMD(path=pulp.apis.coin_api.pulp_cbc_path).path, "cbc"):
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
