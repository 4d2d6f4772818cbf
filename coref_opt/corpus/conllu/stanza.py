"""Reading Stanza's chains, which mark every word of a mention: `coref_chains=unit-id0,start-repr-id1`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from coref_opt.corpus.entities import Listed
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath

# A word's mentions end before others start, as one that starts and ends on it is a unit.
_TURNS = ("end", "middle", "start", "unit")
_MARK = re.compile(rf"({'|'.join(_TURNS)})-((repr-)?id([0-9]{{1,9}}))")

# Some versions write the chains under `ner`.
CHAIN_ATTRIBUTES = ("coref_chains=", *(f"ner={place}-" for place in _TURNS))


def read_chains(cells: Iterable[tuple[int, int, str]], path: AnyPath) -> list[Listed]:
    """Return the mentions of a document from the token, line and value of each such attribute."""
    mentions: list[Listed] = []
    unclosed: defaultdict[str, list[Listed]] = defaultdict(list)
    represented: set[str] = set()
    for token, line, value in cells:
        for place, label, is_representative, chain in _marks(value, path, line):
            if place in ("start", "unit"):
                if is_representative:
                    if chain in represented:
                        cause = f"chain {chain} has a second repr mention: put # newdoc between two documents"
                        raise InputError(cause, path, line)
                    represented.add(chain)
                mentions.append(Listed(chain, ((token, token),), line))
                if place == "start":
                    unclosed[label].append(mentions[-1])
            elif place == "end" and unclosed[label]:
                mention = unclosed[label].pop()
                mention.spans = ((mention.spans[0][0], token),)
            elif not unclosed[label]:
                raise InputError(f"{place}-{label} follows no start-{label}", path, line)
    for label, left_open in unclosed.items():
        if left_open:
            raise InputError(f"start-{label} has no end-{label}", path, left_open[0].line)
    return mentions


def _marks(value: str, path: AnyPath, line: int) -> list[tuple[str, ...]]:
    marks = [match.groups("") for text in value.split(",") if (match := _MARK.fullmatch(text))]
    if len(marks) <= value.count(","):
        raise InputError(f"{value[:60]!r} is not a list of Stanza's marks, such as start-id0,unit-id1", path, line)
    return sorted(marks, key=lambda mark: _TURNS.index(mark[0]))
