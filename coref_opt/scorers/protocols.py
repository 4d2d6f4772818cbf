"""What a pair scorer and a mention detector have to provide."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from coref_opt.corpus.document import Document, Mention
from coref_opt.linguistics.discourse import Discourse
from coref_opt.problem.arrays import Flags, Floats, Ints

Instances = TypeVar("Instances")

NO_ENTITY = -1

Labeller: TypeAlias = Callable[[Document, Discourse], list[bool]]
"""Tells for each phrase of the discourse whether it corefers with something in the document's key."""


@dataclass(frozen=True, kw_only=True)
class Settings(Protocol):
    """The flags of a `Setup` that a learner may read."""

    candidates: str
    window: int
    k: int
    language: str
    unified: bool
    gender_file: str
    semantic: bool


class Example(NamedTuple):
    """A training document. The answer is kept apart from all that features may read."""

    discourse: Discourse
    entity_of: Ints  # by mention; NO_ENTITY for one that corefers with nothing

    def corefer(self, left: Ints, right: Ints) -> Flags:
        entity = self.entity_of[left]
        corefer: Flags = (entity == self.entity_of[right]) & (entity != NO_ENTITY)
        return corefer


class ScoredPairs(NamedTuple):
    """Mention `left[k]` stands before `right[k]`, and corefers with it with probability `p[k]`."""

    left: Ints
    right: Ints
    p: Floats
    must_link: Ints = np.empty((0, 2), np.int64)
    logits: Floats | None = None  # those of a ranking model, of which `p` is the sigmoid

    def as_fields(self) -> dict[str, Any]:
        """Return the scores as keywords of `Problem`. Costs are millionths, so more digits would only fill the file."""
        scores = (self.p if self.logits is None else self.logits).astype(np.float64).round(6)
        rows = np.column_stack([self.left, self.right, scores])
        return {"pairs": rows} if self.logits is None else {"logits": rows, "default_objective": "ranking"}


NO_PAIRS = ScoredPairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


class Scorer(Protocol[Instances]):
    """Learns from documents which pairs of mentions corefer."""

    @classmethod
    def instances(cls, example: Example, settings: Settings) -> Instances:
        """Return what there is to learn from one document. The folds of a cross-validation share it."""

    @classmethod
    def fit(cls, instances: Sequence[Instances], settings: Settings) -> Self: ...

    def score(self, discourse: Discourse) -> ScoredPairs: ...

    def score_each(self, discourses: Iterable[Discourse]) -> Iterator[ScoredPairs]:
        """Score one document after another. A scorer that is costly to start may read ahead."""
        return map(self.score, discourses)

    def to_data(self) -> dict[str, Any]:
        """Return what was learnt as plain data that JSON can hold."""

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self: ...


class MentionDetector(Protocol):
    """Learns from documents which phrases are mentions."""

    @classmethod
    def fit(cls, documents: Sequence[Document], coreferent: Labeller, settings: Settings) -> Self: ...

    def detect(self, document: Document) -> list[Mention]:
        """Return the mentions of a document, which comes without its entities."""

    def to_data(self) -> dict[str, Any]:
        """Return what was learnt as plain data that JSON can hold."""

    @classmethod
    def from_data(cls, data: dict[str, Any], settings: Settings) -> Self: ...
