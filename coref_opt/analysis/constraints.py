"""A problem's constraints one by one, and in the mentions' words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from coref_opt.analysis.wording import listed
from coref_opt.plumbing.errors import printable
from coref_opt.problem.constraints import Constraint, Value
from coref_opt.problem.problem import Problem

_LONGEST_TEXT = 40
_RULES = {"exclusive": "exclusive", "must_link": "must-link", "needs": "need", "need_anchor": "anchor"}


@dataclass(frozen=True)
class Wording:
    """Puts a problem's mentions and constraints into words."""

    problem: Problem
    exclusive_rule: str | None = None

    def mention(self, mention: int) -> str:
        """Return its text, its name and its number, as far as it has them. A name is whole, to be looked up."""
        labels = []
        if self.problem.texts:
            text = self.problem.texts[mention]
            labels.append(text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}...")
        if self.problem.names:
            labels.append(self.problem.names[mention])
        return " ".join([*(f'"{printable(label)}"' for label in labels), f"#{mention}"])

    def path(self, mentions: Iterable[int]) -> str:
        return " - ".join(map(self.mention, mentions))

    def rule(self, constraint: Constraint) -> str:
        if constraint.kind == "exclusive" and self.exclusive_rule:
            return printable(self.exclusive_rule)
        return _RULES[constraint.kind] if constraint.attribute is None else printable(constraint.attribute)

    def constraint(self, constraint: Constraint) -> str:
        kind, mentions, attribute = constraint
        first, *others = map(self.mention, mentions)
        if kind == "needs":
            return f"{first} needs {'one of ' if len(others) > 1 else ''}{listed(others, 8)}"
        if kind == "need_anchor":
            return f"{listed([first, *others], 8)} cannot make an entity without being tied to an anchor"
        pair, rule = f"{first} and {others[0]}", self.rule(constraint)
        if kind == "must_link":
            return f"{pair} must be linked"
        if attribute is None:
            return f"{pair} are kept apart by {rule}" if self.exclusive_rule else f"{pair} are exclusive"
        if kind == "distinct":
            return f"{pair} have the same {rule} ({printable(str(self.problem.distinct[attribute][mentions[0]]))})"
        column = self.problem.agree[attribute]
        values = " against ".join("/".join(map(str, column[mention] or ())) for mention in mentions)
        return f"{pair} disagree in {rule} ({printable(values)})"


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
