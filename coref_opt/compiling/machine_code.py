"""Compiling a kernel with numba, and keeping the result. No other module imports numba.

numba's own cache will not do: it misses a change to a callee in another file, and is tied to the source's path.
"""

from __future__ import annotations

import hashlib
import pickle
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

import numba
from numba.core import cgutils, serialize, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from coref_opt.compiling.source import ROLES, Role, rebuilt
from coref_opt.compiling.store import MissingError, Store
from coref_opt.plumbing.collector import collector_paused


class MachineCode:
    """`run` raises `MissingError` until `load` or `build` has been given the signature that the error holds."""

    def __init__(self, function: Callable[..., Any], store: Store) -> None:
        self._store = store
        self.run = numba.njit(no_cfunc_wrapper=True)(rebuilt(function, _callee))
        self._numba_compile, self.run.compile = self.run.compile, _report_missing

    def load(self, signature: Any) -> bool:
        """Tell whether the code was on disk."""
        if (stored := self._store.read(self._name(signature))) is None:
            return False
        with global_compiler_lock:
            if signature not in self.run.overloads:
                self.run.targetctx.refresh()
                self.run.add_overload(CompileResult._rebuild(self.run.targetctx, *pickle.loads(stored)))
        return True

    def build(self, signature: Any) -> None:
        """Of processes that need the same code together, one compiles and the others wait."""
        with self._store.locked():
            if not self.load(signature):
                self._compile(signature)
                self._store.write(self._name(signature), serialize.dumps(self.run.overloads[signature]._reduce()))

    def _compile(self, signature: Any) -> None:
        _give_notice()
        with collector_paused():  # It would take a tenth of the time, to free little.
            self._numba_compile(signature)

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
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": role is Role.INNER}
    return _Callee(rebuilt(function, _callee), targetoptions=options, pipeline_class=_CalleeCompiler)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Compile once for `int`, not once more for each constant that is passed."""
        general = {name: types.unliteral(of) for name, of in keywords.items()}
        return super().get_call_template(tuple(map(types.unliteral, arguments)), general)

    def add_overload(self, result: Any) -> None:
        self.overloads[result.signature.args] = result


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    """Stops at LLVM's code. numba would optimise and assemble a callee, and again in each caller up to the kernel."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = _CalleeLibrary(context.codegen(), function.__name__)
        result = super().compile_extra(function)._replace(entry_point=object())
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The kernel's library does."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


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
