"""What the textbook ILP and its backends share: 0–1 variables, rows, the model, and a backend's answer."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

from coref_opt.solvers.outcome import OUT_OF_TIME

Pair: TypeAlias = tuple[int, int]
Variable: TypeAlias = tuple[int, int] | tuple[str, *tuple[int, ...]]
"""A pair (earlier, later), which is 1 if it shares a cluster, or the name and the indices of an auxiliary variable."""

Row: TypeAlias = tuple[tuple[Variable, ...], tuple[Variable, ...]]
"""An implication (premises, conclusions): if all premises are 1, then at least one conclusion is.

As an inequality, that is Σ premises − Σ conclusions ≤ the number of premises − 1.
"""


class Model(NamedTuple):
    """Minimise `constant` + Σ cost · variable, in millionths, subject to `rows()`."""

    components: list[list[int]]  # Each pair of mentions within one has a variable. All other pairs are apart.
    costs: dict[Variable, int]  # of every variable
    constant: int
    restrictions: list[Row]  # all rows but those of transitivity

    def rows(self) -> Iterator[Row]:
        """Yield the restrictions, and then transitivity: any two pairs of a triangle imply the third."""
        yield from self.restrictions
        for component in self.components:
            for i, j, k in combinations(component, 3):
                yield ((i, j), (j, k)), ((i, k),)
                yield ((i, j), (i, k)), ((j, k),)
                yield ((i, k), (j, k)), ((i, j),)

    def cost_divisor(self) -> int:
        """Return the greatest common divisor of the costs. Backends count in this unit, to keep their numbers small."""
        return math.gcd(*self.costs.values()) or 1


class Answer(NamedTuple):
    """What a backend found."""

    ones: list[Variable] | None = None  # the variables that are 1 in its best solution
    bound: int | None = None  # a lower bound on Σ cost · variable, without the model's constant
    is_infeasible: bool = False
    message: str = OUT_OF_TIME  # in case this is no proof


NOT_WRITTEN_OUT = Answer(message="the time limit is too short to write the model out and solve it")


def implication(*premises: Variable, then_one_of: Iterable[Variable]) -> Row:
    """Return the row by which one of the conclusions is 1 if all premises are. Without premises, one always is."""
    return premises, tuple(then_one_of)


def not_all(*variables: Variable) -> Row:
    """Return the row by which at least one of the variables is 0."""
    return variables, ()


def is_pair(variable: Variable) -> bool:
    """Tell a pair's variable from an auxiliary one, which starts with its name."""
    return not isinstance(variable[0], str)


def name_of(variable: Variable) -> str:
    """Return `x_3_5` for a pair, and `opens_5` or the like for an auxiliary variable."""
    parts = ("x", *variable) if is_pair(variable) else variable
    return "_".join(map(str, parts))
