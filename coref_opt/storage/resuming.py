"""What a new run takes over from the folder that it writes to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.plan import Plan
from coref_opt.comparison.rows import Row
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.sources import Source
from coref_opt.errors import InputError, warn
from coref_opt.problem.problem import Problem
from coref_opt.problem.result import Status
from coref_opt.storage.folder import ResultFolder


@dataclass(frozen=True)
class Earlier:
    """The work that need not be done again; by default, none."""

    settings: Settings | None = None  # its solvers are those that stay in the comparison
    problems: Iterable[Problem] | None = None
    rows: DiskMapping[dict[str, Row]] = field(default_factory=DiskMapping)

    def extended(self, plan: Plan, source: Source) -> Settings:
        """Return the settings of the earlier work and the planned work together."""
        new, old = plan.settings(source), self.settings
        if old is None:
            return new
        return replace(
            new,
            solvers=tuple(dict.fromkeys(old.solvers + new.solvers)),
            answers=old.answers | new.answers,
            functions=old.functions | new.functions,
        )


def find_earlier(folder: ResultFolder, plan: Plan, source: Source) -> Earlier:
    """Return what the folder holds of this run, or refuse if it holds another. Nothing is written."""
    settings = folder.read_settings()
    if settings is None:
        return Earlier()
    rows = folder.read_rows()
    plan.count_on(name for name in _finished(_documents_done(rows), settings) if settings.is_built_in(name))
    rows = DiskMapping((document, _not_to_retry(by_solver, plan)) for document, by_solver in rows.items())
    done = _documents_done(rows)
    _refuse_another_run(folder, _only(done, settings), plan.settings(source), source)

    staying = {*_finished(done, settings), *plan.names}
    for name in done:
        if name not in staying:
            left = f"{name!r} has done {done[name]} of {settings.documents} documents and is left out"
            warn(f"{left}: name it again to finish it", folder.path)
    solvers = tuple(name for name in dict.fromkeys([*settings.solvers, *done]) if name in staying)
    problems = folder.read_problems(settings) if folder.has_problems() else None
    return Earlier(replace(_only(done, settings), solvers=solvers), problems, rows)


def _documents_done(rows: DiskMapping[dict[str, Row]]) -> Counter[str]:
    return Counter(name for by_solver in rows.values() for name in by_solver)


def _finished(done: Counter[str], settings: Settings) -> list[str]:
    return [name for name in done if done[name] == settings.documents]


def _only(names: Collection[str], settings: Settings) -> Settings:
    """Forget the solvers without a row to keep: one that has only ever failed is free to change."""
    return replace(
        settings,
        solvers=tuple(names),
        answers={name: digest for name, digest in settings.answers.items() if name in names},
        functions={name: digest for name, digest in settings.functions.items() if name in names},
    )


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
