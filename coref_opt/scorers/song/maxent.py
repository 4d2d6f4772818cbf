"""A binary maximum-entropy model, in which every value of every column is a feature."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.scorers.columns import Columns, positions

_LEAST_COUNT = 2  # a value seen once is forgotten
_PRIOR_VARIANCE = 0.3
_MOST_ITERATIONS = 300


@dataclass(frozen=True)
class Maxent:
    bias: float
    weights: dict[str, tuple[Ints, Floats]]  # by column: its sorted values, and their weights

    @classmethod
    def fit(cls, tables: Sequence[Columns], labels: Flags, prior_variance: float = _PRIOR_VARIANCE) -> Self:
        """Fit to the rows of all tables. With one class or none, only a smoothed rate is learnt."""
        if labels.all() or not labels.any():
            return cls(float(np.log((labels.sum() + 0.5) / ((~labels).sum() + 1))), {})
        from sklearn.linear_model import LogisticRegression

        tables = [table for table in tables if table]
        columns = {name: np.concatenate([table[name] for table in tables]).astype(np.int64) for name in tables[0]}
        known = {name: _repeated(column) for name, column in columns.items()}
        starts = np.cumsum([0, *map(len, known.values())])
        fitted = LogisticRegression(solver="newton-cg", max_iter=_MOST_ITERATIONS)
        # scikit-learn 1.10 replaces C by its inverse, but is not to be had for Python 3.11.
        prior = {"alpha": 1 / prior_variance} if "alpha" in fitted.get_params() else {"C": prior_variance}
        fitted.set_params(**prior).fit(_indicators(columns, known, starts), labels)
        weights = np.split(fitted.coef_[0].round(5), starts[1:-1])
        return cls(float(fitted.intercept_[0]), {name: (known[name], weights[n]) for n, name in enumerate(known)})

    def probabilities(self, table: Columns) -> Floats:
        log_odds = np.full(len(next(iter(table.values()))), self.bias)
        for name, (values, weights) in self.weights.items():
            log_odds += np.append(weights, 0)[positions(table[name], values)]
        p: Floats = expit(log_odds)
        return p

    def to_data(self) -> dict[str, Any]:
        weights = {name: [part.tolist() for part in parts] for name, parts in self.weights.items()}
        return {"bias": self.bias, "weights": weights}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        weights = {
            name: (np.array(values, np.int64), np.array(weights, np.float64).reshape(len(values)))
            for name, (values, weights) in data["weights"].items()
        }
        return cls(float(data["bias"]), weights)


def _repeated(column: Ints) -> Ints:
    values, counts = np.unique(column, return_counts=True)
    return values[counts >= _LEAST_COUNT]


def _indicators(columns: Columns, known: dict[str, Ints], starts: Ints) -> csr_array:
    found = np.column_stack([positions(columns[name], values).astype(np.int32) for name, values in known.items()])
    is_known = found >= 0
    features = (found + starts[:-1].astype(np.int32))[is_known]
    row_starts = np.append(0, is_known.sum(axis=1).cumsum()).astype(np.int32)
    return csr_array((np.ones(len(features)), features, row_starts), (len(found), starts[-1]))
