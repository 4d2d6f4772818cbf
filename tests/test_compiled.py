import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import coref_opt
from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import SWITCH, Kernel, compiling, in_place, kernel, timed
from coref_opt.compiling.source import fingerprint
from coref_opt.compiling.store import Store

CALLER = """
from callee import answer
from coref_opt.compiling.kernels import kernel

@kernel
def call():
    return answer()
"""
CALLEE = """
from coref_opt.compiling.kernels import inner

@inner
def answer():
    return {}
"""
SCRIPT = """
from caller import call

print(call())
"""


@pytest.fixture
def package(tmp_path):
    """A package of two kernels in two files."""
    ignored = shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(Path(coref_opt.__file__).parent, tmp_path / "first" / "coref_opt", ignore=ignored).parent
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def call(package, **variables):
    """Return the kernel's answer, and whether compilation was announced."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_CACHE_HOME"))}
    command, variables = [sys.executable, "-B", "-c", SCRIPT], {SWITCH: "always"} | variables
    done = subprocess.run(command, cwd=package, env=inherited | variables, capture_output=True, text=True)
    return done.stdout.strip(), "Compiling" in done.stderr


def test_compiles_once_and_again_when_a_callee_changes(package):
    assert [call(package), call(package)] == [("1", True), ("1", False)]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert call(package, **{SWITCH: "auto"}) == ("2", False)
    assert call(package) == ("2", True)


def test_installations_share_the_folder_that_is_named(package, tmp_path):
    other, shared = shutil.copytree(package, tmp_path / "second"), {"NUMBA_CACHE_DIR": str(tmp_path / "shared")}
    assert [call(package, **shared), call(other, **shared)] == [("1", True), ("1", False)]


def test_machine_code_is_not_reused_for_a_named_tuple_with_other_fields(package):
    source = """
from collections import namedtuple
from coref_opt.compiling.kernels import kernel

Pair = namedtuple("Pair", {!r})
first = kernel(lambda pair: pair.a)
call = lambda: first(Pair(a=1, b=2))
"""
    for fields in ("a b", "b a"):
        (package / "caller.py").write_text(source.format(fields))
        assert call(package) == ("1", True)


def test_works_where_neither_package_nor_home_can_be_written(package, tmp_path):
    # A file in the place of a folder stops root too.
    blocked = package / "coref_opt" / "__pycache__"
    blocked.touch()
    places = {"HOME": str(blocked), "TMPDIR": str(tmp_path)}
    assert [call(package, **places), call(package, **places)] == [("1", True), ("1", False)]
    assert call(package, HOME=str(blocked), TMPDIR=str(blocked)) == ("1", True)


def test_of_processes_that_start_together_only_one_compiles(package):
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(call, [package] * 3)) == [("1", False), ("1", False), ("1", True)]


def test_a_small_problem_is_solved_without_numba(tmp_path):
    script = """
import sys, coref_opt as co
comparison = co.compare([co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])])
print(all(row.uncompiled for row in comparison), "~" in str(comparison), "numba" in sys.modules)"""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), SWITCH: "auto"}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True True False\n", "")


SOURCE = """
from typing import NamedTuple
from coref_opt.compiling.kernels import in_place, inner, kernel

USED, UNUSED = 1, 2

class Pair(NamedTuple):
    a: int
    b: int

@inner
def callee():
    return [Pair(USED, 3) for _ in range(4)]

@inner
def neighbour():
    return 5

@kernel
def call():
    return callee()
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("= 1,", "= 9,", True),
        ("USED, 3", "USED, 9", True),
        ("b: int", "c: int", True),
        ("@inner\ndef callee", "@in_place\ndef callee", True),
        ("1, 2", "1, 9", False),
        ("return 5", "return 9", False),
        ("@kernel", "# A comment.\n@kernel", False),
    ],
)
def test_a_kernel_is_known_by_the_source_that_goes_into_it(old, new, matters):
    def of(source):
        exec(source, scope := {"__name__": "module"})
        return fingerprint(scope["call"].__wrapped__)

    assert old in SOURCE
    assert (of(SOURCE) != of(SOURCE.replace(old, new))) == matters


@in_place
def _step(counts):
    for place in range(len(counts)):
        counts[place] += 1


def _count(counts, rounds, deadline):
    for _ in range(rounds):
        if is_past(deadline):
            break
        _step(counts)
    return counts[0]


@pytest.fixture
def count(monkeypatch, tmp_path):
    """A kernel that has no machine code, in a process with a tenth of a second of patience."""
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        pytest.skip("needs compiling, which NUMBA_DISABLE_JIT forbids")
    monkeypatch.setenv(SWITCH, "auto")
    monkeypatch.setattr(Kernel, "patience", 0.1)
    monkeypatch.setattr("coref_opt.compiling.store.roots", lambda: ([], tmp_path))
    return kernel(_count)


def test_a_call_that_outlasts_the_patience_is_undone_and_done_compiled(count):
    few, many = np.zeros(3, np.int64), np.zeros(3, np.int64)
    assert (type(count(few, 5, np.inf)), few.tolist(), count.machine_code) == (int, [5] * 3, None)
    assert (count(many, 10**6, np.inf), many.tolist()) == (10**6, [10**6] * 3)
    assert count.machine_code is not None


@pytest.mark.parametrize(("rounds", "limit", "patience"), [(10**6, 600, 0.1), (10**15, 0.2, 600)])
def test_only_a_compiled_attempt_is_timed_once_plain_python_is_too_slow(count, rounds, limit, patience):
    Kernel.patience, starts = patience, []
    count(np.zeros(3, np.int64), 0, np.inf)  # As a solver is warmed up.

    def attempt(deadline):
        starts.append(time.perf_counter())
        return count(np.zeros(3, np.int64), rounds, deadline)

    _, timing = timed(attempt, limit, may_repeat=True)
    assert len(starts) > 1
    assert not timing.uncompiled
    assert timing.seconds < time.perf_counter() - starts[-1] + 0.001


def test_machine_code_is_read_from_a_folder_that_cannot_be_written(count, monkeypatch, tmp_path):
    count(np.zeros(3, np.int64), 10**6, np.inf)
    monkeypatch.setattr("coref_opt.compiling.store.roots", lambda: ([tmp_path], None))
    Kernel.patience, fresh = 600, kernel(_count)
    _, timing = timed(lambda deadline: fresh(np.zeros(3, np.int64), 5, deadline), 600, may_repeat=True)
    assert not timing.uncompiled


def test_jobs_that_compile_ahead_pass_over_a_kernel_that_another_holds(count):
    def run():
        with compiling("shared"):
            return count(np.zeros(3, np.int64), 5, np.inf), count.machine_code is not None

    with ThreadPoolExecutor(1) as other:
        with Store(_count).locked():
            assert other.submit(run).result() == (5, False)
        assert other.submit(run).result() == (5, True)


def test_a_function_of_the_user_is_called_once_and_marked(count):
    calls = []

    def decoder(problem):
        calls.append(count(np.zeros(3, np.int64), 10**6, np.inf))
        return []

    assert coref_opt.solve(coref_opt.Problem(1, pairs=[]), decoder).uncompiled
    assert calls == [10**6]


def test_an_unknown_value_of_the_switch_is_refused(monkeypatch):
    monkeypatch.setenv(SWITCH, "yes")
    with pytest.raises(coref_opt.InputError, match="COREF_OPT_COMPILE 'yes'"):
        coref_opt.solve(coref_opt.Problem(1, pairs=[]))
