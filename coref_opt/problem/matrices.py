"""Problems from the arrays that models put out."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.problem.problem import Problem

# Neural resolvers mask a cell by adding −10,000 or −∞ to it; no real logit comes near.
MASKED_LOGIT = -5000.0


_Masked: TypeAlias = np.ma.MaskedArray[Any, np.dtype[np.float64]]


class _Rows(NamedTuple):
    """Rows of any lengths, filled up with blanks to the longest."""

    cells: Floats
    lengths: Ints

    @property
    def is_ragged(self) -> bool:
        return bool((self.lengths < self.cells.shape[1]).any())


class _Triangle(NamedTuple):
    """The cells on one side of the diagonal that are not masked, ordered by pair."""

    earlier: Ints
    later: Ints
    scores: Floats

    @property
    def is_blank(self) -> bool:
        return bool(np.isnan(self.scores).all() or not self.scores.any())

    def mirrors(self, other: _Triangle) -> bool:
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
    mentions, rows, columns, scores = _cells(matrix)
    is_scored = ~(scores <= MASKED_LOGIT) if logits else np.ones(len(scores), dtype=bool)
    lower, upper = _triangle(columns, rows, scores, is_scored), _triangle(rows, columns, scores, is_scored)
    chosen = _filled(lower, upper) if triangle is None else {"lower": lower, "upper": upper}[triangle]
    if not logits and ((chosen.scores < 0) | (chosen.scores > 1)).any():
        raise InputError("matrix: some scores are not probabilities from 0 to 1; for logits pass logits=True")
    scored = np.column_stack(chosen)
    return Problem(mentions, logits=scored, **fields) if logits else Problem(mentions, pairs=scored, **fields)


def from_antecedents(scores: Any, antecedents: Any = None, *, dummy: str | None, **fields: Any) -> Problem:
    """Return the problem of a mention-ranking model, with `logits` and the default objective "ranking".

    Args:
        scores: Row i has the logits of mention i's candidates: an array, or a list of rows of any lengths. A pair's
            logit is its score less the dummy's. Scores of −5000 or less are masked.
        antecedents: The mention number of each candidate, by row or once for all rows. Without it, the j-th
            candidate is mention j.
        dummy: Where a row has its score for no antecedent: "first", "last", "diagonal" (the mention's score for
            itself), or "none" if it has none, and 0 stands for it.
        fields: They go to `Problem`.

    >>> from_antecedents([[0, -np.inf], [2, 5], [1, 0]], [[0], [0], [1]], dummy="first").logits
    ((0, 1, 3.0), (1, 2, -1.0))
    >>> from_antecedents([[], [3], [-4, 1]], dummy="none").logits
    ((0, 1, 3.0), (0, 2, -4.0), (1, 2, 1.0))
    """
    dummy = "none" if dummy is None else dummy
    check_choice("dummy", dummy, ("first", "last", "diagonal", "none"))
    table = _rows("scores", scores, -np.inf)
    mentions = len(table.cells)
    numbers = _all_mentions(table, dummy) if antecedents is None else _antecedent_numbers(antecedents, mentions, dummy)
    of_dummy, of_candidates = _split_off_dummy(table, numbers, dummy)
    is_scored = ~(of_candidates <= MASKED_LOGIT) & (numbers.cells >= 0)
    is_earlier = numbers.cells < np.arange(mentions)[:, np.newaxis]
    cells = np.append(of_candidates[is_scored & is_earlier], of_dummy)
    if len(np.unique(cells)) > 3 and cells.min() >= 0 and cells.max() <= 1:
        warn("scores: all lie between 0 and 1, but are read as logits; pass a softmax's log, or a sigmoid's logit")
    if dummy != "diagonal" and (ignored := np.count_nonzero(of_candidates[is_scored & ~is_earlier])):
        warn(f"scores: left out {ignored} unmasked candidates that do not precede their mention; pad with -inf")
    # Models that prune put the dummy first, and keep as many candidates as a short text has mentions.
    if antecedents is None and dummy == "first" and mentions > 2 and not table.is_ragged:
        warn(
            "scores: read as if the j-th candidate were mention j, but a model that prunes gives this shape too, in "
            f"another order: pass its antecedents, or antecedents=range({mentions}) if this reading is right"
        )
    rows, columns = np.nonzero(is_scored & is_earlier)
    logits = np.column_stack([numbers.cells[rows, columns], rows, of_candidates[rows, columns] - of_dummy[rows]])
    return Problem(mentions, logits=logits, **{"default_objective": "ranking", **fields})


def _array(name: str, values: Any) -> _Masked:
    if hasattr(values, "detach"):
        # NumPy refuses a PyTorch tensor that has a gradient, lives on a GPU or holds bfloat16.
        values = values.detach().cpu().double()
    try:
        return np.ma.masked_array(np.asarray(values, dtype=np.float64), np.ma.getmask(values))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: expected rows of numbers, all of one length ({error})") from None


def _table(name: str, values: Any) -> _Masked:
    table = _array(name, values)
    if table.ndim == 3 and len(table) == 1:
        table = table[0]
    if table.shape == (0,):
        table = table.reshape(0, 0)
    if table.ndim != 2:
        raise InputError(f"{name}: expected the rows and columns of one document, found shape {table.shape}")
    return table


def _cells(matrix: Any) -> tuple[int, Ints, Ints, Floats]:
    """Return the matrix's size, and the row, column and value of each cell that it holds."""
    if hasattr(matrix, "tocoo"):
        sparse = matrix.tocoo()
        shape, rows, columns, scores = sparse.shape, sparse.row, sparse.col, sparse.data.astype(np.float64)
    else:
        table = _table("matrix", matrix)
        _doubt_labels(matrix)
        shape, (rows, columns), scores = (
            table.shape,
            np.nonzero(~np.ma.getmaskarray(table)),
            table.compressed(),
        )
    if shape != (shape[0], shape[0]):
        raise InputError(f"matrix: the shape {shape} is not square; with a dummy column, use from_antecedents")
    return shape[0], rows, columns, scores


