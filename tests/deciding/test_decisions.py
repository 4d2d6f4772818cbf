"""Answers come back as a spreadsheet saves them, and become constraints."""

import csv
import re
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co
from coref_opt.deciding.contradictions import refuse_contradiction
from coref_opt.deciding.decisions import Answered, Decision, with_decisions

HEADER = "document,first,second,answer\n"
NAMED = co.Problem(4, pairs=[(0, 1, 0.9), (2, 3, 0.1)], names=["José", "=b", "'c", "007"], id="d")
NUMBERED = co.Problem(6, pairs=[(0, 1, 0.9)], id="d")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def solved(cli, folder):
    def outcome(problems, content, *options):
        co.write_problems(problems, "problem.jsonl")
        Path("decisions.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("solve", "problem.jsonl", "--decisions", "decisions.csv", "--out", "out.csv", *options)

    return outcome


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}d,José,'=b,no\nd,''c,007,yes\n",
        f"{HEADER}d,'c,007,TRUE\nd,=b,José,FALSE\nd,José,007,\nd,gone,007\n",
        f"\ufeff{HEADER}d,José,=b, N \r\n,,,\r\nd,'c,007,Y\r\n",
        "Round 1;;;;\nNote;Answer;Second;First;Document\nx;No;José;=b;d\n;Yes;'c;007;d\n".encode("cp1252"),
        f"{HEADER}d,Jose\u0301,=b,no\nd,'c,007,yes\n",
        "first\tsecond\tanswer\nJosé\t=b\t0\n'c\t007\t1\n".encode("utf-16"),
    ],
)
def test_however_it_was_saved_a_file_decides_the_same(solved, content):
    status, out, err = solved([NAMED], content)
    assert (status, "Decisions: 1 yes, 1 no" in out) == (0, True), err
    rows = csv.DictReader(Path("out.csv").read_text("utf-8").splitlines())
    assert [row["cluster"] for row in rows] == ["0", "1", "2", "2"]


