"""What the rules of a grammar work on, and the steps that all grammars share."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from coref_opt.corpus.document import Token


@dataclass(eq=False, slots=True)
class Word:
    """A word on its way into the dependency tree. Its context may still correct its tag and features."""

    index: int
    text: str
    tag: str
    upos: str
    feats: Mapping[str, str]
    previous: Word | None = None
    head: Word | None = None
    deprel: str = "root"
    dependents: list[Word] = field(default_factory=list)

    def dependent(self, *relations: str) -> Word | None:
        return next((word for word in self.dependents if word.deprel in relations), None)

    def add_features(self, **feats: str) -> None:
        self.feats = {**self.feats, **feats}


@dataclass(eq=False, slots=True)
class Node:
    """A phrase with the word that heads it, or a single word labelled with its tag."""

    label: str
    first: int
    word: Word
    children: Sequence[Node] = ()

    @classmethod
    def leaf(cls, token: Token, index: int) -> Node:
        word = Word(index, token.form.lower(), token.xpos, token.upos, token.feats)
        return cls(token.xpos.partition("[")[0].partition("(")[0], index, word)

    @property
    def is_punctuation(self) -> bool:
        return self.word.upos == "PUNCT"


class Grammar(NamedTuple):
    """`describe` reads a word's tag. `join` attaches a phrase's children to the one that it returns."""

    knows: Callable[[str], bool]
    describe: Callable[[Token], Token]
    join: Callable[[str, list[Node]], Node]


def attach(child: Node, head: Node, deprel: str) -> None:
    child.word.head, child.word.deprel = head.word, "punct" if child.is_punctuation else deprel
    head.word.dependents.append(child.word)


def attach_rest(children: Iterable[Node], head: Node, relation: Callable[[Node], str]) -> Node:
    """Attach the children that have no head yet, from left to right, and return the head."""
    for child in children:
        if child is not head and child.word.head is None:
            attach(child, head, relation(child))
    return head


def first_of(children: Iterable[Node], *choices: Container[str]) -> Node | None:
    """Return the first child with a label of the first choice or, if there is none, of the next."""
    nodes = list(children)
    return next((child for labels in choices for child in nodes if child.label in labels), None)


def first_word(children: Sequence[Node]) -> Node:
    """Return the first child that is not punctuation, if there is one."""
    return next((child for child in children if not child.is_punctuation), children[0])


def coordinate(children: list[Node], join: Callable[[list[Node]], Node]) -> Node:
    """Split at conjunctions and punctuation, join each conjunct, and attach the later ones to the first."""
    groups: list[list[Node]] = [[]]
    for child in children:
        if child.word.upos not in ("CCONJ", "PUNCT") or child.word.tag == "HYPH":
            groups[-1].append(child)
        elif groups[-1]:
            groups.append([])
    conjuncts = [join(group) for group in groups if group] or [first_word(children)]
    for conjunct in conjuncts[1:]:
        attach(conjunct, conjuncts[0], "conj")
    following = conjuncts[0]
    for child in reversed(children):
        if child in conjuncts:
            following = child
        elif child.word.head is None:
            attach(child, following, "cc")
    return conjuncts[0]


def features(text: str) -> dict[str, str]:
    """Read features as CoNLL-U writes them."""
    return dict(feature.split("=") for feature in text.split("|") if feature)
