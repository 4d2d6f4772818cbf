"""`clause_bound` and `np_bound`, which stand in for c-command (Klenner and Ailloud 2008, section 5)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.phrase import Phrase
from coref_opt.linguistics.tree import Tree

# These repeat or address a participant of the clause; they are not one more.
_OUTSIDE_THE_CLAUSE = frozenset({"vocative", "dislocated", "reparandum", "discourse", "expl", "list"})


def bound_pairs(discourse: Discourse) -> Iterator[tuple[int, int]]:
    """Yield the pairs of mentions that binding keeps apart."""
    if not discourse.document.has_syntax:
        return
    tree, phrases = discourse.tree, discourse.phrases
    anchors = [_anchor(phrase.head, tree) for phrase in phrases]
    for i, j in _pairs_by_clause(discourse):
        if (
            anchors[i] != anchors[j]
            and (np_bound(phrases[i], phrases[j], tree) or clause_bound(phrases[i], phrases[j], tree))
        ) or _is_conjunct_of(phrases[j], phrases[i], tree):
            yield i, j


def equated(discourse: Discourse) -> list[tuple[int, int]]:
    """Return the pairs of mentions that an apposition or a copula equates."""
    by_anchor = defaultdict(list)
    for number, phrase in enumerate(discourse.phrases):
        by_anchor[_anchor(phrase.head, discourse.tree)].append(number)
    return sorted(
        (i, j)
        for members in by_anchor.values()
        for i, j in combinations(members, 2)
        if discourse.phrases[i].head != discourse.phrases[j].head
    )


def clause_bound(one: Phrase, other: Phrase, tree: Tree) -> bool:
    """Tell whether two mentions stand in one clause, neither being a reflexive or a possessive."""
    return one.clause == other.clause and _is_participant(one, tree) and _is_participant(other, tree)


def np_bound(outer: Phrase, inner: Phrase, tree: Tree) -> bool:
    """Tell whether `inner` stands within the noun phrase `outer`, as in "[[her] manager]"."""
    is_within = any(first <= inner.head <= last for first, last in outer.mention.spans)
    return is_within and outer.clause == inner.clause and not inner.is_reflexive


def _pairs_by_clause(discourse: Discourse) -> Iterator[tuple[int, int]]:
    by_clause = defaultdict(list)
    for number, phrase in enumerate(discourse.phrases):
        by_clause[phrase.clause].append(number)
    for members in by_clause.values():
        yield from combinations(members, 2)


def _is_participant(phrase: Phrase, tree: Tree) -> bool:
    if phrase.is_reflexive or phrase.is_possessive:
        return False
    return tree.relation[phrase.head] not in _OUTSIDE_THE_CLAUSE


def _is_conjunct_of(inner: Phrase, outer: Phrase, tree: Tree) -> bool:
    conjuncts = tree.dependents(outer.head, "conj")
    return inner.head == outer.head and any(inner.last < conjunct <= outer.last for conjunct in conjuncts)


def _anchor(token: int, tree: Tree) -> int:
    """Return one token for all that appositions and a copula equate with this one."""
    while (above := _equated_head(token, tree)) is not None:
        token = above
    return token


def _equated_head(token: int, tree: Tree) -> int | None:
    head, relation = tree.tokens[token].head, tree.relation[token]
    if relation in ("appos", "flat"):
        return head
    if relation in ("nsubj", "csubj") and tree.dependents(head, "cop"):
        # In "she is with him" the predicate has a preposition, and is someone else.
        return None if tree.dependents(head, "case") else head
    return None
