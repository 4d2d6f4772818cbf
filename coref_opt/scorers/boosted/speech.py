"""Who says a mention, and whom "I" and "you" stand for."""

from __future__ import annotations

import re
from typing import NamedTuple

from coref_opt.corpus.document import NO_HEAD
from coref_opt.linguistics.discourse import Discourse
from coref_opt.linguistics.phrase import Kind, Phrase
from coref_opt.linguistics.tree import Tree


class Quotation(NamedTuple):
    """A stretch within quotation marks."""

    number: int = 0  # 0 for narration
    sayer: int = NO_HEAD  # the subject of the verb that reports it


def quotations(discourse: Discourse) -> list[Quotation]:
    """Return the quotation that holds each mention."""
    tree = discourse.tree
    number_of, count = [], 0
    for token, is_quoted in enumerate(tree.is_quoted):
        count += is_quoted and not (token and tree.is_quoted[token - 1])
        number_of.append(count if is_quoted else 0)
    reported = {}
    for token, number in enumerate(number_of):
        if number and (verb := _reporting_verb(token, tree)) is not None:
            reported[number] = Quotation(number, min(tree.dependents(verb, "nsubj"), default=NO_HEAD))
    numbers = (number_of[phrase.head] for phrase in discourse.phrases)
    return [reported.get(number, Quotation(number)) for number in numbers]


def participants(discourse: Discourse) -> list[str]:
    """Return for each mention the speaker or addressee that it stands for, if any."""
    people = {name for sentence in discourse.document.sentences for name in (sentence.speaker, sentence.addressee)}
    person_named = {part: name for name in sorted(people) if "," not in name for part in _name_parts(name)}
    return [_participant(phrase, person_named) for phrase in discourse.phrases]


def _reporting_verb(token: int, tree: Tree) -> int | None:
    """The verb governs the quotation or, as in `"It is late," she said`, may hang on it."""
    head = tree.tokens[token].head
    neighbours = [*([] if head == NO_HEAD else [head]), *tree.dependents(token, "parataxis")]
    verbs = (n for n in neighbours if not tree.is_quoted[n] and tree.tokens[n].upos == "VERB")
    return next(verbs, None) if tree.clause_of(token) == token else None


def _name_parts(name: str) -> list[str]:
    """Corpora write a speaker as `Ann Lee`, `Ann_Lee` or `AnnLee`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _participant(phrase: Phrase, person_named: dict[str, str]) -> str:
    if phrase.kind is Kind.NAME:
        return next((person_named[word] for word in phrase.match_words if word in person_named), "")
    if not phrase.is_pronoun or phrase.is_quoted:
        return ""
    if phrase.person == ("1",):
        return (phrase.speaker or "1") + ("" if phrase.number == ("Sing",) else " and others")
    if phrase.person == ("2",):
        return phrase.addressee or f"whom {phrase.speaker} addresses"
    return ""
