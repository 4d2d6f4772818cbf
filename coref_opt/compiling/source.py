"""The source that goes into a kernel: its callees, constants and named tuples."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache
from inspect import unwrap
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class Role(Enum):
    """See the decorators of the same names."""

    INNER = auto()
    IN_PLACE = auto()
    IN_PYTHON = auto()


ROLES: dict[Callable[..., Any], Role] = {}


def mark(function: Function, role: Role) -> Function:
    ROLES[function] = role
    return function


def rebuilt(function: Callable[..., Any], convert: Callable[[Any], Any], **builtins: Any) -> FunctionType:
    """Return a copy of `function` that calls `convert(callee)` in place of each marked callee."""
    scope = {name: convert(value) if _is_marked(value) else value for name, value in _globals_of(function).items()}
    scope |= {"__name__": function.__module__, **builtins}
    return FunctionType(function.__code__, scope, function.__name__, function.__defaults__, function.__closure__)


@cache
def fingerprint(function: Callable[..., Any]) -> str:
    """Digest all that the function's machine code rests on. Its comments, its place and its neighbours are not."""
    parts = (ROLES[function], function.__module__, function.__code__, function.__defaults__)
    return hashlib.sha256(repr(_form((*parts, *_globals_of(function).items()))).encode()).hexdigest()


def _globals_of(function: Callable[..., Any]) -> dict[str, Any]:
    scope = function.__globals__
    values = {name: scope[name] for name in _names_in(function.__code__) if name in scope}
    # To another kernel, a kernel is a callee like any other.
    return {name: unwrap(value) if _is_marked(unwrap(value)) else value for name, value in values.items()}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_marked(value: Any) -> bool:
    return isinstance(value, FunctionType) and value in ROLES


def _form(value: Any) -> Any:
    """Reduce a value to what is the same in every process."""
    match value:
        case CodeType():
            return _form((value.co_name, value.co_code, value.co_names, value.co_varnames, value.co_consts))
        case tuple():
            return getattr(value, "_fields", ()), [_form(item) for item in value]
        case frozenset():
            return sorted(map(repr, value))
        case np.ndarray():
            return value.dtype.str, value.tolist()
        case ModuleType():
            return value.__name__
        case type():
            return repr(value), getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
        case FunctionType():
            return fingerprint(value) if value in ROLES else (value.__module__, value.__qualname__)
    return repr(value)
