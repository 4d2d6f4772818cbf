"""The search under `ranking` with an LP: the ascent finds the cuts, and the simplex method packs them best.

An *option* is one choice that a mention can make, such as an antecedent. A *cut* is a set of options of which every
solution takes at least one. To *pack* cuts is to give each a dual value, which is taken from the costs of all its
options. What is left of a cost is the *reduced cost*. While none is negative, the sum of the dual values is a lower
bound. The *ascent* packs greedily.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Ints
from coref_opt.solvers.cutting.relaxation import Relaxation
from coref_opt.solvers.cutting.rows import empty_rows
from coref_opt.solvers.cutting.simplex import Simplex
from coref_opt.solvers.pieces import Piece
from coref_opt.solvers.ranking.choices import BARRED
from coref_opt.solvers.ranking.forests import follow_cuts
from coref_opt.solvers.ranking.node import restrict
from coref_opt.solvers.ranking.search import Branch, Search

_MOST_ROUNDS = 20
_ROWS_PER_MENTION = 50


class LinearSearch(Search):
    """An option has a 0–1 variable, and a cut a row. Pairs are still chosen by the ascent alone, which is quick."""

    def _children(self, piece: Piece, bound: int) -> list[Branch]:
        """Raise a node's lower bound by the LP, and branch only if the node could still beat the incumbent."""
        bound = max(bound, self._linear_bound(piece))
        if bound >= self._best.cost:
            return []
        return super()._children(piece, bound)

    def _linear_bound(self, piece: Piece) -> int:
        """Return the best lower bound of some rounds, which end early if it prunes the node or no cut is new.

        In each, the ascent goes on from the LP's last dual values and finds more cuts. Then the LP sets the dual values
        of all cuts anew.
        """
        # `least_regrets` is what the mentions pay at least, and `node.reduced` what each option costs beyond that.
        node, least_regrets = restrict(self._choices, self._partitions, piece.constraints)
        is_valid = node.reduced != BARRED
        costs = np.where(is_valid, node.reduced, 0)  # A barred option is in no cut, so its cost does not matter.
        relaxation = Relaxation(-costs)  # It maximises.
        simplex = Simplex(relaxation)
        lp_bound = least_regrets
        best_bound = least_regrets
        for _ in range(_MOST_ROUNDS):
            rows = empty_rows(_ROWS_PER_MENTION * piece.mentions, len(costs))
            rise = self._ascend(node, piece, self._best.cost - lp_bound, rows)
            best_bound = max(best_bound, lp_bound + rise)
            self._update_incumbent(*follow_cuts(node))
            if best_bound >= self._best.cost:
                break
            new_cuts = relaxation.add(rows)
            if new_cuts == 0 or simplex.solve(self._deadline) is None:
                break
            dual_bound, reduced = _whole_dual_solution(relaxation, costs)
            lp_bound = least_regrets + dual_bound
            node.reduced[is_valid] = reduced[is_valid]
        return max(best_bound, lp_bound)


def _whole_dual_solution(relaxation: Relaxation, costs: Ints) -> tuple[int, Ints]:
    """Round the LP's dual values, and return the lower bound and the reduced costs that they give.

    Any dual values ≥ 0 give a bound, if each reduced cost below 0 is charged to it, as if that option were taken. This
    is computed in whole numbers, so it owes nothing to the solver's tolerances.
    """
    dual_values = np.rint(relaxation.prices * relaxation.step).astype(np.int64)
    reduced = costs + relaxation.matrix.astype(np.int64).T @ dual_values  # The coefficients are −1.
    bound = dual_values.sum() + reduced.clip(max=0).sum()
    return int(bound), reduced.clip(min=0)
