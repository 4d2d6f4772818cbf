"""Mentions that are bound to share a cluster, and the groups of them that constraints keep apart."""

from __future__ import annotations

from coref_opt.analysis.constraints import Exclusions
from coref_opt.problem.problem import Problem


class Groups:
    """At first, what the constraints force together. `join` adds to that."""

    def __init__(self, problem: Problem) -> None:
        self._exclusions = Exclusions(problem)
        self._members = [{mention} for mention in range(problem.mentions)]  # Those of a group share one set.
        for one, other in problem.must_link:
            self.join(one, other)
        while self._meet_forced_needs(problem):
            pass

    def members(self, mention: int) -> set[int]:
        return self._members[mention]

    def firsts(self) -> list[int]:
        """Return, for each mention, the first of its group."""
        first_of: dict[int, int] = {}
        return [first_of.setdefault(id(members), mention) for mention, members in enumerate(self._members)]

    def are_together(self, one: int, other: int) -> bool:
        return self._members[one] is self._members[other]

    def are_apart(self, one: int, other: int) -> bool:
        """Tell whether a constraint keeps the groups of these two mentions apart."""
        return any(self._exclusions.between(*self._by_size(one, other)))

    def join(self, one: int, other: int) -> None:
        if self.are_together(one, other):
            return
        smaller, larger = self._by_size(one, other)
        larger.update(smaller)
        for mention in smaller:
            self._members[mention] = larger

    def _by_size(self, one: int, other: int) -> list[set[int]]:
        return sorted([self._members[one], self._members[other]], key=len)

    def _meet_forced_needs(self, problem: Problem) -> bool:
        """Join each mention in need that has only one group left to choose. Tell whether there was any."""
        has_joined = False
        for mention, candidates in problem.needs:
            if any(self.are_together(mention, candidate) for candidate in candidates):
                continue
            left = [candidate for candidate in candidates if not self.are_apart(mention, candidate)]
            if left and all(self.are_together(left[0], candidate) for candidate in left):
                self.join(mention, left[0])
                has_joined = True
        return has_joined