def _doubt_labels(matrix: Any) -> None:
    """A pivot of pairs i < j is square, but its rows lack the last mention and its columns the first."""
    if hasattr(matrix, "columns") and hasattr(matrix, "index"):
        rows, columns = list(matrix.index), list(matrix.columns)
        if rows != columns and not set(rows).isdisjoint(columns):
            warn("matrix: its rows and columns are labelled differently, but are read by position; reindex them alike")


def _triangle(earlier: Ints, later: Ints, scores: Floats, is_scored: Flags) -> _Triangle:
    cells = np.flatnonzero(is_scored & (earlier < later))
    cells = cells[np.lexsort((later[cells], earlier[cells]))]
    return _Triangle(earlier[cells], later[cells], scores[cells])


def _filled(lower: _Triangle, upper: _Triangle) -> _Triangle:
    if lower.mirrors(upper):
        return lower
    for side, other in ((lower, upper), (upper, lower)):
        if not len(other.scores) or (other.is_blank and not side.is_blank):
            return side
    raise InputError('matrix: its two triangles differ; say which counts, with triangle="lower" or "upper"')


def _rows(name: str, values: Any, blank: float) -> _Rows:
    is_list = isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype(object)
    if not is_list or len(values) < 2:
        table = _table(name, values)
        return _Rows(table.filled(blank), np.full(len(table), table.shape[1]))
    rows = [_array(name, row) for row in values]
    for number, row in enumerate(rows):
        if row.ndim != 1:
            raise InputError(f"{name}: expected a list of numbers as row {number}, found shape {row.shape}")
    lengths = np.array([len(row) for row in rows])
    cells = np.full((len(rows), lengths.max()), blank, np.float64)
    cells[np.arange(lengths.max()) < lengths[:, np.newaxis]] = np.concatenate([row.filled(blank) for row in rows])
    return _Rows(cells, lengths)


def _all_mentions(scores: _Rows, dummy: str) -> _Rows:
    """Number the candidates from 0: an array has one for each mention, and a ragged list for each earlier one."""
    mentions = len(scores.cells)
    if dummy == "diagonal":
        lengths = scores.lengths
    elif scores.is_ragged or scores.cells.shape == (1, int(dummy != "none")):
        lengths = np.arange(mentions)
    else:
        lengths = np.full(mentions, mentions)
    columns = np.arange(lengths.max(initial=0))
    return _Rows(np.where(columns < lengths[:, np.newaxis], columns, -1.0), lengths)


def _antecedent_numbers(antecedents: Any, mentions: int, dummy: str) -> _Rows:
    is_listed = isinstance(antecedents, Collection) and len(antecedents) and getattr(antecedents, "ndim", 1) == 1
    if is_listed and not np.shape(next(iter(antecedents))):
        antecedents = [antecedents] * mentions
    numbers = _rows("antecedents", antecedents, -1)
    cells = numbers.cells
    if len(cells) != mentions:
        raise InputError(f"antecedents: {len(cells)} rows, but the scores have {mentions}")
    stop = np.inf if dummy == "diagonal" else mentions  # What follows the diagonal may be padding.
    for number in cells[~((cells == np.floor(cells)) & (-np.inf < cells) & (cells < stop))][:1]:
        raise InputError(f"antecedents: {number:g} is not the number of one of {mentions} mentions")
    return numbers


def _split_off_dummy(scores: _Rows, numbers: _Rows, dummy: str) -> tuple[Floats, Floats]:
    """Return each row's score for no antecedent, and those of its candidates, in the shape of `numbers`."""
    cells, lengths = scores
    rows, width = np.arange(len(cells)), numbers.cells.shape[1]
    if not len(cells):
        return np.empty(0), np.empty((0, width))
    if dummy == "first" and not scores.is_ragged and (lengths == numbers.lengths + 2).all():
        # Stanza's singleton mode puts a score for starting a chain ahead of the dummy.
        cells, lengths = cells[:, 1:], lengths - 1
    has_column = dummy in ("first", "last")
    for row in np.flatnonzero(lengths != numbers.lengths + has_column)[:1]:
        raise InputError(
            f"scores: expected {numbers.lengths[row] + has_column} columns in row {row}, {numbers.lengths[row]} "
            f"candidates and {'the' if has_column else 'no other'} dummy, but found {lengths[row]}; "
            'pruned scores need their antecedents, and those without a dummy column dummy="none" or "diagonal"'
        )
    if dummy == "none":
        return np.zeros(len(cells)), cells
    if dummy == "diagonal":
        is_self = numbers.cells == rows[:, np.newaxis]
        for row in np.flatnonzero(~is_self.any(axis=1))[:1]:
            raise InputError(f"scores: row {row} has no score for the mention itself; windows need their antecedents")
        of_dummy = cells[rows, is_self.argmax(axis=1)]
    else:
        of_dummy = cells[rows, 0 if dummy == "first" else lengths - 1]
    for row in np.flatnonzero(~np.isfinite(of_dummy) | (of_dummy <= MASKED_LOGIT))[:1]:
        raise InputError(f"scores: the {dummy} column holds {of_dummy[row]:g} in row {row}, so it is no dummy")
    return of_dummy, cells[:, 1:] if dummy == "first" else cells[:, :width]
