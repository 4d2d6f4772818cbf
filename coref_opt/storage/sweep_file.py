"""The result of a threshold sweep, and `sweep.json`."""

from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.summary import plain
from coref_opt.errors import warn
from coref_opt.metrics.scores import LABELS
from coref_opt.storage.folder import SWEEP
from coref_opt.textfile import read_lines, write_whole

FORMAT_VERSION = 1


class Tuned(NamedTuple):
    """One solver's sweep."""

    curve: list[float]  # F at each threshold, over all documents
    best: float  # the top of that curve: the threshold for new documents
    by_fold: list[float]  # each chosen on the other folds
    held_out: Estimate  # F with each fold at its threshold
    gain: Estimate  # that, less F at the baseline


class Contrast(NamedTuple):
    """The first solver's F less the second's: both at the baseline, and each at its own threshold."""

    first: str
    second: str
    at_baseline: Estimate
    held_out: Estimate


class Sweep(NamedTuple):
    """Print it for a table."""

    metric: str
    thresholds: list[float]
    baseline: float
    documents: int
    solvers: dict[str, Tuned]
    differences: list[Contrast]
    unsettled: dict[str, int]  # by solver, the runs that ended without a clustering, or a prover's without proof

    # The layer above draws a sweep; it is loaded only when one is shown.
    def __str__(self) -> str:
        return str(import_module("coref_opt.report.markup").sweep_text(self))

    def _repr_html_(self) -> str:
        return str(import_module("coref_opt.report.notebook").sweep_html(self))


def write_sweep(sweep: Sweep, folder: Path) -> None:
    with write_whole(folder / SWEEP) as file:
        file.write(json.dumps({"version": FORMAT_VERSION, **plain(sweep)}, indent=2) + "\n")


def read_sweep(folder: Path) -> Sweep | None:
    """Return the folder's sweep, if it has one. A damaged one costs the report only that section."""
    path = folder / SWEEP
    if not path.exists():
        return None
    try:
        return _restored(msgspec.json.decode("".join(line for _, line in read_lines(path))))
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        msgspec.DecodeError,
    ) as error:
        warn(f"left out of the report, since it is damaged or of a later release ({error})", path)
        return None


def _restored(fields: dict[str, Any]) -> Sweep:
    if fields["version"] != FORMAT_VERSION:
        raise ValueError(f"version {fields['version']!r}")
    solvers = {name: _in_order(Tuned, tuned) for name, tuned in fields["solvers"].items()}
    differences = [_in_order(Contrast, contrast) for contrast in fields["differences"]]
    sweep = msgspec.convert(_in_order(Sweep, fields | {"solvers": solvers, "differences": differences}), Sweep)
    grid = sweep.thresholds
    fits = [len(tuned.curve) == len(grid) and tuned.best in grid for tuned in sweep.solvers.values()]
    if not (fits and all(fits) and sweep.baseline in grid and sweep.metric in LABELS):
        raise ValueError("its parts do not fit together")
    return sweep


def _in_order(kind: Any, fields: dict[str, Any]) -> list[Any]:
    """Undo `plain` for one named tuple and its estimates."""
    return [
        _in_order(Estimate, fields[name]) if name in ("held_out", "gain", "at_baseline") else fields[name]
        for name in kind._fields
    ]
