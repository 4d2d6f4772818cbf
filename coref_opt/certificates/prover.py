"""Making a certificate: solve the problem, and then prove for each of its parts that the solution is the best."""

from __future__ import annotations

import json
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from coref_opt.certificates.dense import DenseProver
from coref_opt.certificates.parts import Part, Splitter
from coref_opt.certificates.proofs import IMPOSSIBLE, Proof
from coref_opt.certificates.sparse import SparseProver
from coref_opt.compiling.clock import is_past, now, seconds_left
from coref_opt.compiling.kernels import timed
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.problem.arrays import Ints
from coref_opt.problem.chances import listed_pairs, ranked_chances
from coref_opt.problem.files import problem_line
from coref_opt.problem.judge import labels_of
from coref_opt.problem.objectives import FOR_RANKING_MODELS, UNITS
from coref_opt.problem.problem import Problem
from coref_opt.solvers.graphs.graph import FORBIDDEN
from coref_opt.solvers.registry import DEFAULT_TIME_LIMIT, check_problem, check_time_limit, solve

_OBJECTIVES = ("positive", "all", "log-odds", "average", "consensus")
_CONSTRAINTS = ("exclusive", "agree", "distinct", "must_link", "needs")

_SOLVERS_SHARE = 0.5  # of the time limit, at most
_SIMPLEX_SHARE = 0.5  # of a sparse part's time
_LEAST_SECONDS = 0.05  # for a part. Among thousands, an equal share would be spent on setting each up, and prove none.
_MOST_WEIGHT_FOR_STARS = 2**50  # Their prices are held in 64 bits.
_MOST_CLAIM = 2**33  # Beyond it, a cost or bound in floating point is not exact to the millionth.

# A part is dense if its mean node has weights to more than so many others, and to more than this share of them.
_MOST_SPARSE_DEGREE = 20
_MOST_SPARSE_SHARE = 0.1


class _PartProof(NamedTuple):
    excess: int  # by how many millionths its bound lies above the target
    saved: int  # by how many it lies below the bound without a proof
    written: dict[str, Any]


def certify(problem: Problem, *, time_limit: float = DEFAULT_TIME_LIMIT) -> dict[str, Any]:
    """Solve `problem`, and return a certificate that `verify.py` can check without this package.

    It is plain data, with the keys `problem`, `objective`, `threshold`, `clusters`, `cost`, `bound` and `proof`.
    The clusters are proved optimal if `bound` equals `cost`. Without a clustering, `clusters` and `cost` are None.
    If `bound` is None too, it is proved that there is none.

    Args:
        problem: The objective "ranking" and the constraint `need_anchor` raise `InputError`. Under "consensus", the
            certificate takes the pairs' probabilities as given, and a warning says so.
        time_limit: In seconds, for solving and proving. When they are up, the bound so far is certified.

    >>> certificate = certify(Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)]))
    >>> certificate["clusters"], certificate["cost"], certificate["bound"]
    ([[0, 1], [2]], 0.9, 0.9)
    """
    check_problem("certify", problem)
    check_time_limit(time_limit)
    certificate, _ = timed(partial(_certificate, _as_certified(problem)), time_limit, may_repeat=True)
    return certificate


def _certificate(problem: Problem, deadline: float) -> dict[str, Any]:
    result = solve(problem, time_limit=_SOLVERS_SHARE * max(seconds_left(deadline), 0))
    labels = None if result.clusters is None else labels_of(result.clusters, problem.mentions)

    edges = problem.edges
    plain_bound = int(np.minimum(edges.together, edges.apart).sum())
    # No clustering costs more than this. So a bound above it proves that there is none.
    highest_cost = int(np.maximum(edges.together, edges.apart).sum()) + problem.mentions**2 * edges.unlisted
    proofs = _prove_parts(Splitter(problem), labels, highest_cost, deadline)
    bound = plain_bound + sum(proof.saved for proof in proofs)
    is_stated = result.cost is None or result.cost < _MOST_CLAIM
    if not is_stated:
        name = f"{problem.id}: " if problem.id else ""
        warn(f"{name}only a bound is certified, since the cost is {_MOST_CLAIM:,} or more; scale the scores down")
    return {
        "problem": json.loads(problem_line(problem)),
        "objective": problem.objective,
        "threshold": problem.threshold,
        "clusters": result.clusters if is_stated else None,
        "cost": result.cost if is_stated else None,
        "bound": None if bound > highest_cost else min(bound, _MOST_CLAIM * UNITS) / UNITS,
        "proof": [proof.written for proof in proofs if proof.saved > 0],
    }


