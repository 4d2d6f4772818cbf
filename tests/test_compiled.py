import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import coref_opt.compiled

CALLER = """
from coref_opt.callee import answer
from coref_opt.compiled import kernel

@kernel
def call():
    return answer()
"""
CALLEE = """
from coref_opt.compiled import inner

@inner
def answer():
    return {}
"""
SCRIPT = """
from coref_opt.caller import call
from coref_opt.compiled import first_use

with first_use("coref_opt.caller", "call"):
    print(call())
"""


@pytest.fixture
def package(tmp_path):
    """A package of two kernels in two files."""
    folder = tmp_path / "coref_opt"
    folder.mkdir()
    shutil.copy(coref_opt.compiled.__file__, folder)
    for name, source in {"__init__": "", "caller": CALLER, "callee": CALLEE.format(1)}.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def call(package, **variables):
    """Return the kernel's answer, and whether compilation was announced."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    done = subprocess.run(command, cwd=package.parent, env=inherited | variables, capture_output=True, text=True)
    return done.stdout.strip(), "Compiling" in done.stderr


def test_compiles_once_and_again_when_a_callee_changes(package):
    assert [call(package), call(package)] == [("1", True), ("1", False)]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert call(package) == ("2", True)


def test_works_where_neither_package_nor_home_can_be_written(package, tmp_path):
    # A file in the place of a folder stops root too.
    blocked = package / "__pycache__"
    blocked.touch()
    places = {"HOME": str(blocked), "TMPDIR": str(tmp_path)}
    assert [call(package, **places), call(package, **places)] == [("1", True), ("1", False)]
    assert call(package, HOME=str(blocked), TMPDIR=str(blocked)) == ("1", True)


def test_of_processes_that_start_together_only_one_compiles(package):
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(call, [package] * 3)) == [("1", False), ("1", False), ("1", True)]
