"""Recognising a row of the solvers' LP as one of the checker's inequalities.

A row says: joined pairs with the coefficient 1, less joined pairs with −1, are at most the limit.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from coref_opt.certificates.proofs import Pair

_MOST_TERMINALS = 100  # that the checker takes


class Row(NamedTuple):
    """Its pairs are of mentions, the earlier first."""

    added: set[Pair]
    subtracted: set[Pair]
    limit: int


def as_star(row: Row) -> list[list[int]] | None:
    """Return the mentions and numbers of a 2-partition row, which adds pairs across two sides and subtracts all within.

    The star may add more pairs across than the row does, which only makes it stronger.
    """
    if not row.added:
        return None
    first, _ = min(row.added)
    side = {first} | _mentions({pair for pair in row.subtracted if first in pair})
    other_side = _mentions(row.added | row.subtracted) - side
    centres, leaves = sorted([sorted(side), sorted(other_side)], key=len)
    within = {*combinations(centres, 2), *combinations(leaves, 2)}
    if within != row.subtracted or row.limit != len(centres):
        return None
    return [centres + leaves, [-1] * len(centres) + [1] * len(leaves)]


def as_walk(row: Row) -> list[list[int]] | None:
    """Return the walk and the terminals of a cycle or tree row, which adds a tree and subtracts pairs of terminals."""
    terminals = sorted(_mentions(row.subtracted))
    cancelled = set(combinations(terminals, 2)) - row.subtracted  # These pairs of terminals are edges of the tree too.
    edges = row.added | cancelled
    if not 2 <= len(terminals) <= _MOST_TERMINALS or row.limit != len(edges) - len(terminals) + 1:
        return None
    walk = _walk_through(edges, terminals)
    if walk is None or row.added & cancelled:
        return None
    return [walk, terminals]


def _walk_through(edges: set[Pair], terminals: list[int]) -> list[int] | None:
    """Walk depth first from the first terminal until all are passed. Return None if the edges do not connect them."""
    neighbours = defaultdict(list)
    for i, j in sorted(edges):
        neighbours[i].append(j)
        neighbours[j].append(i)
    walk = [terminals[0]]
    path = [terminals[0]]
    seen = {terminals[0]}
    while not seen.issuperset(terminals):
        onward = [mention for mention in neighbours[path[-1]] if mention not in seen]
        if onward:
            path.append(onward[0])
            seen.add(onward[0])
        else:
            path.pop()
        if not path:
            return None
        walk.append(path[-1])
    return walk


def _mentions(pairs: set[Pair]) -> set[int]:
    return {mention for pair in pairs for mention in pair}
