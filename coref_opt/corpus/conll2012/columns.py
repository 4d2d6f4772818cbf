"""The middle columns of the full layout: tags, parse bits, speakers, names and roles."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeAlias

from coref_opt.corpus.document import NO_HEAD, Label, Token
from coref_opt.corpus.limits import MAX_NESTING
from coref_opt.corpus.trees.conversion import Phrase, grammar_for, to_dependencies
from coref_opt.errors import InputError, warn
from coref_opt.textfile import AnyPath

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells without the last, which holds the coreference."""

WORD, TAG, PARSE, LEMMA, SPEAKER, NAMES, FIRST_ROLE = 3, 4, 5, 6, 9, 10, 11

_BLANKS = ("-", "_", "*", "")
_STAR_CELL = re.compile(r"((?:\([^()*]++)*+)\*?(\)*+)")


def read_tokens(sentences: Sequence[list[Row]], path: AnyPath) -> list[Token]:
    """Return the words with what their tags and parse bits say, in Universal Dependencies terms."""
    grammar = grammar_for([_cell(cells, TAG) for rows in sentences for _, cells in rows])
    if grammar is None:
        if any(_cell(cells, PARSE).startswith("(") for rows in sentences for _, cells in rows):
            warn(
                "the tags are neither Penn's nor CGN's, so the parse bits are not used",
                path,
                sentences[0][0][0],
            )
        return [_word(cells) for rows in sentences for _, cells in rows]
    tokens: list[Token] = []
    for rows in sentences:
        words = [grammar.describe(_word(cells)) for _, cells in rows]
        tokens += to_dependencies(words, _phrases(rows, PARSE, path), len(tokens), grammar)
    return tokens


def read_speaker(rows: list[Row]) -> str:
    cells = rows[0][1]
    return _cell(cells, SPEAKER) if len(cells) > NAMES else ""


def read_names(rows: list[Row], start: int, path: AnyPath) -> list[Label]:
    """Return the named entities of a sentence whose first token has the number `start`."""
    return [Label(start + first, start + last, name) for first, last, name in _phrases(rows, NAMES, path)]


def read_roles(rows: list[Row], start: int, path: AnyPath) -> list[Label]:
    """Return the semantic roles of a sentence, which has a column for each of its predicates."""
    roles = []
    for column in range(FIRST_ROLE, len(rows[0][1])):
        phrases = _phrases(rows, column, path)
        verb = next((start + first for first, _, name in phrases if name == "V"), NO_HEAD)
        roles += [
            Label(start + first, start + last, name, verb) for first, last, name in phrases if name != "V"
        ]
    return roles


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) and cells[column] not in _BLANKS else ""


def _word(cells: list[str]) -> Token:
    return Token(cells[WORD], _cell(cells, LEMMA), "", _cell(cells, TAG))


def _phrases(rows: list[Row], column: int, path: AnyPath) -> list[Phrase]:
    """Read a column in the notation `(NP*`, `*)`. A broken one is no reason to refuse the coreference."""
    try:
        return _match_brackets([(line, _cell(cells, column)) for line, cells in rows])
    except InputError as error:
        warn(f"column {column + 1} is not used in this sentence: {error.cause}", path, error.line)
        return []


def _match_brackets(cells: list[tuple[int, str]]) -> list[Phrase]:
    """Return the phrases in the order in which they close."""
    phrases: list[Phrase] = []
    unclosed: list[tuple[int, str]] = []
    for token, (line, cell) in enumerate(cells):
        if "(" not in cell and ")" not in cell:
            continue
        match = _STAR_CELL.fullmatch(cell)
        if not match:
            raise InputError(f"{cell[:40]!r} is not of the form (NP* or *)", line=line)
        unclosed += [(token, label) for label in match[1].split("(")[1:]]
        if len(unclosed) > MAX_NESTING:
            raise InputError(f"it is nested more than {MAX_NESTING:,} deep", line=line)
        if len(match[2]) > len(unclosed):
            raise InputError("a bracket is closed but was never opened", line=line)
        for _ in match[2]:
            first, label = unclosed.pop()
            phrases.append(Phrase(first, token, label))
    if unclosed:
        raise InputError(f"({unclosed[0][1]} is never closed", line=cells[unclosed[0][0]][0])
    return phrases
