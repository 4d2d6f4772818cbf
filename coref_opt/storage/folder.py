"""The files of a result folder. A kill at any moment leaves it in a state that the next run goes on from."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import msgspec

from coref_opt.comparison.disk_mapping import DiskMapping
from coref_opt.comparison.margins import MarginRow, margin_rows
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import COLUMNS, Row, cells, with_gaps
from coref_opt.comparison.settings import FORMAT, FORMAT_VERSION, Settings
from coref_opt.plumbing.errors import InputError, UnwritableError, warn
from coref_opt.plumbing.formulas import as_text
from coref_opt.plumbing.textfile import filled_lines, read_lines
from coref_opt.plumbing.writing import refusing_unwritable, remove_partial_files, write_whole
from coref_opt.problem.files import read_problems, write_problems
from coref_opt.problem.problem import Problem
from coref_opt.storage.label_table import write_label_table

SETTINGS = "settings.json"
PROBLEMS = "compared-problems.jsonl.gz"
ROWS = "results.jsonl"
TABLE = "results.csv"
NAMED_CLUSTERS = "named-clusters.csv"
MARGINS = "margins.jsonl"
MARGIN_TABLE = "margins.csv"
SUMMARY = "summary.json"
REPORT = "report.html"
SWEEP = "sweep.json"
PAPER = "paper"
LOCK = ".coref-opt.lock"

FIGURE_FORMATS = ("pdf", "svg", "png")
_FIGURES = ("gaps", "gap-and-f", "gains", "time", "thresholds")
PAPER_FILES = (
    f"{PAPER}/tables.tex",
    f"{PAPER}/tables.md",
    *(f"{PAPER}/{figure}.{kind}" for figure in _FIGURES for kind in FIGURE_FORMATS),
)

DERIVED = (TABLE, NAMED_CLUSTERS, MARGIN_TABLE, SUMMARY, REPORT, *PAPER_FILES)
"""What is made from the rows, and is out of date once they change."""

OWN_FILES = (*DERIVED, SWEEP, MARGINS, ROWS, PROBLEMS, SETTINGS)


@dataclass(frozen=True)
class ResultFolder:
    path: Path

    def is_ours(self) -> bool:
        """Tell whether `compare` has written here, even if what it wrote is damaged."""
        settings = self.path / SETTINGS
        return self.has_problems() or (settings.is_file() and f'"{FORMAT}"'.encode() in settings.read_bytes())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when this process ends, however it ends."""
        from filelock import FileLock, Timeout

        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        lock = FileLock(self.path / LOCK, blocking=False)
        with refusing_unwritable(self.path):
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                lock.acquire()
            except Timeout:
                raise InputError(
                    "another run is writing to this folder: wait for it, or choose another folder", self.path
                ) from None
            except (FileExistsError, NotADirectoryError):
                raise UnwritableError("cannot hold results: it is not a folder", self.path) from None
        try:
            self._claim()
            yield
        except OSError as error:
            if error.errno and not error.filename:  # A failed write does not say where it went.
                error.filename = str(self.path)
            raise
        finally:
            lock.release()
            if not self.is_ours():
                self._remove_lock_and_folders(made)

    def read_settings(self) -> Settings | None:
        if not self.is_ours():
            return None
        path = self.path / SETTINGS
        try:
            fields = msgspec.json.decode("".join(line for _, line in read_lines(path)), type=dict[str, Any])
            if (found := fields.get("version")) != FORMAT_VERSION:
                raise InputError(f"unknown version {found!r}: this release reads version {FORMAT_VERSION}", path)
            return msgspec.convert(fields, Settings)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"the settings are damaged: {error}", path) from None

    def has_problems(self) -> bool:
        return (self.path / PROBLEMS).is_file()

    def read_problems(self, settings: Settings) -> Iterator[Problem]:
        return read_problems(self.path / PROBLEMS, objective=settings.objective, threshold=settings.threshold)

    def read_rows(self) -> DiskMapping[dict[str, Row]]:
        """Return each document's rows by solver. Their gaps may be out of date."""
        documents: DiskMapping[dict[str, Row]] = DiskMapping()
        for document, rows in groupby(self._stored_rows(), lambda row: row.id):
            documents[document] = documents.get(document, {}) | {row.solver: row for row in rows}
        return documents

    def read_finished(self) -> tuple[Settings, DiskMapping[dict[str, Row]]]:
        """Return the settings, and the rows of each document that every solver has done, with their gaps."""
        settings = self.read_settings()
        if settings is None:
            if not self.path.exists():
                raise InputError("no such folder", self.path)
            raise InputError("holds no results of compare: name the folder that `compare --out` wrote", self.path)
        documents = DiskMapping(
            (document, with_gaps(rows[solver] for solver in settings.solvers))
            for document, rows in self.read_rows().items()
            if all(solver in rows for solver in settings.solvers)
        )
        if not documents:
            raise InputError("no document is finished yet: run the same compare again", self.path)
        if len(documents) < settings.documents:
            warn(f"the run is unfinished: {len(documents)} of {settings.documents} documents are done", self.path)
        return settings, documents

    def problems_by_id(self, settings: Settings, needed: Iterable[str]) -> DiskMapping[Problem]:
        problems = DiskMapping((problem.id, problem) for problem in self.read_problems(settings))
        if lost := [document for document in needed if document not in problems]:
            raise InputError(f"the problem {lost[0]!r} is missing", self.path / PROBLEMS)
        return problems

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def write_settings(self, settings: Settings) -> None:
        self._write_json(SETTINGS, msgspec.to_builtins(settings))

    def write_summary(self, summary: Mapping[str, Any]) -> None:
        self._write_json(SUMMARY, summary)

    def write_problems(self, problems: Iterable[Problem]) -> None:
        write_problems(problems, self.path / PROBLEMS)

    def write_rows(self, rows: Iterable[Row]) -> None:
        with write_whole(self.path / ROWS) as file:
            file.writelines(map(_line, rows))

    def append_rows(self, rows: Iterable[Row]) -> None:
        with (self.path / ROWS).open("a", encoding="utf-8", newline="") as file:
            file.write("".join(map(_line, rows)))

    def write_table(self, rows: Iterable[Row]) -> None:
        self._write_csv(TABLE, COLUMNS, map(cells, rows))

    def write_margin_table(self, comparison: ComparisonData) -> None:
        self._write_csv(MARGIN_TABLE, MarginRow._fields, margin_rows(comparison))

    def write_named_clusters(self, comparison: ComparisonData) -> None:
        """Write nothing if no problem with names has a clustering."""
        named = (solved for solved in comparison.cheapest_clusterings() if solved.problem.names)
        if first := next(named, None):
            write_label_table(chain([first], named), self.path / NAMED_CLUSTERS)

    def _claim(self) -> None:
        """Refuse a folder in which someone else's file has one of our names; remove what a kill left."""
        for name in () if self.is_ours() else OWN_FILES:
            if (self.path / name).exists():
                cause = "was not written by compare, and would be replaced: choose another folder"
                raise InputError(cause, self.path / name)
        for name in OWN_FILES:
            remove_partial_files(self.path / name)

    def _remove_lock_and_folders(self, made: list[Path]) -> None:
        with suppress(OSError):
            self.remove([LOCK])
            for folder in made:
                folder.rmdir()

    def _stored_rows(self) -> Iterator[Row]:
        path = self.path / ROWS
        damage = None
        for number, line in filled_lines(path) if path.exists() else ():
            # Only the last line can have been torn by a kill or a full disk.
            if damage is not None:
                raise damage
            try:
                yield Row.from_dict(json.loads(line))
            except (ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError) as error:
                damage = InputError(f"the row is damaged ({error}): delete the line to redo it", path, number)

    def _write_csv(self, name: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
        with write_whole(self.path / name) as file:
            table = csv.writer(file)
            table.writerow(header)
            table.writerows(map(as_text, row) for row in rows)

    def _write_json(self, name: str, content: Any) -> None:
        with write_whole(self.path / name) as file:
            file.write(json.dumps(content, indent=2) + "\n")


def is_result_file(path: Path) -> bool:
    """Tell whether `compare` wrote this file, which is then no input to look for in a folder."""
    return any(path.match(name) and ResultFolder(path.parents[name.count("/")]).is_ours() for name in OWN_FILES)


def _line(row: Row) -> str:
    # In ASCII, a line cannot be torn within a character.
    return json.dumps(row.to_dict(), ensure_ascii=True, separators=(",", ":")) + "\n"
