import csv
import json
import shutil
from pathlib import Path

import pytest

import coref_opt as co
from coref_opt.storage.folder import ResultFolder
from tests.comparison.support import TRAP, contents, random_problems, stored_rows, timeless

STORED = Path(__file__).parents[1] / "stored" / "results-v1"


@pytest.fixture
def folder(tmp_path):
    co.compare(random_problems(3), ["best-first", "balas"], out=tmp_path / "out")
    return tmp_path / "out"


def test_rows_have_the_fields_of_the_contract(folder):
    fields = "id solver objective threshold status message clusters proved_clusters cost bound gap"
    for row in stored_rows(folder):
        assert list(row) == [
            *fields.split(),
            "gap_lower",
            "gap_upper",
            "relative_gap",
            "seconds",
            "uncompiled",
            "scores",
        ]
        assert list(row["scores"]) == ["muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions", "conll"]
        assert sorted(mention for cluster in row["clusters"] for mention in cluster) == list(range(8))


def test_results_read_back_as_they_were(tmp_path):
    fresh = co.compare(random_problems(3), ["beam"], objective="all", time_limit=float("inf"), out=tmp_path)
    stored = co.read_results(tmp_path)
    assert (stored.rows, stored.settings, stored.problems) == (fresh.rows, fresh.settings, fresh.problems)
    assert json.loads((tmp_path / "summary.json").read_text()) == fresh.to_dict()


def test_a_folder_of_version_1_opens_and_can_be_extended(tmp_path, recwarn):
    stored = co.read_results(STORED)
    assert [(row.id, row.solver, row.status, row.cost, row.gap) for row in stored] == [
        ("trap", "beam:width=1", "feasible", 2.0, 0.6),
        ("trap", "balas", "optimal", 1.4, 0.0),
        ("infeasible", "beam:width=1", "infeasible", None, None),
        ("infeasible", "balas", "infeasible", None, None),
    ]
    assert stored.problems["trap"] == TRAP
    assert stored.totals["beam:width=1"].scores.muc.f1 == 0.5
    copy = shutil.copytree(STORED, tmp_path / "copy")
    extended = co.compare(stored.problems.values(), ["best-first"], out=copy)
    assert [row for row in extended if row.solver != "best-first"] == stored.rows


def test_a_newer_folder_is_refused(folder):
    settings = json.loads((folder / "settings.json").read_text())
    (folder / "settings.json").write_text(json.dumps({**settings, "version": 2, "solvers": {}}))
    with pytest.raises(co.InputError, match="unknown version 2"):
        co.read_results(folder)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_text_in_the_table_cannot_become_a_formula(tmp_path, text):
    def decoder(problem):
        return []

    decoder.__name__ = text
    co.compare([TRAP.replace(id=text)], [decoder, "balas"], out=tmp_path)
    with (tmp_path / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        first, _ = csv.DictReader(file)
    assert (first["id"], first["solver"], first["cost"]) == (f"'{text}", f"'{text}", "3.6")
    assert stored_rows(tmp_path)[0]["id"] == text


@pytest.mark.parametrize("damage", ["{", "[]", "null", '{"id": "doc-0"}', '{"id": 1, "scores": 2}'])
def test_a_damaged_row_is_named_unless_it_is_the_last(folder, damage):
    first, *rest = (folder / "results.jsonl").read_text().splitlines()
    (folder / "results.jsonl").write_text("\n".join([first, damage, *rest]))
    with pytest.raises(co.InputError, match=r"results\.jsonl, line 2: the row is damaged"):
        co.read_results(folder)


def test_an_unfinished_run_reads_as_its_finished_documents(folder):
    whole = stored_rows(folder)
    (folder / "results.jsonl").write_bytes((folder / "results.jsonl").read_bytes()[:-20])
    with pytest.warns(co.InputWarning, match="2 of 3 documents"):
        assert timeless(co.read_results(folder)) == timeless(whole[:4])


def test_a_folder_without_results_is_named(tmp_path):
    with pytest.raises(co.InputError, match="holds no results"):
        co.read_results(tmp_path)
    with pytest.raises(co.InputError, match="no such folder"):
        co.read_results(tmp_path / "missing")


def test_overwriting_replaces_our_files_even_if_damaged_and_no_others(folder):
    (folder / "notes.txt").write_text("mine")
    (folder / "report.html").write_text("of the earlier run")
    (folder / ".results.jsonl.0123abcd.partial").write_text("left by a kill")
    (folder / "settings.json").write_text("{")
    with pytest.raises(co.InputError, match="settings are damaged"):
        co.compare([TRAP], ["balas"], out=folder)
    co.compare([TRAP], ["balas"], out=folder, overwrite=True)
    assert [row["id"] for row in stored_rows(folder)] == ["trap"]
    assert (folder / "notes.txt").read_text() == "mine"
    assert not (folder / "report.html").exists()
    assert not list(folder.glob("*.partial"))


@pytest.mark.parametrize("name", ["settings.json", "results.csv", "report.html"])
def test_someone_elses_file_of_one_of_our_names_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(co.InputError, match="was not written by compare"):
        co.compare([TRAP], ["balas"], out=tmp_path, overwrite=True)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


def test_two_runs_cannot_write_one_folder(folder):
    before = contents(folder)
    with ResultFolder(folder).locked(), pytest.raises(co.InputError, match="another run is writing"):
        co.compare([TRAP], ["balas"], out=folder, overwrite=True)
    assert contents(folder) == before
