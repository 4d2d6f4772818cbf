"""The search under `ranking` with an LP: the ascent finds the cuts, and the simplex method packs them best."""

from __future__ import annotations

import numpy as np

from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.rows import empty_rows
from coref_opt.solvers.cutting.simplex import Simplex
from coref_opt.solvers.pieces import Piece
from coref_opt.solvers.ranking.choices import BARRED
from coref_opt.solvers.ranking.cuts import restrict
from coref_opt.solvers.ranking.forests import follow_cuts
from coref_opt.solvers.ranking.search import Search

_MOST_ROUNDS = 20
_ROWS_PER_MENTION = 50


class LinearSearch(Search):
    """An option has a 0–1 variable, and a cut a row. Pairs are still chosen by the ascent alone, which is quick."""

    def _children(self, piece: Piece, bound: int) -> list[tuple[int, Piece]]:
        bound = max(bound, self._linear_bound(piece))
        return super()._children(piece, bound) if bound < self._best.cost else []

    def _linear_bound(self, piece: Piece) -> int:
        node, least = restrict(self._choices, self._partitions, piece.constraints)
        is_open = node.reduced != BARRED
        regrets = node.reduced * is_open
        relaxation = Relaxation(-regrets)
        simplex, bound, best = Simplex(relaxation), least, least
        for _ in range(_MOST_ROUNDS):
            rows = empty_rows(_ROWS_PER_MENTION * piece.mentions, len(regrets))
            best = max(best, bound + self._ascend(node, piece, self._best.cost - bound, rows))
            self._offer(*follow_cuts(node))
            if best >= self._best.cost or not relaxation.add(rows) or simplex.solve(self._deadline) is None:
                break
            # Any whole prices give a bound, if what they overdraw is paid back. So it owes nothing to tolerances.
            prices = np.rint(relaxation.prices * relaxation.step).astype(np.int64)
            left = regrets + relaxation.matrix.astype(np.int64).T @ prices
            node.reduced[is_open] = left.clip(min=0)[is_open]
            bound = least + int(prices.sum() + left.clip(max=0).sum())
        return max(best, bound)
