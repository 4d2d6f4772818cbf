"""Every noun phrase and pronoun of a document's trees: the markables of Klenner and Ailloud (2008)."""

from __future__ import annotations

from collections.abc import Iterator

from coref_opt.corpus.document import Document, Mention, Token
from coref_opt.linguistics.languages import Language
from coref_opt.linguistics.morphology import is_possessive
from coref_opt.linguistics.tree import NOMINAL_TAGS, Tree

_PARTS_OF_A_WORD = frozenset({"flat", "fixed", "goeswith", "reparandum", "case", "mark"})
_ARGUMENTS = frozenset({"nsubj", "obj", "iobj", "obl", "nmod", "appos"})
# What hangs on a noun because it is a predicate, a conjunct or the object of a preposition.
_OUTSIDE_THE_PHRASE = frozenset(
    {"nsubj", "csubj", "cop", "aux", "expl", "mark", "advcl", "obl", "parataxis", "discourse", "vocative"}
    | {"dislocated", "reparandum", "orphan", "list", "cc", "conj", "appos", "punct", "case"}
)


def noun_phrases(document: Document, language: Language) -> list[Mention]:
    """Return the phrases in the order of their heads. A coordination counts beside its conjuncts."""
    tree = Tree(document)
    return [
        mention
        for head, token in enumerate(document.tokens)
        if _heads_a_phrase(token, tree.relation[head]) and not is_expletive(token, language)
        for mention in _phrases_of(head, tree)
    ]


def is_expletive(token: Token, language: Language) -> bool:
    """Tell whether the tree marks the token as an expletive, or its language nearly always uses it so."""
    is_pronoun = token.upos in ("", "PRON")
    return token.deprel.startswith("expl") or (is_pronoun and token.form.casefold() in language.left_out)


def _heads_a_phrase(token: Token, relation: str) -> bool:
    if token.is_empty:
        return token.upos == "PRON"
    if relation in _PARTS_OF_A_WORD:
        return False
    if is_possessive(token):
        return True
    if relation in ("compound", "det"):
        return False
    return token.upos in NOMINAL_TAGS or (token.upos in ("NUM", "DET") and relation in _ARGUMENTS)


def _phrases_of(head: int, tree: Tree) -> Iterator[Mention]:
    first, last = _extent(head, tree)
    yield Mention(((first, last),), head)
    conjuncts = [
        conjunct
        for conjunct in tree.dependents(head, "conj")
        if tree.tokens[conjunct].upos in NOMINAL_TAGS and tree.clause_of(conjunct) != conjunct
    ]
    if conjuncts and (end := _extent(conjuncts[-1], tree)[1]) > last:
        yield Mention(((first, end),), head)


def _extent(head: int, tree: Tree) -> tuple[int, int]:
    words = [
        token
        for child in tree.children[head]
        if _belongs_to_phrase(child, head, tree)
        for token in tree.subtree(child)
        if tree.relation[token] != "punct"
    ]
    return min([head, *words]), max([head, *words])


def _belongs_to_phrase(child: int, head: int, tree: Tree) -> bool:
    if tree.relation[child] == "case":
        return child > head and tree.tokens[child].upos == "PART"  # the possessive 's
    if tree.relation[child] == "advmod":
        return tree.clause_of(head) != head and abs(child - head) == 1
    return tree.relation[child] not in _OUTSIDE_THE_PHRASE
