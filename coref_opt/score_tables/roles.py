"""What a column's name says of it.

Each name gives its column a *role*, such as "document", "mention1" or "logit", or "" if we do not know it.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from coref_opt.plumbing.errors import InputError
from coref_opt.tabular.columns import Columns, column_named, squeezed
from coref_opt.tabular.header import Header

KINDS = ("probability", "logit", "weight")
# Splink writes both. Its probability saturates, so the weight goes first.
SPLINK_KINDS = {"match weight": "match weight", "match probability": "probability"}
SCORES = (*KINDS, *SPLINK_KINDS)
# The ways to name a pair. Of several, the first counts.
MENTION_NAMINGS = (("start1", "end1", "start2", "end2"), ("mention1", "mention2"))
IDS = ("id1", "id2")
NAMINGS = (*MENTION_NAMINGS, IDS, ("node1", "node2"))
SOURCES = ("source1", "source2")
DOCUMENTS = ("doc1", "doc2")
ASIDE = "aside"  # known not to be read, and so not the document under a name that we do not know

_DOCUMENT = "(?:document|doc)_?(?:id|key|name)?"
_SIDES = ("(?:mention|span)(?:1|a|i)|i|antecedent|source", "(?:mention|span)(?:2|b|j)|j|anaphor|target")
_EDGES = {"start": "start|begin|first", "end": "end|last"}
_ROLES = {
    "document": f"{_DOCUMENT}|id|file",
    "part": "part(?:id|no|num|number)?",
    "probability": "p|probs?|proba|probability|scores?",
    "logit": "logits?|logodds",
    "weight": "w|weights?",
    "match weight": "matchweight",
    "match probability": "matchprobability",
    "dummy": "(?:dummy|null)(?:score|logit|prob|probability)",
    "mention": "mention(?:id|index|idx)?",
    **{f"mention{side}": f"(?:{names})(?:id|index|idx)?" for side, names in enumerate(_SIDES, 1)},
    **{
        f"{edge}{side}": f"(?:{names})(?:{words})|(?:{words})(?:{names}|{side})"
        for side, names in enumerate(_SIDES, 1)
        for edge, words in _EDGES.items()
    },
    **{edge: f"mention(?:{words})" for edge, words in _EDGES.items()},
    "node1": "u",
    "node2": "v",
    ASIDE: "label|gold|distance|unnamed0|indexlevel0|(?:mention|antecedent|anaphor)text|text[12]",
}
# These come twice, once for each record of the pair.
_OF_A_RECORD = {"id": "(?:unique)?_?id", "source": "source(?:_?dataset)?|dataset", "doc": _DOCUMENT}
_MARKS_OF_SIDE = {1: "1|a|l|left", 2: "2|b|r|right"}
# In `--columns`, these are meant for a table of labels or of decisions.
_OF_OTHER_TABLES = re.compile("(unique)?id|name|cluster(id)?|entity|label|source(dataset)?|first|second|answer")
_RIVALS = (SCORES, [role for naming in NAMINGS for role in naming])


def roles_of(header: Header, columns: Columns) -> list[str]:
    """Return each column's role. One that the user gives displaces the columns that would have had its job."""
    roles = list(map(_role, header.names))
    chosen = {at: _role(ours) for at, ours in chosen_columns(header, columns).items()}
    displaced = set(chosen.values())
    for rivals in _RIVALS:
        if displaced.intersection(rivals):
            displaced.update(set(rivals) - _partners(chosen.values()))
    roles = [chosen.get(at, ASIDE if role in displaced else role) for at, role in enumerate(roles)]
    if roles.count("document") > 1:
        # Beside a document's name, `id` is the row's.
        roles = ["" if squeezed(name) == "id" else role for name, role in zip(header.names, roles, strict=True)]
    for role in ("mention", *_EDGES):
        # A plain `mention` is the side that no other column names, as in `mention, antecedent`.
        for side in (f"{role}1", f"{role}2"):
            if role in roles and side not in roles:
                roles[roles.index(role)] = side
    return roles


def for_scores(columns: Columns) -> dict[str, str]:
    """Return the entries of `--columns` that concern a table of scores, and refuse one that concerns no table."""
    entries = {}
    for ours, theirs in columns.items():
        is_start_of_edge = squeezed(ours) == "source" and "target" in map(squeezed, columns)
        if _OF_OTHER_TABLES.fullmatch(squeezed(ours)) and not is_start_of_edge:
            continue
        if _role(ours) in ("", ASIDE):
            cause = (
                f"--columns: {ours!r} is not a standard column name, such as id1, id2, p, logit, document or cluster"
            )
            raise InputError(f"{cause}; the standard name goes on the left and yours on the right, as in p=cosine")
        entries[ours] = theirs
    return entries


def chosen_columns(header: Header, columns: Columns) -> dict[int, str]:
    """Return our name for each column that the user has named."""
    chosen: dict[int, str] = {}
    for ours, theirs in for_scores(columns).items():
        at = column_named(header, theirs)
        if at is not None and chosen.setdefault(at, ours) != ours:
            raise InputError(f"--columns takes {theirs!r} for both {chosen[at]} and {ours}", header.path, header.line)
    return chosen


def naming_in(roles: Collection[str]) -> tuple[str, ...]:
    """Return the roles of the columns that name a pair, or nothing."""
    return next((naming for naming in NAMINGS if all(role in roles for role in naming)), ())


def paired_columns(names: list[str]) -> list[tuple[int, int]]:
    """Return the columns that come twice, as `city_l` and `city_r` do, in the order of the header."""
    column_of = {_stem_and_side(name): at for at, name in enumerate(names)}
    firsts = ((stem, at) for (stem, side), at in column_of.items() if side == 1)
    return [(at, column_of[stem, 2]) for stem, at in firsts if (stem, 2) in column_of]


def _partners(roles: Collection[str]) -> set[str]:
    """Return the roles that name a pair together with one of these."""
    return {role for naming in NAMINGS if set(naming).intersection(roles) for role in naming} - set(roles)


def _role(name: str) -> str:
    plain = squeezed(name)
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, plain):
            return role
    stem, side = _stem_and_side(name)
    for role, pattern in _OF_A_RECORD.items():
        if side and re.fullmatch(pattern, stem):
            return f"{role}{side}"
    return ""


def _stem_and_side(name: str) -> tuple[str, int]:
    """Cut `city_l`, `left_city` or `city1` into "city" and 1. A name without a mark has the side 0."""
    snake_case = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    for form in ("(.+)_(?:{})", "(?:{})_(.+)", "(.+?)(?:{})", "(.+)(?=[12])(?:{})(_.+)"):
        for side, marks in _MARKS_OF_SIDE.items():
            if found := re.fullmatch(form.format(marks), snake_case):
                return "".join(found.groups()), side
    return snake_case, 0
