"""All metrics of a response, for one document or summed over many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

from coref_opt.metrics import measures
from coref_opt.metrics.counts import BlancCounts, Counts
from coref_opt.plumbing.errors import InputError, check_choice

AnyMention = TypeVar("AnyMention", bound=Hashable)
Clustering: TypeAlias = Sequence[Collection[Hashable]]

METRICS = ("muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions")  # those with counts of their own
LABELS = {
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "blanc": "BLANC",
    "lea": "LEA",
    "mentions": "Mentions",
    "pairs": "Pairs",
    "conll": "CoNLL",
}
SINGLETONS = ("keep", "drop")

_NOTHING, _NO_LINKS = Counts(), BlancCounts()


@dataclass(frozen=True, repr=False, eq=False)
class Scores:
    """Each metric, with its `recall`, `precision`, `f1` and `counts`.

    Adding scores adds their counts, which is how the official scorers get a corpus's figures.
    """

    muc: Counts = _NOTHING
    bcub: Counts = _NOTHING
    ceafm: Counts = _NOTHING
    ceafe: Counts = _NOTHING
    blanc: BlancCounts = _NO_LINKS
    lea: Counts = _NOTHING
    mentions: Counts = _NOTHING

    @property
    def pairs(self) -> Counts:
        """The pairs of mentions that share a cluster, as record linkage counts them. This is one half of BLANC."""
        return self.blanc.coreference

    @property
    def conll(self) -> float:
        """The mean F of MUC, B³ and CEAF-e."""
        return (self.muc.f1 + self.bcub.f1 + self.ceafe.f1) / 3

    def f1(self, metric: str) -> float:
        """Return the F-score of a metric, or of `"conll"`, by name."""
        check_choice("metric", metric, LABELS)
        if metric == "conll":
            return self.conll
        counts: Counts | BlancCounts = getattr(self, metric)
        return counts.f1

    @property
    def counts(self) -> tuple[float, ...]:
        """The counts of all metrics in one row."""
        return tuple(chain.from_iterable(metric.counts for metric in self._by_name().values()))

    @staticmethod
    def from_counts(counts: Iterable[Any]) -> Scores:
        """Undo `counts`. Given a NumPy array in place of each count, every figure is an array too."""
        rest = iter(counts)
        muc, bcub, ceafm, ceafe, together, apart, lea, mentions = (Counts(*islice(rest, 4)) for _ in range(8))
        return Scores(muc, bcub, ceafm, ceafe, BlancCounts(together, apart), lea, mentions)

    def to_dict(self) -> dict[str, Any]:
        """Return what `coref-opt score --json` prints."""
        metrics = {name: figures_of(counts) for name, counts in self._by_name().items()}
        return {**metrics, "conll": self.conll}

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> Scores:
        """Undo `to_dict`."""
        return Scores.from_counts(chain.from_iterable(fields[name]["counts"] for name in METRICS))

    def __eq__(self, other: object) -> bool:
        return self.counts == other.counts if isinstance(other, Scores) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.counts)

    def __add__(self, other: Scores) -> Scores:
        return Scores.from_counts(a + b for a, b in zip(self.counts, other.counts, strict=True))

    def __radd__(self, zero: int) -> Scores:
        """Let `sum` start from 0."""
        return self if zero == 0 else NotImplemented

    def __repr__(self) -> str:
        figures = ", ".join(f"{name} {self.f1(name):.4}" for name in listed_metrics(has_names=False))
        return f"<Scores: {figures}>"

    def _by_name(self) -> dict[str, Counts | BlancCounts]:
        return {name: getattr(self, name) for name in METRICS}


@dataclass(frozen=True, repr=False, eq=False)
class DivisibleScores(Scores):
    """The scores of a problem with names. They keep their clusters, so that a test can divide them into parts."""

    key: Clustering = ()
    response: Clustering = ()
    singletons: str = "keep"

    @staticmethod
    def of(scores: Scores, key: Clustering, response: Clustering, singletons: str) -> DivisibleScores:
        return DivisibleScores(**vars(scores), key=key, response=response, singletons=singletons)


def score_clusters(
    key: Iterable[Iterable[Hashable]], response: Iterable[Iterable[Hashable]], *, singletons: str = "keep"
) -> Scores:
    """Score one document's clusters. Two mentions are the same if they are equal.

    >>> score_clusters([[1, 2, 3], [4, 5]], [[2, 3], [1, 4, 5]]).ceafm.recall
    0.8
    """
    overlaps = measures.Overlaps.of(_entities("key", key, singletons), _entities("response", response, singletons))
    return Scores(**{name: getattr(measures, name)(overlaps) for name in METRICS})


def figures_of(metric: Counts | BlancCounts) -> dict[str, Any]:
    return {"recall": metric.recall, "precision": metric.precision, "f1": metric.f1, "counts": list(metric.counts)}


def listed_metrics(has_names: bool) -> list[str]:
    """Return the metrics that a table lists. `pairs` is for records, and is listed where mentions have names."""
    return [metric for metric in LABELS if has_names or metric != "pairs"]


def smallest_entity(singletons: str) -> int:
    """Return how many mentions an entity needs to be scored."""
    check_choice("singletons", singletons, SINGLETONS)
    return 1 if singletons == "keep" else 2


def _entities(side: str, clusters: Iterable[Iterable[AnyMention]], singletons: str) -> list[list[AnyMention]]:
    entities = [list(cluster) for cluster in clusters]
    times_listed = Counter(chain.from_iterable(entities))
    if len(times_listed) < sum(map(len, entities)):
        raise InputError(f"the {side} lists the mention {times_listed.most_common(1)[0][0]!r} more than once")
    smallest = smallest_entity(singletons)
    return [entity for entity in entities if len(entity) >= smallest]
