"""From one document's rows to its problem.

A ranking model also scores a *dummy* antecedent for each mention, which stands for having none.
"""

from __future__ import annotations

import re
from itertools import repeat
from typing import Any

import numpy as np

from coref_opt.linguistics.discourse import text_order
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.cells import FOR_IDS, Name, shown
from coref_opt.score_tables.table import Table

_FIELDS = {"probability": "pairs", "logit": "logits", "match weight": "logits", "weight": "weights"}
_ROUNDING = 0.05  # how far above 1 a printed softmax may add up
_LEAST_DUMMY = 1e-30  # A printed 0 would make all candidates infinite, and so equal.
# Numbers imply the mentions between them. Past both of these limits, they are more likely ids.
_MOST_UNNAMED = 100_000
_MOST_FOR_EACH_NAMED = 100
_DIGITS = re.compile("([0-9]+)")


def problem_of(table: Table, one_per_source: bool = False, mentions: int = 0) -> Problem:
    """Return the table's problem. If it numbers its mentions, there are at least `mentions` of them."""
    names: list[Any] = list(table.line_of)
    fields: dict[str, Any] = {}
    if table.naming is int:
        number_of = np.array(names)
    else:
        order = order_of_ids(names) if table.naming is str else _order_of_spans(names)
        number_of = np.argsort(order)
        fields["names" if table.naming is str else "spans"] = [names[place] for place in order]
    size = max(mentions, int(number_of.max()) + 1)
    if size > mentions:
        _check_size(table, size)

    if one_per_source:
        fields["distinct"] = {"source": _sources(table, number_of, size)}
    if is_ranked(table):
        _check_order(table, number_of)
    ends = number_of[table.pairs.ends]
    if table.dummies is None:
        fields[_FIELDS[table.layout.kind]] = np.column_stack([ends, table.pairs.scores])
    else:
        fields["logits"] = np.column_stack([ends, _logits_against_dummies(table, table.dummies)])
    with naming_document(table.id, table.path, table.line):
        return Problem(size, id=table.id, **fields)


def is_ranked(table: Table) -> bool:
    """Tell whether the scores look like a ranking model's."""
    return table.has_dummies or (table.layout.is_directed and table.layout.kind == "logit")


def order_of_ids(names: list[str]) -> list[int]:
    """Order ids as people do, m2 before m10, so that the order of the rows does not matter."""
    if not names:
        return []
    # All names are cut in one go, which is much quicker. None has a NUL.
    parts = _DIGITS.split("\0".join(names))
    parts[1::2] = map(str.zfill, parts[1::2], repeat(20))
    padded = "".join(parts).split("\0")
    keys = list(map("\0".join, zip(padded, names, strict=True)))
    return sorted(range(len(names)), key=keys.__getitem__)


def _order_of_spans(spans: list[Any]) -> list[int]:
    return sorted(range(len(spans)), key=lambda place: text_order(spans[place]))


def _check_size(table: Table, size: int) -> None:
    named = len(table.line_of)
    if size > named + _MOST_UNNAMED and size > _MOST_FOR_EACH_NAMED * named:
        cause = f"mention {size - 1} implies {size:,} mentions, of which the rows name {named:,}; {FOR_IDS}"
        raise InputError(cause, table.path, table.line_of[size - 1])


def _sources(table: Table, number_of: Ints, size: int) -> list[str | None]:
    """Return the source of each mention, by its number."""
    if table.sources is None:
        cause = "--one-per-source needs the columns source1 and source2, or source_dataset_l and source_dataset_r"
        raise InputError(cause, table.path, table.layout.header.line or None)
    source_at = dict(zip(number_of.tolist(), table.sources, strict=True))
    return [source_at.get(number) or None for number in range(size)]


def _check_order(table: Table, number_of: Ints) -> None:
    """Speak of the first antecedent that comes after its mention, since a score belongs to the later of the two."""
    # Only where they start counts: models differ on the order of two spans that start together.
    start = np.array([spans[0][0] for spans in table.spans]) if table.naming is tuple else number_of
    ends = table.pairs.ends
    is_backward = start[ends[:, 0]] > start[ends[:, 1]]
    if not is_backward.any():
        return
    row = is_backward.argmax()
    antecedent, mention = (shown(_name(table, place)) for place in ends[row])
    cause = f"the antecedent {antecedent} comes after its mention {mention}"
    if table.naming is str:
        cause += ", as ids are taken in sorted order"
    line = int(table.pairs.lines[row])
    if table.has_dummies:
        raise InputError(cause, table.path, line)
    warn(f"{cause}; under ranking, the score counts as the later mention's score for the earlier one", table.path, line)


def _logits_against_dummies(table: Table, dummy_of: Floats) -> Floats:
    """Return each candidate's log odds against its mention's having no antecedent."""
    mentions = table.pairs.ends[:, 1]
    dummies = dummy_of[mentions]
    if np.isnan(dummies).any():
        name = _name(table, mentions[np.isnan(dummies).argmax()])
        cause = f"mention {shown(name)} has no score for no antecedent, but others have one"
        raise InputError(cause, table.path, table.line_of[name])
    if table.layout.kind != "probability":
        return np.asarray(table.pairs.scores - dummies)
    _check_softmax(table, dummy_of)
    # This is the difference of the two logits from which a softmax made the probabilities.
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(table.pairs.scores / np.maximum(dummies, _LEAST_DUMMY)))


def _check_softmax(table: Table, dummy_of: Floats) -> None:
    """Refuse a mention whose probabilities, with its dummy's, add up to more than 1."""
    totals = dummy_of + np.bincount(table.pairs.ends[:, 1], table.pairs.scores, len(dummy_of))
    is_too_much = totals > 1 + _ROUNDING
    if is_too_much.any():
        name = _name(table, is_too_much.argmax())
        cause = f"the probabilities of mention {shown(name)} add up to more than 1, so they cannot come from a softmax"
        raise InputError(
            f"{cause}: drop the scores for no antecedent, or name the column logit", table.path, table.line_of[name]
        )


def _name(table: Table, place: int | np.integer) -> Name:
    return list(table.line_of)[place]
