"""Problems from a square matrix with a score for each pair of mentions."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.problem import Problem
from coref_opt.problem.tensors import as_table

# Neural resolvers mask a cell by adding −10,000 or −∞ to it; no real logit comes near.
MASKED_LOGIT = -5000.0


class _Cells(NamedTuple):
    """Some cells of a matrix."""

    rows: Ints
    columns: Ints
    scores: Floats


class _Triangle(NamedTuple):
    """The cells on one side of the diagonal that are not masked, ordered by pair."""

    earlier: Ints
    later: Ints
    scores: Floats

    @property
    def is_blank(self) -> bool:
        """Whether the cells are only filler: all NaN, or all 0."""
        return bool(np.isnan(self.scores).all() or not self.scores.any())

    def mirrors(self, other: _Triangle) -> bool:
        """Tell whether the two triangles have the same pairs with the same scores."""
        same_pairs = np.array_equal(self.earlier, other.earlier) and np.array_equal(self.later, other.later)
        # The tolerance is for single precision, in which a product and its transpose differ.
        return same_pairs and np.allclose(self.scores, other.scores, atol=1e-5, equal_nan=True)


def from_matrix(matrix: Any, *, logits: bool = False, triangle: str | None = None, **fields: Any) -> Problem:
    """Return the problem of a square `matrix` of probabilities, or of `logits`, kept as such. `fields` go to `Problem`.

    The matrix is symmetric or filled on one side of the diagonal; otherwise `triangle` says whether the
    "lower" or the "upper" one counts. Masked cells, and those that a sparse matrix lacks, are not scored.

    >>> from_matrix([[0, 0, 0], [0.9, 0, 0], [0.2, 0.7, 0]]).pairs
    ((0, 1, 0.9), (0, 2, 0.2), (1, 2, 0.7))
    """
    if triangle is not None:
        check_choice("triangle", triangle, ("lower", "upper"))
    mentions, cells = _held_cells(matrix)
    if logits:
        cells = _without_masked_logits(cells)
    lower = _triangle(earlier=cells.columns, later=cells.rows, scores=cells.scores)
    upper = _triangle(earlier=cells.rows, later=cells.columns, scores=cells.scores)
    if triangle == "lower":
        chosen = lower
    elif triangle == "upper":
        chosen = upper
    else:
        chosen = _filled_triangle(lower, upper)

    scored = np.column_stack([chosen.earlier, chosen.later, chosen.scores])
    if logits:
        return Problem(mentions, logits=scored, **fields)
    if (chosen.scores < 0).any() or (chosen.scores > 1).any():
        raise InputError("matrix: some scores are not probabilities from 0 to 1; for logits pass logits=True")
    return Problem(mentions, pairs=scored, **fields)


def _held_cells(matrix: Any) -> tuple[int, _Cells]:
    """Return the size of a square matrix, and its cells but for those that it masks or, if sparse, lacks."""
    if hasattr(matrix, "tocoo"):
        sparse = matrix.tocoo()
        shape = sparse.shape
        cells = _Cells(sparse.row, sparse.col, sparse.data.astype(np.float64))
    else:
        table = as_table("matrix", matrix)
        _warn_of_unlike_labels(matrix)
        shape = table.shape
        rows, columns = np.nonzero(~np.ma.getmaskarray(table))
        cells = _Cells(rows, columns, table.compressed())
    size = shape[0]
    if shape != (size, size):
        raise InputError(f"matrix: the shape {shape} is not square; with a dummy column, use from_antecedents")
    return size, cells


def _warn_of_unlike_labels(matrix: Any) -> None:
    """A data frame pivoted from pairs i < j is square, but its rows lack the last mention and its columns the first."""
    is_data_frame = hasattr(matrix, "columns") and hasattr(matrix, "index")
    if not is_data_frame:
        return
    rows = list(matrix.index)
    columns = list(matrix.columns)
    share_labels = not set(rows).isdisjoint(columns)
    if share_labels and rows != columns:
        warn("matrix: its rows and columns are labelled differently, but are read by position; reindex them alike")


def _without_masked_logits(cells: _Cells) -> _Cells:
    is_kept = ~(cells.scores <= MASKED_LOGIT)  # This keeps NaN, so that it is reported.
    return _Cells(cells.rows[is_kept], cells.columns[is_kept], cells.scores[is_kept])


def _triangle(earlier: Ints, later: Ints, scores: Floats) -> _Triangle:
    """Return the cells in which `earlier` is indeed the earlier mention."""
    inside = np.flatnonzero(earlier < later)
    by_pair = inside[np.lexsort((later[inside], earlier[inside]))]
    return _Triangle(earlier[by_pair], later[by_pair], scores[by_pair])


def _filled_triangle(lower: _Triangle, upper: _Triangle) -> _Triangle:
    """Return the triangle that holds the scores, where the other repeats them or has none."""
    if lower.mirrors(upper) or _has_all_scores(lower, other=upper):
        return lower
    if _has_all_scores(upper, other=lower):
        return upper
    raise InputError('matrix: its two triangles differ; say which counts, with triangle="lower" or "upper"')


def _has_all_scores(side: _Triangle, other: _Triangle) -> bool:
    """Tell whether the other triangle has no cells, or only filler where this one has more."""
    if len(other.scores) == 0:
        return True
    return other.is_blank and not side.is_blank
