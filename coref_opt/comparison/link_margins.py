"""The margins that a run finds for a document: the default ones, and those of its other links.

A *link* here is a scored pair that the best clustering joins, or that has a price. Any other pair is left out, though
joining it may be free.
"""

from __future__ import annotations

from collections.abc import Iterator

from coref_opt.problem.judge import labels_of
from coref_opt.problem.problem import Problem
from coref_opt.solvers.alternatives.margins import Margins, margins


class DocumentMargins(Margins):
    """What `margins` gives by default. For the report, `others` has the other links, as far as there was time."""

    def __init__(self, default: Margins, others: Margins) -> None:
        super().__init__()
        self.update(default)
        self.unproved = default.unproved
        self.others = others

    def with_others(self) -> Iterator[tuple[tuple[int, int], float, bool]]:
        """Yield every pair with its margin, and with whether that is proved."""
        for found in (self, self.others):
            for pair, margin in found.items():
                yield pair, margin, pair not in found.unproved


def links_of(problem: Problem, clusters: list[list[int]]) -> dict[tuple[int, int], bool]:
    """Return the links of a clustering, each with whether it has a price."""
    labels = labels_of(clusters, problem.mentions)
    scores = problem.scores
    edges = problem.edges
    is_joined = labels[scores.left] == labels[scores.right]
    joined = zip(scores.left[is_joined].tolist(), scores.right[is_joined].tolist(), strict=True)
    priced = zip(edges.left[edges.counts].tolist(), edges.right[edges.counts].tolist(), strict=True)
    return dict.fromkeys(joined, False) | dict.fromkeys(priced, True)


def other_margins(problem: Problem, clusters: list[list[int]], known: Margins, time_limit: float) -> Margins:
    """Return the margins of the links that are not `known`. Those of which nothing is learnt in time are left out."""
    if time_limit <= 0:
        return Margins()
    wanted = [pair for pair in links_of(problem, clusters) if pair not in known]
    found = margins(problem, wanted, time_limit=time_limit)
    for pair in [pair for pair in found.unproved if found[pair] == 0]:
        del found[pair]
        found.unproved.remove(pair)
    return found
