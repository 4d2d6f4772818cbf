import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.corpus.samples import CONLL, save

HEAVY = {"numba", "numpy", "scipy", "highspy", "ortools", "pulp", "lightgbm", "sklearn", "matplotlib", "networkx"}


@pytest.mark.parametrize("arguments", [[], ["--help"], ["--version"], ["compare", "--help"], ["resolve", "--help"]])
def test_help_and_version_load_no_heavy_library(arguments):
    script = f"import sys; from coref_opt.cli.app import run; assert run({arguments}) == 0; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    assert "typer" in loaded
    assert not HEAVY.intersection(loaded)


def test_version(cli):
    assert cli("--version") == (0, f"coref-opt {version('coref-opt')}\n", "")


@pytest.mark.parametrize("arguments", [["decompile"], ["compare", "--colour"], ["score"], ["compare", "--jobs", "x"]])
def test_bad_usage_is_one_line_and_status_2(cli, arguments):
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: ")


def test_a_file_that_cannot_be_written_is_status_1(cli, tmp_path):
    source = save(tmp_path, CONLL)
    status, _, err = cli("convert", source, source / "out.conll")
    assert (status, "out.conll: cannot be written" in err) == (1, True)


def test_running_out_of_memory_is_one_line(cli, monkeypatch):
    monkeypatch.setattr("coref_opt.corpus.files.read_corpus", lambda *_, **__: bytes(2**62))
    assert cli("convert", "in", "out") == (1, "", "error: out of memory: the input is too large for this machine\n")


def test_where_lightgbm_lacks_its_library_the_message_says_what_to_install(tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    script = "import sys; sys.path.insert(0, sys.argv[1]); import coref_opt.scorers.boosted.booster"
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert "brew install libomp" in done.stderr.splitlines()[-1]


def test_a_file_in_the_place_of_results_is_not_called_missing(cli, tmp_path):
    assert "holds no results of compare" in cli("report", save(tmp_path, CONLL)).err


def test_combine_says_that_a_folder_is_one_system(cli, tmp_path):
    save(tmp_path, CONLL)
    assert "a folder counts as one system" in cli("combine", tmp_path, "--out", tmp_path / "votes.jsonl").err
