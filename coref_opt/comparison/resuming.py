"""What a new run takes over from the folder that it writes to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from coref_opt.comparison.folder import ResultFolder
from coref_opt.comparison.plan import Plan
from coref_opt.comparison.rows import Row
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.shelf import Shelf
from coref_opt.comparison.sources import Source
from coref_opt.errors import InputError, warn
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status


@dataclass(frozen=True)
class Earlier:
    """The work that need not be done again; by default, none."""

    settings: Settings | None = None  # its solvers are those that stay in the comparison
    problems: Iterable[Problem] | None = None
    rows: Shelf[dict[str, Row]] = field(default_factory=Shelf)

    def extended(self, plan: Plan, source: Source) -> Settings:
        """Return the settings of the earlier work and the planned work together."""
        new, old = plan.settings(source), self.settings
        if old is None:
            return new
        return replace(
            new,
            solvers=tuple(dict.fromkeys(old.solvers + new.solvers)),
            other_objective=tuple(dict.fromkeys(old.other_objective + new.other_objective)),
            answers=old.answers | new.answers,
            functions=old.functions | new.functions,
        )


def find_earlier(folder: ResultFolder, plan: Plan, source: Source) -> Earlier:
    """Return what the folder holds of this run, or refuse if it holds another. Nothing is written."""
    if not folder.has_problems() or (settings := folder.read_settings()) is None:
        return Earlier()
    _refuse_another_run(folder, settings, plan.settings(source), source)
    rows = folder.read_rows()
    done = Counter(name for by_solver in rows.values() for name in by_solver)
    finished = [name for name in done if done[name] == settings.documents]
    plan.count_on(name for name in finished if name not in settings.answers | settings.functions)

    kept = [name for name in dict.fromkeys([*settings.solvers, *done]) if name in (*finished, *plan.names)]
    for name in [name for name in done if name not in kept]:
        left = f"{name!r} has done {done[name]} of {settings.documents} documents and is left out"
        warn(f"{left}: name it again to finish it", folder.path)
    to_keep = Shelf((document, _not_to_retry(by_solver, plan)) for document, by_solver in rows.items())
    return Earlier(replace(settings, solvers=tuple(kept)), folder.read_problems(settings), to_keep)


def _refuse_another_run(folder: ResultFolder, earlier: Settings, planned: Settings, source: Source) -> None:
    if differences := "; ".join(planned.differences(earlier)):
        if not planned.has_same_problems(earlier):
            source.check()  # A fault in the input is the more useful thing to be told.
        remedy = "choose another folder, or replace them with --overwrite"
        raise InputError(f"holds results of another run ({differences}): {remedy}", folder.path)
    if earlier.release != planned.release:
        warn(f"goes on from results of coref-opt {earlier.release}; this is {planned.release}", folder.path)


def _not_to_retry(rows: dict[str, Row], plan: Plan) -> dict[str, Row]:
    """Drop the errors of the planned solvers: the cause, such as too little memory, may be gone."""
    return {name: row for name, row in rows.items() if row.status != Status.ERROR or name not in plan.names}
