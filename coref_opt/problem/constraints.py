"""The constraints of a problem as flat arrays, all linear in the size of its file."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from coref_opt.errors import InputError
from coref_opt.problem import validation
from coref_opt.problem.arrays import Flags, Ints

Value: TypeAlias = str | int
Column: TypeAlias = tuple[tuple[Value, ...] | None, ...]
Need: TypeAlias = tuple[int, tuple[int, ...]]

ANY = -1


class Agreement(NamedTuple):
    """`agree`, with each distinct set of values stored once."""

    value_set: Ints  # by attribute and mention; ANY where the mention has no value
    starts: Ints  # value set s is values[starts[s]:starts[s + 1]], sorted
    values: Ints


class Needs(NamedTuple):
    """The need of mentions[k] is met if a scored pair of edges[starts[k]:starts[k + 1]] shares a cluster."""

    mentions: Ints
    starts: Ints
    edges: Ints

    def owners(self) -> Ints:
        """Return the need of each entry of `edges`."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def met_by(self, is_chosen: Flags) -> Flags:
        """Tell for each need whether one of its pairs is chosen."""
        return np.bincount(self.owners()[is_chosen[self.edges]], minlength=len(self.starts) - 1) > 0

    def forced(self, is_link: Flags) -> Flags:
        """Mark the pairs of the needs that no link can meet."""
        is_forced = np.zeros(len(is_link), np.bool_)
        is_forced[self.edges[~self.met_by(is_link)[self.owners()]]] = True
        return is_forced


class Constraints(NamedTuple):
    exclusive: Ints  # k × 2
    must_link: Ints  # k × 2
    agreement: Agreement
    needs: Needs


def agree_columns(agree: Any, mentions: int) -> dict[str, Column]:
    """Return each attribute's column, with a tuple of possible values or None for each mention."""
    if not isinstance(agree, Mapping):
        raise InputError(f"agree: expected attributes with a list each, found {reprlib.repr(agree)}")
    columns = {}
    for attribute, entries in agree.items():
        field = f"agree.{validation.string('agree', attribute)}"
        columns[attribute] = tuple(_possible_values(field, entry) for entry in validation.items(field, entries))
        validation.one_per_mention(field, len(columns[attribute]), mentions)
    return columns


def encode_agreement(columns: Mapping[str, Column], mentions: int) -> Agreement:
    value_ids: dict[Value, int] = {}
    set_ids: dict[tuple[Value, ...], int] = {}
    value_set = np.empty((len(columns), mentions), np.int64)
    for row, column in zip(value_set, columns.values(), strict=True):
        row[:] = [ANY if entry is None else set_ids.setdefault(entry, len(set_ids)) for entry in column]
    encoded = [sorted(value_ids.setdefault(value, len(value_ids)) for value in entry) for entry in set_ids]
    return Agreement(value_set, *_flatten(encoded))


def need_list(needs: Any, mentions: int) -> tuple[Need, ...]:
    checked = []
    for need in validation.items("needs", needs):
        parts = validation.items("needs", need)
        if len(parts) != 2:
            raise InputError(f"needs: expected [j, [i, ...]], found {reprlib.repr(need)}")
        mention = validation.index("needs", parts[0], mentions)
        candidates = {validation.index("needs", i, mentions) for i in validation.items("needs", parts[1])}
        if not candidates:
            raise InputError(f"needs: the list of mention {mention} is empty")
        if mention in candidates:
            raise InputError(f"needs: mention {mention} is paired with itself")
        checked.append((mention, tuple(sorted(candidates))))
    return tuple(checked)


def encode_needs(needs: Sequence[Need], ends: Ints, mentions: int) -> Needs:
    starts, candidates = _flatten([candidates for _, candidates in needs])
    in_need = np.array([mention for mention, _ in needs], np.int64)
    needy = np.repeat(in_need, np.diff(starts))
    wanted = np.minimum(needy, candidates) * mentions + np.maximum(needy, candidates)
    scored = np.append(ends[:, 0] * mentions + ends[:, 1], mentions * mentions)
    edges = np.searchsorted(scored, wanted)
    for k in np.flatnonzero(scored[edges] != wanted)[:1]:
        raise InputError(f"needs: the pair [{candidates[k]}, {needy[k]}] is not scored")
    return Needs(in_need, starts, edges)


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
