"""Scores as plain text, in percent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from coref_opt.metrics.scores import LABELS, Scores
from coref_opt.plumbing.errors import printable
from coref_opt.plumbing.text_table import aligned


def metric_table(scores: Scores, metrics: Sequence[str]) -> str:
    """Return a line for each metric, with recall, precision and F."""
    rows = [["", "recall", "precision", "F1"]]
    for name in metrics:
        if name == "conll":
            rows.append([LABELS[name], "", "", _percent(scores.conll)])
        else:
            counts = getattr(scores, name)
            rows.append([LABELS[name], *map(_percent, (counts.recall, counts.precision, counts.f1))])
    return aligned(rows, rule=False)


def document_table(documents: Mapping[str, Scores], system: str, metrics: Sequence[str]) -> str:
    """Return a line for each document, with each metric's F."""
    rows = [
        [printable(name), *(_percent(scores.f1(metric)) for metric in metrics)] for name, scores in documents.items()
    ]
    title = f"F1 of {printable(system)} on document" if system else "F1 of document"
    return aligned([[title, *(LABELS[metric] for metric in metrics)], *rows], rule=False)


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"
