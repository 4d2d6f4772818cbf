"""`--gold`: a key in a file of its own."""

import pandas as pd
import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder

SCORES = "id1,id2,p\na,b,0.9\nb,c,0.8\n"
BY_DOCUMENT = "document,id1,id2,p\none,a,b,0.9\ntwo,a,b,0.1\n"


@pytest.fixture
def build(cli, tmp_path):
    """Return the problems that `build` makes of two texts, and what it says."""

    def call(scores, key, *options):
        (tmp_path / "scores.csv").write_text(scores)
        (tmp_path / "key.csv").write_text(key)
        out = tmp_path / "problems.jsonl"
        outcome = cli("build", tmp_path / "scores.csv", "--gold", tmp_path / "key.csv", "--out", out, *options)
        return list(co.read_problems(out)) if outcome.status == 0 else None, outcome.err

    return call


def test_ids_in_no_pair_are_mentions_and_those_without_a_label_are_counted(build):
    [problem], said = build(SCORES, "id,cluster\nz10,x\nz9,y\nb,x\na,x\nq,\n")
    assert problem.names == ("a", "b", "c", "q", "z9", "z10")
    assert (problem.gold, problem.unlabelled) == (((0, 1, 5), (4,)), (2, 3))
    assert "leave out 2 ids that the key does not label, such as 'c'" in said


def test_a_full_key_needs_no_new_version_and_no_word(build):
    [problem], said = build(SCORES, "id,cluster\na,x\nb,x\nc,y\n")
    assert (problem.version, said) == (2, "")


def test_the_key_adds_no_constraint(build):
    scores = "source1,id1,source2,id2,p\ns,1,t,1,0.9\n"
    [problem], _ = build(scores, "source,id,cluster\ns,1,x\nt,1,x\nt,2,x\n", "--one-per-source")
    assert (problem.names, problem.gold) == (("s:1", "t:1", "t:2"), ((0, 1, 2),))
    assert problem.distinct["source"] == ("s", "t", None)


@pytest.mark.parametrize(
    ("scores", "key"),
    [
        ("doc1,id1,doc2,id2,p\none,1,two,1,0.9\n", "doc,id,cluster\none,1,x\ntwo,1,x\n"),
        ("id1,id2,p\na,b,0.9\n", "doc,id,cluster\none,a,x\ntwo,b,x\n"),
        ("document,id1,id2,p\nours,a,b,0.9\n", "doc,id,cluster\ntheirs,a,x\ntheirs,b,x\n"),
        ("i,j,p\n0,1,0.9\n", "id,cluster\n0,x\n1,x\n"),
    ],
)
def test_a_lone_problem_takes_the_whole_table(build, scores, key):
    [problem], said = build(scores, key)
    assert (problem.mentions, problem.gold, said) == (2, ((0, 1),), "")


def test_documents_that_one_side_lacks(build):
    problems, said = build(BY_DOCUMENT, "doc,id,cluster\none,a,x\none,b,x\nthree,c,x\nthree,d,x\n")
    assert [(each.id, each.mentions, each.gold) for each in problems] == [
        ("one", 2, ((0, 1),)),
        ("two", 2, None),
        ("three", 2, ((0, 1),)),
    ]
    assert "no key, and so no F-scores, for document two" in said
    assert "no scores, and so no links, for document three" in said


@pytest.mark.parametrize(
    ("scores", "key", "cause"),
    [
        (SCORES, "id,cluster\nq,x\n", "no id in common"),
        (SCORES, "id,cluster\na,\n", "no id has a cluster"),
        (SCORES, SCORES, "two mentions in a row"),
        (BY_DOCUMENT, "id,cluster\na,x\n", "needs a column named document"),
        (BY_DOCUMENT, "doc,id,cluster\nx,a,x\ny,a,x\n", "no document id in common"),
        ("id,cluster\na,x\n", "id,cluster\na,x\n", "give it with --gold if it is the key"),
    ],
)
def test_refusals(build, scores, key, cause):
    problems, said = build(scores, key)
    assert problems is None
    assert cause in said


def test_the_library_takes_frames_with_any_columns():
    scores = pd.DataFrame({"left": [1], "right": [2], "p": [0.9]})
    key = pd.DataFrame({"record": [1, 2, 3, 4], "group": [7, 7, 8, None]})
    columns = {"id1": "left", "id2": "right", "id": "record", "cluster": "group"}
    with pytest.warns(co.InputWarning, match="leave out 1 id "):
        [problem] = co.read_problems(scores, gold=key, columns=columns, objective="all", threshold=0.3)
    assert (problem.names, problem.gold, problem.unlabelled) == (("1", "2", "3", "4"), ((0, 1), (2,)), (3,))
    assert (problem.objective, problem.threshold) == ("all", 0.3)


def test_a_corpus_gives_the_key_alone(cli, tmp_path):
    corpus = sample_folder() / "otter-study.conllu"
    [document] = co.read_corpus(corpus)
    spans = [mention.spans for entity in document.entities for mention in entity.mentions]
    problem = co.Problem(len(spans) - 1, pairs=[(0, 1, 0.9)], spans=spans[:-1], id=document.id)
    co.write_problems([problem], tmp_path / "bare.jsonl")
    assert cli("build", tmp_path / "bare.jsonl", "--gold", corpus, "--out", tmp_path / "keyed.jsonl").status == 0
    [keyed] = co.read_problems(tmp_path / "keyed.jsonl")
    assert [len(entity) for entity in keyed.gold] == [len(entity.mentions) for entity in document.entities]
    assert keyed.missed_spans == (spans[-1],)
    assert keyed.replace(gold=None, missed_spans=None) == problem


def test_compare_goes_on_only_with_the_same_key(cli, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "scores.csv").write_text(SCORES)
    (folder / "key.csv").write_text("id,cluster\na,x\nb,x\nc,x\nd,y\n")
    command = ["compare", folder, "--gold", folder / "key.csv", "--solvers", "exact", "--out", tmp_path / "out"]
    assert "passed over" not in cli(*command).err
    assert co.read_results(tmp_path / "out").totals["exact"].scores.conll == 1
    (folder / "key.csv").write_text("id,cluster\na,x\nb,y\nc,x\nd,y\n")
    assert "changed input: key.csv" in cli(*command).err


def test_a_mistyped_column_of_the_key_is_not_passed_over_in_silence(tmp_path):
    (tmp_path / "scores.csv").write_text("id1,id2,p\na,b,0.9\n")
    (tmp_path / "key.csv").write_text("id,cluster,truth\na,1,1\nb,1,2\n")
    with pytest.warns(co.InputWarning, match="'truht', which the header lacks, so the cluster is read from 'cluster'"):
        list(co.read_problems(tmp_path / "scores.csv", gold=tmp_path / "key.csv", columns={"cluster": "truht"}))
