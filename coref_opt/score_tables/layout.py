"""Which column of a table of scores holds what."""

from __future__ import annotations

import re
from typing import NamedTuple

from coref_opt.plumbing.errors import InputError, warn
from coref_opt.score_tables.advice import absent_columns, unknown_header
from coref_opt.score_tables.header import find_start, is_multicut, is_plain_row, splink_pairs
from coref_opt.score_tables.roles import (
    ASIDE,
    DOCUMENTS,
    IDS,
    KINDS,
    SCORES,
    SOURCES,
    SPLINK_KINDS,
    chosen_columns,
    naming_in,
    paired_columns,
    roles_of,
)
from coref_opt.tabular.columns import Columns, columns_advice, squeezed
from coref_opt.tabular.frames import Source
from coref_opt.tabular.header import Header, likeliest_header

_SIGN_OF_SCORES = re.compile(r"(?i)(?:\b|_)(?:scores?|probs?|proba|probability|logits?|weights?|confidence)(?:\b|_|\d)")


class Layout(NamedTuple):
    """The columns, by their number. A *qualifier* is a pair of columns within which ids count: sources or documents."""

    header: Header
    document: int | None
    mentions: tuple[int, ...]  # two columns, or four with the first and last token of each mention
    score: int
    kind: str
    qualifiers: tuple[tuple[int, ...], ...] = ()  # The first are the sources.
    other_pairs: tuple[tuple[int, int], ...] = ()  # These are not read, but may be qualifiers under other names.
    dummy: int | None = None  # the score of no antecedent
    part: int | None = None  # of a document of OntoNotes, where each counts its tokens from 0
    unknown: tuple[int, ...] = ()
    has_ids: bool = False  # then even a number is a name
    is_directed: bool = False  # the first mention is an antecedent of the second
    is_splink: bool = False
    is_multicut: bool = False

    @property
    def columns(self) -> list[int]:
        """Those that every row must have."""
        optional = (self.document, self.part, self.dummy)
        qualifiers = (at for pair in self.qualifiers for at in pair)
        return [*self.mentions, self.score, *qualifiers, *(at for at in optional if at is not None)]

    def name_of(self, column: int) -> str:
        name = self.header.names[column]
        return f"column {name!r}" if name else f"column {column + 1}"


def read_layout(source: Source, columns: Columns) -> Layout:
    start = find_start(source, columns) or likeliest_header(source)
    if start is None:
        raise InputError("not a table of scores: expected a header such as id1,id2,probability")
    if is_multicut(start):
        header = start._replace(names=[""] * 3)
        return Layout(header, document=None, mentions=(0, 1), score=2, kind="weight", is_multicut=True)
    if is_plain_row(start):
        header = start._replace(names=[""] * 4, line=(start.line or 1) - 1)
        return Layout(header, document=0, mentions=(1, 2), score=3, kind="probability")
    layout = _from_header(start, columns)
    _doubt_unread_columns(layout, columns)
    return layout


def _from_header(header: Header, columns: Columns) -> Layout:
    roles = roles_of(header, columns)
    chosen = chosen_columns(header, columns)
    in_splink_order = [pair for pair in splink_pairs(header, roles) if not set(pair).intersection(chosen)]
    is_splink = bool(in_splink_order) and not set(naming_in(roles)).intersection(roles[at] for at in chosen)
    if is_splink:
        roles = _splink_roles(header, roles, in_splink_order, chosen)
    naming = naming_in(roles)
    score = _score_role(header, roles)
    if not naming or not score:
        raise unknown_header(header, columns)
    qualifiers = [pair for pair in (SOURCES, DOCUMENTS) if set(pair) <= set(roles)]
    for role in ("document", "dummy", *naming, *(role for pair in qualifiers for role in pair)):
        _refuse_rivals(header, roles, (role,), f"stand for {role}")

    column_of = {role: column for column, role in enumerate(roles)}
    mentions = tuple(column_of[role] for role in naming)
    has_ids = naming == IDS or DOCUMENTS in qualifiers
    document = column_of.get("document")
    if has_ids and document is not None and squeezed(chosen.get(document, header.names[document])) == "id":
        document = None  # Beside the ids of two records, `id` is the row's.
    layout = Layout(
        header=header,
        document=document,
        mentions=mentions,
        score=column_of[score],
        kind=SPLINK_KINDS.get(score, score),
        qualifiers=tuple(tuple(column_of[role] for role in pair) for pair in qualifiers),
        dummy=column_of.get("dummy"),
        part=None if has_ids else column_of.get("part"),
        unknown=tuple(at for at, name in enumerate(header.names) if name and not roles[at]),
        has_ids=has_ids,
        is_directed="antecedent" in squeezed(header.names[mentions[0]] + chosen.get(mentions[0], "")),
        is_splink=is_splink,
    )
    unread = [pair for pair in paired_columns(header.names) if not set(pair).intersection(layout.columns)]
    if is_splink:
        # Only the pair after the ids is in question, and only if the names have not settled which are the ids.
        is_settled = qualifiers or squeezed(header.names[mentions[0]]) == "uniqueidl"
        unread = [] if is_settled else in_splink_order[1:2]
    return layout._replace(other_pairs=tuple(unread))


