"""Plain Python and machine code give the same answers, and one command compiles all of it."""

import subprocess
import sys
from dataclasses import replace

import pytest

import coref_opt as co
from coref_opt.compiling.kernels import compiling, is_switched_off
from coref_opt.solvers.registry import _KINDS
from tests.solvers.random_problems import any_problem, frustrated_problem, random_problem


@pytest.fixture(autouse=True)
def _needs_machine_code():
    if is_switched_off():
        pytest.skip("compiling is switched off")


def solved(mode, problem, solver):
    with compiling(mode):
        try:
            result = co.solve(problem, solver, time_limit=600)
        except co.InputError as refusal:
            return str(refusal)
    assert mode == "never" or not result.uncompiled
    return repr(replace(result, seconds=0, uncompiled=False))  # A repr tells NumPy's numbers from Python's.


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", _KINDS)
def test_both_ways_give_the_same_result(solver):
    problems = [random_problem(seed) for seed in range(15 if solver == "ilp-full" else 120)]
    problems += [any_problem(seed, most=8) for seed in range(1, 8 if solver == "ilp-full" else 80, 2)]
    problems += [frustrated_problem(seed, 9, spread) for seed in range(2) for spread in (1, 10**7)]
    for problem in problems:
        assert solved("never", problem, solver) == solved("always", problem, solver)


def test_the_command_compiles_every_kernel_for_the_types_that_it_will_meet():
    script = """
import gc, importlib, pkgutil, coref_opt as co
from coref_opt.cli.app import run
from coref_opt.compiling.cache import KernelCache
from coref_opt.compiling.kernels import Kernel
from tests.solvers.random_problems import any_problem, frustrated_problem, random_problem

def signatures():
    kernels = (each for each in gc.get_objects() if type(each) is Kernel)
    return {(k.__module__, k.__name__): len(k.machine_code.signatures) if k.machine_code else 0 for k in kernels}

assert run(["compile", "--jobs", "1"]) == 0
for module in pkgutil.walk_packages(co.__path__, "coref_opt."):
    if "@kernel" in module.module_finder.find_spec(module.name).loader.get_source(module.name):
        importlib.import_module(module.name)
ahead = signatures()
assert all(ahead.values()), [name for name in ahead if not ahead[name]]
assert all(KernelCache(each.__wrapped__).is_filled() for each in gc.get_objects() if type(each) is Kernel)
for problem in [*map(random_problem, range(30)), *map(any_problem, range(1, 20, 2)), frustrated_problem(0, 14)]:
    for solver in ("exact", "ilp", "local-search", "beam", "beam-strict", "best-first"):
        co.compare([problem], [solver])
    co.k_best(problem, 3)
assert signatures() == ahead, signatures().items() - ahead.items()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
