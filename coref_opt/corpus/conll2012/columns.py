"""The middle columns of the full layout: tags, parse bits, speakers, names and roles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

from coref_opt.corpus.conll2012.layout import STANDARD_WORD
from coref_opt.corpus.conll2012.table import Table
from coref_opt.corpus.document import NO_HEAD, Label, Token
from coref_opt.corpus.limits import MAX_NESTING
from coref_opt.corpus.trees.conversion import Phrase, grammar_for, to_dependencies
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath

WORD, TAG, PARSE, LEMMA, SPEAKER, NAMES, FIRST_ROLE = STANDARD_WORD, 4, 5, 6, 9, 10, 11

_STAR_CELL = re.compile(r"((?:\([^()*]++)*+)\*?(\)*+)")


def aligned(tables: list[Table], word: int) -> tuple[int, list[Table]]:
    """Drop surplus columns before the words of the full layout, such as a name with blanks or a counter gives."""
    if word > WORD and any("*" in cell for cell in tables[0].filled(word - WORD + PARSE)):
        return WORD, [table._replace(columns=table.columns[word - WORD :]) for table in tables]
    return word, tables


def read_tokens(tables: Sequence[Table], path: AnyPath) -> list[Token]:
    """Return the words with what their tags and parse bits say, in Universal Dependencies terms."""
    grammar = grammar_for([tag for table in tables for tag in table.filled(TAG)])
    if grammar is None and any(cell.startswith("(") for table in tables for cell in table.filled(PARSE)):
        warn("the tags are neither Penn's nor CGN's, so the parse bits are not used", path, tables[0].numbers[0])
    tokens: list[Token] = []
    for table in tables:
        if grammar is None:
            tokens += _words(table)
        else:
            words = list(map(grammar.describe, _words(table)))
            tokens += to_dependencies(words, _phrases(table, PARSE, path), len(tokens), grammar)
    return tokens


def read_speaker(table: Table) -> str:
    speakers = table.filled(SPEAKER)
    return speakers[0] if speakers and len(table.columns) > NAMES else ""


def read_names(table: Table, start: int, path: AnyPath) -> list[Label]:
    """Return the named entities of a sentence whose first token has the number `start`."""
    return [Label(start + first, start + last, name) for first, last, name in _phrases(table, NAMES, path)]


def read_roles(table: Table, start: int, path: AnyPath) -> Iterator[Label]:
    """Yield the semantic roles of a sentence, which has a column for each of its predicates."""
    for column in range(FIRST_ROLE, len(table.columns)):
        phrases = _phrases(table, column, path)
        verb = next((start + first for first, _, name in phrases if name == "V"), NO_HEAD)
        yield from (Label(start + first, start + last, name, verb) for first, last, name in phrases if name != "V")


def _words(table: Table) -> Iterator[Token]:
    empty = repeat("")
    lemmas, tags = table.filled(LEMMA) or empty, table.filled(TAG) or empty
    # One empty set of features serves all words.
    return map(Token, table.columns[WORD], lemmas, empty, tags, repeat({}))


def _phrases(table: Table, column: int, path: AnyPath) -> list[Phrase]:
    """Read a column in the notation `(NP*`, `*)`. A broken one is no reason to refuse the coreference."""
    cells = table.filled(column)
    try:
        return _match_brackets(table.numbers, cells) if cells else []
    except InputError as error:
        warn(f"column {column + 1} is not used in this sentence: {error.cause}", path, error.line)
        return []


def _match_brackets(numbers: Sequence[int], cells: list[str]) -> list[Phrase]:
    """Return the phrases in the order in which they close."""
    phrases: list[Phrase] = []
    unclosed: list[tuple[int, str]] = []
    for token, (line, cell) in enumerate(zip(numbers, cells, strict=True)):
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
        raise InputError(f"({unclosed[0][1]} is never closed", line=numbers[unclosed[0][0]])
    return phrases
