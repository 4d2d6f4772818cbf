"""The one representation that all solvers share."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

from coref_opt.errors import InputError, check_choice
from coref_opt.problem import objectives, validation
from coref_opt.problem.arrays import Constraints
from coref_opt.problem.constraints import Agree, Column, Exclusive, MustLink, Need
from coref_opt.problem.judge import Judge, Price, labels_of

Rows: TypeAlias = Iterable[Iterable[float]]
Clusters: TypeAlias = Iterable[Iterable[int]]

FORMAT_VERSION = 1


class Problem:
    """Mentions numbered from 0, scores on some of their pairs, and constraints.

    A problem is immutable. Its keywords are its attributes and, but for the last two, the fields of a problem
    file. One of `pairs` and `weights` is required. Bad values raise `InputError`.

    Args:
        mentions: How many there are. Their numbers follow the text.
        pairs: `(i, j, p)`, the probability that i and j corefer. An unlisted pair costs nothing either way.
        weights: `(i, j, w)`. A positive w is paid if the two are apart, a negative one's size if they are together.
        exclusive: Pairs `(i, j)` that never share a cluster.
        agree: Per attribute, for each mention: a value, a list of possible values, or None for any. Two mentions
            that both have values and share none are exclusive.
        must_link: Pairs that always share a cluster.
        needs: `(j, [i, ...])`: j shares a cluster with at least one of these. Each such pair must be scored.
        gold: The key's clusters, for F-scores. Numbers from `mentions` upward are key mentions that were missed.
        texts: Each mention's words, for reports.
        sentences: The document's tokens, by sentence.
        spans: Each mention's token ranges, `[[first, last], ...]`, inclusive and counted through the document.
        missed_spans: The same for the missed key mentions, in the order of their numbers.
        id: The document's name.
        version: That of the file format.
        objective: "positive" prices the pairs with p ≥ 0.5 at 1 − p together and p apart, "all" every listed pair,
            and "log-odds" every one by the logarithms. It does not apply to `weights`.
        threshold: The p at which a pair becomes a link. It shifts all scores in log-odds.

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

        self._kinds = Exclusive(exclusive, size), Agree(agree, size), MustLink(must_link, size), Need(needs, size)
        self.gold = None if gold is None else validation.disjoint_clusters("gold", gold, 2**31)
        self._describe(texts, sentences, spans, missed_spans)
        self._price(objective, threshold)

    def __setattr__(self, name: str, value: object) -> None:
        if name in KEYWORDS and "judge" in vars(self):
            raise AttributeError(validation.IMMUTABLE)
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if name in KEYWORDS:
            raise AttributeError(validation.IMMUTABLE)
        super().__delattr__(name)

    @cached_property
    def pairs(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, p)` with i < j and p as given, or None if the problem has weights."""
        return None if self.has_weights else self._rows()

    @cached_property
    def weights(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, w)` with i < j, or None if the problem has probabilities."""
        return self._rows() if self.has_weights else None

    @property
    def exclusive(self) -> tuple[tuple[int, int], ...]:
        return self._kinds[0].stated

    @property
    def agree(self) -> Mapping[str, Column]:
        return self._kinds[1].stated

    @property
    def must_link(self) -> tuple[tuple[int, int], ...]:
        return self._kinds[2].stated

    @property
    def needs(self) -> tuple[tuple[int, tuple[int, ...]], ...]:
        return self._kinds[3].stated

    def cost(self, clusters: Clusters) -> float:
        """Return the cost of `clusters`, consistent or not. A mention left out is a singleton."""
        return self.price(clusters).units / objectives.UNITS

    def is_consistent(self, clusters: Clusters) -> bool:
        """Tell whether `clusters` keep every constraint."""
        return self.price(clusters).violation is None

    def price(self, clusters: Clusters) -> Price:
        """Return the cost of `clusters` in millionths and the first constraint that they break."""
        return self.judge.price(labels_of(clusters, self.mentions))

    def with_objective(self, objective: str | None = None, threshold: float | None = None) -> Problem:
        """Return this problem under another `objective`, another `threshold`, or both."""
        changed = object.__new__(type(self))
        vars(changed).update({name: value for name, value in vars(self).items() if name != "judge"})
        changed._price(
            self.objective if objective is None else objective,
            self.threshold if threshold is None else threshold,
        )
        return changed

    def replace(self, **changes: Any) -> Problem:
        """Return a problem with these `changes` to the constructor's keywords, and the others kept."""
        return Problem(**{**self.fields(), "objective": self.objective, "threshold": self.threshold, **changes})

    def fields(self) -> dict[str, Any]:
        """Return what a problem file holds of this problem."""
        fields = {
            "version": FORMAT_VERSION,
            "id": self.id or None,
            "mentions": self.mentions,
            "weights" if self.has_weights else "pairs": self._rows(),
            **{kind.field: kind.stored() or None for kind in self._kinds},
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
        exclusive, agree, must_link, need = self._kinds
        needs = need.arrays(self._ends, self.mentions)
        pricing = objectives.PairObjective() if self.has_weights else objectives.OBJECTIVES[objective]
        self.constraints = Constraints(exclusive.pairs, must_link.pairs, agree.arrays, needs)
        self.edges = pricing.edges(self._ends, self._scores, self.threshold, needs)
        self.judge = Judge(pricing, self.edges, {kind.field: kind for kind in self._kinds})


KEYWORDS = tuple(inspect.signature(Problem).parameters)


def check_pricing(objective: str, threshold: float) -> None:
    """Raise `InputError` unless problems can be priced with these two."""
    check_choice("objective", objective, objectives.OBJECTIVES)
    if not isinstance(threshold, Real) or not 0 < float(threshold) < 1:
        raise InputError(f"the threshold must lie strictly between 0 and 1, not {threshold!r}")
