"""Which of a problem's mentions an answer's mentions are."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from typing import NamedTuple, TypeAlias

from coref_opt.corpus.document import Document, Spans
from coref_opt.evaluation.alignment import Aligner, align
from coref_opt.evaluation.annotation import Annotation, words_of
from coref_opt.evaluation.pairing import first_difference
from coref_opt.evaluation.places import Place, span_places, token_places, words_only
from coref_opt.evaluation.responses import MAX_NUMBER, Listing
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.problem import Problem
from coref_opt.problem.validation import disjoint_clusters, strings

Numbered: TypeAlias = Sequence[Sequence[int | None]]
"""Clusters of mention numbers, with None for a mention that neither the problem nor its key has."""


class Match(NamedTuple):
    clusters: Numbered
    difference: str | None  # the first word that is spelled otherwise
    lacks_tokens: bool
    unmatched: list[Spans]  # the mentions that are None, in the problem's tokens; empty where it has none of them


def match_listing(listing: Listing, problem: Problem) -> Numbered:
    """Number the mentions of clusters that come without a text."""
    if listing.unit == "spans":
        tokens = None if problem.sentences is None else sum(map(len, problem.sentences))
        return _match_spans(listing.spans(tokens, "problem"), problem)
    if listing.unit == "names" and problem.names is not None:
        number_of = {name: number for number, name in enumerate(problem.names)}
        return [[number_of.get(name) for name in strings("clusters", cluster)] for cluster in listing.clusters]
    return disjoint_clusters("clusters", listing.clusters, MAX_NUMBER)


def unmatched_in(listing: Listing, numbered: Numbered) -> list[Spans]:
    """Return the spans of the listing's mentions that have no number. Those given by name have none."""
    spans = chain(*listing.spans(None, "problem")) if listing.unit == "spans" else repeat(())
    return [own for own, number in zip(spans, chain(*numbered), strict=False) if number is None]


def match_document(document: Document, problem: Problem, aligner: Aligner) -> Match:
    """Number the mentions of a document that has the problem's text, though perhaps other empty nodes."""
    if problem.sentences is None:
        spans = [[mention.spans for mention in entity.mentions] for entity in document.entities]
        numbered = _match_spans(spans, problem)
        unmatched = [own for own, number in zip(chain(*spans), chain(*numbered), strict=True) if number is None]
        return Match(numbered, None, False, unmatched)
    known_spans = _known_spans(problem)
    forms, answer = list(chain.from_iterable(problem.sentences)), Annotation.of(document)
    remaining = iter(forms)
    overlaps = None if all(word in remaining for word in answer.words) else align(answer, forms)
    if overlaps is None:
        is_empty = _empty_nodes(forms, document)
    else:
        covered = set(chain.from_iterable(overlaps))
        is_empty = [token not in covered for token in range(len(forms))]
    problem_words = [form for form, empty in zip(forms, is_empty, strict=True) if not empty]
    answer = aligner.fit(answer, problem_words)
    places = token_places(is_empty, set(accumulate(map(len, problem.sentences), initial=0)))
    answered = [[site.nodes for site in entity] for entity in answer.entities]
    number_of = _twins([span_places(spans, places) for spans in known_spans], list(chain(*answered)))
    return Match(
        [[number_of.get(nodes) for nodes in entity] for entity in answered],
        first_difference(problem_words, answer.words, "problem"),
        any(is_empty) and is_empty != [token.is_empty for token in document.tokens],
        [_spans_at(nodes, places, is_empty) for nodes in chain(*answered) if nodes not in number_of],
    )


def _spans_at(nodes: Sequence[Place], places: Sequence[Place], is_empty: Sequence[bool]) -> Spans:
    """Undo `span_places`, for the nodes that the problem has. Empty nodes do not part a span."""
    spans: list[tuple[int, int]] = []
    for node in nodes:
        if (token := bisect_left(places, node)) < len(places) and places[token] == node:
            is_adjacent = spans and all(is_empty[spans[-1][1] + 1 : token])
            spans.append((spans.pop()[0] if is_adjacent else token, token))
    return tuple(spans)


def _match_spans(clusters: list[list[Spans]], problem: Problem) -> Numbered:
    number_of = {spans: number for number, spans in enumerate(_known_spans(problem))}
    return [[number_of.get(spans) for spans in cluster] for cluster in clusters]


def _known_spans(problem: Problem) -> tuple[Spans, ...]:
    if problem.spans is None:
        raise InputError('the problem has no spans: answer in mention numbers, as {"id": ..., "clusters": ...}')
    return problem.spans + (problem.missed_spans or ())


def _empty_nodes(forms: list[str], document: Document) -> list[bool]:
    """Tell which of the problem's tokens are empty nodes: those that the answer has no word for."""
    tokens, answered = document.tokens, words_of(document)
    if len(answered) == len(forms):
        return [False] * len(forms)
    if len(tokens) == len(forms) and all(t.is_empty or t.form == form for t, form in zip(tokens, forms, strict=True)):
        return [token.is_empty for token in tokens]
    is_empty, found = [], 0
    for form in forms:
        is_word = found < len(answered) and form == answered[found]
        is_empty.append(not is_word)
        found += is_word
    if found < len(answered):
        cause = f"it has {len(answered)} words, which are not those of the problem's {len(forms)} tokens"
        difference = first_difference(forms, answered, "problem")
        raise InputError(f"{cause}; {difference}" if difference else cause)
    return is_empty


def _twins(known: list[tuple[Place, ...]], answered: list[tuple[Place, ...]]) -> dict[tuple[Place, ...], int]:
    """Match equal mentions first, and then those that differ in empty nodes alone."""
    number_of = {nodes: number for number, nodes in enumerate(known)}
    twins = {nodes: number_of.pop(nodes) for nodes in answered if nodes in number_of}
    by_words = {overt: number for nodes, number in number_of.items() if (overt := words_only(nodes))}
    for nodes in answered:
        if nodes not in twins and words_only(nodes) in by_words:
            twins[nodes] = by_words.pop(words_only(nodes))
    return twins
