"""Reading a label table, which gives a cluster for each id."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref_opt.answers.labels import LabelTable
from coref_opt.corpus.files import corpus_format
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.jsonlines import starts_json
from coref_opt.plumbing.textfile import AnyPath, first_line, stem
from coref_opt.score_tables.header import names_pairs
from coref_opt.score_tables.roles import roles_of
from coref_opt.tabular.columns import Columns, column_named, columns_advice, find_columns, squeezed
from coref_opt.tabular.frames import Source, is_frame, is_parquet
from coref_opt.tabular.header import Header, find_header, likeliest_header
from coref_opt.tabular.spellings import doubt_spellings

if TYPE_CHECKING:
    from coref_opt.tabular.sheet import Sheet

_NAMES = {
    "id": ("id", "unique_id", "name"),  # Beside an id, a name may be a person's.
    "cluster": ("cluster", "cluster_id", "entity", "label"),
    "source": ("source", "source_dataset"),
    "document": ("document", "doc", "doc_id", "doc_key"),
}
_NEEDS_HEADER = "a label table needs a header with the columns id and cluster"
_KNOWN = {squeezed(name) for names in _NAMES.values() for name in names}
_WRITTEN_BY_US = {"document", "name", "source", "id", "cluster", "solver", "status"}
# What clustering programs, data frames, databases and spreadsheets write for a missing value.
_SIGN_OF_NO_LABEL = re.compile(r"(?i)-1(\.0)?|[-?]|<?na>?|#?n/a|nan|none|null|\\N|#[a-z/0]+[!?]")
_SIGN_OF_A_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")


def is_label_table(source: Source, columns: Columns | None = None) -> bool:
    header = _find_header(source, columns)
    return header is not None and not _names_two_mentions(header, columns)


def read_label_table(source: Any, columns: Columns | None = None) -> LabelTable | None:
    """Read a file or a data frame. Return None for anything that is no table, such as a corpus."""
    is_file = isinstance(source, str | os.PathLike) and Path(source).is_file()
    if not (is_file or is_frame(source)):
        return None
    header = _find_header(source, columns)
    if header is None:
        _refuse_other_table(source, columns)
        return None
    _refuse_pairs(header, columns)

    from coref_opt.tabular.sheet import read_sheet  # It loads NumPy, which scoring a corpus does without.

    column_of = _columns(header, columns)
    # Some programs leave out the empty cells at the end of a row.
    sheet = read_sheet(header, column_of.values(), may_lack=[column_of["cluster"]])
    if not len(sheet):
        raise InputError("the table has a header but no rows", header.path)
    cells = {role: sheet.ids(column) for role, column in column_of.items()}
    _check_filled(sheet, cells)
    table = LabelTable(
        path=header.path,
        name=stem(source) if is_file else "",
        lines=sheet.lines.tolist(),
        ids=cells["id"],
        labels=cells["cluster"],
        sources=_if_used(cells.get("source")),
        documents=_if_used(cells.get("document")),
        header=header.names,
    )
    _doubt_cells(table)
    _doubt_choice(header, column_of, columns)
    _doubt_absent_columns(header, column_of, columns or {})
    return table


def check_columns_are_used(columns: Columns, tables: Iterable[LabelTable]) -> None:
    """Refuse an entry of `--columns` that fits none of the tables, as another column would be read in its place."""
    present = {squeezed(name) for table in tables for name in table.header}
    for ours, theirs in columns.items():
        if squeezed(theirs) not in present:
            raise InputError(f"--columns {ours}={theirs}: no label table has a column {theirs!r}")


def _find_header(source: Source, columns: Columns | None) -> Header | None:
    def is_header(row: Header) -> bool:
        if row.may_be_prose and not _KNOWN.issuperset(map(squeezed, filter(None, row.names))):
            return False
        distinct = row._replace(names=list(dict.fromkeys(map(squeezed, row.names))))  # Doubles are refused later.
        return find_columns(distinct, _NAMES, columns).keys() >= {"id", "cluster"}

    header = find_header(source, is_header)
    if header is None or (not header.is_at_top and corpus_format(header.path)):
        return None
    return header


def _refuse_other_table(source: Source, columns: Columns | None) -> None:
    """Refuse a table whose header we do not know. Anything else is left to the readers of corpora."""
    if isinstance(source, str | os.PathLike) and not _is_meant_as_table(source):
        return
    header = likeliest_header(source)
    if header is None:
        raise InputError(_NEEDS_HEADER, source if isinstance(source, str | os.PathLike) else None)
    _refuse_pairs(header, columns)
    found = find_columns(header, _NAMES, columns)
    free = [name for at, name in enumerate(header.names) if name and at not in found.values()]
    missing = [role for role in ("id", "cluster") if role not in found]
    example = dict(zip(missing, [*free, "NAME", "NAME"], strict=False))
    raise InputError(f"{_NEEDS_HEADER}: {columns_advice(header, example)}", header.path, header.line)


def _is_meant_as_table(path: AnyPath) -> bool:
    if is_parquet(path):
        return True
    if not os.fspath(path).lower().removesuffix(".gz").endswith((".csv", ".tsv")):
        return False
    _, start = first_line(path)
    return not starts_json(start) and not corpus_format(path)


def _names_two_mentions(header: Header, columns: Columns | None) -> bool:
    return names_pairs(header, roles_of(header, columns or {}))


def _refuse_pairs(header: Header, columns: Columns | None) -> None:
    if _names_two_mentions(header, columns):
        cause = (
            "this table names two mentions in a row, as a table of scores does; "
            "a key or an answer needs one row for each mention, with the columns id and cluster"
        )
        raise InputError(cause, header.path, header.line)


def _columns(header: Header, columns: Columns | None) -> dict[str, int]:
    """Return the column of each role. In a table of ours, `name` holds the source and the id together."""
    if _WRITTEN_BY_US.issubset(header.names):
        return {
            "id": header.names.index("name"),
            **{role: header.names.index(role) for role in ("cluster", "document")},
        }
    column_of = find_columns(header, _NAMES, columns)
    if column_of["id"] == column_of["cluster"]:
        raise InputError("--columns names one column for both id and cluster", header.path, header.line)
    return column_of


def _check_filled(sheet: Sheet, cells: dict[str, list[str]]) -> None:
    if "" in cells["id"]:
        raise sheet.error("the id is missing", cells["id"].index(""))
    for role in ("source", "document"):
        column = cells.get(role, [])
        if any(column) and "" in column:
            raise sheet.error(f"the {role} is missing, though other rows have one", column.index(""))


def _if_used(column: list[str] | None) -> list[str] | None:
    return column if column and any(column) else None


def _doubt_absent_columns(header: Header, column_of: dict[str, int], columns: Columns) -> None:
    """Warn if `--columns` names a column that this table lacks, while the table has one that is not read.

    The name may be meant for another table of the run. But it may as well be that unread column's, mistyped.
    """
    has_unread_column = len(header.names) > len(column_of) and not _WRITTEN_BY_US.issubset(header.names)
    for role in ("id", "cluster"):
        our_names = set(map(squeezed, _NAMES[role]))
        given = [theirs for ours, theirs in columns.items() if squeezed(ours) in our_names]
        if has_unread_column and given and column_named(header, given[0]) is None:
            cause = f"--columns names {given[0]!r}, which the header lacks"
            warn(f"{cause}, so the {role} is read from {header.names[column_of[role]]!r}", header.path, header.line)


def _doubt_choice(header: Header, column_of: dict[str, int], columns: Columns | None) -> None:
    """Warn if two columns have a name for the clusters, and the user has not said which is meant."""
    if {squeezed(ours) for ours in columns or ()} & set(map(squeezed, _NAMES["cluster"])):
        return
    taken = column_of["cluster"]
    named = (column_named(header, name) for name in _NAMES["cluster"])
    others = [header.names[at] for at in named if at is not None and at not in column_of.values()]
    if others and squeezed(header.names[taken]) != "cluster":
        cause = f"the clusters are those of column {header.names[taken]!r}"
        warn(f"{cause}; to read another column, give --columns cluster={others[0]}", header.path, header.line)


def _doubt_cells(table: LabelTable) -> None:
    """Warn of cells that may not mean what they are read as."""
    for label in filter(_SIGN_OF_NO_LABEL.fullmatch, dict.fromkeys(table.labels)):
        cause = f"{label!r} is read as the label of a cluster; if it means that there is none, leave the cell empty"
        warn(cause, table.path, table.lines[table.labels.index(label)])
    if _SIGN_OF_A_TOTAL.fullmatch(table.ids[-1]):
        warn(f"{table.ids[-1]!r} is read as an id; if this row is a total, delete it", table.path, table.lines[-1])
    for things, column in (("clusters", table.labels), ("sources", table.sources), ("documents", table.documents)):
        if column:
            doubt_spellings(things, zip(column, table.lines, strict=True), table.path)
