"""The one representation that all solvers share."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError, check_choice
from coref_opt.problem import objectives, validation
from coref_opt.problem.arrays import Constraints, Flags, Ints
from coref_opt.problem.constraints import Agree, Column, Distinct, Exclusive, MustLink, Need, NeedAnchor, Value
from coref_opt.problem.judge import Judge, Price, labels_of
from coref_opt.problem.limits import MAX_MENTIONS

Rows: TypeAlias = Iterable[Iterable[float]]
Clusters: TypeAlias = Iterable[Iterable[int]]

VERSIONS = (1, 2, 3)
_MAX_INDEX = 2**31  # for the numbers that a problem itself does not limit: of missed mentions, and of unknown tokens
_SCORE_FIELDS = ("pairs", "logits", "weights")


class Problem:
    """Mentions numbered from 0, scores on some of their pairs, and constraints.

    A problem is immutable. Its keywords become its attributes. All but `objective` and `threshold` are also the
    fields of a problem file. One of `pairs`, `logits` and `weights` is required. Bad values raise `InputError`.

    Args:
        mentions: How many there are. Their numbers follow the text.
        pairs: `(i, j, p)`, the probability that i and j corefer. An unlisted pair costs nothing either way,
            except under the objective "average".
        logits: `(i, j, s)`, log-odds, kept as given. From a ranking model, s is the later mention's score for the
            earlier one, less its score for no antecedent.
        weights: `(i, j, w)`. A positive w costs w if the two are apart. A negative w costs −w if they are together.
        exclusive: Pairs `(i, j)` that never share a cluster.
        agree: Per attribute, for each mention: a value, a list of possible values, or None for any. Two mentions
            that both have values and share none are exclusive.
        distinct: Per attribute, a value or None for each mention. Two with the same value never share a cluster.
        must_link: Pairs that always share a cluster.
        needs: `(j, [i, ...])`: j shares a cluster with at least one of these. Each such pair must be scored.
        need_anchor: Mentions that cannot make an entity by themselves. Within a cluster, mentions are tied into
            groups by must-links, by needs, and by the pairs that the objective counts. Each group of two or more
            must have a mention that is not listed here.
        names: Each mention's own id, a string.
        gold: The key's clusters, for F-scores. Numbers from `mentions` upward are key mentions that were missed.
        unlabelled: Mentions of which the key says nothing. They are solved, but left out of the F-scores.
        voters: If each probability is a share of votes, how many systems voted. Questions show it.
        texts: Each mention's words, for reports.
        sentences: The document's tokens, by sentence.
        spans: Each mention's token ranges, `[[first, last], ...]` or just `[first, last]`, inclusive and counted
            through the document.
        missed_spans: The same for the missed key mentions, in the order of their numbers.
        id: The document's name.
        version: The version of the file format. It follows from the fields that are used.
        default_objective: The objective that suits these scores.
        objective: How the cost is counted. By default `default_objective`, or else "positive". It has no effect
            on `weights`.

            - "all": each listed pair costs 1 − p if its mentions are together, and p if they are apart.
            - "positive": the same, but only for the links, which are the pairs that reach the threshold.
            - "log-odds": each listed pair costs −log p together, and −log(1 − p) apart.
            - "average": each pair has the weight p − threshold, and an unlisted pair has p = 0.
            - "ranking": each mention costs its best score, less its score for the best antecedent in its cluster.
            - "consensus": as "all", where p is a ranking model's probability that two mentions end up together.
        threshold: The p from which a pair is a link, and so speaks for joining its mentions. Except under
            "average", all scores are shifted in log-odds, so that this p comes to lie at 0.5.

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
        logits: Rows | None = None,
        weights: Rows | None = None,
        exclusive: Clusters = (),
        agree: Mapping[str, Iterable[Any]] | None = None,
        distinct: Mapping[str, Iterable[Value | None]] | None = None,
        must_link: Clusters = (),
        needs: Iterable[Sequence[Any]] = (),
        need_anchor: Iterable[int] = (),
        names: Iterable[str] | None = None,
        gold: Clusters | None = None,
        unlabelled: Iterable[int] = (),
        voters: int | None = None,
        texts: Iterable[str] | None = None,
        sentences: Iterable[Iterable[str]] | None = None,
        spans: Iterable[Clusters] | None = None,
        missed_spans: Iterable[Clusters] | None = None,
        id: str = "",
        version: int = VERSIONS[-1],
        default_objective: str | None = None,
        objective: str | None = None,
        threshold: float = 0.5,
    ) -> None:
        check_version(version)
        score_field, score_rows = _given_scores(pairs=pairs, logits=logits, weights=weights)
        if default_objective is not None:
            check_choice("default_objective", default_objective, objectives.OBJECTIVES)
        self.default_objective = default_objective
        self.id = validation.string("id", id)
        self.mentions = validation.index("mentions", mentions, MAX_MENTIONS + 1, "count")
        self.scores = validation.scored_pairs(score_field, score_rows, self.mentions)
        self.has_weights = score_field == "weights"

        self._exclusive = Exclusive(exclusive, self.mentions)
        self._must_link = MustLink(must_link, self.mentions)
        self._agree = Agree(agree, self.mentions)
        self._distinct = Distinct(distinct, self.mentions)
        self._need = Need(needs, self.mentions)
        self.need_anchor = tuple(validation.items("need_anchor", need_anchor))  # `_price` checks its entries.
        self._need.check_scored(self.scores.left, self.scores.right)

        self.names = None if names is None else validation.own_names("names", names)
        self.gold = None if gold is None else validation.disjoint_clusters("gold", gold, _MAX_INDEX)
        self.unlabelled = validation.outside_key("unlabelled", unlabelled, self.mentions, self.gold or ())
        self.voters = None if voters is None else validation.index("voters", voters, _MAX_INDEX, "count")
        self._describe(texts, sentences, spans, missed_spans)
        self._price(objective, threshold)

    def __setattr__(self, name: str, value: object) -> None:
        # The judge is set last, so a problem that has one is complete.
        if name in KEYWORDS and "judge" in vars(self):
            raise AttributeError(validation.IMMUTABLE)
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if name in KEYWORDS:
            raise AttributeError(validation.IMMUTABLE)
        super().__delattr__(name)

    @cached_property
    def pairs(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, p)` with i < j, and p as given or the sigmoid of the logit; None if the problem has weights."""
        return None if self.has_weights else self.scores.rows(self.scores.probabilities())

    @cached_property
    def logits(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, s)` with i < j, or None if the problem has other scores."""
        return self.scores.rows() if self.scores.field == "logits" else None

    @cached_property
    def weights(self) -> tuple[tuple[int, int, float], ...] | None:
        """`(i, j, w)` with i < j, or None if the problem has other scores."""
        return self.scores.rows() if self.has_weights else None

    @property
    def exclusive(self) -> tuple[tuple[int, int], ...]:
        return self._exclusive.stated

    @property
    def agree(self) -> Mapping[str, Column]:
        return self._agree.stated

    @property
    def distinct(self) -> Mapping[str, tuple[Value | None, ...]]:
        return self._distinct.stated

    @property
    def must_link(self) -> tuple[tuple[int, int], ...]:
        return self._must_link.stated

    @property
    def needs(self) -> tuple[tuple[int, tuple[int, ...]], ...]:
        return self._need.stated

    @property
    def version(self) -> int:
        """The first version of the file format that can hold this problem."""
        if self.unlabelled or self.voters:
            return 3
        has_logits = self.scores.field == "logits"
        has_names = self.names is not None
        needs_version_2 = has_logits or has_names or self.default_objective or self.distinct or self.need_anchor
        return 2 if needs_version_2 else 1

    @property
    def decoding_threshold(self) -> float:
        """The threshold of the decoders that read the problem's own scores."""
        return self.threshold if self.judge.objective.shifts_own_scores else 0.5

    @property
    def is_tie(self) -> Flags:
        """Mark the edges by which, with must-links and needs, a solver's clusters hang together.

        As a rule these are the links, since splitting a cluster where no link crosses costs nothing more. But a pair
        that is no link can give a mention its anchor or, under "ranking", its antecedent. Then all that count are ties.
        """
        adds_up_over_pairs = isinstance(self.judge.objective, objectives.PairObjective)
        if self.need_anchor or not adds_up_over_pairs:
            return self.edges.counts
        return self.edges.is_link

    def ties(self) -> Ints:
        """Return the pairs that can hold a cluster together: those that count, must-links and those of needs."""
        scored = np.column_stack([self.edges.left, self.edges.right])
        return np.concatenate([scored[self.edges.counts], self._must_link.pairs, self._need.pairs])

    def cost(self, clusters: Clusters) -> float:
        """Return the cost of `clusters`, consistent or not. A mention left out is a singleton."""
        return self.price(clusters).units / objectives.UNITS

    def is_consistent(self, clusters: Clusters) -> bool:
        """Tell whether `clusters` keep every constraint."""
        return self.price(clusters).violation is None

    def price(self, clusters: Clusters) -> Price:
        """Return the cost of `clusters` in millionths and the first constraint that they break."""
        return self.judge.price(labels_of(clusters, self.mentions))

    def labelled(self, clusters: Clusters) -> list[list[int]]:
        """Return what the F-scores see of `clusters`: all but the unlabelled mentions."""
        unlabelled = set(self.unlabelled)
        remains = ([mention for mention in cluster if mention not in unlabelled] for cluster in clusters)
        return [cluster for cluster in remains if cluster]

    def with_objective(self, objective: str | None = None, threshold: float | None = None) -> Problem:
        """Return this problem under another `objective`, another `threshold`, or both."""
        if objective is None:
            objective = self._named_objective
        if threshold is None:
            threshold = self.threshold
        # The copy shares the checked fields. Without a judge it is open to changes, until `_price` gives it one.
        changed = object.__new__(type(self))
        vars(changed).update(vars(self))
        del changed.judge
        changed._price(objective, threshold)
        return changed

    def replace(self, **changes: Any) -> Problem:
        """Return a problem with these `changes` to the constructor's keywords. New scores replace those of any kind."""
        keywords = self.fields_with(np.column_stack([self.scores.left, self.scores.right, self.scores.values]))
        keywords["objective"] = self._named_objective
        keywords["threshold"] = self.threshold
        has_new_scores = any(changes.get(field) is not None for field in _SCORE_FIELDS)
        if has_new_scores:
            del keywords[self.scores.field]
            keywords["voters"] = None
        keywords.update(changes)
        return Problem(**keywords)

    def fields(self) -> dict[str, Any]:
        """Return what a problem file holds of this problem."""
        return self.fields_with(self.scores.rows())

    def fields_with(self, rows: object) -> dict[str, Any]:
        """Return the `fields`, with `rows` for the scores: as tuples, those of a large problem are slow to make."""
        fields = {
            "version": self.version,
            "id": self.id or None,
            "mentions": self.mentions,
            self.scores.field: rows,
            "default_objective": self.default_objective,
            **{field: kind.stored() or None for field, kind in self.judge.kinds.items()},
            "names": self.names,
            "gold": self.gold,
            "unlabelled": self.unlabelled or None,
            "voters": self.voters or None,
            "texts": self.texts,
            "sentences": self.sentences,
            "spans": self.spans,
            "missed_spans": self.missed_spans,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Problem):
            return NotImplemented
        same_pricing = self.objective == other.objective and self.threshold == other.threshold
        return same_pricing and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash((self.id, self.mentions, len(self.scores.values)))

    def __repr__(self) -> str:
        pricing = "weights" if self.has_weights else f"{self.scores.field}, {self.objective}"
        return f"<Problem {self.id!r}: {self.mentions} mentions, {len(self.scores.values)} {pricing}>"

    def _describe(self, texts: Any, sentences: Any, spans: Any, missed_spans: Any) -> None:
        """Check and set the fields that place the mentions in a text. No solver reads them."""
        self.texts = None if texts is None else validation.strings("texts", texts)
        self.sentences = None if sentences is None else validation.lists_of_strings("sentences", sentences)
        tokens = _MAX_INDEX if self.sentences is None else sum(map(len, self.sentences))
        self.spans = None if spans is None else validation.token_ranges("spans", spans, tokens)
        self.missed_spans = None
        if missed_spans is not None:
            self.missed_spans = validation.token_ranges("missed_spans", missed_spans, tokens)
        for field, entries in (("names", self.names), ("texts", self.texts), ("spans", self.spans)):
            if entries is not None:
                validation.one_per_mention(field, len(entries), self.mentions)

    def _price(self, objective: str | None, threshold: float) -> None:
        """Set all that depends on the objective and the threshold: the edges, what refers to them, and the judge."""
        check_pricing(objective, threshold)
        self._named_objective = objective
        self.objective = objective or self.default_objective or "positive"
        self.threshold = float(threshold)
        pricing = objectives.Weights() if self.has_weights else objectives.OBJECTIVES[self.objective]
        self.edges = pricing.edges(self.scores, self.threshold, self._need)

        agreement = self._agree.arrays
        with_distinct = np.vstack([agreement.value_set, self._distinct.rows])
        self.constraints = Constraints(
            exclusive=self._exclusive.pairs,
            must_link=self._must_link.pairs,
            agreement=agreement._replace(value_set=with_distinct),
            needs=self._need.arrays(self.edges.left, self.edges.right),
        )
        self.anchors = NeedAnchor(self.need_anchor, self.mentions, self.ties)
        self.need_anchor = self.anchors.stated

        kinds = (self._exclusive, self._agree, self._distinct, self._must_link, self._need, self.anchors)
        self.judge = Judge(pricing, self.edges, {kind.field: kind for kind in kinds})


