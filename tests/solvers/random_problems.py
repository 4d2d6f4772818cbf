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
    if draw.random() < 0.2:
        pricing["objective"] = "average"
    return Problem(size, **pricing, **fields)


def ranked_problem(seed, most=8, fewest=0):
    """The constraints of a random problem, on logits under `ranking`."""
    problem, draw = random_problem(seed, most, fewest), random.Random(-seed)
    lean, grain = draw.choice([-1, 0, 1, 2]), draw.choice([1, 1, 1000])
    logits = [(i, j, round(draw.gauss(lean, 2) * grain) / grain) for i, j, _ in problem.scores.rows()]
    scores = {"pairs": problem.pairs} if problem.pairs and draw.random() < 0.15 else {"logits": logits}
    return problem.replace(**scores, objective="ranking")


def anchored_problem(seed, most=7):
    problem, draw = (ranked_problem if seed % 3 == 0 else random_problem)(seed, most), random.Random(seed + 1)
    share = draw.choice([0.5, 0.8])
    return problem.replace(need_anchor=[mention for mention in range(problem.mentions) if draw.random() < share])


def any_problem(seed, most=6):
    return (random_problem, ranked_problem, random_problem, anchored_problem)[seed % 4](seed, most)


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
    costs = consistent_partitions(problem)[1]
    return int(costs.min()) / 1e6 if len(costs) else None


def consistent_partitions(problem):
    """Their labels, and their costs in millionths."""
    labels = all_partitions(problem.mentions)
    is_valid = np.ones(len(labels), bool)
    for i, j in combinations(range(problem.mentions), 2):
        if not may_corefer(problem, i, j):
            is_valid &= labels[:, i] != labels[:, j]
    for i, j in problem.must_link:
        is_valid &= labels[:, i] == labels[:, j]
    for j, candidates in problem.needs:
        is_valid &= (labels[:, list(candidates)] == labels[:, [j]]).any(axis=1)
    if problem.need_anchor:
        groups = tied_groups(problem, labels)
        anchors = [mention for mention in range(problem.mentions) if mention not in problem.need_anchor]
        for mention in problem.need_anchor:
            with_it = groups == groups[:, [mention]]
            is_valid &= (with_it.sum(axis=1) == 1) | with_it[:, anchors].any(axis=1)
    labels, edges = labels[is_valid], problem.edges
    if problem.objective != "ranking" or problem.weights is not None:
        costs = np.where(labels[:, edges.left] == labels[:, edges.right], edges.together, edges.apart).sum(axis=1)
        if problem.objective == "average" and problem.weights is None:
            for i, j in set(combinations(range(problem.mentions), 2)) - {(i, j) for i, j, _ in problem.pairs}:
                costs += round(problem.threshold * 1e6) * (labels[:, i] == labels[:, j])
        return labels, costs
    costs = np.zeros(len(labels), int)
    for j in range(problem.mentions):
        earlier, scores = edges.left[edges.right == j], (edges.apart - edges.together)[edges.right == j]
        least = scores.min(initial=0)
        given = np.where(labels[:, earlier] == labels[:, [j]], scores, least).max(axis=1, initial=least)
        costs += scores.max(initial=0) - np.where((labels[:, :j] == labels[:, [j]]).any(axis=1), given, 0)
    return labels, costs


def ties_of(problem, is_tie):
    ties = [*zip(problem.edges.left[is_tie], problem.edges.right[is_tie], strict=True), *problem.must_link]
    return ties + [(i, j) for j, candidates in problem.needs for i in candidates]


def tied_groups(problem, labels):
    """For each row of labels, label the groups that pairs that count, must-links and needs make within clusters."""
    groups = np.tile(np.arange(problem.mentions), (len(labels), 1))
    for i, j in ties_of(problem, problem.edges.counts):
        is_merged = (groups == groups[:, [j]]) & (labels[:, [i]] == labels[:, [j]])
        groups = np.where(is_merged, groups[:, [i]], groups)
    return groups


def is_held_together(problem, clusters):
    """Whether links, must-links and needs connect each cluster. Under `ranking` or anchors, all that count do."""
    takes_weak_pairs = problem.objective == "ranking" or problem.need_anchor
    ties = ties_of(problem, problem.edges.counts if takes_weak_pairs else problem.edges.is_link)
    for cluster in map(set, clusters):
        reached = {min(cluster)}
        for _ in cluster:
            reached |= {m for tie in ties if reached & set(tie) and set(tie) <= cluster for m in tie}
        if reached != cluster:
            return False
    return True
