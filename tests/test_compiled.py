import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import coref_opt
from coref_opt.compiled import SWITCH

CALLER = """
from callee import answer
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
    assert call(package) == ("2", True)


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
