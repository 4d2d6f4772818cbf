"""Each named mention with its cluster, to be joined to the user's own records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import cheapest


class NamedRow(NamedTuple):
    document: str
    name: str
    source: str
    id: str
    cluster: str
    solver: str
    status: str


def named_rows(comparison: ComparisonData) -> Iterator[NamedRow]:
    """Yield the rows of each document's cheapest consistent clustering. No two documents share a cluster's number."""
    clusters_before = 0
    for document, rows in comparison.documents.items():
        names = comparison.problems[document].names
        if not names or not (best := cheapest(rows.values())):
            continue
        has_sources = all(":" in name for name in names)
        for number, cluster in enumerate(best.clusters or (), clusters_before):
            for name in (names[mention] for mention in cluster):
                source, own_id = name.split(":", 1) if has_sources else ("", name)
                yield NamedRow(document, name, source, own_id, str(number), best.solver, best.status.value)
        clusters_before += len(best.clusters or ())
