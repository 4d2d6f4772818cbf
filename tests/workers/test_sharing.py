import math
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import coref_opt as co
from coref_opt.problem.result import Result, Status
from coref_opt.solvers.shares import combined, shares_of
from coref_opt.workers import sharing


def records(parts, seed=0, **keywords):
    """Groups of four records with any scores, and a low score between neighbouring groups."""
    rng = random.Random(seed)
    pairs = [(g + i, g + j, round(rng.random(), 4)) for g in range(0, 4 * parts, 4) for j in range(4) for i in range(j)]
    pairs += [(g - 1, g, 0.1) for g in range(4, 4 * parts, 4)]
    names = [f"r{mention}" for mention in range(4 * parts)]
    gold = [list(range(g, g + 4)) for g in range(0, 4 * parts, 4)]
    return co.Problem(4 * parts, pairs=pairs, names=names, gold=gold, id="records", **keywords)


def timeless(results):
    return [{**row.to_dict(), "seconds": 0, "uncompiled": False} for row in results]


@pytest.mark.parametrize("objective", ["positive", "all", "log-odds", "average", "ranking", "consensus"])
def test_the_shares_give_what_the_whole_gives(objective):
    constraints = {
        "must_link": [(0, 9)],
        "exclusive": [(4, 5), (5, 20)],
        "needs": [(12, [11])],
        "distinct": {"source": [mention % 3 if mention > 20 else None for mention in range(80)]},
    }
    problem = records(20, objective=objective, threshold=0.4, **constraints)
    for row in co.compare([problem], ["exact", "best-first", "left-to-right", "average-link", "beam"]):
        alone = co.solve(problem, row.solver)
        assert (row.status, row.cost, row.bound, row.message) == (alone.status, alone.cost, alone.bound, alone.message)


def test_workers_share_the_parts_and_change_no_result():
    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *arguments):
            self.tasks += 1
            return super().submit(*arguments)

    def whole(problem):
        return [range(problem.mentions)]

    problem = records(20, objective="all")
    solvers = ["exact", "local-search", "beam", whole]
    alone = timeless(co.compare([problem], solvers))
    with Counting(2) as executor:
        assert timeless(co.compare([problem], solvers, executor=executor)) == alone
    assert executor.tasks == 16 + 16 + 1 + 1
    assert timeless(co.compare([problem], solvers, jobs=2)) == alone


def test_one_infeasible_part_makes_the_whole_infeasible():
    [row] = co.compare([records(5, must_link=[(4, 5), (5, 6)], exclusive=[(4, 6)])], ["exact"], time_limit=math.inf)
    assert (row.status, row.clusters, row.bound) == ("infeasible", None, None)


def test_shares_that_use_all_their_time_keep_one_limit_together(monkeypatch):
    limits = []

    def slow(solver, problem, time_limit):
        limits.append(time_limit)
        return Result(Status.UNKNOWN, seconds=time_limit)

    monkeypatch.setattr(sharing, "attempt", slow)
    [row] = co.compare([records(20)], ["exact"], time_limit=80)
    assert limits == pytest.approx([65] + [1] * 15)
    assert row.seconds == pytest.approx(80)


def test_an_unproved_share_leaves_the_others_proved():
    problem = co.Problem(5, pairs=[(0, 1, 0.9), (1, 2, 0.9), (2, 3, 0.25), (3, 4, 0.8)], objective="all")
    unproved = Result(Status.FEASIBLE, [[0, 1], [2]], 1.0, 0.2, message="out of time", proved_clusters=[])
    proved = Result(Status.OPTIMAL, [[0, 1]], 0.2, 0.2)
    result = combined(problem, shares_of(problem), [unproved, proved])
    assert (result.status, result.cost, result.bound, result.message) == ("feasible", 1.45, 0.65, "out of time")
    assert [result.clusters[place] for place in result.proved_clusters] == [[3, 4]]
