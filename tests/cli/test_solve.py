"""`coref-opt solve` writes clusters as a label table or into a corpus, and loses no file of the user's."""

import csv
import gzip
import json
from pathlib import Path

import pytest

import coref_opt as co

WORDS = [["Ann", "met", "Bo", "Lee"], ["She", "thanked", "him"]]
SPANS = [[0, 0], [2, 3], [4, 4], [6, 6]]
PROBLEM = co.Problem(4, pairs=[(0, 2, 0.9), (1, 2, 0.3), (1, 3, 0.45)], spans=SPANS, sentences=WORDS, id="d")
TABLE = "id1,id2,p\na,b,0.9\nb,=c,0.6\n"
CONLL = """\
#begin document d
# a comment
d  0  0  Ann      NNP  {}
d  0  1  met      VBD  -
d  0  2  Bo       NNP  {}
d  0  3  Lee      NNP  {}

d  0  0  She      PRP  {}
d  0  1  thanked  VBD  -
d  0  2  him      PRP  {}
#end document
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    co.write_problems([PROBLEM], "problem.jsonl")
    Path("table.csv").write_text(TABLE)
    Path("own.conll").write_text(CONLL.format("(5)", "(6", "6)", "(6)", "-"))


def entities(path):
    return [[d.text(mention) for mention in entity.mentions] for d in co.read_corpus(path) for entity in d.entities]


def test_a_table_of_scores_becomes_a_label_table(cli):
    status, out, err = cli("solve", "table.csv", "--objective", "average", "--out", "out.csv")
    assert status == 0
    # Joining all three would pay 0.5 for the unlisted pair, and parting b from =c pays 0.1.
    assert out.splitlines()[:2] == [
        "3 mentions of 1 document are in 2 clusters, 1 of them singletons.",
        "The cost under average at threshold 0.5 is 0.10. It is proved optimal.",
    ]
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert {row["id"]: row["cluster"] for row in rows} == {"'=c": "0", "a": "1", "b": "1"}
    assert "remove it before you join" in err


def test_without_names_the_table_has_numbers(cli):
    assert cli("solve", "problem.jsonl", "--singletons", "drop", "--out", "out.tsv.gz").status == 0
    assert gzip.decompress(Path("out.tsv.gz").read_bytes()).decode().splitlines() == [
        "document\tname\tsource\tid\tcluster\tsolver\tstatus",
        "d\t0\t\t0\t0\texact\toptimal",
        "d\t2\t\t2\t0\texact\toptimal",
    ]


def test_only_a_table_of_weights_needs_no_objective(cli):
    status, _, err = cli("solve", "table.csv", "--out", "out.csv")
    assert status == 2
    assert all(word in err for word in ("--objective", "average", "all", "ranking"))
    Path("weights.csv").write_text("id1,id2,weight\na,b,2\nb,c,-1\n")
    assert "The cost is 0.00. It is proved optimal." in cli("solve", "weights.csv").out


@pytest.mark.parametrize("name", ["out.conllu", "out.conll", "out.jsonl.gz", "out"])
def test_a_corpus_is_made_of_the_problems_own_sentences(cli, name):
    assert cli("solve", "problem.jsonl", "--out", name).status == 0
    assert entities(name) == [["Ann", "She"], ["Bo Lee"], ["him"]]


@pytest.mark.parametrize("sentences", [WORDS, None])
def test_onto_changes_the_coreference_alone(cli, sentences):
    co.write_problems([PROBLEM.replace(sentences=sentences)], "problem.jsonl")
    assert cli("solve", "problem.jsonl", "--onto", "own.conll", "--out", "out.conll").status == 0
    assert Path("out.conll").read_text() == CONLL.format("(0)", "(1", "1)", "(0)", "(2)")


def test_onto_keeps_a_document_without_a_problem(cli):
    other = CONLL.format("(5)", "-", "-", "-", "(5)").replace("document d", "document e").replace("Ann", "Eve")
    Path("two.conll").write_text(other + Path("own.conll").read_text())
    _, _, err = cli("solve", "problem.jsonl", "--onto", "two.conll", "--out", "out.conll")
    assert "no problem is about document e" in err
    assert Path("out.conll").read_text() == other + CONLL.format("(0)", "(1", "1)", "(0)", "(2)")


def test_onto_may_have_empty_nodes_that_the_problem_lacks(cli):
    assert cli("solve", "problem.jsonl", "--out", "plain.conllu").status == 0
    zero = "0.1\t_\t_\t_\t_\t_\t_\t_\t1:dep\t_\n1\tShe"
    Path("zeros.conllu").write_text(Path("plain.conllu").read_text().replace("1\tShe", zero))
    assert cli("solve", "problem.jsonl", "--onto", "zeros.conllu", "--out", "out.conllu").status == 0
    assert Path("out.conllu").read_text() == Path("zeros.conllu").read_text()


@pytest.mark.parametrize(
    ("changes", "onto", "cause"),
    [
        ({"spans": None}, [], "'d' has no spans"),
        ({"spans": None}, ["--onto", "own.conll"], "'d' has no spans"),
        ({"sentences": None}, [], "'d' has no sentences"),
        ({"sentences": None, "spans": [*SPANS[:3], [7, 7]]}, ["--onto", "own.conll"], "a mention on token 7"),
        ({"sentences": [["Eve", *WORDS[0][1:]], WORDS[1]]}, ["--onto", "own.conll"], "token 0 is 'Ann', but 'Eve'"),
        ({"sentences": [*WORDS, ["."]]}, ["--onto", "own.conll"], "it has 7 tokens, but the problem 8"),
        ({"sentences": [["x"] * 7], "id": "e"}, ["--onto", "own.conll"], "own.conll: has no document 'e'"),
    ],
)
def test_clusters_without_a_place_are_refused_before_solving(cli, monkeypatch, changes, onto, cause):
    monkeypatch.delattr("coref_opt.workers.run.Run.solve")
    co.write_problems([PROBLEM.replace(**changes)], "problem.jsonl")
    status, _, err = cli("solve", "problem.jsonl", *onto, "--out", "out.conll")
    assert (status, cause in err) == (2, True), err
    assert not Path("out.conll").exists()


@pytest.mark.parametrize(
    "options",
    [
        "--out problem.jsonl",
        "--out link",
        "--onto own.conll --out own.conll",
        "--onto own.conll --questions own.conll",
        "--questions problem.jsonl",
        "--questions table.csv",
        "--out answered.csv",
        "--decisions answered.csv --out answered.csv",
        "--decisions answered.csv --questions answered.csv",
        "--out new.csv --questions ./new.csv",
    ],
)
def test_no_file_is_lost(cli, options):
    Path("link").symlink_to("problem.jsonl")
    Path("answered.csv").write_text("document,first,second,answer\nd,1,3,yes\n")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert cli("solve", "problem.jsonl", *options.split()).status == 2
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_the_summary_tells_what_is_not_proved(cli):
    triangle = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)], gold=[[0, 1], [2]], id="t")
    co.write_problems([triangle], "problem.jsonl")
    out = cli("solve", "problem.jsonl", "--solver", "beam").out
    assert "It is not proved optimal: beam gives no bound.\nCoNLL F against the key is 100.00, with singletons." in out
    status, out, err = cli("solve", "problem.jsonl", "--solver", "best-first")
    assert (status, "break a constraint in 1 document" in out, "0 and 2 are exclusive" in err) == (0, True, True)


def test_an_infeasible_problem_is_refused_with_its_conflict(cli):
    co.write_problems([PROBLEM.replace(must_link=[(0, 1)], exclusive=[(0, 1), (2, 3)])], "problem.jsonl")
    status, _, err = cli("solve", "problem.jsonl", "--out", "out.csv")
    assert (status, Path("out.csv").exists()) == (2, False)
    assert err.endswith("constraints: #0 and #1 must be linked; #0 and #1 are exclusive\n")


def test_workers_write_the_same_file(cli):
    co.write_problems([PROBLEM.replace(id=name) for name in "abc"], "problem.jsonl")
    for jobs in (1, 2):
        assert cli("solve", "problem.jsonl", "--jobs", jobs, "--out", f"{jobs}.csv").status == 0
    assert Path("1.csv").read_text() == Path("2.csv").read_text()


def test_votes_are_merged_asked_about_and_decided(cli):
    Path("second.conll").write_text(CONLL.format("(0)", "(1", "1)", "(0)", "(1)"))
    Path("third.conll").write_text(CONLL.format("(0)", "(1", "1)", "(0)", "(2)"))
    out = cli("combine", "own.conll", "second.conll", "third.conll", "--out", "votes.jsonl").out
    # The second has two links, of which the third has one, and the same mentions.
    assert out.splitlines()[-1].split()[:5] == ["second.conll", "third.conll", "1", "100.00", "66.67"]
    assert json.loads(Path("votes.jsonl").read_text())["voters"] == 3

    merge = ("solve", "votes.jsonl", "--onto", "own.conll", "--out", "merged.conll")
    assert cli(*merge, "--questions", "questions.csv").status == 0
    assert entities("merged.conll") == [["Ann", "She"], ["Bo Lee"], ["him"]]
    questions = Path("questions.csv").read_text("utf-8-sig")
    assert questions.splitlines() == [
        "rank,document,first,second,first_text,second_text,score,now,answer",
        "1,d,0,2,[[Ann]] met Bo Lee,[[She]] thanked him,2 of 3,together,",
        "2,d,1,3,Ann met [[Bo Lee]],She thanked [[him]],1 of 3,apart,",
    ]
    Path("questions.csv").write_text(questions.replace("apart,", "apart,yes"))
    assert cli(*merge, "--decisions", "questions.csv").status == 0
    assert entities("merged.conll") == [["Ann", "She"], ["Bo Lee", "him"]]


def test_a_corpus_is_not_written_under_the_name_of_a_workbook(cli):
    status, _, err = cli("solve", "problem.jsonl", "--out", "out.xlsx")
    assert (status, Path("out.xlsx").exists()) == (2, False)
    assert "out.xlsx: solve cannot write this kind of table" in err


def test_a_file_given_as_key_is_sent_to_gold(cli):
    status, _, err = cli("solve", "table.csv", "--objective", "all", "--key", "key.csv")
    assert (status, "use --gold" in err) == (2, True)
