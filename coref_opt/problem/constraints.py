"""The kinds of constraint. Each checks its field of a problem, and finds where a clustering breaks it."""

from __future__ import annotations

import re
import reprlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, reduce
from itertools import chain, islice
from numbers import Integral
from operator import or_
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem import validation
from coref_opt.problem.arrays import ANY, Agreement, Ints, Needs

Value: TypeAlias = str | int
Column: TypeAlias = tuple[tuple[Value, ...] | None, ...]


class Constraint(NamedTuple):
    """`kind` is the problem's field that states it. Of a need, the first mention is the one in need."""

    kind: str
    mentions: tuple[int, ...]
    attribute: str | None = None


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
        """Yield what is broken if mentions with equal labels share a cluster: something, if anything is."""

    @abstractmethod
    def complaint(self, breach: Constraint) -> str:
        """Put a breach into words."""


class _OnPairs(ConstraintKind):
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
        return (Constraint(self.field, (int(i), int(j))) for i, j in self.pairs[is_together != self.keeps_together])

    def complaint(self, breach: Constraint) -> str:
        return "mentions {} and {} {}".format(*breach.mentions, self.wording)


class Exclusive(_OnPairs):
    field, keeps_together, wording = "exclusive", False, "are exclusive, but share a cluster"


class MustLink(_OnPairs):
    field, keeps_together, wording = "must_link", True, "must be linked, but are apart"


class Agree(ConstraintKind):
    field = "agree"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: Mapping[str, Column] = validation.columns(self.field, stated, mentions, _possible_values)
        value_ids: dict[Value, int] = {}
        set_ids: dict[tuple[Value, ...], int] = {}
        value_set = np.empty((len(self.stated), mentions), np.int64)
        for row, column in zip(value_set, self.stated.values(), strict=True):
            row[:] = [ANY if entry is None else set_ids.setdefault(entry, len(set_ids)) for entry in column]
        encoded = [sorted(value_ids.setdefault(value, len(value_ids)) for value in entry) for entry in set_ids]
        self.arrays = Agreement(value_set, *_flatten(encoded))

    def stored(self) -> Any:
        return {
            attribute: [entry[0] if entry and len(entry) == 1 else entry for entry in column]
            for attribute, column in self.stated.items()
        }

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        for attribute, column in self.stated.items():
            for pair in islice(_disagreements(column, labels), len(labels)):
                yield Constraint(self.field, pair, attribute)

    def complaint(self, breach: Constraint) -> str:
        return "mentions {} and {} disagree in {}, but share a cluster".format(*breach.mentions, breach.attribute)


class Distinct(ConstraintKind):
    field = "distinct"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: Mapping[str, tuple[Value | None, ...]] = validation.columns(self.field, stated, mentions, _value)
        self.rows = np.empty((len(self.stated), mentions), np.int64)
        for row, column in zip(self.rows, self.stated.values(), strict=True):
            number_of: dict[Value | None, int] = {None: 0}
            row[:] = [ANY - number_of.setdefault(value, len(number_of)) for value in column]

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        for attribute, column in self.stated.items():
            bearer: dict[tuple[int, Value | None], int] = {}
            for mention, place in enumerate(zip(labels.tolist(), column, strict=True)):
                if place[1] is not None and bearer.setdefault(place, mention) != mention:
                    yield Constraint(self.field, (bearer[place], mention), attribute)

    def complaint(self, breach: Constraint) -> str:
        return "mentions {} and {} have the same {}, but share a cluster".format(*breach.mentions, breach.attribute)


