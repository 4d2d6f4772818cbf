import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import coref_opt
from coref_opt.compiling.kernels import SWITCH

CALLER = """
from coref_opt.callee import answer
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
    (folder / "coref_opt" / "callee.py").write_text(CALLEE.format(1))
    return folder


def call(package, **variables):
    """Return the kernel's answer, and whether compilation was announced."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_CACHE_HOME"))}
    command, variables = [sys.executable, "-B", "-c", SCRIPT], {SWITCH: "always"} | variables
    done = subprocess.run(command, cwd=package, env=inherited | variables, capture_output=True, text=True)
    return done.stdout.strip(), "Compiling" in done.stderr


def test_compiles_once_and_again_when_a_callee_changes(package):
    assert [call(package), call(package)] == [("1", True), ("1", False)]
    (package / "coref_opt" / "callee.py").write_text(CALLEE.format(2))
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


@pytest.mark.parametrize(
    ("statement", "constant"),
    [("from coref_opt.plumbing import limits", "limits.MOST"), ("from coref_opt.plumbing.limits import MOST", "MOST")],
)
def test_a_changed_constant_leaves_no_stale_machine_code(package, statement, constant):
    (package / "coref_opt" / "callee.py").write_text(statement + CALLEE.format(constant))
    for value in ("1", "2"):
        (package / "coref_opt" / "plumbing" / "limits.py").write_text(f"MOST = {value}")
        assert call(package) == (value, True)


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbi", 0), ("*.nbc", 100)])
def test_a_file_that_is_cut_short_is_replaced(package, pattern, kept):
    call(package)
    [file] = package.rglob(pattern)
    file.write_bytes(file.read_bytes()[:kept])
    assert [call(package), call(package)] == [("1", True), ("1", False)]


def test_what_another_user_has_compiled_is_read_and_left_alone(package):
    call(package)
    [own] = package.glob("coref_opt/__pycache__/coref-opt-kernels/*")
    theirs = own.rename(own.with_name(own.name + "7"))
    # A folder in the place of a file stops root too.
    (theirs / "lock").unlink(missing_ok=True)
    (theirs / "lock").mkdir()
    before = {file: file.stat().st_mtime_ns for file in theirs.iterdir()}
    assert call(package) == ("1", False)
    assert {file: file.stat().st_mtime_ns for file in theirs.iterdir()} == before


def test_a_time_limit_is_not_spent_on_loading_numba(package):
    script = """
import sys
from coref_opt.compiling import clock

class SlowToLoad:
    def find_spec(self, name, *_):
        if name == "numba":
            clock._clock.left_out -= 1000

sys.meta_path.insert(0, SlowToLoad())
from coref_opt.compiling.kernels import kernel, timed
call = lambda: timed(lambda deadline: (one(), clock.is_past(deadline)), 500, may_repeat=True)[0]

@kernel
def one():
    return 1
"""
    (package / "caller.py").write_text(script)
    assert call(package) == ("(1, False)", True)
