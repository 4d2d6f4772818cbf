"""A problem's constraints one by one, and in the mentions' words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import product

from coref_opt.analysis.wording import listed
from coref_opt.errors import printable
from coref_opt.problem.constraints import Constraint, Value
from coref_opt.problem.problem import Problem

_LONGEST_TEXT = 40


def mention_words(problem: Problem, mention: int) -> str:
    if not (texts := problem.texts or problem.names):
        return f"#{mention}"
    text = texts[mention]
    shortened = text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."
    return f'"{printable(shortened)}" #{mention}'


def constraint_words(problem: Problem, constraint: Constraint) -> str:
    first, *others = (mention_words(problem, mention) for mention in constraint.mentions)
    if constraint.kind == "needs":
        return f"{first} needs {'one of ' if len(others) > 1 else ''}{listed(others, 8)}"
    if constraint.kind == "need_anchor":
        return f"{listed([first, *others], 8)} cannot make an entity without being tied to an anchor"
    if constraint.attribute is None:
        demand = "are exclusive" if constraint.kind == "exclusive" else "must be linked"
        return f"{first} and {others[0]} {demand}"
    if constraint.kind == "distinct":
        value = problem.distinct[constraint.attribute][constraint.mentions[0]]
        return f"{first} and {others[0]} have the same {printable(f'{constraint.attribute} ({value})')}"
    column = problem.agree[constraint.attribute]
    values = " against ".join("/".join(map(str, column[mention] or ())) for mention in constraint.mentions)
    return f"{first} and {others[0]} disagree in {printable(f'{constraint.attribute} ({values})')}"


class Exclusions:
    """Finds the pairs that `exclusive`, `agree` or `distinct` keep apart."""

    def __init__(self, problem: Problem) -> None:
        self._agree, self._distinct = problem.agree, problem.distinct
        self._exclusive_with: dict[int, list[int]] = defaultdict(list)
        for one, other in problem.exclusive:
            self._exclusive_with[one].append(other)
            self._exclusive_with[other].append(one)

    def between(self, some: Collection[int], others: Collection[int]) -> Iterator[Constraint]:
        """Yield pairs across the two sides. Of mentions with equal values, the first stands for all."""
        for one in some:
            yield from (Constraint("exclusive", (one, other)) for other in self._exclusive_with[one] if other in others)
        for attribute in self._agree:
            bearers = (self._first_bearers(attribute, side).items() for side in (some, others))
            for (values, one), (other_values, other) in product(*bearers):
                if values.isdisjoint(other_values):
                    yield Constraint("agree", (one, other), attribute)
        for attribute, column in self._distinct.items():
            bearer = {column[other]: other for other in reversed([*others]) if column[other] is not None}
            yield from (Constraint("distinct", (m, bearer[column[m]]), attribute) for m in some if column[m] in bearer)

    def _first_bearers(self, attribute: str, mentions: Iterable[int]) -> dict[frozenset[Value], int]:
        bearers: dict[frozenset[Value], int] = {}
        for mention in mentions:
            if values := self._agree[attribute][mention]:
                bearers.setdefault(frozenset(values), mention)
        return bearers
