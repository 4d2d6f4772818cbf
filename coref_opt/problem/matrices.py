"""Problems from the arrays that models put out."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from coref_opt.errors import InputError, check_choice, warn
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.problem.problem import Problem
from coref_opt.problem.scores import sigmoid

# Neural resolvers mask a cell by adding −10,000 or −∞ to it; no real logit comes near.
_MASKED_LOGIT = -5000.0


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
    """Return the problem of a square `matrix` of probabilities, or of `logits`. `fields` go to `Problem`.

    The matrix is symmetric or filled on one side of the diagonal; otherwise `triangle` says whether the
    "lower" or the "upper" one counts. Masked cells, and those that a sparse matrix lacks, are not scored.

    >>> from_matrix([[0, 0, 0], [0.9, 0, 0], [0.2, 0.7, 0]]).pairs
    ((0, 1, 0.9), (0, 2, 0.2), (1, 2, 0.7))
    """
    if triangle is not None:
        check_choice("triangle", triangle, ("lower", "upper"))
    mentions, rows, columns, scores = _cells(matrix)
    is_scored = ~(scores <= _MASKED_LOGIT) if logits else np.ones(len(scores), dtype=bool)
    lower, upper = _triangle(columns, rows, scores, is_scored), _triangle(rows, columns, scores, is_scored)
    chosen = _filled(lower, upper) if triangle is None else {"lower": lower, "upper": upper}[triangle]
    if not logits and ((chosen.scores < 0) | (chosen.scores > 1)).any():
        raise InputError("matrix: some scores are not probabilities from 0 to 1; for logits pass logits=True")
    p = sigmoid(chosen.scores) if logits else chosen.scores
    return Problem(mentions, pairs=np.column_stack([chosen.earlier, chosen.later, p]), **fields)


def from_antecedents(scores: Any, antecedents: Any = None, *, dummy: str, **fields: Any) -> Problem:
    """Return the problem of a mention-ranking model's `scores`, as logits. `fields` go to `Problem`.

    Row i scores the candidates of mention i, and in the "first" or "last" column the `dummy`, which stands
    for no antecedent. `antecedents` gives each candidate's mention number; without it, the j-th candidate
    is mention j. A pair's probability is that of the candidate against the dummy alone.

    >>> from_antecedents([[0, -np.inf], [2, 2], [1, 1]], [[0], [0], [1]], dummy="first").pairs
    ((0, 1, 0.5), (1, 2, 0.5))
    """
    table = _table("scores", scores).filled(-np.inf)
    mentions = len(table)
    if antecedents is None:
        numbers = np.broadcast_to(np.arange(mentions), (mentions, mentions))
    else:
        numbers = _antecedent_numbers(antecedents, mentions)
    of_dummy, of_candidates = _split_off_dummy(table, dummy, numbers.shape[1])
    is_scored = ~(of_candidates <= _MASKED_LOGIT) & (numbers >= 0)
    is_earlier = numbers < np.arange(mentions)[:, np.newaxis]
    if ignored := np.count_nonzero(of_candidates[is_scored & ~is_earlier]):
        warn(f"scores: left out {ignored} unmasked candidates that do not precede their mention")
    rows, columns = np.nonzero(is_scored & is_earlier)
    p = sigmoid(of_candidates[rows, columns] - of_dummy[rows])
    return Problem(mentions, pairs=np.column_stack([numbers[rows, columns], rows, p]), **fields)


def _table(name: str, values: Any) -> np.ma.MaskedArray[Any, np.dtype[np.float64]]:
    if hasattr(values, "detach"):
        # NumPy refuses a PyTorch tensor that has a gradient, lives on a GPU or holds bfloat16.
        values = values.detach().cpu().double()
    try:
        table = np.ma.masked_array(np.asarray(values, dtype=np.float64), np.ma.getmask(values))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: expected rows of numbers, all of one length ({error})") from None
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
        shape, (rows, columns), scores = (
            table.shape,
            np.nonzero(~np.ma.getmaskarray(table)),
            table.compressed(),
        )
    if shape != (shape[0], shape[0]):
        raise InputError(f"matrix: the shape {shape} is not square; with a dummy column, use from_antecedents")
    return shape[0], rows, columns, scores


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


def _antecedent_numbers(antecedents: Any, mentions: int) -> Ints:
    numbers = _table("antecedents", antecedents).filled(-1)
    if len(numbers) != mentions:
        raise InputError(f"antecedents: {len(numbers)} rows, but the scores have {mentions}")
    for number in numbers[~((numbers == np.floor(numbers)) & (-np.inf < numbers) & (numbers < mentions))][:1]:
        raise InputError(f"antecedents: {number:g} is not the number of one of {mentions} mentions")
    return numbers.astype(np.int64)


def _split_off_dummy(table: Floats, dummy: str, candidates: int) -> tuple[Floats, Floats]:
    check_choice("dummy", dummy, ("first", "last"))
    if not len(table):
        return np.empty(0), np.empty((0, candidates))
    if dummy == "first" and table.shape[1] == candidates + 2:
        # Stanza's singleton mode puts a score for starting a chain ahead of the dummy.
        table = table[:, 1:]
    if table.shape[1] != candidates + 1:
        raise InputError(
            f"scores: expected {candidates + 1} columns, {candidates} candidates and the dummy, but found "
            f"{table.shape[1]}; pruned scores need their antecedents, and those without a dummy from_matrix"
        )
    of_dummy, of_candidates = (table[:, 0], table[:, 1:]) if dummy == "first" else (table[:, -1], table[:, :-1])
    for row in np.flatnonzero(~np.isfinite(of_dummy) | (of_dummy <= _MASKED_LOGIT))[:1]:
        raise InputError(f"scores: the {dummy} column holds {of_dummy[row]:g} in row {row}, so it is no dummy")
    return of_dummy, of_candidates
