"""Proofs for small or sparse parts, and those with needs: branch and cut, with the simplex method's dual values.

The LP has a variable for each pair that has a weight or a constraint. Decisions and constraints narrow its range.
The checker contracts joined pairs instead, which can only lower the bound that the same prices give.
"""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

import numpy as np
from scipy import sparse

from coref_opt.certificates.inequalities import Row, as_star, as_walk
from coref_opt.certificates.parts import Part
from coref_opt.certificates.proofs import DEEPEST, Pair, Prices, Proof, branching, coarsest_scale
from coref_opt.compiling.clock import is_past, paused, seconds_left
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.separation import Separator
from coref_opt.solvers.cutting.simplex import Simplex
from coref_opt.solvers.graphs.graph import END, Graph

_SCALES = (1, 2, 12, 1000, 10**6)
_WHOLE = 1e-6  # Values this near to 0 or 1 are not fractional.

# A bound has stalled if so many rounds close no more than this share of the gap.
_STALL_ROUNDS = 4
_LEAST_PROGRESS = 0.05


class SparseProver:
    """Proves that no clustering of a part gains more than `target`. It raises the target if it meets one that does."""

    def __init__(self, part: Part, target: int, deadline: float) -> None:
        self._target = target
        self._deadline = deadline
        self._separator = Separator(_graph_of_signs(part))
        ends = self._separator.left, self._separator.right
        self._weights: Ints = part.matrix.weights[ends]
        self._pairs: list[Pair] = [(i, j) for i, j in part.mentions[np.column_stack(ends)].tolist()]
        self._need_with = {_pairs_of_need(part.mentions[need].tolist()): number for number, need in part.needs.items()}

        self._relaxation = Relaxation(self._weights)
        is_must_link = np.zeros_like(part.matrix.is_forbidden)
        is_must_link[tuple(part.must_link.T)] = True
        self._relaxation.lower[is_must_link[ends]] = 1
        self._relaxation.upper[part.matrix.is_forbidden[ends]] = 0
        self._simplex = Simplex(self._relaxation)

    def prove(self, depth: int = 0) -> Proof:
        """Bound the case that the variables' present ranges describe."""
        plain_bound = self._most_of(self._weights)
        if plain_bound <= self._target or is_past(self._deadline):
            return Proof(plain_bound)
        joined = self._cut()
        if self._simplex.is_infeasible:
            return self._rounded(self._refuting_prices(plain_bound)).alone()
        prices = self._rounded(self._relaxation.prices * self._relaxation.step)
        if prices.bound <= self._target or joined is None or depth >= DEEPEST:
            return prices.alone()

        in_doubt = np.minimum(joined, 1 - joined)
        if in_doubt.max() <= _WHOLE:  # The solution is a clustering, and better than the target.
            self._target = prices.bound
            return prices.alone()
        variable = int(np.where(in_doubt > _WHOLE, in_doubt * (np.abs(self._weights) + 1), 0).argmax())
        if_together = self._prove_with(variable, 1, depth)
        if_apart = self._prove_with(variable, 0, depth)
        proof = branching(self._pairs[variable], if_together, if_apart)
        if proof.bound > prices.bound:  # The branches were cut short.
            return prices.alone()
        return proof

    def _prove_with(self, variable: int, value: int, depth: int) -> Proof:
        relaxation = self._relaxation
        relaxation.lower[variable] = relaxation.upper[variable] = value
        proof = self.prove(depth + 1)
        relaxation.lower[variable] = 0
        relaxation.upper[variable] = 1
        return proof

    def _cut(self) -> Floats | None:
        """Add rows and solve again, while that helps. Return the solution: None if there is none, or no time."""
        relaxation = self._relaxation
        separator = self._separator
        gaps: list[float] = []
        while (joined := self._simplex.solve(self._deadline)) is not None:
            gaps.append(float(self._weights @ joined) - self._target)
            if gaps[-1] < 0.9:  # Gains are whole.
                break
            is_fractional = np.minimum(joined, 1 - joined).max() > _WHOLE
            if is_fractional and _has_stalled(gaps):
                break
            # Rows go only when the bound has moved, so that rounds cannot run in a circle.
            if len(gaps) == 1 or gaps[-1] < gaps[-2] - 0.01:
                self._simplex.drop_idle_rows()
            new_rows = relaxation.add(separator.need_rows)
            new_rows += relaxation.add(separator.cycle_rows(joined, self._deadline))
            for separate in (separator.two_partition_rows, separator.tree_rows):
                if is_fractional and new_rows < separator.size:
                    new_rows += relaxation.add(separate(joined, self._deadline))
            if is_past(self._deadline):
                return None
            if new_rows == 0:
                break
        return joined

    def _refuting_prices(self, plain_bound: int) -> Floats:
        """Return prices that take the bound below the target, for an LP without a solution.

        They are the dual values of the LP that minimises the largest violation of a row (Farkas's lemma). Each unit of
        them lowers the bound by that violation, so a large enough multiple does.
        """
        with paused():
            from scipy.optimize import linprog

        relaxation = self._relaxation
        rows, variables = relaxation.matrix.shape
        least = linprog(
            c=np.append(np.zeros(variables), 1),
            A_ub=sparse.hstack([relaxation.matrix, np.full((rows, 1), -1)]),
            b_ub=relaxation.limits,
            bounds=np.column_stack([np.append(relaxation.lower, 0), np.append(relaxation.upper, np.inf)]),
            options={"time_limit": max(seconds_left(self._deadline), 0.01)},
        )
        if not least.success or least.fun < _WHOLE:
            return np.zeros(rows)
        multiple = 2 * (plain_bound - self._target + 1) / least.fun
        return np.asarray(np.maximum(-least.ineqlin.marginals, 0) * multiple)

    def _rounded(self, prices: Floats) -> Prices:
        """Round the prices of the rows that the checker knows, and work out their bound in Python's whole numbers."""
        known = {row: found for row in np.flatnonzero(prices > 0).tolist() if (found := self._inequality(row))}
        rows = list(known)
        terms = self._relaxation.matrix[rows].tocoo()
        coefficients = terms.data.astype(np.int64).astype(object)
        limits = self._relaxation.limits[rows].astype(np.int64).astype(object)

        def whole_prices(scale: int) -> Any:
            return np.array([round(price * scale) for price in prices[rows].tolist()], object)

        def scaled_bound(scale: int) -> int:
            whole = whole_prices(scale)
            reduced = self._weights.astype(object) * scale
            np.subtract.at(reduced, terms.col, whole[terms.row] * coefficients)
            return int((whole * limits).sum()) + self._most_of(reduced)

        unrounded = scaled_bound(_SCALES[-1]) / _SCALES[-1]
        scale = coarsest_scale(_SCALES, lambda scale: scaled_bound(scale) / scale, unrounded, self._target)
        by_kind = defaultdict(list)
        for price, (kind, arguments) in zip(whole_prices(scale), known.values(), strict=True):
            if price > 0:
                by_kind[kind].append([price, *arguments])
        return Prices(scaled_bound(scale) // scale, scale, by_kind)

    def _most_of(self, weights: Any) -> int:
        """Return the most that the variables can gain within their ranges."""
        is_joined = np.where(weights > 0, self._relaxation.upper, self._relaxation.lower) == 1
        return int(weights[is_joined].sum())

    def _inequality(self, number: int) -> tuple[str, list[Any]] | None:
        """Return the kind and the arguments of the checker's inequality that implies a row, if there is one."""
        matrix = self._relaxation.matrix
        terms = slice(matrix.indptr[number], matrix.indptr[number + 1])
        variables = matrix.indices[terms]
        added = {self._pairs[variable] for variable in variables[matrix.data[terms] == 1]}
        subtracted = {self._pairs[variable] for variable in variables[matrix.data[terms] == -1]}
        if len(added) + len(subtracted) < len(variables):
            return None
        row = Row(added, subtracted, int(self._relaxation.limits[number]))
        if row.limit < 0:
            return "needs", [self._need_with[frozenset(subtracted)]]
        if star := as_star(row):
            return "stars", star
        if walk := as_walk(row):
            return "walks", walk
        return None


def _has_stalled(gaps: list[float]) -> bool:
    return min(gaps[:-_STALL_ROUNDS], default=math.inf) - min(gaps) <= _LEAST_PROGRESS * min(gaps)


def _pairs_of_need(need: list[int]) -> frozenset[Pair]:
    mention, *candidates = need
    return frozenset((min(mention, other), max(mention, other)) for other in candidates)


def _graph_of_signs(part: Part) -> Graph:
    """Return the graph in which rows are sought: 1 for a pair that attracts, and −1 for any other with a variable.

    A forbidden pair keeps its variable, so that a row shows all the pairs that it is about.
    """
    signs = np.sign(part.matrix.weights)
    candidates_of: list[list[int]] = [[] for _ in part.mentions]
    for node, *candidates in part.needs.values():
        candidates_of[node] += [*candidates, END]
        signs[node, candidates] = signs[candidates, node] = np.where(signs[node, candidates] > 0, 1, -1)
    first, second = part.must_link.T
    signs[first, second] = signs[second, first] = 1
    signs[part.matrix.is_forbidden] = -1
    arcs = sparse.csr_array(signs)
    return Graph(
        names=np.arange(len(signs)),
        starts=arcs.indptr.astype(np.int64),
        neighbours=arcs.indices.astype(np.int64),
        weights=arcs.data,
        need_starts=np.cumsum([0, *map(len, candidates_of)]),
        candidates=np.array([entry for entries in candidates_of for entry in entries], np.int64),
    )