def check_certifiable(problem: Problem) -> None:
    """Raise `InputError` if the checker has no rules for the problem."""
    name = f"{problem.id}: " if problem.id else ""
    if problem.objective not in _OBJECTIVES and not problem.has_weights:
        covered = ", ".join(_OBJECTIVES)
        raise InputError(f"{name}certificates do not cover the objective {problem.objective}: choose from {covered}")
    for field, demands in problem.judge.kinds.items():
        if demands and field not in _CONSTRAINTS:
            raise InputError(f"{name}certificates do not cover the constraint {field}")


def _as_certified(problem: Problem) -> Problem:
    """Return the problem under an objective that the checker knows, with the same costs."""
    check_certifiable(problem)
    if problem.objective not in FOR_RANKING_MODELS:
        return problem
    if problem.has_weights:  # No objective applies to them.
        return problem.with_objective("all")
    warn(
        "under consensus, the ranking scores are first turned into probabilities of pairs, "
        "and those are certified under the objective all; the checker takes these probabilities as given"
    )
    chances = listed_pairs(ranked_chances(problem.scores), problem.needs)
    return problem.replace(pairs=chances.rows(), objective="all", default_objective="all")


def _prove_parts(splitter: Splitter, labels: Ints | None, highest_cost: int, deadline: float) -> list[_PartProof]:
    """Give each part an equal share of the time that is left. Those that need more then share what the rest spared."""
    mention_sets = splitter.mention_sets(labels)
    proofs: dict[int, _PartProof] = {}
    seconds_given: dict[int, float] = {}
    waiting = list(range(len(mention_sets)))
    for _ in range(2):
        for place, number in enumerate(waiting):
            left = seconds_left(deadline)
            seconds = max(left / (len(waiting) - place), min(_LEAST_SECONDS, left))
            if is_past(deadline) or seconds < 1.5 * seconds_given.get(number, 0):
                continue
            seconds_given[number] = seconds
            proof = _prove_part(splitter.part(mention_sets[number]), labels, highest_cost, now() + seconds)
            if proof.saved > highest_cost:  # This part has no consistent clustering.
                return [proof]
            proofs[number] = min(proofs.get(number, proof), proof, key=lambda proof: proof.excess)
        waiting = [number for number, proof in proofs.items() if proof.excess > 0]
    return list(proofs.values())


def _prove_part(part: Part, labels: Ints | None, highest_cost: int, deadline: float) -> _PartProof:
    # Without a clustering, aim at a gain so low that the cost would be higher than any clustering's.
    target = -highest_cost // part.unit - 1 if labels is None else part.matrix.gain_of(labels[part.mentions])
    proof = _best_proof(part, target, deadline)
    written = {
        "mentions": part.mentions.tolist(),
        "together": part.mentions[part.must_link].tolist(),
        "apart": part.mentions[np.argwhere(np.triu(part.matrix.is_forbidden))].tolist(),
        "proof": proof.step,
    }
    return _PartProof(part.unit * (proof.bound - target), part.positive_weight - part.unit * proof.bound, written)


def _best_proof(part: Part, target: int, deadline: float) -> Proof:
    """The simplex method gives the shorter proofs, but is slow where there are many pairs. Stars then take over."""
    weights = part.matrix.weights
    if part.matrix.gain_of(part.must_link_groups()) == FORBIDDEN:
        return Proof(IMPOSSIBLE)
    if part.needs or np.abs(weights).sum(dtype=float) >= _MOST_WEIGHT_FOR_STARS:
        return SparseProver(part, target, deadline).prove()
    if _is_dense(part):
        return DenseProver(part, target, deadline).prove()
    by_simplex = SparseProver(part, target, now() + _SIMPLEX_SHARE * seconds_left(deadline)).prove()
    if by_simplex.bound <= target:
        return by_simplex
    by_stars = DenseProver(part, target, deadline).prove()
    return min(by_simplex, by_stars, key=lambda proof: proof.bound)


def _is_dense(part: Part) -> bool:
    size = len(part.mentions)
    mean_degree = int(np.count_nonzero(part.matrix.weights)) / size
    return mean_degree > max(_MOST_SPARSE_DEGREE, _MOST_SPARSE_SHARE * size)
