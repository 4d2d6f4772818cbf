"""When two phrases that are not pronouns match, wholly or in part."""

from __future__ import annotations

from collections.abc import Sequence

from coref_opt.corpus.document import Mention, Token
from coref_opt.linguistics.languages import Language
from coref_opt.linguistics.phrase import Kind
from coref_opt.linguistics.tree import Tree, tokens_of

_SHORTEST_LAST_PART = 4
_SHORTEST_FIRST_PART = 3


def match_words(
    mentions: Sequence[Mention], kinds: Sequence[Kind], tree: Tree, language: Language
) -> list[tuple[str, ...]]:
    """Return for each mention its head and the parts of its name. Two match if they share a word.

    So "Woody" and "Mr. Allen" both match "Woody Allen", though not each other.
    """
    words = [
        set() if kind is Kind.PRONOUN else _own_words(mention, kind, tree, language)
        for mention, kind in zip(mentions, kinds, strict=True)
    ]
    if language.writes_compounds_solid:
        nouns = {word for own, kind in zip(words, kinds, strict=True) if kind is Kind.NOUN for word in own}
        words = [own | (_last_parts(own) & nouns) for own in words]
    return [tuple(sorted(own)) for own in words]


def lemma_of(token: Token) -> str:
    return (token.lemma or token.form).casefold()


def _own_words(mention: Mention, kind: Kind, tree: Tree, language: Language) -> set[str]:
    parts = [tree.tokens[number] for number in _name_parts(mention, kind, tree)]
    # Forms count beside lemmas, as an automatic lemma of a name is often wrong.
    words = {word for token in parts for word in (lemma_of(token), token.form.casefold())}
    return words - language.titles or words


def _name_parts(mention: Mention, kind: Kind, tree: Tree) -> list[int]:
    inside = tokens_of(mention.spans)
    if tree.relation[mention.head]:
        relations = ("flat", "appos", "compound") if kind is Kind.NAME else ("flat", "appos")
        parts = tree.dependents(mention.head, *relations)
        parts += [below for part in parts for below in tree.dependents(part, "flat")]
        return [mention.head, *(part for part in parts if part in inside and _is_name(tree.tokens[part]))]
    first = mention.head
    while kind is Kind.NAME and first - 1 in inside and _is_name(tree.tokens[first - 1]):
        first -= 1
    return list(range(first, mention.head + 1))


def _is_name(token: Token) -> bool:
    if token.upos:
        return token.upos == "PROPN"
    return token.form[:1].isupper() and len(token.form) > len("The")


def _last_parts(words: set[str]) -> set[str]:
    return {
        word[start:] for word in words for start in range(_SHORTEST_FIRST_PART, len(word) - _SHORTEST_LAST_PART + 1)
    }
