"""Scores as plain text, in percent."""

from __future__ import annotations

from collections.abc import Mapping

from coref_opt.errors import printable
from coref_opt.metrics.scores import LABELS, METRICS, Scores


def metric_table(scores: Scores) -> str:
    """Return a line for each metric, with recall, precision and F."""
    rows = [["", "recall", "precision", "F1"]]
    for name in METRICS:
        metric = getattr(scores, name)
        rows.append([LABELS[name], *map(_percent, (metric.recall, metric.precision, metric.f1))])
    return _aligned([*rows, [LABELS["conll"], "", "", _percent(scores.conll)]])


def document_table(documents: Mapping[str, Scores]) -> str:
    """Return a line for each document, with each metric's F."""
    rows = [
        [printable(name), *(_percent(scores.f1(metric)) for metric in LABELS)] for name, scores in documents.items()
    ]
    return _aligned([["F1 of document", *LABELS.values()], *rows])


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _aligned(rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([label.ljust(first), *map(str.rjust, cells, others)]) for label, *cells in rows)
