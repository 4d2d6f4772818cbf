"""Which of a problem's mentions an answer's mentions are.

An answer that comes with its text may have other empty nodes (zeros) than the problem, and then counts its tokens
otherwise. So mentions are compared by the `Place` of each node, which counts only the words before it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, chain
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

_Nodes: TypeAlias = tuple[Place, ...]
"""A mention, as the places of its tokens."""


class Match(NamedTuple):
    """A document's clusters in a problem's mention numbers, and how its text differs from the problem's."""

    clusters: Numbered
    difference: str | None  # the first word that is spelled otherwise
    lacks_tokens: bool  # some tokens of the problem are not in the answer, and were taken for empty nodes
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
    if listing.unit == "spans":
        return _without_number(listing.spans(None, "problem"), numbered)
    return [() for number in chain(*numbered) if number is None]


def match_document(document: Document, problem: Problem, aligner: Aligner) -> Match:
    """Number the mentions of a document that has the problem's text, though perhaps other empty nodes."""
    if problem.sentences is None:
        clusters = [[mention.spans for mention in entity.mentions] for entity in document.entities]
        numbered = _match_spans(clusters, problem)
        return Match(numbered, difference=None, lacks_tokens=False, unmatched=_without_number(clusters, numbered))

    known_spans = _known_spans(problem)
    forms = list(chain.from_iterable(problem.sentences))
    answer = Annotation.of(document)
    is_empty = _empty_nodes(forms, document, answer)
    problem_words = [form for form, empty in zip(forms, is_empty, strict=True) if not empty]
    answer = aligner.fit(answer, problem_words)

    # Both sides now count the same words, so their mentions can be compared by their places.
    sentence_starts = set(accumulate(map(len, problem.sentences), initial=0))
    places = token_places(is_empty, sentence_starts)
    known = [span_places(spans, places) for spans in known_spans]
    answered = [[site.nodes for site in entity] for entity in answer.entities]
    number_of = _twins(known, list(chain(*answered)))
    return Match(
        clusters=[[number_of.get(nodes) for nodes in entity] for entity in answered],
        difference=first_difference(problem_words, answer.words, "problem"),
        lacks_tokens=any(is_empty) and is_empty != [token.is_empty for token in document.tokens],
        unmatched=[_spans_at(nodes, places, is_empty) for nodes in chain(*answered) if nodes not in number_of],
    )


def _spans_at(nodes: _Nodes, places: Sequence[Place], is_empty: Sequence[bool]) -> Spans:
    """Undo `span_places`, for the nodes that the problem has. Empty nodes do not part a span."""
    spans: list[tuple[int, int]] = []
    for node in nodes:
        token = bisect_left(places, node)
        if token == len(places) or places[token] != node:
            continue
        continues_last_span = spans and all(is_empty[spans[-1][1] + 1 : token])
        if continues_last_span:
            first, _ = spans[-1]
            spans[-1] = (first, token)
        else:
            spans.append((token, token))
    return tuple(spans)


def _match_spans(clusters: list[list[Spans]], problem: Problem) -> Numbered:
    number_of = {spans: number for number, spans in enumerate(_known_spans(problem))}
    return [[number_of.get(spans) for spans in cluster] for cluster in clusters]


def _without_number(clusters: list[list[Spans]], numbered: Numbered) -> list[Spans]:
    return [spans for spans, number in zip(chain(*clusters), chain(*numbered), strict=True) if number is None]


def _known_spans(problem: Problem) -> tuple[Spans, ...]:
    """Return the spans by mention number: the problem's own, then those that only its key has."""
    if problem.spans is None:
        raise InputError('the problem has no spans: answer in mention numbers, as {"id": ..., "clusters": ...}')
    return problem.spans + (problem.missed_spans or ())


def _empty_nodes(forms: list[str], document: Document, answer: Annotation) -> list[bool]:
    """Tell which of the problem's tokens are empty nodes: those that the answer has no word for."""
    overlaps = None if _is_subsequence(answer.words, forms) else align(answer, forms)
    if overlaps is not None:  # The answer cuts the text into other words.
        covered = set(chain.from_iterable(overlaps))
        return [token not in covered for token in range(len(forms))]
    words = words_of(document)
    if len(words) == len(forms):
        return [False] * len(forms)
    if _has_same_tokens(document, forms):
        return [token.is_empty for token in document.tokens]
    return _skipped(forms, words)


def _is_subsequence(words: Sequence[str], forms: Sequence[str]) -> bool:
    remaining = iter(forms)
    return all(word in remaining for word in words)  # Each `in` goes on from where the last one stopped.


def _has_same_tokens(document: Document, forms: list[str]) -> bool:
    """Tell whether the document has these tokens, however it spells its empty nodes."""
    if len(document.tokens) != len(forms):
        return False
    return all(token.is_empty or token.form == form for token, form in zip(document.tokens, forms, strict=True))


def _skipped(forms: list[str], words: Sequence[str]) -> list[bool]:
    """Find the words among the forms, from left to right, and tell which forms are passed over."""
    is_skipped = []
    found = 0
    for form in forms:
        is_next_word = found < len(words) and form == words[found]
        is_skipped.append(not is_next_word)
        if is_next_word:
            found += 1
    if found < len(words):
        cause = f"it has {len(words)} words, which are not those of the problem's {len(forms)} tokens"
        difference = first_difference(forms, words, "problem")
        raise InputError(f"{cause}; {difference}" if difference else cause)
    return is_skipped


def _twins(known: list[_Nodes], answered: list[_Nodes]) -> dict[_Nodes, int]:
    """Return the number of the known mention that each answered one is. No known mention serves two.

    Equal mentions are matched first, and then those that differ in empty nodes alone.
    """
    unused = {nodes: number for number, nodes in enumerate(known)}
    twins = {}
    for nodes in answered:
        if nodes in unused:
            twins[nodes] = unused.pop(nodes)
    unused_by_words = {words: number for nodes, number in unused.items() if (words := words_only(nodes))}
    for nodes in answered:
        if nodes not in twins and words_only(nodes) in unused_by_words:
            twins[nodes] = unused_by_words.pop(words_only(nodes))
    return twins
