import gzip
import json
import subprocess
import sys

import pytest

import coref_opt as co

CONFLICT = co.Problem(3, id="conflict", pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])
IMPOSSIBLE = CONFLICT.replace(id="impossible", must_link=[(0, 1), (1, 2)])


@pytest.fixture
def problems(tmp_path):
    co.write_problems([CONFLICT, IMPOSSIBLE], tmp_path / "problems.jsonl")
    return tmp_path / "problems.jsonl"


def certificates_in(folder):
    return [json.loads(line) for line in gzip.decompress((folder / "certificates.jsonl.gz").read_bytes()).splitlines()]


def test_the_folder_holds_certificates_and_a_checker_that_accepts_them(cli, problems, tmp_path):
    out = tmp_path / "proofs"
    status, printed, _ = cli("certify", problems, "--out", out)
    assert (status, printed.splitlines()[0]) == (0, "Certified: 1 optimal, 1 infeasible")
    assert certificates_in(out) == [co.certify(CONFLICT), co.certify(IMPOSSIBLE)]
    command = [sys.executable, "-I", "-S", "verify.py", "certificates.jsonl.gz"]
    assert subprocess.check_output(command, cwd=out, text=True).splitlines() == [
        "conflict\toptimal\tcost 0.9, objective positive, threshold 0.5, mentions 3",
        "impossible\tinfeasible\tobjective positive, threshold 0.5, mentions 3",
    ]


def test_earlier_certificates_within_an_input_folder_are_no_input(cli, problems, tmp_path):
    for _ in range(2):
        assert cli("certify", tmp_path, "--out", tmp_path / "proofs").status == 0
    assert len(certificates_in(tmp_path / "proofs")) == 2


def test_a_result_folder_is_certified_as_it_was_priced(cli, tmp_path):
    co.compare([CONFLICT], ["exact"], objective="average", threshold=0.2, out=tmp_path / "run")
    assert cli("certify", tmp_path / "run", "--out", tmp_path / "proofs").status == 0
    (certificate,) = certificates_in(tmp_path / "proofs")
    assert [certificate[key] for key in ("objective", "threshold", "cost", "bound")] == ["average", 0.2, 0.6, 0.6]
    assert cli("certify", tmp_path / "run", "--threshold", "0.5", "--out", tmp_path / "proofs").status == 0
    assert certificates_in(tmp_path / "proofs")[0]["cost"] == 0.3


def test_a_refusal_names_its_cause_and_writes_nothing(cli, problems, tmp_path):
    status, _, err = cli("certify", problems, "--objective", "ranking", "--out", tmp_path / "proofs")
    assert (status, "conflict: certificates do not cover the objective ranking" in err) == (2, True)
    assert not (tmp_path / "proofs").exists()


def test_a_table_without_an_objective_is_told_which_one_is_certified(cli, tmp_path):
    table = tmp_path / "pairs.csv"
    table.write_text("id1,id2,p\na,b,0.9\n")
    assert "so positive is certified" in cli("certify", table, "--out", tmp_path / "proofs").err
    assert cli("certify", table, "--objective", "all", "--out", tmp_path / "proofs").err == ""
