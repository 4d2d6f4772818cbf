"""Label tables as key, response and answer of `score`, `compare` and `combine`."""

import json

import pandas as pd
import pytest

import coref_opt as co

KEY = "id,cluster\na,1\nb,1\nc,1\nd,2\ne,2\n"
RESPONSE = "id,cluster\na,x\nb,x\nc,y\nd,y\ne,y\n"
EXPECTED = co.score([["a", "b", "c"], ["d", "e"]], [["a", "b"], ["c", "d", "e"]])
PROBLEM = co.Problem(5, pairs=[(0, 1, 0.9), (3, 4, 0.9)], names=list("abcde"), gold=[[0, 1, 2], [3, 4]], id="records")


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def score(saved):
    return lambda key, response, **options: co.score(saved("key.csv", key), saved("response.csv", response), **options)


@pytest.mark.parametrize(
    "response",
    [
        RESPONSE,
        "Cluster ID;UNIQUE_ID\ny;e\ny;d\ny;c\nx;b\nx;a\n",
        "name\tentity\na\tx\nb\tx\nc\ty\nd\ty\ne\ty\n",
        "name,id,label,score\nAnn,a,x,1\nAnn,b,x,1\nAnn,c,y,1\nBo,d,y,1\nBo,e,y,1\n",
        "Matches of May\n\ndoc,id,cluster\nz,a,x\nz,b,x\nz,c,y\nz,d,y\nz,e,y\nz,e,y\n",
        "source,id,cluster\ns,a,x\ns,b,x\nt,c,y\nt,d,y\nt,e,y\n",
    ],
)
def test_layouts(score, response):
    assert score(KEY, response) == EXPECTED


def test_frames_parquet_and_listed_clusters(saved, tmp_path):
    key = pd.read_csv(saved("key.csv", KEY))
    key.to_parquet(tmp_path / "key.parquet")
    assert co.score(key, pd.read_csv(saved("response.csv", RESPONSE))) == EXPECTED
    assert co.score(tmp_path / "key.parquet", {"any": [["a", "b"], ["c", "d", "e"]]}) == EXPECTED
    assert co.score({"any": [["a", "b", "c"], ["d", "e"]]}, tmp_path / "response.csv") == EXPECTED


def test_an_unknown_header_is_answered_by_columns(score):
    response = RESPONSE.replace("id,cluster", "record,group")
    with pytest.raises(co.InputError, match=r"line 1: .*--columns id=record,cluster=group"):
        score(KEY, response)
    assert score(KEY, response, columns="id=record,cluster=group") == EXPECTED
    with pytest.raises(co.InputError, match="no label table has a column 'gruop'"):
        score(KEY, RESPONSE, columns="cluster=gruop")


@pytest.mark.parametrize("response", ["id,cluster\na,x\nb,x\n", "id,cluster\na,x\nb,x\nc,\nd,\ne\n"])
def test_an_id_that_the_response_does_not_label_is_alone(score, response):
    assert score(KEY, response) == co.score([[0, 1, 2], [3, 4]], [[0, 1], [2], [3], [4]])


def test_ids_that_the_key_does_not_label_are_left_out_with_a_count(score):
    with pytest.warns(co.InputWarning, match="leave out 2 ids"):
        assert score(KEY + "f,\n", RESPONSE + "f,x\ng,y\n") == EXPECTED


def test_sources_tell_equal_ids_apart(score):
    key = "source,id,cluster\ns,1,x\nt,1,y\nt,2,x\n"
    assert score(key, "id,cluster\ns:1,0\nt:1,0\nt:2,0\n").pairs.counts == (1, 1, 1, 3)


def test_documents_are_scored_each_by_itself(score):
    key = "doc,id,cluster\none,1,x\none,2,x\ntwo,1,x\ntwo,2,y\n"
    scores = score(key, key.replace("y", "x"))
    assert {name: own.pairs.counts for name, own in scores.documents.items()} == {
        "one": (1, 1, 1, 1),
        "two": (0, 0, 0, 1),
    }


