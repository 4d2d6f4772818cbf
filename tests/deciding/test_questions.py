"""What is asked, and the file that asks it."""

import csv
import gzip
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co

HEADER = "document,first,second,answer\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    co.write_problems([co.Problem(2, pairs=[(0, 1, 0.6)], id="d")], "problem.jsonl")


@pytest.fixture
def asked(cli, folder):
    def rows(problems, *options):
        co.write_problems(problems, "problem.jsonl")
        assert cli("solve", "problem.jsonl", "--questions", "questions.csv", *options).status == 0
        with Path("questions.csv").open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    return rows


def test_each_mentions_best_pair_is_asked_nearest_the_threshold_first():
    problem = co.Problem(4, pairs=[(0, 1, 0.8), (0, 2, 0.55), (1, 2, 0.5), (2, 3, 0.3)])
    assert co.questions(problem) == [(0, 2), (2, 3), (0, 1)]
    assert co.questions(problem.with_objective(threshold=0.75), limit=2) == [(0, 1), (0, 2)]
    assert co.questions(co.Problem(3, weights=[(0, 1, 2), (1, 2, -1)])) == [(1, 2), (0, 1)]
    with pytest.raises(co.InputError, match="whole number"):
        co.questions(problem, -1)


def test_after_a_no_the_next_best_pair_comes_last():
    problem = co.Problem(3, pairs=[(0, 1, 0.9), (0, 2, 0.55), (1, 2, 0.5)], exclusive=[(0, 2)])
    assert co.questions(problem) == [(0, 1), (1, 2)]


def test_a_dispute_is_asked_once_and_not_again_after_its_answer():
    across = [(i, j, 2 / 3) for i, j in product([0, 2], [1, 3])]
    problem = co.Problem(5, pairs=[(0, 2, 1), (1, 3, 1), (3, 4, 0), *across])
    assert co.questions(problem) == [(0, 1)]
    assert co.questions(problem.replace(exclusive=[(0, 1)])) == []
    assert co.questions(problem.replace(must_link=[(0, 1)])) == []


def test_a_need_with_one_choice_left_is_settled():
    problem = co.Problem(3, pairs=[(0, 2, 0.4), (1, 2, 0.5)], needs=[(2, [0, 1])])
    assert co.questions(problem) == [(1, 2)]
    assert co.questions(problem.replace(exclusive=[(1, 2)])) == []


PAIRS = list(combinations(range(5), 2))
SOME_PAIRS = st.lists(st.sampled_from(PAIRS), max_size=3)
COLUMN = st.lists(st.sampled_from([None, None, "a", "b"]), min_size=5, max_size=5)
LABELLINGS = [labels for labels in product(range(5), repeat=5) if all(label <= at for at, label in enumerate(labels))]


@given(st.lists(st.floats(0, 1), min_size=10, max_size=10), SOME_PAIRS, SOME_PAIRS, COLUMN, COLUMN)
def test_both_answers_to_every_question_keep_the_constraints(scores, must_link, exclusive, agree, distinct):
    pairs = [(*pair, p) for pair, p in zip(PAIRS, scores, strict=True)]
    problem = co.Problem(
        5, pairs=pairs, must_link=must_link, exclusive=exclusive, agree={"x": agree}, distinct={"y": distinct}
    )
    consistent = [
        labels
        for labels in LABELLINGS
        if problem.is_consistent([[m for m in range(5) if labels[m] == label] for label in set(labels)])
    ]
    for i, j in co.questions(problem) if consistent else ():
        assert {labels[i] == labels[j] for labels in consistent} == {True, False}


def test_the_best_questions_of_all_documents_are_written(asked):
    one = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.4)], id="one")
    other = co.Problem(2, pairs=[(0, 1, 0.7)], names=["a", "b"], id="other")
    assert [list(row.values()) for row in asked([one, other], "--ask", 2)] == [
        ["1", "one", "1", "2", "0.4", "apart", ""],
        ["2", "other", "a", "b", "0.7", "together", ""],
    ]


def test_text_stays_text(asked):
    words = [["=1+1", "x"], ['"a,\nb', "@c"]]
    problem = co.Problem(2, pairs=[(0, 1, 0.6)], spans=[[1, 1], [3, 3]], sentences=words, names=["-a", "'b"], id="=d")
    [row] = asked([problem])
    assert list(row.values())[1:6] == ["'=d", "'-a", "''b", "'=1+1 [[x]]", '"a, b [[@c]]']


def test_a_long_sentence_is_cut_around_the_mention(asked):
    [row] = asked([co.Problem(2, pairs=[(0, 1, 0.6)], spans=[[0, 1], [50, 50]], sentences=[["w"] * 100])])
    assert row["first_text"] == "[[w w]] " + "w " * 30 + "..."
    assert row["second_text"] == "... " + "w " * 30 + "[[w]] " + "w " * 30 + "..."


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}d,0,1,\nd,0,1,yes\n".encode(),
        f"{HEADER}gone,8,9,maybe\n".encode(),
        "Answer;Second;First\r\nY;1;0\r\n".encode("utf-16"),
        gzip.compress(f"{HEADER}d,0,1,no\n".replace(",", "\t").encode()),
        b"document,first,second,answer,note\nd,0,1,,ask Bo\n",
        f"{HEADER}d,0,1,,yes\n".encode(),
        f"d,0,1,yes\n{HEADER}".encode(),
        f'{HEADER}d,"0,1,\nd,0,1,yes\n'.encode(),
        b"document,first,second,Antwort\nd,0,1,ja\n",
        b"PK\x03\x04 a workbook",
    ],
)
def test_a_file_that_may_hold_answers_is_never_replaced(cli, folder, content):
    Path("questions.csv").write_bytes(content)
    status, _, err = cli("solve", "problem.jsonl", "--questions", "questions.csv", "--out", "out.csv")
    assert (status, "let --questions name another file" in err) == (2, True), err
    assert Path("questions.csv").read_bytes() == content
    assert not Path("out.csv").exists()


def test_answers_saved_during_the_solving_are_kept(cli, folder, monkeypatch):
    def saving(*_):
        Path("questions.csv").write_text(f"{HEADER}d,0,1,yes\n")
        return []

    monkeypatch.setattr("coref_opt.report.solution.solution_lines", saving)
    assert cli("solve", "problem.jsonl", "--questions", "questions.csv").status == 2
    assert Path("questions.csv").read_text().endswith("yes\n")


def test_unanswered_questions_are_replaced(asked):
    for p, scores in [(0, []), (0.6, ["0.6"]), (0.7, ["0.7"])]:
        assert [row["score"] for row in asked([co.Problem(2, pairs=[(0, 1, p)])])] == scores
