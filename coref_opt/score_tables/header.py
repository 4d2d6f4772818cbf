"""Telling a table of scores from other files, by its header."""

from __future__ import annotations

import re
from itertools import islice

from coref_opt.plumbing.textfile import AnyPath, filled_lines
from coref_opt.score_tables.roles import MENTION_NAMINGS, SCORES, naming_in, paired_columns, roles_of
from coref_opt.tabular.columns import Columns
from coref_opt.tabular.frames import Source
from coref_opt.tabular.header import MAX_HEADER_CHARACTERS, MAX_LINES_ABOVE_HEADER, Header, find_header

_SCORE = r"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?"
_PLAIN_ROW = re.compile(rf"[^\n]+(\n[0-9]+(-[0-9]+|[.,]0)?){{2}}\n{_SCORE}\n*")
_EDGE_ROW = re.compile(rf"([^\s;,]+[\s;]+){{2}}{_SCORE}|([^,]+, *+){{2}}(?!.*,){_SCORE}")
_SPLINKS_LEFT = re.compile(r"(?i)[\W_]l$")


def find_start(source: Source, columns: Columns | None = None) -> Header | None:
    """Return the header, even if it lacks a column. In a table without one, return the first row."""
    return find_header(source, lambda row: is_multicut(row) or is_plain_row(row) or _is_header(row, columns or {}))


def is_score_table(source: Source, columns: Columns | None = None) -> bool:
    """Tell whether the file is meant as a score table, even if its header lacks a column."""
    return find_start(source, columns) is not None


def names_mentions(source: Source, columns: Columns | None = None) -> bool:
    """Tell whether the file is a table with two mentions a row, and not just any with an id and a score."""
    start = find_start(source, columns)
    if start is None:
        return False
    if is_multicut(start) or is_plain_row(start):
        return True
    roles = roles_of(start, columns or {})
    if naming_in(roles) in MENTION_NAMINGS:
        return True
    # Two columns of ids alone may as well be a list of labelled pairs.
    return names_pairs(start, roles) and _has_score(roles)


def is_bare_edge_list(path: AnyPath) -> bool:
    """Tell whether the file starts with rows of two nodes and a number. No CP-Lib file has only lines of three."""
    lines = islice(filled_lines(path, quiet=True), MAX_LINES_ABOVE_HEADER)
    return all(len(line) <= MAX_HEADER_CHARACTERS and _EDGE_ROW.fullmatch(line) for _, line in lines)


def is_multicut(row: Header) -> bool:
    return row.delimiter == " " and row.names == ["MULTICUT"]


def is_plain_row(row: Header) -> bool:
    """Tell whether the cells are a document, two mentions and a score, which need no header."""
    may_lack_header = row.is_at_top and row.delimiter not in ("", "|")
    return may_lack_header and _PLAIN_ROW.fullmatch("\n".join(row.names)) is not None


def splink_pairs(header: Header, roles: list[str]) -> list[tuple[int, int]]:
    """Return the paired columns, if they follow `match_probability` as in Splink's output."""
    if "match probability" not in roles:
        return []
    pairs = [pair for pair in paired_columns(header.names) if _SPLINKS_LEFT.search(header.names[pair[0]])]
    # Paired columns further left, or none right after it, show that someone has changed the order.
    is_in_order = bool(pairs) and pairs[0][0] == roles.index("match probability") + 1
    return pairs if is_in_order else []


def _is_header(row: Header, columns: Columns) -> bool:
    """Tell whether the cells are meant as a header: two of mentions, score and document will do."""
    if len(row.names) < 3:
        return False
    roles = roles_of(row, columns)
    signs = [names_pairs(row, roles), _has_score(roles)]
    if row.may_be_prose:
        return all(signs) and "" not in roles
    return sum(signs) + ("document" in roles) >= 2


def names_pairs(header: Header, roles: list[str]) -> bool:
    """Tell whether each row names two mentions."""
    return bool(naming_in(roles) or splink_pairs(header, roles))


def _has_score(roles: list[str]) -> bool:
    return any(role in SCORES for role in roles)
