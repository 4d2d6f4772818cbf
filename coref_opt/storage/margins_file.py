"""A result folder's `margins.jsonl`: a line for each document, added as it is finished."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from coref_opt.plumbing.errors import warn
from coref_opt.plumbing.textfile import filled_lines
from coref_opt.plumbing.writing import write_whole
from coref_opt.solvers.alternatives.margins import Margins
from coref_opt.storage.folder import MARGINS


class _Line(msgspec.Struct):
    id: str
    margins: list[tuple[int, int, float | None]]  # JSON has null for infinity
    unproved: list[tuple[int, int]]


def read_margins(folder: Path) -> Iterator[tuple[str, Margins]]:
    """Yield each document's margins. Those of a damaged line, such as one that a kill tore, are left out."""
    path = folder / MARGINS
    for number, text in filled_lines(path) if path.exists() else ():
        try:
            line = msgspec.json.decode(text, type=_Line)
        except msgspec.DecodeError:
            warn("the margins on this line are damaged: compare --margins finds them again", path, number)
            continue
        margins = Margins()
        margins.update(((i, j), math.inf if margin is None else margin) for i, j, margin in line.margins)
        margins.unproved.update(line.unproved)
        yield line.id, margins


def write_margins(documents: Iterable[tuple[str, Margins]], folder: Path) -> None:
    with write_whole(folder / MARGINS) as file:
        file.writelines(_text(*document) for document in documents)


def append_margins(document: str, margins: Margins, folder: Path) -> None:
    with (folder / MARGINS).open("a", encoding="utf-8", newline="") as file:
        file.write(_text(document, margins))


def _text(document: str, margins: Margins) -> str:
    listed = [(i, j, None if margin == math.inf else margin) for (i, j), margin in margins.items()]
    # In ASCII, a line cannot be torn within a character.
    return json.dumps(msgspec.to_builtins(_Line(document, listed, sorted(margins.unproved)))) + "\n"
