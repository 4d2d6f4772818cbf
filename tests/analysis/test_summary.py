import json

import pytest

import coref_opt as co
from tests.analysis.support import FORK, answering, copies, failing, greedy, together, traps
from tests.comparison.support import INFEASIBLE, TRAP, random_problems


def test_estimates_are_the_totals_with_intervals_around_them():
    comparison = co.compare(random_problems(20), ["balas-first", "best-first"])
    statistics = comparison.statistics()
    for name, totals in comparison.totals.items():
        own = statistics["intervals"][name]
        assert (own["gap"]["value"], own["relative_gap"]["value"]) == pytest.approx((totals.gap, totals.relative_gap))
        for metric, f1 in own["f1"].items():
            assert f1["low"] < f1["value"] == pytest.approx(totals.scores.f1(metric))
            assert f1["value"] < f1["high"]
    assert len(statistics["intervals"]["exact"]["f1"]) == 8
    assert statistics == comparison.statistics()


def test_two_solvers_are_tested_as_the_library_tests_them():
    comparison = co.compare(random_problems(20), ["balas-first"])
    [difference] = comparison.statistics()["differences"]
    scores = ([row.scores for row in comparison if row.solver == name] for name in comparison.solvers)
    assert (difference["first"], difference["second"]) == comparison.solvers
    assert difference["f1"]["lea"] == pytest.approx(co.paired_difference(*scores, metric="lea")._asdict())
    assert difference["gap"]["value"] == pytest.approx(comparison.totals["balas-first"].gap)


def test_gaps_are_compared_only_where_both_are_consistent():
    gaps = {(d["first"], d["second"]): d["gap"] for d in traps(6, [greedy, together]).statistics()["differences"]}
    assert gaps["greedy", "exact"] == pytest.approx({"value": 3.6, "low": 3.6, "high": 3.6, "p": 2 / 2**6})
    assert gaps["together", "exact"] is None


def test_a_gap_over_an_optimum_of_zero_has_no_share():
    free = co.Problem(2, pairs=[(0, 1, 1.0)], id="free")
    apart = answering("apart", [])
    assert co.compare([free], [apart]).statistics()["intervals"]["apart"]["relative_gap"] is None
    share = co.compare([free, TRAP], [apart]).statistics()["intervals"]["apart"]["relative_gap"]
    assert share == {"value": pytest.approx((1 + 2.2) / 1.4), "low": None, "high": None, "p": None}


@pytest.mark.parametrize(
    ("gold", "cost", "verdict", "is_cheaper"),
    [
        ([[1, 2, 3]], 1.4, "optimal", True),
        ([[0, 1], [2, 3]], 2.0, "dearer", False),
        ([[0, 1, 2, 3]], 0.4, "inconsistent", False),
        ([[1, 2, 3, 7], [8, 9]], 1.4, "optimal", True),
    ],
)
def test_the_key_is_priced_beside_the_optimum(gold, cost, verdict, is_cheaper):
    statistics = traps(1, gold=gold).statistics()
    document = statistics["by_document"]["trap-0"]
    assert (document["optimum"], document["costs"]) == (1.4, {"greedy": 2.0, "exact": 1.4})
    assert (document["key"]["cost"], document["key"]["verdict"]) == (cost, verdict)
    assert (document["key"]["violation"] is not None) == (verdict == "inconsistent")
    assert statistics["causes"]["key"][verdict] == 1
    assert statistics["causes"]["solvers"]["greedy"]["key_is_cheaper"] == is_cheaper


def test_search_error_is_told_from_model_error_and_from_missed_mentions():
    def losses(gold):
        comparison = traps(2, gold=gold)
        own = comparison.statistics()["causes"]["solvers"]["greedy"]
        parts = own["gain"]["conll"]["value"], own["model"]["value"], own["mentions"]
        assert comparison.totals["greedy"].scores.conll + sum(parts) == pytest.approx(1)
        return [(part > 0) - (part < 0) for part in parts]

    assert losses([[1, 2, 3]]) == [1, 0, 0]
    assert losses([[0, 1], [2, 3]]) == [-1, 1, 0]
    assert losses([[1, 2, 3], [4, 5]]) == [1, 0, 1]


def test_a_tie_is_no_miss_and_shows_its_effect_on_f():
    left, right = answering("left", [[0, 1]]), answering("right", [[1, 2]])
    statistics = co.compare(copies(FORK, 2), [left, right, answering("same", [[1, 0]])]).statistics()
    ties = {(tie["first"], tie["second"]): tie for tie in statistics["ties"]}
    # The wrong link has MUC 0, B³ 1/4 and CEAF-e 1/2.
    assert ties["left", "right"]["documents"] == pytest.approx({"fork-0": 0.75, "fork-1": 0.75})
    assert ties["right", "same"]["corpus"] == pytest.approx(-0.75)
    assert ("left", "same") not in ties
    assert statistics["causes"]["solvers"]["right"]["misses"] == 0
    assert statistics["causes"]["solvers"]["right"]["gain"]["conll"]["value"] == 0


@pytest.mark.filterwarnings("error")
def test_missing_keys_and_answers_give_plain_json():
    problems = [TRAP, INFEASIBLE, FORK.replace(gold=None), co.Problem(0, pairs=[], gold=[], id="empty")]
    statistics = co.compare(problems, [failing]).statistics()
    assert json.loads(json.dumps(statistics, allow_nan=False)) == statistics
    assert statistics["intervals"]["failing"]["gap"] is None
    assert statistics["by_document"]["fork"]["key"] is None
    assert sum(statistics["causes"]["key"].values()) == 2
    assert co.compare([INFEASIBLE], []).statistics()["causes"] is None
