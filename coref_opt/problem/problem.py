"""The one representation that all solvers share."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

from coref_opt.errors import InputError, check_choice
from coref_opt.problem import constraints, objectives, pricing, validation
from coref_opt.problem.arrays import Ints

Rows: TypeAlias = Iterable[Iterable[float]]
Clusters: TypeAlias = Iterable[Iterable[int]]

FORMAT_VERSION = 1


class Problem:
    """Mentions numbered from 0, scores on some of their pairs, and constraints.

    The keywords are the fields of a problem file. Treat a problem as immutable.

    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)])
    >>> problem.cost([[0, 1], [2]])
    0.9
    >>> problem.is_consistent([[0, 1, 2]])
    False
    """

    def __init__(
        self,
        mentions: int,
        *,
        pairs: Rows | None = None,
        weights: Rows | None = None,
        exclusive: Clusters = (),
        agree: Mapping[str, Iterable[Any]] | None = None,
        must_link: Clusters = (),
        needs: Iterable[Sequence[Any]] = (),
        gold: Clusters | None = None,
        texts: Iterable[str] | None = None,
        sentences: Iterable[Iterable[str]] | None = None,
        spans: Iterable[Clusters] | None = None,
        missed_spans: Iterable[Clusters] | None = None,
        id: str = "",
        version: int = FORMAT_VERSION,
        objective: str = "positive",
        threshold: float = 0.5,
    ) -> None:
        if isinstance(version, str | bool):
            raise InputError(f"version: expected a number, found {version!r}")
        if version != FORMAT_VERSION:
            raise InputError(f"unknown version {version!r}: this release reads version {FORMAT_VERSION}")
        if (pairs is None) == (weights is None):
            raise InputError("a problem needs exactly one of pairs and weights")
        self.id = validation.string("id", id)
        self.mentions = size = validation.index("mentions", mentions, validation.MAX_MENTIONS + 1, "count")
        self.has_weights = pairs is None
        field, rows = ("weights", weights) if self.has_weights else ("pairs", pairs)
        self._ends, self._scores = validation.scored_pairs(field, rows, size)

        self.agree = constraints.agree_columns({} if agree is None else agree, size)
        self.needs = constraints.need_list(needs, size)
        self.constraints = constraints.Constraints(
            validation.mention_pairs("exclusive", exclusive, size),
            validation.mention_pairs("must_link", must_link, size),
            constraints.encode_agreement(self.agree, size),
            constraints.encode_needs(self.needs, self._ends, size),
        )
        self.gold = None if gold is None else validation.disjoint_clusters("gold", gold, 2**31)
        self._describe(texts, sentences, spans, missed_spans)
        self._price(objective, threshold)

    @cached_property
    def pairs(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, p)` with i < j and p as given, or None if the problem has weights."""
        return None if self.has_weights else self._rows()

    @cached_property
    def weights(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, w)` with i < j, or None if the problem has probabilities."""
        return self._rows() if self.has_weights else None

    @cached_property
    def exclusive(self) -> tuple[tuple[int, int], ...]:
        return _tuples(self.constraints.exclusive)

    @cached_property
    def must_link(self) -> tuple[tuple[int, int], ...]:
        return _tuples(self.constraints.must_link)

    def cost(self, clusters: Clusters) -> float:
        """Return the cost of `clusters`, consistent or not. A mention left out is a singleton."""
        return self.price(clusters).units / objectives.UNITS

    def is_consistent(self, clusters: Clusters) -> bool:
        """Tell whether `clusters` keep every constraint."""
        return self.price(clusters).violation is None

    def price(self, clusters: Clusters) -> pricing.Price:
        """Return the cost of `clusters` in millionths and the first constraint that they break."""
        labels = pricing.labels_of(clusters, self.mentions)
        return pricing.price(self.edges, self.constraints, list(self.agree), labels)

    def with_objective(self, objective: str | None = None, threshold: float | None = None) -> Problem:
        """Return this problem under another objective, another threshold, or both."""
        changed = copy.copy(self)
        changed._price(
            self.objective if objective is None else objective,
            self.threshold if threshold is None else threshold,
        )
        return changed

    def replace(self, **changes: Any) -> Problem:
        """Return a problem with these keywords of the constructor changed and the others kept."""
        return Problem(**{**self.fields(), "objective": self.objective, "threshold": self.threshold, **changes})

    def fields(self) -> dict[str, Any]:
        """Return what a problem file holds of this problem."""
        agree = {
            attribute: [entry[0] if entry and len(entry) == 1 else entry for entry in column]
            for attribute, column in self.agree.items()
        }
        fields = {
            "version": FORMAT_VERSION,
            "id": self.id or None,
            "mentions": self.mentions,
            "weights" if self.has_weights else "pairs": self._rows(),
            "exclusive": self.exclusive or None,
            "agree": agree or None,
            "must_link": self.must_link or None,
            "needs": self.needs or None,
            "gold": self.gold,
            "texts": self.texts,
            "sentences": self.sentences,
            "spans": self.spans,
            "missed_spans": self.missed_spans,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Problem):
            return NotImplemented
        same_pricing = (self.objective, self.threshold) == (other.objective, other.threshold)
        return same_pricing and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash((self.id, self.mentions, len(self._scores)))

    def __repr__(self) -> str:
        pricing = "weights" if self.has_weights else f"pairs, {self.objective}"
        return f"<Problem {self.id!r}: {self.mentions} mentions, {len(self._scores)} {pricing}>"

    def _rows(self) -> tuple[tuple[int, int, float], ...]:
        return tuple(zip(self.edges.left.tolist(), self.edges.right.tolist(), self._scores.tolist(), strict=True))

    def _describe(self, texts: Any, sentences: Any, spans: Any, missed_spans: Any) -> None:
        self.texts = None if texts is None else validation.strings("texts", texts)
        self.sentences = None
        tokens = 2**31
        if sentences is not None:
            self.sentences = tuple(validation.strings("sentences", s) for s in validation.items("sentences", sentences))
            tokens = sum(map(len, self.sentences))
        self.spans = None if spans is None else validation.token_ranges("spans", spans, tokens)
        self.missed_spans = None
        if missed_spans is not None:
            self.missed_spans = validation.token_ranges("missed_spans", missed_spans, tokens)
        for field, entries in (("texts", self.texts), ("spans", self.spans)):
            if entries is not None:
                validation.one_per_mention(field, len(entries), self.mentions)

    def _price(self, objective: str, threshold: float) -> None:
        check_pricing(objective, threshold)
        self.objective, self.threshold = objective, float(threshold)
        if self.has_weights:
            self.edges = objectives.weight_edges(self._ends, self._scores)
        else:
            p = objectives.shift(self._scores, self.threshold)
            self.edges = objectives.probability_edges(self._ends, p, objective, self.constraints.needs.forced(p >= 0.5))


def check_pricing(objective: str, threshold: float) -> None:
    """Raise `InputError` unless problems can be priced with these two."""
    check_choice("objective", objective, objectives.OBJECTIVES)
    if not isinstance(threshold, Real) or not 0 < float(threshold) < 1:
        raise InputError(f"the threshold must lie strictly between 0 and 1, not {threshold!r}")


def _tuples(pairs: Ints) -> tuple[tuple[int, int], ...]:
    return tuple((i, j) for i, j in pairs.tolist())
