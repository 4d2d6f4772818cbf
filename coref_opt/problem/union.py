"""The union of the mentions that several systems have of one document, with their descriptions and their key.

Each mention has an *identity*, by which it is matched across systems: its spans, its name, or its number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, permutations
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from coref_opt.plumbing.errors import InputError
from coref_opt.problem.miscounting import miscounting
from coref_opt.problem.problem import Problem
from coref_opt.problem.validation import Spans

_Identities: TypeAlias = dict[int, Any]  # by a mention's number in its own system


class System(NamedTuple):
    """One system's problem, and where its mentions stand in the union."""

    problem: Problem
    identities: _Identities  # of its mentions, and of those missed key mentions that can be identified
    place: list[int]  # each mention's number in the union

    def placed(self, mentions: Iterable[int]) -> tuple[int, ...]:
        """Return the numbers that these mentions have in the union."""
        return tuple(self.place[mention] for mention in mentions)


class Union(NamedTuple):
    """Every mention that some system has, numbered from 0."""

    systems: list[System]
    number_of: dict[Any, int]  # by identity

    @property
    def mentions(self) -> int:
        return len(self.number_of)


def union_of(problems: Sequence[Problem]) -> Union:
    """Number the mentions in the order of the text if they have spans, and else in the order that they come."""
    field = _matching_field(problems)
    identities = [_identities(problem, field) for problem in problems]
    found = [
        [known[mention] for mention in range(problem.mentions)]
        for problem, known in zip(problems, identities, strict=True)
    ]
    in_order = list(dict.fromkeys(chain.from_iterable(found)))
    if field == "spans":
        in_order.sort(key=_text_order)
    number_of = {identity: number for number, identity in enumerate(in_order)}

    systems = []
    for problem, known, own in zip(problems, identities, found, strict=True):
        place = [number_of[identity] for identity in own]
        systems.append(System(problem, known, place))
    return Union(systems, number_of)


def matching_doubt(problems: Sequence[Problem]) -> str | None:
    """Describe a sign that the mentions fail to match. The result would not show it: they only get lower chances."""
    field = _matching_field(problems)
    if field is None:
        has_names = [problem.names is not None for problem in problems if problem.mentions]
        if any(has_names) and not all(has_names):
            return "only some systems have names, so mentions are matched by number"
        return None

    scored = [_of_scored_mentions(problem, field) for problem in problems]
    for (i, one), (j, other) in permutations(enumerate(scored, 1), 2):
        if field == "names" and one and other and one.isdisjoint(other):
            return f"systems {i} and {j} have no name in common: one has {min(one)!r}, the other {min(other)!r}"
        if field == "spans" and (doubt := miscounting([(one, other)])):
            return f"in system {j}, against system {i}, {doubt}"
    return None


def descriptions(union: Union) -> dict[str, Any]:
    """Return, as keywords of `Problem`, the sentences and whichever of spans, names and texts all mentions have."""
    spans = _first_given(union, "spans")
    for system in union.systems:
        if not is_compatible(spans, _given(system, "spans")):
            raise InputError("the systems have different mentions, and some lack the spans to match them by")

    texts = _first_given(union, "texts")
    sentences = next((system.problem.sentences for system in union.systems if system.problem.sentences), None)
    if sentences:
        tokens = list(chain.from_iterable(sentences))
        for number, ranges in spans.items():
            texts.setdefault(number, _words(tokens, ranges))

    known = {"spans": spans, "texts": texts}
    names = _first_given(union, "names")
    if len(set(names.values())) == union.mentions:  # Two systems may use one name for different mentions.
        known["names"] = names

    keywords: dict[str, Any] = {"sentences": sentences}
    for field, values in known.items():
        if values and len(values) == union.mentions:
            keywords[field] = [values[number] for number in range(union.mentions)]
    return keywords


def common_key(union: Union) -> dict[str, Any]:
    """Return, as keywords of `Problem`, the key that identifies most of its mentions.

    The other keys must be the same, as far as their systems can identify the mentions.
    """
    keyed = [system for system in union.systems if system.problem.gold is not None]
    if not keyed:
        return {}
    fullest = max(keyed, key=_identified_key_mentions)
    for system in keyed:
        visible = set(system.identities.values())
        if _key_outline(system, visible) != _key_outline(fullest, visible):
            raise InputError("the systems' keys differ: keep `gold` in only one of them")
    key = _renumbered_key(fullest, union)
    unlabelled = {number for system in keyed for number in system.placed(system.problem.unlabelled)}
    return key | {"unlabelled": unlabelled.difference(*key["gold"])}


