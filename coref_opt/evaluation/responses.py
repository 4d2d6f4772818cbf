"""Reading a system's answer, in whatever form it is given. Every command reads it here."""

from __future__ import annotations

import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from coref_opt.corpus.document import Document, Spans
from coref_opt.corpus.files import corpus_format, read_corpus
from coref_opt.corpus.json.layouts import NAME_FIELDS, USUAL, unread_coreference
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.jsonlines import read_objects, starts_json
from coref_opt.plumbing.textfile import AnyPath, first_line
from coref_opt.tabular.frames import DataFrame

Response: TypeAlias = (
    AnyPath | Document | Iterable[AnyPath | Document] | Mapping[str, Iterable[Iterable[Any]]] | DataFrame
)

MAX_NUMBER = 2**31


class Listing(NamedTuple):
    """One document's clusters without its text: of mention numbers, of names or of token spans."""

    id: str
    clusters: list[list[Any]]
    location: tuple[AnyPath | None, int | None] = (None, None)

    @property
    def unit(self) -> str | None:
        if not self.clusters:
            return None
        first = self.clusters[0][0]
        return "spans" if isinstance(first, tuple) else "names" if isinstance(first, str) else "numbers"

    def spans(self, tokens: int | None, side: str) -> list[list[Spans]]:
        """Return the mentions as spans, having checked them against the tokens of the other `side`."""
        from coref_opt.problem.validation import token_ranges

        spans = [list(token_ranges("clusters", cluster, MAX_NUMBER)) for cluster in self.clusters]
        last = max((end for mention in chain.from_iterable(spans) for _, end in mention), default=-1)
        if tokens is not None and last >= tokens:
            raise InputError(f"a mention ends at token {last}, but the {side} has {tokens} tokens")
        return spans


def read_response(source: Response, *, predicted: bool = True) -> Iterator[Document | Listing]:
    """Yield the documents of files, folders, documents or `{id: clusters}`. A key is read without `predicted`."""
    if isinstance(source, Mapping):
        yield from (_listing(name, clusters, None, None) for name, clusters in source.items())
        return
    corpora = []
    for member in source if isinstance(source, Iterable) and not isinstance(source, str) else [source]:
        if isinstance(member, Document):
            yield member
        elif not isinstance(member, str | PathLike):
            raise InputError(f"expected a path, documents or {{id: clusters}}, found {reprlib.repr(member)}")
        elif Path(member).is_file() and starts_json(first_line(member)[1]) and not corpus_format(member):
            yield from _read_listings(member, predicted)
        else:
            corpora.append(member)
    yield from read_corpus(*corpora, predicted=predicted)


def plain_clusters(clusters: Any) -> list[list[Hashable]]:
    """Return the clusters that are not empty, with spans as tuples, and arrays and tensors as plain values."""
    return [mentions for cluster in _members(clusters) if (mentions := list(map(_plain, _members(cluster))))]


def _members(value: Any) -> Iterable[Any]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"a cluster must be a list of mentions: expected a list, found {reprlib.repr(value)}")
    return value


def _plain(mention: Any) -> Hashable:
    value = mention.tolist() if hasattr(mention, "tolist") else mention
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if not isinstance(value, Hashable):
        raise InputError(f"expected a number, a name or a span as a mention, found {reprlib.repr(value)}")
    return value


def _read_listings(path: AnyPath, predicted: bool) -> Iterator[Listing]:
    line_of: dict[str, int] = {}
    for line, fields in read_objects(path):
        for name, clusters in _entries(fields, predicted, path, line):
            listing = _listing(name, clusters, path, line)
            if listing.id in line_of:
                raise InputError(f"duplicate id {listing.id!r}, first used on line {line_of[listing.id]}", path, line)
            line_of[listing.id] = line
            yield listing


def _entries(fields: dict[str, Any], predicted: bool, path: AnyPath, line: int) -> Iterable[tuple[Any, Any]]:
    """Return the id and clusters of one document or, of `{id: clusters}`, of each."""
    name = next((fields[key] for key in ("id", *NAME_FIELDS) if fields.get(key) is not None), None)
    field = next((key for key in (USUAL if predicted else USUAL[::-1]) if fields.get(key) is not None), None)
    if name is None and field is None and fields and all(map(_is_list_of_lists, fields.values())):
        return fields.items()
    if name is None or field is None:
        missing = f"the field {'id' if name is None else 'clusters'!r} is missing"
        raise InputError(f"{missing}, and these are no known system's fields: {', '.join(fields):.200}", path, line)
    # A problem may be given back with clusters, and its spans have their shape.
    if predicted and field == "clusters" and (others := unread_coreference(fields, (*USUAL, "spans", "missed_spans"))):
        warn(f"coreference is read from {' or '.join(USUAL)}, not {', '.join(others)}", path)
    return [(name, fields[field])]


def _is_list_of_lists(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, list) for item in value)


def _listing(name: Any, clusters: Any, path: AnyPath | None, line: int | None) -> Listing:
    if isinstance(name, bool) or not isinstance(name, str | int):
        raise InputError(f"id: expected a string, found {reprlib.repr(name)}", path, line)
    with naming_document(str(name), path, line):
        listing = Listing(str(name), plain_clusters(clusters), (path, line))
        seen = set()
        for mention in chain.from_iterable(listing.clusters):
            if mention in seen:
                raise InputError(f"mention {list(mention) if type(mention) is tuple else mention!r} is listed twice")
            seen.add(mention)
    return listing
