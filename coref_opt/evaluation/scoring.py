"""Scoring a response against a key."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from os import PathLike
from typing import NamedTuple

from msgspec.structs import replace

from coref_opt.corpus.document import Document, is_named
from coref_opt.evaluation.alignment import Aligner
from coref_opt.evaluation.annotation import Annotation
from coref_opt.evaluation.borrowing import with_syntax_of
from coref_opt.evaluation.matching import match_mentions
from coref_opt.evaluation.pairing import by_id, check_words, no_common_id, pair_documents, warn_of_unpaired
from coref_opt.evaluation.places import Site, without_empty_nodes, word_number
from coref_opt.evaluation.responses import Listing, Response, read_response
from coref_opt.metrics.scores import Scores, score_clusters, smallest_entity
from coref_opt.plumbing.collector import collector_paused
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.miscounting import miscounting


class Rules(NamedTuple):
    """The options of `score`."""

    match: str
    singletons: str
    zeros: str

    def check_without_heads(self) -> None:
        if self.match != "exact":
            raise InputError(f"{self.match} match needs documents; clusters alone have no heads")


class Key:
    """A key that is read once, to score any number of responses against."""

    def __init__(self, source: Response, rules: Rules) -> None:
        self._source, self._rules = source, rules
        self._annotations: list[Annotation] = []
        self._listings: list[Listing] = []
        with collector_paused():  # Documents hold no cycles, and the search would take a tenth of the time.
            for document in read_response(source, predicted=False):
                if isinstance(document, Listing):
                    self._listings.append(document)
                else:
                    self._annotations.append(Annotation.of(document))
        if self._annotations and self._listings:
            raise InputError("the key mixes documents with clusters that have no text", *self._listings[0].location)

    def score(self, response: Response) -> dict[str, Scores]:
        """Return the scores of each of the key's documents, by id."""
        path = response if isinstance(response, str | PathLike) else None
        with collector_paused():
            documents = read_response(response)
            if self._listings:
                return self._score_listings([_as_listing(d) for d in self._as_lone(list(documents))], path)
            return self._score_texts([d if isinstance(d, Listing) else Annotation.of(d) for d in documents], path)

    def _as_lone(self, response: list[Document | Listing]) -> list[Document | Listing]:
        """Clusters have no text to find a document by, but one without an id is theirs if there is no other."""
        match self._listings, response:
            case [key], [Document() as document] if not is_named(document):
                return [replace(document, id=key.id)]
        return response

    @cached_property
    def _documents(self) -> dict[str, Document]:
        """Few responses need more than the annotations, so the rest is read again for those."""
        return {d.id: d for d in read_response(self._source, predicted=False) if isinstance(d, Document)}

    def _score_listings(self, response: list[Listing], path: AnyPath | None) -> dict[str, Scores]:
        self._rules.check_without_heads()
        keys = by_id("key", self._listings)
        partners = by_id("response", response).take(keys)
        if response and not partners:
            raise no_common_id(self._listings[0], response[0])
        warn_of_unpaired(keys, [d.id for d in response], {name: d.id for name, d in partners.items()}, path)
        scores = {}
        for name, ours in keys.items():
            theirs = partners.get(name, Listing(name, []))
            if ours.unit and theirs.unit not in (ours.unit, None):
                raise InputError(f"document {name} has {theirs.unit}, but the key {ours.unit}", *theirs.location)
            scores[name] = score_clusters(ours.clusters, theirs.clusters, singletons=self._rules.singletons)
        return scores

    def _score_texts(self, response: list[Annotation | Listing], path: AnyPath | None) -> dict[str, Scores]:
        keys = by_id("key", self._annotations)
        listed = by_id("response", (d for d in response if isinstance(d, Listing))).take(keys)
        match self._annotations, response:
            case [key], [Listing() as listing] if not key.is_named:
                listed = {key.id: listing}
        partners = pair_documents(self._annotations, [d for d in response if isinstance(d, Annotation)])
        if keys and response and not partners and not listed:
            raise no_common_id(self._annotations[0], response[0])
        paired = {name: d.id for side in (partners, listed) for name, d in side.items()}
        warn_of_unpaired(keys, [d.id for d in response], paired, path)
        aligner = Aligner("key")
        fitted = {name: self._fitted(keys[name], document, aligner) for name, document in partners.items()}
        fitted |= {name: self._with_text(self._documents[name], listing) for name, listing in listed.items()}
        aligner.warn()
        _warn_of_doubtful_modes(self._annotations, list(fitted.values()), self._rules.match, path)
        if doubt := miscounting((_word_spans(keys[name]), _word_spans(document)) for name, document in fitted.items()):
            warn(doubt, path)
        return {name: _score_document(ours, fitted.get(name), self._rules) for name, ours in keys.items()}

    def _fitted(self, key: Annotation, response: Annotation, aligner: Aligner) -> Annotation:
        """Return the response on the key's words, and with the key's syntax if it can have none of its own."""
        if response.text != key.text:
            response = aligner.fit(response, key.words)
            check_words(key, response)
        if response.has_columns or not (self._rules.match == "head" or response.has_empty_nodes):
            return response
        return replace(response, entities=with_syntax_of(self._documents[key.id], response.entities), names_heads=True)

    def _with_text(self, key: Document, listing: Listing) -> Annotation:
        with naming_document(listing.id, *listing.location):
            if listing.unit not in ("spans", None):
                raise InputError(f"mention {listing.unit} belong to a problem: give its file as the key, or give spans")
            response = key.with_entities(listing.spans(len(key.tokens), "key"))
        return replace(Annotation.of(response), names_heads=True)


