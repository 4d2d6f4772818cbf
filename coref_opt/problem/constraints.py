"""The kinds of constraint. Each checks its field of a problem, and finds where a clustering breaks it."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from coref_opt.compiling.clock import paused
from coref_opt.plumbing.errors import InputError
from coref_opt.problem import validation
from coref_opt.problem.arrays import ANY, Agreement, Ints, Needs
from coref_opt.problem.disagreements import disagreements

Value: TypeAlias = str | int
Column: TypeAlias = tuple[tuple[Value, ...] | None, ...]  # each mention's possible values, or None for any


class Constraint(NamedTuple):
    """A single demand on some mentions."""

    kind: str  # the problem's field that states it
    mentions: tuple[int, ...]  # Of a need, the first is the mention in need.
    attribute: str | None = None  # of `agree` or `distinct`


class ConstraintKind(ABC):
    """All that one field of a problem demands. It is made from the field's value and the number of mentions."""

    field: ClassVar[str]
    stated: Any  # the checked field

    def __bool__(self) -> bool:
        """Tell whether anything is demanded."""
        return bool(self.stated)

    def stored(self) -> Any:
        """Return the field as a problem file holds it."""
        return self.stated

    @abstractmethod
    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        """Yield constraints that this clustering breaks. They need not be all, but there is one if any is broken."""

    @abstractmethod
    def complaint(self, breach: Constraint) -> str:
        """Put a breach into words."""


class _OnPairs(ConstraintKind):
    """A list of pairs that must all be together, or all be apart."""

    keeps_together: ClassVar[bool]
    wording: ClassVar[str]

    def __init__(self, stated: Any, mentions: int) -> None:
        self.pairs = validation.mention_pairs(self.field, stated, mentions)

    def __bool__(self) -> bool:
        return len(self.pairs) > 0

    @cached_property
    def stated(self) -> tuple[tuple[int, int], ...]:
        return tuple((i, j) for i, j in self.pairs.tolist())

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        is_together = labels[self.pairs[:, 0]] == labels[self.pairs[:, 1]]
        is_broken = is_together != self.keeps_together
        for i, j in self.pairs[is_broken]:
            yield Constraint(self.field, (int(i), int(j)))

    def complaint(self, breach: Constraint) -> str:
        i, j = breach.mentions
        return f"mentions {i} and {j} {self.wording}"


class Exclusive(_OnPairs):
    """Pairs that never share a cluster."""

    field = "exclusive"
    keeps_together = False
    wording = "are exclusive, but share a cluster"


class MustLink(_OnPairs):
    """Pairs that always share a cluster."""

    field = "must_link"
    keeps_together = True
    wording = "must be linked, but are apart"


class Agree(ConstraintKind):
    """Two mentions never share a cluster if both have possible values of an attribute, and none in common."""

    field = "agree"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: Mapping[str, Column] = validation.columns(self.field, stated, mentions, _possible_values)
        self.arrays = _agreement(self.stated, mentions)

    def stored(self) -> Any:
        return {attribute: [_stored_entry(entry) for entry in column] for attribute, column in self.stated.items()}

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        most = len(labels)  # for each attribute. All of them could be as many as there are pairs of mentions.
        for attribute, column in self.stated.items():
            for pair in islice(disagreements(column, labels), most):
                yield Constraint(self.field, pair, attribute)

    def complaint(self, breach: Constraint) -> str:
        i, j = breach.mentions
        return f"mentions {i} and {j} disagree in {breach.attribute}, but share a cluster"


