"""Saving the textbook ILP as an LP or MPS file, for any solver to read."""

from __future__ import annotations

import math
import tempfile
from pathlib import Path

from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.plumbing.writing import write_whole
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.solvers.capabilities import EXACT
from coref_opt.solvers.textbook.cbc import pulp_program
from coref_opt.solvers.textbook.formulation import TooLargeError, textbook_model


def write_ilp(problem: Problem, path: AnyPath) -> None:
    """Save the textbook ILP of `problem` under `path`, which ends in `.lp` or `.mps`, or in these and `.gz`.

    Its objective is the cost; `x_i_j` is 1 if i and j corefer. More than a million rows raise `InputError`.
    """
    EXACT.check("write_ilp", problem)
    name = Path(path).name.removesuffix(".gz")
    suffix = name.rpartition(".")[2].lower()
    if suffix not in ("lp", "mps"):
        raise InputError("the name must end in .lp or .mps", path)
    try:
        model = textbook_model(problem)
    except TooLargeError as error:
        raise InputError(str(error), path) from None

    program = pulp_program(model, UNITS, deadline=math.inf)
    assert program is not None  # There is no deadline to miss.
    # Readers disagree about a constant in the objective, but not about a fixed variable.
    one = program.add_variable("one", lowBound=1, upBound=1)
    program.objective += model.constant / UNITS * one

    # PuLP writes only to a plain file that it opens itself.
    with tempfile.TemporaryDirectory(prefix="coref-opt-") as folder:
        written = Path(folder, "model")
        if suffix == "lp":
            program.writeLP(str(written))
        else:
            program.writeMPS(str(written))
        with write_whole(path) as file:
            file.write(written.read_text())
