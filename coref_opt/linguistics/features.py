"""The features of Table 1 of Klenner and Ailloud (2008). All are symbols: only equality counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from coref_opt.linguistics.constraints import share_a_value
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.phrase import Phrase

FEATURES = 13

_HIGHEST_SALIENCE = 4


def pair_features(discourse: Discourse, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return one row a pair. A word or a tag has the same number in every document."""
    phrases = discourse.phrases
    sentence = np.array([phrase.sentence for phrase in phrases], np.int64)
    is_pronoun = np.array([phrase.is_pronoun for phrase in phrases], np.bool_)
    pos = _symbols(discourse.tree.tokens[phrase.head].xpos or phrase.pos for phrase in phrases)
    function = _symbols(phrase.function for phrase in phrases)
    pronoun_form = _symbols(phrase.word if phrase.is_pronoun else "" for phrase in phrases)
    salience = _salience(phrases)
    heads_match = share_a_value([phrase.match_words or (phrase.word,) for phrase in phrases], left, right)
    columns = [
        sentence[right] - sentence[left],
        right - left,
        function[left] == function[right],
        heads_match,
        is_pronoun[left] + 2 * is_pronoun[right],
        *(column[side] for column in (pos, function, pronoun_form, salience) for side in (left, right)),
    ]
    return np.column_stack(columns).astype(np.int64)


def _salience(phrases: tuple[Phrase, ...]) -> NDArray[np.int64]:
    """Return how often each phrase's head lemma heads a mention: 1, 2–3, 4–7 or more. Pronouns get 0."""
    frequency = Counter(phrase.lemma for phrase in phrases if not phrase.is_pronoun)
    levels = [0 if phrase.is_pronoun else frequency[phrase.lemma].bit_length() for phrase in phrases]
    return np.array(levels, np.int64).clip(max=_HIGHEST_SALIENCE)


def _symbols(texts: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(_symbol, texts), np.int64)


@lru_cache(maxsize=4096)
def _symbol(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=6).digest())
