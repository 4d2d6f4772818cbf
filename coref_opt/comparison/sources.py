"""Where a run's problems come from: files, or a library user's own objects."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol

from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.settings import Settings
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.files import problem_line
from coref_opt.problem.problem import Problem

if TYPE_CHECKING:
    from coref_opt.pipeline.building import Jobs


class Source(Protocol):
    """Problems with distinct ids, and a way to recognise them without making them again."""

    objective: str
    threshold: float
    digests: dict[str, str]
    setup: dict[str, Any]
    exclusive_rule: str | None

    def check(self) -> None:
        """Raise `InputError` at a fault in the input, without the expense of making the problems."""

    def problems(self, jobs: Jobs) -> Iterator[Problem]:
        """Yield the problems. The jobs help if a corpus has to be cross-validated."""


class GivenProblems:
    """Problems that may come from a generator: they are taken at once, and kept on disk."""

    def __init__(self, problems: Iterable[Problem], objective: str | None, threshold: float | None) -> None:
        self._problems: DiskMapping[Problem] = DiskMapping()
        content = hashlib.sha256()
        pricing_of: dict[bool, tuple[str, float]] = {}
        for number, given in enumerate([problems] if isinstance(problems, Problem) else problems, 1):
            problem = _named(given, number).with_objective(objective, threshold)
            if problem.id in self._problems:
                raise InputError(f"duplicate id {problem.id!r}")
            pricing = problem.objective, problem.threshold
            if pricing_of.setdefault(problem.has_weights, pricing) != pricing and not problem.has_weights:
                cause = f"{problem.id!r} has another objective or threshold than the problems before it"
                raise InputError(f"{cause}: name those for all, with objective= and threshold=")
            self._problems[problem.id] = problem
            content.update(problem_line(problem).encode())
        if not self._problems:
            raise InputError("there is no problem to compare on")
        # Weights cost the same under every objective, so probabilities decide.
        self.objective, self.threshold = pricing_of.get(False) or pricing_of[True]
        self.digests = {"the problems": content.hexdigest()}
        self.setup: dict[str, Any] = {}
        self.exclusive_rule: str | None = None

    def were_squashed_in(self, earlier: Settings) -> bool:
        """Tell whether a run had these problems as the first release made them, with probabilities for logits."""
        if earlier.inputs == self.digests or earlier.objective not in ("positive", "all", "log-odds"):
            return False
        content = hashlib.sha256()
        for problem in self._problems.values():
            then = problem if problem.logits is None else problem.replace(pairs=problem.pairs, default_objective=None)
            content.update(problem_line(then).encode())
        return earlier.inputs == dict.fromkeys(self.digests, content.hexdigest())

    def check(self) -> None:
        """They were checked as they were taken."""

    def problems(self, jobs: Jobs) -> Iterator[Problem]:
        for problem in self._problems.values():
            yield problem.with_objective(self.objective, self.threshold) if problem.has_weights else problem


def _named(problem: object, number: int) -> Problem:
    if not isinstance(problem, Problem):
        raise InputError(f"expected problems, found {type(problem).__name__}: see read_problems, build_problems")
    return problem if problem.id else problem.replace(id=f"problem-{number}")