def _splink_roles(header: Header, roles: list[str], pairs: list[tuple[int, int]], chosen: dict[int, str]) -> list[str]:
    """Give Splink's paired columns their roles by their order: the sources, if any, the ids, and the records' fields.

    Where the names do not show whether there are sources, the first pair is taken for the ids until the rows tell.
    """
    stems = [squeezed(header.names[left]) for left, _ in pairs]
    has_sources = len(pairs) > 1 and (roles[pairs[0][0]] == SOURCES[0] or stems[1] == "uniqueidl")
    if any(roles[at] in SOURCES for at in chosen):
        has_sources = False  # The user has taken them out of `pairs`.
    in_order = [SOURCES, IDS] if has_sources else [IDS]
    if "uniqueidl" in stems[len(in_order) :]:
        ids = header.names[pairs[len(in_order) - 1][0]]
        cause = (
            f"by the order of Splink's columns, the ids are {ids!r} and its counterpart for the other record; "
            "if that is wrong, name them with --columns"
        )
        warn(cause, header.path, header.line)
    role_at = {at: ASIDE for pair in pairs for at in pair}
    for pair, its_roles in zip(pairs, in_order, strict=False):
        role_at.update(zip(pair, its_roles, strict=True))
    return [role_at.get(at, role) for at, role in enumerate(roles)]


def _score_role(header: Header, roles: list[str]) -> str | None:
    """Return the role of the one column that holds the scores."""
    _refuse_rivals(header, roles, KINDS, "hold scores")
    return next((role for role in SCORES if role in roles), None)


def _refuse_rivals(header: Header, roles: list[str], rival_roles: tuple[str, ...], job: str) -> None:
    rivals = [(role, name) for role, name in zip(roles, header.names, strict=True) if role in rival_roles]
    if len(rivals) > 1:
        cause = f"the columns {' and '.join(repr(name) for _, name in rivals)} all {job}: keep one"
        raise InputError(f"{cause}. Or else {columns_advice(header, dict(rivals[:1]))}", header.path, header.line)


def _doubt_unread_columns(layout: Layout, columns: Columns) -> None:
    header = layout.header
    roles = roles_of(header, columns)
    doubts = []
    for name in absent_columns(header, columns):
        # One that the user gives for the documents may be meant for the key.
        is_of_documents = any(theirs == name and "doc" in ours.lower() for ours, theirs in columns.items())
        if layout.unknown or not is_of_documents:
            doubts.append(f"--columns names {name!r}, which the header lacks")
    for pair in (SOURCES, DOCUMENTS):
        sides = [at for at, role in enumerate(roles) if role in pair]
        if len(sides) == 1 and sides[0] not in layout.columns:
            doubts.append(f"{layout.name_of(sides[0])} is not read, as the other mention of a pair has no such column")
    if layout.score not in chosen_columns(header, columns):
        for at in layout.unknown:
            # The fields of Splink's two records end in _l and _r.
            if _SIGN_OF_SCORES.search(header.names[at]) and not header.names[at].endswith(("_l", "_r")):
                read = layout.name_of(layout.score)
                doubts.append(f"the scores are those of {read}; {layout.name_of(at)} is not read")
    for doubt in doubts:
        warn(doubt, header.path, header.line)
