"""Settings I, II and III of Klenner and Ailloud (2008), in the terms of a problem."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_opt.linguistics.agreement import Column, agreement_columns
from coref_opt.linguistics.binding import bound_pairs
from coref_opt.linguistics.discourse import Discourse


class Restrictions(NamedTuple):
    """A problem's `exclusive` and `agree`."""

    exclusive: NDArray[np.int64]  # k × 2, the earlier mention first
    agree: dict[str, Column]

    def allows(self, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Tell for each k whether `left[k]` and the later mention `right[k]` are a valid pair."""
        is_valid = ~np.isin(left << 32 | right, self.exclusive[:, 0] << 32 | self.exclusive[:, 1])
        for column in self.agree.values():
            is_valid[is_valid] = share_a_value(column, left[is_valid], right[is_valid])
        return is_valid


def restrictions(discourse: Discourse, setting: str, classes: Column | None = None) -> Restrictions:
    """Setting I is binding; II adds agreement; III adds that phrases other than pronouns must match.

    The mentions' semantic `classes` hold in any setting, and take the place of matching.
    """
    exclusive = [] if setting == "none" else sorted(bound_pairs(discourse))
    agree = agreement_columns(discourse.phrases) if setting in ("II", "III") else {}
    if classes is not None:
        # Two phrases that match agree, whichever classes they were given.
        pairs = zip(classes, discourse.phrases, strict=True)
        agree["class"] = [own and (*(f"<{name}>" for name in own), *phrase.match_words) for own, phrase in pairs]
    elif setting == "III":
        agree["match"] = [phrase.match_words or None for phrase in discourse.phrases]
    return Restrictions(
        np.array(exclusive, np.int64).reshape(-1, 2),
        {name: column for name, column in agree.items() if any(column)},
    )


def in_need_of_anchors(discourse: Discourse) -> list[int]:
    """Return the pronouns, less those of the first and second person, which the speech situation anchors."""
    phrases = enumerate(discourse.phrases)
    return [number for number, phrase in phrases if phrase.is_pronoun and {"1", "2"}.isdisjoint(phrase.person)]


def share_a_value(column: Column, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Tell for each pair whether it shares a value, or one of the two has none."""
    numbers: dict[tuple[str, ...] | None, int] = {}
    number_of = np.array([numbers.setdefault(values, len(numbers)) for values in column], np.int64)
    sets = [frozenset(values or ()) for values in numbers]
    distinct, inverse = np.unique(number_of[left] << 32 | number_of[right], return_inverse=True)
    pairs = ((sets[pair >> 32], sets[pair & 0xFFFFFFFF]) for pair in distinct.tolist())
    is_shared = [not one or not other or not one.isdisjoint(other) for one, other in pairs]
    return np.array(is_shared, np.bool_)[inverse]
