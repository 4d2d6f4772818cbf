"""Which document each row of a table belongs to, and which two mentions it names."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import stem
from coref_opt.problem.arrays import Flags, Ints
from coref_opt.score_tables import cells
from coref_opt.score_tables.cells import Name
from coref_opt.score_tables.grouping import grouped, numbered
from coref_opt.score_tables.layout import Layout
from coref_opt.tabular.columns import columns_advice
from coref_opt.tabular.frames import is_frame
from coref_opt.tabular.sheet import Distinct, Sheet

_Value = TypeVar("_Value")

_NO_ANTECEDENT = re.compile(r"(?i)|-1([.,]0+)?|-|<?(dummy|none|null|new|nan?|eps|epsilon|ε)>?|-1 ?[-,:] ?-1")
_ID_OF_A_FRAME = "table"


class Mentions(NamedTuple):
    names: list[Name]
    ends: Ints  # for each row, the places in `names` of its two mentions. A dummy's row has its mention twice.
    sources: Distinct | None  # for each row, those of its two mentions


def settled(layout: Layout, sheet: Sheet) -> Layout:
    """Return the layout with what only the rows can tell: whether they hold ids, and what qualifies those."""
    if not layout.has_ids:
        layout = layout._replace(has_ids=_starts_with_ids(layout, sheet))
    if layout.is_splink and layout.other_pairs:
        # A record has one value in each field. So if the first pair does not decide the second, it is the sources.
        [second] = layout.other_pairs
        if _first_clash(sheet, [layout.mentions], second) is not None:
            return layout._replace(qualifiers=(layout.mentions,), mentions=second, other_pairs=())
    elif layout.has_ids and not layout.qualifiers:
        _doubt_other_pairs(layout, sheet)
    return layout


def read_documents(layout: Layout, sheet: Sheet) -> tuple[list[str], Ints]:
    """Return the documents' ids in order of first appearance, and each row's place among them."""
    own_name = _ID_OF_A_FRAME if is_frame(layout.header.source) else stem(sheet.path)
    if layout.document is None and layout.part is None:
        return [own_name], np.zeros(len(sheet), np.int64)
    names = _column_or(sheet, layout.document, own_name)
    parts = _column_or(sheet, layout.part, "")
    part_of: dict[str, str] = {}

    def document(name: str, part: str) -> str:
        if not name:
            raise InputError("the document is missing")
        name = cells.without_exponent(name)
        part = cells.without_exponent(part).removesuffix(".0").lstrip("0")
        # Beside a document, a part in words is one such as train or test.
        is_part_of_name = part.isdecimal() or layout.document is None
        if part and is_part_of_name and not name.endswith(f"_{part}"):
            name += f"_{part}"
        if part_of.setdefault(name, part) != part:
            raise InputError(f"document {name} stands in two parts: give each its own name")
        return name

    ids, places = _read_each_once(sheet, [names, parts], document)
    return ids, places[:, 0]


def read_mentions(layout: Layout, sheet: Sheet) -> Mentions:
    is_dummy = _is_dummy(layout, sheet)

    def both_sides(columns: Sequence[int]) -> Distinct:
        values, codes = sheet.distinct(*columns)
        codes[is_dummy, 0] = codes[is_dummy, 1]
        return Distinct(values, codes)

    qualifiers = list(map(both_sides, layout.qualifiers))
    if len(layout.mentions) == 4:
        own = [both_sides(layout.mentions[0::2]), both_sides(layout.mentions[1::2])]
    else:
        own = [both_sides(layout.mentions)]

    read: Callable[..., Name]
    if layout.has_ids:
        read = _qualified_span if len(own) == 2 else _qualified_id
        names, ends = _read_each_once(sheet, own + qualifiers, read)
    else:
        read = cells.token_span if len(own) == 2 else cells.number_or_span
        names, ends = _read_each_once(sheet, own, read)
    return Mentions(names, ends, qualifiers[0] if qualifiers else None)


def _qualified_id(cell: str, *qualifiers: str) -> Name:
    name = cells.own_id(cell)
    return ":".join([*map(cells.qualifier, qualifiers), name]) if qualifiers else name


def _qualified_span(first: str, last: str, *qualifiers: str) -> Name:
    return _qualified_id(cells.shown(cells.token_span(first, last)), *qualifiers)


def _read_each_once(sheet: Sheet, parts: list[Distinct], read: Callable[..., _Value]) -> tuple[list[_Value], Ints]:
    """Apply `read` to each different combination of cells. Return the different results, and their places by row."""
    shape = parts[0].codes.shape
    codes = [part.codes.ravel() for part in parts]
    group_of, first = grouped(*codes)
    arguments = [[part.values[code] for code in own[first].tolist()] for part, own in zip(parts, codes, strict=True)]
    results = []
    try:
        for combination in zip(*arguments, strict=True):
            results.append(read(*combination))
    except InputError as error:
        raise sheet.error(error.cause, first[len(results)] // shape[1]) from None
    different, places = numbered(results)
    return different, places[group_of].reshape(shape)


def _column_or(sheet: Sheet, column: int | None, default: str) -> Distinct:
    return Distinct([default], np.zeros((len(sheet), 1), np.intp)) if column is None else sheet.distinct(column)


def _is_dummy(layout: Layout, sheet: Sheet) -> Flags:
    if not layout.is_directed:
        return np.zeros(len(sheet), np.bool_)
    values, codes = sheet.distinct(layout.mentions[0])
    return np.asarray(np.array(list(map(_says_no_antecedent, values)))[codes[:, 0]])


def _says_no_antecedent(cell: str) -> bool:
    return _NO_ANTECEDENT.fullmatch(cells.without_exponent(cell)) is not None


def _starts_with_ids(layout: Layout, sheet: Sheet) -> bool:
    """The first row decides, so that a slip among numbers is refused and does not make ids of them all."""
    header = layout.header
    given = [sheet.cell(column, 0) for column in layout.mentions]
    if layout.is_directed and _says_no_antecedent(given[0]):
        del given[0]
    has_ids = len(layout.mentions) == 2 and not any(map(cells.is_numeric, given))
    is_of_text = re.search(r"(?i)mention|span|ana", header.names[layout.mentions[1]])
    if (is_of_text or not has_ids) and layout.document is None and layout.unknown:
        cause = (
            "the header has no document column, but an unknown column may name the documents. If it does not, delete it"
        )
        advice = columns_advice(header, {"document": header.names[layout.unknown[0]]})
        raise InputError(f"{cause}. If it does, {advice}", header.path, header.line)
    if has_ids and is_of_text and not re.search(r"\d", "".join(given)):
        warn(
            f"{given[-1][:40]!r} is read as an id, so mentions with the same words are one mention",
            sheet.path,
            sheet.line(0),
        )
    return has_ids


def _doubt_other_pairs(layout: Layout, sheet: Sheet) -> None:
    """Warn if one id has two values in a column that is not read, since it may then stand for two records."""
    record = [layout.mentions] if layout.document is None else [(layout.document, layout.document), layout.mentions]
    for pair in layout.other_pairs:
        clash = _first_clash(sheet, record, pair)
        if clash is None:
            continue
        row, side = divmod(clash, 2)
        names = layout.header.names
        cause = f"the id {sheet.cell(layout.mentions[side], row)!r} is read as one record, but has another value"
        advice = columns_advice(layout.header, {"source1": names[pair[0]], "source2": names[pair[1]]})
        cause += f" in {layout.name_of(pair[side])} here than above. If ids count within that column, {advice}"
        warn(cause, sheet.path, sheet.line(row))
        return


def _first_clash(sheet: Sheet, record: Sequence[Sequence[int]], field: Sequence[int]) -> int | None:
    """Return the first place, counting two to a row, where a record's field differs from what it was at first."""
    record_of, first = grouped(*(sheet.distinct(*pair).codes.ravel() for pair in record))
    values = sheet.distinct(*field).codes.ravel()
    differs = values != values[first][record_of]
    return int(differs.argmax()) if differs.any() else None
