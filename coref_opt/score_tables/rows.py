"""Reading the rows of a table of scores, and saying what is doubtful in them."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.arrays import Ints
from coref_opt.score_tables.layout import Layout, read_layout
from coref_opt.score_tables.mentions import read_documents, read_mentions, settled
from coref_opt.score_tables.scores import may_be_split, number, read_scores
from coref_opt.score_tables.table import ScoredRows, Table, table_of
from coref_opt.tabular.columns import Columns, columns_advice
from coref_opt.tabular.frames import Source
from coref_opt.tabular.sheet import Distinct, Sheet, read_sheet
from coref_opt.tabular.spellings import doubt_spellings


def read_tables(source: Source, columns: Columns | None = None) -> list[Table]:
    """Return a table for each document, in order of first appearance."""
    layout = read_layout(source, columns or {})
    sheet = _read_cells(layout)
    if not len(sheet):
        raise InputError("the table has a header but no rows", sheet.path)
    layout = settled(layout, sheet)
    documents, document_of = read_documents(layout, sheet)
    names, ends, sources = read_mentions(layout, sheet)

    # A row that pairs a record with itself only declares it, unless it is a dummy's.
    is_scored = (ends[:, 0] != ends[:, 1]) | layout.is_directed
    rows = ScoredRows(ends, read_scores(sheet, layout, layout.score, is_scored), sheet.lines)
    dummies = None if layout.dummy is None else read_scores(sheet, layout, layout.dummy, np.ones_like(is_scored))

    tables = []
    for document, own in zip(documents, _rows_of_each(document_of), strict=True):
        own_dummies = None if dummies is None else dummies[own]
        own_sources = None if sources is None else Distinct(sources.values, sources.codes[own])
        tables.append(table_of(document, layout, names, rows.take(own), own_dummies, own_sources))
    _doubt_means(tables)
    _doubt_empty_sources(layout, sheet)
    _doubt_weights(layout, rows.where(is_scored))
    _doubt_spellings(tables, sheet.path)
    _doubt_documents(tables, layout)
    return tables


def has_spans(path: AnyPath, columns: Columns | None = None) -> bool:
    """Tell whether the table brings its own mentions. Its faults are left for the reading."""
    with warnings.catch_warnings(action="ignore"), suppress(InputError):
        return read_tables(path, columns)[0].naming is tuple
    return False


def _read_cells(layout: Layout) -> Sheet:
    """Read the columns that hold the table, and those that only help to check it."""
    for_checks = {at for pair in layout.other_pairs for at in pair}
    for column in (layout.score, layout.dummy):
        if column is not None and may_be_split(layout, column):
            for_checks.add(column + 1)

    def is_row(cells: list[str]) -> bool:
        return len(cells) > max(layout.score, *layout.mentions) and number(cells[layout.score].strip()) is not None

    needed = set(layout.columns)
    return read_sheet(layout.header, needed | for_checks, may_lack=for_checks - needed, is_row=is_row)


def _rows_of_each(document_of: Ints) -> Sequence[Ints | slice]:
    if not document_of.any():
        return [slice(None)]
    by_document = np.argsort(document_of, kind="stable")
    return np.split(by_document, np.bincount(document_of).cumsum()[:-1])


def _doubt_means(tables: list[Table]) -> None:
    lines = [table.first_mean for table in tables if table.first_mean is not None]
    if lines:
        cause = "this pair has another score in the other order; every such pair gets the mean of its two"
        warn(cause, tables[0].path, min(lines))


def _doubt_empty_sources(layout: Layout, sheet: Sheet) -> None:
    if not layout.has_ids:
        return
    for column in chain.from_iterable(layout.qualifiers):
        is_empty = sheet.matches(column, "")
        if is_empty.any():
            cause = f"{layout.name_of(column)} is empty, so this record differs from any that has a value there"
            warn(cause, sheet.path, sheet.line(int(is_empty.argmax())))
            return


def _doubt_weights(layout: Layout, rows: ScoredRows) -> None:
    if layout.kind != "weight" or not len(rows.scores) or rows.scores.min() < 0 or rows.scores.max() > 1:
        return
    header = layout.header
    cause = "every weight lies between 0 and 1, and only a negative one keeps two mentions apart"
    if not layout.is_multicut:
        cause += f". If these are probabilities, {columns_advice(header, {'p': header.names[layout.score]})}"
    warn(cause, header.path, header.line)


def _doubt_spellings(tables: list[Table], path: AnyPath) -> None:
    doubt_spellings("documents", ((table.id, table.line) for table in tables), path)
    for table in tables:
        if table.sources is not None:
            doubt_spellings("sources", zip(table.sources, table.line_of.values(), strict=True), path)
        if table.naming is str:
            doubt_spellings("records", ((str(name), line) for name, line in table.line_of.items()), path)


def _doubt_documents(tables: list[Table], layout: Layout) -> None:
    if layout.document is not None and len(tables) > 1 and all(len(table.pairs.scores) <= 1 for table in tables):
        column = layout.name_of(layout.document)
        first = tables[0]
        if "doc" not in column.lower() or first.id.isdecimal():
            warn(f"{column} makes a document of each pair: if it numbers the rows, delete it", first.path, first.line)
