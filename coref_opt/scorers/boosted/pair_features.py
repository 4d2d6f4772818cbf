"""The features of pairs of mentions, computed for all pairs of a document at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import distance, process
from scipy.sparse import csr_array

from coref_opt.corpus.document import NO_HEAD
from coref_opt.linguistics.agreement import agreement_columns
from coref_opt.linguistics.binding import bound_pairs, equated
from coref_opt.linguistics.constraints import share_a_value
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.matching import lemma_of
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.scorers.boosted.mention_features import Profiles, Words
from coref_opt.scorers.boosted.speech import participants, quotations
from coref_opt.scorers.columns import NO_CATEGORY, Column, Columns, categories

_LONGEST_STRING = 80  # characters that are compared


def relate(discourse: Discourse, profiles: Profiles, left: Ints, right: Ints) -> Columns:
    """Describe pairs that are ordered by their later mention `right`, then by `left`."""
    columns = {
        **_distances(discourse, left, right),
        **_strings(discourse, profiles.words, left, right),
        **_overlaps(profiles.words, left, right),
        **_syntax(discourse, left, right),
        **_speech(discourse, left, right),
    }
    for name in ("function", "governor", "pronoun_class"):
        columns[f"same_{name}"] = _same(profiles.features[name], left, right)
    agreement = agreement_columns(discourse.phrases)
    agrees = {f"agrees_in_{name}": share_a_value(column, left, right) for name, column in agreement.items()}
    is_possible = np.logical_and.reduce([*agrees.values(), ~columns["is_bound"]])
    is_subject = np.array([phrase.function.startswith("nsubj") for phrase in discourse.phrases])
    rivals = {
        "closer_possible": is_possible,
        "closer_possible_subjects": is_possible & is_subject[left],
        "closer_same_lemma": columns["same_lemma"],
        "closer_same_core": columns["same_core"],
        "closer_same_class": columns["same_pronoun_class"],
    }
    columns |= agrees | {"is_possible": is_possible}
    columns |= {name: _count_closer(is_rival, right) for name, is_rival in rivals.items()}
    return {name: c if c.dtype == np.bool_ else c.astype(np.float32) for name, c in columns.items()}


def _distances(discourse: Discourse, left: Ints, right: Ints) -> Columns:
    sentence, first, last = np.array([(p.sentence, p.first, p.last) for p in discourse.phrases]).T
    return {
        "mentions_apart": right - left,
        "sentences_apart": sentence[right] - sentence[left],
        "words_between": first[right] - last[left],
        "is_nested": last[right] <= last[left],
    }


def _strings(discourse: Discourse, words: Sequence[Words], left: Ints, right: Ints) -> Columns:
    texts = [phrase.text[:_LONGEST_STRING] for phrase in discourse.phrases]
    lemmas = [phrase.lemma[:_LONGEST_STRING] for phrase in discourse.phrases]

    def similarity(strings: list[str], metric: Callable[..., float]) -> Column:
        column = np.array(strings, object)
        return np.asarray(process.cpdist(column[left], column[right], scorer=metric))

    return {
        "same_text": _same(categories(phrase.text for phrase in discourse.phrases), left, right),
        "same_core": _same(categories(own.core for own in words), left, right),
        "same_lemma": _same(categories(lemmas), left, right),
        "text_similarity": similarity(texts, distance.Indel.normalized_similarity),
        "lemma_similarity": similarity(lemmas, distance.Indel.normalized_similarity),
        "lemma_prefix": similarity(lemmas, distance.Prefix.similarity),
        "lemma_suffix": similarity(lemmas, distance.Postfix.similarity),
    }


def _overlaps(words: Sequence[Words], left: Ints, right: Ints) -> Columns:
    bags = _bags(words)

    def shared(earlier: str, later: str) -> Column:
        return np.asarray(bags[earlier][left].multiply(bags[later][right]).sum(axis=1))

    columns = {
        "shared_head": shared("head", "head"),
        "shared_stems": shared("stems", "stems"),
        "is_acronym": shared("initials", "head") + shared("head", "initials") > 0,
        "head_in_antecedent": shared("content", "head"),
        "head_in_anaphor": shared("head", "content"),
    }
    for name in ("content", "modifiers", "names", "numbers"):
        sizes = np.diff(bags[name].indptr)
        kept = shared("content", name)
        columns[f"kept_{name}"] = kept
        columns[f"new_{name}"] = sizes[right] - kept
        columns[f"lost_{name}"] = sizes[left] - shared(name, "content")
    return columns


def _bags(words: Sequence[Words]) -> dict[str, csr_array]:
    """Return each set of `Words` as a matrix of mentions by words."""
    number_of: dict[str, int] = {}
    rows = {
        name: [[number_of.setdefault(word, len(number_of)) for word in getattr(own, name)] for own in words]
        for name in Words._fields
        if name != "core"
    }
    bags = {}
    for name, bag in rows.items():
        entries = np.array([number for row in bag for number in row], np.int32)
        starts = np.cumsum([0, *map(len, bag)])
        bags[name] = csr_array((np.ones_like(entries), entries, starts), (len(words), len(number_of) + 1))
        bags[name].sort_indices()
    return bags


def _syntax(discourse: Discourse, left: Ints, right: Ints) -> Columns:
    tree = discourse.tree
    head, clause = np.array([(phrase.head, phrase.clause) for phrase in discourse.phrases]).T
    # The last entries, which NO_HEAD selects, let a walk up the tree stay above the root.
    governor = np.array([*(token.head for token in tree.tokens), NO_HEAD])
    clause_above = np.array([*(NO_HEAD if g == NO_HEAD else tree.clause_of(g) for g in governor)])
    return {
        "is_equated": _listed(equated(discourse), left, right),
        "is_bound": _listed(list(bound_pairs(discourse)), left, right),
        "same_head": head[left] == head[right],
        "steps_to_antecedent": _steps(governor, head[right], head[left]),
        "steps_to_its_governor": _steps(governor, head[right], governor[head[left]]),
        "steps_to_anaphor": _steps(governor, head[left], head[right]),
        "clauses_up": _steps(clause_above, clause[right], clause[left]),
        "clauses_down": _steps(clause_above, clause[left], clause[right]),
    }


def _steps(above: Ints, start: Ints, goal: Ints, most: int = 6) -> Column:
    """Count the steps up from `start` to `goal`; -1 where that is not on the way."""
    steps = np.full(len(start), -1)
    for step in range(most):
        steps[(start == goal) & (goal != NO_HEAD)] = step
        start = above[start]
    return steps


def _speech(discourse: Discourse, left: Ints, right: Ints) -> Columns:
    phrases, tokens = discourse.phrases, discourse.document.tokens
    head = np.array([phrase.head for phrase in phrases])
    quotation, sayer = np.array(quotations(discourse)).T
    sayer_word = categories("" if token == NO_HEAD else lemma_of(tokens[token]) for token in sayer)
    speaker = categories(phrase.speaker for phrase in phrases)
    addressee = categories(phrase.addressee for phrase in phrases)
    participant = categories(participants(discourse))
    both_take_part = (participant[left] != NO_CATEGORY) & (participant[right] != NO_CATEGORY)
    return {
        "same_speaker": speaker[left] == speaker[right],
        "speaker_was_addressed": (speaker[right] == addressee[left]) & (speaker[right] != NO_CATEGORY),
        "same_participant": np.where(both_take_part, participant[left] == participant[right], np.nan),
        "quotations_apart": np.where(quotation[left] * quotation[right], quotation[right] - quotation[left], -1),
        "same_sayer": _same(sayer_word, left, right),
        "says_the_other": (sayer[right] == head[left]) | (sayer[left] == head[right]),
    }


def _same(column: Column, left: Ints, right: Ints) -> Flags:
    is_same: Flags = (column[left] == column[right]) & (column[left] != NO_CATEGORY)
    return is_same


def _listed(pairs: Sequence[tuple[int, int]], left: Ints, right: Ints) -> Flags:
    return np.isin(left << 32 | right, np.array([i << 32 | j for i, j in pairs], np.int64))


def _count_closer(is_rival: Flags, right: Ints) -> Ints:
    """Count for each pair the rivals among the later mention's candidates that stand closer to it."""
    so_far = np.cumsum(is_rival)
    return so_far[np.searchsorted(right, right, "right") - 1] - so_far
