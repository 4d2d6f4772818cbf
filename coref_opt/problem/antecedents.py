"""Problems from the scores of a mention-ranking model.

Such a model gives each mention a row of scores: one for each *candidate* antecedent, and as a rule one for the *dummy*,
which stands for no antecedent.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from coref_opt.plumbing.errors import InputError, check_choice, warn
from coref_opt.problem.arrays import Floats
from coref_opt.problem.matrices import MASKED_LOGIT
from coref_opt.problem.problem import Problem
from coref_opt.problem.tensors import PaddedRows, as_padded_rows

_NO_CANDIDATE = -1
_MOST_LEVELS = 3  # Scores with so few different values, such as 0, 0.5 and 1, are not taken for probabilities.


def from_antecedents(scores: Any, antecedents: Any = None, *, dummy: str | None, **fields: Any) -> Problem:
    """Return the problem of a mention-ranking model, with `logits` and the default objective "ranking".

    Args:
        scores: Row i has the logits of mention i's candidates: an array, or a list of rows of any lengths. A pair's
            logit is its score less the dummy's. Scores of −5000 or less are masked.
        antecedents: The mention number of each candidate, by row or once for all rows. Without it, the j-th
            candidate is mention j.
        dummy: Where a row has its score for no antecedent: "first", "last", "diagonal" (the mention's score for
            itself), or "none" if it has none, and 0 stands for it.
        fields: Further keywords for `Problem`, such as `gold` or `spans`.

    >>> from_antecedents([[0, -np.inf], [2, 5], [1, 0]], [[0], [0], [1]], dummy="first").logits
    ((0, 1, 3.0), (1, 2, -1.0))
    >>> from_antecedents([[], [3], [-4, 1]], dummy="none").logits
    ((0, 1, 3.0), (0, 2, -4.0), (1, 2, 1.0))
    """
    if dummy is None:
        dummy = "none"
    check_choice("dummy", dummy, ("first", "last", "diagonal", "none"))
    table = as_padded_rows("scores", scores, -np.inf)
    mentions = len(table.cells)
    if antecedents is None:
        candidates = _implied_candidates(table, dummy)
    else:
        candidates = _given_candidates(antecedents, mentions, dummy)
    dummy_scores, candidate_scores = _split_off_dummy(table, candidates, dummy)

    is_masked = candidate_scores <= MASKED_LOGIT
    is_scored = ~is_masked & (candidates.cells >= 0)
    is_earlier = candidates.cells < np.arange(mentions)[:, np.newaxis]
    is_kept = is_scored & is_earlier
    _warn_of_probabilities(np.append(candidate_scores[is_kept], dummy_scores))
    if dummy != "diagonal":  # A square of all mentions has scores on and past its diagonal anyway.
        _warn_of_later_candidates(candidate_scores[is_scored & ~is_earlier])
    if antecedents is None:
        _warn_of_pruning(table, dummy)

    anaphors, columns = np.nonzero(is_kept)
    earlier = candidates.cells[anaphors, columns]
    logits = candidate_scores[anaphors, columns] - dummy_scores[anaphors]
    fields.setdefault("default_objective", "ranking")
    return Problem(mentions, logits=np.column_stack([earlier, anaphors, logits]), **fields)


def _implied_candidates(scores: PaddedRows, dummy: str) -> PaddedRows:
    """Number each row's candidates from 0. An array has one for each mention, a ragged list for each earlier one."""
    mentions = len(scores.cells)
    dummy_columns = 0 if dummy == "none" else 1
    is_lone_mention_without_candidates = scores.cells.shape == (1, dummy_columns)
    if dummy == "diagonal":
        lengths = scores.lengths
    elif scores.is_ragged or is_lone_mention_without_candidates:
        lengths = np.arange(mentions)
    else:
        lengths = np.full(mentions, mentions)
    columns = np.arange(lengths.max(initial=0), dtype=np.float64)
    is_candidate = columns < lengths[:, np.newaxis]
    return PaddedRows(np.where(is_candidate, columns, _NO_CANDIDATE), lengths)


def _given_candidates(antecedents: Any, mentions: int, dummy: str) -> PaddedRows:
    """Check the mention numbers of each row's candidates. A negative one is padding."""
    if _is_single_row(antecedents):
        antecedents = [antecedents] * mentions
    candidates = as_padded_rows("antecedents", antecedents, _NO_CANDIDATE)
    numbers = candidates.cells
    if len(numbers) != mentions:
        raise InputError(f"antecedents: {len(numbers)} rows, but the scores have {mentions}")

    is_usable = np.isfinite(numbers) & (numbers == np.floor(numbers))
    if dummy != "diagonal":  # What follows the diagonal may be padding, with any number.
        is_usable &= numbers < mentions
    if not is_usable.all():
        number = numbers[~is_usable][0]
        raise InputError(f"antecedents: {number:g} is not the number of one of {mentions} mentions")
    return candidates


