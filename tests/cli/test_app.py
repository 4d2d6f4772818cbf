import subprocess
import sys
from importlib.metadata import version

import pytest

HEAVY = {"numba", "numpy", "scipy", "highspy", "ortools", "pulp", "lightgbm", "sklearn", "matplotlib", "networkx"}


@pytest.mark.parametrize("arguments", [[], ["--help"], ["--version"], ["compare", "--help"], ["resolve", "--help"]])
def test_help_and_version_load_no_heavy_library(arguments):
    script = f"import sys; from coref_opt.cli.app import run; assert run({arguments}) == 0; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    assert "typer" in loaded
    assert not HEAVY.intersection(loaded)


def test_version(cli):
    assert cli("--version") == (0, f"coref-opt {version('coref-opt')}\n", "")


@pytest.mark.parametrize("arguments", [["compile"], ["compare", "--colour"], ["score"], ["compare", "--jobs", "x"]])
def test_bad_usage_is_one_line_and_status_2(cli, arguments):
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: ")
