"""Optima drawn at random, and what the report makes of their spread."""

import json
from collections import Counter
from itertools import islice

import pytest
from msgspec.structs import replace

import coref_opt as co
from coref_opt.analysis import optima
from coref_opt.analysis.optima import random_optima
from coref_opt.analysis.summary import analyse
from coref_opt.report.findings import findings_of
from tests.analysis.support import FORK, answering, copies, greedy, traps
from tests.solvers.random_problems import random_problem


def drawn(problem, count):
    found = islice(random_optima(problem, co.solve(problem).cost, 60), count)
    return Counter(tuple(tuple(cluster) for cluster in clusters if len(cluster) > 1) for clusters in found)


@pytest.mark.parametrize("seed", range(40))
def test_every_draw_is_a_consistent_optimum(seed):
    problem = random_problem(seed, most=6)
    if (best := co.solve(problem)).status == "optimal":
        draws = drawn(problem, 3)
        assert draws.total() == 3
        assert {(problem.cost(each), problem.is_consistent(each)) for each in draws} == {(best.cost, True)}


@pytest.mark.parametrize("objective", ["positive", "all", "log-odds", "average", "consensus", "ranking"])
def test_symmetric_optima_are_all_drawn_and_the_draws_are_seeded(objective):
    # The last mention may join any one of three that exclude each other.
    problem = co.Problem(4, pairs=[(i, 3, 0.9) for i in range(3)], distinct={"source": [1, 1, 1, None]})
    problem = problem.with_objective(objective, 0.2)
    draws = drawn(problem, 45)
    assert draws.keys() == {((i, 3),) for i in range(3)}
    assert min(draws.values()) >= 8
    assert drawn(problem, 45) == draws


def test_draws_pay_for_unlisted_pairs():
    chain = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.9)], objective="average")
    assert drawn(chain, 20).keys() == {((0, 1),), ((1, 2),)}


def test_draws_keep_anchors():
    problem = co.Problem(4, pairs=[(0, 1, 0.9), (1, 2, 0.9), (1, 3, 0.9)], need_anchor=[1, 3])
    problem = problem.replace(distinct={"source": [1, None, 1, 1]})
    assert drawn(problem, 20).keys() == {((0, 1),), ((1, 2),)}


def test_a_clustering_that_is_dearer_by_a_millionth_is_never_drawn():
    assert drawn(FORK.replace(pairs=[(0, 1, 0.9), (1, 2, 0.900001)]), 20) == {((1, 2),): 20}


def test_the_spread_is_that_of_independent_choices():
    # Of 40 fair choices between F 1 and F 1/4, the middle 95% get 14 to 26 right.
    spread = co.compare(copies(FORK, 40), ["balas"]).statistics(optima=10)["spread"]
    assert (spread["documents"], spread["tied"], spread["unfinished"]) == (40, 40, [])
    muc = spread["f1"]["muc"]
    assert [muc["value"], muc["low"], muc["high"]] == pytest.approx([20 / 40, 14 / 40, 26 / 40], abs=0.06)


def test_no_gain_is_claimed_within_the_spread():
    # The solver that proves the optimum happens to choose as the key does, and the other is right half the time.
    key = [cluster for cluster in co.solve(FORK).clusters if len(cluster) > 1]

    def half(problem):
        return key if int(problem.id.partition("-")[2]) % 2 else [[0, 2]]

    comparison = co.compare(copies(FORK, 30, gold=key), [half])
    assert "raises CoNLL F" in findings_of(analyse(comparison), None).headline
    headline, answers, _ = findings_of(analyse(comparison, 10), None)
    assert "lies within the spread over optima" in headline
    assert "no gain is claimed" in answers["Does it matter?"]
    assert "raises" not in answers["Does it matter?"]


def test_a_gain_beyond_the_spread_stands():
    analysis = analyse(traps(6), 3)
    assert "raises CoNLL F by 45.95" in findings_of(analysis, None).headline
    assert (analysis.spread.tied, analysis.spread.gain(greedy.__name__)[:3]) == (0, pytest.approx([0.4595] * 3, 1e-3))


def test_without_a_draw_in_time_the_runs_optimum_stands_in(monkeypatch):
    comparison = traps(2)
    monkeypatch.setattr(optima, "solve", lambda problem, time_limit: co.solve(problem, answering("none", [])))
    with pytest.warns(co.InputWarning, match="not every draw was found in time for 2"):
        spread = analyse(comparison, 2).spread
    assert (len(spread.unfinished), spread.f1["conll"].value) == (2, 1)


def test_report_shows_the_spread_on_request(cli, tmp_path):
    co.compare(copies(FORK, 3), [answering("apart", [])], out=tmp_path)
    run = cli("report", tmp_path, "--optima", "6")
    assert (run.status, "Gain of the optima" in run.out) == (0, True)
    assert json.loads((tmp_path / "summary.json").read_text())["spread"]["draws"] == 6
    for name in ("report.html", "paper/tables.tex", "paper/tables.md"):
        assert "Gain of the optima" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(("gold", "count", "cause"), [(None, 5, "needs a document with a key"), ([], 1, "from 2 to")])
def test_what_cannot_be_drawn(gold, count, cause):
    with pytest.raises(co.InputError, match=cause):
        traps(1, gold=gold).statistics(optima=count)


def test_the_summary_says_why_two_exact_solvers_differ():
    comparison = co.compare([FORK], ["balas", "exact"])
    assert "differ in F" not in str(comparison)
    rows = comparison.documents["fork"]
    other = [[1, 2]] if [0, 1] in rows["exact"].clusters else [[0, 1]]
    rows["exact"] = replace(rows["exact"], clusters=other, scores=co.score(FORK.gold, other))
    tied = co.Comparison(comparison.settings, {"fork": rows}, comparison.problems)
    assert "\nbalas and exact differ in F, because on 1 document they chose different" in str(tied)
