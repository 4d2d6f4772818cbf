"""Fixing by reduced weights: deciding the pairs whose other choice would lose more than the bound can spare.

A pair's *reduced weight* is what the LP's dual values leave of its weight. The *gain* of a clustering is the weight
within its clusters. Gains are whole numbers, and the bound and its reduced weights are multiplied by `scale`.

A clustering stays below the upper bound by at least the reduced weights that it does not honour: the positive ones
of the pairs that it keeps apart, and the negative ones of those that it joins.
"""

from __future__ import annotations

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import kernel
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.solvers.dense.relaxation import ScaledBound


def forced_pairs(bound: ScaledBound, cutoff: int, deadline: float) -> tuple[Flags, Flags]:
    """Return the pairs that each clustering with a gain above `cutoff` joins, and those that it keeps apart.

    A pair is forced if the other choice loses so much reduced weight that the bound falls below cutoff + 1.
    """
    reduced = bound.reduced
    loss_if_apart = reduced.clip(min=0)
    one_sided_loss = np.zeros_like(reduced)
    _add_losses_at_third_nodes(reduced, loss_if_apart, one_sided_loss, deadline)
    loss_if_joined = one_sided_loss + one_sided_loss.T - reduced.clip(max=0)

    affordable = bound.value - (cutoff + 1) * bound.scale
    is_pair = ~np.eye(len(reduced), dtype=np.bool_)
    must_join = (loss_if_apart > affordable) & is_pair
    must_part = (loss_if_joined > affordable) & is_pair
    return must_join, must_part


@kernel
def _add_losses_at_third_nodes(reduced: Ints, if_apart: Ints, if_joined: Ints, deadline: float) -> None:
    """Add what deciding a pair u, v must lose on the two pairs that it has with each third node.

    Apart, they cannot both join a node that attracts both, and lose the lesser weight. Joined, they cannot differ about
    a node that attracts one and repels the other; `if_joined[u, v]` gets only the cases in which u is attracted.
    No pair is counted for two third nodes, so the losses add up, and stopping early only leaves them smaller.
    """
    for third in range(len(reduced)):
        if is_past(deadline):
            break
        for u in range(len(reduced)):
            attraction = reduced[third, u]
            if attraction > 0:
                for v in range(len(reduced)):
                    if_apart[u, v] += min(attraction, max(reduced[third, v], 0))
                    if_joined[u, v] += min(attraction, max(-reduced[third, v], 0))
