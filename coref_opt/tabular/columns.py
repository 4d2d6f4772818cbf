"""Which column is which: by the names that we know, or as the user says with `--columns`."""

from __future__ import annotations

import csv
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from coref_opt.plumbing.errors import InputError
from coref_opt.tabular.frames import is_frame
from coref_opt.tabular.header import Header

Columns: TypeAlias = Mapping[str, str]
"""From our name of a column to the user's. One mapping serves all tables of a run, and each takes what it has."""

_MOST_NAMES_SHOWN = 20


def parse_columns(given: str | Columns | None) -> dict[str, str]:
    """Read `id1=left,p=cosine`, or take a mapping. An entry that has a comma stands in double quotes."""
    if not isinstance(given, str):
        return {str(ours): str(theirs) for ours, theirs in (given or {}).items()}
    columns: dict[str, str] = {}
    for entry in next(csv.reader([given.replace("\n", " ").replace("\r", " ")], skipinitialspace=True)):
        ours, _, theirs = (part.strip() for part in entry.partition("="))
        if not ours or not theirs:
            raise InputError(f"--columns takes entries like p=cosine, with your column on the right, not {entry!r}")
        if columns.setdefault(ours, theirs) != theirs:
            raise InputError(f"--columns names two columns for {ours}")
    return columns


def squeezed(name: str) -> str:
    """Return the name as names are compared: in lower case, without blanks and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def column_named(header: Header, name: str) -> int | None:
    """Return the column that a user means by `name`. The exact spelling goes first."""
    found = [at for at, own in enumerate(header.names) if own == name]
    if not found and squeezed(name):
        found = [at for at, own in enumerate(header.names) if squeezed(own) == squeezed(name)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called {name!r}: keep one", header.path, header.line)
    return found[0] if found else None


def find_columns(header: Header, known: Mapping[str, Sequence[str]], columns: Columns | None = None) -> dict[str, int]:
    """Return the column of each role that the header has.

    `known` gives each role's names, as in `{"id": ["id", "unique_id"]}`. Of several in the header the first listed
    counts. What `columns` says of any of these names goes before them all.
    """
    chosen = {squeezed(ours): theirs for ours, theirs in (columns or {}).items()}
    found: dict[str, int] = {}
    for role, names in known.items():
        theirs = [chosen[name] for name in map(squeezed, [role, *names]) if name in chosen]
        if present := _present(header, theirs):
            found[role] = present[0]
    for role, names in known.items():
        if role not in found and (free := [at for at in _present(header, names) if at not in found.values()]):
            found[role] = free[0]
    return found


def columns_advice(header: Header, example: Columns) -> str:
    """Return the end of a refusal: the table's own column names, and the option that `example` stands for."""
    names = [repr(name[:40]) for name in header.names if name]
    if len(names) > _MOST_NAMES_SHOWN:
        names[_MOST_NAMES_SHOWN:] = ["..."]
    if is_frame(header.source):
        option = f"columns={dict(example)}"
    else:
        entries = (f"{ours}={theirs}" for ours, theirs in example.items())
        option = "--columns " + shlex.quote(",".join(map(_quoted_at_need, entries)))
    return f"the columns are {', '.join(names)}; say which is which, as in {option}"


def _present(header: Header, names: Sequence[str]) -> list[int]:
    return [at for name in names if (at := column_named(header, name)) is not None]


def _quoted_at_need(entry: str) -> str:
    return '"' + entry.replace('"', '""') + '"' if "," in entry else entry
