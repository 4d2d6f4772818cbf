import csv
import json
from pathlib import Path

import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from coref_opt.pipeline.setup import recorded

RECORDS = "id1,id2,source1,source2,p\n1,1,crm,web,0.9\n1,2,crm,web,0.8\n"
CORPUS = sample_folder() / "ferry-interview.conllu"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def compare(cli, tmp_path):
    def call(table, *more):
        (tmp_path / "t.csv").write_text(table)
        return cli("compare", "t.csv", *more, "--solvers", "aggressive-merge,exact", "--out", "out")

    return call


def named_clusters(*columns):
    with Path("out/named-clusters.csv").open(newline="", encoding="utf-8") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def test_records_come_back_with_their_clusters(compare):
    assert compare(RECORDS).status == 0
    assert named_clusters("name", "cluster") == [("crm:1", "0"), ("web:1", "0"), ("web:2", "0")]
    assert "one per source was none, is now True" in compare(RECORDS, "--one-per-source").err
    assert compare(RECORDS, "--one-per-source", "--overwrite").status == 0
    assert named_clusters("source", "id", "cluster") == [("crm", "1", "0"), ("web", "1", "0"), ("web", "2", "1")]
    assert set(named_clusters("solver", "status")) == {("exact", "optimal")}
    assert compare(RECORDS).status == 2


def test_no_id_is_a_formula_and_each_can_be_had_back(compare):
    outcome = compare("doc,id1,id2,p\na,-12,=1+1,0.9\nb,'x,@y,0.9\n")
    assert named_clusters("name", "cluster") == [("-12", "0"), ("'=1+1", "0"), ("''x", "1"), ("'@y", "1")]
    assert "in 3 of its rows, a ' was put before text" in outcome.err


def test_a_run_without_names_leaves_none_behind(compare, tmp_path):
    compare(RECORDS)
    assert compare("i,j,p\n0,1,1\n", "--overwrite").status == 0
    assert not (tmp_path / "out/named-clusters.csv").exists()


@pytest.mark.parametrize(("pair", "mentions"), [("0,1", "true"), ("0-1,12-12", "table")])
def test_a_tables_scores_are_not_credited_to_a_scorer(compare, tmp_path, pair, mentions):
    assert compare(f"doc,i,j,p\nferry-interview,{pair},0.9\n", CORPUS).status == 0
    setup = co.read_results("out").settings.setup
    assert (setup["scorer"], setup["mentions"], "window" in setup) == ("table", mentions, False)
    assert "from a table among the inputs" in (page := (tmp_path / "out/report.html").read_text("utf-8"))
    assert "boosted" not in page


def test_a_folder_that_credits_a_scorer_still_resumes(compare, tmp_path):
    table = "doc,i,j,p\nferry-interview,0-1,12-12,0.9\n"
    compare(table, CORPUS)
    file = tmp_path / "out/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"setup": recorded(co.Setup())}))
    assert "constraints was I, is now II" in compare(table, CORPUS, "--constraints", "II").err
    assert "1 of 1 documents were done" in compare(table, CORPUS).err
    assert co.read_results("out").settings.setup["scorer"] == "table"