def is_compatible(one: Mapping[int, Any], other: Mapping[int, Any]) -> bool:
    """Tell whether the two give the same value to each mention that both have."""
    return all(one[number] == value for number, value in other.items() if number in one)


def _matching_field(problems: Sequence[Problem]) -> str | None:
    """Return "spans" or else "names" if every system with mentions has them. None means matching by number."""
    for field in ("spans", "names"):
        if all(getattr(problem, field) for problem in problems if problem.mentions):
            return field
    return None


def _identities(problem: Problem, field: str | None) -> _Identities:
    """Identify the mentions, and the key's missed ones as far as that is possible.

    By spans or names, an identity is (value, how often it came before): of several mentions with one span, the n-th
    of one system matches the n-th of another.
    """
    if field is None:
        numbers = chain(range(problem.mentions), _key_mentions(problem))
        return {number: number for number in numbers}

    values = list(getattr(problem, field) or ())
    if field == "spans":
        values.extend(problem.missed_spans or ())
    seen: Counter[Hashable] = Counter()
    identities = {}
    for number, value in enumerate(values):
        identities[number] = (value, seen[value])
        seen[value] += 1
    return identities


def _text_order(identity: tuple[Spans, int]) -> tuple[Any, ...]:
    """Sort by the first token, and of mentions that start together put the longer first."""
    spans, _ = identity
    first_token = spans[0][0]
    last_token = spans[-1][1]
    return first_token, -last_token, identity


def _of_scored_mentions(problem: Problem, field: str) -> set[Any]:
    """Return the spans or names of the mentions that are in a scored pair."""
    values = getattr(problem, field)
    scored = np.union1d(problem.scores.left, problem.scores.right)
    return {values[mention] for mention in scored}


def _given(system: System, field: str) -> dict[int, Any]:
    """Return the system's spans, names or texts, by number in the union."""
    values = getattr(system.problem, field)
    return {} if values is None else dict(zip(system.place, values, strict=True))


def _first_given(union: Union, field: str) -> dict[int, Any]:
    """Return each mention's spans, name or text according to the first system that gives one."""
    known: dict[int, Any] = {}
    for system in union.systems:
        for number, value in _given(system, field).items():
            known.setdefault(number, value)
    return known


def _words(tokens: Sequence[str], spans: Spans) -> str:
    return " ".join(token for first, last in spans for token in tokens[first : last + 1])


def _key_mentions(problem: Problem) -> list[int]:
    return list(chain.from_iterable(problem.gold or ()))


def _identified_key_mentions(system: System) -> int:
    return sum(mention in system.identities for mention in _key_mentions(system.problem))


def _key_outline(system: System, visible: set[Any]) -> Counter[tuple[int, frozenset[Any]]]:
    """Describe each entity of the system's key by its size and by those of its identities that are `visible`."""
    outline: Counter[tuple[int, frozenset[Any]]] = Counter()
    for entity in system.problem.gold or ():
        identities = frozenset(system.identities.get(mention) for mention in entity)
        outline[len(entity), identities & visible] += 1
    return outline


def _renumbered_key(system: System, union: Union) -> dict[str, Any]:
    """Return the system's `gold` and `missed_spans` in the numbers of the union."""
    problem = system.problem
    # A key mention that this system missed is in the union if another system found it.
    new_number = {
        mention: union.number_of[identity]
        for mention, identity in system.identities.items()
        if identity in union.number_of
    }
    missed_by_all = sorted(set(_key_mentions(problem)) - set(new_number))
    for number, mention in enumerate(missed_by_all, union.mentions):
        new_number[mention] = number

    gold = [sorted(new_number[mention] for mention in entity) for entity in problem.gold or ()]
    spans_of = dict(enumerate(problem.missed_spans or (), problem.mentions))
    if missed_by_all and all(mention in spans_of for mention in missed_by_all):
        return {"gold": gold, "missed_spans": [spans_of[mention] for mention in missed_by_all]}
    return {"gold": gold}
