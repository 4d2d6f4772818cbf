"""What a label table holds, and how its rows are matched to documents and to the names of mentions.

A table of scores names a mention `id`, `source:id` or `document:id`. A label table has those in separate columns, so
its rows have several possible *namings*. The one that the other side uses is taken.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from coref_opt.evaluation.pairing import ById
from coref_opt.evaluation.responses import Listing
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.limits import MAX_MENTIONS
from coref_opt.tabular.spellings import doubt_spellings


class Labels(NamedTuple):
    """One document's mentions, each with the label of its cluster. An empty label means that it has none."""

    label_of: dict[str, str]  # by name
    line_of: dict[str, int | None]
    path: AnyPath | None

    @property
    def labelled(self) -> set[str]:
        return {name for name, label in self.label_of.items() if label}

    def clusters(self) -> list[list[str]]:
        """Return the clusters of the mentions that have a label, in an order that the rows' order does not change."""
        members: dict[str, list[str]] = {}
        for name in sorted(self.labelled):
            members.setdefault(self.label_of[name], []).append(name)
        return list(members.values())

    def numbers(self, problem_id: str) -> dict[str, int]:
        """Read the names as mention numbers, for a problem that has no names."""
        for name, line in self.line_of.items():
            is_number = name.isascii() and name.isdecimal() and (name == "0" or not name.startswith("0"))
            if not is_number or float(name) >= MAX_MENTIONS:
                cause = f"the problem {problem_id} has no names, so an id must be a mention's number, not {name[:40]!r}"
                raise InputError(cause, self.path, line)
        return {name: int(name) for name in self.label_of}

    def check_overlap(self, names: Collection[str], other_side: str) -> None:
        """Refuse labels of which none is for one of these names. Warn of an id that just misses one."""
        if names and self.label_of and self.label_of.keys().isdisjoint(names):
            own = next(iter(self.label_of))
            cause = f"no id in common: this table has {own!r}, the {other_side} {next(iter(names))!r}"
            raise InputError(cause, self.path, self.line_of[own])
        known = set(names)
        only_there = [(name, None) for name in names if name not in self.label_of]
        only_here = [(name, line) for name, line in self.line_of.items() if name not in known]
        if only_there and only_here:
            doubt_spellings("ids", [*only_there, *only_here], self.path)


@dataclass(frozen=True)
class LabelTable:
    """The columns of a label table."""

    path: AnyPath | None
    name: str  # the document's id if there is no column for it
    lines: Sequence[int | None]
    ids: list[str]
    labels: list[str]
    sources: list[str] | None = None
    documents: list[str] | None = None
    header: Sequence[str] = ()

    @classmethod
    def of_listings(cls, listings: Sequence[Listing]) -> LabelTable:
        """Return the table of clusters that list their mentions by name or by number."""
        rows = [
            (listing, str(mention), f"{listing.id} {number}")
            for listing in listings
            for number, cluster in enumerate(listing.clusters)
            for mention in cluster
        ]
        return cls(
            path=listings[0].location[0] if listings else None,
            name="",
            lines=[listing.location[1] for listing, _, _ in rows],
            ids=[name for _, name, _ in rows],
            labels=[label for _, _, label in rows],
            documents=[listing.id for listing, _, _ in rows],
        )

    @property
    def document_ids(self) -> list[str]:
        return list(dict.fromkeys(self.documents or [self.name]))

    @property
    def is_lone(self) -> bool:
        return len(self.document_ids) == 1

    def by_document(self) -> ById[Labels]:
        """Return each document's labels. A label means nothing beyond its document."""
        rows_of: dict[str, list[int]] = {name: [] for name in self.document_ids}
        for row, document in enumerate(self.documents or [self.name] * len(self.ids)):
            rows_of[document].append(row)
        names = self.own_naming()
        return ById((document, self._labels(names, rows)) for document, rows in rows_of.items())

    def as_one(self, naming: Sequence[str]) -> Labels:
        """Return all rows as one document, under one of the `namings`."""
        return self._labels(naming, range(len(naming)))

    def namings(self) -> list[list[str]]:
        """Return the ways to name the rows, the fullest first."""
        namings = [self.own_naming(), self.ids] if self.sources else [self.ids]
        if self.documents:
            return [*(_qualified(self.documents, naming) for naming in namings), *namings]
        return namings

    def stands_for(self, document_id: str, names: Collection[str] | None) -> bool:
        """Tell whether the whole table is about this lone document, and does not just have it among several."""
        if self.documents is None or self.is_lone:
            return True
        if not names:
            return False
        is_qualified_by_document = not set(names).isdisjoint(_qualified(self.documents, self.ids))
        return is_qualified_by_document or ById(dict.fromkeys(self.documents)).resolve(document_id) is None

    def as_one_like(self, names: Collection[str] | None) -> Labels:
        """Return all rows as one document, under the fullest naming that has any of these names."""
        known = set(names or ())
        fitting = (naming for naming in self.namings() if not known.isdisjoint(naming))
        return self.as_one(next(fitting, self.own_naming()))

    def check_has_documents(self, other_side: str) -> None:
        """Refuse a table without documents, where the other side has several."""
        if self.documents is None:
            raise InputError(
                f"there are several documents in the {other_side}, so this table needs a column named document",
                self.path,
            )

    def doubt_clusters_across_documents(self) -> None:
        """Warn of a label in several documents. If one is in all of them, each document just counts from the start."""
        if self.documents is None:
            return
        documents_with = Counter(label for label, _ in set(zip(self.labels, self.documents, strict=True)) if label)
        label = max(filter(None, self.labels), key=documents_with.__getitem__, default="")
        if 1 < documents_with[label] < len(self.document_ids):
            cause = f"the label {label!r} is in {documents_with[label]} documents, but each is scored by itself"
            warn(f"{cause}; for clusters across documents, rename the column of documents to source", self.path)

    def own_naming(self) -> list[str]:
        return _qualified(self.sources, self.ids) if self.sources else self.ids

    def _labels(self, names: Sequence[str], rows: Iterable[int]) -> Labels:
        first_row: dict[str, int] = {}
        for row in rows:
            first = first_row.setdefault(names[row], row)
            if first != row:
                self._check_repetition(names[row], first, row)
        label_of = {name: self.labels[row] for name, row in first_row.items()}
        line_of = {name: self.lines[row] for name, row in first_row.items()}
        return Labels(label_of, line_of, self.path)

    def _check_repetition(self, name: str, first: int, row: int) -> None:
        """A row may stand twice, but a name may not stand for two mentions, nor have two labels."""
        for role, column in (("source", self.sources), ("document", self.documents)):
            if column and column[first] != column[row]:
                cause = f"the id {name!r} is in the {role}s {column[first]!r} and {column[row]!r}"
                raise InputError(f"{cause}, but the other side's ids name no such {role}", self.path, self.lines[row])
        if self.labels[first] != self.labels[row]:
            cause = f"the id {name!r} is in two clusters, {self.labels[first]!r} and {self.labels[row]!r}"
            raise InputError(cause, self.path, self.lines[row])


def warn_of_unlabelled(names: Sequence[str], path: AnyPath | None) -> None:
    if names:
        ids = "1 id" if len(names) == 1 else f"{len(names):,} ids"
        warn(f"the F-scores leave out {ids} that the key does not label, such as {names[0]!r}", path)


def _qualified(prefixes: Sequence[str], names: Sequence[str]) -> list[str]:
    return [f"{prefix}:{name}" for prefix, name in zip(prefixes, names, strict=True)]
