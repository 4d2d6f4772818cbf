"""The parts of a problem that need a proof, each as a matrix.

Links, must-links and needs connect the mentions into components. Between those, no pair has a positive weight.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from coref_opt.compiling.clock import paused
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.problem.judge import clusters_of
from coref_opt.problem.problem import Problem
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.primitives import components

MOST_MENTIONS = 2000  # in a part. The checker takes no more, and the search for stars can rank no more.


class Part(NamedTuple):
    """Some mentions as a problem of their own. Node u is `mentions[u]`."""

    mentions: Ints
    matrix: Matrix  # in multiples of `unit`
    unit: int  # the greatest common divisor of the weights, in millionths
    positive_weight: int  # in millionths, with that of forbidden pairs: the bound without a proof
    must_link: Ints  # rows of two nodes
    needs: dict[int, list[int]]  # by number in the problem: the node in need, and then its candidates

    def must_link_groups(self) -> Ints:
        """Number the groups of nodes that must-links connect, from 0 and without gaps."""
        first_of_group = _components(len(self.mentions), self.must_link)
        return np.unique(first_of_group, return_inverse=True)[1]


class Splitter:
    """Splits a problem, and cuts out its parts one at a time, since their matrices are large."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        edges = problem.edges
        self._pairs = np.column_stack([edges.left, edges.right])
        self._weights = edges.apart - edges.together
        self._must_link = problem.constraints.must_link
        # The matrices hold a pair's number plus 1, since a weight of 0 would look like an unlisted pair.
        self._edge_numbers = self._numbered(self._pairs)
        self._exclusive_numbers = self._numbered(problem.constraints.exclusive)
        self._must_link_numbers = self._numbered(self._must_link)
        self._needs_of = defaultdict(list)
        for number, (mention, _) in enumerate(problem.needs):
            self._needs_of[mention].append(number)

    def mention_sets(self, labels: Ints | None) -> list[Ints]:
        """Return the components of two or more, the smallest first. One that is too large is cut between clusters."""
        problem = self._problem
        need_pairs = self._pairs[problem.constraints.needs.edges]
        ties = np.concatenate([self._pairs[self._weights > 0], self._must_link, need_pairs])
        component = _components(problem.mentions, ties)
        is_in_large = np.bincount(component)[component] > MOST_MENTIONS
        if is_in_large.any():
            component = np.where(is_in_large, self._pieces(is_in_large, labels), component)
        return sorted((np.array(members) for members in clusters_of(component) if len(members) > 1), key=len)

    def part(self, mentions: Ints) -> Part:
        edge_numbers = self._edge_numbers[mentions][:, mentions].tocoo()
        weights = np.triu(np.full((len(mentions), len(mentions)), -self._problem.edges.unlisted), 1)
        weights[edge_numbers.coords] = self._weights[edge_numbers.data - 1]
        unit = int(np.gcd.reduce(weights, axis=None)) or 1
        is_forbidden = self._is_forbidden(mentions)
        return Part(
            mentions,
            Matrix(np.where(is_forbidden, 0, (weights + weights.T) // unit), is_forbidden),
            unit,
            positive_weight=int(weights.clip(min=0).sum()),
            must_link=np.column_stack(self._must_link_numbers[mentions][:, mentions].nonzero()).astype(np.int64),
            needs=dict(self._needs_within(mentions)),
        )

    def _numbered(self, pairs: Ints) -> csr_array:
        size = self._problem.mentions
        return csr_array((np.arange(1, len(pairs) + 1), (pairs[:, 0], pairs[:, 1])), shape=(size, size))

    def _is_forbidden(self, mentions: Ints) -> Flags:
        """Mark, both ways, the pairs that `exclusive`, `agree` or `distinct` keep apart."""
        is_forbidden: Flags = self._exclusive_numbers[mentions][:, mentions].toarray() > 0
        for column in self._problem.agree.values():
            kind_of, kinds = _kinds([column[mention] for mention in mentions])
            disagree = [[bool(one and other and set(one).isdisjoint(other)) for other in kinds] for one in kinds]
            is_forbidden |= np.array(disagree)[np.ix_(kind_of, kind_of)]
        for values in self._problem.distinct.values():
            kind_of, _ = _kinds([values[mention] for mention in mentions])
            has_value = np.array([values[mention] is not None for mention in mentions])
            is_forbidden |= (kind_of[:, None] == kind_of) & has_value
        np.fill_diagonal(is_forbidden, False)
        return is_forbidden | is_forbidden.T

    def _needs_within(self, mentions: Ints) -> Iterator[tuple[int, list[int]]]:
        node_of = {mention: node for node, mention in enumerate(mentions.tolist())}
        for mention, node in node_of.items():
            for number in self._needs_of.get(mention, ()):
                _, candidates = self._problem.needs[number]
                if all(candidate in node_of for candidate in candidates):
                    yield number, [node, *(node_of[candidate] for candidate in candidates)]

    def _pieces(self, is_in_large: Flags, labels: Ints | None) -> Ints:
        """Label pieces of the large components, each by one of its mentions.

        A link between two pieces is lost to the proof. So pieces grow along the links within clusters first,
        and then along the heaviest, for as long as they stay small enough.
        """
        with paused():
            from scipy.cluster.hierarchy import DisjointSet

        is_link = (self._weights > 0) & is_in_large[self._pairs[:, 0]]
        links = self._pairs[is_link]
        is_cut = np.zeros(len(links), np.bool_) if labels is None else labels[links[:, 0]] != labels[links[:, 1]]
        order = np.lexsort((-self._weights[is_link], is_cut))
        pieces = DisjointSet(range(len(is_in_large)))
        for i, j in [*self._must_link.tolist(), *links[order].tolist()]:
            if pieces.subset_size(i) + pieces.subset_size(j) <= MOST_MENTIONS:
                pieces.merge(i, j)
        return np.array([pieces[mention] for mention in range(len(is_in_large))])


def _components(size: int, pairs: Ints) -> Ints:
    left, right = np.ascontiguousarray(pairs.T)
    return components(size, left, right, np.ones(len(pairs), np.bool_))


def _kinds(entries: list[Any]) -> tuple[Ints, list[Any]]:
    """Return each entry's place among the different ones, and those."""
    place_of: dict[Any, int] = {}
    places = [place_of.setdefault(entry, len(place_of)) for entry in entries]
    return np.array(places), list(place_of)
