"""Seeded small problems with every kind of constraint, and their optima by brute force."""

import random
from functools import cache
from itertools import combinations

import numpy as np

from coref_opt import Problem

OBJECTIVES = ("positive", "all", "log-odds")


def random_problem(seed, most=8, fewest=0):
    draw = random.Random(seed)
    size = max(draw.randint(fewest, most), draw.randint(fewest, most))
    everything = list(combinations(range(size), 2))
    density = draw.choice([0.4, 0.7, 1, 1])
    scored = [pair for pair in everything if draw.random() < density]
    # Coarse scores make ties, and ties are where reductions go wrong.
    grain, skew = draw.choice([2, 4, 10, 1000]), draw.choice([0.6, 1])
    scores = [(i, j, round(draw.random() ** skew * grain) / grain) for i, j in scored]
    fields = {"pairs": scores}
    if draw.random() < 0.25:
        fields = {"weights": [(i, j, round((p - 0.5) * 10, 3)) for i, j, p in scores]}
    share = draw.choice([0, 0.1, 0.3])
    fields["exclusive"] = [pair for pair in everything if draw.random() < share]
    values = [None, None, None, "a", "a", "b", "c", ["a", "b"], ["b", "c"]]
    fields["agree"] = {name: draw.choices(values, k=size) for name in "xy"[: draw.choice([0, 0, 1, 2])]}
    if everything and draw.random() < 0.3:
        fields["must_link"] = draw.choices(everything, k=draw.randint(1, 2))
    if scored and draw.random() < 0.45:
        fields["needs"] = [_need(draw, scored) for _ in range(draw.randint(1, 4))]
    pricing = {"objective": draw.choice(OBJECTIVES), "threshold": draw.choice([0.5, 0.5, 0.3, 0.7])}
    if draw.random() < 0.15:
        fields["distinct"] = {"source": draw.choices([None, None, "a", "b", 3], k=size)}
    if draw.random() < 0.1:
        pricing["objective"] = "consensus"
    return Problem(size, **pricing, **fields)


def _need(draw, scored):
    mention = draw.choice(draw.choice(scored))
    candidates = [i + j - mention for i, j in scored if mention in (i, j)]
    return mention, draw.sample(candidates, draw.randint(1, min(3, len(candidates))))


def frustrated_problem(seed, size, spread=10):
    """Random signed weights on all pairs: hard for its size."""
    draw = random.Random(seed)
    return Problem(size, weights=[(i, j, draw.randint(-spread, spread)) for i, j in combinations(range(size), 2)])


def may_corefer(problem, i, j):
    if (min(i, j), max(i, j)) in problem.exclusive:
        return False
    if i != j and any(c[i] is not None and c[i] == c[j] for c in problem.distinct.values()):
        return False
    return not any(c[i] and c[j] and not set(c[i]) & set(c[j]) for c in problem.agree.values())


@cache
def all_partitions(size):
    labellings = [()]
    for _ in range(size):
        labellings = [(*labels, new) for labels in labellings for new in range(max(labels, default=-1) + 2)]
    return np.array(labellings, dtype=int).reshape(len(labellings), size)


def optimum(problem):
    """The least cost of all consistent partitions, or None."""
    labels = all_partitions(problem.mentions)
    is_valid = np.ones(len(labels), bool)
    for i, j in combinations(range(problem.mentions), 2):
        if not may_corefer(problem, i, j):
            is_valid &= labels[:, i] != labels[:, j]
    for i, j in problem.must_link:
        is_valid &= labels[:, i] == labels[:, j]
    for j, candidates in problem.needs:
        is_valid &= (labels[:, list(candidates)] == labels[:, [j]]).any(axis=1)
    edges = problem.edges
    costs = np.where(labels[:, edges.left] == labels[:, edges.right], edges.together, edges.apart).sum(axis=1)
    return int(costs[is_valid].min()) / 1e6 if is_valid.any() else None


def is_held_together(problem, clusters):
    """Whether links, must-links and needs connect each cluster."""
    edges = problem.edges
    ties = [*zip(edges.left[edges.is_link], edges.right[edges.is_link], strict=True), *problem.must_link]
    ties += [(i, j) for j, candidates in problem.needs for i in candidates]
    for cluster in map(set, clusters):
        reached = {min(cluster)}
        for _ in cluster:
            reached |= {m for tie in ties if reached & set(tie) and set(tie) <= cluster for m in tie}
        if reached != cluster:
            return False
    return True
