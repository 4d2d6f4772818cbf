"""A document with its mentions described and its coreference taken out: all that a scorer may read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from coref_opt.corpus.document import Document, Mention, Spans
from coref_opt.corpus.heads import find_head
from coref_opt.linguistics.languages import Language, language_of
from coref_opt.linguistics.matching import lemma_of, match_words
from coref_opt.linguistics.morphology import kind_of, referent_features
from coref_opt.linguistics.phrase import Kind, Phrase
from coref_opt.linguistics.tree import Tree


@dataclass(frozen=True)
class Discourse:
    document: Document  # without entities
    language: Language
    tree: Tree
    phrases: tuple[Phrase, ...]  # in text order, the longer first of two that start together


def describe(document: Document, mentions: Iterable[Mention], language: str = "auto") -> Discourse:
    """Describe the mentions. Only their spans are read, since a file's heads are part of its answer."""
    document = without_answer(document)
    rules, tree = language_of(document, language), Tree(document)
    spans = sorted({mention.spans for mention in mentions}, key=text_order)
    headed = [Mention(ranges, find_head(document.tokens, ranges)) for ranges in spans]
    kinds = [kind_of(document.tokens[mention.head], rules) for mention in headed]
    words = match_words(headed, kinds, tree, rules)
    phrases = tuple(_phrase(document, tree, rules, *about) for about in zip(headed, kinds, words, strict=True))
    return Discourse(document, rules, tree, phrases)


def without_answer(document: Document) -> Document:
    """Return the document without its coreference, and without the file's lines that spell it out."""
    return replace(document.with_entities(()), source=None)


def text_order(spans: Spans) -> tuple[int, int, Spans]:
    return spans[0][0], -spans[-1][1], spans


def _phrase(
    document: Document, tree: Tree, language: Language, mention: Mention, kind: Kind, words: tuple[str, ...]
) -> Phrase:
    token = document.tokens[mention.head]
    sentence = document.sentences[tree.sentence_of[mention.head]]
    features = referent_features(mention, kind, tree, language)

    def values(name: str) -> tuple[str, ...]:
        return tuple(features[name].split(",")) if name in features else ()

    is_pronoun = kind is Kind.PRONOUN
    types = values("PronType") if is_pronoun else ()
    is_zero = is_pronoun and token.is_empty
    return Phrase(
        mention=mention,
        sentence=tree.sentence_of[mention.head],
        clause=tree.clause_of(mention.head),
        kind=kind,
        text=document.text(mention).casefold(),
        word=token.form.casefold(),
        lemma=lemma_of(token),
        pos=token.upos or kind.value,
        function=token.deprel,
        match_words=words,
        person=values("Person"),
        number=values("Number"),
        gender=values("Gender"),
        is_personal=is_zero or "Prs" in types or (is_pronoun and not types and "Person" in features),
        is_possessive=is_pronoun and "Poss" in features,
        is_reflexive=is_pronoun and ("Reflex" in features or "Rcp" in types),
        is_relative="Rel" in types,
        is_zero=is_zero,
        is_quoted=tree.is_quoted[mention.head],
        speaker=sentence.speaker,
        addressee=sentence.addressee,
    )
