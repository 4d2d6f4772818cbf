import math
import pickle
import random
from collections import Counter
from itertools import combinations, count

import numpy as np
import pytest

import coref_opt as co
from coref_opt.problem.judge import clusters_of
from coref_opt.solvers.alternatives import cores, decisions, neighbourhoods
from coref_opt.solvers.alternatives.surroundings import Surroundings
from tests.solvers.random_problems import any_problem, consistent_partitions, frustrated_problem, tied_groups

EXAMPLE = co.Problem(4, pairs=[(0, 1, 1.0), (1, 2, 0.9), (1, 3, 0.9), (2, 3, 0.8)], exclusive=[(0, 2), (0, 3)])


@pytest.fixture
def ticking_clock(monkeypatch):
    """A clock on which each reading takes a millisecond, so that a time limit allows the same work on any machine."""
    readings = count()
    monkeypatch.setattr("coref_opt.compiling.clock.now", lambda: next(readings) / 1000)


def loosely_linked(seed):
    """Few links, and many pairs that nearly are: alternatives cross from one component of links to another."""
    draw, size = random.Random(seed), 7 + seed % 2
    pairs, density = list(combinations(range(size), 2)), draw.choice([0.6, 0.9, 1])
    logits = [(i, j, round(draw.gauss(-1, 2) ** 3 / 4, 1)) for i, j in pairs if draw.random() < density]
    objective = draw.choice(["ranking", "ranking", "ranking", "all", "consensus"])
    return co.Problem(size, logits=logits, exclusive=draw.sample(pairs, draw.randint(0, 4)), objective=objective)


def windowed(seed, size=9):
    """Scores between near mentions only, with a few constraints of each kind, so that neighbourhoods stay small."""
    draw = random.Random(seed)
    near = [(i, j) for i, j in combinations(range(size), 2) if j - i <= 2 + seed % 2 and draw.random() < 0.8]
    entity = draw.choices("abc", draw.choice([(1, 0, 0), (4, 1, 0), (2, 2, 1)]), k=size)
    scores = {(i, j): draw.betavariate(*((4, 1.5) if entity[i] == entity[j] else (1, 4))) for i, j in near}
    in_need = [j for _, j in near if draw.random() < 0.06]
    values = [None] * draw.choice([4, 12]) + ["x", "y", ["x", "y"]]
    return co.Problem(
        size,
        pairs=[(i, j, round(score, 1)) for (i, j), score in scores.items()],
        exclusive=[(i, j) for i, j in combinations(range(size), 2) if j - i < 6 and draw.random() < 0.02],
        must_link=[pair for pair in near if draw.random() < 0.03],
        needs=[(mention, [i for i, j in near if j == mention]) for mention in in_need],
        agree={"gender": draw.choices(values, k=size)} if seed % 3 == 0 else None,
        distinct={"source": draw.choices([None] * 8 + [1, 2], k=size)} if seed % 5 == 0 else None,
        objective=draw.choice(["all", "all", "positive"]),
    )


@pytest.fixture
def patches(monkeypatch):
    """Solve even the smallest pieces by neighbourhoods, and count by verdict the patches that a bond leaves."""
    monkeypatch.setattr(neighbourhoods, "_FEWEST_MENTIONS", 0)
    monkeypatch.setattr(cores, "_LARGEST_SHARE", 1)
    verdicts = Counter()
    fits = Surroundings.fits

    def counted(surroundings, patch):
        verdict = fits(surroundings, patch)
        if not np.isin(surroundings.neighbours(patch.members), patch.members).all():
            verdicts[verdict] += 1
        return verdict

    monkeypatch.setattr(Surroundings, "fits", counted)
    return verdicts


def test_k_best_equals_brute_force():
    cases = [(any_problem(seed), (3, 12, 40)[seed % 3]) for seed in range(240)]
    cases += [(loosely_linked(seed), (2, 3, 9)[seed % 3]) for seed in range(60)]
    assert check_k_best(cases) > 20


def test_k_best_by_neighbourhoods_equals_brute_force(patches):
    check_k_best([(windowed(seed, 8), (4, 12)[seed % 2]) for seed in range(40)])
    assert min(patches[True], patches[False]) > 20


def check_k_best(cases):
    """Return how many problems had fewer clusterings than were asked for."""
    exhausted = 0
    for seed, (problem, k) in enumerate(cases):
        labels, costs = consistent_partitions(problem)
        cost_of = {
            str(clusters_of(own)): cost / 1e6
            for own, groups, cost in zip(labels, tied_groups(problem, labels), costs.tolist(), strict=True)
            if clusters_of(own) == clusters_of(groups)
        }
        results, cheapest = co.k_best(problem, k), sorted(cost_of.values())[:k]
        assert [(result.cost, result.bound) for result in results] == [(cost, cost) for cost in cheapest], seed
        assert [cost_of.pop(str(result.clusters)) for result in results] == cheapest, seed
        assert [result.status for result in results] == ["feasible" if c > cheapest[0] else "optimal" for c in cheapest]
        exhausted += 1 < len(results) < k
    return exhausted


