"""Where the phrase of a head begins and ends. Corpora differ in that, so it is learnt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coref_opt.corpus.document import Mention
from coref_opt.linguistics.tree import Tree
from coref_opt.problem.arrays import Floats
from coref_opt.scorers.columns import Columns, from_rows


class Piece(NamedTuple):
    """A dependent's subtree, or a punctuation mark at its outer end. A phrase takes all of it or none."""

    token: int
    edge: int  # its token that is farthest from the head


class Outline(NamedTuple):
    """A head with the pieces on either side of it, from the nearest outward."""

    head: int
    is_coordination: bool
    before: list[Piece]
    after: list[Piece]

    @property
    def pieces(self) -> list[Piece]:
        return self.before + self.after


def outline_of(head: int, tree: Tree, *, is_coordination: bool) -> Outline:
    """A first conjunct heads two phrases: its own, which ends before the next conjunct, and the whole."""
    children = [child for child in tree.children[head] if not tree.tokens[child].is_empty]
    stop = len(tree.tokens) if is_coordination else min(conjuncts_of(head, tree), default=len(tree.tokens))
    before = _pieces((child for child in reversed(children) if child < head), tree, outward=-1)
    after = _pieces((child for child in children if head < child < stop), tree, outward=1)
    return Outline(head, is_coordination, list(before), list(after))


def conjuncts_of(head: int, tree: Tree) -> list[int]:
    return [child for child in tree.dependents(head, "conj") if child > head]


def piece_features(outlines: Sequence[Outline], tree: Tree) -> Columns:
    """Return a row for each piece of each outline, or no column if there is no piece."""
    rows = [
        row for outline in outlines for side in (outline.before, outline.after) for row in _rows(outline, side, tree)
    ]
    return from_rows(rows) if rows else {}


def likeliest_mentions(outlines: Sequence[Outline], margins: Floats) -> Iterator[Mention]:
    """On each side, take the run of pieces whose log-odds of being inside add up to the most."""
    remaining = iter(margins.tolist())

    def edge(side: list[Piece], head: int) -> int:
        taken = int(np.argmax(np.cumsum([0, *(next(remaining) for _ in side)])))
        return side[taken - 1].edge if taken else head

    for head, _, before, after in outlines:
        yield Mention(((edge(before, head), edge(after, head)),), head)


def _pieces(children: Iterable[int], tree: Tree, outward: int) -> Iterator[Piece]:
    for child in children:
        tokens = sorted(tree.subtree(child))[::outward]
        marks = []
        while tokens[-1] != child and tree.relation[tokens[-1]] == "punct":
            marks.append(tokens.pop())
        yield Piece(child, tokens[-1])
        yield from (Piece(mark, mark) for mark in reversed(marks))


def _rows(outline: Outline, side: list[Piece], tree: Tree) -> Iterator[dict[str, str | float]]:
    tokens, head = tree.tokens, outline.head
    relations = ["", *(tokens[piece.token].deprel for piece in side), ""]
    is_predicate = bool(tree.dependents(head, "cop", "nsubj"))
    inner_edge = head
    for number, (token, edge) in enumerate(side):
        nearest = inner_edge + (1 if token > head else -1)
        forms = [inside.form for inside in tokens[min(head, edge) : max(head, edge) + 1]]
        yield {
            "relation": relations[number + 1],
            "inner_relation": relations[number],
            "outer_relation": relations[number + 2],
            "tag": tokens[token].xpos or tokens[token].upos,
            "word": tokens[token].form.casefold(),
            "nearest_word": tokens[nearest].form.casefold() if 0 <= nearest < len(tokens) else "",
            "offset": token - head,
            "length": abs(edge - inner_edge),
            "is_outermost": number + 1 == len(side),
            "open_brackets": sum(map(forms.count, "([")) - sum(map(forms.count, ")]")),
            "quotation_marks": sum(map(forms.count, '"“”„«»')),
            "head_tag": tokens[head].upos,
            "head_relation": tokens[head].deprel,
            "is_predicate": is_predicate,
            "is_coordination": outline.is_coordination,
        }
        inner_edge = edge
