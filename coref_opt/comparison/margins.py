"""A run's margins as a table, with the mentions' words."""

from __future__ import annotations

from operator import itemgetter
from typing import NamedTuple

from coref_opt.comparison.link_margins import links_of
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import cheapest
from coref_opt.problem.judge import labels_of


class MarginRow(NamedTuple):
    document: str
    left: int
    right: int
    left_text: str
    right_text: str
    together: bool  # in the run's cheapest consistent clustering
    margin: float
    proved: bool  # if not, the margin is a floor, or that clustering is not a proved optimum


def margin_rows(comparison: ComparisonData) -> list[MarginRow]:
    """Return the rows of all documents, the least sure link first, and what is no link last."""
    rows = []
    for document, margins in comparison.margins.items():
        problem, best = comparison.problems[document], cheapest(comparison.documents[document].values())
        if best is None:
            continue
        labels = labels_of(best.clusters or [], problem.mentions).tolist()
        texts = problem.texts or problem.names or [""] * problem.mentions
        links = links_of(problem, best.clusters or [])
        for (i, j), margin in margins.items():
            is_proved = best.gap == 0 and (i, j) not in margins.unproved
            row = MarginRow(document, i, j, texts[i], texts[j], labels[i] == labels[j], margin, is_proved)
            rows.append((((i, j) not in links, margin, not is_proved), row))
    return [row for _, row in sorted(rows, key=itemgetter(0))]
