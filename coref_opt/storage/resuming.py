"""A run that saves its rows as they come, and takes over what an earlier one left in the folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.plan import Plan
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Row
from coref_opt.comparison.settings import Settings
from coref_opt.comparison.sources import GivenProblems, Source
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.problem.result import Status
from coref_opt.storage.folder import DERIVED, MARGINS, PROBLEMS, ROWS, SWEEP, ResultFolder
from coref_opt.storage.margins_file import append_margins, read_margins, write_margins
from coref_opt.workers.dispatch import Workers
from coref_opt.workers.run import Earlier, Run


@contextmanager
def saved_run(
    plan: Plan, source: Source, workers: Workers, out: Path, *, overwrite: bool, progress: bool
) -> Iterator[ComparisonData]:
    """Do what `out` lacks of the run, and yield the outcome while no other run can write there."""
    folder = ResultFolder(out)
    with folder.locked():
        earlier = Earlier() if overwrite else _find_earlier(folder, plan, source)
        run = Run(plan, source, earlier, workers, progress)
        # In this order, settings never describe another run's rows or problems.
        folder.remove(DERIVED)
        if earlier.settings is None:
            folder.remove([SWEEP, MARGINS, ROWS, PROBLEMS])
        folder.write_settings(run.settings)
        if earlier.problems is None:
            folder.write_problems(run.problems.values())
        folder.write_rows(run.all_rows())
        with closing(run.solve()) as finished:
            for rows in finished:
                folder.append_rows(rows)
        folder.write_rows(run.all_rows())
        _save_margins(run, folder)
        comparison = ComparisonData(run.settings, run.documents(), run.problems, run.margins())
        if comparison.margins:
            folder.write_margin_table(comparison)
        folder.write_table(comparison)
        folder.write_named_clusters(comparison)
        folder.write_summary(comparison.to_dict())
        yield comparison


def _save_margins(run: Run, folder: ResultFolder) -> None:
    if (folder.path / MARGINS).exists():  # Its last line may be torn.
        write_margins(run.margins().items(), folder.path)
    with closing(run.find_margins()) as found:
        for document, margins in found:
            append_margins(document, margins, folder.path)


def _find_earlier(folder: ResultFolder, plan: Plan, source: Source) -> Earlier:
    """Return what the folder holds of this run, or refuse if it holds another. Nothing is written."""
    settings = folder.read_settings()
    if settings is None:
        return Earlier()
    if isinstance(source, GivenProblems) and source.were_squashed_in(settings):
        settings = replace(settings, inputs=source.digests)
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
    return Earlier(
        replace(_only(done, settings), solvers=solvers), problems, rows, DiskMapping(read_margins(folder.path))
    )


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
        warn(f"this run goes on from results of coref-opt {earlier.release}; this is {planned.release}", folder.path)


def _not_to_retry(rows: dict[str, Row], plan: Plan) -> dict[str, Row]:
    """Drop the errors of the planned solvers: the cause, such as too little memory, may be gone."""
    return {name: row for name, row in rows.items() if row.status != Status.ERROR or name not in plan.names}