class Distinct(ConstraintKind):
    """Two mentions never share a cluster if they have the same value of an attribute."""

    field = "distinct"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: Mapping[str, tuple[Value | None, ...]] = validation.columns(self.field, stated, mentions, _value)
        # These are rows of `Agreement.value_set`: None is ANY, and each value has a code below ANY.
        self.rows = np.empty((len(self.stated), mentions), np.int64)
        for row, column in zip(self.rows, self.stated.values(), strict=True):
            number_of: dict[Value | None, int] = {None: 0}
            row[:] = [ANY - number_of.setdefault(value, len(number_of)) for value in column]

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        for attribute, column in self.stated.items():
            first_with: dict[tuple[int, Value], int] = {}  # by cluster and value
            for mention, (label, value) in enumerate(zip(labels.tolist(), column, strict=True)):
                if value is None:
                    continue
                first = first_with.setdefault((label, value), mention)
                if first != mention:
                    yield Constraint(self.field, (first, mention), attribute)

    def complaint(self, breach: Constraint) -> str:
        i, j = breach.mentions
        return f"mentions {i} and {j} have the same {breach.attribute}, but share a cluster"


class Need(ConstraintKind):
    """A mention shares a cluster with at least one of its candidates.

    Attributes:
        pairs: The rows (earlier, later) of each mention in need with each of its candidates, need by need.
    """

    field = "needs"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: tuple[tuple[int, tuple[int, ...]], ...] = tuple(
            _need(need, mentions) for need in validation.items(self.field, stated)
        )
        self._mentions = mentions
        self._in_need = np.array([mention for mention, _ in self.stated], np.int64)
        self._starts, candidates = _flatten([candidates for _, candidates in self.stated])
        in_need_by_candidate = np.repeat(self._in_need, np.diff(self._starts))
        self.pairs = np.sort(np.column_stack([in_need_by_candidate, candidates]), axis=1)

    def check_scored(self, left: Ints, right: Ints) -> None:
        """Raise `InputError` unless each pair of a need is among the scored pairs (`left`, `right`)."""
        if not self.stated:
            return
        wanted = self._codes(self.pairs[:, 0], self.pairs[:, 1])
        scored = self._codes(left, right)
        # The scored pairs are sorted, so a pair is among them if its two insertion points differ.
        is_scored = np.searchsorted(scored, wanted, "left") < np.searchsorted(scored, wanted, "right")
        if not is_scored.all():
            unscored = self.pairs[is_scored.argmin()]
            raise InputError(f"needs: the pair {unscored.tolist()} is not scored")

    def arrays(self, left: Ints, right: Ints) -> Needs:
        """Return the needs in terms of the sorted edges (`left`, `right`), which include all their pairs."""
        wanted = self._codes(self.pairs[:, 0], self.pairs[:, 1])
        edges = np.searchsorted(self._codes(left, right), wanted)
        return Needs(self._in_need, self._starts, edges)

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        for mention, candidates in self.stated:
            if all(labels[other] != labels[mention] for other in candidates):
                yield Constraint(self.field, (mention, *candidates))

    def complaint(self, breach: Constraint) -> str:
        mention, *candidates = breach.mentions
        pairs = [sorted([mention, other]) for other in candidates]
        return f"a need is not met: none of the pairs {pairs} shares a cluster"

    def _codes(self, left: Ints, right: Ints) -> Ints:
        """Return one number for each pair, such that the numbers sort as the pairs do."""
        return left * self._mentions + right


