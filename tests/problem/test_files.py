import json
import math
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co
from coref_opt.problem.files import problem_line
from tests.solvers.random_problems import random_problem

STORED = Path(__file__).parent.parent / "stored/problems-1.jsonl"
GOOD = '{"id": "a", "mentions": 2, "pairs": [[0, 1, 0.9]]}'


def read(tmp_path, text, name="p.jsonl"):
    (tmp_path / name).write_text(text)
    return list(co.read_problems(tmp_path / name))


def test_version_1_opens_whole():
    problems = list(co.read_problems(STORED))
    assert [co.solve(problem).cost for problem in problems] == [1.4, 1.5]
    stored = [json.loads(line) for line in STORED.read_text().splitlines()]
    assert json.loads(json.dumps([problem.fields() for problem in problems])) == stored


@pytest.mark.parametrize("name", ["p.jsonl", "p.jsonl.gz"])
def test_round_trip(tmp_path, name):
    problems = [random_problem(seed).replace(id=f"ü{seed}", objective="all", threshold=0.4) for seed in range(60)]
    co.write_problems(problems, tmp_path / name)
    assert list(co.read_problems(tmp_path / name, objective="all", threshold=0.4)) == problems


def test_problems_without_an_id_take_the_stem(tmp_path):
    assert [problem.id for problem in read(tmp_path, '{"mentions": 0, "pairs": []}\n\n' * 2)] == ["p", "p-2"]


def test_an_object_may_run_over_several_lines(tmp_path):
    assert read(tmp_path, json.dumps(json.loads(GOOD), indent=2)) == read(tmp_path, GOOD)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (GOOD, "duplicate id 'a', first used on line 1"),
        ('{"mentions": 2, "pairs": [[0, 1, NaN]]}', "pairs: the score NaN"),
        ('{"mentions": 2, "pairs": [], "colour": 1}', "unknown field 'colour'"),
        ('{"version": 4, "mentions": 2, "colour": 1}', "unknown version 4"),
        ('{"pairs": []}', "the field 'mentions' is missing"),
        ('{"mentions": 1, "mentions": 2}', "the field 'mentions' is given twice"),
        ('{"mentions": 99999999999, "pairs": []}', "mentions: count 99999999999 is out of range"),
        ('{"mentions": 2, "pairs": [[0,', "not valid JSON"),
        ('{"pairs": ' + "[" * 200_000 + "}", "the JSON is nested too deeply"),
        ("[1, 2]", "expected a JSON object"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_file_and_line(tmp_path, line, cause):
    with pytest.raises(co.InputError, match=f"p.jsonl, line 3: {cause}"):
        read(tmp_path, f"{GOOD}\n\n{line}\n")


def test_missing_and_empty_files(tmp_path):
    with pytest.raises(co.InputError, match="none: cannot be read"):
        co.read_problems(tmp_path / "none")
    with pytest.raises(co.InputError, match="the file is empty"):
        read(tmp_path, "\n")


def test_a_duplicate_id_is_not_written(tmp_path):
    with pytest.raises(co.InputError, match="duplicate id"):
        co.write_problems(read(tmp_path, GOOD) * 2, tmp_path / "out.jsonl")


@pytest.mark.parametrize("text", ["3\n2 -4\n1.5\n", "\n3 2\t-4 1.5", "3\r\n2 -4 \r\n\r\n1.5\r\n"])
def test_cp_lib(tmp_path, text):
    [problem] = read(tmp_path, text, "tiny.txt")
    assert (problem.id, problem.weights) == ("tiny", ((0, 1, 2), (0, 2, -4), (1, 2, 1.5)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3\n1 2\n", "line 2: 3 nodes have 3 weights, but only 2"),
        ("2\n1\n2\n", "line 3: .* more follow"),
        ("2\nx\n", "line 2: expected a weight"),
        ("99999\n", "line 1: .* 10,000 nodes"),
    ],
)
def test_a_broken_cp_lib_file(tmp_path, text, cause):
    with pytest.raises(co.InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["p cep 3 2\n1 2\n3 2\n", "c a path\r\np cep 3 2\r\n\r\n2\t1 \r\nc 1 3\r\n2 3"])
def test_pace(tmp_path, text):
    [problem] = read(tmp_path, text, "path.gr")
    assert (problem.id, problem.weights) == ("path", ((0, 1, 1), (0, 2, -1), (1, 2, 1)))
    [row] = co.compare(tmp_path, solvers=["exact"]).rows
    assert (row.id, row.cost) == ("path", 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p cep 3\n", "line 1: expected 'p cep NODES EDGES'"),
        ("p cep 3001 0\n", "line 1: .* 3,000 nodes"),
        ("p cep 3 2\n1 2\n", "line 2: .* 2 edges, but 1 follow"),
        ("p cep 3 1\n1 2\n2 3\n", "line 3: .* 1 edges, but 2 follow"),
        ("p cep 3 1\n0 2\n", "line 2: .* from 1 to 3"),
        ("p cep 3 1\n2 4\n", "line 2: .* from 1 to 3"),
        ("p cep 3 1\n2 2\n", "line 2: .* different nodes"),
        ("p cep 3 2\n1 2\n2 1\n", "line 3: .* given on line 2"),
        ("p cep 3 1\n1 2 5\n", "line 2: expected the two nodes"),
    ],
)
def test_a_broken_pace_graph(tmp_path, text, cause):
    with pytest.raises(co.InputError, match=cause):
        read(tmp_path, text)


def test_networkx_round_trip():
    for problem in [*co.read_problems(STORED), *map(random_problem, range(60))]:
        if problem.pairs is not None or problem.weights:
            assert co.from_networkx(co.to_networkx(problem)) == problem


def test_a_graph_with_named_nodes():
    graph = nx.Graph([("x", "y", {"weight": 2}), ("y", "z", {"exclusive": True})], name="mine")
    problem = co.from_networkx(graph)
    assert problem == co.Problem(3, weights=[(0, 1, 2)], exclusive=[(1, 2)], names=["x", "y", "z"])
    assert dict(co.to_networkx(problem).edges) == dict(graph.edges)
    assert co.from_networkx(nx.empty_graph([7, (1, 2)])).names == ("7", "(1, 2)")
    assert co.from_networkx(nx.empty_graph([1, "1"])).names == ("1#0", "1#1")
    with pytest.raises(co.InputError, match="has none of"):
        co.from_networkx(nx.path_graph(2))


@given(st.lists(st.floats(-1e8, 1e8) | st.sampled_from([math.inf, -math.inf, 1e-4, 9e-5]), max_size=5), st.text())
def test_a_line_is_what_json_writes_so_stored_digests_hold(logits, name):
    problem = co.Problem(6, id=name, logits=[(0, j, logit) for j, logit in enumerate(logits, 1)])
    assert problem_line(problem) == json.dumps(problem.fields(), ensure_ascii=False, separators=(",", ":")) + "\n"
