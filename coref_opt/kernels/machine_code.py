"""Compiling a kernel with numba, and keeping the result. No other module imports numba.

numba's own cache will not do: it misses a change to a callee in another file, and is tied to the source's path.
"""

from __future__ import annotations

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numba
from numba.core import cgutils, serialize, types
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock

from coref_opt.kernels.source import ROLES, Role, rebuilt
from coref_opt.kernels.store import MissingError


class MachineCode:
    """`run` raises `MissingError` until `load` or `build` has been given the signature that the error holds."""

    def __init__(self, function: Callable[..., Any], folder: Path | None) -> None:
        self._folder = folder
        self.run = numba.njit(no_cfunc_wrapper=True)(rebuilt(function, _callee))
        self._compile, self.run.compile = self.run.compile, _report_missing

    def load(self, signature: Any) -> bool:
        """Tell whether the code was on disk."""
        if self._folder is None or not (file := self._folder / self._name(signature)).exists():
            return False
        with global_compiler_lock:
            if signature not in self.run.overloads:
                self.run.targetctx.refresh()
                self.run.add_overload(CompileResult._rebuild(self.run.targetctx, *pickle.loads(file.read_bytes())))
        return True

    def build(self, signature: Any) -> None:
        """Of processes that need the same code together, one compiles and the others wait."""
        if self._folder is None:
            _give_notice()
            self._compile(signature)
            return
        from filelock import FileLock

        with FileLock(self._folder.with_suffix(".lock")):
            if not self.load(signature):
                _give_notice()
                self._compile(signature)
                with suppress(OSError):  # A full disk only costs the next process its time.
                    self._folder.mkdir(exist_ok=True)
                    unfinished = self._folder / "unfinished"
                    unfinished.write_bytes(serialize.dumps(self.run.overloads[signature]._reduce()))
                    unfinished.replace(self._folder / self._name(signature))

    def _name(self, signature: Any) -> str:
        processor = self.run.targetctx.codegen().magic_tuple()
        described = repr((numba.__version__, processor, numba.config.BOUNDSCHECK, list(map(_layout, signature))))
        return hashlib.sha256(described.encode()).hexdigest()[:16]


def _layout(of: Any) -> Any:
    """numba's name for a named tuple leaves out the names of the fields."""
    if isinstance(of, types.BaseTuple):
        return repr(getattr(of, "instance_class", None)), getattr(of, "fields", ()), list(map(_layout, of))
    return str(of)


def _report_missing(signature: Any) -> NoReturn:
    raise MissingError(signature)


@cache
def _give_notice() -> None:
    print("Compiling kernels for this installation, once; up to a minute.", file=sys.stderr, flush=True)


@cache
def _callee(function: Callable[..., Any]) -> Any:
    role = ROLES[function]
    if role is Role.IN_PYTHON:
        return _callback(function)
    copy = rebuilt(function, _callee)
    if role is Role.INLINED:
        return numba.njit(inline="always")(copy)
    return numba.extending.register_jitable(no_cfunc_wrapper=True, _nrt=role is Role.INNER)(copy)


def _callback(function: Callable[[], float]) -> Any:
    """`numba.objmode` would do the same, but compiles its block anew in each process, while the clock runs."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        called = python.unserialize(python.serialize_object(function))
        answer = python.call_function_objargs(called, [])
        python.decref(called)
        with builder.if_then(cgutils.is_null(builder, answer), likely=False):
            context.call_conv.return_exc(builder)
        number = python.float_as_double(answer)
        python.decref(answer)
        return number

    return numba.extending.intrinsic(lambda typing_context: (numba.float64(), generate))
