from msgspec.structs import replace

import coref_opt as co
from coref_opt.comparison.rows import with_gaps
from coref_opt.problem.result import Status
from tests.comparison.support import INFEASIBLE, TRAP

SOLVERS = ["aggressive-merge", "beam:width=1", "balas"]


def figures(text, solver):
    """Return the words after the solver's name, in each table."""
    return [line.split()[1:] for line in text.splitlines() if line.startswith(f"{solver} ")]


def prose(text):
    return " ".join(text.split())


def test_the_tables_show_costs_gaps_and_scores():
    text = str(co.compare([TRAP], SOLVERS))
    costs, scores = figures(text, "beam:width=1")
    assert costs[:-1] == ["0", "0", "2.00", "0.60", "42.86"]
    assert scores[0] == "50.00"
    assert figures(text, "balas")[0][:-1] == ["1", "1", "1.40", "0.00", "0.00"]
    assert figures(text, "aggressive-merge")[0][:-1] == ["!", "0", "0", "0.40", "–", "–"]
    assert "aggressive-merge: inconsistent on 1 document." in text
    assert "*" not in text
    assert "?" not in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_solver_priced_by_another_objective_is_marked():
    weighted = co.Problem(2, weights=[(0, 1, 1)])
    for comparison in (co.compare([TRAP], SOLVERS, objective="all"), co.compare([weighted], SOLVERS)):
        text = str(comparison)
        assert ["*" in figures(text, solver)[0][0] for solver in SOLVERS] == [True, True, False]
        assert "objective that it does not minimise" in prose(text)
    assert "costs from weights" in text
    assert "no F-scores" in text


def test_an_unproved_optimum_is_marked_and_the_gap_bracketed():
    proved = co.compare([TRAP], SOLVERS)
    *others, balas = proved.rows
    rows = with_gaps([*others, replace(balas, status=Status.FEASIBLE, bound=1.0)])
    text = str(co.Comparison(proved.settings, {"trap": rows}, proved.problems))
    assert "proved for 0 of 1" in text
    assert "? Leaves out 1 document (trap)" in text
    assert "beam:width=1: with none left out, the gap lies between 0.60 and 1.00" in text


def test_an_infeasible_document_is_not_called_unproved():
    text = str(co.compare([TRAP, INFEASIBLE], ["balas"]))
    assert "No consistent clustering exists for 1 document (infeasible)." in text
    assert "?" not in text


def test_a_tiny_gap_does_not_look_like_none():
    problem = co.Problem(2, pairs=[(0, 1, 0.5001)])
    assert figures(str(co.compare([problem], [lambda problem: []])), "<lambda>")[0][3] == "<0.01"


def test_a_failure_is_shown_and_users_text_stays_text():
    def decoder(problem):
        raise ValueError("[bold]\x1b[2J")

    decoder.__name__ = "long" * 15
    text = str(co.compare([TRAP.replace(id="two\nlines")], [decoder]))
    assert r"FAILED on 1 document. On two\nlines: ValueError: [bold]\x1b[2J" in prose(text)
    assert max(map(len, text.splitlines())) <= 80
