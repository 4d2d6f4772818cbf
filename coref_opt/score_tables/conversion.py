"""From one document's rows to its problem.

A ranking model also scores a *dummy* antecedent for each mention, which stands for having none.
"""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_opt.linguistics.discourse import text_order
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.cells import FOR_IDS, Name
from coref_opt.score_tables.rows import Table

_FIELDS = {"probability": "pairs", "logit": "logits", "match weight": "logits", "weight": "weights"}
_ROUNDING = 0.05  # how far above 1 a printed softmax may add up
_LEAST_DUMMY = 1e-30  # A printed 0 would make all candidates infinite, and so equal.
# Numbers imply the mentions between them. Past both of these limits, they are more likely ids.
_MOST_UNNAMED = 100_000
_MOST_FOR_EACH_NAMED = 100


def problem_of(table: Table, one_per_source: bool = False, mentions: int = 0) -> Problem:
    """Return the table's problem. If it numbers its mentions, there are at least `mentions` of them."""
    names = sorted(table.line_of, key=_order)
    number_of = {name: name if isinstance(name, int) else number for number, name in enumerate(names)}
    size = max(mentions, number_of[names[-1]] + 1)
    if size > mentions:
        _check_size(table, size, names[-1])

    fields: dict[str, Any] = {}
    if table.naming is str:
        fields["names"] = names
    elif table.naming is tuple:
        fields["spans"] = names
    if one_per_source:
        fields["distinct"] = {"source": _sources(table, number_of, size)}
    if is_ranked(table):
        _check_order(table)
    if table.dummies:
        fields["logits"] = _numbered_rows(_logits_against_dummies(table), number_of)
    else:
        fields[_FIELDS[table.layout.kind]] = _numbered_rows(table.scores, number_of)
    with naming_document(table.id, table.path, table.line):
        return Problem(size, id=table.id, **fields)


def is_ranked(table: Table) -> bool:
    """Tell whether the scores look like a ranking model's."""
    return bool(table.dummies) or (table.layout.is_directed and table.layout.kind == "logit")


def _order(name: Name) -> tuple[Any, ...]:
    """Order ids as people do, m2 before m10, so that the order of the rows does not matter."""
    if isinstance(name, str):
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name
    return text_order(name) if isinstance(name, tuple) else (name,)


def _check_size(table: Table, size: int, last: Name) -> None:
    named = len(table.line_of)
    if size > named + _MOST_UNNAMED and size > _MOST_FOR_EACH_NAMED * named:
        cause = f"mention {last} implies {size:,} mentions, of which the rows name {named:,}; {FOR_IDS}"
        raise InputError(cause, table.path, table.line_of[last])


def _sources(table: Table, number_of: dict[Name, int], size: int) -> list[str | None]:
    """Return the source of each mention, by its number."""
    if not table.layout.sources:
        cause = "--one-per-source needs the columns source1 and source2, or source_dataset_l and source_dataset_r"
        header_line = table.layout.first_line - 1
        raise InputError(cause, table.path, header_line or None)
    source_at = {number_of[name]: source for name, source in table.source_of.items()}
    return [source_at.get(number) for number in range(size)]


def _numbered_rows(scores: dict[tuple[Name, Name], float], number_of: dict[Name, int]) -> NDArray[np.float64]:
    """Return a row for each pair: the numbers of its two mentions, and its score."""
    rows = [(number_of[one], number_of[other], score) for (one, other), score in scores.items()]
    return np.array(rows).reshape(-1, 3)


def _check_order(table: Table) -> None:
    """Speak of the first antecedent that comes after its mention, since a score belongs to the later of the two."""
    # Only where they start counts: models differ on the order of two spans that start together.
    start = {name: _order(name)[0] for name in table.line_of}
    backward = next(((one, other) for one, other in table.scores if start[one] > start[other]), None)
    if backward is None:
        return
    antecedent, mention = backward
    cause = f"the antecedent {_shown(antecedent)} comes after its mention {_shown(mention)}"
    if table.naming is str:
        cause += ", as ids are taken in sorted order"
    line = max(table.line_of[antecedent], table.line_of[mention])
    if table.dummies:
        raise InputError(cause, table.path, line)
    warn(f"{cause}; under ranking, the score counts as the later one's", table.path, line)


def _logits_against_dummies(table: Table) -> dict[tuple[Name, Name], float]:
    """Return each candidate's log odds against its mention's having no antecedent."""
    for _, mention in table.scores:
        if mention not in table.dummies:
            cause = f"mention {_shown(mention)} has no score for no antecedent, but others have one"
            raise InputError(cause, table.path, table.line_of[mention])
    are_probabilities = table.layout.kind == "probability"
    if are_probabilities:
        _check_softmax(table)
    logits = {}
    for (antecedent, mention), score in table.scores.items():
        dummy = table.dummies[mention]
        logits[antecedent, mention] = _log_ratio(score, dummy) if are_probabilities else score - dummy
    return logits


def _check_softmax(table: Table) -> None:
    """Refuse a mention whose probabilities, with its dummy's, add up to more than 1."""
    total = dict(table.dummies)
    for (_, mention), probability in table.scores.items():
        total[mention] += probability
        if total[mention] > 1 + _ROUNDING:
            cause = f"the probabilities of mention {_shown(mention)} add up to more than 1, so they are no softmax"
            raise InputError(f"{cause}: drop the dummies, or name the column logit", table.path, table.line_of[mention])


def _log_ratio(probability: float, dummy: float) -> float:
    """Return the difference of the two logits from which a softmax made these probabilities."""
    return math.log(probability / max(dummy, _LEAST_DUMMY)) if probability else -math.inf


def _shown(name: Name) -> str:
    return "+".join(f"{first}-{last}" for first, last in name) if isinstance(name, tuple) else repr(name)
