import tempfile

import highspy
import pulp
import pytest

import coref_opt as co
from tests.solvers.random_problems import any_problem, optimum

LONG_CHAIN = co.Problem(200, pairs=[(i, i + 1, 0.9) for i in range(199)])


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_another_solver_finds_our_cost_in_the_export(tmp_path, suffix):
    for seed in range(50):
        problem, path = any_problem(seed), tmp_path / f"model.{suffix}"
        co.write_ilp(problem, path)
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("mip_rel_gap", 0)
        highs.readModel(str(path))
        highs.run()
        if optimum(problem) is None:
            assert highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible
        else:
            assert highs.getObjectiveValue() == pytest.approx(optimum(problem), abs=1e-6), seed


def test_a_model_too_large_to_write_out_is_refused(tmp_path):
    result = co.solve(LONG_CHAIN, "ilp-full")
    assert (result.status, result.clusters) == ("unknown", None)
    assert "3,940,200 transitivity rows" in result.message
    with pytest.raises(co.InputError, match="transitivity rows"):
        co.write_ilp(LONG_CHAIN, tmp_path / "model.lp")


def test_an_export_needs_a_known_extension(tmp_path):
    with pytest.raises(co.InputError, match=r"\.lp or \.mps"):
        co.write_ilp(LONG_CHAIN, tmp_path / "model.txt")


def test_cbc_runs_in_a_temporary_folder_with_a_space(tmp_path, monkeypatch):
    (tmp_path / "a b").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "a b"))
    assert co.solve(co.Problem(2, pairs=[(0, 1, 0.9)]), "ilp-full").status == "optimal"
    assert not list((tmp_path / "a b").iterdir())


def test_without_pulps_cbc_the_one_on_the_path_runs_or_the_message_says_what_to_install(tmp_path, monkeypatch):
    bundled = pulp.apis.coin_api.pulp_cbc_path
    monkeypatch.setattr(pulp.apis.coin_api, "pulp_cbc_path", str(tmp_path / "absent"))
    monkeypatch.setenv("PATH", str(tmp_path))
    problem = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])
    with pytest.raises(OSError, match="apt install coinor-cbc"):
        co.solve(problem, "ilp-full")
    (tmp_path / "cbc").symlink_to(bundled)
    assert co.solve(problem, "ilp-full").clusters == [[0, 1], [2]]