@pytest.mark.parametrize(
    ("problem", "rows", "message"),
    [
        (NUMBERED, "d,0,1,maybe", "line 2: the answer must be yes, no or empty, not 'maybe'"),
        (NUMBERED, "d,0,1,yes\nd,0,6,no", "line 3: document d has no mention '6': its 6 mentions are numbered from 0"),
        (NUMBERED, "d,0,-1,no", "line 2: document d has no mention '-1'"),
        (NUMBERED, "d,0,,no", "line 2: document d has no mention ''"),
        (NUMBERED, "d,1,1,no", "line 2: first and second are the same mention"),
        (NUMBERED, "d,0,1,\ne,0,1,no", "line 3: there is no document 'e'; there is 'd', 'other'"),
        (NUMBERED, ",0,1,no", "line 2: there are several documents"),
        (NAMED, "d,0,1,no", "line 2: document d has no mention '0'"),
        (NAMED, "d,José,7,no", "line 2: document d has no mention '7'; if it was '007', import the column as text"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(solved, problem, rows, message):
    status, _, err = solved([problem, NUMBERED.replace(id="other")], f"{HEADER}{rows}\n")
    assert (status, f"decisions.csv, {message}" in err) == (2, True), err
    assert not Path("out.csv").exists()


def test_a_document_is_found_in_its_escaped_form_unless_that_is_another(solved):
    content = f"{HEADER}'=d,0,1,no\n"
    assert solved([NUMBERED.replace(id="=d")], content).status == 0
    problems = [NUMBERED.replace(id="=d"), NUMBERED.replace(id="'=d")]
    assert "line 2: the document may be" in solved(problems, content).err


def test_a_file_without_the_columns_is_refused(solved):
    assert "line 1: expected the columns document, first" in solved([NUMBERED], "i,j,answer\n0,1,no\n").err


@pytest.mark.parametrize(
    ("constraints", "rows", "message"),
    [
        ({}, "0,1,yes 1,2,yes 2,3,yes 4,5,yes 3,0,no 0,2,yes", "answers on lines 4, 6 and 7 cannot all hold: one says"),
        ({"must_link": [(0, 1)]}, "4,5,yes 1,0,no", "answer on line 3 cannot hold, as #1 and #0 must be linked"),
        (
            {"distinct": {"source": ["a", "b", "a", None, None, None]}},
            "0,1,yes 3,4,yes 1,2,yes",
            "answers on lines 2 and 4 cannot all hold, as #0 and #2 have the same source (a)",
        ),
        ({"needs": [(1, [0])]}, "4,5,yes 0,2,yes 1,2,no", "answers on lines 3 and 4 cannot all hold, as #1 needs #0"),
        ({"need_anchor": [2, 3]}, "0,1,no 2,3,yes", "answer on line 3 cannot hold, as #2 cannot make an entity"),
    ],
)
def test_a_contradiction_is_refused_with_its_lines(solved, constraints, rows, message):
    status, _, err = solved([NUMBERED.replace(**constraints)], "\n".join(["first,second,answer", *rows.split()]))
    assert (status, err.startswith(f"error: decisions.csv: the {message}")) == (2, True), err


def test_a_contradiction_may_span_files(solved):
    Path("more.csv").write_text(f"{HEADER}d,4,5,no\nd,1,0,no\n")
    err = solved([NUMBERED], f"{HEADER}d,0,1,yes\n", "--decisions", "more.csv").err
    assert "line 2 of decisions.csv and line 3 of more.csv" in err


PAIRS = st.sampled_from(list(combinations(range(4), 2)))
LABELLINGS = [labels for labels in product(range(4), repeat=4) if all(label <= at for at, label in enumerate(labels))]
CLUSTERINGS = [[[m for m in range(4) if each[m] == label] for label in set(each)] for each in LABELLINGS]


@given(
    st.lists(st.tuples(PAIRS, st.booleans()), min_size=2, max_size=5),
    st.lists(PAIRS, max_size=1),
    st.lists(st.sampled_from([None, None, "a", "b"]), min_size=4, max_size=4),
    st.sampled_from([[], [(3, [0, 1])]]),
)
def test_the_lines_are_a_smallest_set_that_contradicts(answers, must_link, agree, needs):
    problem = co.Problem(4, pairs=[(0, 3, 0.5), (1, 3, 0.5)], must_link=must_link, agree={"x": agree}, needs=needs)
    decisions = [Decision(Answered("f", line, "", "", "", yes), pair) for line, (pair, yes) in enumerate(answers)]

    def contradict(lines):
        return not any(map(with_decisions(problem, [decisions[line] for line in lines]).is_consistent, CLUSTERINGS))

    every_line = range(len(decisions))
    if contradict([]):
        return
    if not contradict(every_line):
        refuse_contradiction(problem, decisions)
        return
    with pytest.raises(co.InputError) as refusal:
        refuse_contradiction(problem, decisions)
    lines = [int(line) for line in re.findall(r"\d+", refusal.value.cause.partition("cannot")[0])]
    assert contradict(lines)
    assert not any(map(contradict, combinations(every_line, len(lines) - 1)))


def test_compare_keeps_decisions_and_tells_runs_apart_by_them(cli, folder):
    Path("in").mkdir()
    co.write_problems([NUMBERED], "in/problem.jsonl")
    Path("in/decisions.csv").write_text(f"{HEADER}d,0,1,no\n")
    command = ("compare", "in", "--decisions", "in/decisions.csv", "--solvers", "exact", "--out", "run")
    assert cli(*command).status == 0
    [row] = co.read_results("run")
    assert (row.status, row.cost) == ("optimal", 0.9)

    Path("in/decisions.csv").write_text(f"{HEADER}d,0,1,yes\n")
    assert "changed input: decisions.csv" in cli(*command).err


def test_compare_does_not_replace_decisions_in_its_folder(cli, folder):
    co.write_problems([NUMBERED], "problem.jsonl")
    Path("run").mkdir()
    Path("run/margins.csv").write_text(f"{HEADER}d,0,1,no\n")
    err = cli("compare", "problem.jsonl", "--decisions", "run/margins.csv", "--out", "run", "--overwrite").err
    assert "this is part of the input" in err