def test_documents_qualify_ids_against_a_lone_document(score):
    by_document = "doc,id,cluster\none,1,x\none,2,y\ntwo,1,x\n"
    lone = "id,cluster\none:1,0\none:2,0\ntwo:1,0\n"
    assert score(by_document, lone).pairs.counts == (1, 1, 1, 3)
    assert score(lone, by_document).pairs.counts == (1, 3, 1, 1)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (RESPONSE + "a,y\n", "line 7: the id 'a' is in two clusters"),
        (RESPONSE + ",y\n", "line 7: the id is missing"),
        (RESPONSE + "1.23457E+11,y\n", "line 7: .*rounded"),
        ("id,cluster\n", "no rows"),
        ("id\na\nb\n", "needs a header with the columns id and cluster"),
        ("id,cluster\nA,x\n", "no id in common: this table has 'A', the key 'a'"),
        ("id,cluster,cluster\na,x,y\n", "2 columns are called 'cluster'"),
        ("id,id1,id2,p,label\n0,a,b,0.9,1\n", "two mentions in a row"),
        ("source,id,cluster\ns,a,x\n,b,x\n", "line 3: the source is missing"),
        ("source,id,cluster\ns,a,x\nt,a,x\n", "line 3: the id 'a' is in the sources 's' and 't'"),
    ],
)
def test_refusals(score, response, message):
    with pytest.raises(co.InputError, match=rf"response\.csv.*{message}"):
        score(KEY, response)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (RESPONSE.replace("y", "-1"), "line 4: '-1' is read as the label of a cluster"),
        (RESPONSE.replace("e,y", "e,#REF!"), "'#REF!' is read as the label"),
        (RESPONSE + "Total,5\n", "if this row is a total"),
        (RESPONSE.replace("e,y", "E,y"), "line 6: 'E' and 'e' are read as two ids"),
        (RESPONSE.replace("e,y", "e,Y"), "'Y' and 'y' are read as two clusters"),
        ("id,entity,label\na,x,1\n", "those of column 'entity'"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*the key does not label")
def test_doubts(score, response, message):
    with pytest.warns(co.InputWarning, match=message):
        score(KEY, response)


def test_a_corpus_cannot_meet_a_label_table(saved):
    with pytest.raises(co.InputError, match="by id, but the key by their tokens"):
        co.score({"doc": [[(0, 0), (2, 3)]]}, saved("response.csv", RESPONSE))


def test_the_command_shows_pairs(cli, saved):
    files = saved("key.csv", KEY), saved("response.csv", RESPONSE)
    assert "Pairs      50.00      50.00   50.00" in cli("score", *files).out
    assert json.loads(cli("score", *files, "--json").out)["pairs"]["counts"] == [2, 4, 2, 4]


def test_several_systems_are_tested_over_parts(cli, saved):
    key = "id,cluster\n" + "".join(f"{n},{n // 2}\n" for n in range(20))
    apart = "id,cluster\n" + "".join(f"{n},{n}\n" for n in range(20))
    out = cli("score", saved("key.csv", key), saved("apart.csv", apart), saved("right.csv", key), "--json").out
    [difference] = json.loads(out)["differences"]
    assert difference["pairs"] == {"value": 1, "low": 1, "high": 1, "p": 2 / 2**10}


def test_an_answer_is_priced_and_scored_without_its_unknown_ids(saved):
    with pytest.warns(co.InputWarning, match="1 of its ids, such as 'z'"):
        comparison = co.compare(
            [PROBLEM], [], answers={"mine": saved("mine.csv", RESPONSE + "z,x\n")}, singletons="keep"
        )
    row = comparison.documents["records"]["mine"]
    assert (row.clusters, row.scores) == ([[0, 1], [2, 3, 4]], EXPECTED)


def test_ids_are_mention_numbers_where_a_problem_has_no_names(saved):
    problem = PROBLEM.replace(names=None)
    comparison = co.compare([problem], [], answers={"mine": saved("mine.csv", "id,cluster\n1,x\n4,x\n")})
    assert [1, 4] in comparison.documents["records"]["mine"].clusters
    with pytest.raises(co.InputError, match="line 2: the problem records has no names"):
        co.compare([problem], [], answers={"mine": saved("mine.csv", RESPONSE)})


@pytest.mark.parametrize("names", [["=a", "'b", "-3", "x:y", "e"], ["s:1", "s:=2", "t:1", "t:2", "t:a:b"]])
@pytest.mark.filterwarnings("ignore:.*a spreadsheet would run")
def test_our_own_named_clusters_are_read_back(tmp_path, names):
    problem = PROBLEM.replace(names=names)
    co.compare([problem], [], out=tmp_path)
    rows = co.compare([problem], [], answers={"ours": tmp_path / "named-clusters.csv"}).documents["records"]
    assert rows["ours"].clusters == rows["exact"].clusters


@pytest.mark.parametrize("second", [KEY, "id1,id2,p\na,b,1\na,c,1\nb,c,1\nd,e,1\n"])
def test_combine(cli, saved, tmp_path, second):
    outcome = cli("combine", saved("one.csv", RESPONSE), saved("two.csv", second), "--out", tmp_path / "votes.jsonl")
    assert (outcome.status, outcome.err) == (0, "")
    [votes] = co.read_problems(tmp_path / "votes.jsonl")
    chances = {"".join(sorted(votes.names[i] + votes.names[j])): p for i, j, p in votes.pairs if p}
    assert chances == {"ab": 1, "de": 1, "ac": 0.5, "bc": 0.5, "cd": 0.5, "ce": 0.5}


def test_combine_takes_several_documents_for_one_problem_that_spans_them(cli, saved, tmp_path):
    scores = saved("events.csv", "doc1,id1,doc2,id2,p\none,1,two,1,0.8\n")
    labels = saved("labels.csv", "doc,id,cluster\none,1,x\ntwo,1,x\n")
    cli("combine", scores, labels, "--out", tmp_path / "votes.jsonl")
    [votes] = co.read_problems(tmp_path / "votes.jsonl")
    assert (votes.id, votes.names, votes.pairs) == ("events", ("one:1", "two:1"), ((0, 1, 0.9),))