class Need(ConstraintKind):
    field = "needs"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: tuple[tuple[int, tuple[int, ...]], ...] = tuple(
            _need(need, mentions) for need in validation.items(self.field, stated)
        )
        self._starts, candidates = _flatten([candidates for _, candidates in self.stated])
        self._in_need, self._mentions = np.array([mention for mention, _ in self.stated], np.int64), mentions
        self.pairs = np.sort(np.column_stack([np.repeat(self._in_need, np.diff(self._starts)), candidates]))

    def arrays(self, left: Ints, right: Ints) -> Needs:
        """Return the needs, with their pairs as places among these sorted ones."""
        size = self._mentions
        wanted, scored = self.pairs[:, 0] * size + self.pairs[:, 1], np.append(left * size + right, size * size)
        edges = np.searchsorted(scored, wanted)
        for k in np.flatnonzero(scored[edges] != wanted)[:1]:
            raise InputError(f"needs: the pair {self.pairs[k].tolist()} is not scored")
        return Needs(self._in_need, self._starts, edges)

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        for mention, candidates in self.stated:
            if all(labels[other] != labels[mention] for other in candidates):
                yield Constraint(self.field, (mention, *candidates))

    def complaint(self, breach: Constraint) -> str:
        listed = [sorted([breach.mentions[0], other]) for other in breach.mentions[1:]]
        return f"a need is not met: none of the pairs {listed} shares a cluster"


class NeedAnchor(ConstraintKind):
    """Within a cluster, `ties` make groups. Each group of two or more has a mention that is not listed."""

    field = "need_anchor"

    def __init__(self, stated: Any, mentions: int, ties: Callable[[], Ints]) -> None:
        listed = {validation.index(self.field, mention, mentions) for mention in validation.items(self.field, stated)}
        self.stated: tuple[int, ...] = tuple(sorted(listed))
        self.is_listed = np.zeros(mentions, np.bool_)
        self.is_listed[list(listed)] = True
        self.ties = ties() if listed else np.empty((0, 2), np.int64)

    def groups(self, labels: Ints) -> Ints:
        """Label the groups."""
        from scipy import sparse

        left, right = self.ties[labels[self.ties[:, 0]] == labels[self.ties[:, 1]]].T
        graph = sparse.coo_array((np.ones(len(left), np.bool_), (left, right)), shape=(len(labels), len(labels)))
        return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1], np.int64)

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        if self.stated:
            groups = self.groups(labels)
            lacks = (np.bincount(groups) > 1) & (np.bincount(groups, ~self.is_listed) == 0)
            members = defaultdict(list)
            for mention in np.flatnonzero(lacks[groups]).tolist():
                members[groups[mention]].append(mention)
            yield from (Constraint(self.field, tuple(group)) for group in members.values())

    def complaint(self, breach: Constraint) -> str:
        return f"mentions {reprlib.repr(list(breach.mentions))} are tied to each other, but to no anchor"


def _disagreements(column: Column, labels: Ints) -> Iterator[tuple[int, int]]:
    """Yield a pair of mentions for each two disjoint value sets within a cluster."""
    bearers: dict[int, dict[tuple[Value, ...], int]] = defaultdict(dict)
    for mention, (label, entry) in enumerate(zip(labels.tolist(), column, strict=True)):
        if entry is not None:
            bearers[label].setdefault(entry, mention)
    for in_cluster in bearers.values():
        if not set.intersection(*map(set, in_cluster)):
            mentions = list(in_cluster.values())
            yield from ((mentions[one], mentions[other]) for one, other in _disjoint(list(in_cluster)))


def _disjoint(entries: list[tuple[Value, ...]]) -> Iterator[tuple[int, int]]:
    """Yield the places of each two entries that share no value. With a bit for each, one meets all others at once."""
    places, everyone = defaultdict(list), (1 << len(entries)) - 1
    for place, entry in enumerate(entries):
        for value in entry:
            places[value].append(place)
    bits_of = cache(lambda value: sum(1 << place for place in places[value]))
    for place, entry in enumerate(entries):
        sharing = reduce(or_, (bits_of(value) for value in entry if places[value][-1] > place), 0)
        later = f"{(everyone ^ sharing) >> place + 1:b}"[::-1]
        yield from ((place, place + 1 + bit.start()) for bit in re.finditer("1", later))


def _need(need: Any, mentions: int) -> tuple[int, tuple[int, ...]]:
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
    if entry is None:
        return None
    listed = [entry] if isinstance(entry, str | Integral) else validation.items(field, entry)
    values = {int(value) if isinstance(value, Integral) else validation.string(field, value) for value in listed}
    return tuple(sorted(values, key=repr)) or None


def _value(field: str, entry: Any) -> Value | None:
    return entry if entry is None else int(entry) if isinstance(entry, Integral) else validation.string(field, entry)


def _flatten(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int64)
    return starts, np.fromiter(chain.from_iterable(lists), np.int64)
