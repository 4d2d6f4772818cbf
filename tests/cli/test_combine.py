import json
from pathlib import Path

import pytest

import coref_opt as co

WORDS = [["Ann", "met", "Bo", "Lee", "and", "she", "thanked", "him"]]
SCORED = co.Problem(2, pairs=[(0, 1, 0.8)], spans=[[0, 0], [5, 5]], sentences=WORDS, gold=[[0, 1]], id="doc")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    co.write_problems([SCORED], "scored.jsonl")


def output(name, **fields):
    Path(name).write_text(json.dumps(fields) + "\n")
    return name


def combined(cli, *arguments):
    status, _, err = cli("combine", *arguments, "--out", "out.jsonl")
    assert (status, "warning" in err) == (0, False), err
    [problem] = co.read_problems("out.jsonl")
    labels = problem.texts or problem.names or problem.spans or range(problem.mentions)
    return {(labels[i], labels[j]): round(p, 6) for i, j, p in problem.pairs if p}


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "doc", "clusters": [[[0, 0], [5, 5]], [[2, 3], [7, 7]]]},
        {"doc_key": "doc", "sentences": WORDS, "clusters": [[[0, 0], [5, 5]], [[2, 3], [7, 7]]]},
        {
            "doc_key": "doc",
            "sentences": [["Ann", "met", "Bo", "Lee", "and", "she", "thank", "ed", "him"]],
            "clusters": [[[0, 0], [5, 5]], [[2, 3], [8, 8]]],
        },
    ],
)
def test_an_output_counts_as_0_or_1_and_brings_its_own_mentions(cli, fields):
    pairs = combined(cli, output("system.jsonlines", **fields), "scored.jsonl", "--weights", "1,3")
    assert pairs == {("Ann", "she"): 0.85, ("Bo Lee", "him"): 0.25}
    assert next(co.read_problems("out.jsonl")).gold == ((0, 2),)


def test_numbers_in_an_output_are_those_of_the_scores(cli):
    given_back = output("back.jsonl", **SCORED.fields(), clusters=[[0, 1]])
    assert combined(cli, "scored.jsonl", given_back) == {("Ann", "she"): 0.9}


@pytest.mark.parametrize("mentions", [(0, 1, 2), ("a", "b", "c")])
def test_outputs_alone_are_a_vote(cli, mentions):
    a, b, c = mentions
    votes = output("one.jsonl", id="doc", clusters=[[a, b]]), output("two.jsonl", id="doc", clusters=[[a, b, c]])
    assert combined(cli, *votes) == {(a, b): 1, (a, c): 0.5, (b, c): 0.5}


def test_a_table_with_dummy_rows_is_a_ranking_model(cli):
    rows = ["document,antecedent,mention,logit", "doc,0-0,5-5,1", "doc,2-3,5-5,1", "doc,5-5,5-5,1"]
    Path("table.csv").write_text("\n".join(rows))
    assert combined(cli, "table.csv", "scored.jsonl") == {("Ann", "she"): 0.566667, ("Bo Lee", "she"): 0.166667}


def test_a_document_that_a_system_lacks_comes_from_the_others(cli):
    other = output("other.jsonl", id="new", clusters=[[0, 1]])
    status, _, err = cli("combine", "scored.jsonl", other, "--out", "out.jsonl")
    assert (status, "other.jsonl: lacks document doc" in err, "scored.jsonl: lacks document new" in err) == (0, 1, 1)
    assert [problem.pairs for problem in co.read_problems("out.jsonl")] == [((0, 1, 0.8),), ((0, 1, 1),)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["long.jsonl", "--out", "out.jsonl"], "document doc: consensus and combine take documents of up to 5,000"),
        (["spans.jsonl", "numbers.jsonl", "--out", "out.jsonl"], "the outputs mix spans, names or numbers"),
        (["scored.jsonl", "--out", "scored.jsonl"], "part of the input"),
        (["scored.jsonl", "--weights", "1,2", "--out", "out.jsonl"], "expected 1 numbers"),
        (["scored.jsonl", "absent.jsonl", "--out", "out.jsonl"], "absent.jsonl"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(cli, arguments, cause):
    output("spans.jsonl", id="doc", clusters=[[[0, 0], [5, 5]]])
    output("numbers.jsonl", id="doc", clusters=[[0, 1]])
    output("long.jsonl", id="doc", clusters=[list(range(5001))])
    status, _, err = cli("combine", *arguments)
    assert (status, cause in err, Path("out.jsonl").exists()) == (2, True, False), err


@pytest.mark.parametrize(
    ("inputs", "name", "p"),
    [
        (["a.csv", "b.csv"], "a", 0.6),
        (["a.csv", "scored.jsonl"], "doc", 0.65),
        (["a.csv", "unnamed.jsonl"], "a", 0.35),
        (["words.json", "a.csv"], "a", 0.75),
        (["a.csv", "listed.json"], "doc", 0.75),
        (["words.json", "listed.json"], "doc", 1),
    ],
)
def test_lone_documents_without_an_id_are_one(cli, inputs, name, p):
    Path("a.csv").write_text("mention1,mention2,p\n0-0,5-5,0.5\n")
    Path("b.csv").write_text("mention1,mention2,p\n0-0,5-5,0.7\n")
    output("unnamed.jsonl", mentions=2, pairs=[[0, 1, 0.2]], spans=SCORED.spans)
    output("words.json", tokens=WORDS[0], clusters=[[[0, 0], [5, 5]]])
    output("listed.json", doc=[[[0, 0], [5, 5]]])
    assert list(combined(cli, *inputs).values()) == [p]
    assert next(co.read_problems("out.jsonl")).id == name


def test_a_lone_problem_takes_a_lone_answer_if_either_has_no_id():
    output("key.jsonl", mentions=2, pairs=[], gold=[[0, 1]], spans=SCORED.spans)
    assert co.score("key.jsonl", output("words.json", tokens=WORDS[0], clusters=[[[0, 0], [5, 5]]])).conll == 1
    with pytest.warns(co.InputWarning, match="document doc is the only one"):
        assert co.compare("key.jsonl", ["exact"], answers={"mine": {"doc": [[0, 1]]}}).rows[1].scores.conll == 1
    with pytest.warns(co.InputWarning, match="its words are cut from a string"):
        co.score("key.jsonl", output("text.json", text=" ".join(WORDS[0]), clusters=[[[0, 3], [19, 22]]]))


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_files_of_one_name_are_matched_by_text(cli, order):
    texts = [{"tokens": words, "clusters": [[[0, 0], [2, 2]]]} for words in (["I", "hurt", "myself"], WORDS[0])]
    for system, own in (("a", texts), ("b", texts[1:])):
        Path(system).mkdir()
        Path(system, "out.json").write_text(json.dumps(own))
    status, _, err = cli("combine", *order, "--weights", "1,0", "--out", "out.jsonl")
    assert (status, err.count("lacks document")) == (0, 1), err
    assert [problem.pairs for problem in co.read_problems("out.jsonl")] == [((0, 1, 1),)] * 2


def test_a_response_to_none_of_the_problems_is_refused():
    with pytest.raises(co.InputError, match="no document id in common: the key begins with 'doc'"):
        co.score("scored.jsonl", {"other": [[0, 1]]})
