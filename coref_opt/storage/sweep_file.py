"""Writing and reading a result folder's `sweep.json`."""

from __future__ import annotations

import json
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec

from coref_opt.analysis.resampling import Estimate
from coref_opt.analysis.summary import plain
from coref_opt.analysis.sweep import Contrast, SweepData, Tuned
from coref_opt.metrics.scores import LABELS
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import read_lines
from coref_opt.plumbing.writing import write_whole
from coref_opt.storage.folder import SWEEP

FORMAT_VERSION = 1


def write_sweep(sweep: SweepData, folder: Path) -> None:
    with write_whole(folder / SWEEP) as file:
        file.write(json.dumps({"version": FORMAT_VERSION, **plain(sweep)}, indent=2) + "\n")


def read_sweep(folder: Path) -> SweepData | None:
    """Return the folder's sweep, if it has one. A damaged one costs the report only that section."""
    path = folder / SWEEP
    if not path.exists():
        return None
    try:
        return _restored(msgspec.json.decode("".join(line for _, line in read_lines(path))))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.DecodeError) as error:
        warn(f"left out of the report, since it is damaged or of a later release ({error})", path)
        return None


def _restored(fields: dict[str, Any]) -> SweepData:
    if fields["version"] != FORMAT_VERSION:
        raise ValueError(f"version {fields['version']!r}")
    solvers = {name: _in_order(Tuned, tuned) for name, tuned in fields["solvers"].items()}
    differences = [_in_order(Contrast, contrast) for contrast in fields["differences"]]
    sweep = msgspec.convert(_in_order(SweepData, fields | {"solvers": solvers, "differences": differences}), SweepData)
    grid = sweep.thresholds
    metrics = {metric for tuned in sweep.solvers.values() for metric in tuned.f1}
    fits = [
        tuned.best in grid
        and tuple(tuned.curves) == sweep.objectives
        and all(len(curve) == len(grid) for curve in (tuned.curve, *tuned.curves.values()))
        and tuned.f1.keys() == metrics <= LABELS.keys()
        and bool(tuned.by_fold) != sweep.is_tuned_on_dev
        for tuned in sweep.solvers.values()
    ]
    if not (fits and all(fits) and sweep.baseline in grid and sweep.metric in LABELS):
        raise ValueError("its parts do not fit together")
    return sweep


def _in_order(kind: Any, fields: dict[str, Any]) -> list[Any]:
    """Undo `plain` for one named tuple and its estimates. Earlier releases' files lack the last fields."""
    return [_restored_field(name, fields[name]) for name in takewhile(fields.__contains__, kind._fields)]


def _restored_field(name: str, value: Any) -> Any:
    if name in ("held_out", "gain", "at_baseline"):
        return _in_order(Estimate, value)
    if name == "f1":
        return {metric: _in_order(Estimate, estimate) for metric, estimate in value.items()}
    return value