KEYWORDS = tuple(inspect.signature(Problem).parameters)


def is_from_ranking_model(problem: Problem) -> bool:
    """Tell whether the scores are declared to be a ranking model's, by the objective or by the default objective.

    Either is enough: pricing such scores by another objective does not change where they come from.
    """
    declared = (problem.objective, problem.default_objective)
    return any(objective in objectives.FOR_RANKING_MODELS for objective in declared)


def check_pricing(objective: str | None, threshold: float) -> None:
    """Raise `InputError` unless problems can be priced with these two."""
    if objective is not None:
        check_choice("objective", objective, objectives.OBJECTIVES)
    if not isinstance(threshold, Real) or not 0 < float(threshold) < 1:
        raise InputError(f"the threshold must lie strictly between 0 and 1, not {threshold!r}")


def check_version(version: object) -> None:
    """Raise `InputError` unless this release reads that version of the file format."""
    if isinstance(version, str | bool):
        raise InputError(f"version: expected a number, found {version!r}")
    if version not in VERSIONS:
        raise InputError(f"unknown version {version!r}: this release reads versions 1 to {VERSIONS[-1]}")


def _given_scores(**rows_by_field: Rows | None) -> tuple[str, Rows]:
    """Return the name and the rows of the one field of scores that is given."""
    given = [(field, rows) for field, rows in rows_by_field.items() if rows is not None]
    if len(given) != 1:
        raise InputError("a problem needs exactly one of pairs, logits and weights")
    return given[0]
