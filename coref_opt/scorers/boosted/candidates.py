"""The antecedents that each mention is tried with: its neighbours, and its likes at any distance."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from coref_opt.linguistics.candidates import Pairs
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.phrase import Kind, Phrase
from coref_opt.scorers.boosted.mention_features import Words, pronoun_class
from coref_opt.scorers.boosted.speech import participants

_FEWEST_NEIGHBOURS = 6  # even outside the window, since a dialogue's sentences are short
_MOST_NEIGHBOURS = 24
_MOST_NEIGHBOURS_OF_A_NOUN = 12
_MOST_KEY_WORDS = 5
MOST_CANDIDATES = 60


def candidate_pairs(discourse: Discourse, words: Sequence[Words], window: int) -> Pairs:
    """Return the pairs by later mention, then earlier. No mention has more than `MOST_CANDIDATES`."""
    phrases = discourse.phrases
    sentence_of = np.array([discourse.tree.sentence_of[phrase.first] for phrase in phrases])
    in_window = np.arange(len(phrases)) - np.searchsorted(sentence_of, sentence_of - window + 1)
    filed: defaultdict[str, list[int]] = defaultdict(list)
    left: list[int] = []
    right: list[int] = []
    for j, (phrase, participant) in enumerate(zip(phrases, participants(discourse), strict=True)):
        is_deictic = pronoun_class(phrase) in ("I", "we", "you")
        most = _MOST_NEIGHBOURS if phrase.is_pronoun and not is_deictic else _MOST_NEIGHBOURS_OF_A_NOUN
        found = set(range(max(0, j - min(max(in_window[j], _FEWEST_NEIGHBOURS), most)), j))
        keys = dict(_keys(phrase, words[j], participant))
        for key, count in (keys | _other_keys(phrase)).items():
            found.update(filed[key][-count:])
        for key in keys:
            filed[key].append(j)
        kept = sorted(found)[-MOST_CANDIDATES:]
        left += kept
        right += [j] * len(kept)
    return np.array(left, np.int64), np.array(right, np.int64)


def _keys(phrase: Phrase, words: Words, participant: str) -> Iterator[tuple[str, int]]:
    """Yield the keys that a mention is filed under, and how many of the latest under each it tries."""
    if participant:
        yield f"participant {participant}", 4
    if phrase.is_pronoun:
        yield f"pronoun {pronoun_class(phrase) or phrase.lemma}", 5
        return
    yield f"kind {phrase.kind}", 4
    yield f"number {phrase.number}", 6
    yield f"core {words.core}", 3
    yield f"lemma {phrase.lemma}", 7
    for word in sorted(words.head | words.initials):
        yield f"name {word}", 3
    for stem in sorted(words.stems, key=lambda stem: (not phrase.lemma.startswith(stem), stem))[:_MOST_KEY_WORDS]:
        yield f"stem {stem}", 3


def _other_keys(phrase: Phrase) -> dict[str, int]:
    """Return the keys that a mention looks under without being filed there."""
    if phrase.is_pronoun:
        return {f"kind {Kind.NAME}": 4, f"number {phrase.number}": 4}
    return {f"kind {Kind.NAME}": 4, "pronoun Masc": 1, "pronoun Fem": 1}