class NeedAnchor(ConstraintKind):
    """The listed mentions cannot make an entity by themselves. Every other mention is an *anchor*.

    The ties that lie within a cluster connect its mentions into *groups*. Each group of two or more has an anchor.

    Attributes:
        is_listed: For each mention, whether it needs an anchor.
        ties: The rows (earlier, later) of `Problem.ties`, or no rows if no mention is listed.
    """

    field = "need_anchor"

    def __init__(self, stated: Any, mentions: int, ties: Callable[[], Ints]) -> None:
        listed = {validation.index(self.field, mention, mentions) for mention in validation.items(self.field, stated)}
        self.stated: tuple[int, ...] = tuple(sorted(listed))
        self.is_listed = np.zeros(mentions, np.bool_)
        self.is_listed[list(listed)] = True
        self.ties = ties() if listed else np.empty((0, 2), np.int64)

    def groups(self, labels: Ints) -> Ints:
        """Return the number of each mention's group: its connected component under the ties within clusters."""
        with paused():
            from scipy import sparse

        is_within_cluster = labels[self.ties[:, 0]] == labels[self.ties[:, 1]]
        left, right = self.ties[is_within_cluster].T
        entries = np.ones(len(left), np.bool_)
        graph = sparse.coo_array((entries, (left, right)), shape=(len(labels), len(labels)))
        _, group_of = sparse.csgraph.connected_components(graph, directed=False)
        return np.asarray(group_of, np.int64)

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        if not self.stated:
            return
        group_of = self.groups(labels)
        sizes = np.bincount(group_of)
        anchor_counts = np.bincount(group_of, weights=~self.is_listed)
        lacks_anchor = (sizes > 1) & (anchor_counts == 0)
        members = defaultdict(list)
        for mention in np.flatnonzero(lacks_anchor[group_of]).tolist():
            members[group_of[mention]].append(mention)
        for group in members.values():
            yield Constraint(self.field, tuple(group))

    def complaint(self, breach: Constraint) -> str:
        return f"mentions {reprlib.repr(list(breach.mentions))} are tied to each other, but to no anchor"


def _agreement(columns: Mapping[str, Column], mentions: int) -> Agreement:
    """Number the sets of possible values, and then the values, each in the order of first appearance."""
    number_of_set: dict[tuple[Value, ...], int] = {}
    value_set = np.empty((len(columns), mentions), np.int64)
    for row, column in zip(value_set, columns.values(), strict=True):
        row[:] = [ANY if entry is None else number_of_set.setdefault(entry, len(number_of_set)) for entry in column]

    number_of_value: dict[Value, int] = {}
    numbered_sets = []
    for entry in number_of_set:
        numbers = [number_of_value.setdefault(value, len(number_of_value)) for value in entry]
        numbered_sets.append(sorted(numbers))
    starts, values = _flatten(numbered_sets)
    return Agreement(value_set, starts, values)


def _need(need: Any, mentions: int) -> tuple[int, tuple[int, ...]]:
    """Check one entry of `needs`, and return the mention with its sorted candidates."""
    parts = validation.items("needs", need)
    if len(parts) != 2:
        raise InputError(f"needs: expected [j, [i, ...]], found {reprlib.repr(need)}")
    mention = validation.index("needs", parts[0], mentions)
    candidates = {validation.index("needs", i, mentions) for i in validation.items("needs", parts[1])}
    if not candidates:
        raise InputError(f"needs: the list of mention {mention} is empty")
    if mention in candidates:
        raise InputError(f"needs: mention {mention} is paired with itself")
    return mention, tuple(sorted(candidates))


def _possible_values(field: str, entry: Any) -> tuple[Value, ...] | None:
    """Check one entry of `agree`, and return its values in a fixed order. An empty list means any, as None does."""
    if entry is None:
        return None
    listed = [entry] if isinstance(entry, str | Integral) else validation.items(field, entry)
    values = {_number_or_string(field, value) for value in listed}
    if not values:
        return None
    return tuple(sorted(values, key=repr))  # Numbers and strings do not compare with each other.


def _stored_entry(entry: tuple[Value, ...] | None) -> Value | tuple[Value, ...] | None:
    """Return an entry of `agree` as a file holds it, where a single value stands without a list."""
    if entry is not None and len(entry) == 1:
        return entry[0]
    return entry


def _value(field: str, entry: Any) -> Value | None:
    """Check one entry of `distinct`."""
    return None if entry is None else _number_or_string(field, entry)


def _number_or_string(field: str, value: Any) -> Value:
    if isinstance(value, Integral):
        return int(value)
    return validation.string(field, value)


def _flatten(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Return `starts` and `entries`, such that list k is `entries[starts[k]:starts[k + 1]]`."""
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int64)
    entries = np.fromiter(chain.from_iterable(lists), np.int64)
    return starts, entries
