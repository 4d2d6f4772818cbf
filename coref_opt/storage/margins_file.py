"""A result folder's `margins.jsonl`: a line for each document, added as it is finished."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import msgspec

from coref_opt.comparison.link_margins import DocumentMargins
from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import filled_lines
from coref_opt.plumbing.writing import write_whole
from coref_opt.solvers.alternatives.margins import Margins
from coref_opt.storage.folder import MARGINS

_Listed: TypeAlias = list[tuple[int, int, float | None]]  # JSON has null for infinity


class _Line(msgspec.Struct):
    id: str
    margins: _Listed
    unproved: list[tuple[int, int]]
    others: _Listed = []  # Folders of release 0.2.0 lack these.
    others_unproved: list[tuple[int, int]] = []


def read_margins(folder: Path) -> Iterator[tuple[str, DocumentMargins]]:
    """Yield each document's margins. Those of a damaged line, such as one that a kill tore, are left out."""
    path = folder / MARGINS
    for number, text in filled_lines(path) if path.exists() else ():
        try:
            line = msgspec.json.decode(text, type=_Line)
        except msgspec.DecodeError:
            warn("the margins on this line are damaged: compare --margins finds them again", path, number)
            continue
        default = _margins(line.margins, line.unproved)
        yield line.id, DocumentMargins(default, _margins(line.others, line.others_unproved))


def write_margins(documents: Iterable[tuple[str, DocumentMargins]], folder: Path) -> None:
    with write_whole(folder / MARGINS) as file:
        file.writelines(_text(*document) for document in documents)


def append_margins(document: str, margins: DocumentMargins, folder: Path) -> None:
    with (folder / MARGINS).open("a", encoding="utf-8", newline="") as file:
        file.write(_text(document, margins))


def _text(document: str, margins: DocumentMargins) -> str:
    others = margins.others
    line = _Line(document, _listed(margins), sorted(margins.unproved), _listed(others), sorted(others.unproved))
    # In ASCII, a line cannot be torn within a character.
    return json.dumps(msgspec.to_builtins(line)) + "\n"


def _listed(margins: Margins) -> _Listed:
    return [(i, j, None if margin == math.inf else margin) for (i, j), margin in margins.items()]


def _margins(listed: _Listed, unproved: list[tuple[int, int]]) -> Margins:
    margins = Margins()
    margins.update(((i, j), math.inf if margin is None else margin) for i, j, margin in listed)
    margins.unproved.update(unproved)
    return margins
