"""Reading the coreference column."""

from __future__ import annotations

import re
from functools import lru_cache

from coref_opt.corpus.entities import Listed
from coref_opt.corpus.limits import MAX_ID_CHARACTERS, MAX_NESTING
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath

BLANKS = frozenset({"-", "_", ""})

# scorer.pl takes a token's one-word mentions first, then its openings, then its closings.
_TURNS = ("()", "(", "", ")")
# GUM may follow a type and a number with the title of the entity's Wikipedia page: person-3-Lord_Byron.
_TITLED_ID = rf"(?=[^()|\s]{{,{MAX_ID_CHARACTERS}}}+(?:[()|]|$))[a-z]++-[0-9]++-[^()|\s]++"
_ID = rf"(?:{_TITLED_ID}|\w[\w.:-]{{,{MAX_ID_CHARACTERS - 1}}}+(?<=[0-9]))"
_BRACKET = re.compile(rf"(\(?)({_ID})(\)?)")
_CELL = re.compile(rf"(?:\({_ID}(?!\w)\)?+|{_ID}\)|[0-9]{{1,9}}+(?!\w)|\|)++")
# scorer.pl picks numbered brackets out of a cell, whatever joins them. But by itself, 1_2 may be one id.
_ODDLY_JOINED = re.compile(r"\)[_,;]|[_,;]\(")
_NUMBERED = re.compile(r"[0-9()|_,;]++")


@lru_cache(maxsize=2**12)
def is_coreference(cell: str) -> bool:
    return cell in BLANKS or _CELL.fullmatch(_with_bars(cell) if _ODDLY_JOINED.search(cell) else cell) is not None


def has_bracket(cell: str) -> bool:
    """Tell whether a cell opens or closes a mention."""
    return ("(" in cell or ")" in cell) and is_coreference(cell)


def read_mentions(cells: list[tuple[int, int, str]], path: AnyPath) -> list[Listed]:
    """Return the mentions of a document from the token, line and text of each cell that is not blank."""
    if any(map(_ODDLY_JOINED.search, {cell for _, _, cell in cells})):
        cells = [(token, line, _with_bars(cell)) for token, line, cell in cells]
    mentions: list[Listed] = []
    unclosed: list[Listed] = []
    for token, line, cell in cells:
        for opens, entity, closes in _brackets(cell):
            if opens:
                mentions.append(Listed(entity, ((token, token),), line))
                if not closes:
                    unclosed.append(mentions[-1])
            elif closes:
                mention = _pop_innermost(unclosed, entity, path, line)
                mention.spans = ((mention.spans[0][0], token),)
            elif all(mention.entity != entity for mention in unclosed):
                warn(f"{entity} has no bracket and is in no mention of that entity; it is ignored", path, line)
            if len(unclosed) > MAX_NESTING:
                raise InputError(f"more than {MAX_NESTING:,} mentions are open at once", path, line)
    if unclosed:
        raise InputError(f"a mention of entity {unclosed[0].entity} is never closed", path, unclosed[0].line)
    return mentions


def _with_bars(cell: str) -> str:
    return re.sub("[_,;]", "|", cell) if _NUMBERED.fullmatch(cell) else cell


@lru_cache(maxsize=2**12)
def _brackets(cell: str) -> list[tuple[str, str, str]]:
    return sorted(_BRACKET.findall(cell), key=lambda bracket: _TURNS.index(bracket[0] + bracket[2]))


def _pop_innermost(unclosed: list[Listed], entity: str, path: AnyPath, line: int) -> Listed:
    for position in reversed(range(len(unclosed))):
        if unclosed[position].entity == entity:
            return unclosed.pop(position)
    raise InputError(f"a mention of entity {entity} is closed but was never opened", path, line)
