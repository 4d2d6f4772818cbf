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
_CODES = {
    "gender": {"Masc": "masculine", "Fem": "feminine", "Neut": "neuter", "Com": "of common gender"},
    "number": {"Sing": "singular", "Plur": "plural"},
    "person": {"1": "first person", "2": "second person", "3": "third person", "we": "a group with the speaker"},
}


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
        """Say what a constraint asks for."""
        first, *others = map(self.mention, constraint.mentions)
        if constraint.kind == "needs":
            return f"{first} needs {'one of ' if len(others) > 1 else ''}{listed(others, 8)}"
        if constraint.kind == "need_anchor":
            return f"{listed([first, *others], 8)} cannot make an entity without being tied to an anchor"
        pair = f"{first} and {others[0]}"
        if constraint.kind == "exclusive" and self.exclusive_rule:
            return f"{self.rule(constraint)} forbids joining {pair}"
        return f"{pair} {self._relation(constraint)}"

    def breach(self, constraint: Constraint, solver: str) -> str:
        """Say what a solver did that breaks a constraint."""
        first, *others = map(self.mention, constraint.mentions)
        if constraint.kind == "needs" and len(others) > 1:
            return f"{solver} joins {first} to none of {listed(others, 8)}, though it needs one of them"
        if constraint.kind == "needs":
            return f"{solver} separates {first} from {others[0]}, which it needs"
        if constraint.kind == "need_anchor":
            return f"{solver} puts {listed([first, *others], 8)} in an entity without tying them to an anchor"
        pair = f"{first} and {others[0]}"
        if constraint.kind == "exclusive" and self.exclusive_rule:
            return f"{solver} joins {pair}, which {self.rule(constraint)} forbids"
        verb = "separates" if constraint.kind == "must_link" else "joins"
        return f"{solver} {verb} {pair}, which {self._relation(constraint)}"

    def _relation(self, constraint: Constraint) -> str:
        """Return what is said of the two mentions of a constraint, such as "must be linked"."""
        kind, mentions, attribute = constraint
        if kind == "must_link":
            return "must be linked"
        if attribute is None:
            return "are exclusive"
        if kind == "distinct":
            value = self.problem.distinct[attribute][mentions[0]]
            return printable(f"have the same {attribute} ({value})")
        column = self.problem.agree[attribute]
        one, other = (_values_in_words(attribute, column[mention] or ()) for mention in mentions)
        if attribute == "match":
            return printable(f"do not match (one goes by {one}, the other by {other})")
        return printable(f"disagree in {attribute} (one is {one}, the other {other})")


def _values_in_words(attribute: str, values: Iterable[Value]) -> str:
    """Spell out the codes that `linguistics` gives the values of its attributes. Any other value stays as it is."""
    words = [str(value) for value in values]
    if attribute == "match":
        words = [f'"{word}"' for word in words]
    elif attribute == "class":  # The classes are in angle brackets, and the words that can match follow them.
        words = [word.strip("<>") for word in words if word.startswith("<")] or words
    elif attribute == "gender":  # This value only lets nouns agree with each other.
        words = [word for word in words if word != "any noun"] or words
    elif attribute == "person":  # Those who speak or are addressed have an @ before their name.
        words = [word.removeprefix("@") for word in words]
    spelt_out = _CODES.get(attribute, {})
    return listed([spelt_out.get(word, word) for word in words], conjunction="or")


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