@pytest.mark.parametrize(("draw", "cases"), [(any_problem, 200), (loosely_linked, 40)])
def test_margins_equal_brute_force(draw, cases):
    check_margins(draw, cases)


def test_margins_by_neighbourhoods_equal_brute_force(patches):
    check_margins(windowed, 40)
    assert min(patches[True], patches[False]) > 50


def test_neighbourhoods_agree_with_whole_components_on_longer_texts(request):
    def answers():
        problems = [windowed(seed, 40) for seed in range(20)]
        feasible = [problem for problem in problems if co.solve(problem).status == "optimal"]
        return [(co.margins(problem), [result.cost for result in co.k_best(problem, 4)]) for problem in feasible]

    by_components = answers()
    patches = request.getfixturevalue("patches")
    assert answers() == by_components
    assert min(patches[True], patches[False]) > 50


@pytest.mark.parametrize("call", [co.margins, lambda problem: co.k_best(problem, 4)], ids=["margins", "k_best"])
def test_the_mentions_solved_grow_with_the_text_and_not_with_its_square(call, monkeypatch):
    solved = Counter()
    search = decisions.at_once

    def counted(piece, deadline):
        solved[size] += piece.mentions
        return search(piece, deadline)

    monkeypatch.setattr(decisions, "at_once", counted)
    draw = random.Random(0)
    for size in (260, 780):
        pairs = [
            (j - step, j, round(draw.betavariate(8, 2), 3)) for j in range(size) for step in (1, 2, 3) if j >= step
        ]
        call(co.Problem(size, pairs=pairs, objective="all"))
    assert solved[260] < solved[780] < 5 * solved[260]


def check_margins(draw, cases):
    seen = set()
    for seed in range(cases):
        problem = draw(seed)
        (labels, costs), pairs = consistent_partitions(problem), list(combinations(range(problem.mentions), 2))
        if not len(costs):
            with pytest.raises(co.InputError, match="no optimum"):
                co.margins(problem, pairs)
            continue
        found = co.margins(problem, pairs)
        for i, j in pairs:
            is_together = labels[:, i] == labels[:, j]
            others = costs[is_together != is_together[costs.argmin()]]
            assert found[i, j] == ((others.min() - costs.min()) / 1e6 if len(others) else math.inf), (seed, i, j)
        assert not found.unproved
        seen.update(found.values())
    assert {0, math.inf} < seen


def test_by_default_each_mention_is_paired_with_its_best_scored_earlier_one():
    # The optimum, {1, 2, 3}, costs 1.4. Joining 0 and 1 leaves {2, 3}, for 2.0, and that also parts 1 from both.
    found = co.margins(EXAMPLE)
    assert found == {(0, 1): 0.6, (1, 2): 0.6, (1, 3): 0.6}
    assert pickle.loads(pickle.dumps(found)).unproved == set()


def test_a_hard_component_does_not_spoil_the_margins_of_others(ticking_clock):
    hard = frustrated_problem(0, 80)
    problem = hard.replace(mentions=82, weights=[*hard.weights, (80, 81, 2.5)])
    found = co.margins(problem, [(1, 0), (80, 81)], time_limit=0.5)
    assert (found, found.unproved) == ({(0, 1): 0, (80, 81): 2.5}, {(0, 1)})
    assert repr(found) == "{(0, 1): at least 0.0, (80, 81): 2.5}"


def test_out_of_time_k_best_marks_where_it_stopped(ticking_clock):
    [unproved] = co.k_best(frustrated_problem(0, 80), 3, time_limit=0.1)
    assert unproved.status == "feasible"
    assert unproved.bound < unproved.cost
    results = co.k_best(frustrated_problem(0, 14), 1_000_000, time_limit=0.3)
    assert "time limit" in results[-1].message
    assert all(result.bound == result.cost for result in results)


def test_k_best_of_many_components_lists_the_cheapest_departures():
    weights = [(2 * pair, 2 * pair + 1, 1 + pair) for pair in range(300)]
    results = co.k_best(co.Problem(600, weights=weights), 7)
    assert [result.cost for result in results] == [0, 1, 2, 3, 3, 4, 4]


def test_a_mention_that_scores_nothing_joins_for_free_however_weak_the_pair_that_ties_it():
    logits = [(0, 2, 3), (1, 2, -9), (0, 3, -1), (1, 3, -2), (2, 3, -3)]
    results = co.k_best(co.Problem(4, logits=logits, objective="ranking"), 2)
    assert [(result.cost, result.clusters) for result in results] == [(0, [[0, 2], [1], [3]]), (0, [[0, 1, 2], [3]])]


@pytest.mark.parametrize("k", [0, -1, 1.5, "3", True, 10**7])
def test_a_bad_k_is_refused(k):
    with pytest.raises(co.InputError, match="k must be a whole number from 1"):
        co.k_best(EXAMPLE, k)


@pytest.mark.parametrize(
    ("pair", "cause"), [((0, 4), "out of range"), ((1, 1), "itself"), ((1,), r"expected \[i, j\]")]
)
def test_a_bad_pair_is_refused(pair, cause):
    with pytest.raises(co.InputError, match=cause):
        co.margins(EXAMPLE, np.array([pair]))
