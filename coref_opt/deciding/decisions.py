"""Reading a person's answers, and finding the mentions that they are about."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from coref_opt.corpus.limits import is_number
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath, first_line
from coref_opt.problem.problem import Problem
from coref_opt.tabular.columns import find_columns, squeezed
from coref_opt.tabular.header import Header, find_header
from coref_opt.tabular.sheet import plain_id, read_sheet

_NEEDED = ("first", "second", "answer")
_COLUMNS = {"document": ["document", "doc", "doc_id", "doc_key"], **{name: [name] for name in _NEEDED}}
_YES = ("yes", "y", "true", "1")
_NO = ("no", "n", "false", "0")


class Answered(NamedTuple):
    """A row with an answer, in its own words."""

    path: AnyPath
    line: int
    document: str  # empty if the row names none
    first: str
    second: str
    is_yes: bool

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)


class Decision(NamedTuple):
    """The row with the numbers of its two mentions."""

    row: Answered
    pair: tuple[int, int]


def decisions_header(path: Path) -> Header | None:
    """Return the row that names the columns of a file of questions or decisions."""
    return find_header(path, lambda header: set(_NEEDED) <= set(map(squeezed, header.names)))


def read_answered(path: Path) -> Iterator[Answered]:
    """Yield the rows that have an answer."""
    if path.exists() and not path.is_file():
        raise InputError("is not a regular file: save the decisions to a file first", path)
    header = decisions_header(path)
    if header is None:
        line, text = first_line(path)
        raise InputError(f"expected the columns document, first, second and answer, found {text[:60]!r}", path, line)
    columns = find_columns(header, _COLUMNS)
    sheet = read_sheet(header, columns.values(), may_lack=[columns["answer"]])
    documents = sheet.texts(columns["document"]) if "document" in columns else [""] * len(sheet)
    rows = zip(documents, *(sheet.texts(columns[name]) for name in _NEEDED), strict=True)
    for row, (document, first, second, answer) in enumerate(rows):
        if not answer:
            continue
        if answer.lower() not in (*_YES, *_NO):
            raise sheet.error(f"the answer must be yes, no or empty, not {answer[:40]!r}", row)
        yield Answered(header.path, sheet.line(row), document, first, second, answer.lower() in _YES)


def placed(rows: Iterable[Answered], problem: Problem) -> list[Decision]:
    """Find each row's mentions in the problem: by name if it has names, and else by number."""
    numbers_of = defaultdict(list)  # by a name's spelling, which several may share
    for number, name in enumerate(problem.names or ()):
        numbers_of[spelling(name)].append(number)

    def mention(cell: str) -> int:
        if problem.names is None:
            return _by_number(cell, problem)
        return _by_name(spelling(cell), numbers_of, problem)

    decisions = []
    for row in rows:
        try:
            pair = (mention(row.first), mention(row.second))
        except InputError as error:
            raise row.error(error.cause) from None
        if pair[0] == pair[1]:
            raise row.error(f"first and second are the same mention, {row.first!r}")
        decisions.append(Decision(row, pair))
    return decisions


def with_decisions(problem: Problem, decisions: Iterable[Decision]) -> Problem:
    """Return the problem with a must-link for each yes, and an exclusive pair for each no."""
    must_link = list(problem.must_link)
    exclusive = list(problem.exclusive)
    for row, pair in decisions:
        (must_link if row.is_yes else exclusive).append(pair)
    return problem.replace(must_link=must_link, exclusive=exclusive)


def spelling(name: str) -> str:
    """Return what is left of a name once it has been saved: blanks around it go, and accents may be encoded anew."""
    return normalize("NFC", name.strip())


def _by_number(cell: str, problem: Problem) -> int:
    if not is_number(cell) or int(cell) >= problem.mentions:
        known = f"its {problem.mentions:,} mentions are numbered from 0"
        raise InputError(f"document {problem.id} has no mention {cell[:40]!r}: {known}")
    return int(cell)


def _by_name(cell: str, numbers_of: dict[str, list[int]], problem: Problem) -> int:
    """A spreadsheet may keep the ' that we wrote before a name, or drop it."""
    is_as_it_stands = cell in numbers_of and not cell.startswith("'")
    name = cell if is_as_it_stands else plain_id(cell).strip()
    numbers = numbers_of.get(name) or numbers_of.get(cell)
    if not numbers:
        raise InputError(f"document {problem.id} has no mention {cell[:80]!r}{_lost_zeros(cell, numbers_of)}")
    if len(numbers) > 1:
        raise InputError(
            f"document {problem.id} has several mentions {cell[:80]!r}, which a spreadsheet cannot tell apart"
        )
    return numbers[0]


def _lost_zeros(cell: str, names: Iterable[str]) -> str:
    """Return a hint if a spreadsheet has read a name such as 007 as a number."""
    for name in names:
        if cell and name.lstrip("0") == cell:
            return f"; if it was {name!r}, import the column as text"
    return ""
