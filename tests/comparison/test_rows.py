import pytest

from coref_opt.comparison.rows import Row, with_gaps
from coref_opt.comparison.totals import Totals
from coref_opt.metrics.scores import score_clusters
from coref_opt.problem.result import Status


def row(solver, status, cost=None, bound=None, **more):
    fields = {"id": "d", "objective": "positive", "threshold": 0.5, **more}
    return Row(solver=solver, status=Status(status), cost=cost, bound=bound, **fields)


def gaps(*rows):
    return [(r.gap, r.gap_lower, r.gap_upper, r.relative_gap) for r in with_gaps(rows).values()]


def test_gaps_are_exact_differences_from_a_proved_optimum():
    assert 0.3 - 0.1 != 0.2
    assert gaps(row("a", "feasible", 0.3), row("b", "optimal", 0.1, 0.1)) == [
        (0.2, 0.2, 0.2, 2.0),
        (0, 0, 0, 0),
    ]


def test_without_a_proof_the_gap_is_an_interval():
    rows = row("a", "feasible", 9.0), row("b", "feasible", 7.0, 4.0), row("c", "unknown", bound=5.0)
    assert gaps(*rows) == [(None, 2, 4, None), (None, 0, 2, None), (None,) * 4]


def test_an_inconsistent_clustering_has_no_gap_and_lowers_no_other():
    assert gaps(row("a", "inconsistent", 1.0), row("b", "feasible", 3.0)) == [
        (None,) * 4,
        (None, 0, None, None),
    ]


def test_the_relative_gap_where_the_optimum_is_zero():
    assert gaps(row("a", "feasible", 1.0), row("b", "optimal", 0.0, 0.0)) == [(1, 1, 1, None), (0, 0, 0, 0)]


def test_a_row_survives_its_dictionary():
    scored = row("a", "feasible", 1.0, clusters=[[0, 1], [2]], scores=score_clusters([[0, 1, 2]], [[0, 1]]))
    assert Row.from_dict(scored.to_dict()) == scored


def test_the_total_relative_gap_is_over_the_same_documents_as_the_gap():
    totals = Totals()
    for cost, status, optimum in [
        (3.0, "feasible", 2.0),
        (8.0, "feasible", 8.0),
        (1.0, "inconsistent", 90.0),
    ]:
        totals.add(with_gaps([row("a", status, cost), row("b", "optimal", optimum, optimum)])["a"])
    assert (totals.documents, totals.with_gap, totals.at_optimum, totals.proved) == (3, 2, 1, 0)
    assert (totals.cost, totals.gap, totals.relative_gap) == (12, 1, pytest.approx(0.1))
