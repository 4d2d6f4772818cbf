"""One document's rows of a table of scores, checked and without repeats."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coref_opt.corpus.document import Spans
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.arrays import Flags, Floats, Ints
from coref_opt.problem.matrices import MASKED_LOGIT
from coref_opt.score_tables.cells import Name, shown
from coref_opt.score_tables.grouping import grouped
from coref_opt.score_tables.layout import Layout
from coref_opt.tabular.sheet import Distinct


class ScoredRows(NamedTuple):
    """Rows of one document or of all. A mention is its place in a list of names."""

    ends: Ints  # two mentions for each row, the antecedent first
    scores: Floats
    lines: Ints

    def take(self, rows: Ints | slice) -> ScoredRows:
        return ScoredRows(self.ends[rows], self.scores[rows], self.lines[rows])

    def where(self, is_kept: Flags) -> ScoredRows:
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept))


@dataclass(frozen=True)
class Table:
    """One document. Its mentions are all numbers, all spans or all ids."""

    id: str
    layout: Layout
    line_of: dict[Name, int]  # where each mention is first named. The arrays count the mentions in this order.
    pairs: ScoredRows
    dummies: Floats | None  # each mention's score for no antecedent, or NaN
    sources: list[str] | None
    first_mean: int | None  # the first line whose pair got the mean of its two orders

    @property
    def path(self) -> AnyPath:
        return self.layout.header.path

    @property
    def line(self) -> int:
        return next(iter(self.line_of.values()))

    @property
    def is_named(self) -> bool:
        return self.layout.document is not None

    @property
    def has_dummies(self) -> bool:
        return self.dummies is not None

    @property
    def spans(self) -> list[Spans]:
        return [name for name in self.line_of if isinstance(name, tuple)]

    @property
    def naming(self) -> type[Name]:
        return type(next(iter(self.line_of)))


def table_of(
    document: str, layout: Layout, names: list[Name], rows: ScoredRows, dummies: Floats | None, sources: Distinct | None
) -> Table:
    """Make a table of a document's rows. `dummies` and `sources` have an entry for each row, if they are given."""
    # From here on, mentions are counted within the document.
    mention_of, first_named = grouped(rows.ends.ravel())
    names = [names[place] for place in rows.ends.ravel()[first_named].tolist()]
    rows = rows._replace(ends=mention_of.reshape(-1, 2))
    line_of = dict(zip(names, rows.lines[first_named // 2].tolist(), strict=True))
    if not layout.has_ids:
        _check_one_naming(document, layout, names, rows)

    is_loop = rows.ends[:, 0] == rows.ends[:, 1]
    if is_loop.any() and not layout.is_directed and not layout.has_ids:
        row = is_loop.argmax()
        raise _fault(f"mention {shown(names[rows.ends[row, 0]])} is paired with itself", layout, rows, row)
    dummy_rows = [] if dummies is None else [rows._replace(scores=dummies)]
    if layout.is_directed and is_loop.any():
        dummy_rows.append(rows.where(is_loop))
    dummy_of = _dummy_of_each(layout, len(names), dummy_rows) if dummy_rows else None

    # A ranking model's two orders are different choices, which have no mean.
    pairs, first_mean = _distinct_pairs(layout, rows.where(~is_loop), takes_means=layout.has_ids and not dummy_rows)
    source_of = None if sources is None else _source_of_each(layout, rows, sources, first_named)
    return Table(document, layout, line_of, pairs, dummy_of, source_of, first_mean)


def _fault(cause: str, layout: Layout, rows: ScoredRows, row: int | np.integer) -> InputError:
    return InputError(cause, layout.header.path, int(rows.lines[row]))


def _check_one_naming(document: str, layout: Layout, names: list[Name], rows: ScoredRows) -> None:
    is_span = np.array([isinstance(name, tuple) for name in names])[rows.ends]
    is_unlike_first = (is_span != is_span[0, 0]).any(axis=1)
    if not is_unlike_first.any():
        return
    row = is_unlike_first.argmax()
    if is_span[row, 0] != is_span[row, 1]:
        raise _fault("one mention is a number and one a span; write a span of one token as '7-7'", layout, rows, row)
    raise _fault(f"document {document} names some mentions by number and others by span", layout, rows, row)


def _source_of_each(layout: Layout, rows: ScoredRows, sources: Distinct, first_named: Ints) -> list[str]:
    codes = sources.codes.ravel()
    first_codes = codes[first_named]
    expected = first_codes[rows.ends.ravel()]
    differs = codes != expected
    if differs.any() and not layout.has_ids:  # An id's name holds its source.
        place = differs.argmax()
        here, above = sources.values[codes[place]], sources.values[expected[place]]
        cause = f"this mention is from {here!r} here, and from {above!r} above"
        raise _fault(
            f"{cause}; if each source numbers its own records, name the columns id1 and id2", layout, rows, place // 2
        )
    return [sources.values[code] for code in first_codes.tolist()]


def _dummy_of_each(layout: Layout, mentions: int, parts: list[ScoredRows]) -> Floats:
    rows = ScoredRows(*map(np.concatenate, zip(*parts, strict=True)))
    if layout.kind == "weight":
        cause = "a score for no antecedent needs a column named logit or probability, not weight"
        raise _fault(cause, layout, rows, 0)
    is_masked = np.abs(rows.scores) >= -MASKED_LOGIT
    if is_masked.any():
        row = is_masked.argmax()
        cause = f"the score for no antecedent is {rows.scores[row]}: leave out the rows of masked cells"
        raise _fault(cause, layout, rows, row)
    owners = rows.ends[:, 1]
    dummy_of = np.full(mentions, np.nan)
    dummy_of[owners] = _agreed(layout, rows, owners, "this mention has two scores for no antecedent")
    return dummy_of


def _distinct_pairs(layout: Layout, rows: ScoredRows, takes_means: bool) -> tuple[ScoredRows, int | None]:
    """Return each pair's first row, and the first line at which a pair got the mean of two scores."""
    left, right = rows.ends.T
    mentions = int(rows.ends.max(initial=0)) + 1
    pair_codes = np.minimum(left, right) * mentions + np.maximum(left, right)
    if np.diff(np.sort(pair_codes)).all():
        return rows, None

    pair_of, first = grouped(pair_codes)
    _agreed(layout, rows, left * mentions + right if takes_means else pair_codes, "this pair has two different scores")
    if layout.is_multicut:
        is_repeat = first[pair_of] != np.arange(len(pair_of))
        cause = "this edge is listed twice: give it once, with the sum of its costs"
        raise _fault(cause, layout, rows, is_repeat.argmax())

    # Any row that still differs from its pair's first is in the other order.
    pairs = rows.take(first)
    reversed_rows = np.flatnonzero(rows.scores != pairs.scores[pair_of])
    if not len(reversed_rows):
        return pairs, None
    twice_scored = pair_of[reversed_rows]
    with np.errstate(invalid="ignore"):
        means = pairs.scores[twice_scored] / 2 + rows.scores[reversed_rows] / 2
    if np.isnan(means).any():
        cause = "this pair has the scores inf and -inf, which have no mean"
        raise _fault(cause, layout, rows, reversed_rows[np.isnan(means).argmax()])
    pairs.scores[twice_scored] = means
    return pairs, int(rows.lines[reversed_rows[0]])


def _agreed(layout: Layout, rows: ScoredRows, codes: Ints, fault: str) -> Floats:
    """Return the scores, having checked that rows with the same code have the same one."""
    group_of, first = grouped(codes)
    earlier = rows.scores[first][group_of]
    differs = rows.scores != earlier
    if differs.any():
        row = differs.argmax()
        raise _fault(f"{fault}, {earlier[row]} and {rows.scores[row]}", layout, rows, row)
    return rows.scores
