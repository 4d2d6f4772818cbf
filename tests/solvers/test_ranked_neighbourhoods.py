"""Margins and k best under `ranking`, where only the mentions near a pair are solved again."""

import random
from collections import Counter
from itertools import combinations

import pytest

import coref_opt as co
from coref_opt.solvers.alternatives import ranked_neighbourhoods
from coref_opt.solvers.ranking.search import Search
from tests.solvers.test_alternatives import check_k_best, check_margins


def ranked_text(seed, size=8):
    """Chains of near antecedents, which exclusive pairs, agreement and distinct values cross."""
    draw = random.Random(seed)
    entity = draw.choices("abc", draw.choice([(1, 0, 0), (4, 1, 0), (2, 2, 1)]), k=size)
    near = [(i, j) for i, j in combinations(range(size), 2) if j - i <= 2 + seed % 3 and draw.random() < 0.85]
    logits = [(i, j, round(draw.gauss(2 if entity[i] == entity[j] else -2, 1.5), seed % 2)) for i, j in near]
    return co.Problem(
        size,
        logits=logits,
        exclusive=[(i, j) for i, j in combinations(range(size), 2) if j - i < 7 and draw.random() < 0.05],
        agree={"gender": draw.choices([None] * 5 + ["x", "y", ["x", "y"]], k=size)} if seed % 3 == 0 else None,
        distinct={"source": draw.choices([None] * 8 + [1, 2], k=size)} if seed % 5 == 0 else None,
        objective="ranking",
    )


@pytest.fixture
def small_steps(monkeypatch):
    """Solve even the smallest pieces by neighbourhoods, and let those grow slowly, so that some mentions stay far."""
    monkeypatch.setattr(ranked_neighbourhoods, "_FEWEST_FOR_LISTING", 0)
    monkeypatch.setattr(ranked_neighbourhoods, "_FEWEST_ADDED", 1)


def test_margins_equal_brute_force(small_steps):
    check_margins(ranked_text, 12)


def test_k_best_equals_brute_force(small_steps):
    check_k_best([(ranked_text(seed), (3, 6, 20)[seed % 3]) for seed in range(12)])


def test_longer_texts_agree_with_solving_the_whole(small_steps, monkeypatch):
    def answers():
        problems = [ranked_text(seed, 30) for seed in range(3)]
        return [(co.margins(problem), [result.cost for result in co.k_best(problem, 5)]) for problem in problems]

    by_neighbourhoods = answers()
    monkeypatch.setattr(ranked_neighbourhoods, "may_be_parted", lambda problem: False)
    assert answers() == by_neighbourhoods


@pytest.mark.parametrize("call", [co.margins, lambda problem: co.k_best(problem, 4)], ids=["margins", "k_best"])
def test_the_mentions_solved_grow_with_the_text_and_not_with_its_square(call, small_steps, monkeypatch):
    solved = Counter()
    run = Search.run

    def counted(search):
        found = run(search)
        solved[size] += len(found.labels)
        return found

    monkeypatch.setattr(Search, "run", counted)
    for size in (20, 80):
        draw = random.Random(0)
        logits = [(j - step, j, draw.uniform(1, 2)) for j in range(size) for step in (1, 2) if j >= step]
        call(co.Problem(size, logits=logits, objective="ranking"))
    assert solved[20] < solved[80] < 7 * solved[20]