def _as_listing(document: Document | Listing) -> Listing:
    if isinstance(document, Listing):
        return document
    clusters = [[m.spans if m.spans[1:] else m.spans[0] for m in entity.mentions] for entity in document.entities]
    return Listing(document.id, clusters, Annotation.of(document).location)


def _score_document(key: Annotation, response: Annotation | None, rules: Rules) -> Scores:
    # Singletons go before mentions are matched, so that they take no other mention's twin.
    ours = _counted(key, rules.singletons)
    if response is None:
        return score_clusters(ours, [])
    theirs = _counted(response, rules.singletons)
    if key.can_have_empty_nodes != response.can_have_empty_nodes:
        ours, theirs = without_empty_nodes(ours), without_empty_nodes(theirs)
    twins = match_mentions(chain.from_iterable(ours), chain.from_iterable(theirs), rules.match, rules.zeros)
    # A mention without a twin can still equal a key mention that was given to another, so it is wrapped.
    return score_clusters(ours, [[twins.get(site) or (site,) for site in entity] for entity in theirs])


def _word_spans(document: Annotation) -> Iterator[list[tuple[int, int]]]:
    return ([(word_number(site.nodes[0]), word_number(site.nodes[-1]))] for site in chain(*document.entities))


def _counted(document: Annotation, singletons: str) -> list[list[Site]]:
    smallest = smallest_entity(singletons)
    return [entity for entity in document.entities if len(entity) >= smallest]


def _warn_of_doubtful_modes(
    key: Sequence[Annotation], response: Sequence[Annotation], match: str, path: AnyPath | None
) -> None:
    for side, documents, place in (("key", key, None), ("response", response, path)):
        needs_heads = match == "head" or (match, side) == ("partial", "key")
        if not any(document.entities for document in documents):
            warn(f"the {side} has no mentions, so every score is 0", place)
        elif needs_heads and not any(document.names_heads for document in documents):
            warn(
                f"the {side} names no heads: they come from its trees or, without any, are guessed from "
                "its words, where the CorefUD scorer would take each mention's first word",
                place,
            )
    if any(d.has_empty_nodes for d in key) != any(d.has_empty_nodes for d in response):
        warn("only one of key and response has empty nodes; mentions on them may find no match", path)
