"""Solved problems as a label table: each mention with its cluster, to be joined to the user's own records."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from coref_opt.comparison.rows import Solved
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.formulas import as_id
from coref_opt.plumbing.writing import write_whole

_COLUMNS = ("document", "name", "source", "id", "cluster", "solver", "status")
_DELIMITER_OF = {".csv": ",", ".tsv": "\t"}


def delimiter_for(path: Path) -> str | None:
    """Return what divides the cells of a table with this name, or None if the name is not a table's."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    return _DELIMITER_OF.get(ending)


def write_label_table(solved: Iterable[Solved], path: Path) -> None:
    """Write a row for each mention, cluster by cluster. No two documents share a cluster's number."""
    marked = 0
    clusters_before = 0
    with write_whole(path) as file:
        table = csv.writer(file, delimiter=delimiter_for(path) or ",")
        table.writerow(_COLUMNS)
        for problem, row, clusters in solved:
            document = as_id(problem.id)
            solver = as_id(row.solver)
            status = row.status.value
            names = problem.names or [str(mention) for mention in range(problem.mentions)]
            cells_of = list(_naming_cells(names))
            cluster_of = {mention: number for number, each in enumerate(clusters, clusters_before) for mention in each}
            for mention, number in cluster_of.items():
                table.writerow((document, *cells_of[mention], number, solver, status))
                marked += _is_marked(document, *cells_of[mention])
            clusters_before += len(clusters)
    if marked:
        warn(
            (
                f"in {marked} of its rows, a ' was put before text that a spreadsheet would run as a formula: "
                "remove it before you join this table with another"
            ),
            path,
        )


def _naming_cells(names: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each mention's name, source and id. The names are `source:id` if all have a colon."""
    has_sources = all(":" in name for name in names)
    for name in names:
        whole = as_id(name)
        if has_sources:
            source, _, own_id = name.partition(":")
            yield whole, as_id(source), as_id(own_id)
        else:
            yield whole, "", whole


def _is_marked(document: str, name: str, source: str, own_id: str) -> bool:
    return "'" in (document[:1], name[:1], source[:1], own_id[:1])
