"""What the boosted models read of each mention of a document."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from coref_opt.corpus.document import NO_HEAD
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.matching import lemma_of
from coref_opt.linguistics.phrase import Phrase
from coref_opt.linguistics.tree import Tree, tokens_of
from coref_opt.scorers.columns import Column, Columns, categories, from_rows

PRONOUN_CLASSES = ("Masc", "Fem", "Neut", "Plur", "I", "we", "you")

_CONTENT_TAGS = frozenset({"NOUN", "PROPN", "ADJ", "VERB", "NUM", "X", "SYM", ""})
_MOST_WORDS = 30  # of one mention; a clause can run to hundreds
_STEM = 5  # letters, so that "announced" meets "announcement"


class Words(NamedTuple):
    """The words that two mentions are compared by."""

    core: str  # the content words of the head's own group, in order
    content: frozenset[str]
    modifiers: frozenset[str]  # the core without the head
    names: frozenset[str]
    numbers: frozenset[str]
    stems: frozenset[str]
    initials: frozenset[str]
    head: frozenset[str]  # with the other parts of its name


class Profiles(NamedTuple):
    features: Columns
    words: list[Words]


def profile(discourse: Discourse) -> Profiles:
    """Describe the mentions, of which there must be at least one."""
    phrases, tree = discourse.phrases, discourse.tree
    words = [_words(phrase, tree) for phrase in phrases]
    rows = [_form(phrase, tree) | _place(phrase, discourse) for phrase in phrases]
    features = from_rows(rows)
    lemmas = [phrase.lemma for phrase in phrases]
    cores = [own.core or lemma for own, lemma in zip(words, lemmas, strict=True)]
    for name, keys in (("lemma", lemmas), ("core", cores)):
        # A coordination has the head of its first conjunct, yet does not repeat it.
        features |= _repetition(name, list(zip(keys, features["has_conj"], strict=True)), phrases)
    features |= _occurrences(discourse)
    features["content_words"] = np.array([len(own.content) for own in words], np.float32)
    features["modifier_words"] = np.array([len(own.modifiers) for own in words], np.float32)
    return Profiles(features, words)


def pronoun_class(phrase: Phrase) -> str:
    """Return one of `PRONOUN_CLASSES`, or nothing for a mention that is no such pronoun."""
    if not phrase.is_personal:
        return ""
    if phrase.person == ("1",):
        return "I" if phrase.number == ("Sing",) else "we"
    if phrase.person == ("2",):
        return "you"
    if phrase.number == ("Plur",):
        return "Plur"
    return next((gender for gender in PRONOUN_CLASSES if gender in phrase.gender), "")


def class_flags(features: Columns) -> Column:
    """Return a row for each mention and a column for each of `PRONOUN_CLASSES`."""
    flags: Column = features["pronoun_class"][:, None] == categories(PRONOUN_CLASSES)
    return flags


def _words(phrase: Phrase, tree: Tree) -> Words:
    tokens = tree.tokens
    inside = tokens_of(phrase.mention.spans)[:_MOST_WORDS]
    content = [n for n in inside if tokens[n].upos in _CONTENT_TAGS and tokens[n].form[:1].isalnum()]
    if phrase.is_pronoun:
        content = [n for n in content if n != phrase.head]
    core = [n for n in content if n <= phrase.head or tree.relation[n] in ("flat", "dep", "fixed")]
    capitals = "".join(tokens[n].form[0] for n in content if tokens[n].form[0].isupper())
    initials = {capitals, "".join(tokens[n].form[0] for n in core)}

    def lemmas(numbers: Sequence[int]) -> frozenset[str]:
        return frozenset(lemma_of(tokens[number]) for number in numbers)

    return Words(
        core=" ".join(tokens[n].form.casefold() for n in core),
        content=lemmas(content),
        modifiers=lemmas(core) - {phrase.lemma},
        names=lemmas([n for n in content if tokens[n].upos == "PROPN"]),
        numbers=lemmas([n for n in content if tokens[n].upos == "NUM" or tokens[n].form[0].isdigit()]),
        stems=frozenset(lemma[:_STEM] for lemma in lemmas(content)),
        initials=frozenset(letters.casefold() for letters in initials if len(letters) > 1),
        head=frozenset(word.replace(".", "") if len(word) < 9 else word for word in phrase.match_words),
    )


def _form(phrase: Phrase, tree: Tree) -> dict[str, str | float]:
    token = tree.tokens[phrase.head]
    below = {
        tree.relation[n]: tree.tokens[n]
        for n in reversed(tree.children[phrase.head])
        if phrase.first <= n <= phrase.last
    }
    determiner = below.get("det")
    opener = tree.tokens[phrase.first]
    return {
        "kind": phrase.kind.value,
        "tag": token.xpos or phrase.pos,
        "word": phrase.word,
        "pronoun_class": pronoun_class(phrase),
        "agreement": f"{phrase.number}{phrase.gender}{phrase.person}",
        "determiner": lemma_of(determiner) if determiner else "",
        "opener": "" if phrase.first == phrase.head else opener.xpos or opener.upos or opener.form.casefold(),
        "is_capitalised": token.form[:1].isupper(),
        "is_upper_case": token.form.isupper(),
        "is_possessive": phrase.is_possessive,
        "is_reflexive": phrase.is_reflexive,
        "is_zero": phrase.is_zero,
        "words_before_head": phrase.head - phrase.first,
        "words_after_head": phrase.last - phrase.head,
        **{f"has_{name}": name in below for name in ("conj", "nmod", "acl", "nummod", "flat", "appos")},
    }


def _place(phrase: Phrase, discourse: Discourse) -> dict[str, str | float]:
    tree, tokens = discourse.tree, discourse.tree.tokens
    sentence = discourse.document.sentences[phrase.sentence]
    governor = tokens[phrase.head].head
    prepositions = tree.dependents(phrase.head, "case")
    return {
        "function": phrase.function,
        "clause_function": tokens[phrase.clause].deprel,
        "governor": "" if governor == NO_HEAD else lemma_of(tokens[governor]),
        "governor_tag": "" if governor == NO_HEAD else tokens[governor].xpos or tokens[governor].upos,
        "preposition": lemma_of(tokens[prepositions[0]]) if prepositions else "",
        "word_before": tokens[phrase.first - 1].form.casefold() if phrase.first > sentence.start else "",
        "word_after": tokens[phrase.last + 1].form.casefold() if phrase.last + 1 < sentence.stop else "",
        "is_predicate": bool(tree.dependents(phrase.head, "cop")),
        "is_quoted": phrase.is_quoted,
        "has_speaker": bool(phrase.speaker),
        "position": phrase.first - sentence.start,
        "sentence_length": sentence.stop - sentence.start,
        "sentence": phrase.sentence,
    }


def _repetition(name: str, keys: Sequence[Hashable], phrases: Sequence[Phrase]) -> Columns:
    """Count the mentions with the same key before and after each, and the sentences to the nearest."""
    groups = defaultdict(list)
    for number, key in enumerate(keys):
        groups[key].append(number)
    table = np.full((len(keys), 4), np.nan, np.float32)
    for members in groups.values():
        gaps = np.diff([phrases[member].sentence for member in members])
        table[members, 0] = range(len(members))
        table[members, 1] = range(len(members))[::-1]
        table[members[1:], 2] = table[members[:-1], 3] = gaps
    suffixes = ("before", "after", "gap_before", "gap_after")
    return {f"{name}_{suffix}": column for suffix, column in zip(suffixes, table.T, strict=True)}


def _occurrences(discourse: Discourse) -> Columns:
    """Count the head's lemma before and after it among all words, mentions or not."""
    lemmas = categories(map(lemma_of, discourse.document.tokens)).astype(np.int64) << 31
    ordered = np.sort(lemmas | np.arange(len(lemmas)))
    heads = np.array([phrase.head for phrase in discourse.phrases])
    start, own, stop = (np.searchsorted(ordered, lemmas[heads] | token) for token in (0, heads, len(lemmas)))
    return {
        "word_count_before": (own - start).astype(np.float32),
        "word_count_after": (stop - own - 1).astype(np.float32),
    }
