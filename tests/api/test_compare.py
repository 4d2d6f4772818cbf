import pickle
import sys
from functools import partial

import pytest

import coref_opt as co
from tests.comparison.support import INFEASIBLE, TRAP, random_problems


def test_each_solver_is_measured_against_the_optimum_and_the_key():
    comparison = co.compare([TRAP], ["aggressive-merge", "beam:width=1", "balas"])
    assert [(row.solver, row.status, row.cost, row.gap) for row in comparison] == [
        ("aggressive-merge", "inconsistent", 0.4, None),
        ("beam:width=1", "feasible", 2.0, 0.6),
        ("balas", "optimal", 1.4, 0.0),
    ]
    assert comparison.documents["trap"]["beam:width=1"].relative_gap == pytest.approx(0.6 / 1.4)
    assert comparison.totals["balas"].scores.conll == 1
    assert comparison.optima == {"trap": 1.4}
    assert comparison.problems["trap"] == TRAP


def test_exact_is_added_only_if_no_solver_can_prove():
    assert co.compare([TRAP], ["beam"]).solvers == ("beam", "exact")
    assert co.compare([TRAP], "beam, balas").solvers == ("beam", "balas")
    assert co.compare(TRAP).solvers == ("aggressive-merge", "best-first", "beam", "ilp", "balas")


def test_singletons_are_dropped_unless_kept():
    def key_mentions(**options):
        return co.compare([TRAP], ["balas"], **options).rows[0].scores.mentions.counts[1]

    assert (key_mentions(), key_mentions(singletons="keep")) == (3, 4)


def test_corpus_scores_come_from_summed_counts():
    small = co.Problem(2, pairs=[(0, 1, 0.9)], gold=[[0, 1]])
    large = co.Problem(4, pairs=[], gold=[[0, 1, 2, 3]])
    # One of the key's four MUC links is found; the mean over documents would be 0.5.
    assert co.compare([small, large], ["balas"]).totals["balas"].scores.muc.recall == 0.25


def test_no_clustering_scores_as_an_empty_response():
    [row] = co.compare([INFEASIBLE.replace(gold=[[0, 1]])], ["balas"])
    assert (row.status, row.clusters, row.cost, row.gap) == ("infeasible", None, None, None)
    assert row.scores.muc.counts == (0, 1, 0, 0)


def test_functions_that_share_a_name_are_numbered():
    def exact(problem):
        return []

    comparison = co.compare([TRAP], [lambda problem: [], lambda problem: [[2, 3]], exact])
    assert comparison.solvers == ("<lambda>", "<lambda>-2", "exact-2", "exact")
    assert [row.cost for row in comparison] == [3.6, 3.0, 3.6, 1.4]


@pytest.mark.parametrize(
    ("decoder", "message"),
    [
        (lambda problem: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda problem: [[0, 9]], "InputError: clusters"),
        (lambda problem: sys.exit(3), "SystemExit: 3"),
        (lambda problem: bytearray(2**62), "MemoryError"),
    ],
)
def test_a_failing_solver_gives_an_error_row_and_the_run_goes_on(decoder, message):
    failed, solved = co.compare([TRAP], [decoder, "balas"])
    assert (failed.status, failed.clusters, solved.status) == ("error", None, "optimal")
    assert failed.message.startswith(message)
    assert failed.scores.muc.counts == (0, 2, 0, 0)


def test_no_solver_sees_what_another_left_on_the_problem():
    def leave_a_mark(marks, problem):
        marks.append(hasattr(problem, "mark"))
        problem.mark = True
        return []

    marks = []
    co.compare([TRAP], [partial(leave_a_mark, marks), partial(leave_a_mark, marks), "balas"])
    assert marks == [False, False]


def test_objective_and_threshold_come_from_the_problems_unless_given():
    problem = co.Problem(2, pairs=[(0, 1, 0.2)], objective="all")
    weighted = co.Problem(2, weights=[(0, 1, -1)])
    rows = co.compare([weighted, problem], ["balas"]).rows
    assert [(row.id, row.objective, row.cost) for row in rows] == [
        ("problem-1", "all", 0),
        ("problem-2", "all", 0.2),
    ]
    [row] = co.compare([problem], ["balas"], objective="positive", threshold=0.1)
    assert (row.objective, row.threshold, row.clusters) == ("positive", 0.1, [[0, 1]])
    assert problem.id == ""


def test_a_file_stands_for_its_problems(tmp_path):
    co.write_problems([TRAP], tmp_path / "problems.jsonl")
    assert co.compare(tmp_path / "problems.jsonl", ["balas"]).optima == {"trap": 1.4}


@pytest.mark.parametrize(
    ("problems", "options", "cause"),
    [
        ([], {}, "no problem"),
        ([TRAP, TRAP], {}, "duplicate id 'trap'"),
        ([{"mentions": 2}], {}, "expected problems, found dict"),
        ([TRAP, INFEASIBLE.with_objective("all")], {}, "another objective"),
        ([TRAP], {"solvers": ["beam", "beam"]}, "named twice"),
        ([TRAP], {"answers": {"beam": "answers.jsonl"}}, "answers cannot be called 'beam'"),
        ([TRAP], {"time_limit": float("nan")}, "time limit"),
        ([TRAP], {"singletons": "some"}, "unknown singletons"),
        ([TRAP], {"jobs": 0}, "jobs"),
    ],
)
def test_bad_arguments_are_named(problems, options, cause):
    with pytest.raises(co.InputError, match=cause):
        co.compare(problems, **options)


def test_a_comparison_turns_into_a_frame_and_survives_pickling():
    comparison = co.compare(random_problems(3), ["best-first", "balas"])
    frame = comparison.to_pandas()
    assert len(frame) == len(comparison) == 6
    assert list(frame["muc_f1"]) == [row.scores.muc.f1 for row in comparison]
    assert list(frame["clusters"]) == [row.clusters for row in comparison]
    assert pickle.loads(pickle.dumps(comparison)).rows == comparison.rows
