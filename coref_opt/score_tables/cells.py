"""Reading one cell that names a mention."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TypeAlias

from coref_opt.corpus.document import Spans
from coref_opt.plumbing.errors import InputError
from coref_opt.problem.limits import MAX_MENTIONS
from coref_opt.tabular.sheet import plain_id

Name: TypeAlias = int | Spans | str
"""How a table names a mention: by number, by its tokens or by an id."""

_NUMBER = re.compile(r"([0-9]+)(?:[.,]0+)?")
_RANGE = re.compile(r"[\[(]?([0-9]{1,9}) *[-–:,] *([0-9]{1,9})[\])]?")
_NUMPY_FLOAT = re.compile(r"-?[0-9]\.[0-9]{18}e\+[0-9]{2}")
_DATE = "[0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"  # what a spreadsheet makes of the span 3-5
FOR_IDS = "for ids of your own, name the columns id1 and id2"


def is_numeric(cell: str) -> bool:
    """Tell whether the cell is meant as a number or a span, be it a faulty one."""
    is_number = re.fullmatch(rf"[-+]?[0-9]+([.,][0-9]+)?|{_DATE}", without_exponent(cell))
    return bool(is_number or _RANGE.fullmatch(cell.split("+")[0].strip()))


def without_exponent(cell: str) -> str:
    """Undo what `numpy.savetxt` makes even of whole numbers."""
    return str(float(cell)) if "e+" in cell and _NUMPY_FLOAT.fullmatch(cell) else cell


def own_id(cell: str) -> str:
    if not cell:
        raise InputError("an id is missing")
    return plain_id(without_exponent(cell))


def qualifier(cell: str) -> str:
    """Return a source or a document, within which an id is unique."""
    if ":" in cell:
        raise InputError(f"the source {cell[:40]!r} has a colon, which stands between source and id in a name")
    return plain_id(cell)


def token_span(first: str, last: str) -> int | Spans:
    ends = (without_exponent(first), without_exponent(last))
    for cell in ends:
        if not _NUMBER.fullmatch(cell):
            raise InputError(f"expected a token's number, found {cell[:40]!r}")
    return number_or_span("-".join(_NUMBER.sub(r"\1", cell) for cell in ends))


def number_or_span(cell: str) -> int | Spans:
    if number := _NUMBER.fullmatch(without_exponent(cell)):
        if float(number[1]) >= MAX_MENTIONS:
            raise InputError(f"mention {number[1][:40]} is past the limit of {MAX_MENTIONS:,} mentions; {FOR_IDS}")
        return int(float(number[1]))
    ranges = [_RANGE.fullmatch(part.strip()) for part in cell.split("+")]
    if not all(ranges):
        cause = f"expected a mention's number or its tokens, such as 7 or 3-5, found {cell[:40]!r}"
        raise InputError(f"{cause}; {FOR_IDS}")
    spans = tuple(sorted((int(ends[1]), int(ends[2])) for ends in ranges if ends))
    if any(first > last for first, last in spans):
        raise InputError(f"the span {cell[:40]!r} ends before it starts")
    if any(earlier[1] >= later[0] for earlier, later in pairwise(spans)):
        raise InputError(f"the parts of the span {cell[:40]!r} overlap")
    return spans


def shown(name: Name) -> str:
    return "+".join(f"{first}-{last}" for first, last in name) if isinstance(name, tuple) else repr(name)
