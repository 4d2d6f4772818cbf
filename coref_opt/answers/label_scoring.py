"""Scoring where key or response is a label table, and there is no problem between them."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from coref_opt.answers.labels import Labels, LabelTable, warn_of_unlabelled
from coref_opt.evaluation.pairing import name_documents
from coref_opt.evaluation.responses import Listing, Response, read_response
from coref_opt.plumbing.errors import InputError, warn


class Sides(NamedTuple):
    """The clusters of one document's key and response, over the same mentions: those that the key labels."""

    key: list[list[str]]
    response: list[list[str]]


def as_label_table(source: Response, table: LabelTable, *, is_key: bool) -> LabelTable:
    """Read the side that stands opposite `table`, and is not a table itself."""
    listings = []
    for document in read_response(source, predicted=not is_key):
        if not isinstance(document, Listing) or document.unit == "spans":
            side = "key" if is_key else "response"
            cause = f"this table knows mentions by id, but the {side} by their tokens"
            raise InputError(f"{cause}: as the key, give a problem file that has both names and spans", table.path)
        listings.append(document)
    return LabelTable.of_listings(listings)


def paired_clusters(key: LabelTable, response: LabelTable) -> dict[str, Sides]:
    """Return both sides of each of the key's documents. An id that the response lacks is alone in its cluster."""
    if not any(key.labels):
        raise InputError("no id has a cluster, so this table cannot be the key", key.path)
    sides = {}
    unlabelled: list[str] = []
    for document, (ours, theirs) in _paired_labels(key, response).items():
        labelled = ours.labelled
        unlabelled += [name for name in theirs.label_of if name not in labelled]
        remains = ([name for name in cluster if name in labelled] for cluster in theirs.clusters())
        alone = [[name] for name in sorted(labelled - theirs.labelled)]
        sides[document] = Sides(ours.clusters(), [*filter(None, remains), *alone])
    warn_of_unlabelled(unlabelled, response.path)
    return sides


def _paired_labels(key: LabelTable, response: LabelTable) -> dict[str, tuple[Labels, Labels]]:
    if _are_one_document(key, response):
        ours, theirs = _as_one(key, response)
        theirs.check_overlap(ours.label_of, "key")
        [name] = (key if key.is_lone else response).document_ids
        return {name: (ours, theirs)}

    keys = key.by_document()
    responses = response.by_document()
    partners = responses.take(keys)
    if not partners:
        cause = f"the key begins with {next(iter(keys))!r}, the response with {next(iter(responses))!r}"
        raise InputError(f"no document id in common: {cause}", response.path)
    for name, partner in partners.items():
        partner.check_overlap(keys[name].label_of, "key")
    if missing := [name for name in keys if name not in partners]:
        warn(f"the response lacks {name_documents(missing)}, which counts against recall", response.path)
    if responses:
        warn(f"the key lacks {name_documents(list(responses))}, which is not scored", response.path)
    key.doubt_clusters_across_documents()
    nothing = Labels({}, {}, response.path)
    return {name: (own, partners.get(name, nothing)) for name, own in keys.items()}


def _are_one_document(key: LabelTable, response: LabelTable) -> bool:
    """Tell whether one side is a lone document that stands for all of the other."""
    for lone, other in ((key, response), (response, key)):
        if lone.is_lone:
            [name] = lone.document_ids
            return other.is_lone or lone.documents is None or other.stands_for(name, lone.own_naming())
    return False


def _as_one(key: LabelTable, response: LabelTable) -> tuple[Labels, Labels]:
    """Name both sides in the fullest way under which they share an id."""
    for ours, theirs in product(key.namings(), response.namings()):
        if not set(ours).isdisjoint(theirs):
            return key.as_one(ours), response.as_one(theirs)
    return key.as_one(key.own_naming()), response.as_one(response.own_naming())
