"""Head rules for Alpino's phrases. Case and order stand in for the functions, which the files lack."""

from __future__ import annotations

from coref_opt.corpus.trees import cgn
from coref_opt.corpus.trees.nodes import Grammar, Node, attach, attach_rest, coordinate, first_of, first_word

_FINITE = ("SMAIN", "SSUB", "SV1")
_NON_FINITE = ("INF", "PPART", "PPRES")
_INTRODUCED = ("CP", "REL", "WHREL", "WHSUB", "WHQ", "TI", "OTI", "AHI", "SVAN")
_CLAUSES = (*_FINITE, *_NON_FINITE, *_INTRODUCED)
_NOMINAL = ("NOUN", "PROPN", "PRON")
_COPULAS = frozenset({"ben", "bent", "is", "zijn", "zijt", "was", "waren", "geweest", "wezen"})
_RELATION_TO_NOUN = {"DET": "det", "ADJ": "amod", "NUM": "nummod", "VERB": "acl", "ADV": "advmod", "ADP": "case"}
_RELATION_TO_PREDICATE = {
    **dict.fromkeys(("ADV", "ADJ"), "advmod"),
    **dict.fromkeys(_NOMINAL, "obl"),
    "ADP": "compound:prt",
    "CCONJ": "cc",
    "SCONJ": "mark",
    "INTJ": "discourse",
}


def _join(label: str, children: list[Node]) -> Node:
    if len(children) == 1:
        return children[0]
    if label == "CONJ":
        return coordinate(children, _sequence)
    if label == "MWU":
        return attach_rest(children, first_word(children), lambda child: "flat" if _is_noun(child) else "fixed")
    if label == "NP":
        return _noun_phrase(children)
    if label == "PP":
        head = first_word([child for child in children if child.label != "VZ"][::-1] or children)
        return attach_rest(children, head, lambda child: _RELATION_TO_NOUN.get(child.word.upos, "nmod"))
    if label in (*_FINITE, *_NON_FINITE):
        return _clause(children, is_finite=label in _FINITE)
    if label in _INTRODUCED:
        return _introduced_clause(children, is_relative=label == "REL")
    if label in ("AP", "ADVP"):
        head = first_of(reversed(children), ("ADJ",), ("BW",)) or first_word(children)
        return attach_rest(children, head, _relation_to_predicate)
    return _sequence(children)


def _is_noun(node: Node) -> bool:
    """Tell a noun phrase from a prepositional phrase or a clause that has a noun as its head."""
    return node.word.upos in _NOMINAL and node.word.dependent("case", "cop", "mark") is None


def _is_clause(node: Node) -> bool:
    return node.label in _CLAUSES or node.word.upos == "VERB" or node.word.dependent("cop") is not None


def _relation_to_predicate(child: Node) -> str:
    if child.label in ("WHSUB", "SVAN") or (child.label == "CP" and child.children[0].word.text in ("dat", "of")):
        return "ccomp"
    if _is_clause(child):
        return "parataxis" if child.label in _FINITE else "xcomp" if child.label == "TI" else "advcl"
    return "obl" if child.word.dependent("case") else _RELATION_TO_PREDICATE.get(child.word.upos, "dep")


def _sequence(children: list[Node]) -> Node:
    """Join loose parts. The files lift all that follows a comma to the top, relative clauses too."""
    clauses = (child for child in children if _is_clause(child) and child.label != "REL")
    head = first_of(children, _FINITE) or next(clauses, None) or first_word(children)
    noun = None
    for child in children:
        if child.label == "REL" and noun and child is not head:
            attach(child, noun, "acl:relcl")
        if not child.is_punctuation:
            noun = _final_noun(child)
    return attach_rest(children, head, lambda c: "parataxis" if _is_noun(c) else _relation_to_predicate(c))


def _final_noun(node: Node) -> Node | None:
    while node.children and node.label not in ("NP", "MWU"):
        node = node.children[-1]
    return node if node.word.upos in _NOMINAL else None


def _noun_phrase(children: list[Node]) -> Node:
    nouns = [child for child in children if _is_noun(child) and not _is_possessor(child)]
    head = first_of(nouns, ("N",)) or next(iter(nouns), None) or first_of(children, ("WW",), ("TW",), ("ADJ",))
    head = head or first_word(children)
    return attach_rest(children, head, lambda child: _relation_to_noun(child, head))


def _is_possessor(node: Node) -> bool:
    return node.word.feats.get("Poss") == "Yes" or node.word.feats.get("Case") == "Gen"


def _relation_to_noun(child: Node, head: Node) -> str:
    if child.label == "REL":
        return "acl:relcl"
    if _is_possessor(child):
        return "nmod:poss"
    if _is_noun(child) and child.word.upos == "PROPN" and child.first > head.first and not child.word.dependent("det"):
        return "flat" if head.word.upos == "PROPN" else "appos"
    if child.word.upos == "VERB" and child.first < head.first:
        return "amod"
    return "nmod" if child.label == "PP" else _RELATION_TO_NOUN.get(child.word.upos, "nmod")


def _clause(children: list[Node], *, is_finite: bool) -> Node:
    verb = first_of(children, ("WW",))
    main = first_of(children, ("PPART", "INF"))
    head = main or verb or first_word(children)
    nouns = [child for child in children if _is_noun(child) and child is not head]
    subject = _subject(nouns) if is_finite else None
    objects = [noun for noun in nouns if noun is not subject]
    if verb and not main and verb.word.text in _COPULAS:
        adjective = first_of((child for child in children if child is not subject), ("ADJ", "AP"))
        head = objects[-1] if objects else adjective or verb
    if verb and verb is not head:
        verb.word.upos = "AUX"
        attach(verb, head, "aux" if main else "cop")
    if subject:
        attach(subject, head, "nsubj")
    for noun in objects:
        if noun is not head:
            attach(noun, head, "obj" if noun is objects[-1] and not head.word.dependent("obj") else "iobj")
    return attach_rest(children, head, _relation_to_predicate)


def _subject(nouns: list[Node]) -> Node | None:
    """Return the first noun phrase in the nominative or, failing that, the first that may be in it."""
    possible = [noun for noun in nouns if noun.word.feats.get("Case") != "Acc"]
    return min(possible, key=lambda noun: noun.word.feats.get("Case") != "Nom", default=None)


def _introduced_clause(children: list[Node], *, is_relative: bool) -> Node:
    head = first_word(children[::-1])
    opener = first_word(children)
    if opener is not head and opener.word.upos in ("PRON", "NOUN"):
        if is_relative and opener.word.upos == "PRON":
            opener.word.add_features(PronType="Rel")
        _attach_fronted(opener, head)
    elif opener is not head and opener.label in ("VG", "VZ"):
        attach(opener, head, "mark")
    return attach_rest(children, head, _relation_to_predicate)


def _attach_fronted(opener: Node, clause: Node) -> None:
    """A relative or interrogative word is the subject, unless the clause has one in the nominative."""
    rival = clause.word.dependent("nsubj")
    if not _is_noun(opener):
        attach(opener, clause, "obl")
    elif rival and (rival.feats.get("Case") == "Nom" or clause.word.dependent("obj")):
        attach(opener, clause, "obj")
    else:
        if rival:
            rival.deprel = "obj"
        attach(opener, clause, "nsubj")


GRAMMAR = Grammar(cgn.knows, cgn.describe, _join)
