"""LightGBM on named columns, stored in its text format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.arrays import Flags, Floats
from coref_opt.scorers.columns import CATEGORY, Column, Columns, positions

try:
    import lightgbm
except OSError as error:
    _ADVICE = "`brew install libomp` on macOS, `apt install libgomp1` on Debian or Ubuntu"
    raise OSError(f"LightGBM cannot be loaded. It needs the OpenMP library: {_ADVICE}") from error

Loss: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""From the rows' margins to the gradient and the diagonal of the Hessian."""

_MOST_CATEGORIES = 60  # in one column; the rarer ones count as missing
_ROWS_PER_LEAF = 500  # a small corpus gets small trees
_FEWEST_ROWS_TO_SAMPLE = 100_000

_PARAMETERS = {
    "max_bin": 63,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "cat_smooth": 20.0,
    "bin_construct_sample_cnt": 20_000,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    # OpenMP's threads spin, which costs far more than it gains as soon as the machine has other work.
    "num_threads": 1,
    "verbosity": -1,
}
_SAMPLING = {"data_sample_strategy": "goss", "top_rate": 0.1, "other_rate": 0.1}


class Growth(NamedTuple):
    trees: int
    leaves: int
    learning_rate: float
    samples_rows: bool = False  # for a loss under which most rows are soon fitted, and teach nothing more


@dataclass(frozen=True)
class Trees:
    """Boosted trees, with the categories that each column knows."""

    booster: lightgbm.Booster
    known: dict[str, Column]  # sorted

    @classmethod
    def fit(cls, tables: Sequence[Columns], target: Flags | Loss, growth: Growth) -> Self:
        """Fit to the rows of all tables: to their labels by log loss, or by a loss of one's own."""
        tables = [table for table in tables if table]
        if not tables:
            raise InputError("the training documents have too few mentions to learn from")
        names = list(tables[0])
        known = {
            name: _frequent(np.concatenate([table[name] for table in tables]))
            for name in names
            if tables[0][name].dtype == CATEGORY
        }
        matrix = _matrix(tables, names, known)
        parameters = {
            **_PARAMETERS,
            **(_SAMPLING if growth.samples_rows and len(matrix) >= _FEWEST_ROWS_TO_SAMPLE else {}),
            "objective": (lambda margins, _: target(margins)) if callable(target) else "binary",
            "num_leaves": min(growth.leaves, 4 + len(matrix) // _ROWS_PER_LEAF),
            "learning_rate": growth.learning_rate,
        }
        labels = np.zeros(len(matrix)) if callable(target) else target
        data = lightgbm.Dataset(matrix, labels, feature_name=names, categorical_feature=list(known))
        del matrix  # LightGBM frees it as soon as it is binned
        return cls(lightgbm.train(parameters, data, growth.trees), known)

    def margins(self, table: Columns) -> Floats:
        """Return each row's sum over the trees; under log loss, its log-odds."""
        if not table:
            return np.zeros(0)
        matrix = _matrix([table], self.booster.feature_name(), self.known)
        return np.asarray(self.booster.predict(matrix, raw_score=True, num_threads=1))

    def to_data(self) -> dict[str, Any]:
        known = {name: codes.tolist() for name, codes in self.known.items()}
        return {"lightgbm": self.booster.model_to_string(), "categories": known}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        try:
            booster = lightgbm.Booster(model_str=data["lightgbm"])
        except lightgbm.basic.LightGBMError as error:
            raise ValueError(str(error)) from None
        return cls(booster, {name: np.array(codes, CATEGORY) for name, codes in data["categories"].items()})


def _frequent(column: Column) -> Column:
    codes, counts = np.unique(column, return_counts=True)
    return np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]])


def _matrix(tables: Sequence[Columns], names: Sequence[str], known: dict[str, Column]) -> Column:
    sizes = [len(table[names[0]]) for table in tables]
    matrix = np.empty((sum(sizes), len(names)), np.float32)
    for table, block in zip(tables, np.split(matrix, np.cumsum(sizes)[:-1]), strict=True):
        columns = [_numbered(table[name], known[name]) if name in known else table[name] for name in names]
        block[:] = np.array(columns, np.float32).T
    return matrix


def _numbered(column: Column, known: Column) -> Column:
    position = positions(column, known)
    return np.where(position < 0, np.nan, position)
