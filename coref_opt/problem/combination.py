"""One problem from those that several systems made of a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, count, permutations
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.problem import validation
from coref_opt.problem.arrays import Floats
from coref_opt.problem.chances import check_size, listed, no_chances, ranked_chances
from coref_opt.problem.miscounting import miscounting
from coref_opt.problem.problem import Problem


class _System(NamedTuple):
    problem: Problem
    place: list[int]  # each mention's number in the union

    def placed(self, mentions: Iterable[int]) -> tuple[int, ...]:
        return tuple(self.place[mention] for mention in mentions)


def combine(problems: Iterable[Problem], *, weights: Iterable[float] | None = None) -> Problem:
    """Return one problem whose `pairs` are the mean of several systems' chances that two mentions corefer.

    A ranking model's chances are those of the objective "consensus", and any other system's are its probabilities;
    a pair or mention that a system lacks has 0. Mentions are matched by `spans`, else by `names`, else by number,
    and there may be 5,000 in all. All constraints are kept, and the default objective is "all".

    Args:
        problems: Each system's problem of one document, with `pairs` or `logits`. Their keys must not differ.
        weights: How much each system counts. By default, all count the same.

    >>> combine([Problem(3, pairs=[(0, 1, 1), (1, 2, 0.5)]), Problem(2, pairs=[(0, 1, 0.5)])]).pairs
    ((0, 1, 0.75), (0, 2, 0.0), (1, 2, 0.25))
    """
    given = _checked(problems)
    shares = shares_of(weights, len(given))
    check_size(max(problem.mentions for problem in given))
    field = next((f for f in ("spans", "names") if all(getattr(p, f) or not p.mentions for p in given)), None)
    name = next((problem.id for problem in given if problem.id), "")
    if doubt := _mismatch(given, field):
        warn(f"document {name}: {doubt}" if name else doubt)
    identities = [list(_identities(problem, field).values())[: problem.mentions] for problem in given]
    union = list(dict.fromkeys(chain.from_iterable(identities)))
    if field == "spans":
        union.sort(key=lambda identity: (identity[0][0][0], -identity[0][-1][1], identity))
    number_of = {identity: number for number, identity in enumerate(union)}
    systems = [_System(p, [number_of[each] for each in own]) for p, own in zip(given, identities, strict=True)]
    chances = _mean_chances(systems, shares, len(union))
    constraints = _united_constraints(systems, len(union))
    scores = listed(chances, constraints["needs"])
    return Problem(
        len(union),
        id=name,
        pairs=np.column_stack([scores.left, scores.right, scores.values]),
        default_objective="all",
        **constraints,
        **_descriptions(systems, len(union)),
        **_common_key(given, field, number_of),
    )


def shares_of(weights: Iterable[float] | None, systems: int) -> Floats:
    """Return the weights, scaled to add up to 1."""
    given = [1] * systems if weights is None else validation.items("weights", weights)
    if (
        len(given) != systems
        or not all(isinstance(w, Real) and 0 <= float(w) < np.inf for w in given)
        or not any(given)
    ):
        raise InputError(f"weights: expected {systems} numbers of 0 or more, not all 0, but found {given}")
    scaled = np.array(given, np.float64) / max(given)
    return np.asarray(scaled / scaled.sum())


def _checked(problems: Iterable[Problem]) -> list[Problem]:
    given = validation.items("problems", problems)
    if not given:
        raise InputError("there is no problem to combine")
    for number, problem in enumerate(given, 1):
        if not isinstance(problem, Problem):
            raise InputError(f"expected problems, found {type(problem).__name__}")
        if problem.has_weights:
            raise InputError(f"system {number} has weights, which give no chances: combine takes pairs or logits")
    if len(tokens := {sum(map(len, problem.sentences)) for problem in given if problem.sentences}) > 1:
        raise InputError(f"the systems' texts differ: one has {min(tokens)} tokens, another {max(tokens)}")
    if len(ids := sorted({problem.id for problem in given if problem.id})) > 1:
        warn(f"combined as one document, though the ids differ: {ids[0]!r} and {ids[1]!r}")
    return given


def _identities(problem: Problem, field: str | None) -> dict[int, Any]:
    """Return by number what the mentions are matched by, and the key's missed ones as far as that is known."""
    if field is None:
        return {number: number for number in chain(range(problem.mentions), *problem.gold or ())}
    missed = problem.missed_spans if field == "spans" else None
    seen: Counter[Hashable] = Counter()
    identities = {}
    for number, value in enumerate(chain(getattr(problem, field) or (), missed or ())):
        identities[number] = value, seen[value]  # Of several with one span, the n-th matches the n-th.
        seen[value] += 1
    return identities


def _mismatch(problems: Sequence[Problem], field: str | None) -> str | None:
    """Mentions that fail to match do not show in the result: they only have lower chances."""
    if field is None:
        is_mixed = len({problem.names is None for problem in problems if problem.mentions}) > 1
        return "only some systems have names, so mentions are matched by number" if is_mixed else None
    scored = [{getattr(p, field)[m] for m in np.union1d(p.scores.left, p.scores.right)} for p in problems]
    for (i, one), (j, other) in permutations(enumerate(scored, 1), 2):
        if field == "names" and one and other and one.isdisjoint(other):
            return f"systems {i} and {j} have no name in common: one has {min(one)!r}, the other {min(other)!r}"
        if field == "spans" and (doubt := miscounting([(one, other)])):
            return f"in system {j}, against system {i}, {doubt}"
    return None


