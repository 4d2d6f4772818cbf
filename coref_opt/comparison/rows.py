"""One solver's outcome on one document, and its distance from the optimum."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain, count, product
from typing import Any, NamedTuple

import msgspec

from coref_opt.corpus.document import Spans
from coref_opt.metrics.scores import METRICS, Scores
from coref_opt.problem.objectives import UNITS
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status


class Row(msgspec.Struct, frozen=True, kw_only=True):
    """A line of `results.jsonl`."""

    id: str
    solver: str
    objective: str
    threshold: float
    status: Status
    message: str | None = None
    clusters: list[list[int]] | None = None
    proved_clusters: list[int] | None = None
    # Of an outside answer, the clusters with mentions that the problem lacks. One that the key lacks too is its spans.
    unpriced: list[list[int | Spans]] | None = None
    cost: float | None = None
    bound: float | None = None
    gap: float | None = None
    gap_lower: float | None = None
    gap_upper: float | None = None
    relative_gap: float | None = None
    seconds: float = 0.0
    uncompiled: bool = False
    scores: Scores | None = None

    @property
    def is_consistent(self) -> bool:
        """Whether there is a clustering, and it keeps every constraint."""
        return self.status in (Status.OPTIMAL, Status.FEASIBLE)

    def to_dict(self) -> dict[str, Any]:
        """Return the row as `results.jsonl` holds it."""
        scores = None if self.scores is None else self.scores.to_dict()
        fields = {**msgspec.structs.asdict(self), "status": self.status.value, "scores": scores}
        return {name: value for name, value in fields.items() if name != "unpriced" or value is not None}

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> Row:
        """Undo `to_dict`."""
        row = msgspec.convert({**fields, "scores": None}, Row)
        if fields.get("scores") is None:
            return row
        scores = Scores.from_dict(fields["scores"])
        msgspec.convert(scores.counts, list[float])
        return msgspec.structs.replace(row, scores=scores)

    def __repr__(self) -> str:
        return f"<Row {self.id!r}, {self.solver}: {self.status}, cost {self.cost}, gap {self.gap}>"


class Solved(NamedTuple):
    """A problem, the row that is taken as its solution, and those of the row's clusters that are to be written."""

    problem: Problem
    row: Row
    clusters: list[list[int]]


_LAST_FIELDS = ("uncompiled",)  # so that no column has moved since the first release
_NESTED_FIELDS = ("clusters", "proved_clusters", "unpriced", "scores")
_PLAIN_FIELDS = tuple(name for name in Row.__struct_fields__ if name not in (*_NESTED_FIELDS, *_LAST_FIELDS))
_MEASURES = ("recall", "precision", "f1")
_SCORE_COLUMNS = ("conll", *(f"{name}_{measure}" for name in METRICS for measure in _MEASURES))
_PAIR_COLUMNS = tuple(f"pairs_{measure}" for measure in _MEASURES)

COLUMNS = (*_PLAIN_FIELDS, *_SCORE_COLUMNS, *_LAST_FIELDS, *_PAIR_COLUMNS)
"""A row laid flat for a table: no clusters, and a column for each score."""


def cells(row: Row) -> list[Any]:
    """Return the row's values for `COLUMNS`."""
    fields = row.to_dict()
    if row.scores is not None:
        fields["conll"] = row.scores.conll
        for name, measure in product((*METRICS, "pairs"), _MEASURES):
            fields[f"{name}_{measure}"] = getattr(getattr(row.scores, name), measure)
    return [fields.get(name) for name in COLUMNS]


def response_of(row: Row, problem: Problem) -> list[list[int]]:
    """Return the row's clusters with the mentions that an outside answer has, and the problem lacks.

    Of these, one that the key lacks too gets a new number.
    """
    if not row.unpriced:
        return row.clusters or []
    numbered = {mention for mention in chain(*row.unpriced) if isinstance(mention, int)}
    new_numbers = count(max([problem.mentions, *numbered, *chain(*problem.gold or ())]) + 1)
    extended = [[m if isinstance(m, int) else next(new_numbers) for m in cluster] for cluster in row.unpriced]
    return [cluster for cluster in row.clusters or [] if cluster[0] not in numbered] + extended


def cheapest(rows: Iterable[Row]) -> Row | None:
    """Return the first row that proved the optimum or, failing that, the cheapest consistent one."""
    consistent = (row for row in rows if row.is_consistent)
    return min(consistent, key=lambda row: (row.cost, row.status != Status.OPTIMAL), default=None)


def optimum(rows: Iterable[Row]) -> float | None:
    """Return the optimum of the document that `rows` belong to, if one of them proves it."""
    return min((row.cost for row in rows if row.status == Status.OPTIMAL and row.cost is not None), default=None)


def with_gaps(rows: Iterable[Row]) -> dict[str, Row]:
    """Return one document's rows by solver, each measured against all of them."""
    rows = list(rows)
    proved = optimum(rows)
    best_cost = min((row.cost for row in rows if row.is_consistent and row.cost is not None), default=None)
    best_bound = max((row.bound for row in rows if row.bound is not None), default=None)
    measured = {}
    for row in rows:
        cost = row.cost if row.is_consistent else None
        gap = _difference(cost, proved)
        measured[row.solver] = msgspec.structs.replace(
            row,
            gap=gap,
            gap_lower=_difference(cost, best_cost),
            gap_upper=_difference(cost, best_bound),
            relative_gap=relative(gap, proved),
        )
    return measured


def relative(gap: float | None, optimum: float | None) -> float | None:
    """Return `gap` over `optimum`: 0 if both are 0, and None if only the optimum is."""
    if gap == 0:
        return 0.0
    return gap / optimum if gap is not None and optimum else None


def _difference(cost: float | None, lower: float | None) -> float | None:
    if cost is None or lower is None:
        return None
    return (round(cost * UNITS) - round(lower * UNITS)) / UNITS
