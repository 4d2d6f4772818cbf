"""Made-up problems whose shape tempts a solver to overrun its time limit, or to grow faster than its input."""

from __future__ import annotations

import random
from collections.abc import Callable
from itertools import combinations, pairwise
from typing import Any

import numpy as np

import coref_opt as co

LEAVES = 60_000
CHAIN = 100_000
SIDE = 300
DENSE = 1000
LONE = 1_000_000
SEEDS = 2**32


def linked(draw: random.Random, pairs: list[tuple[int, int]], least: float, **constraints: Any) -> co.Problem:
    scored = [(i, j, round(draw.uniform(least, 1), 4)) for i, j in pairs]
    return co.Problem(max(map(max, pairs)) + 1, pairs=scored, objective="all", **constraints)


def random_genders(draw: random.Random, mentions: int) -> dict[str, list[str | None]]:
    return {"gender": [None, *draw.choices(["Masc", "Fem", None], k=mentions - 1)]}


def sources(draw: random.Random, count: int) -> dict[str, list[int | None]]:
    return {"source": [draw.randrange(count) if draw.random() < 0.7 else None for _ in range(LEAVES + 1)]}


def spokes() -> list[tuple[int, int]]:
    return [(0, leaf + 1) for leaf in range(LEAVES)]


def grid() -> list[tuple[int, int]]:
    return [(i, i + 1) for i in range(SIDE**2) if (i + 1) % SIDE] + [(i, i + SIDE) for i in range(SIDE**2 - SIDE)]


def hub(size: int, seed: int = 0) -> co.Problem:
    """One record resembles all others, of which no two may share a cluster."""
    weights = np.random.default_rng(seed).uniform(0.1, 5, size)
    links = [(0, leaf, weights[leaf]) for leaf in range(1, size)]
    return co.Problem(size, weights=links, distinct={"source": [None] + [0] * (size - 1)})


def many_needs(size: int, seed: int = 0) -> co.Problem:
    """A sparse random graph, with agreement, and a need for each mention that has four candidates."""
    draw = np.random.default_rng(seed)
    pairs = sorted({(min(i, j), max(i, j)) for i, j in draw.integers(0, size, (5 * size, 2)).tolist() if i != j})
    candidates: dict[int, list[int]] = {}
    for i, j in pairs:
        candidates.setdefault(j, []).append(i)
    return co.Problem(
        size,
        logits=[(i, j, draw.normal()) for i, j in pairs],
        needs=[(j, earlier) for j, earlier in candidates.items() if len(earlier) > 3],
        agree={"gender": [value if value < 3 else None for value in draw.integers(0, 9, size).tolist()]},
        objective="all",
    )


def triangles(count: int, seed: int = 0) -> co.Problem:
    """Many components of three records."""
    draw = np.random.default_rng(seed)
    pairs = [(3 * k + i, 3 * k + j, draw.beta(2, 1)) for k in range(count) for i, j in ((0, 1), (1, 2), (0, 2))]
    return co.Problem(3 * count, pairs=pairs, objective="all")


def novel(size: int, seed: int = 0) -> co.Problem:
    """A long text, scored within a window of twelve, whose protagonist is every third mention."""
    draw = np.random.default_rng(seed)
    entity = [0 if mention % 3 == 0 else 1 + mention // 9 for mention in range(size)]
    pairs = [
        (i, j, round(draw.beta(8, 2) if entity[i] == entity[j] else draw.beta(1, 12), 3))
        for j in range(size)
        for i in range(max(0, j - 12), j)
    ]
    return co.Problem(size, pairs=pairs, objective="all")


def late_contradiction(size: int, seed: int = 0) -> co.Problem:
    """Infeasible through its last four mentions alone. Under `all` the proof takes a millisecond."""
    draw = np.random.default_rng(seed)
    a, b, c, d = range(size - 4, size)
    return co.Problem(
        size,
        logits=[(i, j, round(draw.normal(0, 2), 2)) for i, j in combinations(range(size), 2)],
        needs=[(d, [c]), (c, [a, b])],
        exclusive=[(a, d), (b, d), *pairwise(range(a))],
        objective="ranking",
    )


def two_camps(size: int) -> co.Problem:
    """Two long chains that a weak link joins at every rung, and that one exclusive pair keeps apart."""
    half = size // 2
    chains = [(i, i + 1, 100) for i in range(size - 1) if i + 1 != half]
    rungs = [(i, half + i, 1) for i in range(half)]
    return co.Problem(size, weights=chains + rungs, exclusive=[(half // 2, half + half // 2 + 1)])


def wide_need(size: int) -> co.Problem:
    """The last mention needs one of all others, and is exclusive with the half that it likes best."""
    last = size - 1
    weights = [(i, last, -1 - i / size) for i in range(last)]
    exclusive = [(i, last) for i in range(size // 2)]
    return co.Problem(size, weights=weights, needs=[(last, list(range(last)))], exclusive=exclusive)


SHAPES: dict[str, Callable[[random.Random], co.Problem]] = {
    "hub-agree": lambda draw: linked(draw, spokes(), 0.5, agree=random_genders(draw, LEAVES + 1)),
    "hub-distinct": lambda draw: linked(draw, spokes(), 0.5, distinct=sources(draw, 3)),
    "hub-many-sources": lambda draw: linked(draw, spokes(), 0.5, distinct=sources(draw, LEAVES)),
    "chain": lambda draw: linked(draw, [(i, i + 1) for i in range(CHAIN - 1)], 0.5, agree=random_genders(draw, CHAIN)),
    "grid": lambda draw: linked(draw, grid(), 0.2, agree=random_genders(draw, SIDE**2)),
    "dense": lambda draw: linked(draw, list(combinations(range(DENSE), 2)), 0),
    "lone": lambda draw: linked(draw, [(0, LONE - 1)], 0.5),
    "hub-one-source": lambda draw: hub(70_000, draw.randrange(SEEDS)),
    "many-needs": lambda draw: many_needs(35_000, draw.randrange(SEEDS)),
    "triangles": lambda draw: triangles(90_000, draw.randrange(SEEDS)),
    "novel": lambda draw: novel(30_000, draw.randrange(SEEDS)),
    "late-contradiction": lambda draw: late_contradiction(30, draw.randrange(SEEDS)),
    "two-camps": lambda draw: two_camps(CHAIN),
    "wide-need": lambda draw: wide_need(CHAIN),
}
