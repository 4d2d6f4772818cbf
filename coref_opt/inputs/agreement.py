"""How well the outputs that are combined agree, each with each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

from coref_opt.metrics.scores import LABELS, Scores, score_clusters
from coref_opt.plumbing.errors import printable
from coref_opt.plumbing.text_table import aligned

Entities: TypeAlias = list[list[Hashable]]
"""An output's clusters of one document. A mention is its spans, its name or its number."""

_METRICS = ("mentions", "muc", "bcub", "ceafe", "conll")


class Agreement:
    """The scores of each two outputs, over the documents that both have. An F-score is the same either way round."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._scores: defaultdict[tuple[int, int], list[Scores]] = defaultdict(list)  # one for each document

    def __bool__(self) -> bool:
        return bool(self._scores)

    def add(self, entities_of: Mapping[int, Entities]) -> None:
        """Count one document, given the clusters of each input that is an output and has it."""
        for one, other in combinations(sorted(entities_of), 2):
            self._scores[one, other].append(score_clusters(entities_of[one], entities_of[other]))

    def __str__(self) -> str:
        names = [path.name for path in self._paths]
        if len(set(names)) < len(names):
            names = [str(path) for path in self._paths]
        rows = [["input", "with", "documents", *(LABELS[metric] for metric in _METRICS)]]
        for (one, other), scores in sorted(self._scores.items()):
            total = sum(scores, Scores())
            figures = [f"{100 * total.f1(metric):.2f}" for metric in _METRICS]
            rows.append([printable(names[one]), printable(names[other]), f"{len(scores):,}", *figures])
        return f"Agreement, as F-scores with singletons:\n{aligned(rows, labels=2)}"
