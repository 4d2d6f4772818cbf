"""The solvers that prove an optimum on the graph: `balas`, `ilp`, and `exact`, which combines them.

No method is best on every component, so `exact` interleaves them. A *turn* is one method's run on a budget of
*effort*. `graphs/rounds.py` shares the effort among the components.

A *part* is a component that is still open, with the *gain* of its best clustering, which is the weight within its
clusters, and an upper bound on that. FORBIDDEN stands for a gain of −∞. `merged_into` holds the best clustering as a
union–find forest. Effort is counted in *arcs*, the edges that branch and bound reads, so that a run repeats exactly.
*Stars* are the inequalities of the LP for dense parts.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from coref_opt.compiling.clock import is_past, paused
from coref_opt.problem.arrays import Ints
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.branch_and_bound import EVERYTHING, Ingredients, Part, search
from coref_opt.solvers.graphs.from_problem import connected_within, graph_of
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.graphs.rounds import FIRST_EFFORT, GROWTH, UNLIMITED
from coref_opt.solvers.graphs.solve import solve_on_graph
from coref_opt.solvers.outcome import INFEASIBLE, Outcome
from coref_opt.solvers.pieces import Piece

if TYPE_CHECKING:
    from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut
    from coref_opt.solvers.dense.search import DenseSearch
    from coref_opt.solvers.pricing.search import BranchAndPrice

METHODS = ("annealing", "stars", "cutting", "pricing")
"""All that `exact` gives turns to. A benchmark leaves out one at a time, to see what it wins."""

_SIMPLEX_WORK_PER_ARC = 4
_ARCS_PER_STAR_WORK = 4
_LEAST_DENSITY = 0.5  # Stars need a variable for every pair, which pays only where most have a weight.
_WIDE_GAP = 0.05  # of the incumbent's gain, after one round of turns
_LEAD = 8  # The leading method gets so many times the effort of the other.


def balas(problem: Problem, deadline: float, uses: Ingredients = EVERYTHING) -> Outcome:
    """Branch and bound alone."""
    return solve_on_graph(problem, deadline, uses, FIRST_EFFORT, partial(_Restarts, uses))


def ilp(problem: Problem, deadline: float) -> Outcome:
    """Branch and cut on each component that the reductions and the first bound leave open."""
    return solve_on_graph(problem, deadline, EVERYTHING, 0, _Cuts)


def exact(problem: Problem, deadline: float, methods: Collection[str] = METHODS) -> Outcome:
    """Branch and bound first, which settles nearly every component at once. On the rest, methods take turns."""
    return solve_on_graph(problem, deadline, EVERYTHING, FIRST_EFFORT, partial(_Turns, methods=methods))


def at_once(piece: Piece, deadline: float) -> Outcome | None:
    """Return what the first turn of `exact` proves, without its other set-up; None if that is not everything."""
    constraints = piece.constraints
    graph, merged_into, cost, is_complete = graph_of(piece.mentions, piece.edges, constraints, constraints.exclusive)
    if cost == FORBIDDEN:
        return INFEASIBLE
    gain, unfinished = search(graph, merged_into, EVERYTHING, FIRST_EFFORT, deadline)
    if gain == FORBIDDEN:
        return INFEASIBLE
    if unfinished or not is_complete:
        return None
    labels = connected_within(merged_into, piece.edges, constraints)
    return Outcome(labels, bound=cost - gain)


class _Restarts:
    """Branch and bound on a part. It cannot be paused, so each round starts it again."""

    def __init__(self, uses: Ingredients, part: Part, merged_into: Ints, deadline: float) -> None:
        self._uses = uses
        self._part = part
        self._merged_into = merged_into
        self._deadline = deadline

    def run(self, effort: int) -> Part:
        """Search from the start with this much effort, and return the best that is known of the part."""
        self._part = _search_again(self._part, self._merged_into, effort, self._deadline, self._uses)
        return self._part


class _Cuts:
    """Branch and cut on a part."""

    def __init__(self, part: Part, merged_into: Ints, deadline: float) -> None:
        with paused():
            from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut

        self._cutter = BranchAndCut(part, merged_into, deadline)

    def run(self, effort: int) -> Part:
        """Go on until the simplex work, in all rounds together, matches this effort."""
        return self._cutter.run(work=_SIMPLEX_WORK_PER_ARC * effort)


class _Turns:
    """Gives the methods that suit a part ever longer turns.

    1. Annealing looks for a better incumbent, if the part fits a matrix.
    2. An LP over pairs works on the proof: by stars if most pairs have a weight, and else by branch and cut.
    3. Branch and price, whose LP is over whole clusters, works on the proof if the part is small enough.
    """

    def __init__(self, part: Part, merged_into: Ints, deadline: float, methods: Collection[str] = METHODS) -> None:
        with paused():
            from coref_opt.solvers.dense.incumbent import Incumbent
            from coref_opt.solvers.dense.matrix import fits_matrix

        self._merged_into = merged_into
        self._deadline = deadline
        self._effort = FIRST_EFFORT  # of the last turns
        self._rounds = 0
        self._incumbent = Incumbent(part, merged_into, deadline) if fits_matrix(part.graph) else None
        suits_stars = "stars" in methods and self._incumbent is not None and _is_dense(part)
        if suits_stars:
            turns = {"annealing": self._anneal, "stars": self._pack_stars, "pricing": self._price}
        else:
            turns = {"annealing": self._anneal, "cutting": self._cut, "pricing": self._price}
        self._turns = [take_turn for method, take_turn in turns.items() if method in methods]
        # Each search is set up at its first turn.
        self._stars: DenseSearch | None = None
        self._cutter: BranchAndCut | None = None
        self._pricer: BranchAndPrice | None = None
        self._pricer_leads = False
        if not suits_stars and _has_trivial_bound(part):  # The first turn was too short to bound it.
            part = _search_again(part, merged_into, 0, deadline)
        self._part = part

    def run(self, effort: int) -> Part:
        """Give each method a turn, again and again with more effort, until that reaches `effort`."""
        while self._effort < effort and _is_open(self._part, self._deadline):
            self._effort *= GROWTH
            self._rounds += 1
            for take_turn in self._turns:
                if _is_open(self._part, self._deadline):
                    self._part = take_turn(self._part, self._effort)
        return self._part

    def _anneal(self, part: Part, effort: int) -> Part:
        """Look for a better incumbent by annealing, if the part fits a matrix."""
        if self._incumbent is None:
            return part
        upper_bound = self._incumbent.resume_from(part)
        self._incumbent.search_afresh(effort, upper_bound)
        return self._incumbent.report(part, upper_bound)

    def _pack_stars(self, part: Part, effort: int) -> Part:
        """Go on with the branch and bound over stars."""
        with paused():
            from coref_opt.solvers.dense.search import DenseSearch

        assert self._incumbent is not None
        upper_bound = self._incumbent.resume_from(part)
        if self._stars is None:
            self._stars = DenseSearch(self._incumbent, upper_bound, self._deadline)
        return self._incumbent.report(part, self._stars.prove(effort // _ARCS_PER_STAR_WORK))

    def _cut(self, part: Part, effort: int) -> Part:
        """Go on with branch and cut, and keep the tighter of its upper bound and the part's."""
        with paused():
            from coref_opt.solvers.cutting.branch_and_cut import BranchAndCut

        if self._cutter is None:
            self._cutter = BranchAndCut(part, self._merged_into, self._deadline)
        if self._cutter.has_ended:
            # Floating point has left a last gap, as it can with huge weights. Branch and bound has whole numbers.
            return _search_again(part, self._merged_into, effort, self._deadline)
        cut = self._cutter.run(part.gain, _SIMPLEX_WORK_PER_ARC * effort)
        return cut._replace(upper_bound=min(cut.upper_bound, part.upper_bound))

    def _price(self, part: Part, effort: int) -> Part:
        """Give branch and price a turn, which is long if the LP over pairs has left a wide gap, and else short.

        An LP over pairs soon closes a narrow gap by branching, but not a wide one. The more rounds it has had, the
        smaller the gap that counts as wide.
        """
        with paused():
            from coref_opt.solvers.pricing.search import BranchAndPrice, can_be_priced

        if self._incumbent is None or not can_be_priced(self._incumbent.matrix):
            return part
        upper_bound = self._incumbent.resume_from(part)
        if self._pricer is None:
            self._pricer = BranchAndPrice(self._incumbent, upper_bound, self._deadline)
        is_gap_wide = part.upper_bound - part.gain > _WIDE_GAP * part.gain / self._rounds
        self._pricer_leads |= is_gap_wide  # Its turns stay long once it has narrowed the gap itself.
        work = effort * _LEAD if self._pricer_leads else effort // _LEAD
        return self._incumbent.report(part, self._pricer.prove(work))