def _mean_chances(systems: Sequence[_System], shares: Floats, mentions: int) -> Floats:
    mean = no_chances(mentions)
    for (problem, place), share in zip(systems, shares, strict=True):
        scores, number = problem.scores, np.array(place, np.int64)
        if problem.default_objective == "ranking":
            mean[np.ix_(number, number)] += share * ranked_chances(scores)
        else:
            for one, other in ((scores.left, scores.right), (scores.right, scores.left)):
                mean[number[one], number[other]] += share * scores.probabilities()
    return mean


def _united_constraints(systems: Sequence[_System], mentions: int) -> dict[str, Any]:
    needs = ((s.place[mention], s.placed(others)) for s in systems for mention, others in s.problem.needs)
    return {
        "exclusive": [s.placed(pair) for s in systems for pair in s.problem.exclusive],
        "must_link": [s.placed(pair) for s in systems for pair in s.problem.must_link],
        "needs": list(dict.fromkeys(needs)),
        "need_anchor": [mention for s in systems for mention in s.placed(s.problem.need_anchor)],
        "agree": _united_columns(systems, "agree", mentions),
        "distinct": _united_columns(systems, "distinct", mentions),
    }


def _united_columns(systems: Sequence[_System], field: str, mentions: int) -> dict[str, list[Any]]:
    """Fill one column for each attribute. A system that contradicts it gets a column of its own."""
    columns: dict[str, dict[int, Any]] = {}
    for problem, place in systems:
        for attribute, column in getattr(problem, field).items():
            own = {number: value for number, value in zip(place, column, strict=True) if value is not None}
            names = chain([attribute], (f"{attribute} ({number})" for number in count(2)))
            name = next(name for name in names if _is_compatible(columns.get(name, {}), own))
            columns[name] = columns.get(name, {}) | own
    return {name: [column.get(number) for number in range(mentions)] for name, column in columns.items()}


def _is_compatible(one: Mapping[int, Any], other: Mapping[int, Any]) -> bool:
    return all(one.get(number, value) == value for number, value in other.items())


def _descriptions(systems: Sequence[_System], mentions: int) -> dict[str, Any]:
    """Return the text, and those of spans, names and texts that are known of every mention."""
    known: dict[str, dict[int, Any]] = {"spans": {}, "names": {}, "texts": {}}
    for problem, place in systems:
        for field, values in known.items():
            own = dict(zip(place, getattr(problem, field) or (), strict=False))
            if field == "spans" and not _is_compatible(values, own):
                raise InputError("the systems have different mentions, and some lack the spans to match them by")
            known[field] = own | values
    sentences = next((problem.sentences for problem, _ in systems if problem.sentences), None)
    if sentences:
        forms = list(chain.from_iterable(sentences))
        for number, spans in known["spans"].items():
            known["texts"].setdefault(number, " ".join(form for a, b in spans for form in forms[a : b + 1]))
    if len(set(known["names"].values())) < mentions:
        del known["names"]
    whole = {field: values for field, values in known.items() if values and len(values) == mentions}
    return {"sentences": sentences} | {field: [values[n] for n in range(mentions)] for field, values in whole.items()}


def _common_key(problems: Sequence[Problem], field: str | None, number_of: dict[Any, int]) -> dict[str, Any]:
    """Return the key that identifies most of its mentions, if the others are the same as far as they can tell."""
    keyed = [(p, _identities(p, field)) for p in problems if p.gold is not None]
    if not keyed:
        return {}
    fullest, identities = max(keyed, key=lambda own: sum(m in own[1] for m in chain(*own[0].gold or ())))
    for problem, known in keyed:
        visible = set(known.values())
        if _outline(problem, known, visible) != _outline(fullest, identities, visible):
            raise InputError("the systems' keys differ: leave `gold` to one of them")
    # A key mention that one system missed may be another's; the rest are numbered on from the union's last.
    number = {m: number_of[identity] for m, identity in identities.items() if identity in number_of}
    missed = sorted(set(chain(*fullest.gold or ())) - set(number))
    number |= {mention: new for new, mention in enumerate(missed, len(number_of))}
    spans = dict(enumerate(fullest.missed_spans or (), fullest.mentions))
    return {
        "gold": [sorted(number[mention] for mention in entity) for entity in fullest.gold or ()],
        "missed_spans": [spans[mention] for mention in missed] if missed and spans.keys() >= set(missed) else None,
    }


def _outline(problem: Problem, identities: dict[int, Any], visible: set[Any]) -> Counter[tuple[int, frozenset[Any]]]:
    """Return the size and the visible mentions of each entity of the key."""
    return Counter((len(entity), frozenset(map(identities.get, entity)) & visible) for entity in problem.gold or ())
