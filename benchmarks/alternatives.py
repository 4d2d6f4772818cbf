"""The time of `k_best` and `margins` as multiples of one exact solve, and how well margins find wrong links.

python benchmarks/alternatives.py PROBLEMS

PROBLEMS is a problem file, as `coref-opt build` writes it. Each time is that of the whole call, the least of three.
"""

from __future__ import annotations

import sys
import timeit
from functools import partial

from sklearn.metrics import roc_auc_score

import coref_opt as co
from coref_opt.compiling.kernels import compiling

CALLS = {"exact": co.solve, "16 best": partial(co.k_best, k=16), "margins": co.margins}


def compare_times(problems: list[co.Problem]) -> None:
    seconds = dict.fromkeys(CALLS, 0.0)
    for problem in problems:
        for name, call in CALLS.items():
            seconds[name] += min(timeit.repeat(partial(call, problem), number=1, repeat=3))
    for name, total in seconds.items():
        print(f"{name:8} {total:8.3f} s {total / seconds['exact']:6.1f} times exact")


def rank_links(problems: list[co.Problem]) -> None:
    """Take each mention's best link backward. It is right if the key has both mentions in one entity."""
    is_right, scores, margins = [], [], []
    for problem in problems:
        entity_of = {mention: cluster for cluster in problem.gold or () for mention in cluster}
        score_of = {(i, j): score for i, j, score in problem.logits or problem.pairs or ()}
        for (i, j), margin in co.margins(problem).items():
            if score_of[i, j] > (0 if problem.logits else 0.5):
                is_right.append(i in entity_of.get(j, ()))
                scores.append(score_of[i, j])
                margins.append(min(margin, sys.float_info.max))
    print(f"{len(is_right)} links, {is_right.count(False)} wrong", end=". ")
    print(
        f"AUC of the score {roc_auc_score(is_right, scores):.3f}, of the margin {roc_auc_score(is_right, margins):.3f}"
    )


if __name__ == "__main__":
    with compiling("always"):
        read = list(co.read_problems(sys.argv[1]))
        compare_times(read)
        rank_links(read)
