"""Everything that a run's rows depend on, and whether two runs may share a folder."""

from __future__ import annotations

import hashlib
import platform
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import PurePath
from typing import Any

import msgspec

from coref_opt.pipeline.setup import FIXED_BY_TRAINING, FROM_TABLE

FORMAT = "coref-opt results"
FORMAT_VERSION = 1

_NAMES_SHOWN = 3
_LIBRARIES = ("numpy", "scipy", "numba", "highspy", "ortools", "pulp", "lightgbm", "scikit-learn")


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """What `settings.json` holds. A digest is a SHA-256 of the content."""

    format: str = FORMAT
    version: int = FORMAT_VERSION
    release: str = msgspec.field(default_factory=lambda: version("coref-opt"))
    objective: str
    threshold: float
    time_limit: float | None  # None for no limit
    singletons: str
    documents: int = 0
    has_only_weights: bool = False  # then objective and threshold do not apply
    solvers: tuple[str, ...] = ()  # outside answers included
    other_objective: tuple[str, ...] = ()  # the built-in solvers that do not minimise `objective`
    answers: dict[str, str] = {}  # a digest by name
    functions: dict[str, str] = {}  # for each user's solver, a digest of its code
    inputs: dict[str, str] = {}  # a digest by file
    setup: dict[str, Any] = {}  # how a corpus was turned into problems
    exclusive_rule: str | None = None  # what made all `exclusive` pairs, where the run made them itself
    versions: dict[str, str] = {}  # of Python, and of the libraries that results depend on

    def is_built_in(self, solver: str) -> bool:
        return self._digest_of(solver) is None

    def fingerprint(self) -> str:
        """Return a few characters that tell these settings from any others."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:8]

    def has_same_problems(self, earlier: Settings) -> bool:
        return not any(self._problem_differences(earlier))

    def differences(self, earlier: Settings) -> Iterator[str]:
        """Yield, in words, each reason why the rows of `earlier` cannot stand beside ours."""
        yield from self._problem_differences(earlier)
        for name in ("objective", "threshold", "time_limit", "singletons"):
            yield from _changed(name, getattr(earlier, name), getattr(self, name))
        for name in self.solvers:
            if name in earlier.solvers and self._digest_of(name) != earlier._digest_of(name):
                yield f"{name!r} has changed"

    def _problem_differences(self, earlier: Settings) -> Iterator[str]:
        yield from (other_inputs := list(_input_differences(earlier.inputs, self.inputs)))
        # Release 0.1.0 recorded a scorer and mentions even where a table stood in for them.
        unused = (*FIXED_BY_TRAINING, "gender_counts") if self.setup.get("scorer") == FROM_TABLE else ()
        if not other_inputs or (earlier.setup and self.setup):
            for name in earlier.setup | self.setup:
                if name not in unused and self.setup.get(name) != FROM_TABLE:
                    yield from _changed(name, earlier.setup.get(name), self.setup.get(name))

    def _digest_of(self, solver: str) -> str | None:
        return self.answers.get(solver) or self.functions.get(solver)


def installed_versions() -> dict[str, str]:
    versions = {"Python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions


def _changed(name: str, before: Any, now: Any) -> Iterator[str]:
    if before != now:
        yield f"{name.replace('_', ' ')} was {_shown(before)}, is now {_shown(now)}"


def _shown(value: Any) -> str:
    return "none" if value is None else str(value).removesuffix(".0")


def _input_differences(before: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    """Files count by name and content, so that a run can go on from another directory or machine."""
    old, new = ({(PurePath(path).name, digest) for path, digest in files.items()} for files in (before, now))
    gone, added = {name for name, _ in old - new}, {name for name, _ in new - old}
    for names, verdict in ((gone & added, "changed"), (added - gone, "new"), (gone - added, "missing")):
        if names:
            more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
            yield f"{verdict} input: {', '.join(sorted(names)[:_NAMES_SHOWN])}{more}"
