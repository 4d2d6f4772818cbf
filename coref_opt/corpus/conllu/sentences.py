"""From the rows of one CoNLL-U sentence to its tokens."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from msgspec.structs import replace

from coref_opt.corpus.document import NO_HEAD, Token
from coref_opt.corpus.limits import is_number
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.textfile import AnyPath

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its ten columns."""

COLUMNS = 10
ID, FORM, HEAD, DEPS, MISC = 0, 1, 6, 8, 9

_NODE_ID = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}")


def split_on_blanks(line: str, path: AnyPath, number: int) -> list[str]:
    """Split a row that has blanks beside its tabs or in their place, if that is beyond doubt."""
    if line.count("\t") == COLUMNS - 1:
        return [column.strip(" ") for column in line.split("\t")]
    columns = line.split()
    if len(columns) > COLUMNS and line.count("\t") == 0:
        # A blank inside FORM or LEMMA would have pushed the numbers out of place, so these are inside MISC.
        anchor = columns[DEPS].partition(":")[0] if "." in columns[ID] else columns[HEAD]
        if anchor[:1].isdigit():
            columns = line.split(None, COLUMNS - 1)
    if len(columns) != COLUMNS:
        found = line.count("\t") + 1 if "\t" in line else len(columns)
        raise InputError(f"a CoNLL-U row has {COLUMNS} columns between tabs, this one has {found}", path, number)
    return columns


def with_empty_nodes_in_place(block: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Move each empty node among a sentence's numbered lines to where its id says. Stanza writes them all last.

    Words keep their order, so that a fault in it is still found.
    """
    places = []
    word = 0  # the last one so far
    for _, line in block:
        node = line.split(None, 1)[0] if line.strip() else ""
        if _NODE_ID.fullmatch(node):
            before, _, rank = node.partition(".")
            places.append((int(before), 1, int(rank)))
        elif is_number(node):
            word += 1
            places.append((word, 0, 0))
        else:  # A comment or a multiword token stays right before the next word.
            places.append((word + 1, -1, 0) if word or not line.startswith("#") else (0, -1, 0))
    return [block[at] for at in sorted(range(len(block)), key=places.__getitem__)]


def read_tokens(rows: list[Row], start: int, path: AnyPath) -> list[Token]:
    """Return the words and empty nodes of a sentence whose first token has the number `start`."""
    index_of = _number_nodes(rows, start, path)
    tokens = []
    for number, (node, form, lemma, upos, xpos, feats, head, deprel, deps, _) in rows:
        if head not in index_of:
            raise InputError(f"HEAD {head[:20]!r} is no word of this sentence", path, number)
        token = Token(
            form,
            "" if lemma == "_" else lemma,
            "" if upos == "_" else upos,
            "" if xpos == "_" else xpos,
            _features(feats),
            index_of[head],
            "" if deprel == "_" else deprel,
            False,
            node,
        )
        tokens.append(_empty_node(token, deps, index_of, path, number) if "." in node else token)
    _settle_cycles(tokens, rows, start, path)
    return tokens


def with_placeholders(tokens: Sequence[Token], start: int) -> list[Token]:
    """Give a sentence the one root, the relations and the tags that UD demands, where it has none."""
    words = [index for index, token in enumerate(tokens, start) if not token.is_empty]
    tops = [index for index in words if tokens[index - start].head == NO_HEAD]
    filled = [t if t.is_empty else replace(t, upos=t.upos or "X", deprel=t.deprel or "dep") for t in tokens]
    for top in tops:
        head, deprel = (NO_HEAD, "root") if top == tops[0] else (tops[0], "dep")
        filled[top - start] = replace(filled[top - start], head=head, deprel=deprel)
    return filled


def without_placeholders(tokens: list[Token]) -> list[Token]:
    """Return a document's tokens without tree and tags, if those say nothing."""
    if not all(t.is_empty or t.deprel == ("root" if t.head == NO_HEAD else "dep") for t in tokens):
        return tokens
    is_tagged = any(token.upos not in ("X", "") for token in tokens)
    parents = {tokens[token.head].node_id for token in tokens if token.head != NO_HEAD and not token.is_empty}
    if parents != {"1"} and (parents or is_tagged):
        return tokens
    return [t if t.is_empty else replace(t, head=NO_HEAD, deprel="", upos=t.upos if is_tagged else "") for t in tokens]


def _number_nodes(rows: list[Row], start: int, path: AnyPath) -> dict[str, int]:
    index_of = {"0": NO_HEAD, "_": NO_HEAD}
    word = 1
    for index, (number, columns) in enumerate(rows, start):
        node = columns[ID]
        if node == str(word):
            word += 1
        elif node in index_of or not _NODE_ID.fullmatch(node):
            hint = "; an empty line must end each sentence" if node == "1" else ""
            raise InputError(f"expected ID {word}, found {node[:20]!r}{hint}", path, number)
        index_of[node] = index
    return index_of


@lru_cache(maxsize=2**14)
def _features(column: str) -> Mapping[str, str]:
    pairs = (feature.partition("=") for feature in column.split("|"))
    return {name: value for name, _, value in pairs if value}


def _empty_node(token: Token, column: str, index_of: dict[str, int], path: AnyPath, number: int) -> Token:
    """Attach an empty node by its enhanced dependencies, to a word if it depends on one."""
    if column == "_":
        return replace(token, is_empty=True)
    edges = (edge.partition(":") for edge in column.split("|"))
    deps = tuple((parent, relation) for parent, _, relation in edges)
    if any(parent not in index_of for parent, _ in deps):
        raise InputError(f"DEPS {column[:40]!r} names a node that is not in this sentence", path, number)
    parent, relation = min(deps, key=lambda edge: not is_number(edge[0]))
    return replace(token, is_empty=True, deps=deps, head=index_of[parent], deprel=relation)


def _settle_cycles(tokens: list[Token], rows: list[Row], start: int, path: AnyPath) -> None:
    """Refuse a cycle of words. One through an empty node is legal in the enhanced graph, and is cut there."""
    reached_from = [-1] * len(tokens)
    for origin in range(len(tokens)):
        at = origin
        while at >= 0 and reached_from[at] < 0:
            reached_from[at] = origin
            at = tokens[at].head - start
        if at >= 0 and reached_from[at] == origin:
            if not tokens[at].is_empty:
                raise InputError("HEAD leads round in a cycle, back to this word", path, rows[at][0])
            tokens[at] = replace(tokens[at], head=NO_HEAD)
