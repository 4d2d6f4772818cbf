"""What a run is asked to do, checked before anything is solved or written."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Mapping
from functools import partial
from inspect import isroutine
from types import CodeType, FunctionType, MethodType
from typing import Any, TypeAlias

from coref_opt.answers.reading import read_answers
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.sources import Source
from coref_opt.evaluation.responses import Response
from coref_opt.metrics.scores import SINGLETONS
from coref_opt.plumbing.errors import InputError, check_choice
from coref_opt.solvers.registry import Decoder, check_time_limit, parse_solver
from coref_opt.tabular.columns import Columns, parse_columns

SolverSpec: TypeAlias = str | Decoder

PROVER = "exact"


class Plan:
    """The solvers and outside answers by name, and the terms on which they compete.

    If it `must_prove` the optimum and none of them can, `exact` is added.
    """

    def __init__(
        self,
        solvers: Iterable[SolverSpec],
        answers: Mapping[str, Response],
        time_limit: float,
        singletons: str,
        margins: bool = False,
        columns: Columns | str | None = None,
        must_prove: bool = True,
    ) -> None:
        check_time_limit(time_limit)
        check_choice("singletons", singletons, SINGLETONS)
        self.time_limit, self.singletons, self.margins = float(time_limit), singletons, margins
        specs = by_name(solvers)
        self.solvers = {name: parse_solver(spec) for name, spec in specs.items()}
        for name in answers:
            if not name or name in (*specs, PROVER):
                raise InputError(f"answers cannot be called {name!r}: give them a name that no solver has")
        self.answers = {name: read_answers(source, parse_columns(columns)) for name, source in answers.items()}
        self._answer_digests = {name: given.digest() for name, given in self.answers.items()}
        self._function_digests = {name: _code_digest(spec) for name, spec in specs.items() if callable(spec)}
        self._adds_prover = must_prove and not any(solver.proves for solver in self.solvers.values())
        if self._adds_prover:
            self.solvers[PROVER] = parse_solver(PROVER)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.solvers, *self.answers)

    def count_on(self, finished: Iterable[str]) -> None:
        """Do without the added `exact` if another built-in solver that can prove has already been run."""
        if self._adds_prover and any(parse_solver(name).proves for name in finished if name != PROVER):
            del self.solvers[PROVER]

    def settings(self, source: Source) -> Settings:
        return Settings(
            objective=source.objective,
            threshold=source.threshold,
            time_limit=self.time_limit if math.isfinite(self.time_limit) else None,
            singletons=self.singletons,
            solvers=self.names,
            answers=self._answer_digests,
            functions=self._function_digests,
            inputs=source.digests,
            setup=source.setup,
            exclusive_rule=source.exclusive_rule,
        )


def by_name(solvers: Iterable[SolverSpec]) -> dict[str, SolverSpec]:
    """Name the solvers. Functions that share a name, as lambdas do, are numbered."""
    if isinstance(solvers, str):
        solvers = [name.strip() for name in solvers.split(",")]
    specs: dict[str, SolverSpec] = {}
    for spec in [solvers] if callable(solvers) else solvers:
        name = plain = spec if isinstance(spec, str) else parse_solver(spec).name
        if isinstance(spec, str) and name in specs:
            raise InputError(f"the solver {name!r} is named twice")
        number = 1
        while name in specs or (name == PROVER and callable(spec)):
            number += 1
            name = f"{plain}-{number}"
        specs[name] = spec
    return specs


def _code_digest(function: Decoder) -> str:
    """Digest a function's own code and plain arguments. What it calls or reads is not seen."""
    return hashlib.sha256(repr(_stable_form(function)).encode()).hexdigest()


def _stable_form(part: Any) -> Any:
    """Reduce a callable to what is the same in every process, and wherever in a file it stands."""
    match part:
        case partial():
            return _stable_form((part.func, part.args, tuple(sorted(part.keywords.items()))))
        case MethodType():
            return _stable_form(part.__func__)
        case FunctionType():
            return _stable_form((part.__code__, part.__defaults__, *(part.__kwdefaults__ or {}).items()))
        case CodeType():
            return _stable_form((part.co_code, part.co_names, part.co_consts))
        case tuple():
            return [_stable_form(item) for item in part]
        case frozenset():
            return sorted(map(repr, part))
        case str() | bytes() | int() | float():
            return part
    return _stable_form(vars(type(part)).get("__call__")) if callable(part) and not isroutine(part) else None
