"""The kinds of constraint. Each checks its field of a problem, and finds where a clustering breaks it."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, combinations, islice
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from coref_opt.errors import InputError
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


class Need(ConstraintKind):
    field = "needs"

    def __init__(self, stated: Any, mentions: int) -> None:
        self.stated: tuple[tuple[int, tuple[int, ...]], ...] = tuple(
            _need(need, mentions) for need in validation.items(self.field, stated)
        )

    def arrays(self, ends: Ints, mentions: int) -> Needs:
        """Return the needs, with their pairs as places among the sorted pairs `ends`."""
        starts, candidates = _flatten([candidates for _, candidates in self.stated])
        in_need = np.array([mention for mention, _ in self.stated], np.int64)
        needy = np.repeat(in_need, np.diff(starts))
        wanted = np.minimum(needy, candidates) * mentions + np.maximum(needy, candidates)
        scored = np.append(ends[:, 0] * mentions + ends[:, 1], mentions * mentions)
        edges = np.searchsorted(scored, wanted)
        for k in np.flatnonzero(scored[edges] != wanted)[:1]:
            raise InputError(f"needs: the pair [{candidates[k]}, {needy[k]}] is not scored")
        return Needs(in_need, starts, edges)

    def breaches(self, labels: Ints) -> Iterator[Constraint]:
        for mention, candidates in self.stated:
            if all(labels[other] != labels[mention] for other in candidates):
                yield Constraint(self.field, (mention, *candidates))

    def complaint(self, breach: Constraint) -> str:
        listed = [sorted([breach.mentions[0], other]) for other in breach.mentions[1:]]
        return f"a need is not met: none of the pairs {listed} shares a cluster"


def _disagreements(column: Column, labels: Ints) -> Iterator[tuple[int, int]]:
    """Yield a pair of mentions for each two disjoint value sets within a cluster."""
    bearers: dict[int, dict[tuple[Value, ...], int]] = defaultdict(dict)
    for mention, (label, entry) in enumerate(zip(labels.tolist(), column, strict=True)):
        if entry is not None:
            bearers[label].setdefault(entry, mention)
    for in_cluster in bearers.values():
        values = {mention: set(entry) for entry, mention in in_cluster.items()}
        if not set.intersection(*values.values()):
            yield from ((i, j) for i, j in combinations(values, 2) if values[i].isdisjoint(values[j]))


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
    values: set[Value] = set()
    for value in [entry] if isinstance(entry, str | Integral) else validation.items(field, entry):
        values.add(int(value) if isinstance(value, Integral) else validation.string(field, value))
    return tuple(sorted(values, key=repr)) or None


def _flatten(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int64)
    return starts, np.fromiter(chain.from_iterable(lists), np.int64)
