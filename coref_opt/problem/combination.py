"""One problem from those that several systems made of a document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.problem import validation
from coref_opt.problem.arrays import Floats
from coref_opt.problem.chances import check_size, listed_pairs, no_chances, ranked_chances
from coref_opt.problem.problem import Problem, is_from_ranking_model
from coref_opt.problem.union import Union, common_key, descriptions, is_compatible, matching_doubt, union_of


def combine(problems: Iterable[Problem], *, weights: Iterable[float] | None = None) -> Problem:
    """Return one problem whose `pairs` are the mean of several systems' probabilities that two mentions corefer.

    A problem whose objective or default objective is "ranking" or "consensus" is taken for a ranking model's. Its
    scores are first turned into probabilities of pairs, as under "consensus". A pair or mention that a system lacks
    has the probability 0 in that system.

    Mentions are matched by `spans`, else by `names`, else by number, and there may be 5,000 in all. All constraints
    are kept. The default objective is "all". The systems' thresholds play no part: set one on the result.

    Args:
        problems: Each system's problem of one document, with `pairs` or `logits`. Their keys must not differ.
        weights: How much each system counts. By default, all count the same.

    >>> combine([Problem(3, pairs=[(0, 1, 1), (1, 2, 0.5)]), Problem(2, pairs=[(0, 1, 0.5)])]).pairs
    ((0, 1, 0.75), (0, 2, 0.0), (1, 2, 0.25))
    """
    given = validation.items("problems", problems)
    _check_combinable(given)
    shares = shares_of(weights, len(given))
    check_size(max(problem.mentions for problem in given))
    document = next((problem.id for problem in given if problem.id), "")
    if doubt := matching_doubt(given):
        warn(f"document {document}: {doubt}" if document else doubt)

    union = union_of(given)
    chances = _mean_chances(union, shares)
    constraints = _united_constraints(union)
    scores = listed_pairs(chances, constraints["needs"])
    return Problem(
        union.mentions,
        id=document,
        pairs=np.column_stack([scores.left, scores.right, scores.values]),
        default_objective="all",
        **constraints,
        **descriptions(union),
        **common_key(union),
    )


def shares_of(weights: Iterable[float] | None, systems: int) -> Floats:
    """Return the weights, scaled to add up to 1."""
    given = [1] * systems if weights is None else validation.items("weights", weights)
    are_usable = len(given) == systems and all(map(_is_weight, given)) and any(given)
    if not are_usable:
        raise InputError(
            f"weights: expected {systems} numbers of 0 or more, one for each system and not all 0, but found {given}"
        )
    scaled = np.array(given, np.float64) / max(given)  # The sum of the weights themselves might overflow.
    return np.asarray(scaled / scaled.sum())


def _is_weight(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


def _check_combinable(problems: Sequence[Any]) -> None:
    """Raise `InputError` unless these are problems that give chances, and of one text."""
    if not problems:
        raise InputError("there is no problem to combine")
    for number, problem in enumerate(problems, 1):
        if not isinstance(problem, Problem):
            raise InputError(f"expected problems, found {type(problem).__name__}")
        if problem.has_weights:
            raise InputError(
                f"system {number} has weights, which cannot be read as probabilities: combine takes pairs or logits"
            )

    lengths = {sum(map(len, problem.sentences)) for problem in problems if problem.sentences}
    if len(lengths) > 1:
        raise InputError(f"the systems' texts differ: one has {min(lengths)} tokens, another {max(lengths)}")
    ids = sorted({problem.id for problem in problems if problem.id})
    if len(ids) > 1:
        warn(f"combined as one document, though the ids differ: {ids[0]!r} and {ids[1]!r}")


def _mean_chances(union: Union, shares: Floats) -> Floats:
    """Return the symmetric matrix of the systems' weighted mean chances."""
    mean = no_chances(union.mentions)
    for system, share in zip(union.systems, shares, strict=True):
        scores = system.problem.scores
        place = np.array(system.place, np.int64)
        if is_from_ranking_model(system.problem):
            mean[np.ix_(place, place)] += share * ranked_chances(scores)
        else:
            left = place[scores.left]
            right = place[scores.right]
            weighted = share * scores.probabilities()
            mean[left, right] += weighted
            mean[right, left] += weighted
    return mean


def _united_constraints(union: Union) -> dict[str, Any]:
    """Return every system's constraints in the numbers of the union, as keywords of `Problem`."""
    exclusive: list[tuple[int, ...]] = []
    must_link: list[tuple[int, ...]] = []
    needs: list[tuple[int, tuple[int, ...]]] = []
    need_anchor: list[int] = []
    for system in union.systems:
        problem = system.problem
        exclusive.extend(system.placed(pair) for pair in problem.exclusive)
        must_link.extend(system.placed(pair) for pair in problem.must_link)
        needs.extend((system.place[mention], system.placed(candidates)) for mention, candidates in problem.needs)
        need_anchor.extend(system.placed(problem.need_anchor))
    return {
        "exclusive": exclusive,
        "must_link": must_link,
        "needs": list(dict.fromkeys(needs)),  # `Problem` drops repeats of the other three by itself.
        "need_anchor": need_anchor,
        "agree": _united_columns(union, "agree"),
        "distinct": _united_columns(union, "distinct"),
    }


def _united_columns(union: Union, field: str) -> dict[str, list[Any]]:
    """Fill one column for each attribute of `agree` or `distinct`. A system that contradicts it gets its own."""
    columns: dict[str, dict[int, Any]] = {}
    for system in union.systems:
        for attribute, column in getattr(system.problem, field).items():
            values = {number: value for number, value in zip(system.place, column, strict=True) if value is not None}
            name = _compatible_column(columns, attribute, values)
            columns.setdefault(name, {}).update(values)
    return {name: [column.get(number) for number in range(union.mentions)] for name, column in columns.items()}


def _compatible_column(columns: Mapping[str, Mapping[int, Any]], attribute: str, values: Mapping[int, Any]) -> str:
    """Return the first of "gender", "gender (2)" and so on whose column is new, or does not contradict `values`."""
    name = attribute
    copies = 1
    while name in columns and not is_compatible(columns[name], values):
        copies += 1
        name = f"{attribute} ({copies})"
    return name
