"""Stars, the rows of the dense relaxation, and the kernels that price them.

A *star* gives a whole number b to each of a few nodes: −1 to its centres and 1 to its leaves. In any cluster the
numbers add up to some t, and t·(t − 1) ≥ 0. Summed over the clusters, that is the row

    Σ −b(u)·b(v) over joined pairs  ≤  Σ b(u)·(b(u) − 1) / 2 over nodes.

One centre with two leaves is transitivity; with more leaves, a star of Bläsius et al. (2022); with more centres,
a 2-partition of Grötschel and Wakabayashi (1990). When nodes are contracted, their numbers simply add up.

Each pair u < v has a value `unclipped[u, v]`, which clipped to [0, 1] tells how far it is joined. A star's *price*, its
dual value, lowers that by price · coefficient. For a forbidden pair it is −∞. A row's *excess* is its left side less
its right.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coref_opt.compiling.clock import is_past
from coref_opt.compiling.kernels import kernel
from coref_opt.problem.arrays import Floats, Ints
from coref_opt.solvers.hildreth import LEAST_NORM, OVERSHOOT, SweptRows, sweep


class Stars(NamedTuple):
    """Star s has the entries from starts[s] up to starts[s + 1]."""

    starts: Ints
    nodes: Ints
    numbers: Ints
    prices: Floats  # in the units of `unclipped`


@kernel
def write_rows(stars: Stars, unclipped: Floats, rows: SweptRows) -> None:
    """Spell out each star, whose nodes must be in order, pair by pair. Forbidden pairs are never joined, and left out.

    A pair's variable is its place in the flattened matrix. A row's factor is its change of price per unit of excess.
    """
    starts, nodes, numbers, _ = stars
    size = len(unclipped)
    term = 0
    for star in range(len(starts) - 1):
        norm = LEAST_NORM
        for later in range(starts[star], starts[star + 1]):
            for earlier in range(starts[star], later):
                if unclipped[nodes[earlier], nodes[later]] > -np.inf:
                    coefficient = -numbers[later] * numbers[earlier]
                    rows.variables[term] = nodes[earlier] * size + nodes[later]
                    rows.coefficients[term] = coefficient
                    norm += coefficient * coefficient
                    term += 1
        rows.starts[star + 1] = term
        rows.factors[star] = OVERSHOOT / norm


@kernel
def adjust_prices(rows: SweptRows, prices: Floats, unclipped: Floats, sweeps: int, deadline: float) -> None:
    """Move each row's price toward the one at which the row is just kept, `sweeps` times over. `unclipped` is flat."""
    for _ in range(sweeps):
        if is_past(deadline):
            break
        sweep(rows, prices, unclipped)


@kernel
def charge(stars: Stars, whole_prices: Ints, reduced: Ints) -> None:
    """Turn weights into reduced weights: take price · coefficient from each pair of each star, both ways."""
    starts, nodes, numbers, _ = stars
    for star in range(len(whole_prices)):
        for one in range(starts[star], starts[star + 1]):
            for other in range(starts[star], starts[star + 1]):
                if other != one:
                    coefficient = -numbers[one] * numbers[other]
                    reduced[nodes[one], nodes[other]] -= whole_prices[star] * coefficient
