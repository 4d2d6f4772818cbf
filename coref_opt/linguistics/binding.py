"""`clause_bound` and `np_bound`, which stand in for c-command (Klenner and Ailloud 2008, section 5)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from coref_opt.corpus.document import NO_HEAD
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.phrase import Phrase
from coref_opt.linguistics.tree import Tree

# These repeat or address a participant of the clause; they are not one more.
_OUTSIDE_THE_CLAUSE = frozenset({"vocative", "dislocated", "reparandum", "discourse", "expl", "list"})
_WITHIN_A_BASE_PHRASE = frozenset({"det", "compound", "amod", "nummod"})


def bound_pairs(discourse: Discourse) -> Iterator[tuple[int, int]]:
    """Yield the pairs of mentions that binding keeps apart.

    Two are clause-bound if they are participants of one clause, and np-bound if they stand in one base
    noun phrase, as in "[[her] manager]". Neither holds of two that an apposition or a copula equates.
    """
    if not discourse.document.has_syntax:
        return
    tree, phrases = discourse.tree, discourse.phrases
    anchor = [_anchor(phrase.head, tree) for phrase in phrases]
    base = [_base_head(phrase.head, tree) for phrase in phrases]
    is_participant = [_is_participant(phrase, discourse) for phrase in phrases]
    for i, j in _pairs_sharing(phrase.clause for phrase in phrases):
        is_bound = base[i] == base[j] or (is_participant[i] and is_participant[j])
        if (is_bound and anchor[i] != anchor[j]) or _is_first_conjunct(phrases[j], phrases[i], tree):
            yield i, j


def equated(discourse: Discourse) -> list[tuple[int, int]]:
    """Return the pairs of mentions that an apposition or a copula equates."""
    heads = [phrase.head for phrase in discourse.phrases]
    pairs = _pairs_sharing(_anchor(head, discourse.tree) for head in heads)
    return sorted((i, j) for i, j in pairs if heads[i] != heads[j])


def _pairs_sharing(tokens: Iterable[int]) -> Iterator[tuple[int, int]]:
    mentions_with = defaultdict(list)
    for mention, token in enumerate(tokens):
        mentions_with[token].append(mention)
    for mentions in mentions_with.values():
        yield from combinations(mentions, 2)


def _is_participant(phrase: Phrase, discourse: Discourse) -> bool:
    tree, language = discourse.tree, discourse.language
    if phrase.is_reflexive or phrase.is_possessive or phrase.word in language.also_reflexive:
        return False
    markers = {tree.tokens[child].form.casefold() for child in tree.dependents(phrase.head, "case", "mark")}
    return tree.relation[phrase.head] not in _OUTSIDE_THE_CLAUSE and markers.isdisjoint(language.role_markers)


def _is_first_conjunct(inner: Phrase, outer: Phrase, tree: Tree) -> bool:
    """A coordination and its first conjunct have the same head."""
    return inner.head == outer.head and any(
        inner.last < conjunct <= outer.last for conjunct in tree.dependents(outer.head, "conj")
    )


def _base_head(token: int, tree: Tree) -> int:
    while tree.tokens[token].head != NO_HEAD and (
        tree.relation[token] in _WITHIN_A_BASE_PHRASE or tree.tokens[token].deprel == "nmod:poss"
    ):
        token = tree.tokens[token].head
    return token


def _anchor(token: int, tree: Tree) -> int:
    """Return one token for all that appositions and a copula equate with this one."""
    while (head := tree.tokens[token].head) != NO_HEAD and (
        tree.relation[token] in ("appos", "flat")
        or (tree.relation[token] in ("nsubj", "csubj", "conj") and _is_predicated(token, head, tree))
    ):
        token = head
    return token


def _is_predicated(token: int, head: int, tree: Tree) -> bool:
    """True of "she" and "a poet" in "she is a doctor and a poet", not of a conjunct with its own subject."""
    return tree.is_nominal_predicate(head) and (tree.relation[token] != "conj" or tree.clause_of(token) == head)
