"""What solvers declare that they handle. A new objective or kind of constraint is refused until it is listed here."""

from __future__ import annotations

from typing import NamedTuple

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.constraints import Agree, ConstraintKind, Distinct, Exclusive, MustLink, Need, NeedAnchor
from coref_opt.problem.objectives import Average, Objective, PairObjective, Positive, Ranking
from coref_opt.problem.problem import Problem


class Capabilities(NamedTuple):
    """The objectives and the kinds of constraint that a solver handles, and whether it claims optima."""

    minimises: tuple[type[Objective], ...]  # Under another objective a heuristic is merely priced, and marked.
    accepts: tuple[type[ConstraintKind], ...]
    proves: bool = False
    takes_weights: bool = True

    def check(self, name: str, problem: Problem) -> None:
        """Refuse a problem of which the solver would see only a part."""
        if self.proves and not isinstance(problem.judge.objective, self.minimises):
            raise InputError(f"{name} does not handle the objective {problem.objective}")
        if problem.has_weights and not self.takes_weights:
            raise InputError(
                f"{name} needs probabilities or logits, but the problem has weights: use exact or local-search"
            )
        for field, kind in problem.judge.kinds.items():
            if kind and not isinstance(kind, self.accepts):
                raise InputError(f"{name} does not handle the constraint {field}")


_BUILT_IN_CONSTRAINTS = (Exclusive, Agree, Distinct, MustLink, Need, NeedAnchor)

EXACT = Capabilities((PairObjective, Ranking), _BUILT_IN_CONSTRAINTS, proves=True)
HEURISTIC = Capabilities((PairObjective, Ranking), _BUILT_IN_CONSTRAINTS)
ON_LINKS = Capabilities((Positive,), _BUILT_IN_CONSTRAINTS)
ON_ANTECEDENTS = Capabilities((Positive, Ranking), _BUILT_IN_CONSTRAINTS)
ON_MEANS = Capabilities((Average,), _BUILT_IN_CONSTRAINTS, takes_weights=False)
CLASSIC = Capabilities((Positive, Ranking), (ConstraintKind,))  # They ignore all constraints, and are judged by them.
