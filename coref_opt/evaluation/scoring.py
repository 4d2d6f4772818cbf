"""Scoring a response against a key."""

from __future__ import annotations

import gc
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from typing import Any, TypeAlias

from coref_opt.corpus.document import Document
from coref_opt.corpus.files import read_corpus
from coref_opt.errors import InputError, check_choice, warn
from coref_opt.evaluation.annotation import Annotation
from coref_opt.evaluation.matching import MATCHES, ZEROS, match_mentions
from coref_opt.evaluation.pairing import check_words, pair_documents
from coref_opt.evaluation.places import Site, without_empty_nodes
from coref_opt.metrics.scores import SINGLETONS, Scores, score_clusters, smallest_entity
from coref_opt.textfile import AnyPath

Scorable: TypeAlias = AnyPath | Document | Iterable[AnyPath | Document] | Iterable[Iterable[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class CorpusScores(Scores):
    """The sum of the scores in `documents`, which are by id."""

    documents: Mapping[str, Scores] = field(default_factory=dict)


def score(
    key: Scorable, response: Scorable, *, match: str = "exact", singletons: str = "keep", zeros: str = "dependent"
) -> CorpusScores:
    """Score `response` against `key`. Both are files, folders or documents, or both are lists of clusters.

    Documents are paired by id. A cluster lists its mentions, as numbers, spans or any values that can be equal.

    - `match`: a response mention is a key mention if it has the same tokens ("exact"), lies within it and holds its
      head ("partial"), or has the same head ("head").
    - `singletons`: "keep" or "drop" entities of one mention, on both sides.
    - `zeros`: mentions on empty nodes match by their parents ("dependent"), or by position ("linear").

    The defaults give scorer.pl's figures; `match="head", singletons="drop"` gives the CorefUD scorer's.

    The result has `muc`, `bcub`, `ceafm`, `ceafe`, `blanc`, `lea` and `mentions`, each with `recall`, `precision` and
    `f1` as fractions; `conll`, a mean of F-scores; `to_dict()`; and `documents`, with the same for each id.

    >>> score([[0, 1, 2], [3, 4]], [[0, 1, 2, 3, 4]]).muc.precision
    0.75
    """
    check_choice("match", match, MATCHES)
    check_choice("singletons", singletons, SINGLETONS)
    check_choice("zeros", zeros, ZEROS)
    keys, responses = _members("key", key), _members("response", response)
    kinds = {isinstance(member, str | PathLike | Document) for member in keys + responses}
    if kinds == {True}:
        with _collector_paused():
            documents = _score_corpus(
                _annotations(keys, predicted=False), _annotations(responses, predicted=True), match, singletons, zeros
            )
    elif True in kinds:
        raise InputError("key and response must both be files or documents, or both be clusters")
    elif match != "exact":
        raise InputError(f"{match} match needs documents; clusters alone have no heads")
    else:
        documents = {"": score_clusters(_clusters(keys), _clusters(responses), singletons=singletons)}
    return CorpusScores(**vars(sum(documents.values(), Scores())), documents=documents)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Documents hold no cycles, and the search for some would take a tenth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _score_corpus(
    key: list[Annotation], response: list[Annotation], match: str, singletons: str, zeros: str
) -> dict[str, Scores]:
    pairs = pair_documents(key, response)
    _warn_of_doubtful_modes(key, response, match)
    return {ours.id: _score_document(ours, theirs, match, singletons, zeros) for ours, theirs in pairs}


def _score_document(key: Annotation, response: Annotation | None, match: str, singletons: str, zeros: str) -> Scores:
    # Singletons go before mentions are matched, so that they take no other mention's twin.
    ours = _counted(key, singletons)
    if response is None:
        return score_clusters(ours, [])
    check_words(key, response)
    theirs = _counted(response, singletons)
    if key.can_have_empty_nodes != response.can_have_empty_nodes:
        ours, theirs = without_empty_nodes(ours), without_empty_nodes(theirs)
    twins = match_mentions(chain.from_iterable(ours), chain.from_iterable(theirs), match, zeros)
    # A mention without a twin can still equal a key mention that was given to another, so it is wrapped.
    return score_clusters(ours, [[twins.get(site) or (site,) for site in entity] for entity in theirs])


def _counted(document: Annotation, singletons: str) -> list[list[Site]]:
    smallest = smallest_entity(singletons)
    return [entity for entity in document.entities if len(entity) >= smallest]


def _warn_of_doubtful_modes(key: list[Annotation], response: list[Annotation], match: str) -> None:
    for side, documents in (("key", key), ("response", response)):
        needs_heads = match == "head" or (match, side) == ("partial", "key")
        if not any(document.entities for document in documents):
            warn(f"the {side} has no mentions, so every score is 0")
        elif needs_heads and not any(document.names_heads for document in documents):
            warn(
                f"the {side} names no heads: they come from its trees or, without any, are guessed from "
                "its words, where the CorefUD scorer would take each mention's first word"
            )
    if any(d.has_empty_nodes for d in key) != any(d.has_empty_nodes for d in response):
        warn("only one of key and response has empty nodes; mentions on them may find no match")


def _members(side: str, source: Scorable) -> list[Any]:
    if isinstance(source, str | PathLike | Document):
        return [source]
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"the {side} must be a path, documents or clusters, not {type(source).__name__}")
    return list(source)


def _annotations(members: list[AnyPath | Document], *, predicted: bool) -> list[Annotation]:
    documents = [member for member in members if isinstance(member, Document)]
    paths = [member for member in members if not isinstance(member, Document)]
    return list(map(Annotation.of, chain(documents, read_corpus(*paths, predicted=predicted))))


def _clusters(members: list[Any]) -> list[list[Hashable]]:
    for member in members:
        if not isinstance(member, Iterable):
            raise InputError(f"a cluster must be a list of mentions, not {member!r}")
    return [[_hashable(mention) for mention in cluster] for cluster in members]


def _hashable(mention: Any) -> Hashable:
    """Return a span that came as a list or an array, and a number that came as a tensor, as plain values."""
    plain = mention.tolist() if hasattr(mention, "tolist") else mention
    return tuple(map(_hashable, plain)) if isinstance(plain, list | tuple) else plain