def _is_open(part: Part, deadline: float) -> bool:
    """Tell whether the part may still have a better solution, and there is time to look."""
    return part.gain < part.upper_bound and not is_past(deadline)


def _is_dense(part: Part) -> bool:
    """Tell whether enough of the part's pairs of nodes have an edge."""
    return len(part.graph.weights) >= _LEAST_DENSITY * len(part.graph.names) ** 2


def _has_trivial_bound(part: Part) -> bool:
    """Tell whether the upper bound is still the weight of all positive edges, each of which is two arcs."""
    positive_weight = int(part.graph.weights.clip(min=0).sum()) // 2
    return part.upper_bound == positive_weight


def _search_again(part: Part, merged_into: Ints, effort: int, deadline: float, uses: Ingredients = EVERYTHING) -> Part:
    """Run branch and bound on a part from the start. Keep the better solution, and the tighter upper bound."""
    names = part.graph.names
    fresh = merged_into.copy()
    fresh[names] = names  # Each of the part's nodes is a cluster of its own again.
    settled_gain, unfinished = search(part.graph, fresh, uses, min(effort, UNLIMITED), deadline)
    gain = _total([settled_gain, *(rest.gain for rest in unfinished)])
    upper_bound = _total([settled_gain, *(rest.upper_bound for rest in unfinished)])
    if gain > part.gain:
        merged_into[names] = fresh[names]
    return Part(part.graph, max(gain, part.gain), min(upper_bound, part.upper_bound))


def _total(gains: list[int]) -> int:
    """Add up gains. If one is FORBIDDEN, so is the sum."""
    return FORBIDDEN if FORBIDDEN in gains else sum(gains)
