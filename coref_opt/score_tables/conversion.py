"""From one document's rows to its problem."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from coref_opt.linguistics.discourse import text_order
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.cells import FOR_IDS, Name
from coref_opt.score_tables.rows import Table

_FIELDS = {"probability": "pairs", "logit": "logits", "match weight": "logits", "weight": "weights"}
_ROUNDING = 0.05  # how far above 1 a printed softmax may add up
_LEAST_DUMMY = 1e-30  # A printed 0 would make all candidates infinite, and so equal.
_MOST_UNNAMED = 100_000  # mentions, unless the rows name one in a hundred


def problem_of(table: Table, one_per_source: bool = False, mentions: int = 0) -> Problem:
    """Return the table's problem. If it numbers its mentions, there are at least `mentions` of them."""
    names: list[Any] = sorted(table.line_of, key=_order)
    number_of: dict[Name, int] = {name: name if table.naming is int else number for number, name in enumerate(names)}
    size = max(mentions, number_of[names[-1]] + 1)
    if size > max(mentions, len(names) + _MOST_UNNAMED, 100 * len(names)):
        cause = f"mention {names[-1]} implies {size:,} mentions, of which the rows name {len(names):,}; {FOR_IDS}"
        raise InputError(cause, table.path, table.line_of[names[-1]])
    fields: dict[str, Any] = {} if table.naming is int else {"names" if table.naming is str else "spans": names}
    if one_per_source:
        if not table.layout.sources:
            cause = "--one-per-source needs the columns source1 and source2, or source_dataset_l and source_dataset_r"
            raise InputError(cause, table.path, table.layout.first_line - 1 or None)
        source_at = {number_of[name]: source for name, source in table.source_of.items()}
        fields["distinct"] = {"source": [source_at.get(number) for number in range(size)]}
    if is_ranked(table):
        _check_order(table)
    scores = _less_dummies(table) if table.dummies else table.scores
    rows = np.array([(number_of[i], number_of[j], score) for (i, j), score in scores.items()]).reshape(-1, 3)
    fields["logits" if table.dummies else _FIELDS[table.layout.kind]] = rows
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


def _check_order(table: Table) -> None:
    """A score belongs to the later mention. Models differ on which of two that start together that is."""
    place = {name: _order(name)[0] for name in table.line_of}
    for antecedent, mention in table.scores:
        if place[antecedent] > place[mention]:
            cause = f"the antecedent {_shown(antecedent)} comes after its mention {_shown(mention)}"
            cause += ", as ids are taken in sorted order" if table.naming is str else ""
            line = max(table.line_of[antecedent], table.line_of[mention])
            if table.dummies:
                raise InputError(cause, table.path, line)
            warn(f"{cause}; under ranking, the score counts as the later one's", table.path, line)
            return


def _less_dummies(table: Table) -> dict[tuple[Name, Name], float]:
    """Return each candidate's logit against no antecedent. Probabilities are those of a softmax."""
    dummies = table.dummies
    for _, mention in table.scores:
        if mention not in dummies:
            cause = f"mention {_shown(mention)} has no score for no antecedent, but others have one"
            raise InputError(cause, table.path, table.line_of[mention])
    if table.layout.kind != "probability":
        return {pair: score - dummies[pair[1]] for pair, score in table.scores.items()}
    total = defaultdict(float, dummies)
    for (_, mention), p in table.scores.items():
        total[mention] += p
        if total[mention] > 1 + _ROUNDING:
            cause = f"the probabilities of mention {_shown(mention)} add up to more than 1, so they are no softmax"
            raise InputError(f"{cause}: drop the dummies, or name the column logit", table.path, table.line_of[mention])
    return {
        pair: math.log(p / max(dummies[pair[1]], _LEAST_DUMMY)) if p else -math.inf for pair, p in table.scores.items()
    }


def _shown(name: Name) -> str:
    return "+".join(f"{first}-{last}" for first, last in name) if isinstance(name, tuple) else repr(name)
