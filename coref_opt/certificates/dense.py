"""Proofs for parts in which most pairs have a weight: prices on stars, forced pairs and branching.

This follows `solvers/dense/search.py`. But it knows the optimum from the start, and writes down each step.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from coref_opt.certificates.parts import Part
from coref_opt.certificates.proofs import DEEPEST, IMPOSSIBLE, Pair, Prices, Proof, branching, coarsest_scale
from coref_opt.compiling.clock import is_past
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.dense.fixing import forced_pairs
from coref_opt.solvers.dense.matrix import Matrix
from coref_opt.solvers.dense.relaxation import ScaledBound, StarRelaxation
from coref_opt.solvers.dense.search import branching_pair
from coref_opt.solvers.graphs.graph import FORBIDDEN

# A bound has stalled if so many rounds close no more than this share of the gap. Each step makes the proof longer,
# so it pays to wait longer than the solver does.
_STALL_ROUNDS_AT_ROOT = 20
_STALL_ROUNDS = 6
_LEAST_PROGRESS = 0.15

_SCALES = [3 * 2**power for power in range(20)]
_MOST_ENTRIES = 8_000_000  # of all stars in a proof, so that the certificate fits the checker's longest line


class _Case(NamedTuple):
    """What is left of the part after some decisions. Nodes that were joined are contracted into one."""

    relaxation: StarRelaxation
    names: Ints  # by node: one of its mentions
    gain: int  # within the nodes

    def named(self, is_marked: Flags) -> list[Pair]:
        """Return the marked pairs of nodes as pairs of mentions."""
        return [(i, j) for i, j in self.names[np.argwhere(np.triu(is_marked | is_marked.T))].tolist()]

    def decided(self, together: Flags, apart: Flags) -> _Case | None:
        """Return the case with these further decisions, or None if they contradict each other."""
        group_of = _groups(together)
        matrix = Matrix(self.relaxation.matrix.weights, self.relaxation.matrix.is_forbidden | apart)
        gain = matrix.gain_of(group_of)
        if gain == FORBIDDEN:
            return None
        _, first_nodes = np.unique(group_of, return_index=True)
        relaxation = self.relaxation.restricted(matrix.contracted(group_of), group_of)
        return _Case(relaxation, self.names[first_nodes], self.gain + gain)


class DenseProver:
    """Proves that no clustering of a part gains more than `target`. It raises the target if it meets one that does."""

    def __init__(self, part: Part, target: int, deadline: float) -> None:
        self._part = part
        self._target = target
        self._deadline = deadline
        self._entries = 0

    def prove(self) -> Proof:
        part = self._part
        group_of = part.must_link_groups()
        _, first_nodes = np.unique(group_of, return_index=True)
        relaxation = StarRelaxation(part.matrix.contracted(group_of), np.random.default_rng(0))
        root = _Case(relaxation, part.mentions[first_nodes], part.matrix.gain_of(group_of))
        self._target = max(self._target, root.gain)
        return self._prove(root, depth=0)

    def _prove(self, case: _Case | None, depth: int) -> Proof:
        if case is None:
            return Proof(IMPOSSIBLE)
        matrix = case.relaxation.matrix
        self._target = max(self._target, case.gain)
        plain_bound = case.gain + int(matrix.weights.clip(min=0).sum()) // 2  # Each pair stands twice.
        if plain_bound <= self._target or self._must_stop():
            return Proof(plain_bound)

        self._improve(case, _STALL_ROUNDS if depth else _STALL_ROUNDS_AT_ROOT)
        prices, bound = self._rounded_prices(case)
        if prices.bound <= self._target or self._must_stop() or depth >= DEEPEST:
            return self._counted(prices).alone()

        target = self._target
        must_join, must_part = forced_pairs(bound, target - case.gain, self._deadline)
        if must_join.any():
            together = minimum_spanning_tree(csr_array(must_join)).toarray() > 0
            apart = _worth_listing(must_part, together, matrix, bound)
            self._counted(prices)
            rest = self._prove(case.decided(together, apart), depth + 1)
            return prices.forcing(case.named(together), case.named(apart), rest, otherwise=target)

        proof = self._branch(case, depth)
        if proof.bound > prices.bound:  # The branches were cut short.
            return prices.alone()
        return proof

    def _branch(self, case: _Case, depth: int) -> Proof:
        chosen = branching_pair(case.relaxation, case.relaxation.matrix.weights > 0)
        nothing = np.zeros_like(chosen)
        if_together = self._prove(case.decided(chosen, nothing), depth + 1)
        if_apart = self._prove(case.decided(nothing, chosen), depth + 1)
        (pair,) = case.named(chosen)
        return branching(pair, if_together, if_apart)

    def _must_stop(self) -> bool:
        return is_past(self._deadline) or self._entries > _MOST_ENTRIES

    def _counted(self, prices: Prices) -> Prices:
        self._entries += sum(len(mentions) for _, mentions, _ in prices.inequalities["stars"])
        return prices

    def _improve(self, case: _Case, stall_rounds: int) -> None:
        """Run rounds of the relaxation until its bound proves the target with a little to spare, or stalls."""
        gaps: list[float] = []
        while not is_past(self._deadline):
            estimate, _ = case.relaxation.improve(self._deadline)
            gaps.append(case.gain + estimate - (self._target + 1))
            if gaps[-1] < -0.1:
                return
            if len(gaps) > stall_rounds:
                progress = min(gaps[:-stall_rounds]) - min(gaps)
                if progress <= _LEAST_PROGRESS * abs(min(gaps)):
                    return

    def _rounded_prices(self, case: _Case) -> tuple[Prices, ScaledBound]:
        relaxation = case.relaxation
        finest = relaxation.bound()
        scale = coarsest_scale(
            [*(scale for scale in _SCALES if scale < finest.scale), finest.scale],
            lambda scale: relaxation.bound_of(relaxation.whole_prices(scale), scale).value / scale,
            unrounded=finest.value / finest.scale,
            target=self._target - case.gain,
        )
        whole_prices = relaxation.whole_prices(scale)
        bound = relaxation.bound_of(whole_prices, scale)
        return Prices(case.gain + bound.upper_bound, scale, {"stars": _listed_stars(case, whole_prices)}), bound


def _listed_stars(case: _Case, whole_prices: Ints) -> list[list[Any]]:
    """Return the price, the mentions and the numbers of each star that has a price."""
    stars = case.relaxation.stars()
    starts = stars.starts.tolist()
    mentions = case.names[stars.nodes].tolist()
    numbers = stars.numbers.tolist()
    return [
        [price, mentions[start:stop], numbers[start:stop]]
        for price, start, stop in zip(whole_prices.tolist(), starts, starts[1:], strict=False)
        if price > 0 and stop > start
    ]


def _groups(together: Flags) -> Ints:
    _, group_of = connected_components(csr_array(together), directed=False)
    return np.asarray(group_of, np.int64)


def _worth_listing(must_part: Flags, together: Flags, matrix: Matrix, bound: ScaledBound) -> Flags:
    """Keep one forced pair for each two groups, and only of the pairs that attract or that stars draw on."""
    is_in_use = (matrix.weights > 0) | (bound.reduced > matrix.weights * bound.scale)
    pairs = np.argwhere(np.triu(must_part & is_in_use & ~matrix.is_forbidden))
    group_pairs = np.sort(_groups(together)[pairs], axis=1)
    _, kept = np.unique(group_pairs, axis=0, return_index=True)
    is_listed = np.zeros_like(must_part)
    is_listed[pairs[kept, 0], pairs[kept, 1]] = True
    return is_listed | is_listed.T
