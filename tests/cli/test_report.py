"""`report` and `explain`, which work on what `compare` saved."""

import json

import pytest

import coref_opt as co
from tests.analysis.support import copies, greedy
from tests.comparison.support import TRAP, contents


@pytest.fixture
def folder(tmp_path):
    co.compare(copies(TRAP, 2), [greedy], out=tmp_path / "run")
    return tmp_path / "run"


def test_report_writes_again_what_compare_wrote(cli, tmp_path):
    co.write_problems([TRAP], tmp_path / "trap.jsonl")
    folder = tmp_path / "run"
    assert cli("compare", tmp_path / "trap.jsonl", "--solvers", "balas", "--out", folder).status == 0
    before = contents(folder)
    for gone in (tmp_path / "trap.jsonl", folder / "report.html", folder / "summary.json"):
        gone.unlink()
    status, out, _ = cli("report", folder)
    assert (status, str(folder / "paper") in out) == (0, True)
    assert before.items() < contents(folder).items()
    assert {"totals", "intervals", "causes"} < json.loads((folder / "summary.json").read_text()).keys()


def test_a_sweep_is_printed_saved_and_shown(cli, folder):
    status, out, _ = cli(
        "report", folder, "--sweep", "--thresholds", "0.3,0.95", "--solvers", "best-first", "--metric", "muc"
    )
    assert (status, "MUC at 0.5" in out) == (0, True)
    assert json.loads((folder / "sweep.json").read_text())["thresholds"] == [0.3, 0.5, 0.95]
    assert "F by threshold" in (folder / "report.html").read_text()


def test_explain_sets_the_named_solvers_side_by_side(cli, folder):
    assert cli("explain", folder, "trap-1").out.endswith("+0.6, the cost of greedy less that of exact.\n")
    assert cli("explain", folder, "trap-1", "--solvers", "key, greedy").out.endswith(
        "-0.6, the cost of key less that of greedy.\n"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report", "--thresholds", "0.3"], "--thresholds needs --sweep"),
        (["report", "--sweep", "--thresholds", "low"], "takes numbers"),
        (["report", "--sweep", "--thresholds", "nan"], "strictly between"),
        (["report", "--sweep", "--solvers", "bean"], "unknown solver"),
        (["explain", "nothing"], "no document 'nothing'"),
        (["explain", "trap-0", "--solvers", "a,b,c"], "one name or two"),
    ],
)
def test_bad_usage_gets_one_line_and_changes_nothing(cli, folder, arguments, cause):
    before = contents(folder)
    status, out, err = cli(arguments[0], folder, *arguments[1:])
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert contents(folder) == before


def test_a_folder_without_results_or_without_their_problems_is_refused(cli, folder, tmp_path):
    assert "holds no results" in cli("report", tmp_path).err
    co.write_problems([TRAP], folder / "compared-problems.jsonl.gz")
    status, _, err = cli("report", folder)
    assert (status, "the problem 'trap-0' is missing" in err) == (2, True)