def _is_single_row(values: Any) -> bool:
    """Tell a row of numbers from a list of rows."""
    if not isinstance(values, Collection) or len(values) == 0 or getattr(values, "ndim", 1) != 1:
        return False
    first = next(iter(values))
    return np.ndim(first) == 0


def _split_off_dummy(scores: PaddedRows, candidates: PaddedRows, dummy: str) -> tuple[Floats, Floats]:
    """Return each row's score for the dummy, and its scores for the candidates in the shape of `candidates`."""
    mentions, width = candidates.cells.shape
    if mentions == 0:
        return np.empty(0), np.empty((0, width))

    has_two_extra_columns = not scores.is_ragged and (scores.lengths == candidates.lengths + 2).all()
    if dummy == "first" and has_two_extra_columns:
        # Stanza's singleton mode puts a score for starting a chain ahead of the dummy.
        scores = PaddedRows(scores.cells[:, 1:], scores.lengths - 1)
    _check_row_lengths(scores, candidates, dummy)
    dummy_scores = _dummy_scores(scores, candidates, dummy)
    if dummy == "first":
        return dummy_scores, scores.cells[:, 1:]
    return dummy_scores, scores.cells[:, :width]


def _check_row_lengths(scores: PaddedRows, candidates: PaddedRows, dummy: str) -> None:
    """Raise `InputError` unless each row has a score for each candidate, and one more if the dummy has a column."""
    dummy_columns = 1 if dummy in ("first", "last") else 0
    expected = candidates.lengths + dummy_columns
    is_wrong = scores.lengths != expected
    if is_wrong.any():
        row = is_wrong.argmax()
        the_dummy = "the dummy" if dummy_columns else "no other dummy"
        raise InputError(
            f"scores: expected {expected[row]} columns in row {row}, {candidates.lengths[row]} "
            f"candidates and {the_dummy}, but found {scores.lengths[row]}; "
            "if the scores are pruned, pass their antecedents; "
            'if they have no dummy column, pass dummy="none" or "diagonal"'
        )


def _dummy_scores(scores: PaddedRows, candidates: PaddedRows, dummy: str) -> Floats:
    """Return each row's score for no antecedent. A masked one shows that the dummy is not where it is said to be."""
    rows = np.arange(len(scores.cells))
    if dummy == "none":
        return np.zeros(len(rows))
    if dummy == "first":
        dummy_scores = scores.cells[:, 0]
    elif dummy == "last":
        dummy_scores = scores.cells[rows, scores.lengths - 1]
    else:
        is_self = candidates.cells == rows[:, np.newaxis]
        has_self = is_self.any(axis=1)
        if not has_self.all():
            row = has_self.argmin()
            raise InputError(
                f"scores: row {row} has no score for the mention itself; "
                "if the rows are windows of candidates, pass their antecedents"
            )
        dummy_scores = scores.cells[rows, is_self.argmax(axis=1)]

    is_usable = np.isfinite(dummy_scores) & (dummy_scores > MASKED_LOGIT)
    if not is_usable.all():
        row = is_usable.argmin()
        raise InputError(
            f"scores: the {dummy} column holds {dummy_scores[row]:g} in row {row}, "
            "so it cannot be the score for no antecedent"
        )
    return dummy_scores


def _warn_of_probabilities(scores: Floats) -> None:
    is_varied = len(np.unique(scores)) > _MOST_LEVELS
    if is_varied and scores.min() >= 0 and scores.max() <= 1:
        warn(
            "scores: all lie between 0 and 1, but are read as logits; "
            "pass the log of a softmax, or the logit of a sigmoid"
        )


def _warn_of_later_candidates(scores: Floats) -> None:
    """Warn of the scores of candidates that do not precede their mention. Zeros are taken for padding."""
    count = np.count_nonzero(scores)
    if count:
        warn(f"scores: left out {count} unmasked candidates that do not precede their mention; pad with -inf")


def _warn_of_pruning(scores: PaddedRows, dummy: str) -> None:
    """Models that prune put the dummy first, and keep as many candidates as a short text has mentions."""
    mentions = len(scores.cells)
    if dummy == "first" and mentions > 2 and not scores.is_ragged:
        warn(
            "scores: read as if the j-th candidate were mention j, but a model that prunes gives this shape too, in "
            f"another order: pass its antecedents, or antecedents=range({mentions}) if this reading is right"
        )
