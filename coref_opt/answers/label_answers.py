"""Answers that come as a label table."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable

from coref_opt.answers.answers import Answer, Answers
from coref_opt.answers.labels import Labels, LabelTable
from coref_opt.evaluation.pairing import ById
from coref_opt.evaluation.responses import Listing
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.problem import Problem


class LabelAnswers(Answers):
    """What the ids of a table mean depends on the problem, so each document is listed anew when its problem comes."""

    def __init__(self, table: LabelTable) -> None:
        self._table = table
        self._labels = table.by_document()
        self._has_lone_problem = False
        super().__init__(table.path, (_listing(name, labels) for name, labels in self._labels.items()))

    @property
    def given_ids(self) -> list[str]:
        """A lone document matches any other, so its id does not count."""
        return [] if self._table.is_lone else self._table.document_ids

    def pair_lone(self, problem_ids: Collection[str], files: Iterable[AnyPath] = ()) -> None:
        self._has_lone_problem = len(problem_ids) == 1
        if not self._has_lone_problem:
            self._table.check_has_documents("problems")

    def digest(self) -> str:
        table = self._table
        return hashlib.sha256(repr((table.documents, table.sources, table.ids, table.labels)).encode()).hexdigest()

    def for_problem(self, problem: Problem) -> Answer | None:
        """Leave out the ids that the problem lacks. Its key lacks them too, so they are not scored."""
        listing = self.document_for(problem)
        if isinstance(listing, Listing) and problem.names is not None:
            labels = self._labels[listing.id]
            labels.check_overlap(problem.names, "problem")
            unknown = labels.label_of.keys() - problem.names
            self._documents[listing.id] = _listing(listing.id, labels, left_out=unknown)
            if unknown:
                ids = f"{len(unknown):,} of its ids, such as {min(unknown)!r}"
                warn(
                    f"left out of the cost and the F-scores, as the problem {problem.id} and its key lack them: {ids}",
                    self.path,
                )
        return super().for_problem(problem)

    def _find(self, problem: Problem) -> str | None:
        if self._has_lone_problem and self._table.stands_for(problem.id, problem.names):
            whole = self._table.as_one_like(problem.names)
            self._labels = ById({problem.id: whole})
            self._documents = self._named = ById({problem.id: _listing(problem.id, whole)})
        name = self._labels.resolve(problem.id)
        if name is not None and problem.mentions and problem.names is None:
            number_of = self._labels[name].numbers(problem.id)
            numbered = [[number_of[own] for own in cluster] for cluster in self._labels[name].clusters()]
            self._documents[name] = Listing(name, numbered, (self.path, None))
        return name


def _listing(document_id: str, labels: Labels, left_out: Collection[str] = ()) -> Listing:
    """A mention without a label is alone in its cluster."""
    alone = [[name] for name, label in labels.label_of.items() if not label]
    clusters = ([name for name in cluster if name not in left_out] for cluster in [*labels.clusters(), *alone])
    return Listing(document_id, [cluster for cluster in clusters if cluster], (labels.path, None))
